"""`log`: events, newest first."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from nirhist.errors import InputError
from nirhist.kinds import KINDS
from nirhist.lineage.consequences import cause_of, causes_among
from nirhist.lineage.implied import without_implied
from nirhist.model import Event
from nirhist.queries.lifetimes import NameHistory, Namesake
from nirhist.queries.names import kinds_of
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.reading import Recorded

_REFERRED_TO = ("index", "type")


class Log(NamedTuple):
    commit: str
    events: list[Event]
    namesakes: list[Namesake]
    notes: list[str]


class LogFilter(NamedTuple):
    kind: str | None = None
    types: Collection[str] = ()
    fields: Collection[str] = ()
    limit: int | None = None


def split_range(text: str) -> tuple[str, str]:
    start, dots, end = text.partition("..")
    if not dots or end.startswith("."):
        raise InputError(f"{text} is no range. Write it as A..B, for the commits that B has and A lacks.")
    return start or "HEAD", end or "HEAD"


def log(history: NameHistory, name: str | None, ends: Sequence[Point], wanted: LogFilter) -> Log:
    """`ends` are those of a range, if one is wanted."""
    workspace = history.workspace
    scope = history.scope if name else history.past
    if ends:
        start, end = (workspace.graph.ancestors([point.revision.id]) for point in ends)
        scope = end - start
    namesakes: list[Namesake] = []
    notes = workspace.gaps(scope, kinds_of(wanted.kind))
    if name is None:
        recorded = workspace.store.events_in(scope, kinds_of(wanted.kind))
    else:
        chosen = [history.current(key) for key in history.find(name, wanted.kind)]
        if not any(lifetime.events for lifetime in chosen) and not workspace.store.boundaries():
            raise history.absence(name, chosen[0].key)
        relatives = [relative for lifetime in chosen for relative in history.lineage(lifetime)]
        namesakes = [other for lifetime in chosen for other in history.namesakes(lifetime)]
        for type_ in (lifetime.key[1] for lifetime in chosen[:1] if lifetime.key[0] == "type"):
            if workspace.store.names_like([f"{type_}.*"]):
                notes.append(f"Its fields have histories of their own. See `nirhist log '{type_}.*'`.")
        own = dict.fromkeys(r for lifetime in relatives for r in lifetime.events if r.revision in scope)
        recorded = list(dict.fromkeys([*own, *consequences(workspace, own)]))
    events = [
        event
        for _, event in sorted(recorded, key=lambda item: -item.revision)
        if (not wanted.types or event.type in wanted.types)
        and (not wanted.fields or any(field in event.fields for field in wanted.fields))
    ]
    return Log(history.point.commit, events[: wanted.limit], namesakes, notes)


def consequences(workspace: Workspace, recorded: Iterable[Recorded]) -> list[Recorded]:
    """The changes of other entries that follow from these events, as an intrinsic's does from an index's rename."""
    found = []
    for revision, event in recorded:
        if event.kind in _REFERRED_TO and (causes := causes_among([event])):
            beside = workspace.store.events_in([revision], kinds_of(KINDS[event.kind].group))
            # Other types' events are not shown, so what follows from them too is no mere consequence.
            alone = [event, *(other.event for other in beside if other.event.kind != event.kind)]
            rest, implied = without_implied(alone)
            following = {*implied.get((event.type, event.key), ()), *(e for e in rest if cause_of(e, causes))}
            found += [other for other in beside if other.event in following]
    return found
