"""Before and after pairs for one name, from the diffs of the commits that moved its users."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from nirhist.c.outline import Span
from nirhist.c.tokens import blanked, strip_comments, tokenize
from nirhist.diffs.hunks import Hunk, hunks_mentioning
from nirhist.git.diffs import CPP_SUFFIXES
from nirhist.kinds import Field
from nirhist.rewrites.generalising import is_constant
from nirhist.rewrites.passes import as_call, runs_passes
from nirhist.rewrites.statements import read_statement, statement_spans
from nirhist.rewrites.steps import Break, Step
from nirhist.rewrites.terms import ASSIGNMENT, CALL, DEREFERENCE, MEMBER, NOTHING, TOKENS, Term
from nirhist.store.rewrites import Example

OTHER_VALUE = Term(TOKENS, [Term("?")])
"""Stands for a use whose sense has changed. It refutes every rule."""
_COMPARES_VALUES = (ASSIGNMENT, "binary_expression", "initializer_pair")


class Pair(NamedTuple):
    """One use of the name."""

    old: Term
    new: Term | None
    """What stands in its place. None where more than that expression had to change."""
    example: Example


class _Side:
    def __init__(self, hunk: Hunk, mark: str) -> None:
        text = "\n".join(hunk.side(mark))
        if (end := text.find("*/")) >= 0 and "/*" not in text[:end]:  # the hunk begins in a comment
            text = blanked(text[: end + 2]) + text[end + 2 :]
        self.code = strip_comments(text)
        self.spans = list(statement_spans(self.code))
        self.tokens = [tuple(tokenize(self.code[start:end])) for start, end in self.spans]
        self._is_cpp = hunk.path.endswith(CPP_SUFFIXES)

    def term(self, index: int) -> Term:
        return read_statement(self.code, self.spans[index], self._is_cpp)

    def text(self, first: int, end: int) -> str:
        whole = Span(self.spans[first].start, self.spans[end - 1].end)
        return " ".join(self.code[whole.start : whole.end].split())


def pairs_in(commit: str, diff: str, step: Step, broken: Break) -> Iterator[Pair]:
    token = broken.entry.member if isinstance(broken.entry, Field) else broken.word
    spelled = re.compile(rf"\b{re.escape(token)}\b")
    aligning = _Aligning(step, broken)
    for hunk in hunks_mentioning(diff, token):
        if not spelled.search("\n".join(hunk.side("-"))):
            continue
        old, new = _Side(hunk, "-"), _Side(hunk, "+")
        for tag, first, end, new_first, new_end in SequenceMatcher(None, old.tokens, new.tokens, False).get_opcodes():
            users = [index for index in range(first, end) if tag != "equal" and token in old.tokens[index]]
            for index in users:
                if tag == "delete":
                    if aligning.is_assertion(statement := old.term(index)):
                        yield Pair(statement, Term(NOTHING), Example(commit, hunk.path, old.text(index, index + 1), ""))
                elif end - first == new_end - new_first:
                    partner = new_first + index - first
                    example = Example(commit, hunk.path, old.text(index, index + 1), new.text(partner, partner + 1))
                    found = aligning.statements(old.term(index), new.term(partner))
                    yield from (Pair(was, now, example) for was, now in found)
                elif end - first == 1:
                    example = Example(commit, hunk.path, old.text(first, end), new.text(new_first, new_end))
                    yield from (Pair(use, None, example) for use in old.term(index).walk() if aligning.is_use(use))


class _Aligning:
    """Goes down both statements for as long as they have the same form."""

    def __init__(self, step: Step, broken: Break) -> None:
        self._step, self._word = step, broken.word
        self._path = broken.word.split(".")[1:]
        self._is_called = step.before.signature(broken.word) is not None

    def is_use(self, term: Term) -> bool:
        if not self._path:
            return term.callee == self._word if self._is_called else term.label == self._word
        for name in reversed(self._path):
            if term.label != MEMBER or term.parts[1].label != f".{name}":
                return False
            term = term.parts[0]
        return True

    def is_assertion(self, statement: Term) -> bool:
        """Of a field alone. That is the one statement whose loss changes nothing."""
        return bool(self._path) and statement.callee == "assert" and self.is_use(statement.parts[-1])

    def statements(self, old: Term, new: Term) -> Iterator[tuple[Term, Term | None]]:
        if self.is_use(old) and TOKENS not in (old.label, new.label):
            new = _as_expression(new)
        if TOKENS not in (old.label, new.label):
            yield from self._descend(old, new)

    def _descend(self, old: Term, new: Term) -> Iterator[tuple[Term, Term | None]]:
        if old.shape == new.shape:
            return
        if self.is_use(old):
            yield old, new
        elif self._is_called and runs_passes(old) and old.callee == new.callee and (place := self._pass_in(old)):
            yield as_call(old, place), as_call(new, place) if place < len(new.parts) else None
        elif self._has_same_form(old, new):
            for was, now in zip(old.parts, new.parts, strict=True):
                for use, instead in self._descend(was, now):
                    yield use, OTHER_VALUE if use is was and self._has_other_value(old, new) else instead
        elif self._path and self._leads_to_use(old):
            yield old, new
        elif old.parts and old.parts[0].label == "!" and self.is_use(old.parts[1]):
            yield old.parts[1], OTHER_VALUE

    def _has_other_value(self, old: Term, new: Term) -> bool:
        """`x->lower = true` that becomes `x->has = false` is no rename."""
        return old.label in _COMPARES_VALUES and any(
            was.shape != now.shape
            and is_constant(was, self._step.before)
            and not any(term.label in self._step.breaks for term in was.walk())
            for was, now in zip(old.parts[::2], new.parts[::2], strict=True)
        )

    def _pass_in(self, macro: Term) -> int:
        return next((place for place, part in enumerate(macro.parts) if part.label == self._word), 0)

    def _has_same_form(self, old: Term, new: Term) -> bool:
        if old.label != new.label or len(old.parts) != len(new.parts):
            return False
        if old.label == CALL:
            return old.parts[0].shape == new.parts[0].shape or old.callee in self._step.breaks
        if old.label != MEMBER:
            return True
        loses_a_step = self.is_use(old.parts[0]) and new.parts[0].shape in (part.shape for part in old.parts[0].walk())
        return old.parts[1].label == new.parts[1].label and not loses_a_step

    def _leads_to_use(self, term: Term) -> bool:
        """Whether it is a longer path of fields, through this one."""
        if term.label != MEMBER:
            return False
        while term.label in (MEMBER, DEREFERENCE) and not self.is_use(term):
            term = term.parts[0]
        return self.is_use(term)


def _as_expression(statement: Term) -> Term:
    """A call may have been merged into a declaration or a `return`."""
    declared = next((part for part in statement.parts if part.label == "init_declarator"), None)
    if declared and declared.parts[0].is_name:
        return Term(ASSIGNMENT, declared.parts)
    return statement
