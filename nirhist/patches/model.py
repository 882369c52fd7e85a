"""A patch, once it has been read."""

from __future__ import annotations

from typing import NamedTuple

from nirhist.errors import InputError

NAME_THE_FILE = "Copy the patch from its `diff --git` line, or put `--- a/PATH` and `+++ b/PATH` above the hunk."


class Line(NamedTuple):
    number: int
    text: str


class Origin(NamedTuple):
    """Where in the user's input something stands."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self}: {cause}")


class Hunk(NamedTuple):
    origin: Origin
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[tuple[str, str]]
    """Each line's mark, one of ` `, `-` and `+`, and its text."""
    collapsed: str | None = None
    """In place of `lines`, where line ends and indentation were lost: all that follows the header."""
    bare_end: bool = False
    """The new file has no final newline."""

    @property
    def old_index(self) -> int:
        """From zero. A header with no old lines names the line before."""
        return self.old_start - 1 if self.old_count else self.old_start

    @property
    def new_index(self) -> int:
        return self.new_start - 1 if self.new_count else self.new_start

    def side(self, mark: str) -> list[str]:
        return [text for sign, text in self.lines if sign in (" ", mark)]


class FileDiff(NamedTuple):
    origin: Origin
    old_path: str | None
    """None for a new file, as `path` is for a deleted one. Both are empty for hunks with no file header."""
    path: str | None
    old_blob: str | None
    blob: str | None
    hunks: list[Hunk]
    copied: bool = False
    by_git: bool = True

    def touches(self, endings: tuple[str, ...]) -> bool:
        return any(path.endswith(endings) for path in (self.old_path, self.path) if path)

    @property
    def name(self) -> str:
        return self.path or self.old_path or ""

    @property
    def is_collapsed(self) -> bool:
        return any(hunk.collapsed is not None for hunk in self.hunks)


class Patch(NamedTuple):
    origin: Origin
    subject: str
    message: str
    commit: str | None
    """The commit that it says it is."""
    base_commit: str | None
    files: list[FileDiff]
    is_mail: bool = False
    is_rival: bool = False
    """It starts from the same files as an earlier patch of another version, and so does not follow that."""
    notes: tuple[str, ...] = ()


def squeezed(text: str) -> str:
    """Without any white space, which mailers and web pages do not preserve."""
    return "".join(text.split()).replace("\u200b", "")
