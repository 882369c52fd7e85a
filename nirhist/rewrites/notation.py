"""A rule, and its text: `old($a, $b) -> new($b, $a)`."""

import re
from typing import NamedTuple

from nirhist.c.outline import Span
from nirhist.errors import InputError
from nirhist.rewrites.printing import Printer
from nirhist.rewrites.statements import MAX_DEPTH, read_statement, statement_spans
from nirhist.rewrites.terms import CALL, MEMBER, NOTHING, TOKENS, Term

MAX_CHARACTERS = 2000
_ARROW = re.compile(r"\s->\s")


class Rule(NamedTuple):
    old: Term
    new: Term

    def __str__(self) -> str:
        return " -> ".join(map(Printer(), self))

    @property
    def is_rename(self) -> bool:
        return self.old.is_name and self.new.is_name

    @property
    def dropped(self) -> set[str]:
        return set(self.old.holes()) - set(self.new.holes())

    @property
    def specificity(self) -> int:
        """Of two rules that fit, the higher is meant."""
        holes = self.old.holes()
        return sum(not term.is_hole for term in self.old.walk()) + len(holes) - len(set(holes))

    def inverse(self) -> Rule | None:
        """None if this one loses something, or holds only for those calls of a function that repeat an argument."""
        repeats = len(self.old.holes()) > len(self.new.holes()) and self.old.callee != self.new.callee
        return None if self.dropped or repeats else Rule(self.new, self.old)


def parse_rule(text: str) -> Rule:
    def refuse(reason: str) -> InputError:
        return InputError(f"{text[:200]!r} is no rule: {reason}. Write it as `old($a, $b) -> new($b, $a)`.")

    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a page
    sides = _ARROW.split(text)
    if len(text) > MAX_CHARACTERS or not text.isascii():
        raise refuse(f"it has to be ASCII, and at most {MAX_CHARACTERS} characters long")
    if len(sides) != 2:
        raise refuse("it needs one `->` with a space on each side")
    terms: list[Term] = []
    for side in map(str.strip, sides):
        whole = Span(0, len(side))
        is_one = list(statement_spans(side)) == [whole] and not re.search(r"/[*/]", side)
        term = read_statement(side, whole) if is_one else Term(NOTHING)
        if not (is_one and is_expression(term)) and not (terms and side == NOTHING):
            raise refuse(f"`{side[:100]}` is not one C expression of at most {MAX_DEPTH} levels")
        terms.append(detached(term))
    rule = Rule(*terms)
    if not (rule.old.is_name or rule.old.callee or rule.old.label == MEMBER):
        raise refuse("its left side has to be a name, a call or a field")
    if unbound := set(rule.new.holes()) - set(rule.old.holes()):
        raise refuse(f"{min(unbound)} is not on the left side")
    if not all(map(_rests_are_last, rule)):
        raise refuse("a hole with dots has to be the last positional argument of a call")
    return rule


def is_expression(term: Term) -> bool:
    is_parsed = all(part.label != TOKENS for part in term.walk())
    return is_parsed and (not term.parts or term.label.endswith("_expression"))


def _rests_are_last(side: Term) -> bool:
    last = [term.positional[-1] for term in side.walk() if term.label == CALL and term.positional]
    return all(term in last for term in side.walk() if term.is_rest)


def detached(term: Term) -> Term:
    """Without its ties to a source."""
    return Term(term.label, [detached(part) for part in term.parts])
