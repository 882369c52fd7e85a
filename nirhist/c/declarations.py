"""The names that C and C++ code declares, and where each can be seen from."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from nirhist.c.macros import Macro, expand, parse_define
from nirhist.c.outline import Function, Outline, Span
from nirhist.c.parsing import parse_body, parse_declaration, text_of
from nirhist.errors import UnreadableError

if TYPE_CHECKING:
    from tree_sitter import Node

_DECLARING = {
    *("declaration", "field_declaration", "parameter_declaration", "optional_parameter_declaration"),
    *("function_definition", "type_definition", "for_range_loop"),
}
_NAMING = {
    "enumerator",
    "alias_declaration",
    "struct_specifier",
    "union_specifier",
    "enum_specifier",
    "class_specifier",
}
_BLOCKS = {"compound_statement", "for_statement", "for_range_loop", "parameter_list"}
_SURELY_A_TYPE = re.compile(r"nir_\w+|\w+_t")
_NAMES = {"identifier", "field_identifier", "type_identifier", "primitive_type"}
_INVOKED = re.compile(r"(\w+)\s*\(")
_DEFINED = re.compile(r"#\s*define\s+(\w+)")


class Declaration(NamedTuple):
    name: str
    position: int
    """Of the name, or of the macro's invocation that makes it."""
    scope: Span | None = None
    """None at file scope."""
    prototype: str | None = None
    """The text of a function that is declared without its body."""


class Declarations:
    """Those of one file. A part of it is parsed only when it is asked about."""

    def __init__(self, code: str, cpp: bool) -> None:
        self.outline = Outline(code)
        self._code, self._cpp = code, cpp
        self._parsed: dict[int, list[Declaration]] = {}
        self._by_name: dict[Declaration, dict[str, list[Declaration]]] = {}

    def around(self, position: int) -> list[Declaration]:
        """What the directive, function body or file-scope declaration at a position declares."""
        if directive := self.outline.directive_at(position):
            defined = _DEFINED.match(self._code, directive.start)
            return [Declaration(defined[1], defined.start(1))] if defined else []
        function = self.outline.function_at(position)
        if function and position > function.body:
            if function.body + 1 not in self._parsed:
                self._parsed[function.body + 1] = list(self._in_body(function))
            return self._parsed[function.body + 1]
        unit = self.outline.unit_at(position)
        if unit and unit.start not in self._parsed:
            self._parsed[unit.start] = list(self._in_unit(unit))
        return self._parsed[unit.start] if unit else []

    def named(self, name: str, position: int) -> list[Declaration]:
        """Those of `around` with one name."""
        declared = self.around(position)
        if not declared:
            return []
        if declared[0] not in self._by_name:
            by_name = self._by_name[declared[0]] = {}
            for declaration in sorted(declared, key=_seen_from):
                by_name.setdefault(declaration.name, []).append(declaration)
        return self._by_name[declared[0]].get(name, [])

    def local(self, name: str, position: int) -> Declaration | None:
        """The variable or parameter that a name means at a position in a function."""
        function = self.outline.function_at(position)
        for part in (function.body + 1, function.start) if function else ():
            namesakes = self.named(name, part)
            for index in reversed(range(bisect_right(namesakes, position, key=_seen_from))):
                if (scope := namesakes[index].scope) and scope.holds(position):
                    return namesakes[index]
        return None

    @cached_property
    def macros(self) -> Mapping[str, Macro]:
        defined = (parse_define(self._code[start:end]) for start, end in self.outline.directives)
        return {macro.name: macro for macro in defined if macro}

    def _invokes_own_macro(self, unit: Span) -> bool:
        invoked = _INVOKED.match(self._code, unit.start)
        return bool(invoked and invoked[1] in self.macros)

    def _in_unit(self, unit: Span) -> Iterator[Declaration]:
        text = self._code[unit.start : unit.end]
        function = self.outline.function_at(unit.start)
        if function:
            text += "{}"
        if self._invokes_own_macro(unit):
            yield from self._in_expansion(text, unit)
            return
        for found in _declared(parse_declaration(text, self._cpp), text, unit.start):
            # A function's parameters are seen from its body.
            yield found._replace(scope=Span(unit.start, function.end)) if function and found.scope else found

    def _in_expansion(self, text: str, unit: Span) -> Iterator[Declaration]:
        with suppress(UnreadableError):
            made = Declarations(expand(text, self.macros), self._cpp)
            for found in (found for part in made.outline.units for found in made.around(part.start)):
                if found.scope is None:
                    spelled = re.search(rf"\b{re.escape(found.name)}\b", text)
                    yield found._replace(position=unit.start + (spelled.start() if spelled else 0))

    def _in_body(self, function: Function) -> Iterator[Declaration]:
        text = self._code[function.body : function.end]
        return _declared(parse_body(text, self._cpp), text, function.body)


def _seen_from(declaration: Declaration) -> int:
    return declaration.scope.start if declaration.scope else 0


def _declared(root: Node, text: str, offset: int) -> Iterator[Declaration]:
    def seen_in(scope: Node | None) -> Span | None:
        return scope and Span(offset + node.start_byte, offset + scope.end_byte)

    for node, block, block_or_struct in _with_scopes(root):
        if node.type in _NAMING:
            name = node.child_by_field_name("name")
            is_reference = node.type.endswith("_specifier") and not node.child_by_field_name("body")
            if name and not is_reference:
                yield Declaration(text_of(name), offset + name.start_byte, seen_in(block))
        elif node.type in _DECLARING and not _is_misread(node, block):
            for declarator in node.children_by_field_name("declarator"):
                name, is_function = declared_name(declarator)
                if name and not (is_function and block and _may_be_a_product(node)):
                    has_no_body = is_function and node.type == "declaration"
                    prototype = text[node.start_byte : node.end_byte] if has_no_body else None
                    scope = seen_in(block if is_function else block_or_struct)
                    yield Declaration(text_of(name), offset + name.start_byte, scope, prototype)


def _with_scopes(root: Node) -> Iterator[tuple[Node, Node | None, Node | None]]:
    """Each node, with the block and the block or struct that it is in. Asking for a parent would walk from the root."""
    todo: list[tuple[Node, Node | None, Node | None]] = [(root, None, None)]
    while todo:
        node, block, block_or_struct = todo.pop()
        if node.type in _BLOCKS:
            block = block_or_struct = node
        elif node.type == "field_declaration_list":
            block_or_struct = node
        yield node, block, block_or_struct
        todo += [(child, block, block_or_struct) for child in reversed(node.named_children)]


def declared_name(declarator: Node) -> tuple[Node | None, bool]:
    """The name inside a declarator, and whether it is that of a function."""
    node: Node | None = declarator
    is_function = False
    while node and node.type not in _NAMES:
        if node.type not in ("qualified_identifier", "template_function", "attributed_declarator"):
            is_function = node.type == "function_declarator"
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        node = inner or next(iter(node.named_children), None)
    return node, is_function


def _is_misread(node: Node, block: Node | None) -> bool:
    """Whether the parser had to guess, or took `a * b;` for a pointer."""
    if any(child.is_error or child.is_missing for child in node.children):
        return True
    first = node.child_by_field_name("declarator")
    if block is None or first is None or first.type == "init_declarator":
        return False
    return _may_be_a_product(node) and not _SURELY_A_TYPE.fullmatch(text_of(node.children[0]))


def _may_be_a_product(node: Node) -> bool:
    """Inside a function, `a * b(c)` and `a & b` are expressions unless `a` is a type."""
    if node.type != "declaration":
        return False
    if node.children[0].type == "type_identifier":
        return text_of(node.child_by_field_name("declarator")).startswith(("*", "&", "("))
    return node.children[0].type in ("qualified_identifier", "template_type")
