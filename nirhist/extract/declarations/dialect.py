"""A header as a fold over pieces, so that a change to one piece costs the reading of that piece."""

import re
from functools import lru_cache
from typing import NamedTuple

from nirhist.c.macros import Macro
from nirhist.c.tokens import strip_comments
from nirhist.errors import UnreadableError
from nirhist.extract.declarations.conditionals import Stack
from nirhist.extract.declarations.entries import Declarations
from nirhist.extract.declarations.preprocessing import MAX_EXCESSES, Preprocessor
from nirhist.extract.declarations.reading import Reading, joined, refusal
from nirhist.extract.declarations.statements import is_only_attributes

MAX_PIECE_CHARACTERS = 2_000_000
MAX_REREAD_CHARACTERS = 8_000_000
"""Unfinished text is read again with each piece that it runs through. This bounds the sum for one declaration."""
MAX_MACROS = 1000

_REMEMBERED_PIECES = 1 << 12
_LONGEST_REMEMBERED = 50_000
_CUT = re.compile(r"\n\n(?=[A-Za-z_#/])")
_OPENS_PIECE = re.compile(r"[A-Za-z_#/]")

Edits = tuple[tuple[str, Macro | None], ...]


class Context(NamedTuple):
    """All of the state but the macros."""

    conditionals: Stack = ()
    excesses: int = 0
    """How often the file has been costly to read."""
    unfinished: str = ""
    """A declaration that has not ended, already preprocessed."""
    postponed: str = ""
    """Pieces that end inside a comment or among a macro's arguments, as they were written."""
    reread: int = 0


class State(NamedTuple):
    context: Context = Context()
    macros: frozenset[Macro] = frozenset()
    """The file's own that can declare things."""


START = State()


def starts_piece(previous_line: str, line: str) -> bool:
    """Whether the text may be cut between two lines. They may have their line ends or not."""
    return previous_line in ("", "\n") and _OPENS_PIECE.match(line) is not None


def pieces_of(text: str) -> list[str]:
    """The text, cut wherever `starts_piece` allows."""
    cuts = [cut.end() - 1 for cut in _CUT.finditer(f"\n{text}")]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


class HeaderDialect:
    def __init__(self, path: str) -> None:
        self.path = path

    def read(self, piece: str, state: State) -> tuple[Reading, State]:
        """`piece` is whole lines with their line ends, which are those of Unix."""
        context, macros = state
        visible = macros if context.postponed else START.macros
        for macro in macros:
            if macro.name in piece:
                visible = macros
                break
        is_small = len(piece) + context.reread < _LONGEST_REMEMBERED
        reading, after, edits = (_remembered if is_small else _read)(self.path, piece, context, visible)
        if edits:
            by_name = {macro.name: macro for macro in macros} | dict(edits)
            if len(by_name) > MAX_MACROS:
                too_many = refusal(f"more than {MAX_MACROS} macros can declare things", piece)
                return joined([reading, too_many]), State(after, macros)
            return reading, State(after, frozenset(filter(None, by_name.values())))
        return reading, state if after == context else State(after, macros)

    @staticmethod
    def finish(state: State) -> Reading:
        """What is left unfinished at the end of the file."""
        context = state.context
        if context.postponed:
            return refusal("a comment or a macro's arguments never end", context.unfinished + context.postponed)
        code = strip_comments(context.unfinished, strings=True)
        return Reading() if is_only_attributes(code) else refusal("a declaration does not end", code)


def read_header(path: str, text: str) -> Reading:
    dialect, state, readings = HeaderDialect(path), START, []
    for piece in pieces_of(text):
        reading, state = dialect.read(piece, state)
        readings.append(reading)
    return joined([*readings, dialect.finish(state)])


def _read(path: str, piece: str, context: Context, macros: frozenset[Macro]) -> tuple[Reading, Context, Edits]:
    text, unfinished = context.postponed + piece, context.unfinished
    reread = context.reread + len(context.postponed) + len(unfinished)
    may_reread = MAX_REREAD_CHARACTERS if context.excesses < MAX_EXCESSES else 0
    preprocessor = Preprocessor(path, context.conditionals, {m.name: m for m in macros}, context.excesses)
    try:
        if len(text) + len(unfinished) > MAX_PIECE_CHARACTERS or reread > may_reread:
            raise UnreadableError("a declaration or comment is too long")
        # The mark is blanked if the text ends inside a comment.
        marked = strip_comments(f"{text}\n;", strings=True)
        ends_in_comment = not marked.endswith(";")
        if not ends_in_comment:
            preprocessor.run(text, marked[:-2])
    except UnreadableError as error:
        return refusal(str(error), unfinished + text), Context(context.conditionals, context.excesses + 1), ()
    if ends_in_comment or preprocessor.is_cut_short:
        return Reading(), context._replace(postponed=text, reread=reread), ()
    text, code = "".join(preprocessor.text), "".join(preprocessor.code)
    if unfinished:
        text, code = unfinished + text, strip_comments(unfinished, strings=True) + code
    reading, end = Declarations(path, text, code).read()
    if preprocessor.readings:
        reading = joined([*preprocessor.readings, reading])
    after = Context(preprocessor.stack, preprocessor.excesses)
    if code[end:].replace(";", "").strip():
        # The semicolon stands for the declaration before, which a comment on its line is about.
        after = after._replace(unfinished=f";{text[end:]}" if end else text, reread=reread)
    return reading, after, tuple(preprocessor.edits.items())


_remembered = lru_cache(_REMEMBERED_PIECES)(_read)
