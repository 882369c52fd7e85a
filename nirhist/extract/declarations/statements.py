"""Cutting preprocessed code into declarations, at file scope or between braces. This goes by brackets alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nirhist.extract.declarations.declarators import CAPITALS

_ARGUMENTS = r"\([^()]*+\)"
for _ in range(3):
    _ARGUMENTS = rf"\((?:[^()]++|{_ARGUMENTS})*+\)"
_ATTRIBUTE = rf"(?:{CAPITALS}|alignas\b)(?:\s*+{_ARGUMENTS})?+"
AGGREGATE = re.compile(rf"\b(struct|union|enum)\b((?:\s*+{_ATTRIBUTE}){{0,8}}+)\s*+(\w*+)\s*+(?::[\w\s]++)?\Z")
"""What stands before the brace of a struct, union or enum: the keyword, words in capitals, and the tag."""

_ONLY_ATTRIBUTES = re.compile(rf"[\s;]*+(?:{_ATTRIBUTE}\s*+)*+")
_FIRST = re.compile(r"[^\s;]")
_STOP = re.compile(r"[;{}]")
_BRACE = re.compile(r"[{}]")
# Numbers alone are the arguments of an attribute, which belongs to the declaration after it.
_INVOCATION = re.compile(
    rf"(?:{CAPITALS}|_Pragma)\s*+(?!\([\d\s,]++\)|\(\(){_ARGUMENTS}(?=[ \t]*+(?:\n(?!\s*+[{{;])|\Z))"
)
"""Of another file's macro, on lines of its own and with no semicolon."""
_LINKAGE = re.compile(r'extern\s*"[^"]*"\s*')
_ENUMERATOR_STOP = re.compile(r"[,(){}]")


class Statement(NamedTuple):
    start: int
    head_end: int
    """Before its semicolon, or a function's body."""
    end: int
    braces: tuple[int, int] | None = None
    """Where the members of a struct, union or enum start and end."""


def statements(code: str, position: int, limit: int) -> Iterator[Statement]:
    """The whole ones. What follows the last is unfinished."""
    while first := _FIRST.search(code, position, limit):
        statement = _statement(code, first.start(), limit)
        if statement is None:
            return
        yield statement
        position = statement.end


def is_only_attributes(code: str) -> bool:
    """Or nothing at all."""
    return _ONLY_ATTRIBUTES.fullmatch(code) is not None


def enumerators(code: str, position: int, limit: int) -> Iterator[Statement]:
    depth = 0
    for found in _ENUMERATOR_STOP.finditer(code, position, limit + 1):
        if found[0] in "({":
            depth += 1
        elif depth and found[0] != ",":
            depth -= 1
        elif not depth:
            item = code[position : found.start()]
            start, head_end = found.start() - len(item.lstrip()), position + len(item.rstrip())
            position = found.end()
            if start < head_end:
                yield Statement(start, head_end, position if found[0] == "," else head_end)


def _statement(code: str, start: int, limit: int) -> Statement | None:
    if invocation := _INVOCATION.match(code, start, limit):
        return Statement(start, invocation.end(), invocation.end())
    position, braces = start, None
    while stop := _STOP.search(code, position, limit):
        at = stop.start()
        if stop[0] == ";":
            return Statement(start, at, at + 1, braces)
        if stop[0] == "}":
            return Statement(start, at, at + 1)
        if _LINKAGE.fullmatch(code, start, at):
            return Statement(start, start, at + 1)
        closing = _closing_brace(code, at, limit)
        if closing is None:
            return None
        if position == start and AGGREGATE.search(code, start, at):
            braces = at + 1, closing
        elif position == start and code.find("=", start, at) < 0:
            return Statement(start, at, closing + 1)
        position = closing + 1
    return None


def _closing_brace(code: str, opening: int, limit: int) -> int | None:
    depth = 0
    for brace in _BRACE.finditer(code, opening, limit):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return None
