"""`verify`: replay held against whole-file evaluation, at every crawled revision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nirhist.extract.reader import TableReader
from nirhist.lineage.differ import difference, with_hidden
from nirhist.lineage.replay import replay
from nirhist.model import Event, Progress, Table
from nirhist.queries.status import Problem
from nirhist.queries.workspace import Workspace
from nirhist.store.reading import Revision
from nirhist.store.tables import table_at


class Verification(NamedTuple):
    revisions: int
    unreadable: int
    mismatches: list[Problem]


def verify(workspace: Workspace, progress: Progress) -> Verification:
    repository, store = workspace.repository, workspace.store
    revisions = store.revisions()
    events: dict[int, list[Event]] = defaultdict(list)
    for id_, event in store.events_in(revision.id for revision in revisions):
        events[id_].append(event)
    repository.prefetch(blob for revision in revisions for blob in revision.files.values())
    mismatches = []
    with TableReader(repository.read, incremental=False) as reader:
        for count, revision in enumerate(revisions, 1):
            progress(f"Verifying: {count:,} of {len(revisions):,} revisions")
            replayed = [table_at(store, revision.id)]
            parents = workspace.graph.parents.get(revision.id, [])
            if len(parents) == 1 and store.has_checkpoint(revision.id):  # or it would hide these events
                replayed.append(replay(table_at(store, parents[0]), events[revision.id]))
            if problem := next(_problems(revision, replayed, reader), None):
                mismatches.append(Problem(revision.commit.id, problem))
    return Verification(len(revisions), len(store.unreadable()), mismatches)


def _problems(revision: Revision, replayed: list[Table], reader: TableReader) -> Iterator[str]:
    reader.move(revision.files)
    was, now = ({problem.path for problem in listed} for listed in (revision.unreadable, reader.unreadable))
    yield from (f"it has a stored table, but does not evaluate: {p}" for p in reader.unreadable if p.path not in was)
    yield from (f"{path} is stored as unreadable, but evaluates" for path in sorted(was - now))
    for table in replayed:
        for event in difference(with_hidden(reader.table, reader.unreadable, [table]), table):
            verb = {"add": "invents", "remove": "lacks"}.get(
                event.type
            ) or f"has the wrong {', '.join(event.fields)} for"
            yield f"replay {verb} the {event.kind} {event.key[1]}"
