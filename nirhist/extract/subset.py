"""The Python that the sandbox would run otherwise than CPython does, as far as the text shows it."""

import ast
from collections.abc import Iterator

MUTATORS = {
    *("append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse"),
    *("update", "setdefault", "add", "discard"),
}
_MODULES = {"collections", "dataclasses", "functools", "itertools", "math", "typing"}
"""They tell nothing of the machine. `re` has a stand-in."""
_SPECIAL_METHODS = {"__init__", "__repr__", "__str__"}
# The sandbox makes a list of these at once, where CPython makes each item on demand, and only once.
_LAZY_CALLS = {"zip", "enumerate", "reversed"}
_DRAINING_CALLS = {"list", "tuple", "sorted", "sum", "min", "max", "dict", "set", "frozenset", "join", "extend"}
_STOPPING_CALLS = {"any", "all"}
_ORDERLESS_CALLS = {"sorted", "len"}
_WATCHED_BUILTINS = {"globals", "set", "frozenset", *_LAZY_CALLS}

Parents = dict[ast.AST, ast.AST]


class Subset:
    """What one top-level statement does outside of the subset."""

    def __init__(self, tree: ast.Module, nodes: list[ast.AST], parents: Parents) -> None:
        notable = [node for node in nodes if not _is_plain_name(node)]
        self.breach = next((breach for node in notable for breach in _breaches(node, parents, tree)), None)
        self.sets = {name for node in notable if _is_set(node) and (name := _assigned_name(parents[node]))}
        """Names that it binds to a set. Whether their order matters can show in another statement."""
        self.ordered = {
            node.id
            for node in nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and not _ignores_order(node, parents)
        }


def _is_plain_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id[0] != "_" and node.id not in _WATCHED_BUILTINS


def is_main_guard(node: ast.stmt) -> bool:
    """Mesa's build imports its tables, so this never runs."""
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"


def _breaches(node: ast.AST, parents: Parents, tree: ast.Module) -> Iterator[str]:
    match node:
        case ast.Try() | ast.TryStar() | ast.With():
            yield "`try` or `with`, which could hide what the sandbox lacks"
        case ast.Import() | ast.ImportFrom():
            yield from _foreign_imports(node, stands_alone=tree.body == [node])
        case ast.FunctionDef() if node.name.startswith("__") and node.name not in _SPECIAL_METHODS:
            yield f"`{node.name}`"
        case ast.Attribute() if node.attr.startswith("__") and node.attr not in _SPECIAL_METHODS:
            yield f"`{node.attr}`"
        case ast.Name() if node.id.startswith("__") and node.id != "__all__":
            yield f"`{node.id}`"
        case ast.Name(id="globals") if not _is_stored_into(parents[node], parents):
            yield "`globals()`, other than to assign to a name"
        case ast.Name(ctx=ast.Load()) if node.id in _LAZY_CALLS | {"set", "frozenset"}:
            call = parents[node]
            if not isinstance(call, ast.Call) or call.func is not node:
                yield f"`{node.id}`, other than by calling it"
        case ast.Compare() if _compares_identity(node):
            yield "`is`, other than with None, True or False"
    if _is_lazy(node) and not _is_used_at_once(node, parents):
        yield "an iterator that is not used up at once"
    if _is_set(node) and not _ignores_order(node, parents) and not _assigned_name(parents[node]):
        yield "the order of a set"


def _foreign_imports(node: ast.Import | ast.ImportFrom, stands_alone: bool) -> Iterator[str]:
    if isinstance(node, ast.Import):
        modules = [alias.name for alias in node.names]
    else:
        modules = ["." * node.level + (node.module or "")]
    has_stand_in = stands_alone and ast.unparse(node) == "import re"
    if not has_stand_in and not _MODULES.issuperset(modules):
        yield f"`{ast.unparse(node)[:80]}`"


def _called(node: ast.AST) -> str | None:
    match node:
        case ast.Call(func=ast.Name(id=name)) | ast.Call(func=ast.Attribute(attr=name)):
            return name
    return None


def _assigned_name(node: ast.AST) -> str | None:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return None


def _is_stored_into(call: ast.AST, parents: Parents) -> bool:
    match parents.get(call):
        case ast.Subscript(ctx=ast.Store()) as target:
            return isinstance(parents[target], ast.Assign)
    return False


def _compares_identity(node: ast.Compare) -> bool:
    for operator, other in zip(node.ops, node.comparators, strict=True):
        is_singleton = isinstance(other, ast.Constant) and isinstance(other.value, bool | None)
        if isinstance(operator, ast.Is | ast.IsNot) and not is_singleton:
            return True
    return False


def _is_lazy(node: ast.AST) -> bool:
    return isinstance(node, ast.GeneratorExp) or _called(node) in _LAZY_CALLS


def _is_used_at_once(node: ast.AST, parents: Parents) -> bool:
    user = parents[node]
    if _called(user) in _DRAINING_CALLS or isinstance(user, ast.Starred):
        return True
    # These can stop early, or run other code between two items.
    if isinstance(node, ast.GeneratorExp):
        return _called(user) in _STOPPING_CALLS and not any(map(_may_have_effects, ast.walk(node)))
    if isinstance(user, ast.For):
        return _names(node).isdisjoint(_changed_names(user))
    return isinstance(user, ast.comprehension) or _called(user) in _LAZY_CALLS | _STOPPING_CALLS


def _may_have_effects(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id not in {"isinstance", "len", "range", *_LAZY_CALLS}
    return isinstance(node, ast.NamedExpr) or _called(node) in MUTATORS


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _changed_names(loop: ast.For) -> Iterator[str]:
    for node in ast.walk(loop):
        match node:
            case ast.Subscript(ctx=ast.Store()):
                yield from _names(node.value)
            case ast.Attribute() if node.attr in MUTATORS:
                yield from _names(node.value)
            case ast.AugAssign():
                yield from _names(node.target)


def _is_set(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return any(_called(side) in ("keys", "items") for side in (node.left, node.right))
    return isinstance(node, ast.Set | ast.SetComp) or _called(node) in ("set", "frozenset")


def _ignores_order(node: ast.AST, parents: Parents) -> bool:
    match parents[node]:
        case ast.Compare() | ast.Attribute(attr="add" | "discard"):
            return True
        case ast.Call(keywords=[]) as call:  # a sort key could tie
            return _called(call) in _ORDERLESS_CALLS
    return False
