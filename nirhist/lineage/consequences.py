"""Which changes only follow from another event."""

from collections.abc import Iterable

from nirhist.kinds import KINDS
from nirhist.model import Event, Key


def causes_among(events: Iterable[Event]) -> dict[Key, Event]:
    """The events that take a name away, by that name."""
    departures = (event for event in events if event.type not in ("add", "change"))
    return {(event.kind, entry.name): event for event in departures for entry in event.before}


def cause_of(change: Event, causes: dict[Key, Event]) -> Event | None:
    """The event that took away a name which the changed entry referred to, as an intrinsic does to its indices."""
    if change.type != "change" or not causes:
        return None
    was, now = map(KINDS[change.kind].refers_to, (*change.before, *change.after))
    return next((causes[key] for key in sorted(was - now) if key in causes), None)
