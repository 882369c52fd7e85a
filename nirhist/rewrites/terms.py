"""C as trees that compare by structure, and that remember where their text is.

Parentheses are no nodes, and `a->b` is `(*a).b`, so that one pattern fits both spellings.
"""

import re
from collections.abc import Hashable, Iterator, Sequence

from nirhist.c.outline import Span

CALL = "call_expression"
"""The callee, then the arguments."""
MEMBER = "field_expression"
"""The struct, then a leaf such as `.name`. Every member's name has the dot, so it is never taken for a variable."""
DEREFERENCE, ADDRESS = "dereference_expression", "address_expression"
DESIGNATED = "designated argument"
"""A builder's `.name = value`."""
ASSIGNMENT = "assignment_expression"
TOKENS = "tokens"
"""What does not parse."""
INITIALISED = "{}"
"""The struct whose member an initialiser's `.name` is. It has no text."""
NOTHING = ";"
"""What is left of a deleted statement."""

_LITERAL = re.compile(r"\d.*|true|false|NULL|_")


class Term:
    __slots__ = ("frame", "is_final", "label", "parts", "shape", "span")

    def __init__(
        self,
        label: str,
        parts: Sequence[Term] = (),
        span: Span | None = None,
        frame: Term | None = None,
        is_final: bool = False,
    ) -> None:
        self.label, self.parts = label, tuple(parts)
        self.span = span
        """Only while the term is as the source has it."""
        self.frame = frame
        """The term of the source that this is a copy of, with other parts."""
        self.is_final = is_final
        """It is spelled for the target already, so no rule applies to it."""
        shapes = [part.shape for part in parts if part.label != DESIGNATED]
        if len(shapes) < len(parts):
            shapes.append(frozenset(part.shape for part in parts if part.label == DESIGNATED))
        self.shape: Hashable = (label, *shapes) if parts else label

    @property
    def is_hole(self) -> bool:
        return self.label[0] == "$"

    @property
    def is_rest(self) -> bool:
        """A hole for any number of arguments."""
        return self.is_hole and self.label.endswith("...")

    @property
    def is_name(self) -> bool:
        return not self.parts and self.label.isidentifier()

    @property
    def is_literal(self) -> bool:
        return not self.parts and bool(_LITERAL.fullmatch(self.label))

    @property
    def callee(self) -> str | None:
        return self.parts[0].label if self.label == CALL and self.parts[0].is_name else None

    @property
    def positional(self) -> list[Term]:
        return [argument for argument in self.parts[1:] if argument.label != DESIGNATED]

    @property
    def designated(self) -> list[Term]:
        return [argument for argument in self.parts[1:] if argument.label == DESIGNATED]

    @property
    def source(self) -> Span | None:
        return self.frame.span if self.frame else self.span

    def with_parts(self, parts: Sequence[Term]) -> Term:
        if all(new is old for new, old in zip(parts, self.parts, strict=True)):
            return self
        if self.label in (DEREFERENCE, ADDRESS) and parts[0].label in {DEREFERENCE, ADDRESS} - {self.label}:
            return parts[0].parts[0]
        return Term(self.label, parts, frame=self if self.span else self.frame, is_final=self.is_final)

    def walk(self) -> Iterator[Term]:
        todo = [self]
        while todo:
            term = todo.pop()
            yield term
            todo += reversed(term.parts)

    def holes(self) -> list[str]:
        return [term.label for term in self.walk() if term.is_hole]


def call(callee: str, arguments: Sequence[Term]) -> Term:
    return Term(CALL, [Term(callee), *arguments])


def dereference(term: Term) -> Term:
    return term.parts[0] if term.label == ADDRESS else Term(DEREFERENCE, [term])


def address(term: Term) -> Term:
    return term.parts[0] if term.label == DEREFERENCE else Term(ADDRESS, [term])


def members(struct: Term, names: Sequence[str]) -> Term:
    for name in names:
        struct = Term(MEMBER, [struct, Term(f".{name}")])
    return struct


def may_have_effects(term: Term) -> bool:
    """Any call may. So may what does not parse."""
    effects = (CALL, ASSIGNMENT, TOKENS, "update_expression", "compound_statement", "new_expression")
    return any(part.label in effects for part in term.walk())
