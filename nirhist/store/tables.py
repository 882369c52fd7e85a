"""The table at a stored revision."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from nirhist.kinds import TABLE_KINDS
from nirhist.lineage.replay import replay_all
from nirhist.model import Event, Table
from nirhist.store.reading import Recorded, Store


def by_revision(recorded: Iterable[Recorded]) -> Iterator[list[Event]]:
    for _, group in groupby(recorded, lambda item: item.revision):
        yield [item.event for item in group]


def table_at(
    store: Store, revision: int, kinds: Collection[str] = TABLE_KINDS, names: Collection[str] | None = None
) -> Table:
    """With `names`, only the entries that have one of them can be relied on."""
    table, later = store.checkpoint_before(revision, kinds, names)
    return replay_all(table, by_revision(store.events_in(later, kinds, names)))
