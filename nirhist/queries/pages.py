"""`show`: everything that is known about one entry."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nirhist.errors import InputError, NotFoundError
from nirhist.extract.sections import Sections
from nirhist.kinds import KINDS, Entry, Index
from nirhist.model import Event, Place, Table, as_source
from nirhist.queries.lifetimes import Lifetime, NameHistory, Namesake
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.reading import Recorded
from nirhist.wording import fate_and_commit


class Page(NamedTuple):
    entry: Entry
    """For one that is gone, as it last was."""
    place: Place | None
    section_doc: str | None
    """The comment on the part of the file that it stands in, which may not be about it."""
    born: Event | None
    named: Event | None
    """The event that gave it this name, if it was born with another."""
    gone: Event | None
    use_instead: list[str]
    namesakes: list[Namesake]
    source_names: list[str] | None = None
    indices: Sequence[Index] = ()
    carriers: Sequence[str] = ()
    """For an index: the intrinsics that have it."""
    evaluation: str | None = None
    """Whether `eval` can run it, in words."""


def last_forms(
    history: NameHistory, table: Table, name: str, kind: str | None
) -> list[tuple[Lifetime, Entry, Recorded | None]]:
    """Each entry that `name` means, with its end if it has met one. Those yet to come are left out."""
    candidates = [history.current(key) for key in history.find(name, kind)]
    found = []
    for lifetime in candidates:
        entry = table.get(lifetime.key)
        death = None if entry else lifetime.death(history.past)
        if entry := entry or (death and lifetime.entry_before(death.event)):
            found.append((lifetime, entry, death))
    if not found:
        raise history.absence(name, candidates[0].key)
    return found


def only_entry(history: NameHistory, name: str, kind: str | None) -> tuple[str, Entry]:
    """The commit, and the one operation that `name` means there."""
    forms = last_forms(history, history.workspace.table(history.point), name, kind)
    living = [entry for _, entry, death in forms if not death]
    living = [entry for entry in living if entry.kind != "index"] or living
    if len(living) > 1:
        listed = ", ".join(f"{entry.kind}:{entry.name}" for entry in living[:6])
        raise InputError(f"{name} means more than one entry: {listed}. Name one of them.")
    if not living and (death := forms[0][2]) and (commit := death.event.commit):
        raise NotFoundError(f"{name} was {fate_and_commit(death.event)}. Try --at {commit.id[:11]}^.")
    return history.point.commit, living[0]


def show(history: NameHistory, name: str, kind: str | None) -> list[Page]:
    table, locator = history.workspace.table(history.point), Locator(history.workspace, history.point)
    return [page(history, table, *found, locator) for found in last_forms(history, table, name, kind)]


class Locator:
    """Finds where an entry is defined at one commit, and in which section."""

    def __init__(self, workspace: Workspace, point: Point) -> None:
        self._workspace, self._files = workspace, point.revision.files
        self._texts: dict[str, str] = {}
        self._sections: dict[str, Sections] = {}

    def place(self, entry: Entry) -> Place | None:
        path = KINDS[entry.kind].file_of(entry, self._files)
        statements = self._workspace.store.statements((entry.kind, entry.name))
        return Place(path, line_of(statements, self._text(path))) if path else None

    def section_doc(self, entry: Entry, place: Place | None) -> str | None:
        if place is None or place.line is None:
            return None
        if isinstance(entry, Index) and not place.path.endswith(".py"):
            return None  # a header only uses indices
        if place.path not in self._sections:
            self._sections[place.path] = Sections(place.path, self._text(place.path))
        comment = self._sections[place.path].comment_at(place.line)
        return None if comment == entry.doc else comment

    def _text(self, path: str) -> str:
        if self._workspace.database_only:
            return ""
        if path not in self._texts:
            self._texts[path] = as_source(self._workspace.repository.run("cat-file", "blob", self._files[path]))
        return self._texts[path]


def page(
    history: NameHistory,
    table: Table,
    lifetime: Lifetime,
    entry: Entry,
    death: Recorded | None,
    locator: Locator,
) -> Page:
    births = sorted(_births(history, lifetime), key=lambda birth: birth.revision)
    named = lifetime.birth(history.past)
    successors = history.successors(death) if death else []
    place = None if death else locator.place(entry)
    return Page(
        entry,
        place,
        locator.section_doc(entry, place),
        births[0].event if births else None,
        named.event if named and named.event.type != "add" else None,
        death.event if death else None,
        [name if kind == entry.kind else f"{kind}:{name}" for kind, name in successors],
        list(history.namesakes(lifetime)),
        **KINDS[entry.kind].details(entry, table),
    )


def _births(history: NameHistory, lifetime: Lifetime) -> Iterator[Recorded]:
    for relative in history.lineage(lifetime, sides=("before",)):
        if (birth := relative.birth(history.past)) and birth.event.type == "add":
            yield birth


def line_of(statements: Iterable[str], text: str) -> int | None:
    """Where one of the statements that have ever defined an entry stands in a file."""
    for statement in sorted(statements, key=len, reverse=True):
        if (position := f"\n{text}".find(f"\n{statement}")) >= 0:
            return text.count("\n", 0, position) + 1
    return None
