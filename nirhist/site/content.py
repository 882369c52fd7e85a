"""What the site's pages say, gathered from history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from nirhist.model import Commit, Event, Key, release_order
from nirhist.queries.lifetimes import Lifetime, NameHistory
from nirhist.queries.log import consequences
from nirhist.queries.pages import Page, page
from nirhist.queries.sources import Sources
from nirhist.site.family import Axis, Family, family
from nirhist.site.growth import Growth, by_vendor, growth
from nirhist.store.reading import Recorded
from nirhist.store.tables import table_at

UNRELEASED = "unreleased"

Timeline = list[tuple[Commit, list[Event]]]
"""Newest first."""


class Biography(NamedTuple):
    page: Page
    timeline: Timeline


class Name(NamedTuple):
    key: Key
    entries: list[Biography]
    """Those that have borne it, newest first."""
    family: Family | None


class Release(NamedTuple):
    name: str
    timeline: Timeline

    @property
    def events(self) -> list[Event]:
        return [event for _, events in self.timeline for event in events]


class Content:
    def __init__(self, history: NameHistory) -> None:
        workspace = history.workspace
        self._workspace, self._history = workspace, history
        self._sources = Sources(workspace, self._history.point)
        self.commit, self.table = self._history.point.commit, workspace.table(self._history.point)
        self.notes = workspace.gaps(self._history.past)
        revisions = workspace.store.revisions(self._history.past)
        found: dict[str, list[int]] = {}
        for revision in revisions:
            found.setdefault(revision.commit.release or UNRELEASED, []).append(revision.id)
        self._releases = {name: found[name] for name in sorted(found, key=_unreleased_last)}
        self.indices_ever = {name for kind, name in workspace.store.known_names() if kind == "index"}
        self.axis = Axis(self._releases)
        links = (r.commit.merge_request for r in revisions if r.commit.merge_request)
        projects = Counter(link.rpartition("/merge_requests/")[0] for link in links)
        self.project = max(projects, key=projects.__getitem__, default=None)
        """Where most merge requests are, and so where the commits can be seen."""

    def names(self) -> Iterator[Name]:
        for key in sorted(self._workspace.store.known_names()):
            lifetimes = [
                lifetime
                for lifetime in self._history.of(key)
                if lifetime.own(self._history.past) or self.table.get(key)
            ]
            if entries := [found for lifetime in reversed(lifetimes) if (found := self._biography(lifetime))]:
                yield Name(key, entries, family(self._history, lifetimes, self.axis) if lifetimes[0].events else None)

    def _biography(self, lifetime: Lifetime) -> Biography | None:
        history = self._history
        standing = self.table.get(lifetime.key) if lifetime is history.current(lifetime.key) else None
        death = None if standing else lifetime.death(history.past)
        entry = standing or (death and lifetime.entry_before(death.event))
        if not entry:
            return None
        timeline = _timeline([*lifetime.events, *consequences(self._workspace, lifetime.events)])
        return Biography(page(history, self.table, lifetime, entry, death, self._sources), timeline)

    def releases(self) -> list[Release]:
        """Oldest first."""
        events_in = self._workspace.store.events_in
        return [Release(name, _timeline(events_in(revisions))) for name, revisions in self._releases.items()]

    def growth(self) -> Growth:
        store = self._workspace.store
        return growth({name: by_vendor(table_at(store, revisions[-1])) for name, revisions in self._releases.items()})


def _unreleased_last(release: str) -> tuple[bool, list[int]]:
    return (True, []) if release == UNRELEASED else (False, release_order(release))


def _timeline(recorded: Iterable[Recorded]) -> Timeline:
    events = (event for _, event in sorted(dict.fromkeys(recorded), key=lambda item: -item.revision))
    return [(commit, list(group)) for commit, group in groupby(events, lambda event: event.commit) if commit]
