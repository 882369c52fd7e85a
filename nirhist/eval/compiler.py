"""C statements, parsed by tree-sitter and turned into Python closures. No native code is run."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from nirhist.c.parsing import text_of, walk
from nirhist.errors import UnreadableError
from nirhist.eval import scalars
from nirhist.eval.helpers import CONSTANTS, Helper
from nirhist.eval.operands import Aggregate, Operand, constant, overlay, scalar, variable
from nirhist.eval.scalars import INT, UINT64, Number, Scalar, UndefinedError
from nirhist.eval.syntax import not_modelled, parsed, part

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_LOOP_STEPS = 1_000_000
"""Each turn of a loop costs the size of its body."""
MAX_ARRAY_LENGTH = 256

Step = Callable[[], object]
"""Runs a statement. Gives `break` or `continue` if it met one."""


def compiled(code: str, variables: Mapping[str, Operand | Aggregate], helpers: Mapping[str, Helper]) -> Step:
    """A function that runs the statements on these variables."""
    compiler = _Compiler(variables, helpers)
    try:
        body = compiler.statement(parsed(code))
    except RecursionError:
        raise UnreadableError("it is nested too deeply") from None

    def run() -> None:
        compiler.steps_left = MAX_LOOP_STEPS
        try:
            body()
        except RecursionError:
            raise UnreadableError("it is nested too deeply") from None

    return run


class _Compiler:
    def __init__(self, variables: Mapping[str, Operand | Aggregate], helpers: Mapping[str, Helper]) -> None:
        self.helpers = helpers
        self.scope: ChainMap[str, Operand | Aggregate] = ChainMap({}, dict(variables), dict(CONSTANTS))
        self.steps_left = MAX_LOOP_STEPS

    def statement(self, node: Node | None) -> Step:
        if node is None:
            return lambda: None
        match node.type:
            case "compound_statement":
                self.scope = self.scope.new_child()
                block = _sequence([self.statement(child) for child in node.named_children])
                self.scope = self.scope.parents
                return block
            case "expression_statement" | "else_clause":
                return self.statement(node.named_children[0] if node.named_children else None)
            case "declaration":
                declarators = node.children_by_field_name("declarator")
                return _sequence([self._declaration(part(node, "type"), declarator) for declarator in declarators])
            case "if_statement":
                test, then = self.value(part(node, "condition")).get, self.statement(part(node, "consequence"))
                otherwise = self.statement(node.child_by_field_name("alternative"))
                return lambda: then() if test() else otherwise()
            case "for_statement" | "while_statement" | "do_statement":
                return self._loop(node)
            case "break_statement" | "continue_statement":
                signal = node.type.removesuffix("_statement")
                return lambda: signal
        return self.value(node).get

    def _loop(self, node: Node) -> Step:
        self.scope = self.scope.new_child()
        start, advance, body = (
            self.statement(node.child_by_field_name(field)) for field in ("initializer", "update", "body")
        )
        condition = node.child_by_field_name("condition")
        test = self.value(condition).get if condition else lambda: 1
        self.scope = self.scope.parents
        cost = len(list(walk(node)))

        def run() -> None:
            start()
            going = node.type == "do_statement" or test()
            while going and body() != "break":
                self.steps_left -= cost
                if self.steps_left < 0:
                    raise UnreadableError(f"a loop does not end within {MAX_LOOP_STEPS:,} steps")
                advance()
                going = test()

        return run

    def _declaration(self, specifier: Node, declarator: Node) -> Step:
        values = []
        if declarator.type == "init_declarator":
            initial, declarator = part(declarator, "value"), part(declarator, "declarator")
            values = initial.named_children if initial.type == "initializer_list" else [initial]
        if declarator.type == "array_declarator":
            name, length = _name(part(declarator, "declarator")), self._length(declarator, len(values))
            self.scope[name] = cells = [variable(_type(specifier), name) for _ in range(length)]
        elif specifier.type == "union_specifier" and not values:
            self.scope[_name(declarator)] = dict(_members(specifier, [0]))
            cells = []
        else:
            name = _name(declarator)
            cells = [variable(_type(specifier), name)]
            self.scope[name] = cells[0]
        getters = [self.value(value).get for value in values]
        getters += [lambda: 0 if values else None] * len(cells)

        def run() -> None:
            for cell, get in zip(cells, getters, strict=False):
                cell.set(get())

        return run

    def _length(self, array: Node, initial_values: int) -> int:
        size = array.child_by_field_name("size")
        length = self.value(size).get() if size and size.type == "number_literal" else initial_values
        if not isinstance(length, int) or not 0 < length <= MAX_ARRAY_LENGTH:
            raise UnreadableError(f"an array has to have 1 to {MAX_ARRAY_LENGTH} items")
        return length

    def value(self, node: Node) -> Operand:
        return scalar(self._operand(node))

    def _values(self, node: Node, *fields: str) -> list[Operand]:
        return [self.value(part(node, field)) for field in fields]

    def _operand(self, node: Node) -> Operand | Aggregate:
        symbol = text_of(node.child_by_field_name("operator"))
        match node.type:
            case "identifier" | "true" | "false":
                if text_of(node) not in self.scope:
                    raise UnreadableError(f"the name {text_of(node)} is not modelled")
                return self.scope[text_of(node)]
            case "number_literal":
                return _number(text_of(node))
            case "parenthesized_expression" if node.named_children[0].type != "compound_statement":
                return self._operand(node.named_children[0])
            case "comma_expression" if text_of(part(node, "left")) == "0":  # how `(a)` is parsed
                return self._operand(part(node, "right"))
            case "comma_expression":
                return _after(*self._values(node, "left", "right"))
            case "cast_expression":
                return _cast(_type(part(node, "type")), self.value(part(node, "value")))
            case "sizeof_expression":
                named = node.child_by_field_name("type")
                type_ = _type(named) if named else self.value(part(node, "value")).type
                return constant(UINT64, type_.bits // 8)
            case "field_expression":
                members, field = self._operand(part(node, "argument")), text_of(part(node, "field"))
                if isinstance(members, dict) and field in members:
                    return members[field]
            case "subscript_expression":
                items, position = self._operand(part(node, "argument")), self.value(part(node, "index"))
                if isinstance(items, list) and position.type.family != "float":
                    return _item(items, position)
            case "unary_expression":
                return _unary(symbol, self.value(part(node, "argument")))
            case "update_expression":
                return _stepped(symbol, self.value(part(node, "argument")), is_prefix=not node.children[0].is_named)
            case "binary_expression":
                return _binary(symbol, *self._values(node, "left", "right"))
            case "conditional_expression":
                return _choice(*self._values(node, "condition", "consequence", "alternative"))
            case "assignment_expression":
                target, source = self._values(node, "left", "right")
                return _assignment(target, source if symbol == "=" else _binary(symbol[:-1], target, source))
            case "call_expression":
                return self._call(_name(part(node, "function")), part(node, "arguments").named_children)
        raise not_modelled(node)

    def _argument(self, node: Node) -> Operand | Aggregate:
        """A helper that writes through a pointer is handed the variable."""
        is_address = node.type == "pointer_expression" and text_of(part(node, "operator")) == "&"
        return self._operand(part(node, "argument") if is_address else node)

    def _call(self, name: str, nodes: list[Node]) -> Operand:
        if name not in self.helpers:
            raise UnreadableError(f"the helper {name} is not modelled")
        arguments = [self._argument(node) for node in nodes]
        takes_arrays = name.endswith("arr")
        try:
            if any(isinstance(argument, list if takes_arrays else Operand) is False for argument in arguments):
                raise TypeError(name)
            return self.helpers[name](*arguments)
        except TypeError, ValueError:
            raise UnreadableError(f"the helper {name} is not modelled with these arguments") from None


def _name(node: Node) -> str:
    if node.type not in ("identifier", "field_identifier"):
        raise not_modelled(node)
    return text_of(node)


def _type(node: Node) -> Scalar:
    return scalars.named([word for word in text_of(node).split() if word not in ("const", "volatile")])


def _members(record: Node, storage: list[int]) -> Iterator[tuple[str, Operand]]:
    """Those of a union, or of a nameless struct within one."""
    is_union = record.type == "union_specifier"
    offset = 0
    for member in part(record, "body").named_children:
        specifier, declarators = part(member, "type"), member.children_by_field_name("declarator")
        if is_union and specifier.type == "struct_specifier" and not declarators:
            yield from _members(specifier, storage)
        for declarator in declarators:
            type_ = _type(specifier)
            if type_.family == "float":
                raise UnreadableError("a union with floating-point members is not modelled")
            offset += -offset % type_.bits
            yield _name(declarator), overlay(storage, offset, type_)
            if not is_union:
                offset += type_.bits


def _sequence(steps: list[Step]) -> Step:
    def run() -> str | None:
        for step in steps:
            if isinstance(signal := step(), str):
                return signal
        return None

    return run


def _number(text: str) -> Operand:
    """tree-sitter takes a sign for part of the constant, where C has an operator."""
    if text[0] in "+-":
        return _unary(text[0], _number(text[1:]))
    return constant(*scalars.literal(text))


def _after(first: Operand, second: Operand) -> Operand:
    def get() -> Number:
        first.get()
        return second.get()

    return Operand(second.type, get)


def _unary(symbol: str, inner: Operand) -> Operand:
    if symbol == "-":
        type_ = scalars.promoted(inner.type)
        return Operand(type_, lambda: type_.computed(-inner.get()))
    same_as, number = {"+": ("*", 1), "~": ("^", -1), "!": ("==", 0)}[symbol]
    return _binary(same_as, inner, constant(INT, number))


def _stepped(symbol: str, target: Operand, is_prefix: bool) -> Operand:
    step = _assignment(target, _binary(symbol[0], target, constant(INT, 1)))

    def get_then_step() -> Number:
        before = target.get()
        step.get()
        return before

    return step if is_prefix else Operand(target.type, get_then_step)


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
