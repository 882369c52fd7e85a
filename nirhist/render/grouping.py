"""Arranging the events of a commit or diff so that one cause, or one edit, is read once."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from nirhist.lineage.consequences import cause_of, causes_among
from nirhist.lineage.implied import without_implied
from nirhist.model import Event
from nirhist.wording import field_changes, transition


class Group(NamedTuple):
    """Events that read the same but for the name."""

    event: Event
    names: list[str]
    details: tuple[str, ...]
    consequences: list[Group]
    implied: list[Event]
    """Those that say nothing more: a struct's fields that go along with it, and respellings of its name."""


def grouped_events(events: Sequence[Event]) -> list[Group]:
    events, implied = without_implied(events)
    causes = causes_among(events)
    following: dict[Event | None, list[Event]] = {None: []}
    for event in events:
        following.setdefault(cause_of(event, causes), []).append(event)
    apart = {*following, *(event for event in events if (event.type, event.key) in implied)}
    return [
        group._replace(
            consequences=_grouped(following.get(group.event, [])),
            implied=implied.get((group.event.type, group.event.key), []),
        )
        for group in _grouped(following[None], apart)
    ]


def _grouped(events: list[Event], apart: Container[Event | None] = ()) -> list[Group]:
    groups: dict[object, Group] = {}
    for position, event in enumerate(events):
        details = tuple(field_changes(event))
        alike = event.type in ("change", "remove") and event not in apart
        key = (event.kind, event.type, details) if alike else position
        groups.setdefault(key, Group(event, [], details, [], [])).names.append(transition(event))
    return list(groups.values())
