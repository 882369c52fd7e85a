"""The first half of a crawl: each new commit's events, from its hunks, while git is still walking."""

from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from nirhist import paths
from nirhist.config import Config
from nirhist.diffs.hunks import all_hunks
from nirhist.extract.reader import TableReader
from nirhist.git.globs import Listing
from nirhist.git.repository import Repository
from nirhist.git.walk import Node, Record, nodes_from
from nirhist.lineage.differ import difference, removes_a_name
from nirhist.lineage.lineage import Context, with_lineage
from nirhist.lineage.order import in_order
from nirhist.mining.users import DiffQueue
from nirhist.model import Event, Table, Unreadable, as_text

# Enough for git to have made the users' diffs of the oldest, and few enough to keep their tables in memory.
_MOST_WAITING = 30


class Mined(NamedTuple):
    """Most commits keep only their events, so memory does not grow with the table's size."""

    node: Node
    version: str | None
    unreadable: tuple[Unreadable, ...]
    events: list[Event] | None = None
    table: Table | None = None
    """Instead of events, where there is no one parent to compare with that is as readable."""


class _Removal(NamedTuple):
    mined: Mined
    events: list[Event]
    before: Table
    after: Table
    has_asked: bool = False


class Miner:
    def __init__(self, repository: Repository, reader: TableReader, diffs: DiffQueue, config: Config) -> None:
        self._repository, self._reader, self._diffs, self._config = repository, reader, diffs, config
        self._version_in = cache(self._read_version)

    def mine(
        self, start: str, records: Iterable[Record], tracked: Sequence[str], known: Container[str]
    ) -> Iterator[Mined]:
        """Every node from `start` back to the known ones, roughly newest first."""
        waiting: deque[_Removal] = deque()
        reader = self._reader
        for node in self._nodes(start, records, tracked, known):
            precedes_nir = self._precedes_nir(node)
            if node.is_bystander and not precedes_nir:
                yield Mined(node._replace(files={}, first_parent_files={}), None, ())
                continue
            reader.move(_without_version(node.files))
            table, unreadable = reader.table, reader.unreadable
            suspects = reader.move(_without_version(node.first_parent_files), all_hunks(node.diff))
            kept = node._replace(files=paths.table_files(node.files), first_parent_files={}, diff="")
            mined = Mined(kept, self._version_in(node.files.get(paths.VERSION)), unreadable)
            if precedes_nir:  # what its headers have was born earlier, at a time that is unknown
                yield mined._replace(node=kept._replace(parents=(), is_bystander=False), events=[], table=table)
                continue
            if len(node.parents) != 1 or reader.unreadable != unreadable:
                yield mined._replace(table=table)
                continue
            events = list(difference(reader.table, table, suspects))
            if not removes_a_name(events):
                yield mined._replace(events=in_order(events))
                continue
            self._diffs.request(node.commit.id)
            waiting.append(_Removal(mined, events, reader.table, table))
            yield from self._explain_oldest(waiting, _MOST_WAITING)
        self._diffs.start()
        yield from self._explain_oldest(waiting, 0)

    def _explain_oldest(self, waiting: deque[_Removal], leave: int) -> Iterator[Mined]:
        """One that needs the diffs of earlier commits queues again, so that git makes them meanwhile."""
        while len(waiting) > leave:
            removal = waiting.popleft()
            mined, events, before, after, has_asked = removal
            lacking: list[str] = []
            explained = self.explained(mined.node, events, before, after, None if has_asked else lacking)
            if lacking:
                waiting.append(removal._replace(has_asked=True))
            else:
                yield mined._replace(events=explained)

    def explained(
        self, node: Node, events: list[Event], before: Table, after: Table, lacking: list[str] | None = None
    ) -> list[Event]:
        """The events with their removals' successors. With `lacking`, see `DiffQueue.earlier`."""
        if not removes_a_name(events):
            return in_order(events)
        corrections = self._config.corrections_for(node.commit.id)
        diff, earlier = self._diffs.take(node.commit.id), self._diffs.earlier(node.commit.id, lacking)
        context = Context(node.message, diff, paths.TABLE_FILES, corrections, earlier)
        return with_lineage(events, before, after, context)

    def _nodes(
        self, start: str, records: Iterable[Record], tracked: Sequence[str], known: Container[str]
    ) -> Iterable[Node]:
        repository = self._repository

        def follow(node: Node) -> list[str]:
            return [] if self._precedes_nir(node) else [parent for parent in node.parents if parent not in known]

        nodes: Iterable[Node] = nodes_from(start, records, Listing(repository, tracked), follow)
        if repository.promisor:
            nodes = list(nodes)
            repository.prefetch(b for n in nodes for b in (*n.files.values(), *n.first_parent_files.values()))
        return nodes

    def _precedes_nir(self, node: Node) -> bool:
        """Seventeen years of Mesa do, and are not followed."""
        if paths.has_table(node.files) or paths.has_table(node.first_parent_files):
            return False
        return not any(self._repository.find_object(f"{node.commit.id}:{folder}") for folder in paths.FOLDERS)

    def _read_version(self, blob: str | None) -> str | None:
        return as_text(self._repository.read(blob)[:64]).strip() if blob else None


def _without_version(files: dict[str, str]) -> dict[str, str]:
    return {path: blob for path, blob in files.items() if path != paths.VERSION}
