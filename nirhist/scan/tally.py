"""What a file's text is evidence of, quickly enough to ask it of every version of every file."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from nirhist.scan.mentions import DEFINITION, STRING, Mention
from nirhist.scan.pasting import pastes
from nirhist.scan.source import SourceFile, as_characters, is_relevant
from nirhist.scan.uses import evidence_of

Sighting = str
"""Evidence and a word, with a space between."""

NO_SIGHTINGS: frozenset[Sighting] = frozenset()


class Tally:
    """The next version of a file shares nearly all functions with the last, so only the rest are scanned."""

    def __init__(self) -> None:
        self._pieces: dict[str, dict[int, tuple[Sighting, ...]]] = {}

    def forget(self, path: str) -> None:
        self._pieces.pop(path, None)

    def sightings(self, path: str, content: bytes) -> frozenset[Sighting]:
        text = as_characters(content)
        if not is_relevant(path, text):
            return NO_SIGHTINGS
        known, pieces = self._pieces.get(path, {}), {}
        for piece in _pieces(path, text):
            mark = hash(piece)
            found = known.get(mark)
            if found is None:
                file = SourceFile(path, piece.encode("latin-1"))
                found = _sightings(file, file.spelled_out())
            pieces[mark] = found
        if not path.endswith(".py") and pastes(text):
            file = SourceFile(path, content)
            pieces[0] = _sightings(file, file.pasting.mentions())
        self._pieces[path] = pieces
        return NO_SIGHTINGS.union(*pieces.values())


def _pieces(path: str, text: str) -> Iterable[str]:
    """Cut after functions, unless that is inside a comment, a long string or `#if 0`."""
    python = path.endswith(".py")
    separator = "\n\n" if python else "\n}\n"
    waiting: list[str] = []
    open_ended = False
    for piece in text.split(separator):
        if python:
            open_ended ^= piece.count('"""') % 2 == 1
        else:
            opened = max(piece.rfind("/*"), piece.rfind("#if 0"))
            closed = max(piece.rfind("*/"), piece.rfind("#endif"))
            open_ended = opened > closed or (open_ended and opened == closed)
        if open_ended or waiting:
            waiting.append(piece)
            if open_ended:
                continue
            piece, waiting = separator.join(waiting), []
        yield piece
    yield separator.join(waiting)


def _sightings(file: SourceFile, mentions: Iterable[Mention]) -> tuple[Sighting, ...]:
    uses = (mention for mention in map(file.settled, mentions) if mention.role not in (DEFINITION, STRING))
    found = {(evidence_of(mention, file.code), mention.word) for mention in uses}
    return tuple(sys.intern(f"{evidence} {word}") for evidence, word in found if evidence != "reference")
