"""What a change amounts to: which others follow from it, and what it does to sources and slots."""

from __future__ import annotations

import re

from nirhist.model import Event, Intrinsic

_LINE_BREAK = re.compile(r"(?<!\n)\n(?!\n) *")
_BRACED = re.compile(r"\b(?:src(?:\[\])?\s*=|[Ss]ources?(?: are)?:)\s*[{[]([^]}]*)[]}]")
_NUMBERED = re.compile(r"(?:\b[Ss]ource |\bsrc\[?|(?<!\S))(\d\d?)\]?\s?[:.=] +")


def follows_from(change: Event, cause: Event) -> bool:
    """Whether an intrinsic changed because an index that it had was renamed, split or removed."""
    if cause.kind != "index" or cause.type in ("add", "change") or change.type != "change":
        return False
    was, now = change.fields.get("indices", ((), ()))
    return any(name in was and name not in now for name in cause.old)


def moved_slots(event: Event) -> dict[str, tuple[int, int]]:
    """The indices that an intrinsic keeps, but in another `const_index` slot."""
    was, now = event.fields.get("indices", ((), ()))
    kept = {name: (was.index(name), now.index(name)) for name in was if name in now}
    return {name: slots for name, slots in kept.items() if slots[0] != slots[1]}


def breaks_calls(event: Event) -> bool:
    """Whether the builder changes by more than gaining an index."""
    was, now = (set((builder or "").rstrip(")").split(", ")) for builder in event.fields.get("builder", ("", "")))
    return bool(was - now) or any(parameter[:1] != "." for parameter in now - was)


def source_names(intrinsic: Intrinsic) -> list[str] | None:
    """The names that the comment gives to the sources, if it gives one to each."""
    doc = _LINE_BREAK.sub(" ", intrinsic.doc or "")
    candidates = [listed.split(",") for listed in _BRACED.findall(doc)]
    _, *numbered = _NUMBERED.split(doc)
    if numbered[::2] == [str(number) for number in range(len(numbered) // 2)]:
        candidates.append([re.split(r"[.,;(\n]| - ", text)[0] for text in numbered[1::2]])
    for names in candidates:
        if len(names) == len(intrinsic.srcs) and names and all(map(str.strip, names)):
            return [name.strip(" -") for name in names]
    return None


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


def source_notes(event: Event) -> list[str]:
    """How named sources moved. The list of sizes alone cannot tell an insertion from an append."""
    if not {"srcs", "doc"} & event.fields.keys() or event.kind != "intrinsic":
        return []
    was, now = (source_names(e) for e in (*event.before, *event.after) if isinstance(e, Intrinsic))
    if was is None or now is None or was == now:
        return []
    if sorted(was) == sorted(now):
        return [f"reordered: {', '.join(was)} -> {', '.join(now)}"]
    if len(was) < len(now) and [name for name in now if name in was] == was:
        return [f"{name} inserted at {slot}" for slot, name in enumerate(now) if name not in was]
    if len(was) > len(now) and [name for name in was if name in now] == now:
        return [f"{name} removed from {slot}" for slot, name in enumerate(was) if name not in now]
    return [f"{', '.join(was)} -> {', '.join(now)}"]
