"""`blame`: the commit that last set each field of an entry."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nirhist.kinds import Entry
from nirhist.model import Commit, changed_fields
from nirhist.queries.lifetimes import Lifetime, NameHistory
from nirhist.queries.pages import last_forms


class Blamed(NamedTuple):
    field: str
    value: Any
    commit: Commit | None
    """None if it was set before a shallow clone begins."""


class Blame(NamedTuple):
    kind: str
    name: str
    fields: list[Blamed]


def blame(history: NameHistory, name: str, kind: str | None) -> list[Blame]:
    answers = []
    for lifetime, entry, _ in last_forms(history, name, kind):
        set_by = last_set(history, lifetime, entry)
        answers.append(Blame(*lifetime.key, [Blamed(f, value, set_by.get(f)) for f, value in entry._asdict().items()]))
    return answers


def last_set(history: NameHistory, lifetime: Lifetime, entry: Entry) -> dict[str, Commit | None]:
    """By field, the latest first."""
    set_by: dict[str, Commit | None] = {}
    for before, after, commit in _steps_back(history, lifetime):
        for field, value in after._asdict().items():
            # On a merged branch the last change of a field may not be the one that won.
            if value == getattr(entry, field) and (before is None or getattr(before, field) != value):
                set_by.setdefault(field, commit)
    return set_by


def _steps_back(history: NameHistory, lifetime: Lifetime) -> Iterator[tuple[Entry | None, Entry, Commit | None]]:
    """Each form that the entry took, newest first, with the one before it."""
    todo = lifetime.own(history.past)
    while todo:
        recorded = todo.pop()
        event = recorded.event
        if (after := lifetime.entry_after(event)) is None:
            continue
        before = min(event.before, key=lambda old: len(changed_fields(old, after or old)), default=None)
        yield before, after, event.commit
        if before and before.name != after.name:
            lifetime = history.around((before.kind, before.name), recorded)
            todo = [earlier for earlier in lifetime.own(history.past) if earlier.revision < recorded.revision]
