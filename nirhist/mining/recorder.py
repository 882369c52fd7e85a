"""The second half of a crawl: turning mined commits into stored events, oldest first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from nirhist.kinds import KINDS
from nirhist.lineage.differ import difference, merged_by_itself, with_hidden
from nirhist.lineage.replay import replay
from nirhist.mining.miner import Mined, Miner
from nirhist.model import EMPTY_TABLE, Event, Table
from nirhist.store.graph import Graph
from nirhist.store.reading import Store
from nirhist.store.tables import table_at
from nirhist.store.writing import Writer

# Replay then costs a fraction of loading the table, and checkpoints take no more room than events do.
_ENTRIES_PER_EVENT = 6
_FEWEST_EVENTS = 20


class Recorder:
    def __init__(self, store: Store, writer: Writer, miner: Miner, boundaries: set[str]) -> None:
        self._store, self._writer, self._miner, self._boundaries = store, writer, miner, boundaries
        self._graph = Graph(store.parents())
        self._bases: dict[int, list[int | None]] = {}
        self._tables: dict[int, Table] = {}
        self._still_needed: Counter[int | None] = Counter()

    def record(self, mined: Mapping[str, Mined], ids: dict[str, int]) -> None:
        """`ids` has the revisions stored so far, and gains the new ones."""
        revisions = [(self._add_revision(item, ids), item) for item in _without_bystanders(_parents_first(mined))]
        since_checkpoint: dict[int, int] = {}
        for revision, item in revisions:
            parent_ids = self._graph.parents[revision]
            parents = [self._table(parent) for parent in parent_ids]
            bases = [self._table(base) for base in self._bases.pop(revision)]
            events, table = self._events(item, parents or [EMPTY_TABLE], bases)
            self._writer.add_events(revision, events)
            distance = since_checkpoint.get(parent_ids[0], 0) + len(events) + 1 if parents else 0
            is_due = distance >= max(_FEWEST_EVENTS, sum(map(len, table.parts.values())) // _ENTRIES_PER_EVENT)
            # Replay follows first parents, and so would miss what a merge brings in.
            if is_due or not parents or (bases and (events or table != parents[0])):
                self._writer.add_checkpoint(revision, table)
                distance = 0
            since_checkpoint[revision] = distance
            self._tables[revision] = table
        self._writer.flush()

    def _add_revision(self, item: Mined, ids: dict[str, int]) -> int:
        node = item.node
        parents = list(dict.fromkeys(ids[parent] for parent in node.parents if parent in ids))
        boundary = node.commit.id in self._boundaries
        revision = self._writer.add_revision(node.commit, parents, node.files, item.version, item.unreadable, boundary)
        ids[node.commit.id] = revision
        self._graph.parents[revision] = parents
        self._bases[revision] = [self._graph.merge_base(parents[0], other) for other in parents[1:]]
        self._still_needed.update([*parents, *self._bases[revision]])
        return revision

    def _table(self, revision: int | None) -> Table:
        if revision is None:
            return EMPTY_TABLE
        table = self._tables.get(revision) or table_at(self._store, revision, KINDS)
        self._still_needed[revision] -= 1
        if not self._still_needed[revision]:
            self._tables.pop(revision, None)
        return table

    def _events(self, item: Mined, parents: list[Table], bases: list[Table]) -> tuple[list[Event], Table]:
        if item.events is not None:
            return item.events, item.table or replay(parents[0], item.events)
        assert item.table
        table = with_hidden(item.table, item.unreadable, parents)
        if item.node.commit.id in self._boundaries:
            return [], table
        before = merged_by_itself(parents, bases, table)
        return self._miner.explained(item.node, list(difference(before, table)), before, table), table


def _without_bystanders(parents_first: Iterable[Mined]) -> Iterator[Mined]:
    nearest: dict[str, str] = {}
    for item in parents_first:
        parents = tuple(nearest.get(parent, parent) for parent in item.node.parents)
        if item.node.is_bystander:
            nearest[item.node.commit.id] = parents[0]
        else:
            yield item._replace(node=item.node._replace(parents=parents))


def _parents_first(mined: Mapping[str, Mined]) -> Iterator[Mined]:
    """git's order reversed, but for where skewed dates put a child before its parent."""
    done: set[str] = set()
    todo = list(mined)
    while todo:
        commit = todo[-1]
        if waiting := [p for p in mined[commit].node.parents if p in mined and p not in done]:
            todo += waiting
        elif todo.pop() not in done:
            done.add(commit)
            yield mined[commit]
