"""Entries that the moving code names, and that still compile but have changed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from nirhist.check.findings import Finding, finding
from nirhist.check.table_rules import quiet_changes
from nirhist.model import Event, Key, Place
from nirhist.port.move import Move
from nirhist.scan.spellings import entry_meant


def to_review(move: Move) -> Iterator[Finding]:
    places: dict[Key | None, list[Place]] = {}
    for file, mentions in move.written.items():
        for mention in mentions:
            place = Place(file.path, file.line(mention.start))
            places.setdefault(entry_meant(mention, move.source.table), []).append(place)
    causes = move.causes
    for event in (event for event in causes.events if event.key in places):
        for rule, key, message, _ in quiet_changes(event, causes.events):
            cause = causes.narrowed(key, event, partial(_raises, rule))
            for place in places[key]:
                yield finding(rule, key, place, f"{message}, last {causes.when(cause)}", cause)


def _raises(rule: str, event: Event) -> bool:
    return any(remark.rule == rule for remark in quiet_changes(event, ()))
