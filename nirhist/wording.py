"""Events and commits in words, for findings, the terminal, release notes and the site alike."""

from collections.abc import Iterator
from math import prod

from nirhist.kinds import KINDS, Entry
from nirhist.model import EVENT_TYPES, Commit, Event

PAST_TENSE = {type_: type_.removesuffix("e") + "ed" for type_ in EVENT_TYPES} | {"split": "split"}
_TOWARD = {"rename": "to", "split": "into", "merge": "into", "replace": "by", "remove": ""}


def summary(entry: Entry) -> str:
    return KINDS[entry.kind].summary(entry)


def prototype(entry: Entry) -> str:
    return KINDS[entry.kind].prototype(entry)


def dated(commit: Commit) -> str:
    return f"{commit.id[:11]} ({', '.join(filter(None, [commit.landed, commit.release]))})"


def fate(event: Event) -> str:
    """What became of the old names."""
    return f"{PAST_TENSE[event.type]} {_TOWARD[event.type]} {', '.join(event.new)}".rstrip()


def inferred(*steps: Event) -> str:
    """To put after what rests on these events."""
    confidence = prod(step.confidence or 1 for step in steps)
    return f" (inferred, {confidence:.2f})" if confidence < 1 else ""


def fate_and_commit(event: Event) -> str:
    return f"{fate(event)} in {dated(event.commit)}" if event.commit else fate(event)


def transition(event: Event) -> str:
    if event.type in ("add", "remove", "change"):
        return event.key[1]
    return f"{', '.join(event.old)} -> {', '.join(event.new)}"


def field_changes(event: Event) -> Iterator[str]:
    """One line to a field, leaving out what the others imply."""
    for field in event.fields:
        yield from KINDS[event.kind].field_change(field, event.before[0], event.after[0])
    if event.witness:
        yield f"witness: {event.witness.summary}"
    yield from (f"sources: {note}" for note in change_notes(event))


def change_notes(event: Event) -> list[str]:
    if len(event.before) == len(event.after) == 1:
        return KINDS[event.kind].change_notes(event.before[0], event.after[0])
    return []
