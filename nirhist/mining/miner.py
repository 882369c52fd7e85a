"""The first half of a crawl: reading each new commit's table while git is still walking."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from nirhist import paths
from nirhist.errors import UnreadableError
from nirhist.extract.reader import TableReader
from nirhist.git.repository import Repository
from nirhist.git.walk import Node, walk
from nirhist.lineage.differ import difference, removes_a_name
from nirhist.mining.users import DiffQueue
from nirhist.model import Event, Table, as_text

_NODES_AHEAD = 3


class Mined(NamedTuple):
    """Most commits keep only their difference, so memory does not grow with the table's size."""

    node: Node
    version: str | None
    delta: list[Event] | None = None
    """Against the only parent."""
    table: Table | None = None
    """Where there is no one readable parent to compare with."""
    problem: str | None = None


def mine(
    repository: Repository, start: str, known: Container[str], reader: TableReader, diffs: DiffQueue
) -> Iterator[Mined]:
    """Every node from `start` back to the known ones, newest first."""

    def follow(node: Node) -> list[str]:
        # Seventeen years of Mesa came before NIR, and hold nothing to find.
        if not (paths.has_table(node.files) or paths.has_table(node.first_parent_files)):
            folders = (f"{node.commit.id}:{folder}" for folder in paths.FOLDERS)
            if not any(map(repository.find_object, folders)):
                return []
        return [parent for parent in node.parents if parent not in known]

    @cache
    def version_in(blob: str | None) -> str | None:
        return as_text(repository.read(blob)[:64]).strip() if blob else None

    nodes: Iterable[Node] = walk(repository, start, paths.TRACKED, follow)
    if repository.promisor:
        nodes = list(nodes)
        repository.prefetch(b for n in nodes for b in (*n.files.values(), *n.first_parent_files.values()))
    for node in _reading_ahead(repository, nodes):
        mined = _read(Mined(node, version_in(node.files.get(paths.VERSION))), reader)
        if mined.delta and removes_a_name(mined.delta):
            diffs.request(node.commit.id)
        yield mined
    diffs.start()


def _reading_ahead(repository: Repository, nodes: Iterable[Node]) -> Iterator[Node]:
    """Has git unpack the files of the next nodes while this one is evaluated."""
    waiting: deque[Node] = deque()
    for node in nodes:
        for path, blob in node.first_parent_files.items() - node.files.items() if len(node.parents) == 1 else ():
            if path != paths.VERSION:
                repository.reader.expect(blob)
        waiting.append(node)
        if len(waiting) > _NODES_AHEAD:
            yield waiting.popleft()
    yield from waiting


def _read(mined: Mined, reader: TableReader) -> Mined:
    try:
        table = reader.read(mined.node.files)
    except UnreadableError as error:
        return mined._replace(problem=str(error))
    if len(mined.node.parents) != 1:
        return mined._replace(table=table)
    try:
        return mined._replace(delta=list(difference(reader.read(mined.node.first_parent_files), table)))
    except UnreadableError:
        return mined._replace(table=table)
