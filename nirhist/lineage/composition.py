"""Many commits' lineage composed into the net events between two tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod

from nirhist.kinds import Entry
from nirhist.lineage.order import in_order
from nirhist.lineage.replay import reverse
from nirhist.model import Event, Key, Table, signature


def _key(entry: Entry) -> Key:
    return entry.kind, entry.name


class _Trail:
    """Where the entries of the first table have got to."""

    def __init__(self, start: Table) -> None:
        self.carries: dict[Key, set[Key]] = {key: {key} for key in map(_key, start.entries())}
        """For each name in use, the first table's entries that live on under it."""
        self.stands_for: dict[Key, set[Key]] = {}
        """And those that it replaced."""
        self.steps: dict[Key, list[Event]] = defaultdict(list)
        self.undone: dict[Key, list[Event]] = defaultdict(list)
        """The replacements that were gone back over, by their successor."""
        self.births: dict[Key, Event] = {}
        self._dormant: dict[Key, tuple[Entry, set[Key]]] = {}

    def advance(self, events: Sequence[Event]) -> None:
        leaving = [(event, *self._leave(event)) for event in events]
        for event, carried, replaced in leaving:
            for origin in carried | replaced:
                self.steps[origin].append(event)
            for key in event.replacements:
                self.stands_for.setdefault(key, set()).update(carried | replaced)
            for entry in event.after:
                self.births[_key(entry)] = event
                self.carries.setdefault(_key(entry), set()).update(carried | self._returning(entry))
                self.stands_for.setdefault(_key(entry), set()).update(replaced)

    def retreat(self, events: Sequence[Event]) -> None:
        """Undoes a commit. What was replaced comes back, and stands for its successors should they go."""
        self.advance([*map(reverse, events)])
        for event in events:
            origins = {origin for key in event.replacements for origin in self.carries.get(key, ())}
            self.stands_for.setdefault(event.key, set()).update(origins)
            for origin in origins:
                self.undone[origin].append(event)

    def _leave(self, event: Event) -> tuple[set[Key], set[Key]]:
        carried: set[Key] = set()
        replaced: set[Key] = set()
        for entry in event.before:
            origins = self.carries.pop(_key(entry), set())
            carried |= origins
            replaced |= self.stands_for.pop(_key(entry), set())
            if not event.after:
                self._dormant[_key(entry)] = entry, origins
        return carried, replaced

    def _returning(self, entry: Entry) -> set[Key]:
        former, origins = self._dormant.pop(_key(entry), (entry, set()))
        return origins if signature(former) == signature(entry) else set()


def compose(
    start: Table, end: Table, undone: Iterable[Sequence[Event]], done: Iterable[Sequence[Event]]
) -> list[Event]:
    """The way from `start` to `end` leads back over some commits and then on over others. `change` is left out."""
    trail = _Trail(start)
    for events in undone:
        trail.retreat(events)
    for events in done:
        trail.advance(events)
    successors, stand_ins = (_by_origin(holders, end) for holders in (trail.carries, trail.stands_for))
    inherited = {key for keys in successors.values() for key in keys}
    for old in start.entries():
        key = _key(old)
        if (
            key not in successors
            and key not in inherited
            and (new := end.get(key))
            and signature(new) == signature(old)
        ):
            successors[key] = (key,)
            inherited.add(key)

    groups: dict[tuple[Key, ...], list[Entry]] = defaultdict(list)
    events = []
    for old in start.entries():
        if _key(old) in successors:
            groups[successors[_key(old)]].append(old)
        else:
            instead = stand_ins.get(_key(old), ())
            event = Event(old.kind, "replace" if instead else "remove", (old,), replacements=instead)
            events.append(_explained(event, trail))
    for keys, before in groups.items():
        events += _continued(tuple(sorted(before)), tuple(filter(None, map(end.get, keys))), trail)
    for new in end.entries():
        if _key(new) not in inherited:
            birth = trail.births.get(_key(new))
            events.append(Event(new.kind, "add", after=(new,), commit=birth.commit if birth else None))
    return in_order(events)


def _by_origin(holders: dict[Key, set[Key]], end: Table) -> dict[Key, tuple[Key, ...]]:
    found = defaultdict(list)
    for key, origins in holders.items():
        if end.get(key):
            for origin in origins:
                found[origin].append(key)
    return {origin: tuple(sorted(keys)) for origin, keys in found.items()}


def _continued(before: tuple[Entry, ...], after: tuple[Entry, ...], trail: _Trail) -> Iterator[Event]:
    kind = before[0].kind
    if len(after) > 1:
        yield from (_explained(Event(kind, "split", (old,), after), trail) for old in before)
    elif len(before) > 1 or before[0].name != after[0].name:
        yield _explained(Event(kind, "merge" if len(before) > 1 else "rename", before, after), trail)
    elif before != after:
        yield Event(kind, "change", before, after)


def _explained(event: Event, trail: _Trail) -> Event:
    """Credited to the commit that took the old name away, with the evidence of every step."""
    steps = list(dict.fromkeys(step for old in event.before for step in trail.steps.get(_key(old), ())))
    event = event._replace(commit=steps[0].commit if steps else None)
    if event.type == "remove":
        return event
    if event.type == "replace":
        steps += dict.fromkeys(step for old in event.before for step in trail.undone.get(_key(old), ()))
    evidence = [reason for step in steps for reason in step.evidence]
    # Steps of one commit stand side by side, and do not weaken each other.
    confidences = {step.commit: step.confidence for step in steps if step.confidence}.values()
    if len(steps) > 1:
        evidence[:0] = [
            f"{step.type} of {', '.join(step.old)} to {', '.join(step.new) or 'nothing'} in {step.commit.id[:11]}"
            for step in steps
            if step.commit
        ]
    return event._replace(confidence=round(prod(confidences), 2), evidence=tuple(evidence))
