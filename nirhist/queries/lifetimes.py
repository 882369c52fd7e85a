"""Telling apart the entries that have borne one name, and following one through its renames."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from nirhist import paths
from nirhist.errors import NotFoundError
from nirhist.kinds import KINDS, Entry
from nirhist.model import CONTINUATIONS, Commit, Event, Key, Table, signature
from nirhist.queries.names import known_keys, patterns_for, unknown_name
from nirhist.queries.typed_names import as_number
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.reading import Recorded
from nirhist.wording import dated


class Lifetime(NamedTuple):
    """The events of one entry while it had one name, oldest first."""

    key: Key
    events: list[Recorded]

    def entry_before(self, event: Event) -> Entry | None:
        return _named(self.key, event.before)

    def entry_after(self, event: Event) -> Entry | None:
        return _named(self.key, event.after)

    def own(self, within: set[int]) -> list[Recorded]:
        """Without the events in which something else gave way to it."""
        return [r for r in self.events if r.revision in within and self.key not in r.event.replacements]

    def birth(self, within: set[int]) -> Recorded | None:
        """None if it was there before a shallow clone begins."""
        return next((r for r in self.own(within)[:1] if not self.entry_before(r.event)), None)

    def death(self, within: set[int]) -> Recorded | None:
        return next((r for r in self.own(within)[-1:] if not self.entry_after(r.event)), None)


class Namesake(NamedTuple):
    """Another entry that had, or will have, the same name."""

    kind: str
    name: str
    born: Commit | None
    gone: Commit | None
    at: str
    """A revision that picks it."""


def _named(key: Key, entries: tuple[Entry, ...]) -> Entry | None:
    return next((entry for entry in entries if (entry.kind, entry.name) == key), None)


class NameHistory:
    """History as seen from one commit. If that leads to HEAD, what came after it is in view too."""

    def __init__(self, workspace: Workspace, point: Point, *heads: Point) -> None:
        self.workspace, self._store, self.point = workspace, workspace.store, point
        self.past = self.scope = workspace.graph.ancestors([self.point.revision.id])
        wider = workspace.graph.ancestors(head.revision.id for head in heads)
        if self.point.revision.id in wider:
            self.scope = wider
        self._lifetimes: dict[Key, list[Lifetime]] = {}

    def find(self, typed: str, kind: str | None) -> list[Key]:
        """The names that a user means."""
        if numbered := as_number(typed, kind):
            return [self._numbered(*numbered)]
        found = known_keys(self._store, patterns_for(typed, kind))
        if not found:
            raise NotFoundError(unknown_name(self._store, typed, kind) + self.workspace.depth_hint())
        return found

    def _numbered(self, kind: str, number: int) -> Key:
        """The generated enumerations are sorted by name."""
        where = f"at {self.point.commit[:11]}"
        if (paths.first_present(KINDS[kind].files, self.point.revision.files) or "").endswith(".h"):
            raise NotFoundError(f"the numbers of {kind}s {where} are unknown, as a header defines them. Give a name.")
        names = sorted(self.workspace.table(self.point, [kind]).of(kind))
        if number >= len(names):
            raise NotFoundError(
                f"no {kind} has the number {number} {where}: the last is {len(names) - 1}. "
                "Give the revision that the driver was built from with --at."
            )
        return kind, names[number]

    def absence(self, typed: str, key: Key) -> NotFoundError:
        """For a name that is known, but not in the commit's past."""
        first = next(iter(self.current(key).events or self._store.events_naming(key)), None)
        where = "" if first and first.revision in self.scope else ", on another branch"
        commit = first and first.event.commit
        hint = f"It arrives in {dated(commit)}{where}" if commit else "It is on another branch"
        former = f" Until then it is {', '.join(first.event.old)}." if first and first.event.type == "rename" else ""
        return NotFoundError(
            f"{typed} does not exist at {self.point.commit[:11]}. {hint}: pick that with --at.{former}"
        )

    def of(self, key: Key) -> list[Lifetime]:
        if key not in self._lifetimes:
            self._lifetimes[key] = list(self._split(key))
        return self._lifetimes[key]

    def events_naming(self, key: Key) -> list[Recorded]:
        return self._store.events_naming(key)

    def _split(self, key: Key) -> Iterator[Lifetime]:
        lifetime = Lifetime(key, [])
        last_form: Entry | None = None
        for recorded in self.events_naming(key):
            if recorded.revision not in self.scope:
                continue
            before, after = lifetime.entry_before(recorded.event), lifetime.entry_after(recorded.event)
            if after and last_form and not before and signature(after) != signature(last_form):
                yield lifetime
                lifetime = Lifetime(key, [])
            if before or after:
                last_form = None if after else before
            lifetime.events.append(recorded)
        yield lifetime

    def current(self, key: Key) -> Lifetime:
        """The entry that has the name at the commit, or else had it last, or else will."""
        lifetimes = self.of(key)
        return next((lifetime for lifetime in reversed(lifetimes) if lifetime.own(self.past)), lifetimes[0])

    def around(self, key: Key, recorded: Recorded) -> Lifetime:
        return next(lifetime for lifetime in self.of(key) if recorded in lifetime.events)

    def namesakes(self, lifetime: Lifetime) -> Iterator[Namesake]:
        for other in self.of(lifetime.key):
            if other is not lifetime:
                born, gone = (r and r.event.commit for r in (other.birth(self.scope), other.death(self.scope)))
                at = born.id[:11] if born else f"{gone.id[:11]}^" if gone else "HEAD"
                yield Namesake(*lifetime.key, born, gone, at)

    def lineage(self, lifetime: Lifetime, sides: tuple[str, ...] = ("before", "after")) -> list[Lifetime]:
        """The lifetime itself, those that it came from and those that it went on as."""
        found = {id(lifetime): lifetime}
        for side in sides:
            todo = [lifetime]
            while todo:
                for relative in self._relatives(todo.pop(), side):
                    if id(relative) not in found:
                        found[id(relative)] = relative
                        todo.append(relative)
        return list(found.values())

    def _relatives(self, lifetime: Lifetime, side: str) -> Iterator[Lifetime]:
        for recorded in lifetime.events:
            entries = getattr(recorded.event, side)
            if recorded.event.type in CONTINUATIONS and not _named(lifetime.key, entries):
                yield from (self.around((entry.kind, entry.name), recorded) for entry in entries)

    def successors(self, death: Recorded) -> tuple[list[Key], list[Event]]:
        """What to use at the commit, in place of an entry that is gone by then. And the later steps, oldest first."""
        living: set[Key] = set()
        todo, seen = [death], {death: None}
        while todo:
            recorded = todo.pop()
            for key in recorded.event.successors:
                later = self.around(key, recorded).death(self.past)
                if later is None:
                    living.add(key)
                elif later not in seen:
                    seen[later] = None
                    todo.append(later)
        return sorted(living), [step.event for step in sorted(seen, key=lambda step: step.revision) if step != death]

    def entries(self, keys: Collection[Key]) -> Table:
        """The part of the commit's table that has these."""
        return self.workspace.table(self.point, {kind for kind, _ in keys}, {name for _, name in keys})


def stored_past(workspace: Workspace, commit: str) -> NameHistory | None:
    point = workspace.point(commit)
    return point and NameHistory(workspace, point)
