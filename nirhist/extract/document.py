"""A text that hunks edit, of which only the pieces that they affect are read again.

Reading is a fold: a dialect reads each piece in the state that the piece before it left. After an edit it starts at
the first touched piece, and stops at one that is reached in the same state as last time.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

from nirhist.diffs.splices import Splice


class Dialect[State, Reading](Protocol):
    def starts_piece(self, previous: str, line: str) -> bool:
        """Whether the text may be cut between these two lines. A wrong guess only leaves a state unfinished."""

    def read(self, piece: str, state: State) -> tuple[Reading, State]: ...


class _Piece:
    __slots__ = ("after", "before", "reading", "size", "text")

    def __init__(self, lines: list[str]) -> None:
        self.text, self.size = "\n".join(lines), len(lines)
        self.before: Any = None
        """None until it has been read."""
        self.after: Any = None
        self.reading: Any = None


class Document[State, Reading]:
    def __init__(self, dialect: Dialect[State, Reading], start: State) -> None:
        self._dialect, self._start = dialect, start
        self._by_line: list[_Piece | None] = []
        """Each piece stands at its first line."""

    @property
    def end(self) -> State:
        return self._state_before(len(self._by_line))

    def readings(self) -> Iterator[Reading]:
        return (piece.reading for piece in filter(None, self._by_line))

    def follow(self, splices: Sequence[Splice]) -> tuple[list[Reading], list[Reading]]:
        """The readings that went, and those that came, in the order of the text."""
        gone: list[Reading] = []
        came: list[Reading] = []
        touched = [self._splice(splice, gone) for splice in splices]
        line, read = 0, self._dialect.read
        for first in touched:
            if first < line:
                continue
            line, state = first, self._state_before(first)
            while line < len(self._by_line) and (piece := self._by_line[line]) and piece.before != state:
                if piece.before is not None:
                    gone.append(piece.reading)
                piece.before = state
                piece.reading, state = read(piece.text, state)
                piece.after = state
                came.append(piece.reading)
                line += piece.size
        return gone, came

    def _splice(self, splice: Splice, gone: list[Reading]) -> int:
        """Cuts the text anew from the line before the splice to the line after it. Gives where that begins."""
        first = self._start_of_piece(splice.at - 1)
        last = splice.at + len(splice.removed) + 1
        while last < len(self._by_line) and self._by_line[last] is None:
            last += 1
        lines: list[str] = []
        for piece in filter(None, self._by_line[first:last]):
            lines += piece.text.split("\n")
            if piece.before is not None:
                gone.append(piece.reading)
        splice._replace(at=splice.at - first).apply(lines)
        self._by_line[first:last] = self._cut(lines)
        return first

    def _cut(self, lines: list[str]) -> list[_Piece | None]:
        by_line: list[_Piece | None] = [None] * len(lines)
        cuts = [at for at, cut in enumerate(map(self._dialect.starts_piece, lines, lines[1:], strict=False), 1) if cut]
        for start, end in pairwise([0, *cuts, len(lines)]) if lines else ():
            by_line[start] = _Piece(lines[start:end])
        return by_line

    def _start_of_piece(self, line: int) -> int:
        while line > 0 and self._by_line[line] is None:
            line -= 1
        return max(line, 0)

    def _state_before(self, line: int) -> State:
        previous = self._by_line[self._start_of_piece(line - 1)] if line else None
        return previous.after if previous else self._start
