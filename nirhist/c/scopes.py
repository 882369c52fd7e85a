"""The declared type of a name, and where that declaration is seen from, by the tokens around the name alone.

No parser is asked, since one macro that it misreads would hide a declaration and let an outer one show through.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from nirhist.c.layout import Brackets
from nirhist.c.macros import Macro
from nirhist.c.outline import DIRECTIVE
from nirhist.c.tokens import blanked, split_arguments
from nirhist.c.words import words_beginning
from nirhist.errors import UnreadableError

KEYWORDS = frozenset(
    {"if", "else", "for", "while", "do", "switch", "case", "return", "goto", "sizeof"}
    | {"new", "delete", "throw", "catch", "and", "or", "not"}
)

_REVERSED_TOKEN = re.compile(r"\s*+(\w++|>-|::|&&|\S)?", re.ASCII)
_QUALIFIERS = ("const", "volatile", "restrict", "__restrict")
_TAGS = ("struct", "union", "class", "enum")
_BEFORE_A_DECLARATION = ("", ";", "{", "}", "(", ")", ",", ":", '"')
_AFTER_A_DECLARED_NAME = re.compile(r"((?:\s*+\[[^]]*+\])*+)\s*+(=(?!=)|:(?!:)|[;,(){]|[A-Z_]{3}\w*+)")
_FIRST_DECLARATOR = re.compile(r"\s*+(?:\w++\s++)*?(\w++)[\s*&]++(?:const\s++)?\w++\s*+[=,[:]")
_TEMPLATE = re.compile(r"\w\s*<[\w\s:,*<>]*\Z")
_TYPE = re.compile(r"\s*+((?:[\w:]++\s*+)+)((?:[*&]\s*+|const\b\s*+)*+)((?:\[[^]]*+\]\s*+)*+)")
_AGGREGATE_HEAD = re.compile(r"\s*+(?:final\s*+)?(?::([\w\s:,<>]*+))?\{")
_NAMESPACE = re.compile(r'(?:namespace[\w\s:]*|extern\s*"[^"]*"\s*)\Z')
_HEADS_A_STATEMENT = re.compile(r"\s*+[{\w]")
_IN_STATEMENT = re.compile(r"[;{}(),]")
_SEMICOLON = re.compile(r"\s*+;")
_NEARBY = 200


class Body(NamedTuple):
    """The braces of a struct, union or class."""

    scopes: Scopes
    opening: int
    bases: tuple[str, ...] = ()


class CType(NamedTuple):
    name: str
    """Without `struct`, qualifiers or a namespace."""
    depth: int = 0
    """The number of pointers and arrays around it."""
    body: Body | None = None
    """Of a struct that is written out in the declaration."""

    def deeper(self, levels: int) -> CType:
        return self._replace(depth=self.depth + levels)


UNKNOWN = CType("")


class Argument(NamedTuple):
    """A word that is one whole argument of a call."""

    callee: str
    number: int
    arguments: list[str]
    opening: int


class Binding(NamedTuple):
    position: int
    end: int
    """Of its scope."""
    type: CType
    """Of a function, what it returns."""
    is_typedef: bool = False
    loop: Argument | None = None
    """It is given to a macro that heads a statement, and so may be declared by it."""


def parse_type(text: str) -> CType:
    """Such as `const struct nir_def *`. A function's type is unknown."""
    found = _TYPE.fullmatch(text)
    words = [word for word in re.findall(r"\w+", found[1]) if word not in _QUALIFIERS] if found else []
    return CType(words[-1], found[2].count("*") + found[3].count("[")) if found and words else UNKNOWN


class Scopes:
    def __init__(self, live_code: str, has_directives: bool = True) -> None:
        self.code = DIRECTIVE.sub(lambda found: blanked(found[0]), live_code) if has_directives else live_code
        self._reversed = self.code[::-1]
        self.blocks, self.parentheses = Brackets(self.code, "{}"), Brackets(self.code, "()")
        self._bindings: dict[str, list[Binding]] = {}

    @cached_property
    def subscripts(self) -> Brackets:
        return Brackets(self.code, "[]")

    def token_before(self, position: int) -> tuple[str, int]:
        """And where it starts. It is empty at the start of the code."""
        found = _REVERSED_TOKEN.match(self._reversed, len(self.code) - position)
        assert found
        return (found[1] or "")[::-1], len(self.code) - found.end()

    def parenthesis_around(self, position: int) -> int | None:
        """Unless a block is nearer."""
        opening, block = self.parentheses.innermost(position), self.blocks.innermost(position)
        return opening if opening is not None and (block is None or block < opening) else None

    def argument_at(self, start: int, end: int) -> Argument | None:
        opening, closer = self.parenthesis_around(start), _AFTER_A_DECLARED_NAME.match(self.code, end)
        if opening is None or not closer or closer[0].strip() not in ",)" or self.token_before(start)[0] not in "(,":
            return None
        callee, closing = self.token_before(opening)[0], self.parentheses.partner(opening)
        if not callee.isidentifier() or callee in KEYWORDS or self.code[closing : closing + 1] != ")":
            return None
        return Argument(callee, len(_split(self.code[opening:start] + "x)")) - 1, self.arguments(opening), opening)

    def arguments(self, opening: int) -> list[str]:
        return _split(self.code[opening : self.parentheses.partner(opening) + 1])

    def bindings(self, name: str) -> list[Binding]:
        """In the order of the code."""
        if name not in self._bindings:
            self._bindings[name] = list(filter(None, (self._binding(*span) for span in self._places(name))))
        return self._bindings[name]

    def at_file_scope(self, name: str) -> list[Binding]:
        return [found for found in self.bindings(name) if found.end == len(self.code) and not found.loop]

    def aggregate(self, tag: str) -> Body | None:
        for start, end in self._places(tag):
            head = _AGGREGATE_HEAD.match(self.code, end)
            if head and self.token_before(start)[0] in _TAGS:
                return Body(self, head.end() - 1, tuple(re.findall(r"(\w+)\s*(?:,|\Z)", head[1] or "")))
        return None

    def member(self, opening: int, name: str) -> Binding | None:
        for found in self.bindings(name):
            owners = (block for block in self.blocks.around(found.position) if not self._adds_no_step(block))
            if next(owners, None) == opening and self.parenthesis_around(found.position) is None:
                return found
        return None

    def has_member(self, name: str) -> bool:
        """Whether any struct here does."""
        blocks = (self.blocks.innermost(found.position) for found in self.bindings(name))
        return any(not set(self._words_before(block)[0]).isdisjoint(_TAGS) for block in blocks if block is not None)

    def _adds_no_step(self, block: int) -> bool:
        is_unnamed = _SEMICOLON.match(self.code, self.blocks.partner(block) + 1) is not None
        return is_unnamed and self.token_before(block)[0] in _TAGS

    def _places(self, name: str) -> Iterator[tuple[int, int]]:
        return (word.span() for word in words_beginning([name], self.code) if word[0] == name)

    def _binding(self, start: int, end: int) -> Binding | None:
        after = _AFTER_A_DECLARED_NAME.match(self.code, end)
        if not after:
            return None
        depth = after[1].count("[")
        token, at = self.token_before(start)
        while token in ("*", "&", *_QUALIFIERS):
            if token == "*":
                depth += 1
            token, at = self.token_before(at)
        if declared := self._type_ending(token, at):
            type_, specifiers = declared
            return Binding(start, self._scope_end(start), type_.deeper(depth), "typedef" in specifiers)
        opening = self.parenthesis_around(start)
        if opening is not None and _HEADS_A_STATEMENT.match(self.code, self.parentheses.partner(opening) + 1):
            loop = self.argument_at(start, end)
            return loop and Binding(start, self._scope_end(start), UNKNOWN, loop=loop)
        return None

    def _type_ending(self, token: str, at: int) -> tuple[CType, list[str]] | None:
        """If the token is what a declarator follows: the type, and the words before it."""
        if token == ",":
            opening = self.parenthesis_around(at)
            if opening is not None and self.token_before(opening)[0] != "for":
                return None
            floor = max(0, at - 10 * _NEARBY) if opening is None else opening + 1
            start = max(floor, *(self.code.rfind(symbol, floor, at) + 1 for symbol in ";{}"))
            first = _FIRST_DECLARATOR.match(self.code, start)
            return self._type_ending(first[1], first.start(1)) if first else None
        if token == "}":
            opening = self.blocks.partner(at)
            words = self._words_before(opening)[0]
            if set(words).isdisjoint(_TAGS):
                return None
            return CType(words[0], 0, Body(self, opening)), words
        if token == ">":
            return (UNKNOWN, []) if _TEMPLATE.search(self.code, max(0, at - _NEARBY), at) else None
        if not token.isidentifier() or token in KEYWORDS or token in _TAGS:
            return None
        words, boundary = self._words_before(at)
        return (CType(token), words) if boundary in _BEFORE_A_DECLARATION and KEYWORDS.isdisjoint(words) else None

    def _words_before(self, position: int) -> tuple[list[str], str]:
        """Nearest first, and the token before them."""
        words: list[str] = []
        token, position = self.token_before(position)
        while (token.isidentifier() or token == "::") and len(words) < _NEARBY:
            words.append(token)
            token, position = self.token_before(position)
        return words, token

    def _scope_end(self, position: int) -> int:
        opening = self.parenthesis_around(position)
        if opening is not None:
            return self._statement_end(self.parentheses.partner(opening) + 1)
        block = self.blocks.innermost(position)
        if block is None or _NAMESPACE.search(self.code, max(0, block - _NEARBY), block):
            return len(self.code)
        return self.blocks.partner(block)

    def _statement_end(self, position: int) -> int:
        """Of the function's body or the statement that follows a list of parameters or a loop's head."""
        in_initializers = self.code[position : position + _NEARBY].lstrip().startswith(":")
        while found := _IN_STATEMENT.search(self.code, position):
            if found[0] == "{":
                return self.blocks.partner(found.start())
            if found[0] == "(":
                position = self.parentheses.partner(found.start()) + 1
            elif found[0] == "," and in_initializers:
                position = found.end()
            else:
                return found.start()
        return position


@lru_cache(maxsize=256)
def expansion_of(macro: Macro) -> Scopes:
    """Its body, with a block for the loop that it may head."""
    return Scopes(f"{macro.body} {{}}", has_directives=False)


def _split(listed: str) -> list[str]:
    try:
        return split_arguments(listed, 0)[0]
    except UnreadableError:
        return []
