"""From text to terms, one statement at a time, so that a fragment of a hunk reads as well as a file."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from nirhist.c.outline import DIRECTIVE, Span
from nirhist.c.parsing import parse_body
from nirhist.c.tokens import STRING, token_spans
from nirhist.errors import UnreadableError
from nirhist.rewrites.terms import (
    ADDRESS,
    CALL,
    DEREFERENCE,
    DESIGNATED,
    INITIALISED,
    MEMBER,
    TOKENS,
    Term,
    dereference,
)

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 20_000
MAX_DEPTH = 80

_BOUNDARY = re.compile(
    rf"{STRING}|[(){{}};#]|,(?=\s*\.[A-Za-z_])|\bcase\b[^:;{{}}]{{0,200}}:(?!:)|\b(?:else|do)\b|\bdefault\s*:"
)
_SURROUNDINGS = (("{", ";}"), ("{", "{}}"), ("{x=(t){", "};}"))
"""A statement, the head of one, or what is between an initialiser's braces."""
_WRAPPERS = ("parenthesized_expression", "expression_statement")


def statement_spans(code: str) -> Iterator[Span]:
    """What stands between semicolons, braces, labels and designators. A directive is one, and cuts through others."""
    start = position = depth = 0
    while found := _BOUNDARY.search(code, position):
        symbol, position = found[0], found.end()
        if symbol in ("(", ")"):
            depth = depth + 1 if symbol == "(" else max(0, depth - 1)
        elif symbol == "#":
            directive = DIRECTIVE.match(code, found.start())
            assert directive
            yield from _trimmed(code, start, found.start())
            yield from _trimmed(code, *directive.span())
            start = position = directive.end()
        elif symbol[0] not in "\"'" and not depth:
            yield from _trimmed(code, start, found.start())
            if symbol.startswith("case"):
                yield Span(*found.span())
            start = position
    yield from _trimmed(code, start, len(code))


def _trimmed(code: str, start: int, end: int) -> Iterator[Span]:
    text = code[start:end]
    if stripped := text.strip():
        start += len(text) - len(text.lstrip())
        yield Span(start, start + len(stripped))


def read_statement(code: str, span: Span, cpp: bool = False) -> Term:
    """`code` has no comments. What does not parse is a row of tokens, in which only a name can be changed."""
    text = code[span.start : span.end]
    if len(text) <= MAX_CHARACTERS and not text.startswith("#"):
        for opening, closing in _SURROUNDINGS:
            # The grammar takes a hole for a name, but not its dots.
            root = parse_body(opening + re.sub(r"(?<=\w)\.\.\.", "___", text) + closing, cpp)
            if not root.has_error:
                try:
                    return _Reading(code, span, span.start - len(opening)).whole(root)
                except UnreadableError:
                    break
    return _tokens(code, span)


def _tokens(code: str, span: Span) -> Term:
    leaves: list[Term] = []
    for start, end in token_spans(code, *span):
        is_member = leaves and leaves[-1].label in (".", "->", "::")
        is_pasted = (leaves and leaves[-1].label == "##") or code[end : end + 40].lstrip().startswith("##")
        mark = "." if is_member else "#" if is_pasted else ""
        leaves.append(Term(mark + code[start:end], span=Span(start, end)))
    return Term(TOKENS, leaves, span)


class _Reading:
    """Leaves take their text from the code, since the parser has seen it with its macros tamed."""

    def __init__(self, code: str, span: Span, offset: int) -> None:
        self._code, self._span, self._offset = code, span, offset

    def whole(self, root: Node) -> Term:
        terms = list(self._inside(root, 0))
        if len(terms) == 1 and terms[0].span == self._span:
            return terms[0]
        return Term("statement", terms, self._span)

    def _place(self, node: Node) -> Span:
        return Span(node.start_byte + self._offset, node.end_byte + self._offset)

    def _inside(self, node: Node, depth: int) -> Iterator[Term]:
        """The largest nodes that have nothing of the surroundings."""
        start, end = self._place(node)
        if self._span.start <= start < end <= self._span.end:
            yield self._term(node, depth)
        elif start < self._span.end and end > self._span.start:
            for child in node.children:
                yield from self._inside(child, _deeper(depth))

    def _term(self, node: Node, depth: int) -> Term:
        type_, children, span = node.type, node.children, self._place(node)
        if not children or "string" in type_ or type_ in ("char_literal", "null"):
            mark = "." if type_ == "field_identifier" else ""
            return Term(mark + self._code[span.start : span.end], span=span)
        depth = _deeper(depth)
        if type_ in _WRAPPERS and node.named_child_count == 1:
            return self._term(node.named_children[0], depth)
        if type_ == CALL:
            return Term(CALL, [self._term(children[0], depth), *self._arguments(children[-1], depth)], span)
        parts = [self._term(child, depth) for child in children]
        if type_ == "initializer_pair":
            return Term(type_, _with_path(parts), span)
        if type_ == MEMBER and len(parts) == 3 and parts[1].label in (".", "->"):
            return Term(MEMBER, [dereference(parts[0]) if parts[1].label == "->" else parts[0], parts[2]], span)
        if type_ == "pointer_expression":
            return Term(ADDRESS if parts[0].label == "&" else DEREFERENCE, parts[1:], span)
        return Term("other_expression" if type_ == MEMBER else type_, parts, span)

    def _arguments(self, listed: Node, depth: int) -> Iterator[Term]:
        nodes = listed.children
        for before, node, after in zip(nodes, nodes[1:], nodes[2:], strict=False):
            if not node.is_named:
                continue
            written = next(_trimmed(self._code, self._place(before).end, self._place(after).start))
            term = self._term(node, depth)
            if written != self._place(node):  # a type, of which taming has left the name
                yield _tokens(self._code, written)
            elif term.parts and term.parts[0].label.startswith(".") and term.parts[0].span:
                name = term.parts[0].span
                leaf = Term(term.parts[0].label, span=Span(name.start + 1, name.end))
                yield Term(DESIGNATED, [leaf, term.parts[-1]], written)
            else:
                yield term


def _with_path(parts: list[Term]) -> list[Term]:
    """The designators `.a.b` as one path of members."""
    designators = list(takewhile(lambda part: part.label == "field_designator", parts))
    if not designators or not (first := designators[0].span):
        return parts
    path = Term(INITIALISED, span=Span(first.start, first.start))
    for designator in designators:
        assert designator.span
        path = Term(MEMBER, [path, designator.parts[-1]], Span(first.start, designator.span.end))
    return [path, *parts[len(designators) :]]


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise UnreadableError(f"code is nested more than {MAX_DEPTH} deep")
    return depth + 1
