"""One table file, moved from version to version."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nirhist.diffs.splices import Splice
from nirhist.errors import UnreadableError
from nirhist.kinds import Entry
from nirhist.model import Key


class Origin(NamedTuple):
    """A statement that has defined an entry. Finding it in a file gives the entry's line."""

    kind: str
    name: str
    statement: str


class TableFile:
    def __init__(self, origins: set[Origin]) -> None:
        self._origins = origins
        self.entries: dict[Key, Entry] = {}
        """As the file has them, without what other files add. Empty while it is unreadable."""
        self.problem: str | None = None

    def follow(self, splices: Sequence[Splice], lines: list[str]) -> set[Key]:
        """`lines` is what the splices lead to. Gives the entries that came, went or changed."""
        try:
            old, new = self._read(splices, lines)
            self.problem = None
        except UnreadableError as error:
            old, new, self.problem = list(self.entries), {}, str(error)
        changed = {key for key, entry in new.items() if self.entries.get(key) != entry}
        self.entries.update(new)
        for key in old:
            if key not in new:
                del self.entries[key]
                changed.add(key)
        return changed

    def _read(self, splices: Sequence[Splice], lines: list[str]) -> tuple[Iterable[Key], dict[Key, Entry]]:
        """What the parts that were read again had before, and what they have now."""
        raise NotImplementedError
