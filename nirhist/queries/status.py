"""What the database holds after a crawl."""

from __future__ import annotations

from typing import NamedTuple

from nirhist.queries.workspace import Workspace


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


def status(workspace: Workspace, new_revisions: int) -> Status:
    store = workspace.store
    revisions = set(store.revision_ids().values())
    return Status(
        store.database.path,
        new_revisions,
        len(revisions),
        store.count_events(),
        {name: commit for name, (commit, _) in store.tips().items()},
        [Problem(revision.commit.id, revision.problem or "") for revision in store.unreadable()],
        workspace.gaps(revisions),
    )
