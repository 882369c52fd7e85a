"""Names that only exist once a file's own macros have pasted them onto a prefix."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from nirhist.c.layout import Brackets
from nirhist.c.macros import Macro, expand, parse_define
from nirhist.c.outline import DIRECTIVE
from nirhist.c.tokens import split_arguments
from nirhist.c.words import occurrences
from nirhist.errors import UnreadableError
from nirhist.scan import prefixes
from nirhist.scan.mentions import OPTION, Mention, c_mentions

MAX_INVOCATION_CHARACTERS = 20_000

_HANDED_OVER = "|".join(sorted({prefix.partition("_")[2] for prefix in prefixes.RESERVED} - {""}))
_AFTER_NAMESPACE = rf"([A-Za-z0-9_]* *##|({_HANDED_OVER})? *[,)])"
PASTE = f"({'|'.join(prefixes.NAMESPACES)}){_AFTER_NAMESPACE}"
"""A prefix that is pasted, or handed to a macro."""

_MARK = "nirhist0mark"
_PASTES = [re.compile(namespace + _AFTER_NAMESPACE) for namespace in prefixes.NAMESPACES]
_PREFIX = re.compile(f"^(?:{'|'.join(prefixes.ALL)})")
_WORD = re.compile(r"\w+", re.ASCII)
_ONLY_WORDS = "".join(chr(code) if _WORD.match(chr(code)) else " " for code in range(256))
_OPENING = re.compile(r"\s*\(")


def pastes(text: str) -> bool:
    return "##" in text and any(pattern.search(text) for pattern in _PASTES)


class _Defined(NamedTuple):
    macro: Macro
    words: dict[str, int]
    """Those of its body but its parameters, with their places in the file."""


class Invocation(NamedTuple):
    """A use of a macro that comes to paste."""

    start: int
    text: str
    macros: dict[str, Macro]
    """Those that it reaches, as they are defined there."""
    in_macros: dict[str, int]
    """Their words."""

    def can_make(self, words: frozenset[str]) -> bool:
        parts = _parts_of(words)
        return _can_spell(words, parts.intersection(_WORD.findall(self.text)) | parts.intersection(self.in_macros))

    def mentions(self, wanted: frozenset[str] | None) -> Iterator[Mention]:
        arguments = {word[0]: self.start + word.start() for word in reversed(list(_WORD.finditer(self.text))[1:])}
        for mention in c_mentions(expand(self.text, self.macros), wanted):
            word = mention.word
            if mention.role == OPTION or word in arguments or word in self.in_macros:
                continue  # the file spells it out
            # Of the pieces that a word is made of, the longest is the one that names the entry.
            if spelled := _longest_piece(word, arguments):
                yield Mention(word, mention.role, arguments[spelled], spelled, pasted=True)
            elif spelled := _longest_piece(word, self.in_macros):
                yield Mention(word, mention.role, self.in_macros[spelled], spelled, pasted=True)


class Pasting:
    """What the macros of one file paste."""

    def __init__(self, code: str) -> None:
        self._code = code

    def mentions(self, wanted: frozenset[str] | None = None) -> list[Mention]:
        """Expanding is slow. With `wanted`, only invocations that could make one of those words get that far."""
        found: list[Mention] = []
        for invocation in self._invocations if wanted is None else self.able_to_make(wanted):
            with suppress(UnreadableError):
                found += invocation.mentions(wanted)
        return list(dict.fromkeys(found))

    def able_to_make(self, words: frozenset[str]) -> list[Invocation]:
        if not _can_spell(words, _parts_of(words) & self._words):
            return []
        return [invocation for invocation in self._invocations if invocation.can_make(words)]

    def is_stem(self, mention: Mention) -> bool:
        """Whether the word is an argument that one of the file's macros pastes an ending onto."""
        code = self._code
        opening = self._parentheses.innermost(mention.start) if self._pasted_onto else None
        callee = opening and re.search(r"(\w+)\s*$", code[max(0, opening - 100) : opening])
        if not opening or not callee:
            return False
        return (callee[1], code.count(",", opening, mention.start)) in self._pasted_onto

    def makes_only(self, mention: Mention) -> bool:
        """Whether a pasted word comes from a macro's argument that makes nothing else."""
        index = bisect_right(self._invocations, mention.start - 1, key=lambda invocation: invocation.start)
        for start, text, macros, _ in self._invocations[max(0, index - 1) : index]:
            at = mention.start - start
            if at < len(text):
                with suppress(UnreadableError):
                    words = _WORD.findall(expand(text[:at] + _MARK + text[at + len(mention.spelled) :], macros))
                    return {word.replace(_MARK, mention.spelled) for word in words if _MARK in word} == {mention.word}
        return False

    @cached_property
    def _parentheses(self) -> Brackets:
        return Brackets(self._code, "()")

    @cached_property
    def _words(self) -> set[str]:
        return set(self._code.translate(_ONLY_WORDS).split())

    @cached_property
    def _directives(self) -> list[tuple[re.Match[str], Macro | None]]:
        return [(directive, parse_define(directive[0])) for directive in DIRECTIVE.finditer(self._code)]

    @cached_property
    def _pasted_onto(self) -> set[tuple[str, int]]:
        """Each macro's name, with the number of each parameter that it pastes an ending onto."""
        return {
            (macro.name, number)
            for _, macro in self._directives
            if macro and "##" in macro.body
            for number, parameter in enumerate(macro.parameters or ())
            if re.search(rf"\b{re.escape(parameter)}\s*##", macro.body)
        }

    @cached_property
    def _invocations(self) -> list[Invocation]:
        code, found = self._code, []
        ahead = self._directives[::-1]
        defined: dict[str, _Defined] = {}
        position = 0
        for use in occurrences(frozenset(macro.name for _, macro in ahead if macro), code):
            while ahead and ahead[-1][0].start() < use.start():
                directive, macro = ahead.pop()
                position = max(position, directive.end())
                if macro:
                    defined[macro.name] = _Defined(macro, _own_words(directive, macro))
            if use.start() < position or use[0] not in defined:
                continue
            text = use[0] if defined[use[0]].macro.parameters is None else _with_arguments(code, use)
            reached = _reached(text, defined)
            if any("##" in macro.body for macro, _ in reached):
                in_macros = {word: place for _, words in reached for word, place in words.items()}
                found.append(Invocation(use.start(), text, {macro.name: macro for macro, _ in reached}, in_macros))
                position = use.start() + len(text)
        return found


@lru_cache(maxsize=64)
def _parts_of(words: frozenset[str]) -> frozenset[str]:
    """Not the whole words, which need no pasting."""
    return frozenset(word[start:end] for word in words for end in range(len(word) + 1) for start in range(end)) - words


@lru_cache(maxsize=1024)
def _can_spell(words: frozenset[str], pieces: frozenset[str]) -> bool:
    """Whether one of the words can be made of the pieces."""
    for word in words:
        reached = {0}
        for position in (position for position in range(len(word)) if position in reached):
            reached |= {position + len(piece) for piece in pieces if word.startswith(piece, position)}
        if len(word) in reached:
            return True
    return False


def _own_words(directive: re.Match[str], macro: Macro) -> dict[str, int]:
    others = {"define", macro.name, *(macro.parameters or ())}
    return {word[0]: directive.start() + word.start() for word in _WORD.finditer(directive[0]) if word[0] not in others}


def _with_arguments(code: str, use: re.Match[str]) -> str:
    with suppress(UnreadableError):
        if opening := _OPENING.match(code, use.end()):
            window = code[use.start() : use.start() + MAX_INVOCATION_CHARACTERS]
            return window[: split_arguments(window, opening.end() - 1 - use.start())[1]]
    return ""


def _reached(invocation: str, defined: dict[str, _Defined]) -> list[_Defined]:
    reached: dict[str, _Defined] = {}
    todo = _WORD.findall(invocation)
    while todo:
        name = todo.pop()
        if name in defined and name not in reached:
            reached[name] = defined[name]
            todo += defined[name].words
    return list(reached.values())


def _longest_piece(word: str, pieces: Collection[str]) -> str | None:
    name = _PREFIX.sub("", word)
    parts = (piece for piece in pieces if piece in word and _PREFIX.sub("", piece) in name and piece[-1] != "_")
    return max(parts, key=len, default=None)
