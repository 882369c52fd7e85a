"""A patch, once it has been read."""

from collections.abc import Sequence
from typing import NamedTuple

from nirhist.diffs.hunks import Hunk
from nirhist.errors import InputError
from nirhist.model import as_source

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
    collapsed: Sequence[str] = ()
    """Where line ends and indentation were lost, hunks have no lines. This has all that follows each one's header."""

    def origin_of(self, hunk: Hunk) -> Origin:
        return Origin(self.origin.file, hunk.input_line)

    def touches(self, endings: tuple[str, ...]) -> bool:
        return any(path.endswith(endings) for path in (self.old_path, self.path) if path)

    @property
    def name(self) -> str:
        return self.path or self.old_path or ""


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


def lines_of(content: bytes) -> list[str]:
    return as_source(content).removesuffix("\n").split("\n") if content else []


def squeezed(text: str) -> str:
    """Without any white space, which mailers and web pages do not preserve."""
    return "".join(text.split()).replace("\u200b", "")
