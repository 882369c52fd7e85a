"""What a file's text is evidence of, quickly enough to ask it of every version of every file."""

import re
import sys
from collections.abc import Container, Iterable

from nirhist.scan.mentions import DEFINITION, STRING, Mention
from nirhist.scan.pasting import pastes
from nirhist.scan.source import SourceFile, as_characters, is_relevant
from nirhist.scan.uses import evidence_of

Sighting = str
"""Evidence and a word, with a space between."""

NO_SIGHTINGS: frozenset[Sighting] = frozenset()

_FUNCTION_END = "\n}\n"
_DEFINITION = re.compile(r"define[ \t]+(\w+)((?:.*\\\r?\n)*.*)")


class Tally:
    """The next version of a file shares nearly all functions with the last, so only the rest are scanned."""

    def __init__(self, entry_words: Container[str]) -> None:
        """Telling a definition from a use takes a parser, so that is done only for the words that spell an entry."""
        self._entry_words = entry_words
        self._pieces: dict[str, dict[int, tuple[Sighting, ...]]] = {}

    def forget(self, path: str) -> None:
        self._pieces.pop(path, None)

    def sightings(self, path: str, content: bytes) -> frozenset[Sighting]:
        text = as_characters(content)
        if not is_relevant(path, text):
            return NO_SIGHTINGS
        is_python = path.endswith(".py")
        known, found = self._pieces.get(path, {}), {}
        pieces = list(_pieces(text, is_python))
        for piece in pieces if is_python else filter(_may_mention, pieces):
            if (mark := hash(piece)) in known:
                found[mark] = known[mark]
            else:
                file = SourceFile(path, piece.encode("latin-1"))
                found[mark] = self._in(file, file.spelled_out())
        if not is_python and "##" in text:
            part = _pasting_part(pieces)
            if (mark := hash((part, "pasted"))) in known:
                found[mark] = known[mark]
            else:
                file = SourceFile(path, part.encode("latin-1"))
                found[mark] = self._in(file, file.pasting.mentions() if pastes(part) else ())
        self._pieces[path] = found
        return NO_SIGHTINGS.union(*found.values())

    def _in(self, file: SourceFile, mentions: Iterable[Mention]) -> tuple[Sighting, ...]:
        settled = (file.settled(mention) if mention.word in self._entry_words else mention for mention in mentions)
        uses = (mention for mention in settled if mention.role not in (DEFINITION, STRING))
        found = {(evidence_of(mention, file.code), mention.word) for mention in uses}
        return tuple(sys.intern(f"{evidence} {word}") for evidence, word in found if evidence != "reference")


def _may_mention(piece: str) -> bool:
    return "nir_" in piece or "lower_" in piece or "has_" in piece or "NIR_" in piece


def _pasting_part(pieces: list[str]) -> str:
    """The pieces that define a macro, or invoke one that comes to paste."""
    bodies = [definition for piece in pieces if "define" in piece for definition in _DEFINITION.findall(piece)]
    needles = {"##"}
    while more := {name for name, body in bodies if name not in needles and any(n in body for n in needles)}:
        needles |= more
    needles.add("define")
    return "".join(piece + _FUNCTION_END for piece in pieces if any(map(piece.__contains__, needles)))


def _pieces(text: str, python: bool) -> Iterable[str]:
    """Cut after functions, unless that is inside a comment, a long string or `#if 0`."""
    separator = "\n\n" if python else _FUNCTION_END
    has_dead_code = "#if 0" in text
    waiting: list[str] = []
    open_ended = False
    for piece in text.split(separator):
        if python:
            open_ended ^= piece.count('"""') % 2 == 1
        else:
            opened, closed = piece.rfind("/*"), piece.rfind("*/")
            if has_dead_code:
                opened, closed = max(opened, piece.rfind("#if 0")), max(closed, piece.rfind("#endif"))
            open_ended = opened > closed or (open_ended and opened == closed)
        if open_ended or waiting:
            waiting.append(piece)
            if open_ended:
                continue
            piece, waiting = separator.join(waiting), []
        yield piece
    yield separator.join(waiting)
