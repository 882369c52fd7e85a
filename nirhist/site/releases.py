"""What the pages of releases say. They are made from `diff`, so they tell the net change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nirhist.errors import UnreadableError
from nirhist.kinds import KINDS
from nirhist.lineage.order import in_order
from nirhist.model import Commit, Event, Key, release_order
from nirhist.queries.diff import diff
from nirhist.queries.names import ALL
from nirhist.queries.workspace import Point
from nirhist.render.grouping import Group, grouped_events
from nirhist.site.history import WholeHistory
from nirhist.store.reading import Revision
from nirhist.store.tables import table_at
from nirhist.wording import change_notes

UNRELEASED = "unreleased"

SILENT, GONE, SIGNATURE, MEANING, ADDED, MINOR = "silent", "upgrading", "signatures", "meaning", "added", "minor"
"""How much an event matters to code that uses the entry. Each is also the anchor of its section."""

_BREAKING = (SILENT, GONE, SIGNATURE)
_MINOR_FIELDS = {"doc", "header", "builder", "sysval", "parameters"}


class Release(NamedTuple):
    name: str
    revisions: list[Revision]
    end: Point
    is_finished: bool


class Changes(NamedTuple):
    """The net change between two releases."""

    events: list[Event]
    sections: Mapping[str, list[Group]]
    problem: str | None = None


def revisions_by_release(revisions: Sequence[Revision]) -> dict[str, list[Revision]]:
    """Oldest first."""
    found = defaultdict(list)
    for revision in revisions:
        found[revision.commit.release or UNRELEASED].append(revision)
    numbered = sorted(found.keys() - {UNRELEASED}, key=release_order)
    return {name: found[name] for name in (*numbered, UNRELEASED) if name in found}


def releases(history: WholeHistory, ends: Mapping[str, Point]) -> list[Release]:
    """`ends` has the commit that each finished release stands for."""
    by_release = revisions_by_release(history.workspace.store.revisions(history.past))
    found = []
    for name, revisions in by_release.items():
        last = (
            history.point if revisions[-1] == history.point.revision else Point(revisions[-1].commit.id, revisions[-1])
        )
        found.append(Release(name, revisions, ends.get(name, last), name in ends))
    return found


def changes(history: WholeHistory, old: Release | None, new: Release, only_breaking: bool = False) -> Changes:
    try:
        events = diff(history.workspace, old.end, new.end, ALL).events if old else _everything(history, new)
    except UnreadableError as error:
        return Changes([], {}, str(error))
    by_name = {event.key: event for event in events if event.type in ("change", "remove")}
    sections = defaultdict(list)
    for group in grouped_events([e for e in events if _impact(e) in _BREAKING] if only_breaking else events):
        for part in _by_commit(group, by_name):
            impact = _impact(part.event)
            if old and impact in (SILENT, SIGNATURE):
                part = part._replace(event=_credited(part.event, impact, history, old.end, new.end))
            sections[impact].append(part)
    kinds = list(KINDS)
    return Changes(events, {k: sorted(v, key=lambda group: kinds.index(group.event.kind)) for k, v in sections.items()})


def _everything(history: WholeHistory, first: Release) -> list[Event]:
    table = table_at(history.workspace.store, first.end.revision.id, KINDS)
    return in_order(Event(entry.kind, "add", after=(entry,)) for entry in table.entries())


def _by_commit(group: Group, by_name: Mapping[Key, Event]) -> Iterator[Group]:
    """Entries that changed alike share a row only if one commit did it."""
    if len(group.names) == 1:
        yield group
        return
    names: dict[Commit | None, list[str]] = defaultdict(list)
    for name in group.names:
        names[by_name[group.event.kind, name].commit].append(name)
    for commit, listed in names.items():
        yield group._replace(event=group.event._replace(commit=commit), names=listed)


def _credited(change: Event, impact: str, history: WholeHistory, start: Point, end: Point) -> Event:
    """To the latest commit that did the harm, where later ones only touched the entry."""
    for revision, step in reversed(history.events_naming(change.key)):
        is_between = start.revision.id < revision <= end.revision.id
        if is_between and step.type == "change" and _impact(step) == impact:
            return change._replace(commit=step.commit)
    return change


def _impact(event: Event) -> str:
    if event.type != "change":
        return ADDED if event.type == "add" else GONE
    kind, (old,), (new,) = KINDS[event.kind], event.before, event.after
    if any(note.startswith("reordered") for note in change_notes(event)):
        return SILENT
    was, now = (
        [parameter.type for parameter in call.parameters] if (call := kind.call(e)) else None for e in (old, new)
    )
    breaks_calls = was is not None and was != now
    if breaks_calls or not {*kind.signature_fields}.isdisjoint(event.fields.keys() - _MINOR_FIELDS - kind.advisory):
        return SIGNATURE
    return MINOR if event.fields.keys() <= _MINOR_FIELDS else MEANING
