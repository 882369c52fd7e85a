"""What the pages of names say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from nirhist.kinds import KINDS, Entry
from nirhist.model import Commit, Event, Key
from nirhist.queries.blame import last_set
from nirhist.queries.lifetimes import Lifetime
from nirhist.queries.pages import Page, page
from nirhist.queries.sources import Sources
from nirhist.site.family import Axis, Family, family
from nirhist.site.history import WholeHistory
from nirhist.site.labels import label_of
from nirhist.store.reading import Recorded

Timeline = list[tuple[int, Commit, list[Event]]]
"""Revisions, newest first."""


class Member(NamedTuple):
    """A field or an enumerator, which lives on its type's page."""

    entry: Entry
    born: Event | None
    gone: Event | None
    use_instead: list[Key]
    steps: list[Event]


class Biography(NamedTuple):
    page: Page
    timeline: Timeline
    last_changed: dict[str, Commit]
    """By the label of a fact."""
    use_instead: list[Key]


class Name(NamedTuple):
    key: Key
    entries: list[Biography]
    """Those that have borne it, newest first."""
    family: Family | None
    members: list[Member]


class Form(NamedTuple):
    """An entry as it is, or last was."""

    lifetime: Lifetime
    entry: Entry
    death: Recorded | None


class Names:
    def __init__(self, history: WholeHistory, axis: Axis) -> None:
        self._history, self._axis = history, axis
        self._sources = Sources(history.workspace, history.point)
        forms = ((key, list(self._forms(key))) for key in history.keys())  # noqa: SIM118
        self.forms = {key: found for key, found in forms if found}
        """For each name, oldest first."""
        holders = ((key, KINDS[key[0]].holder(found[-1].entry)) for key, found in self.forms.items())
        self.holders = {key: holder for key, holder in holders if holder and holder in self.forms}
        self._members: dict[Key, list[Key]] = defaultdict(list)
        for key, holder in self.holders.items():
            self._members[holder].append(key)

    def pages(self) -> Iterator[Name]:
        for key, forms in self.forms.items():
            if key not in self.holders:
                entries = [self._biography(form, is_newest=form is forms[-1]) for form in reversed(forms)]
                lifetimes = [form.lifetime for form in forms]
                picture = family(self._history, lifetimes, self._axis) if lifetimes[0].events else None
                yield Name(key, entries, picture, self._members_of(key, entries[0].page))

    def _forms(self, key: Key) -> Iterator[Form]:
        history = self._history
        for lifetime in history.of(key):
            standing = history.table.get(key) if lifetime is history.current(key) else None
            death = None if standing else lifetime.death(history.past)
            if entry := standing or (death and lifetime.entry_before(death.event)):
                yield Form(lifetime, entry, death)

    def _biography(self, form: Form, is_newest: bool) -> Biography:
        history, (lifetime, entry, death) = self._history, form
        members = self._members[lifetime.key] if is_newest else ()
        of_members = (recorded for member in members for recorded in history.events_naming(member))
        timeline = _timeline([*lifetime.events, *history.consequences(lifetime.events), *of_members])
        last_changed: dict[str, Commit] = {}
        for field, commit in last_set(history, lifetime, entry).items():
            if commit:
                last_changed.setdefault(label_of(entry.kind, field), commit)
        facts = page(history, history.table, *form, self._sources)
        return Biography(facts, timeline, last_changed, history.successors(death)[0] if death else [])

    def _members_of(self, holder: Key, newest: Page) -> list[Member]:
        """In the header's order, and then those that went before their type did."""
        history = self._history
        order = {(member.kind, member.name): position for position, member in enumerate(newest.members)}
        members = []
        for key in sorted(self._members[holder], key=lambda key: order.get(key, len(order))):
            lifetime, entry, death = self.forms[key][-1]
            birth = lifetime.birth(history.past)
            successors, steps = history.successors(death) if death else ([], [])
            members.append(Member(entry, birth and birth.event, death and death.event, successors, steps))
        return members


def _timeline(recorded: Iterable[Recorded]) -> Timeline:
    timeline = []
    for revision, group in groupby(sorted(dict.fromkeys(recorded), key=lambda r: -r.revision), lambda r: r.revision):
        events = [event for _, event in group]
        if commit := events[0].commit:
            timeline.append((revision, commit, events))
    return timeline
