"""Arranging the events of a commit or diff so that one cause, or one edit, is read once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from nirhist.lineage.consequences import follows_from
from nirhist.model import Event
from nirhist.wording import field_changes, transition


class Group(NamedTuple):
    """Events that read the same but for the name."""

    event: Event
    names: list[str]
    details: tuple[str, ...]
    consequences: list[Group]


def grouped_events(events: Sequence[Event]) -> list[Group]:
    causes = [event for event in events if event.kind == "index" and event.type not in ("add", "change")]
    following: dict[Event | None, list[Event]] = {None: []}
    for event in events:
        cause = next((cause for cause in causes if follows_from(event, cause)), None)
        following.setdefault(cause, []).append(event)
    return [
        group._replace(consequences=_grouped(following.get(group.event, [])) if causes else [])
        for group in _grouped(following[None])
    ]


def _grouped(events: list[Event]) -> list[Group]:
    groups: dict[object, Group] = {}
    for position, event in enumerate(events):
        details = tuple(field_changes(event))
        alike = event.type == "change" or (event.type == "remove" and event.kind != "index")
        key = (event.kind, event.type, details) if alike else position
        groups.setdefault(key, Group(event, [], details, [])).names.append(transition(event))
    return list(groups.values())
