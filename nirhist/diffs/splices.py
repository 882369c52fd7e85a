"""Edits to a list of lines, from hunks or from two versions of a text."""

from collections.abc import Iterable
from typing import NamedTuple

from nirhist.diffs.hunks import Hunk
from nirhist.sequences import shared_start


class Splice(NamedTuple):
    at: int
    """From zero, once the splices above it have been made."""
    removed: list[str]
    added: list[str]

    def apply(self, lines: list[str]) -> None:
        lines[self.at : self.at + len(self.removed)] = self.added


def undoing(hunks: Iterable[Hunk]) -> list[Splice]:
    return [Splice(hunk.old_index, hunk.side("+"), hunk.side("-")) for hunk in hunks]


def between(old: list[str], new: list[str]) -> Splice:
    """All but the lines that both begin and end with."""
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    return Splice(start, old[start : len(old) - end], new[start : len(new) - end])
