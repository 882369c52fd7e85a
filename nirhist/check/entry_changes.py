"""What a change of a table entry does to the code that uses it."""

from nirhist.kinds.intrinsic import Intrinsic, source_names
from nirhist.kinds.signature import Signature
from nirhist.model import Event


def breaks_calls(event: Event) -> bool:
    """Whether the builder changes by more than gaining an index."""
    if "builder" not in event.fields:
        return False
    was, now = map(Signature.of_builder, event.fields["builder"])
    if was is None or now is None:
        return True
    keeps_indices = set(was.designators) <= set(now.designators)
    return (was.function, was.parameters) != (now.function, now.parameters) or not keeps_indices


def moved_sources(event: Event) -> set[int]:
    """The slots that an intrinsic's sources leave for others, by their names or else by their sizes."""
    if event.kind != "intrinsic" or not {"srcs", "doc"} & event.fields.keys():
        return set()
    old, new = (entry for entry in (*event.before, *event.after) if isinstance(entry, Intrinsic))
    was, now = source_names(old) or [], source_names(new) or []
    if moved := {slot for slot, name in enumerate(was) if name in now and now[slot : slot + 1] != [name]}:
        return moved
    if sorted(old.srcs) == sorted(new.srcs):
        return {slot for slot, size in enumerate(old.srcs) if size != new.srcs[slot]}
    return set()


def lost_indices(event: Event) -> set[str]:
    was, now = event.fields.get("indices", ((), ()))
    return set(was) - set(now)
