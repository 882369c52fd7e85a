"""Names that only exist once a file's own macros have pasted them onto a prefix."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from nirhist.c.layout import openers
from nirhist.c.macros import Macro, expand, parse_define
from nirhist.c.outline import DIRECTIVE
from nirhist.c.tokens import split_arguments
from nirhist.errors import UnreadableError
from nirhist.scan.mentions import OPTION, Mention, c_mentions

PASTE = r"(nir|NIR)_([A-Za-z0-9_]* *##|(op_|intrinsic_|INTRINSIC_)? *[,)])"
"""A prefix that is pasted, or handed to a macro."""
MAX_INVOCATION_CHARACTERS = 20_000

_MARK = "nirhist0mark"
# Apart, since `re` skips quickly only to a literal beginning.
_PASTES = [
    re.compile(rf"{prefix}_(?:\w*+ *##|(?:op_|intrinsic_|INTRINSIC_)? *[,)])", re.ASCII) for prefix in ("nir", "NIR")
]
_PREFIX = re.compile("^(?:nir_(?:op_|intrinsic_|build_)?|NIR_INTRINSIC_)")
_WORD = re.compile(r"\w+", re.ASCII)


def pastes(text: str) -> bool:
    return "##" in text and any(pattern.search(text) for pattern in _PASTES)


def is_stem(code: str, mention: Mention) -> bool:
    """Whether the word is an argument that one of the file's macros pastes an ending onto."""
    opening = next(openers(code, mention.start, "("), None) if "##" in code else None
    callee = opening and re.search(r"(\w+)\s*$", code[max(0, opening - 100) : opening])
    if not opening or not callee:
        return False
    position = code.count(",", opening, mention.start)
    macros = (parse_define(directive[0]) for directive in DIRECTIVE.finditer(code) if callee[1] in directive[0])
    return any(
        re.search(rf"\b{re.escape(parameter)}\s*##", macro.body)
        for macro in macros
        if macro and macro.name == callee[1]
        for parameter in (macro.parameters or ())[position : position + 1]
    )


class _Defined(NamedTuple):
    macro: Macro
    words: dict[str, int]
    """Those of its body but its parameters, with their places in the file."""


def pasted_mentions(code: str, wanted: Collection[str] | None = None) -> Iterator[Mention]:
    """Expanding is slow. With `wanted`, only invocations that could make one of those words get that far."""
    spellings = "\n".join(wanted or ())
    made: set[Mention] = set()
    for start, invocation, reached in _invocations(code):
        in_macros = {word: place for defined in reached.values() for word, place in defined.words.items()}
        pieces = frozenset(word for word in (*_WORD.findall(invocation), *in_macros) if word in spellings)
        if wanted is None or _can_spell(pieces, spellings):
            macros = {name: defined.macro for name, defined in reached.items()}
            with suppress(UnreadableError):
                for mention in _made_by(start, invocation, macros, in_macros):
                    if mention not in made:
                        made.add(mention)
                        yield mention


@lru_cache(maxsize=256)
def _can_spell(pieces: frozenset[str], spellings: str) -> bool:
    """Whether one of the lines can be made of the pieces."""
    for word in spellings.split():
        reached = {0}
        for position in (position for position in range(len(word)) if position in reached):
            reached |= {position + len(piece) for piece in pieces if word.startswith(piece, position)}
        if len(word) in reached:
            return True
    return False


def _invocations(code: str) -> Iterator[tuple[int, str, dict[str, _Defined]]]:
    """The place and text of each use of a macro that comes to paste, and the macros that it reaches there."""
    macros: dict[str, _Defined] = {}
    position = 0
    for directive in (*DIRECTIVE.finditer(code), None):
        end = directive.start() if directive else len(code)
        names = re.compile(rf"\b({'|'.join(macros)})\b(\s*\()?") if macros and code[position:end].strip() else None
        while names and (use := names.search(code, position, end)):
            position = use.end(1)
            invocation = _with_arguments(code, use) if macros[use[1]].macro.parameters is not None else use[1]
            reached = _reached(invocation, macros)
            if any("##" in defined.macro.body for defined in reached.values()):
                yield use.start(), invocation, reached
                position = use.start() + len(invocation)
        if directive:
            position = directive.end()
            if macro := parse_define(directive[0]):
                words = {word[0]: word.start() for word in _WORD.finditer(code, *directive.span())}
                for word in ("define", macro.name, *(macro.parameters or ())):
                    words.pop(word, None)
                macros[macro.name] = _Defined(macro, words)


def _with_arguments(code: str, use: re.Match[str]) -> str:
    window = code[use.start() : use.start() + MAX_INVOCATION_CHARACTERS]
    with suppress(UnreadableError):
        if use[2]:
            return window[: split_arguments(window, len(use[0]) - 1)[1]]
    return ""


def _reached(invocation: str, macros: dict[str, _Defined]) -> dict[str, _Defined]:
    reached: dict[str, _Defined] = {}
    todo = _WORD.findall(invocation)
    while todo:
        name = todo.pop()
        if name in macros and name not in reached:
            reached[name] = macros[name]
            todo += macros[name].words
    return reached


def _made_by(start: int, invocation: str, macros: dict[str, Macro], in_macros: dict[str, int]) -> Iterator[Mention]:
    arguments = {word[0]: word.start() for word in reversed(list(_WORD.finditer(invocation))[1:])}
    for mention in c_mentions(expand(invocation, macros)):
        word = mention.word
        if mention.role == OPTION or word in arguments or word in in_macros:
            continue  # the file spells it out
        # Of the pieces that a word is made of, the longest is the one that names the entry.
        if spelled := _longest_piece(word, arguments):
            yield Mention(word, mention.role, start + arguments[spelled], spelled, pasted=True)
        elif spelled := _longest_piece(word, in_macros):
            yield Mention(word, mention.role, in_macros[spelled], spelled, pasted=True)


def _longest_piece(word: str, pieces: Collection[str]) -> str | None:
    name = _PREFIX.sub("", word)
    parts = (piece for piece in pieces if piece in word and _PREFIX.sub("", piece) in name and piece[-1] != "_")
    return max(parts, key=len, default=None)


def makes_only(code: str, mention: Mention) -> bool:
    """Whether a pasted word comes from a macro's argument that makes nothing else."""
    for start, invocation, reached in _invocations(code):
        at = mention.start - start
        if 0 < at < len(invocation):
            marked = f"{invocation[:at]}{_MARK}{invocation[at + len(mention.spelled) :]}"
            with suppress(UnreadableError):
                words = _WORD.findall(expand(marked, {name: defined.macro for name, defined in reached.items()}))
                return {word.replace(_MARK, mention.spelled) for word in words if _MARK in word} == {mention.word}
    return False
