"""The table at a stored revision, and the part of it that a user asks for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from nirhist.changes.names import keys_spelled
from nirhist.changes.replay import replay
from nirhist.changes.typed import as_name
from nirhist.errors import one_of
from nirhist.model import Entry, Event, Intrinsic, Table
from nirhist.store.reading import Recorded, Store


def by_revision(recorded: Iterable[Recorded]) -> Iterator[list[Event]]:
    for _, group in groupby(recorded, lambda item: item.revision):
        yield [item.event for item in group]


def table_at(store: Store, revision: int) -> Table:
    table, later = store.checkpoint_before(revision)
    for events in by_revision(store.events_in(later)):
        table = replay(table, events)
    return table


class Snapshot(NamedTuple):
    commit: str
    table: Table


class TableFilter(NamedTuple):
    """An entry has to pass every test that is set."""

    names: Sequence[str] = ()
    """Globs, of which one has to match."""
    kind: str | None = None
    indices: Sequence[str] = ()
    flags: Sequence[str] = ()
    divergence: str | None = None
    vendor: str | None = None

    def apply(self, table: Table) -> Table:
        flags_in_use = {flag for intrinsic in table.intrinsics.values() for flag in intrinsic.flags}
        indices = {_one_of(name, table.indices, "index") for name in self.indices}
        flags = {_one_of(name, flags_in_use, "flag") for name in self.flags}
        globs = [key for name in self.names for key in keys_spelled(as_name(name))]
        suffix = f"_{self.vendor.lower().lstrip('_')}" if self.vendor else ""

        def passes(entry: Entry) -> bool:
            if self.kind not in (None, entry.kind) or not entry.name.lower().endswith(suffix):
                return False
            if globs and not any(kind == entry.kind and fnmatchcase(entry.name, glob) for kind, glob in globs):
                return False
            if isinstance(entry, Intrinsic):
                has_all = indices.issubset(entry.indices) and flags.issubset(entry.flags)
                return has_all and self.divergence in (None, entry.divergence)
            return not (indices or flags or self.divergence)

        return Table.build(sorted(filter(passes, table.entries()), key=lambda entry: entry.name))


def _one_of(typed: str, choices: Iterable[str], what: str) -> str:
    return one_of(typed.upper().removeprefix("NIR_INTRINSIC_"), sorted(choices), f"{what} at that revision")
