"""`diff`: the net events between any two revisions, backwards and across branches too."""

from __future__ import annotations

from typing import NamedTuple

from nirhist.lineage.composition import compose
from nirhist.model import Event
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.tables import by_revision


class Diff(NamedTuple):
    start: str
    end: str
    events: list[Event]


def diff(workspace: Workspace, start: Point, end: Point) -> Diff:
    store = workspace.store
    ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in (start, end))
    undone, done = ours - theirs, theirs - ours
    back, forth = (list(by_revision(store.events_in(revisions, changes=False))) for revisions in (undone, done))
    events = compose(workspace.table(start), workspace.table(end), reversed(back), forth)
    last_changed = store.last_changes(undone) | store.last_changes(done)
    credited = [event if event.commit else event._replace(commit=last_changed.get(event.key)) for event in events]
    return Diff(start.commit, end.commit, credited)
