"""`diff`: the net events between any two revisions, backwards and across branches too."""

from collections.abc import Sequence
from typing import NamedTuple

from nirhist.lineage.composition import compose
from nirhist.model import Event
from nirhist.queries.names import ALL, is_about_api, kinds_of
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.rewrites import Lesson
from nirhist.store.tables import by_revision


class Diff(NamedTuple):
    start: str
    end: str
    events: list[Event]
    lessons: Sequence[Lesson] = ()
    """If asked for: how upstream rewrote the users of what went or changed, oldest first."""


def diff(workspace: Workspace, start: Point, end: Point, kind: str | None = None) -> Diff:
    # Lineage crosses kinds, so more is composed than is shown. No declaration succeeds a table entry.
    kinds, shown = kinds_of(ALL if is_about_api(kind) else None), kinds_of(kind)
    store = workspace.store
    ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in (start, end))
    undone, done = ours - theirs, theirs - ours
    back, forth = (list(by_revision(store.events_in(revisions, kinds, changes=False))) for revisions in (undone, done))
    composed = compose(workspace.table(start, kinds), workspace.table(end, kinds), reversed(back), forth)
    events = [event for event in composed if event.kind in shown]
    last_changed = store.last_changes(undone) | store.last_changes(done)
    credited = [event if event.commit else event._replace(commit=last_changed.get(event.key)) for event in events]
    return Diff(start.commit, end.commit, credited)
