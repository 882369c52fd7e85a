"""The reference model: a table is an earlier table with events applied."""

from collections.abc import Iterable

from nirhist.kinds import Entry
from nirhist.model import Event, Key, Table

_OPPOSITES = {"add": "remove", "remove": "add", "replace": "add", "split": "merge", "merge": "split"}


def replay(table: Table, events: Iterable[Event]) -> Table:
    """The table after the events of one commit, or of one diff. They all happen at once."""
    return table.updated(updates_of(events))


def replay_all(table: Table, commits: Iterable[Iterable[Event]]) -> Table:
    """The same for one commit after another, copying the table once."""
    return table.updated({key: entry for events in commits for key, entry in updates_of(events).items()})


def updates_of(events: Iterable[Event]) -> dict[Key, Entry | None]:
    updates: dict[Key, Entry | None] = {}
    for event in events:
        for entry in event.before:
            updates.setdefault((event.kind, entry.name), None)
        for entry in event.after:
            updates[event.kind, entry.name] = entry
    return updates


def reverse(event: Event) -> Event:
    type_ = _OPPOSITES.get(event.type, event.type)
    if event.type == "replace":
        event = event._replace(replacements=(), confidence=None, evidence=())
    return event._replace(type=type_, before=event.after, after=event.before)
