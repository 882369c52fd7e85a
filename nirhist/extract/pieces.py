"""Cutting a Python file into top-level statements, without parsing the ones seen before."""

import re
from itertools import pairwise
from typing import NamedTuple

from nirhist.errors import UnreadableError
from nirhist.extract.leads import Lead, python_lead
from nirhist.extract.prose import prose
from nirhist.extract.statements import Statement, parse

LIKELY_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
"""A cut before such a line is a real one exactly when the text before it parses."""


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
        lines = text.split("\n")
        starts = [
            min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
            for node in parse(text).body
            if node.col_offset == 0
        ]
        parts = ("\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)]))
        return [self.piece(part) or self._parse(part) for part in parts]

    def piece(self, part: str) -> Piece | None:
        """None if it does not parse."""
        if part not in self._pieces:
            try:
                self._pieces[part] = self._parse(part)
            except UnreadableError:
                self._pieces[part] = None
        return self._pieces[part]

    def _parse(self, part: str) -> Piece:
        tree = parse(part)
        lines = part.split("\n")
        statement, remark, last = None, None, 0
        if tree.body:
            last, column = tree.body[-1].end_lineno or 0, tree.body[-1].end_col_offset
            final = lines[last - 1].encode()
            code = "\n".join([*lines[: last - 1], final[:column].decode()])
            remark = prose([comment]) if (comment := final[column:].decode().partition("#")[2]) else None
            statement = self._statements.get(code) or self._statements.setdefault(code, Statement(code, tree))
        return Piece(statement, remark, python_lead(lines[last:]))
