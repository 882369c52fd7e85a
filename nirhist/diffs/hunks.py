"""The one parser of unified diffs, for commits and patches alike."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

lazy from unidiff.patch import PatchSet

from nirhist.diffs.paths import unquoted

_REMOVED = re.compile(r"\n-.*")


class Hunk(NamedTuple):
    path: str
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[tuple[str, str]]
    """Each line's mark, one of ` `, `-` and `+`, and its text."""
    bare_end: bool = False
    """The new file has no final newline."""
    input_line: int = 0
    """Where its header stands in the user's file, for errors."""

    @property
    def old_index(self) -> int:
        """From zero. A header with no old lines names the line before."""
        return self.old_start - 1 if self.old_count else self.old_start

    @property
    def new_index(self) -> int:
        return self.new_start - 1 if self.new_count else self.new_start

    @property
    def removed(self) -> list[str]:
        """With their line ends, as `added` is."""
        return [f"{text}\n" for mark, text in self.lines if mark == "-"]

    @property
    def added(self) -> list[str]:
        return [f"{text}\n" for mark, text in self.lines if mark == "+"]

    def side(self, mark: str) -> list[str]:
        return [text for sign, text in self.lines if sign in (" ", mark)]


def parse_hunks(diff: Iterable[str]) -> Iterator[Hunk]:
    """`diff` is text, or lines with their ends, from `---` on. What does not add up is an UnidiffParseError."""
    for file in PatchSet(diff):
        name = file.source_file if file.target_file == "/dev/null" else file.target_file
        path = unquoted(name).removeprefix("a/" if name != file.target_file else "b/")
        for hunk in file:
            lines = [(line.line_type, line.value[:-1]) for line in hunk if line.line_type in (" ", "-", "+")]
            bare_end = len(hunk) > 1 and hunk[-1].line_type == "\\" and not hunk[-2].is_removed
            spans = hunk.source_start, hunk.source_length, hunk.target_start, hunk.target_length
            yield Hunk(path, *spans, lines, bare_end)


def hunks_mentioning(diff: str, word: str) -> Iterator[Hunk]:
    """Of a diff that git wrote. Parsing is slow, so only hunks that hold the word get that far."""
    return _chosen_hunks(diff, lambda hunk: word in hunk)


def hunks_removing(diff: str, words: Collection[str]) -> Iterator[Hunk]:
    """Those that have one of these lower-case words on a line that goes."""

    def loses_one(hunk: str) -> bool:
        removed = "".join(_REMOVED.findall(hunk)).lower()
        return any(word in removed for word in words)

    return _chosen_hunks(diff, loses_one)


def all_hunks(diff: str) -> Iterator[Hunk]:
    return hunks_mentioning(diff, "")


def _chosen_hunks(diff: str, is_wanted: Callable[[str], bool]) -> Iterator[Hunk]:
    for section in ("\n" + diff).split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ ")
        if kept := list(filter(is_wanted, hunks)):
            # unidiff splits the `diff --git` line wrongly for some paths, and `---` and `+++` say the same.
            names = header[header.rindex("\n--- ") + 1 :]
            yield from parse_hunks("\n@@ ".join([names, *kept]).removesuffix("\n") + "\n")
