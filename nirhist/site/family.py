"""The picture of a name's lineage: a bar for each entry along the releases, and a line for each succession."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from nirhist.model import Event, Key
from nirhist.queries.lifetimes import Life, Lives
from nirhist.store.reading import Recorded

MOST_BARS = 24
_MOST_TICKS = 6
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
        every = -(-len(releases) // _MOST_TICKS)
        ticks = ((release, round(step * number, 2)) for number, release in enumerate(releases))
        self.ticks = [tick for tick in list(ticks)[::every] if tick[1] < 0.9 * _END]


class Bar(NamedTuple):
    key: Key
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


def family(lives: Lives, subjects: Sequence[Life], axis: Axis) -> Family | None:
    """`subjects` are the entries that have borne one name. None if there is nothing to draw."""
    line = [life for subject in subjects for life in _oldest_first(lives.lineage(subject), axis)]
    others = _oldest_first(_bystanders(lives, line, subjects[0].key), axis)
    kin = list({id(life): life for life in (*line, *others)}.values())
    if len(kin) < 2:
        return None
    wanted = {id(life): None for life in (*subjects, *kin)}
    drawn = set(list(wanted)[:MOST_BARS])
    shown = [life for life in kin if id(life) in drawn]
    rows = {id(life): row for row, life in enumerate(shown)}
    successions = {
        Succession(axis.places[recorded.revision], rows[id(life)], rows[id(heir)], recorded.event.type)
        for life in shown
        for recorded, heir in _heirs(lives, life)
        if id(heir) in rows
    }
    bars = [_bar(life, lives.past, axis, life.key == subjects[0].key) for life in shown]
    return Family(bars, sorted(successions), len(kin) - len(shown))


def _bystanders(lives: Lives, line: Iterable[Life], name: Key) -> Iterator[Life]:
    """Whoever shares an event with the line. Those that gave way to another name of it would only crowd."""
    for life in line:
        for recorded in life.events if life.key == name else life.own(lives.past):
            event = recorded.event
            if event.type not in ("add", "change", "remove"):
                keys = (*((event.kind, old) for old in event.old), *event.successors)
                yield from (lives.around(key, recorded) for key in keys)


def _oldest_first(kin: Iterable[Life], axis: Axis) -> list[Life]:
    return sorted(kin, key=lambda life: (axis.places[life.events[0].revision], life.key))


def _heirs(lives: Lives, life: Life) -> Iterator[tuple[Recorded, Life]]:
    for recorded in life.own(lives.past):
        if not life.entry_after(recorded.event):
            yield from ((recorded, lives.around(key, recorded)) for key in recorded.event.successors)


def _bar(life: Life, past: set[int], axis: Axis, is_subject: bool) -> Bar:
    birth, death = life.birth(past), life.death(past)
    start = axis.places[birth.revision] if birth else 0
    end = axis.places[death.revision] if death else _END
    return Bar(life.key, start, max(start, end), birth and birth.event, death and death.event, is_subject)
