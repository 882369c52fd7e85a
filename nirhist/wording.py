"""Entries and their fields in words, for the terminal, release notes and the site alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from nirhist.lineage.consequences import moved_slots, source_notes
from nirhist.model import EVENT_TYPES, Commit, Entry, Event, Index, Intrinsic, Opcode

FLAG_MEANINGS = {
    "CAN_ELIMINATE": "may be deleted when its result is unused",
    "CAN_REORDER": "may be moved past other intrinsics",
    "SUBGROUP": "depends on the other lanes of the subgroup",
    "QUADGROUP": "depends only on the lanes of its own quad",
}
DIVERGENCE_MEANINGS = {
    "no_dest": "it has no result",
    "uniform": "the same in every lane",
    "divergent": "may differ between lanes",
    "any_src": "divergent when any source is",
    "unhandled": "the divergence analysis has no case for it",
}
PAST_TENSE = {type_: type_.removesuffix("e") + "ed" for type_ in EVENT_TYPES} | {"split": "split"}
_TOWARD = {"rename": "to", "split": "into", "merge": "into", "replace": "by", "remove": ""}
_CONTEXT_WORDS = 4
# The long matches are stretches in which no line ends.
_LINE_END = re.compile(r"for ?\([^;]*;[^;]*;|//[^\n]*|/\*.*?\*(?=/)|= ?\{[^{}]*\}|; |\{ |\} (?!else)|/ (?<=\*/ )")


def components(count: int) -> str:
    if count < 0:
        return "any number of components"
    return "num_components wide" if count == 0 else "scalar" if count == 1 else f"{count} components"


def result(intrinsic: Intrinsic) -> str:
    if intrinsic.dest is None:
        return "none"
    if intrinsic.bit_size_src is not None:
        return f"{components(intrinsic.dest)}, with the bit size of src{intrinsic.bit_size_src}"
    sizes = " or ".join(map(str, intrinsic.bit_sizes))
    return f"{components(intrinsic.dest)}, {f'{sizes}-bit' if sizes else 'any bit size'}"


def divergence(intrinsic: Intrinsic) -> str:
    class_, rule = intrinsic.divergence or "", intrinsic.divergence_rule or ""
    explained = "; ".join(filter(None, [DIVERGENCE_MEANINGS.get(class_), rule.removeprefix(f"{class_}: ")]))
    return f"{class_}: {explained}"


def operand(type_: str, size: int) -> str:
    return f"{type_}[{size}]" if size else type_


def summary(entry: Entry) -> str:
    """The signature on one line."""
    if isinstance(entry, Index):
        return entry.c_type or ""
    if isinstance(entry, Opcode):
        inputs = ", ".join(map(operand, entry.input_types, entry.input_sizes))
        return f"({inputs}) -> {operand(entry.output_type, entry.output_size)}"
    sizes = [{0: "n", -1: "any"}.get(size, str(size)) for size in (*entry.srcs, entry.dest or 0)]
    returned = "" if entry.dest is None else f" -> {sizes[-1]}"
    return f"({', '.join(sizes[:-1])}){returned}" + (f" [{', '.join(entry.indices)}]" if entry.indices else "")


def shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(str, value))}]"
    return "none" if value is None else " ".join(str(value).split())


def laid_out(code: str) -> str:
    """A folding expression, whose layout is not stored, with one statement to a line."""
    lines, depth = [], 0
    broken = _LINE_END.sub(lambda found: found[0] if len(found[0]) > 2 else f"{found[0]}\n", code)
    for line in filter(None, map(str.strip, broken.split("\n"))):
        lines.append("   " * max(0, depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)


def dated(commit: Commit) -> str:
    return f"{commit.id[:11]} ({', '.join(filter(None, [commit.landed, commit.release]))})"


def fate(event: Event) -> str:
    """What became of the old names."""
    return f"{PAST_TENSE[event.type]} {_TOWARD[event.type]} {', '.join(event.new)}".rstrip()


def fate_and_commit(event: Event) -> str:
    return f"{fate(event)} in {dated(event.commit)}" if event.commit else fate(event)


def transition(event: Event) -> str:
    if event.type in ("add", "remove", "change"):
        return event.key[1]
    return f"{', '.join(event.old)} -> {', '.join(event.new)}"


def field_changes(event: Event) -> Iterator[str]:
    """One line to a field, leaving out what the others imply."""
    fields = event.fields
    for field, (old, new) in fields.items():
        if field == "indices":
            yield f"indices: {_set_change(old, new) or f'{shown(old)} -> {shown(new)}'}"
            if moved := moved_slots(event):
                yield "slots: " + ", ".join(f"{name} {was} -> {now}" for name, (was, now) in moved.items())
        elif field in ("flags", "properties"):
            yield f"{field}: {_set_change(old, new)}"
        elif field in ("doc", "const_expr", "divergence_rule") and old and new:
            yield f"{field}: {_text_change(old, new)}"
        elif field == "builder" and old and new:
            was, now = (f"({', '.join(p for p in re.split(', |[()]', b)[1:-1] if p[:1] != '.')})" for b in (old, new))
            if was != now:
                yield f"builder: {was} -> {now}"
            elif event.type == "change" and old.partition("(")[0] != new.partition("(")[0]:
                yield f"builder: {old.partition('(')[0]} -> {new.partition('(')[0]}"
        elif field != "num_indices" or "indices" not in fields:
            yield f"{field}: {shown(old)} -> {shown(new)}"
    if event.witness:
        yield f"witness: {event.witness.summary}"
    yield from (f"sources: {note}" for note in source_notes(event))


def _set_change(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    return " ".join([*(f"-{x}" for x in old if x not in new), *(f"+{x}" for x in new if x not in old)])


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _text_change(old: str, new: str) -> str:
    """Both texts, less the long stretches that they share at either end."""
    texts = [old.split(), new.split()]
    start = max(0, _shared_start(*texts) - _CONTEXT_WORDS)
    tails = [words[start:][::-1] for words in texts]
    end = max(0, _shared_start(*tails) - _CONTEXT_WORDS)
    cut = (" ".join(words[start : len(words) - end]) for words in texts)
    return " -> ".join(f'"{"... " * bool(start)}{text}{" ..." * bool(end)}"' for text in cut)
