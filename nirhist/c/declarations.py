"""The names that C and C++ code declares, and where each can be seen from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from nirhist.c.macros import Macro, expand, parse_define
from nirhist.c.outline import Function, Outline, Span
from nirhist.c.parsing import parse_body, parse_declaration, text_of, walk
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
_SCOPES = {"compound_statement", "for_statement", "for_range_loop", "parameter_list", "field_declaration_list"}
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

    def made_by_macros(self) -> Iterator[Declaration]:
        for unit in self.outline.units:
            if self._invokes_own_macro(unit):
                yield from self.around(unit.start)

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


def _declared(root: Node, text: str, offset: int) -> Iterator[Declaration]:
    for node in walk(root):
        if node.type in _NAMING:
            name = node.child_by_field_name("name")
            is_reference = node.type.endswith("_specifier") and not node.child_by_field_name("body")
            if name and not is_reference:
                yield Declaration(text_of(name), offset + name.start_byte, _scope(node, offset, members=False))
        elif node.type in _DECLARING and not _is_misread(node):
            for declarator in node.children_by_field_name("declarator"):
                name, is_function = declared_name(declarator)
                if name and not (is_function and _may_be_a_product(node)):
                    has_no_body = is_function and node.type == "declaration"
                    prototype = text[node.start_byte : node.end_byte] if has_no_body else None
                    scope = _scope(node, offset, members=not is_function)
                    yield Declaration(text_of(name), offset + name.start_byte, scope, prototype)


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


def _is_misread(node: Node) -> bool:
    """Whether the parser had to guess, or took `a * b;` for a pointer."""
    if any(child.is_error or child.is_missing for child in node.children):
        return True
    first = node.child_by_field_name("declarator")
    is_bare = first is not None and first.type != "init_declarator"
    return is_bare and _may_be_a_product(node) and not re.fullmatch(r"nir_\w+|\w+_t", text_of(node.children[0]))


def _may_be_a_product(node: Node) -> bool:
    """Inside a function, `a * b(c)` and `a & b` are expressions unless `a` is a type."""
    first = node.child_by_field_name("declarator")
    if node.type != "declaration" or first is None or _scope(node, 0, members=False) is None:
        return False
    begins_with_name = node.children[0].type in ("type_identifier", "qualified_identifier", "template_type")
    return begins_with_name and (node.children[0].type != "type_identifier" or text_of(first)[:1] in "*&(")


def _scope(node: Node, offset: int, members: bool) -> Span | None:
    """With `members`, the inside of a struct counts as a scope."""
    outer = node if node.type in _SCOPES else node.parent
    while outer and (outer.type not in _SCOPES or (outer.type == "field_declaration_list" and not members)):
        outer = outer.parent
    return Span(offset + node.start_byte, offset + outer.end_byte) if outer else None
