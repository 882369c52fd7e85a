"""Names that only exist once a file's own macros have pasted them onto a prefix."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache

from nirhist.csource.layout import openers
from nirhist.csource.macros import Macro, expand, parse_define
from nirhist.csource.tokens import split_arguments
from nirhist.errors import UnreadableError
from nirhist.usage.mentions import OPTION, Mention, c_mentions

PASTE = r"(nir|NIR)_[A-Za-z0-9_]* *##"
MAX_INVOCATION_CHARACTERS = 20_000

_MARK = "nirhist0mark"
# Apart, since `re` skips quickly only to a literal beginning.
_PASTES = [re.compile(rf"{prefix}_\w*+ *##", re.ASCII) for prefix in ("nir", "NIR")]
_DEFINE = re.compile(r"#[ \t]*define\b(?:[^\n\\]++|\\\r?\n|\\)*+")
_INVOCATION = re.compile(r"\b(\w++)\s*+\(", re.ASCII)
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
    macros = (parse_define(directive) for directive in _DEFINE.findall(code) if callee[1] in directive)
    return any(
        re.search(rf"\b{re.escape(parameter)}\s*##", macro.body)
        for macro in macros
        if macro and macro.name == callee[1]
        for parameter in (macro.parameters or ())[position : position + 1]
    )


def pasted_mentions(code: str, wanted: Collection[str] | None = None) -> Iterator[Mention]:
    """Expanding is slow. With `wanted`, only invocations that could make one of those words get that far."""
    spellings = "\n".join(wanted or ())

    @cache
    def pieces_in(text: str) -> frozenset[str]:
        return frozenset(word for word in _WORD.findall(text) if word in spellings)

    for start, invocation, macros in _invocations(code):
        pieces = pieces_in(invocation).union(*(pieces_in(macro.body) for macro in macros.values()))
        if wanted is None or _can_spell(pieces, spellings):
            with suppress(UnreadableError):
                yield from _made_by(start, invocation, macros)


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


def _invocations(code: str) -> Iterator[tuple[int, str, dict[str, Macro]]]:
    """The place and text of each use of a macro that pastes, and those macros as they are there."""
    macros: dict[str, Macro] = {}
    pasting: set[str] = set()
    position = 0
    for directive in (*_DEFINE.finditer(code), None):
        used = {name: macros[name] for name in pasting}
        for call in _INVOCATION.finditer(code, position, directive.start() if directive else len(code)) if used else ():
            if call[1] in used:
                window = code[call.start() : call.start() + MAX_INVOCATION_CHARACTERS]
                with suppress(UnreadableError):
                    yield call.start(), window[: split_arguments(window, len(call[0]) - 1)[1]], used
        if directive and (macro := parse_define(directive[0])) and macro.parameters:
            # Others may come to paste later, by calling a macro that is defined after them.
            macros[macro.name] = macro
            pasting.discard(macro.name)
            if pastes(macro.body) or not pasting.isdisjoint(_INVOCATION.findall(macro.body)):
                pasting |= {macro.name, *(name for name, m in macros.items() if f"{macro.name}(" in m.body)}
        position = directive.end() if directive else position


def _made_by(start: int, invocation: str, macros: dict[str, Macro]) -> Iterator[Mention]:
    callee, *words = _WORD.finditer(invocation)
    arguments = {word[0]: word.start() for word in reversed(words)}
    made = (mention._replace(start=0) for mention in c_mentions(expand(invocation, macros)) if mention.role != OPTION)
    for mention in dict.fromkeys(made):
        # Of the arguments that a word holds, the longest is the one that names the entry.
        spelled = max((argument for argument in arguments if argument in mention.word), key=len, default=None)
        if spelled and spelled != mention.word and mention.word not in _WORD.findall(macros[callee[0]].body):
            shared = _makes_more(mention.word, invocation, arguments[spelled], spelled, macros)
            yield Mention(mention.word, mention.role, start + arguments[spelled], spelled, True, shared)


def _makes_more(word: str, invocation: str, start: int, argument: str, macros: dict[str, Macro]) -> bool:
    """Whether changing the argument would change anything but that word."""
    marked = f"{invocation[:start]}{_MARK}{invocation[start + len(argument) :]}"
    try:
        made = {found for found in _WORD.findall(expand(marked, macros)) if _MARK in found}
    except UnreadableError:
        return True
    return {found.replace(_MARK, argument) for found in made} != {word}
