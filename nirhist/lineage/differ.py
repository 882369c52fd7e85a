"""The exact difference between tables: additions, removals and changes. Nothing is inferred."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from nirhist.kinds import KINDS, Entry
from nirhist.model import Event, Table, with_fields


def difference(old: Table, new: Table) -> Iterator[Event]:
    for kind in KINDS:
        was, now = old.of(kind), new.of(kind)
        if was is not now:
            yield from _difference(kind, was, now)


def _difference(kind: str, was: Mapping[str, Entry], now: Mapping[str, Entry]) -> Iterator[Event]:
    former = was.get
    # Identity settles nearly all entries at once: the readers share the ones that stay.
    touched = sorted([name for name, entry in now.items() if former(name) is not entry])
    for name in touched:
        if name not in was:
            yield Event(kind, "add", after=(now[name],))
        elif was[name] != now[name]:
            yield Event(kind, "change", (was[name],), (now[name],))
    if len(was) != len(now) - sum(name not in was for name in touched):
        yield from (Event(kind, "remove", before=(was[name],)) for name in sorted(was.keys() - now.keys()))


def removes_a_name(events: Iterable[Event]) -> bool:
    return any(event.type == "remove" for event in events)


def merged_by_itself(parents: Sequence[Table], bases: Sequence[Table], result: Table) -> Table:
    """What a merge would hold had it only combined its parents. Its own events are the rest.

    `bases` has the common ancestor of the first parent and each other one. Where both sides
    changed one thing, taking either side is no change of the merge's own.
    """
    merged = parents[0]
    for other, base in zip(parents[1:], bases, strict=True):
        keys = [event.key for event in difference(base, other)]
        merged = merged.updated(
            {key: _merge_entry(base.get(key), merged.get(key), other.get(key), result.get(key)) for key in keys}
        )
    return merged


def _merge_entry(base: Entry | None, ours: Entry | None, theirs: Entry | None, result: Entry | None) -> Any:
    if ours is None or theirs is None or result is None:
        return _merge_value(base, ours, theirs, result)
    columns = zip(ours._fields, base or [object()] * len(ours), ours, theirs, result, strict=True)
    return with_fields(ours, **{field: _merge_value(*values) for field, *values in columns})


def _merge_value(base: object, ours: object, theirs: object, result: object) -> object:
    return theirs if ours == base or (theirs != base and result == theirs) else ours
