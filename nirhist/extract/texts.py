"""The lines of the tracked files at one revision, moved to another by hunks where they can be trusted."""

from collections.abc import Callable, Sequence

from nirhist.diffs.hunks import Hunk
from nirhist.diffs.splices import Splice, between, undoing
from nirhist.model import as_source

MAX_FILE_BYTES = 8 * 1024 * 1024
TOO_LARGE = f"it is larger than {MAX_FILE_BYTES >> 20} MiB"


class Text:
    """One file. It has no lines while it is absent or too large."""

    def __init__(self, read_blob: Callable[[str], bytes]) -> None:
        self._read_blob = read_blob
        self.lines: list[str] = []
        self._size = 0
        self._is_as_in_git = False
        """Whether no line end had to be mended, so that git's hunks fit these lines."""

    @property
    def is_too_large(self) -> bool:
        return self._size > MAX_FILE_BYTES

    def move(self, blob: str | None, undone: Sequence[Hunk] = ()) -> list[Splice]:
        """`undone` leads from `blob` to the present text."""
        splices = undoing(undone)
        # Four bytes to a character at worst, so the limit is left to a whole read.
        grown = self._size + 4 * sum(len(line) + 1 for splice in splices for line in splice.added)
        if blob and splices and self._is_as_in_git and grown <= MAX_FILE_BYTES:
            self._size = grown
        else:
            splices = [between(self.lines, self._read(blob))]
        for splice in splices:
            splice.apply(self.lines)
        return splices

    def _read(self, blob: str | None) -> list[str]:
        content = self._read_blob(blob) if blob else b""
        self._size, self._is_as_in_git = len(content), False
        if blob is None or self.is_too_large:
            return []
        text = as_source(content).replace("\r", "\n")
        self._is_as_in_git = text.encode() == content and text.endswith("\n")
        return [*text.removesuffix("\n").split("\n"), ""]
