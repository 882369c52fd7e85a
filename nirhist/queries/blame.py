"""`blame`: the commit that last set each field of an entry."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from nirhist.model import Commit, Entry, changed_fields
from nirhist.queries.lifetimes import Life, Lives
from nirhist.queries.pages import last_forms
from nirhist.queries.workspace import Workspace


class Blamed(NamedTuple):
    field: str
    value: Any
    commit: Commit | None
    """None if it was set before a shallow clone begins."""


class Blame(NamedTuple):
    kind: str
    name: str
    fields: list[Blamed]


def blame(workspace: Workspace, name: str, at: str, kind: str | None) -> list[Blame]:
    lives = Lives(workspace, at)
    answers = []
    for life, entry, _ in last_forms(lives, workspace.table(lives.point), name, kind):
        values = entry._asdict()
        set_by: dict[str, Commit | None] = {}
        for before, after, commit in _steps_back(lives, life):
            for field, value in after._asdict().items():
                # On a merged branch the last change of a field may not be the one that won.
                if value == values[field] and (before is None or getattr(before, field) != value):
                    set_by.setdefault(field, commit)
        answers.append(Blame(*life.key, [Blamed(f, value, set_by.get(f)) for f, value in values.items()]))
    return answers


def _steps_back(lives: Lives, life: Life) -> Iterator[tuple[Entry | None, Entry, Commit | None]]:
    """Each form that the entry took, newest first, with the one before it."""
    todo = life.own(lives.past)
    while todo:
        recorded = todo.pop()
        event = recorded.event
        if (after := life.entry_after(event)) is None:
            continue
        before = min(event.before, key=lambda old: len(changed_fields(old, after or old)), default=None)
        yield before, after, event.commit
        if before and before.name != after.name:
            life = lives.around((before.kind, before.name), recorded)
            todo = [earlier for earlier in life.own(lives.past) if earlier.revision < recorded.revision]
