"""What became of a name: in the change at hand, or else in history."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from nirhist import wording
from nirhist.errors import DatabaseError, FetchError, NotFoundError, UnreadableError
from nirhist.kinds import API_KINDS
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
        self.events: list[Event] = []
        self.departures: dict[Key, Event] = {}
        self.last_events: dict[Key, Event] = {}
        self.arrivals: dict[Key, Event] = {}
        self._since: dict[tuple[int, str], list[Event]] = {}
        self._earlier: dict[Key, Event | None] = {}
        self.learn(events)

    def learn(self, events: Sequence[Event]) -> None:
        self.events = [*self.events, *events]
        for event in events:
            self.departures |= {(event.kind, name): event for name in event.old if name not in event.new}
            self.last_events |= {(event.kind, name): event for name in (*event.new, *event.old)}
            self.arrivals |= {(event.kind, entry.name): event for entry in event.after}

    def signature_change(self, key: Key) -> Event | None:
        """The event after which a function, macro or callback no longer fits its users."""
        return self.last_events.get(key)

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
        since = death.revision, key[0]
        if since not in self._since:
            workspace = history.workspace
            (parent,) = workspace.store.revisions(workspace.graph.parents[death.revision][:1])
            self._since[since] = diff(workspace, Point(parent.commit.id, parent), history.point, key[0]).events
        return next((event for event in self._since[since] if key[1] in event.old), death.event)

    def tell(self, key: Key, event: Event | None) -> str:
        """Why a name cannot be used."""
        if event is None and key[0] == "field":
            return "{0} has no field {2}".format(*key[1].rpartition("."))
        if event is None and key[0] in API_KINDS:
            return f"nothing declares it. If NIR once did, `nirhist show {key[1]}` tells what became of it"
        if event is None:
            return f"the table has no {key[0]} {key[1]}"
        return f"{key[0]} {key[1]} was {wording.fate(event)} {self.when(event)}"

    def when(self, event: Event) -> str:
        return f"in {wording.dated(event.commit)}" if event.commit else "in this change"
