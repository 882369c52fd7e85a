"""The rules that need only the events and the table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nirhist import paths, wording
from nirhist.check.findings import Finding, finding
from nirhist.kinds import Entry, Intrinsic
from nirhist.kinds.intrinsic import FLAG_MEANINGS, moved_slots
from nirhist.lineage.consequences import cause_of, causes_among
from nirhist.model import Event, Key, Place, Table
from nirhist.queries.snapshots import Snapshots
from nirhist.scan.codebase import Codebase

_IMPLIED_FIELDS = {"builder", "divergence_rule", "sysval", "num_indices"}


class Remark(NamedTuple):
    """A finding about an entry, yet to be given a place."""

    rule: str
    key: Key
    message: str
    event: Event


def table_findings(snapshots: Snapshots, events: Sequence[Event], before: Table, after: Codebase) -> Iterator[Finding]:
    remarks = list(mistakes(events, before, after))
    for event in events:
        remarks += *departures(event), *quiet_changes(event, events), *omissions(event)

    def shown_at(key: Key, event: Event) -> Key:
        """Reviews show nothing on a deleted line, so a name that is gone points at its successor."""
        return key if after.table.get(key) or not event.successors else event.successors[0]

    places = snapshots.places(after.tree, {shown_at(remark.key, remark.event) for remark in remarks})
    for rule, key, message, event in remarks:
        place = places.get(shown_at(key, event)) or Place(paths.OPCODES[0], None)
        yield finding(rule, key, place, message, event)


def departures(event: Event) -> Iterator[Remark]:
    if event.type not in ("add", "change"):
        rule = "index-renamed" if event.kind == "index" else "entry-renamed"
        inferred = " (inferred)" if (event.confidence or 1) < 1 else ""
        for name in event.old:
            yield Remark(rule, (event.kind, name), f"{event.kind} {name} is {wording.fate(event)}{inferred}", event)


def quiet_changes(event: Event, events: Sequence[Event]) -> Iterator[Remark]:
    """Changes after which users still compile."""
    fields = event.fields
    if not fields:
        return
    key = event.kind, event.old[0]
    if moved := moved_slots(*fields.get("indices", ((), ()))):
        listed = ", ".join(f"{name} from {was} to {now}" for name, (was, now) in moved.items())
        yield Remark("index-slots-moved", key, f"const_index slots of {key[1]} move: {listed}", event)
    telling = fields.keys() - _IMPLIED_FIELDS
    was, now = fields.get("divergence", (None, None))
    if was in (None, "unhandled") or now is None:
        telling.discard("divergence")  # it only gains a class
    if telling == {"indices"} and cause_of(event, causes_among(events)):
        return
    if telling:
        details = (line for line in wording.field_changes(event) if not line.startswith("slots:"))
        yield Remark("entry-changed", key, f"{event.kind} {key[1]} changes: {'; '.join(details)}", event)


def omissions(event: Event) -> Iterator[Remark]:
    if event.type != "add":
        return
    for entry in event.after:
        if isinstance(entry, Intrinsic) and entry.divergence == "unhandled":
            message = f"{entry.name} has a result, and no case in nir_divergence_analysis.c"
            yield Remark("divergence-missing", ("intrinsic", entry.name), message, event)


def mistakes(events: Sequence[Event], before: Table, after: Codebase) -> Iterator[Remark]:
    """Only those that the events bring."""
    gone = {name: event for event in events if event.kind == "index" for name in event.old}
    suspects = {entry: event for event in events for entry in event.after}
    for intrinsic in after.table.intrinsics.values() if gone else ():
        if cause := next((gone[name] for name in intrinsic.indices if name in gone), None):
            suspects.setdefault(intrinsic, cause)
    for entry, event in suspects.items():
        known = {*_mistakes_in(before.get((entry.kind, entry.name)), before, after)}
        for message in _mistakes_in(entry, after.table, after):
            if message not in known:
                yield Remark("table-mistake", (entry.kind, entry.name), f"{entry.name} {message}", event)


def _mistakes_in(entry: Entry | None, table: Table, codebase: Codebase) -> Iterator[str]:
    if not isinstance(entry, Intrinsic):
        return
    for name in dict.fromkeys(entry.indices):
        if name not in table.indices:
            is_flag = name in FLAG_MEANINGS or any(name in i.flags for i in table.intrinsics.values())
            yield f"has the flag {name} among its indices" if is_flag else f"has the undeclared index {name}"
        if entry.indices.count(name) > 1:
            yield f"has the index {name} twice"
    yield from (f"has the index {name} among its flags" for name in entry.flags if name in table.indices)
    for count, what, macro in (
        (entry.num_indices, "indices", "NIR_INTRINSIC_MAX_CONST_INDEX"),
        (len(entry.srcs), "sources", "NIR_INTRINSIC_MAX_INPUTS"),
    ):
        limit = codebase.number(macro)
        if limit is not None and count > limit:
            yield f"has {count} {what}, and {macro} is {limit}"
