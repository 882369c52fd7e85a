"""The order in which the events of one commit or diff are listed."""

from collections.abc import Iterable

from nirhist.model import Event

_ORDER = ("split", "merge", "rename", "replace", "remove", "add", "change")


def in_order(events: Iterable[Event]) -> list[Event]:
    """What matters most to a reader first."""
    return sorted(events, key=lambda e: (_ORDER.index(e.type), e.key))
