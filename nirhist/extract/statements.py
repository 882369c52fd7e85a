"""What one top-level Python statement reads, binds and might disturb. Nothing is run here."""

import ast
import symtable
import warnings
from collections.abc import Iterator

from nirhist.errors import UnreadableError
from nirhist.extract.subset import MUTATORS, Subset, is_main_guard

REGISTRIES = ("INTR_OPCODES", "INTR_INDICES", "opcodes")
_DECLARES_INDEX = "index"
_OPAQUE_NAMES = {"exec", "eval", "setattr", "delattr", "vars", "locals", "iter", "next", "__import__"}
_ONE_SHOT_ITERATORS = {"map", "filter"}
_LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.unaryop)
_MERE_STRUCTURE = {ast.Expr, ast.List, ast.Tuple, ast.keyword, ast.UnaryOp}
_FRESH_VALUES = (ast.Constant, ast.JoinedStr, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.BinOp)


def parse(code: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Mesa's old regular expressions hold invalid escapes
        try:
            return ast.parse(code)
        except SyntaxError as error:
            raise UnreadableError(f"syntax error at line {error.lineno}: {error.msg}") from None
        except ValueError, RecursionError, MemoryError:
            raise UnreadableError("it holds a NUL byte, or is nested too deeply to parse") from None


class Statement:
    """Statements are compared by identity: the splitter makes one for each distinct text."""

    def __init__(self, code: str, tree: ast.Module) -> None:
        self.code = code
        first = tree.body[0]
        is_alone = len(tree.body) == 1
        is_future = isinstance(first, ast.ImportFrom) and first.module == "__future__"
        self.is_inert = is_alone and (is_future or is_main_guard(first))
        self.imports_re = is_alone and isinstance(first, ast.Import) and ast.unparse(first) == "import re"
        parents = {} if self.is_inert else _parents(tree)
        nodes = [node for node in parents if type(node) not in _MERE_STRUCTURE]
        self.subset = Subset(tree, nodes, parents)
        mentioned = {node.id for node in nodes if isinstance(node, ast.Name)}
        call = first.value if isinstance(first, ast.Expr) and isinstance(first.value, ast.Call) else None

        self.callee, self.mentioned = _callee(call), mentioned
        self.function = first.name if isinstance(first, ast.FunctionDef) else None
        self.constant = _string_constant(first)
        self.reads: frozenset[str] = frozenset(mentioned)
        self.binds: frozenset[str] = frozenset()
        self.reads_later: frozenset[str] = frozenset()
        """Globals that functions defined here look up when they are called."""
        if call is None or len(tree.body) > 1 or any(isinstance(node, ast.NamedExpr) for node in nodes):
            self._find_scopes(overwrites=len(tree.body) == 1 and (bool(self.function) or bool(self.constant)))

        self.declared = declared = _declared_index(call) if is_alone else None
        if declared:
            self.binds = frozenset({declared})
        self.may_declare = _DECLARES_INDEX in self.reads | self.reads_later or "globals" in mentioned
        self.reads_registry = _reads_registry(nodes) if not mentioned.isdisjoint(REGISTRIES) else False
        self.declares_indirectly = self.may_declare and not declared and self.function != _DECLARES_INDEX
        self.in_doubt = (
            self.declares_indirectly or not mentioned.isdisjoint(_OPAQUE_NAMES) or any(_shared_effects(nodes, first))
        )
        """Whether it may change a value that another statement sees, other than by binding a name."""

    def _find_scopes(self, overwrites: bool) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                module = symtable.symtable(self.code, "table", "exec")
            except SyntaxError as error:
                raise UnreadableError(f"syntax error: {error.msg}") from None
        symbols = module.get_symbols()
        self.binds = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
        self.reads_later = frozenset(_inner_globals(module))
        self.reads = frozenset(s.get_name() for s in symbols if s.is_referenced())
        if not self.function:
            self.reads |= self.reads_later
        if not overwrites:  # a loop or a branch may leave the old value in place
            self.reads |= self.binds


def _parents(tree: ast.Module) -> dict[ast.AST, ast.AST]:
    """Outer nodes first. Leaves that tell nothing are left out, as they are half of a table."""
    parents: dict[ast.AST, ast.AST] = {}
    todo: list[ast.AST] = [tree]
    for node in todo:
        for child in () if type(node) is ast.Name else ast.iter_child_nodes(node):
            if not isinstance(child, _LEAVES):
                parents[child] = node
                todo.append(child)
    return parents


def _inner_globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for child in scope.get_children():
        # A class body falls back on the global of the same name.
        in_class = isinstance(child, symtable.Class)
        yield from (s.get_name() for s in child.get_symbols() if s.is_global() or in_class)
        yield from _inner_globals(child)


def _callee(node: ast.AST | None) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def _string_constant(node: ast.stmt) -> str | None:
    match node:
        case ast.Assign(targets=[ast.Name()], value=ast.Constant(value=str(text))):
            return text
    return None


def _declared_index(call: ast.Call | None) -> str | None:
    """`index("int", "base")` binds BASE through globals()."""
    match call:
        case ast.Call(args=[_, ast.Constant(value=str(name))]) if _callee(call) == _DECLARES_INDEX:
            return name.upper()
    return None


def _reads_registry(nodes: list[ast.AST]) -> bool:
    """Whether entries are looked at, beyond being added or checked for a repeated name."""
    harmless: set[ast.AST] = set()
    stores = (node for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
    stored_keys = {ast.dump(store.slice) for store in stores}
    for node in nodes:
        match node:
            case ast.Assert(test=ast.Compare(left=key, ops=[ast.NotIn()], comparators=[container])):
                if ast.dump(key) in stored_keys:
                    harmless.add(container)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="append"):
                harmless.add(node.value)
            case ast.Name(ctx=ast.Load()) if node.id in REGISTRIES and node not in harmless:
                return True
    return False


def _shared_effects(nodes: list[ast.AST], first: ast.stmt) -> Iterator[bool]:
    own = {*REGISTRIES, *_fresh_locals(nodes, first)}
    if isinstance(first, ast.ClassDef):
        methods = [node.name for node in first.body if isinstance(node, ast.FunctionDef)]
        own.add("self")
        yield any(name != "__init__" and _assigns_attribute(first, name) for name in methods)

    def shared(target: ast.expr) -> bool:
        return not (isinstance(target, ast.Name) and target.id in own) and _callee(target) != "globals"

    for node in nodes:
        match node:
            case ast.Global() | ast.Nonlocal() | ast.Delete() | ast.Yield() | ast.YieldFrom() | ast.NamedExpr():
                yield True
            case ast.ImportFrom():
                yield True
            case ast.Import():
                yield any(alias.name != "re" for alias in node.names)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                yield shared(node.value)
            case ast.Attribute() if node.attr in MUTATORS or node.attr.startswith("__"):
                registry = isinstance(node.value, ast.Name) and node.value.id in REGISTRIES
                yield node.attr != "append" if registry else shared(node.value)
            case ast.AugAssign():
                yield shared(node.target) and not _adds_a_number(node)
            case ast.Name():
                yield node.id in _ONE_SHOT_ITERATORS


def _adds_a_number(node: ast.AugAssign) -> bool:
    """That makes a new value. Any other `+=` or `*=` could change a list in place."""
    return isinstance(node.op, ast.Add) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, int)


def _assigns_attribute(class_: ast.ClassDef, method: str) -> bool:
    bodies = (node for node in class_.body if isinstance(node, ast.FunctionDef) and node.name == method)
    inner = (node for body in bodies for node in ast.walk(body))
    return any(isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) for node in inner)


def _fresh_locals(nodes: list[ast.AST], first: ast.stmt) -> set[str]:
    """A function's variables that only ever hold values made on the spot."""
    if not isinstance(first, ast.FunctionDef):
        return set()
    fresh: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.value, _FRESH_VALUES):
            fresh.update(node.targets)
        elif isinstance(node, ast.AugAssign):
            fresh.add(node.target)
    stores = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    borrowed = {node.id for node in stores if node not in fresh}
    return {node.id for node in stores} - borrowed - {node.arg for node in nodes if isinstance(node, ast.arg)}
