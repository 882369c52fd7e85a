"""A name that one commit frees and uses again, which the exact difference can only call a change."""

from collections.abc import Sequence

from nirhist.kinds import KINDS
from nirhist.model import Event

_CONFIDENCE = 0.8


def with_reuse(events: Sequence[Event]) -> list[Event]:
    """Where a helper gets other parameters and a longer name gets its old ones, it is renamed and the name is new."""
    result = list(events)
    for change in events:
        kind = KINDS[change.kind]
        if change.type != "change" or not kind.is_helper:
            continue
        (old,), (new,) = change.before, change.after
        was, now = kind.call(old), kind.call(new)
        if was is None or now is None or len(was.parameters) == len(now.parameters):
            continue
        longer = [e for e in result if (e.type, e.kind) == ("add", change.kind) and e.new[0].startswith(old.name)]
        keepers = [event for event in longer if event.new != change.new and kind.similarity(old, event.after[0]) == 1]
        if len(keepers) == 1:
            reason = f"{keepers[0].new[0]} has the parameters that {old.name} had, and {old.name} now has others"
            rename = Event(change.kind, "rename", (old,), keepers[0].after, (), _CONFIDENCE, (reason,))
            result = [event for event in result if event is not change and event is not keepers[0]]
            result += [rename, Event(change.kind, "add", after=(new,))]
    return result
