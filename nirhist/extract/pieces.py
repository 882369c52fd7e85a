"""Cutting a Python file into top-level statements, without parsing the ones seen before."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from nirhist.errors import UnreadableError
from nirhist.extract.leads import Lead, python_lead
from nirhist.extract.prose import prose
from nirhist.extract.statements import Statement, parse

_LIKELY_START = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_MAX_FAILED_PARSES = 16


class Piece(NamedTuple):
    """A statement and the comments after it, which lead into the next statement."""

    statement: Statement | None
    remark: str | None
    next_lead: Lead


class Splitter:
    def __init__(self) -> None:
        self._pieces: dict[str, Piece | None] = {}
        self._statements: dict[str, Statement] = {}

    def split(self, text: str) -> list[Piece]:
        parts = _LIKELY_START.split("\n" + text)
        return self._join(parts) or [self._parse(part) for part in _exact_parts(text)]

    def _join(self, parts: list[str]) -> list[Piece] | None:
        """A guessed cut is a real one exactly when the text before it parses."""
        known = self._pieces
        pieces: list[Piece] = []
        unfinished: list[str] = []
        failures = 0
        for part in parts:
            if unfinished:
                unfinished.append(part)
                if failures == 0 and '"""' not in part:
                    continue  # still inside a string
                part = "\n".join(unfinished)
            piece = known.get(part)
            if piece is None:
                in_string = part.count('"""') % 2
                if not in_string and part not in known:
                    piece = known[part] = self._try(part)
                if piece is None:
                    unfinished = unfinished or [part]
                    failures += not in_string
                    if failures > _MAX_FAILED_PARSES:
                        return None
                    continue
            pieces.append(piece)
            if unfinished:
                unfinished, failures = [], 0
        return None if unfinished else pieces

    def _try(self, part: str) -> Piece | None:
        try:
            return self._parse(part)
        except UnreadableError:
            return None

    def _parse(self, part: str) -> Piece:
        tree = parse(part)
        lines = part.split("\n")
        statement, remark, last = None, None, 0
        if tree.body:
            last, column = tree.body[-1].end_lineno or 0, tree.body[-1].end_col_offset
            final = lines[last - 1].encode()
            code = "\n".join([*lines[: last - 1], final[:column].decode()])
            remark = prose([final[column:].decode().partition("#")[2]])
            statement = self._statements.get(code) or self._statements.setdefault(code, Statement(code, tree))
        return Piece(statement, remark, python_lead(lines[last:]))


def _exact_parts(text: str) -> list[str]:
    lines = text.split("\n")
    starts = [
        min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        for node in parse(text).body
        if node.col_offset == 0
    ]
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])]
