"""The table at a stored revision."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

from nirhist.lineage.replay import replay
from nirhist.model import Event, Table
from nirhist.store.reading import Recorded, Store


def by_revision(recorded: Iterable[Recorded]) -> Iterator[list[Event]]:
    for _, group in groupby(recorded, lambda item: item.revision):
        yield [item.event for item in group]


def table_at(store: Store, revision: int) -> Table:
    table, later = store.checkpoint_before(revision)
    for events in by_revision(store.events_in(later)):
        table = replay(table, events)
    return table
