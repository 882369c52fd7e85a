"""The comment on the section that a line of a table is in, found from the text alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from nirhist.extract.leads import (
    HEADER_STATEMENT,
    Lead,
    header_lead,
    is_heading,
    is_loop,
    python_lead,
    speaks_of_many,
)

# Comments are matched too, so that quotes in one open no string.
_COMMENT_OR_LONG_STRING = re.compile(r"#.*|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''")
_PYTHON_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_HELPER = re.compile(r"(?:def|#\s*define)\s+(\w+)\(")
_ABOUT_THE_LOOP = re.compile(r"generate\b", re.IGNORECASE)
_TITLE = re.compile(r".{1,60}\n\n")


class _Statement(NamedTuple):
    line: int
    code: str
    """At least its first line."""
    before: str | list[str]
    """A header's text or a script's lines. Few are asked for, so they are read late."""

    @property
    def lead(self) -> Lead:
        return header_lead(self.before) if isinstance(self.before, str) else python_lead(self.before)

    @property
    def callee(self) -> str:
        return self.code.partition("(")[0].strip()

    @property
    def helper(self) -> str | None:
        defined = _HELPER.match(self.code)
        return defined[1] if defined else None


class Sections:
    def __init__(self, path: str, text: str) -> None:
        self._statements = list(_python_statements(text) if path.endswith(".py") else _header_statements(text))
        self._helper_headings: dict[int, str | None] = {}

    def comment_at(self, line: int) -> str | None:
        position = bisect_right(self._statements, line, key=lambda statement: statement.line) - 1
        if position < 0:
            return None
        return self._of_paragraph(position) or self._of_helper(position)

    def _of_paragraph(self, position: int) -> str | None:
        """The heading of the statement's run, or of its paragraph, or the comment that stands free above that."""
        in_own_run = True
        for start in range(position, -1, -1):
            statement = self._statements[start]
            lead = statement.lead
            comment = "" if statement.helper else lead.attached or ""
            loop = is_loop(statement.code)
            if loop:
                reaches_here = start == position and not _ABOUT_THE_LOOP.match(comment)
            else:
                reaches_here = in_own_run or (lead.gap and speaks_of_many(comment))
            if comment and reaches_here and is_heading(lead, self._run(start), loop):
                return comment
            if lead.gap:
                return lead.detached
            in_own_run = in_own_run and not lead.attached
        return None

    def _run(self, start: int) -> int:
        """How many statements there are from this one to the next blank line or comment."""
        end = start + 1
        while end < len(self._statements) and self._statements[end].lead == Lead():
            end += 1
        return end - start

    def _of_helper(self, position: int) -> str | None:
        """The heading over the helper that the statement calls, if the calls follow it without another subject."""
        calls: list[int] = []
        heading = self._look_for_helper(position, calls)
        self._helper_headings |= dict.fromkeys(calls, heading)
        return heading

    def _look_for_helper(self, position: int, calls: list[int]) -> str | None:
        """`calls` gains those on the way. They all have the same answer, so none is passed twice."""
        callee = self._statements[position].callee
        passed_helper = paragraph_belongs = False
        for at in range(position, -1, -1):
            statement = self._statements[at]
            if statement.callee == callee and not passed_helper:
                if at in self._helper_headings:
                    return self._helper_headings[at]
                calls.append(at)
            lead = statement.lead
            passed_helper = passed_helper or statement.helper == callee
            if passed_helper:
                if not statement.helper:
                    return None
                if lead.attached and (speaks_of_many(lead.attached) or _TITLE.match(lead.attached)):
                    return lead.attached
                if lead.attached or lead.detached:
                    return lead.detached
                continue
            paragraph_belongs = paragraph_belongs or statement.callee == callee or bool(statement.helper)
            if lead.gap:
                if lead.detached or not paragraph_belongs:
                    return None
                paragraph_belongs = False
        return None


def _python_statements(text: str) -> Iterator[_Statement]:
    before: list[str] = []
    for number, line in enumerate(_COMMENT_OR_LONG_STRING.sub(_indented, text).split("\n"), start=1):
        if line.lstrip()[:1] in ("", "#"):
            before.append(line)
            continue
        if _PYTHON_STATEMENT.match(line):
            yield _Statement(number, line, before)
        before = []


def _indented(string: re.Match[str]) -> str:
    """So that no line of a string looks like a statement, a comment or a blank line."""
    return string[0].replace("\n", "\n |")


def _header_statements(text: str) -> Iterator[_Statement]:
    line = 1
    for found in re.finditer(HEADER_STATEMENT, text):
        yield _Statement(line + found[1].count("\n"), found[2], found[1])
        line += found[0].count("\n")
