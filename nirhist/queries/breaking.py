"""The stored events after which a name's users may have had to be rewritten."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from nirhist.kinds import KINDS
from nirhist.model import Event, Key, key_of
from nirhist.store.reading import Recorded

if TYPE_CHECKING:
    from nirhist.queries.lifetimes import NameHistory
    from nirhist.queries.pages import Page
    from nirhist.queries.workspace import Point, Workspace

Breaking = tuple[Key, Recorded]


def may_break(event: Event) -> bool:
    if event.type != "change":
        return event.type != "add" and event.kind != "index"
    was, now = (KINDS[event.kind].call(entry) for entry in (*event.before, *event.after))
    return was is not None and now is not None and was.parameters != now.parameters


def of_page(history: NameHistory, page: Page) -> list[Breaking]:
    """Oldest first: the last change of its parameters, its end, and the ends of its successors."""
    lifetime = history.current(key_of(page.entry))
    own = [recorded for recorded in lifetime.own(history.past) if lifetime.entry_before(recorded.event)]
    changes = [recorded for recorded in own if recorded.event.type == "change" and may_break(recorded.event)]
    found = [(lifetime.key, recorded) for recorded in changes[-1:]]
    reached = {lifetime.key}
    for event in filter(may_break, [page.gone, *page.steps] if page.gone else ()):
        for key in sorted(reached.intersection(map(key_of, event.before))):
            found += [(key, r) for r in history.workspace.store.events_naming(key) if r.event == event]
            reached.update(event.successors)
    return found


def between(workspace: Workspace, start: Point, end: Point, kinds: Collection[str]) -> Iterator[Breaking]:
    """Oldest first. What came and went on the way had no users at the start."""
    ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in (start, end))
    reached = set(map(key_of, workspace.table(start, kinds).entries()))
    for recorded in workspace.store.events_in(theirs - ours, kinds):
        if may_break(recorded.event):
            for key in sorted(reached.intersection(map(key_of, recorded.event.before))):
                yield key, recorded
                reached.update(recorded.event.successors)
