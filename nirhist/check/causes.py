"""What became of a name: in the change at hand, or else in history."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from nirhist import wording
from nirhist.errors import DatabaseError, FetchError, NotFoundError, UnreadableError
from nirhist.model import Event, Key
from nirhist.queries.diff import diff
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.workspace import Point

Past = Callable[[str], NameHistory | None]
"""Gives the history that leads to a commit. It is asked only once a message needs it."""

# History only improves messages, so a check goes on with an unusable cache, offline, or with no table in its past.
_NO_HISTORY = (DatabaseError, FetchError, NotFoundError, UnreadableError)


class Causes:
    def __init__(self, past: Past, events: Sequence[Event], at: str) -> None:
        """`at` is the commit whose past is consulted."""
        self._past, self._at = past, at
        self.events = events
        self.departures = {
            (event.kind, name): event
            for event in events
            if event.type != "change"
            for name in event.old
            if name not in event.new
        }
        self.last_events = {(event.kind, name): event for event in events for name in (*event.new, *event.old)}
        self.arrivals = {(event.kind, entry.name): event for event in events for entry in event.after}
        self._since: dict[int, list[Event]] = {}
        self._earlier: dict[Key, Event | None] = {}

    @cached_property
    def _history(self) -> NameHistory | None:
        with suppress(*_NO_HISTORY):
            return self._past(self._at)
        return None

    def earlier_fate(self, key: Key) -> Event | None:
        """The net event for a name that went before the change began."""
        if key not in self._earlier:
            self._earlier[key] = None
            with suppress(*_NO_HISTORY):
                self._earlier[key] = self._look_back(key)
        return self._earlier[key]

    def _look_back(self, key: Key) -> Event | None:
        history = self._history
        death = history and history.current(key).death(history.past)
        if not history or not death:
            return None
        if death.revision not in self._since:
            workspace = history.workspace
            (parent,) = workspace.store.revisions(workspace.graph.parents[death.revision][:1])
            self._since[death.revision] = diff(workspace, Point(parent.commit.id, parent), history.point).events
        return next((e for e in self._since[death.revision] if e.kind == key[0] and key[1] in e.old), death.event)

    def tell(self, key: Key, event: Event | None) -> str:
        """Why a name cannot be used."""
        if event is None:
            return f"the table has no {key[0]} {key[1]}"
        return f"{key[0]} {key[1]} was {wording.fate(event)} {self.when(event)}"

    def when(self, event: Event) -> str:
        return f"in {wording.dated(event.commit)}" if event.commit else "in this change"
