"""One source file, and what it says about entries."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

from nirhist.c.declarations import Declaration, Declarations
from nirhist.c.layout import Brackets
from nirhist.c.macros import Macro, parse_define
from nirhist.c.outline import DIRECTIVE, Outline
from nirhist.c.scopes import Scopes
from nirhist.c.tokens import split_arguments
from nirhist.c.words import occurrences
from nirhist.errors import UnreadableError
from nirhist.git.diffs import CPP_SUFFIXES
from nirhist.scan.mentions import (
    CALL,
    DEFINITION,
    DESIGNATOR,
    NAME,
    PROTOTYPE,
    Mention,
    c_mentions,
    code_of,
    declared_in_rust,
    holds_rules,
    may_be_declared,
    rule_mentions,
    template_code,
)
from nirhist.scan.pasting import Pasting, pastes

MAX_CALL_CHARACTERS = 20_000

_LONGEST_CALL_LINES = 12
_DESIGNATOR = re.compile(r"\.\s*(\w+)[\w.\s]*=(?!=)")
_OPENING = re.compile(r"\s*\(")
_DEFINE = re.compile(r"[ \t]*#[ \t]*define\b")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_MAY_BE_SEVERAL = re.compile(r"__VA_ARGS__|\.\.\.|#|\w<[\w:\s]*,")


class Call(NamedTuple):
    positional: list[str]
    designators: list[Mention]
    text: str
    countable: bool
    """False where the preprocessor or a template could change the number of arguments."""


def as_characters(content: bytes) -> str:
    """One character to a byte, so that a position in the text is a position in the file."""
    return content.decode("latin-1")


def is_relevant(path: str, text: str) -> bool:
    return holds_rules(text) if path.endswith(".py") else "nir_" in text or "NIR_" in text


class SourceFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.text, self._content = path, as_characters(content), content
        self._definitions: dict[str, list[tuple[Mention, Declaration]]] = {}
        self._macros: dict[str, list[tuple[int, Macro]]] = {}

    @cached_property
    def code(self) -> str:
        return code_of(self.path, self.text)

    @cached_property
    def is_cpp(self) -> bool:
        return self.path.endswith(CPP_SUFFIXES)

    @cached_property
    def _c_code(self) -> str:
        return template_code(self.text) if self.path.endswith(".py") else self.code

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self._c_code, self.is_cpp)

    @property
    def outline(self) -> Outline:
        return self.declarations.outline

    @cached_property
    def blocks(self) -> Brackets:
        return Brackets(self.code, "{}")

    @cached_property
    def parentheses(self) -> Brackets:
        return Brackets(self.code, "()")

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.code)

    def macro(self, name: str, position: int | None = None) -> Macro | None:
        """As it is last defined before a position, or in the file."""
        if name not in self._macros:
            places = occurrences(frozenset([name]), self.code) if name in self.text else []
            starts = (self.code.rfind("\n", 0, place.start()) + 1 for place in places)
            lines = (DIRECTIVE.search(self.code, start) for start in starts if _DEFINE.match(self.code, start))
            defined = ((line.start(), parse_define(line[0])) for line in lines if line)
            self._macros[name] = [(start, macro) for start, macro in defined if macro and macro.name == name]
        earlier = [macro for start, macro in self._macros[name] if position is None or start < position]
        return earlier[-1] if earlier else None

    @cached_property
    def includes(self) -> dict[int, str]:
        """The headers as the file spells them, by position."""
        found = (line for line in _INCLUDE.finditer(self.text) if self._c_code.startswith("#", line.start()))
        return {line.start(): line[1] for line in found}

    @cached_property
    def sees_builders(self) -> bool:
        """OpenCL C and its headers call `nir_NAME` too, but declare it themselves, with other parameters."""
        return "nir_builder" in self.text if self.path.endswith(".h") else not self.path.endswith((".cl", ".rs"))

    @cached_property
    def builder_variables(self) -> set[str]:
        return set(re.findall(r"nir_builder[\s*&]+(\w+)", self.code))

    @cached_property
    def pastes(self) -> bool:
        return pastes(self.text) and not self.path.endswith(".py")

    @cached_property
    def pasting(self) -> Pasting:
        return Pasting(self.code)

    @cached_property
    def mentions(self) -> list[Mention]:
        return [self.settled(mention) for mention in self.mentions_of(None)]

    def spelled_out(self, wanted: frozenset[str] | None = None) -> Iterator[Mention]:
        return rule_mentions(self.code, wanted) if self.path.endswith(".py") else c_mentions(self.code, wanted)

    def mentions_of(self, wanted: frozenset[str] | None) -> list[Mention]:
        """Those of some words, which is quicker, or of all. Definitions are yet to be `settled`."""
        if not is_relevant(self.path, self.text):
            return []
        return [*self.spelled_out(wanted), *(self.pasting.mentions(wanted) if self.pastes else ())]

    def settled(self, mention: Mention) -> Mention:
        """The mention, with the role of a definition or prototype if it is one."""
        declaration = self._declaration(mention) if mention.role in (CALL, NAME) else None
        if declaration is None:
            return mention
        # OpenCL C reaches an entry through a prototype of its own, which has none of NIR's types.
        is_binding = declaration.prototype and declaration.prototype.count("nir_") == 1 and self._may_be_opencl
        return mention._replace(role=PROTOTYPE if is_binding else DEFINITION)

    @property
    def _may_be_opencl(self) -> bool:
        return self.path.endswith((".cl", ".h"))

    def _declaration(self, mention: Mention) -> Declaration | None:
        code, start = self._c_code, mention.start
        if self.path.endswith(".rs"):
            return Declaration(mention.word, start) if declared_in_rust(code, start) else None
        function = self.outline.function_at(start)
        if not mention.pasted and not may_be_declared(code, start, in_body=bool(function and start > function.body)):
            return None
        declared = self.declarations.named(mention.word, start)
        return next((found for found in declared if mention.pasted or found.position == start), None)

    def _definitions_of(self, word: str) -> Iterator[tuple[Mention, Declaration]]:
        """Each place that defines or declares a word. A Python file counts as a template of C."""
        wanted = frozenset([word])
        if word in self.text:
            for found in occurrences(wanted, self._c_code):
                mention = Mention(word, NAME, found.start(), word)
                if declaration := self._declaration(mention):
                    yield self.settled(mention), declaration
                    if declaration.scope is None:
                        return
        for invocation in self.pasting.able_to_make(wanted) if self.pastes else ():
            if self.outline.unit_at(invocation.start):
                for declaration in self.declarations.named(word, invocation.start):
                    yield Mention(word, DEFINITION, declaration.position, "", pasted=True), declaration

    def definition(self, word: str, seen_from: int | None = None) -> Mention | None:
        """What a use at a position means, or a use in a file that includes this one."""
        if word not in self._definitions:
            self._definitions[word] = list(self._definitions_of(word))
        for mention, declaration in self._definitions[word]:
            if declaration.scope is None:
                return mention
            if seen_from is not None and declaration.scope.holds(seen_from):
                return mention
        return None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, BytesIO(self._content)))]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def position(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column

    def span_of_line(self, line: int) -> tuple[int, int]:
        start, end = [*self._line_starts[line - 1 : line + 1], len(self.text), len(self.text)][:2]
        return start, end

    @staticmethod
    def lines_leading_to(lines: set[int]) -> set[int]:
        """Those on which a call that reaches one of these may begin."""
        return {first for line in lines for first in range(max(1, line + 1 - _LONGEST_CALL_LINES), line + 1)}

    def touches(self, mention: Mention, lines: set[int]) -> bool:
        """Whether it is on one of the lines, or an argument of its call is."""
        first = self.line(mention.start)
        if first in lines:
            return True
        if mention.role != CALL or lines.isdisjoint(range(first, first + _LONGEST_CALL_LINES)):
            return False
        call = self.call(mention)
        return call is not None and not lines.isdisjoint(range(first, first + 1 + call.text.count("\n")))

    def spells(self, word: str) -> bool:
        """Outside comments, or anywhere in a generator."""
        if word not in self.text:
            return False
        return bool(occurrences(frozenset([word]), self.text if self.path.endswith(".py") else self.code))

    def column(self, position: int) -> int:
        return position - self._line_starts[self.line(position) - 1]

    def line_text(self, position: int) -> str:
        start = position - self.column(position)
        return self.text[start : start + 300].partition("\n")[0].strip()

    def function(self, position: int) -> str | None:
        found = None if self.path.endswith(".py") else self.outline.function_at(position)
        return found.name(self.code) if found and position > found.body else None

    def call(self, mention: Mention) -> Call | None:
        """The arguments, or parameters, that follow a word."""
        start = mention.start + len(mention.spelled)
        bracket = None if mention.pasted else _OPENING.match(self.code, start)
        if not bracket:
            return None
        window, opening = self.code[start : start + MAX_CALL_CHARACTERS], bracket.end() - 1 - start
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
