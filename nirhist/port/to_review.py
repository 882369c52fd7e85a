"""Entries that the moving code names, and that still compile but have changed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from nirhist.check.findings import Finding, finding
from nirhist.check.table_rules import quiet_changes
from nirhist.model import Event, Key, Place
from nirhist.port.move import Move
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant
lazy from nirhist.eval.witness import with_witnesses

_INPUTS_TRIED = 150
"""For each bit size. A whole search takes a tenth of a port."""
_IRRELEVANT_TO_USERS = {"divergence", "divergence_rule", "properties", "builder", "num_indices", "sysval"}


def to_review(move: Move) -> Iterator[tuple[Finding, bool]]:
    """Each with whether it could change what its line does."""
    places: dict[Key | None, list[tuple[SourceFile, int]]] = {}
    for file, mentions in move.written.items():
        for mention in mentions:
            places.setdefault(entry_meant(mention, move.source.table), []).append((file, file.line(mention.start)))
    causes = move.causes
    for event in (event for event in causes.events if event.key in places):
        for rule, key, message, _ in quiet_changes(event, causes.events):
            cause = causes.narrowed(key, event, partial(_raises, rule))
            means_another_thing = rule == "entry-changed" and _changes_meaning(event)
            for file, line in places[key]:
                reads_slots = rule == "index-slots-moved" and file.spells("const_index")
                found = finding(rule, key, Place(file.path, line), f"{message}, last {causes.when(cause)}", cause)
                yield found, means_another_thing or reads_slots


def _changes_meaning(event: Event) -> bool:
    return any(_matters(field, was, now, event) for field, (was, now) in event.fields.items())


def _matters(field: str, was: Any, now: Any, event: Event) -> bool:
    match field:
        case "indices" | "flags" | "bit_sizes":
            return not set(was) <= set(now)
        case "doc":
            return bool(was and now)
        case "output_type":
            return not was.startswith(now)  # it may only have come to take any size
        case "input_types":
            return len(was) != len(now) or not all(map(str.startswith, was, now, strict=True))
        case "const_expr":
            witness = with_witnesses([event], _INPUTS_TRIED)[0].witness
            return not witness or not witness.summary.startswith("none")
    return field not in _IRRELEVANT_TO_USERS


def _raises(rule: str, event: Event) -> bool:
    return any(remark.rule == rule for remark in quiet_changes(event, ()))
