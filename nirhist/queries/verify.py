"""`verify`: replay held against whole-file evaluation, at every crawled revision."""

from collections.abc import Iterator
from typing import NamedTuple

from nirhist.extract.reader import TableReader
from nirhist.git.globs import Listing
from nirhist.kinds import KINDS
from nirhist.lineage.differ import difference, with_hidden
from nirhist.lineage.replay import replay
from nirhist.model import EMPTY_TABLE, Progress, Table
from nirhist.queries.status import Problem, unreadable_in
from nirhist.queries.workspace import Workspace
from nirhist.store.reading import Revision
from nirhist.store.tables import table_at
from nirhist.store.validity import mined_headers


class Verification(NamedTuple):
    revisions: int
    unreadable: int
    mismatches: list[Problem]
    problems: list[Problem]
    """What could not be read."""


def verify(workspace: Workspace, progress: Progress) -> Verification:
    repository, store = workspace.repository, workspace.store
    revisions = store.revisions()
    headers = Listing(repository, mined_headers(store))
    repository.prefetch(b for r in revisions for b in (*r.files.values(), *headers.files(r.commit.id).values()))
    mismatches = []
    with TableReader(repository.read, incremental=False) as reader:
        for count, (revision, replayed) in enumerate(_replayed(workspace, revisions), 1):
            progress(f"Verifying: {count:,} of {len(revisions):,} revisions")
            reader.move(revision.files | headers.files(revision.commit.id))
            if problem := next(_problems(revision, replayed, reader), None):
                mismatches.append(Problem(revision.commit.id, problem))
    return Verification(len(revisions), len(store.unreadable()), mismatches, unreadable_in(store))


def _replayed(workspace: Workspace, revisions: list[Revision]) -> Iterator[tuple[Revision, list[Table]]]:
    """Each revision's table by its events, and by its checkpoint if it has one, which would hide them."""
    store, graph = workspace.store, workspace.graph
    previous, table = None, EMPTY_TABLE
    for revision in revisions:
        parents = graph.parents.get(revision.id, [])
        tables = []
        if len(parents) == 1:
            before = table if parents == [previous] else table_at(store, parents[0], KINDS)
            tables.append(replay(before, (event for _, event in store.events_in([revision.id], KINDS))))
        if not tables or store.has_checkpoint(revision.id):
            tables.append(table_at(store, revision.id, KINDS))
        yield revision, tables
        previous, table = revision.id, tables[-1]


def _problems(revision: Revision, replayed: list[Table], reader: TableReader) -> Iterator[str]:
    was, now = ({problem.path for problem in listed} for listed in (revision.unreadable, reader.unreadable))
    yield from (f"it has a stored table, but does not evaluate: {p}" for p in reader.unreadable if p.path not in was)
    yield from (f"{path} is stored as unreadable, but evaluates" for path in sorted(was - now))
    for table in (table for table in replayed if table != reader.table):
        for event in difference(with_hidden(reader.table, reader.unreadable, [table]), table):
            verbs = {"add": "invents", "remove": "lacks", "change": f"has the wrong {', '.join(event.fields)} for"}
            yield f"replay {verbs[event.type]} the {event.kind} {event.key[1]}"
