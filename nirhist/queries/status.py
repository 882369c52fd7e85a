"""What the database holds after a crawl."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from nirhist.model import Unreadable
from nirhist.queries.workspace import Workspace
from nirhist.store.reading import Revision


class Problem(NamedTuple):
    commit: str
    problem: str


class Status(NamedTuple):
    database: str
    new_revisions: int
    revisions: int
    events: int
    tips: dict[str, str]
    unreadable: list[Problem]
    notes: list[str]


def _first_sightings(revisions: list[Revision]) -> Iterator[Problem]:
    """A declaration can stay unreadable for years, so it is listed once. A file is listed at every revision."""
    seen: set[Unreadable] = set()
    for revision in revisions:
        for problem in revision.unreadable:
            if problem.names is None or problem not in seen:
                seen.add(problem)
                yield Problem(revision.commit.id, str(problem))


def status(workspace: Workspace, new_revisions: int) -> Status:
    store = workspace.store
    revisions = set(store.revision_ids().values())
    return Status(
        store.database.path,
        new_revisions,
        len(revisions),
        store.count_events(),
        {name: commit for name, (commit, _) in store.tips().items()},
        list(_first_sightings(store.unreadable())),
        workspace.gaps(revisions),
    )
