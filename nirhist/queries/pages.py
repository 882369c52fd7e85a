"""`show`: everything that is known about one entry."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from nirhist.errors import InputError, NotFoundError
from nirhist.kinds import KINDS, Constant, Declared, Entry, Field, Function, Index, Macro, Type
from nirhist.model import EMPTY_TABLE, Event, Place, Table
from nirhist.queries.lifetimes import Lifetime, NameHistory, Namesake
from nirhist.queries.sources import Sources
from nirhist.store.reading import Recorded
from nirhist.store.rewrites import Lesson
from nirhist.store.tables import table_at
from nirhist.wording import fate_and_commit


class Page(NamedTuple):
    entry: Entry
    """For one that is gone, as it last was."""
    place: Place | None = None
    section_doc: str | None = None
    """The comment on the part of the file that it stands in, which may not be about it."""
    born: Event | None = None
    named: Event | None = None
    """The event that gave it this name, if it was born with another."""
    gone: Event | None = None
    use_instead: list[str] = []  # noqa: RUF012
    namesakes: Sequence[Namesake] = ()
    source_names: list[str] | None = None
    indices: Sequence[Index] = ()
    carriers: Sequence[str] = ()
    """For an index: the intrinsics that have it."""
    evaluation: str | None = None
    """Whether `eval` can run it, in words."""
    steps: Sequence[Event] = ()
    """The events that lead on from `gone` to `use_instead`, oldest first."""
    successors: Sequence[Entry] = ()
    """For a declaration: the entries of `use_instead`."""
    members: Sequence[Field | Constant] = ()
    helper: Function | Macro | None = None
    """The hand-written `nir_NAME`."""
    defaults: Mapping[str, str] | None = None
    """What the builder puts in the indices that are left out, where that is not 0. None if no header was read."""
    lessons: Sequence[Lesson] = ()
    """How upstream rewrote its users, oldest first."""


def last_forms(history: NameHistory, name: str, kind: str | None) -> list[tuple[Lifetime, Entry, Recorded | None]]:
    """Each entry that `name` means, with its end if it has met one. Those yet to come are left out."""
    keys = history.find(name, kind)
    table = history.entries(keys)
    found = []
    for lifetime in map(history.current, keys):
        entry = table.get(lifetime.key)
        death = None if entry else lifetime.death(history.past)
        if entry := entry or (death and lifetime.entry_before(death.event)):
            found.append((lifetime, entry, death))
    if not found:
        raise history.absence(name, keys[0])
    return found


def only_entry(history: NameHistory, name: str, kind: str | None) -> tuple[str, Entry]:
    """The commit, and the one operation that `name` means there."""
    forms = last_forms(history, name, kind)
    living = [entry for _, entry, death in forms if not death]
    living = [entry for entry in living if entry.kind != "index"] or living
    if len(living) > 1:
        listed = ", ".join(f"{entry.kind}:{entry.name}" for entry in living[:6])
        raise InputError(f"{name} means more than one entry: {listed}. Name one of them.")
    if not living and (death := forms[0][2]) and (commit := death.event.commit):
        raise NotFoundError(f"{name} was {fate_and_commit(death.event)}. Try --at {commit.id[:11]}^.")
    return history.point.commit, living[0]


def show(history: NameHistory, name: str, kind: str | None) -> list[Page]:
    """What exists comes first, and then what went last."""
    forms = sorted(last_forms(history, name, kind), key=lambda form: -form[2].revision if form[2] else -inf)
    related = {other for _, entry, _ in forms for other in KINDS[entry.kind].details_from}
    table = history.workspace.table(history.point, related) if related else EMPTY_TABLE
    sources = Sources(history.workspace, history.point)
    return [page(history, table, *form, sources) for form in forms]


def page(
    history: NameHistory, table: Table, lifetime: Lifetime, entry: Entry, death: Recorded | None, sources: Sources
) -> Page:
    """`table` has at least the kinds that the entry's details come from."""
    births = sorted(_births(history, lifetime), key=lambda birth: birth.revision)
    named = lifetime.birth(history.past)
    details = KINDS[entry.kind].details(entry, table)
    if death:
        details |= sources.describe_gone(entry) | _aftermath(history, entry, death)
    else:
        details = sources.describe(entry, details)
    return Page(
        entry,
        born=births[0].event if births else None,
        named=named.event if named and named.event.type != "add" else None,
        namesakes=list(history.namesakes(lifetime)),
    )._replace(**details)


def _aftermath(history: NameHistory, entry: Entry, death: Recorded) -> dict[str, Any]:
    keys, steps = history.successors(death)
    details: dict[str, Any] = {
        "gone": death.event,
        "steps": steps,
        "use_instead": [name if kind == entry.kind else f"{kind}:{name}" for kind, name in keys],
    }
    if isinstance(entry, Declared) and keys:
        table = history.entries(keys)
        details["successors"] = [found for key in keys if (found := table.get(key))]
    if isinstance(entry, Type):  # its members went with it
        kind, last = KINDS[entry.kind], history.workspace.graph.parents[death.revision][0]
        details |= kind.details(entry, table_at(history.workspace.store, last, kind.details_from))
    return details


def _births(history: NameHistory, lifetime: Lifetime) -> Iterator[Recorded]:
    for relative in history.lineage(lifetime, sides=("before",)):
        if (birth := relative.birth(history.past)) and birth.event.type == "add":
            yield birth
