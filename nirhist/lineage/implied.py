"""Events that others imply: members go along with their type, and signatures respell a renamed one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from nirhist.kinds import KINDS, Entry
from nirhist.model import Event, Key, with_fields


def without_implied(events: Sequence[Event]) -> tuple[list[Event], dict[tuple[str, Key], list[Event]]]:
    """The events that tell something new, with only their own differences. And the rest, by their cause."""
    births = {event.key: event for event in events if event.type == "add"}
    fates = {event.key: event for event in events if event.type != "add"}
    renames = {key: event.after[0].name for key, event in fates.items() if event.type == "rename"}
    rest, implied = [], defaultdict(list)
    for event in events:
        entry = (event.before or event.after)[0]
        holder = KINDS[event.kind].holder(entry)
        holders_event = (births if event.type == "add" else fates).get(holder) if holder else None
        if holders_event and _goes_along(event, holders_event):
            implied[holders_event.type, holders_event.key].append(event)
        elif cause := _respelling(event, renames):
            own = _less_respelling(event, renames, holders_event)
            if own is None:
                implied["rename", cause].append(event)
            else:
                rest.append(own)
        else:
            rest.append(event)
    return rest, implied


def _goes_along(member: Event, holder: Event) -> bool:
    if member.type == "change":
        return member.fields == {"header": holder.fields.get("header")}
    if member.type == "remove":
        return holder.type in ("remove", "replace")
    return member.type == holder.type == "add"


def _respelling(event: Event, renames: Mapping[Key, str]) -> Key | None:
    """The renamed entry that its old form names."""
    if not renames or len(event.before) != 1 or len(event.after) != 1:
        return None
    kind, old = KINDS[event.kind], event.before[0]
    named = [kind.holder(old), *sorted(kind.refers_to(old))]
    cause = next((key for key in named if key in renames), None)
    return cause if cause and kind.respelled(old, renames) != old else None


def _less_respelling(event: Event, renames: Mapping[Key, str], holders_event: Event | None) -> Event | None:
    """None if nothing else changed."""
    (old,), (new,) = event.before, event.after
    expected: Entry = KINDS[event.kind].respelled(old, renames)
    if holders_event and "header" in holders_event.fields:
        expected = with_fields(expected, header=holders_event.fields["header"][1])
    if new.doc == old.doc:
        expected = with_fields(expected, doc=old.doc)
    return None if expected == new else event._replace(before=(with_fields(expected, name=old.name),))
