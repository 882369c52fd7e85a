"""C statements, parsed by pycparser and turned into Python closures. No native code is run."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from pycparser import c_ast, c_parser

from nirhist.csource.tokens import strip_comments
from nirhist.errors import UnreadableError
from nirhist.semantics import scalars
from nirhist.semantics.helpers import CONSTANTS, Helper
from nirhist.semantics.operands import Aggregate, Operand, constant, overlay, scalar, variable
from nirhist.semantics.scalars import INT, UINT64, Number, Scalar, UndefinedError

MAX_CHARACTERS = 20_000
MAX_LOOP_STEPS = 1_000_000
"""Each turn of a loop costs the size of its body."""
MAX_ARRAY_LENGTH = 256

Node = Any
Step = Callable[[], object]
"""Runs a statement. Gives `break` or `continue` if it met one."""

_PRELUDE = "".join(f"typedef int {name};" for name in scalars.TYPEDEFS)


@lru_cache(maxsize=64)
def _parsed(code: str) -> Node:
    if len(code) > MAX_CHARACTERS:
        raise UnreadableError(f"it is longer than {MAX_CHARACTERS:,} characters")
    try:
        return c_parser.CParser().parse(f"{_PRELUDE} void f(void) {{ {strip_comments(code)}\n;}}").ext[-1].body
    except (c_parser.ParseError, AssertionError, AttributeError, IndexError, ValueError) as error:
        raise UnreadableError(f"it does not parse as C ({str(error).rpartition(': ')[2] or 'unbalanced'})") from None


def compiled(code: str, variables: Mapping[str, Operand | Aggregate], helpers: Mapping[str, Helper]) -> Step:
    """A function that runs the statements on these variables."""
    compiler = _Compiler(variables, helpers)
    try:
        body = compiler.statement(_parsed(code))
    except RecursionError:
        raise UnreadableError("it is nested too deeply") from None

    def run() -> None:
        compiler.steps_left = MAX_LOOP_STEPS
        try:
            body()
        except RecursionError:
            raise UnreadableError("it is nested too deeply") from None

    return run


def _size(node: Node) -> int:
    return 1 + sum(map(_size, node))


class _Compiler:
    def __init__(self, variables: Mapping[str, Operand | Aggregate], helpers: Mapping[str, Helper]) -> None:
        self.helpers = helpers
        self.scope: ChainMap[str, Operand | Aggregate] = ChainMap({}, dict(variables), dict(CONSTANTS))
        self.steps_left = MAX_LOOP_STEPS

    def statement(self, node: Node) -> Step:
        match node:
            case None | c_ast.EmptyStatement():
                return lambda: None
            case c_ast.Compound():
                self.scope = self.scope.new_child()
                block = self._sequence(node.block_items or [])
                self.scope = self.scope.parents
                return block
            case c_ast.DeclList():
                return self._sequence(node.decls)
            case c_ast.Decl():
                return self._declaration(node)
            case c_ast.If():
                test, then, otherwise = (self.value(node.cond).get, *map(self.statement, (node.iftrue, node.iffalse)))
                return lambda: then() if test() else otherwise()
            case c_ast.For() | c_ast.While() | c_ast.DoWhile():
                return self._loop(node)
            case c_ast.Break() | c_ast.Continue():
                signal = type(node).__name__.lower()
                return lambda: signal
        return self.value(node).get

    def _sequence(self, nodes: list[Node]) -> Step:
        steps = [self.statement(node) for node in nodes]
        return lambda: next((signal for step in steps if isinstance(signal := step(), str)), None)

    def _loop(self, node: Node) -> Step:
        self.scope = self.scope.new_child()
        start, advance, body = (self.statement(getattr(node, part, None)) for part in ("init", "next", "stmt"))
        test = self.value(node.cond).get if node.cond else lambda: 1
        self.scope = self.scope.parents
        cost = _size(node)

        def run() -> None:
            start()
            going = isinstance(node, c_ast.DoWhile) or test()
            while going and body() != "break":
                self.steps_left -= cost
                if self.steps_left < 0:
                    raise UnreadableError(f"a loop does not end within {MAX_LOOP_STEPS:,} steps")
                advance()
                going = test()

        return run

    def _type(self, node: Node) -> Scalar:
        while isinstance(node, c_ast.Typename | c_ast.TypeDecl):
            node = node.type
        if not isinstance(node, c_ast.IdentifierType):
            raise UnreadableError(f"a type that is a {type(node).__name__} is not modelled")
        return scalars.named(node.names)

    def _declaration(self, node: Node) -> Step:
        values = node.init.exprs if isinstance(node.init, c_ast.InitList) else [node.init] * bool(node.init)
        if isinstance(node.type, c_ast.ArrayDecl):
            length = self.value(node.type.dim).get() if isinstance(node.type.dim, c_ast.Constant) else len(values)
            if not isinstance(length, int) or not 0 < length <= MAX_ARRAY_LENGTH:
                raise UnreadableError(f"an array has to have 1 to {MAX_ARRAY_LENGTH} items")
            self.scope[node.name] = cells = [variable(self._type(node.type.type), node.name) for _ in range(length)]
        elif isinstance(getattr(node.type, "type", None), c_ast.Union) and not values:
            self.scope[node.name] = dict(self._members(node.type.type, [0], 0))
            cells = []
        else:
            cells = [variable(self._type(node.type), node.name)]
            self.scope[node.name] = cells[0]
        getters = [self.value(value).get for value in values]
        getters += [lambda: 0 if values else None] * len(cells)

        def run() -> None:
            for cell, get in zip(cells, getters, strict=False):
                cell.set(get())

        return run

    def _members(self, node: Node, storage: list[int], offset: int) -> Iterator[tuple[str, Operand]]:
        for member in node.decls or ():
            if isinstance(member.type, c_ast.Struct) and isinstance(node, c_ast.Union):
                yield from self._members(member.type, storage, offset)
                continue
            type_ = self._type(member.type)
            if type_.family == "float":
                raise UnreadableError("a union with floating-point members is not modelled")
            offset += -offset % type_.bits
            yield member.name, overlay(storage, offset, type_)
            offset += type_.bits * isinstance(node, c_ast.Struct)

    def value(self, node: Node) -> Operand:
        return scalar(self._operand(node))

    def _operand(self, node: Node) -> Operand | Aggregate:
        match node:
            case c_ast.ID() if node.name in self.scope:
                return self.scope[node.name]
            case c_ast.ID():
                raise UnreadableError(f"the name {node.name} is not modelled")
            case c_ast.Constant():
                return constant(*scalars.literal(node.value))
            case c_ast.Cast():
                return _cast(self._type(node.to_type), self.value(node.expr))
            case c_ast.StructRef():
                members = self._operand(node.name)
                if isinstance(members, dict) and node.field.name in members:
                    return members[node.field.name]
            case c_ast.ArrayRef():
                items, position = self._operand(node.name), self.value(node.subscript)
                if isinstance(items, list) and position.type.family != "float":
                    return _item(items, position)
            case c_ast.UnaryOp():
                return self._unary(node)
            case c_ast.BinaryOp():
                return _binary(node.op, self.value(node.left), self.value(node.right))
            case c_ast.TernaryOp():
                return _choice(*map(self.value, (node.cond, node.iftrue, node.iffalse)))
            case c_ast.Assignment():
                target, source = self.value(node.lvalue), self.value(node.rvalue)
                return _assignment(target, source if node.op == "=" else _binary(node.op[:-1], target, source))
            case c_ast.ExprList():
                parts = [self.value(part) for part in node.exprs]
                return Operand(parts[-1].type, lambda: [part.get() for part in parts][-1])
            case c_ast.FuncCall() if isinstance(node.name, c_ast.ID):
                return self._call(node.name.name, node.args.exprs if node.args else [])
        raise UnreadableError(f"this {type(node).__name__} is not modelled")

    def _unary(self, node: Node) -> Operand:
        if node.op == "sizeof":
            type_ = self._type(node.expr) if isinstance(node.expr, c_ast.Typename) else self.value(node.expr).type
            return constant(UINT64, type_.bits // 8)
        inner = self.value(node.expr)
        if node.op in ("++", "--", "p++", "p--"):
            stepped = _assignment(inner, _binary(node.op[-1], inner, constant(INT, 1)))
            return Operand(inner.type, lambda: (inner.get(), stepped.get())[0]) if node.op[0] == "p" else stepped
        if node.op == "-":
            type_ = scalars.promoted(inner.type)
            return Operand(type_, lambda: type_.computed(-inner.get()))
        same_as = {"+": ("*", 1), "~": ("^", -1), "!": ("==", 0)}.get(node.op)
        if same_as is None:
            raise UnreadableError("pointers are not modelled")
        return _binary(same_as[0], inner, constant(INT, same_as[1]))

    def _call(self, name: str, nodes: list[Node]) -> Operand:
        if name not in self.helpers:
            raise UnreadableError(f"the helper {name} is not modelled")
        # A helper that writes through a pointer is handed the variable.
        arguments = [self._operand(n.expr if isinstance(n, c_ast.UnaryOp) and n.op == "&" else n) for n in nodes]
        takes_arrays = name.endswith("arr")
        try:
            if any(isinstance(argument, list if takes_arrays else Operand) is False for argument in arguments):
                raise TypeError(name)
            return self.helpers[name](*arguments)
        except (TypeError, ValueError):
            raise UnreadableError(f"the helper {name} is not modelled with these arguments") from None


def _cast(type_: Scalar, inner: Operand) -> Operand:
    return Operand(type_, lambda: type_.converted(inner.get()))


def _binary(symbol: str, left: Operand, right: Operand) -> Operand:
    if symbol == "&&":
        return Operand(INT, lambda: int(bool(left.get() and right.get())))
    if symbol == "||":
        return Operand(INT, lambda: int(bool(left.get() or right.get())))
    type_, compute = scalars.operation(symbol, left.type, right.type)
    return Operand(type_, lambda: compute(left.get(), right.get()))


def _choice(test: Operand, then: Operand, otherwise: Operand) -> Operand:
    type_ = scalars.common(then.type, otherwise.type)
    return Operand(type_, lambda: type_.converted((then if test.get() else otherwise).get()))


def _assignment(target: Operand, source: Operand) -> Operand:
    def run() -> Number:
        number = target.type.converted(source.get())
        target.set(number)
        return number

    return Operand(target.type, run)


def _item(items: list[Operand], position: Operand) -> Operand:
    def chosen() -> Operand:
        if not 0 <= (at := position.get()) < len(items):
            raise UndefinedError(f"item {at} of an array of {len(items)}")
        return items[at]

    return Operand(items[0].type, lambda: chosen().get(), lambda number: chosen().set(number))
