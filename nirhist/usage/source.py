"""One source file, and what it says about entries."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from nirhist.csource.layout import function_at
from nirhist.csource.tokens import split_arguments
from nirhist.errors import UnreadableError
from nirhist.usage.mentions import (
    DEFINITION,
    DESIGNATOR,
    PROTOTYPE,
    Mention,
    c_mentions,
    code_of,
    holds_rules,
    rule_mentions,
)
from nirhist.usage.pasting import pasted_mentions, pastes

MAX_CALL_CHARACTERS = 20_000

_DESIGNATOR = re.compile(r"\.\s*(\w+)[\w.\s]*=(?!=)")
_MAY_BE_SEVERAL = re.compile(r"__VA_ARGS__|\.\.\.|#|\w<[\w:\s]*,")


class Call(NamedTuple):
    positional: list[str]
    designators: list[Mention]
    text: str
    countable: bool
    """False where the preprocessor or a template could change the number of arguments."""


def mentions_in(path: str, code: str) -> Iterator[Mention]:
    return rule_mentions(code) if path.endswith(".py") else c_mentions(code)


def as_characters(content: bytes) -> str:
    """One character to a byte, so that a position in the text is a position in the file."""
    return content.decode("latin-1")


def is_relevant(path: str, text: str) -> bool:
    return holds_rules(text) if path.endswith(".py") else "nir_" in text or "NIR_" in text


class SourceFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.text = path, as_characters(content)

    @cached_property
    def code(self) -> str:
        return code_of(self.path, self.text)

    @cached_property
    def sees_builders(self) -> bool:
        """OpenCL C and its headers call `nir_NAME` too, but declare it themselves, with other parameters."""
        return "nir_builder" in self.text if self.path.endswith(".h") else not self.path.endswith((".cl", ".rs"))

    @cached_property
    def builder_variables(self) -> set[str]:
        return set(re.findall(r"nir_builder[\s*&]+(\w+)", self.code))

    @cached_property
    def pastes(self) -> bool:
        return pastes(self.text)

    @cached_property
    def mentions(self) -> list[Mention]:
        return self.mentions_including(None)

    @cached_property
    def _spelled_out(self) -> list[Mention]:
        return list(mentions_in(self.path, self.code)) if is_relevant(self.path, self.text) else []

    def mentions_including(self, wanted: Collection[str] | None) -> list[Mention]:
        """At least those of the wanted words, which is quicker than all."""
        pasted = pasted_mentions(self.code, wanted) if self.pastes and not self.path.endswith(".py") else ()
        return [*self._spelled_out, *pasted]

    @cached_property
    def definitions(self) -> dict[str, Mention]:
        """The first definition or declaration of each word. A Python file counts as a template of C."""
        mentions = c_mentions(self.text) if self.path.endswith(".py") else self.mentions
        return {m.word: m for m in reversed([*mentions]) if m.role in (DEFINITION, PROTOTYPE)}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def column(self, position: int) -> int:
        return position - self._line_starts[self.line(position) - 1]

    def line_text(self, position: int) -> str:
        start = position - self.column(position)
        return self.text[start : start + 300].partition("\n")[0].strip()

    def function(self, position: int) -> str | None:
        found = None if self.path.endswith(".py") else function_at(self.code, position)
        return found[0] if found else None

    def call(self, mention: Mention) -> Call | None:
        """The arguments, or parameters, that follow a word."""
        start = mention.start + len(mention.spelled)
        window = self.code[start : start + MAX_CALL_CHARACTERS]
        opening = len(window) - len(window.lstrip())
        if mention.pasted or window[opening : opening + 1] != "(":
            return None
        try:
            arguments, end = split_arguments(window, opening)
        except UnreadableError:
            return None
        positional, designators, position = [], [], opening
        for argument in filter(None, arguments):
            position = window.index(argument, position + 1)
            argument = argument.strip("\\ \t\r\n")
            if named := _DESIGNATOR.match(argument):
                place = start + window.index(named[1], position)
                designators.append(Mention(f".{named[1]}", DESIGNATOR, place, named[1]))
            elif argument and not designators:
                positional.append(argument)
            position += len(argument)
        return Call(
            positional, designators, self.text[mention.start : start + end], not _MAY_BE_SEVERAL.search(window, 0, end)
        )
