"""The picture of a name's lineage: a bar for each entry along the releases, and a line for each succession."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from nirhist.model import Event, Key
from nirhist.queries.lifetimes import Lifetime, NameHistory
from nirhist.store.reading import Recorded

MOST_BARS = 24
_TICKS = 5
_END = 100.0


class Axis:
    """Places from 0 to 100. Each release is equally wide, since commit dates are not in order."""

    def __init__(self, releases: Mapping[str, Sequence[int]]) -> None:
        step = _END / len(releases)
        self.places = {
            revision: round(step * (number + rank / len(revisions)), 2)
            for number, revisions in enumerate(releases.values())
            for rank, revision in enumerate(revisions)
        }
        names = list(releases)
        chosen = sorted({round(tick * (len(names) - 1) / (_TICKS - 1)) for tick in range(_TICKS)})
        self.ticks = [(names[number], round(step * number, 2)) for number in chosen]
        """They begin with the first release and end with the last."""


class Bar(NamedTuple):
    key: Key
    revision: int
    """One at which it had the name."""
    start: float
    end: float
    born: Event | None
    gone: Event | None
    is_subject: bool


class Succession(NamedTuple):
    place: float
    old_row: int
    new_row: int
    type: str


class Family(NamedTuple):
    bars: list[Bar]
    successions: list[Succession]
    left_out: int


def family(history: NameHistory, subjects: Sequence[Lifetime], axis: Axis) -> Family | None:
    """`subjects` are the entries that have borne one name. None if there is nothing to draw."""
    line = [lifetime for subject in subjects for lifetime in _oldest_first(history.lineage(subject), axis)]
    others = _oldest_first(_bystanders(history, line, subjects[0].key), axis)
    relatives = list({id(lifetime): lifetime for lifetime in (*line, *others)}.values())
    if len(relatives) < 2:
        return None
    wanted = {id(lifetime): None for lifetime in (*subjects, *relatives)}
    drawn = set(list(wanted)[:MOST_BARS])
    shown = [lifetime for lifetime in relatives if id(lifetime) in drawn]
    rows = {id(lifetime): row for row, lifetime in enumerate(shown)}
    successions = {
        Succession(axis.places[recorded.revision], rows[id(lifetime)], rows[id(successor)], recorded.event.type)
        for lifetime in shown
        for recorded, successor in _successors(history, lifetime)
        if id(successor) in rows
    }
    bars = [_bar(lifetime, history.past, axis, lifetime.key == subjects[0].key) for lifetime in shown]
    # Lines that end in one place lie on each other, which would fill in their dashes. The longest is enough.
    by_length = sorted(successions, key=lambda line: (abs(line.new_row - line.old_row), line))
    lines = {(line.place, line.new_row, line.old_row < line.new_row, line.type): line for line in by_length}
    return Family(bars, sorted(lines.values()), len(relatives) - len(shown))


def _bystanders(history: NameHistory, line: Iterable[Lifetime], name: Key) -> Iterator[Lifetime]:
    """Whoever shares an event with the line. Those that gave way to another name of it would only crowd."""
    for lifetime in line:
        for recorded in lifetime.events if lifetime.key == name else lifetime.own(history.past):
            event = recorded.event
            if event.type not in ("add", "change", "remove"):
                keys = (*((event.kind, old) for old in event.old), *event.successors)
                yield from (history.around(key, recorded) for key in keys)


def _oldest_first(relatives: Iterable[Lifetime], axis: Axis) -> list[Lifetime]:
    return sorted(relatives, key=lambda lifetime: (axis.places[lifetime.events[0].revision], lifetime.key))


def _successors(history: NameHistory, lifetime: Lifetime) -> Iterator[tuple[Recorded, Lifetime]]:
    for recorded in lifetime.own(history.past):
        if not lifetime.entry_after(recorded.event):
            yield from ((recorded, history.around(key, recorded)) for key in recorded.event.successors)


def _bar(lifetime: Lifetime, past: set[int], axis: Axis, is_subject: bool) -> Bar:
    birth, death = lifetime.birth(past), lifetime.death(past)
    start = axis.places[birth.revision] if birth else 0
    end = axis.places[death.revision] if death else _END
    born, gone = birth and birth.event, death and death.event
    return Bar(lifetime.key, birth.revision if birth else 0, start, max(start, end), born, gone, is_subject)
