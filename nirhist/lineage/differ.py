"""The exact difference between tables: additions, removals and changes. Nothing is inferred."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nirhist.kinds import KINDS, Entry
from nirhist.lineage.reuse import with_reuse
from nirhist.model import Event, Key, Table, Unreadable, key_of, with_fields


def difference(old: Table, new: Table, suspects: Iterable[Key] | None = None) -> Iterator[Event]:
    """If it is known that only `suspects` can differ, no others are compared."""
    for key in sorted(_unshared(old, new) if suspects is None else suspects):
        was, now = old.get(key), new.get(key)
        if was and now:
            if was != now:
                yield Event(key[0], "change", (was,), (now,))
        elif now:
            yield Event(key[0], "add", after=(now,))
        elif was:
            yield Event(key[0], "remove", before=(was,))


def _unshared(old: Table, new: Table) -> Iterator[Key]:
    """Identity settles nearly all entries at once, since tables share the ones that stay."""
    for kind in KINDS:
        was, now = old.of(kind), new.of(kind)
        if was is not now:
            yield from ((kind, name) for name, entry in now.items() if was.get(name) is not entry)
            yield from ((kind, name) for name in was.keys() - now.keys())


def removes_a_name(events: Sequence[Event]) -> bool:
    """Or frees one and uses it again."""
    return any(event.type in ("remove", "rename") for event in with_reuse(events))


def with_hidden(table: Table, unreadable: Sequence[Unreadable], parents: Sequence[Table]) -> Table:
    """What cannot be read stays as it was, so that the next readable commit is credited with its changes."""
    earlier = (entry for parent in reversed(parents) for entry in parent.entries()) if unreadable else ()
    missing = (entry for entry in earlier if not table.get(key_of(entry)))
    return table.updated({key_of(entry): entry for entry in missing if any(p.hides(entry) for p in unreadable)})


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
