"""The reference model: a table is an earlier table with events applied."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from nirhist.model import KINDS, Event, Table

_OPPOSITES = {"add": "remove", "remove": "add", "replace": "add", "split": "merge", "merge": "split"}


def replay(table: Table, events: Iterable[Event]) -> Table:
    """The table after the events of one commit, or of one diff. They all happen at once."""
    by_kind: dict[str, list[Event]] = {}
    for event in events:
        by_kind.setdefault(event.kind, []).append(event)
    parts: list[Any] = list(table)
    for kind, happened in by_kind.items():
        part = parts[KINDS.index(kind)] = dict(table.of(kind))
        for name in (entry.name for event in happened for entry in event.before):
            part.pop(name, None)
        part.update((entry.name, entry) for event in happened for entry in event.after)
    return Table(*parts)


def reverse(event: Event) -> Event:
    type_ = _OPPOSITES.get(event.type, event.type)
    if event.type == "replace":
        event = event._replace(replacements=(), confidence=None, evidence=())
    return event._replace(type=type_, before=event.after, after=event.before)
