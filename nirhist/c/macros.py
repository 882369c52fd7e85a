"""Enough of the C preprocessor for X-macro tables: definitions, arguments and token pasting."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nirhist.c.tokens import split_arguments
from nirhist.errors import UnreadableError

MAX_DEPTH = 32
MAX_EXPANDED_CHARACTERS = 1_000_000

_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_WORD = re.compile(r"(\w+)(\s*\()?")
_PARAMETER = re.compile(r"(##\s*)?\b(\w+)(?=(\s*##)?)")
_PASTE = re.compile(r"(?:(?<!\s)\s++)?##\s*")


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...] | None
    body: str


def parse_define(directive: str) -> Macro | None:
    """The macro that a directive without comments defines, if it is a `#define`."""
    match = _DEFINE.match(re.sub(r"\\\r?\n", " ", directive))
    if not match:
        return None
    name, listed, body = match.groups()
    parameters = None if listed is None else tuple(listed.replace(",", " ").split())
    return Macro(name, parameters, " ".join(body.split()))


def expand(code: str, macros: Mapping[str, Macro]) -> str:
    return _Expansion(macros).of(code, ())


class _Expansion:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = macros
        self.budget = MAX_EXPANDED_CHARACTERS

    def of(self, code: str, active: tuple[str, ...]) -> str:
        self.budget -= len(code) + 10
        if self.budget < 0 or len(active) > MAX_DEPTH:
            raise UnreadableError("macros expand without end")
        output: list[str] = []
        copied = 0
        for word in _WORD.finditer(code):
            macro = self.macros.get(word[1])
            if macro is None or word.start() < copied or macro.name in active:
                continue
            if macro.parameters is None:
                body, end = macro.body, word.end(1)
            elif word[2]:
                arguments, end = split_arguments(code, word.end() - 1)
                body = self._substitute(macro, arguments, active)
            else:
                continue
            output += code[copied : word.start()], self.of(_PASTE.sub("", body), (*active, macro.name))
            copied = end
        return "".join(output) + code[copied:]

    def _substitute(self, macro: Macro, arguments: list[str], active: tuple[str, ...]) -> str:
        names = list(macro.parameters or ())
        if names[-1:] == ["..."]:
            fixed = len(names) - 1
            names[-1], arguments = "__VA_ARGS__", [*arguments[:fixed], ", ".join(arguments[fixed:])]
        if len(names) == 1 and not arguments:
            arguments = [""]
        if len(names) != len(arguments):
            raise UnreadableError(f"{macro.name} takes {len(names)} arguments and is given {len(arguments)}")
        values = dict(zip(names, arguments, strict=True))

        def value(match: re.Match[str]) -> str:
            if match[2] not in values:
                return match[0]
            if match[1] or match[3]:
                return (match[1] or "") + values[match[2]]
            return self.of(values[match[2]], (*active, ""))

        return _PARAMETER.sub(value, macro.body)
