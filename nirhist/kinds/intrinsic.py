"""Intrinsics: the instructions that are neither arithmetic nor texturing."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist import paths
from nirhist.kinds.index import Index
from nirhist.kinds.kind import BARE, BUILDER, CONSTANT, TABLES, Fact, Kind, Spelling
from nirhist.kinds.signature import Signature, builder_change
from nirhist.kinds.values import WordDiff, set_change, shown

if TYPE_CHECKING:
    from nirhist.kinds import Entry
    from nirhist.model import Key, Table

DIVERGENCE_CLASSES = ("no_dest", "uniform", "divergent", "any_src", "named_src", "conditional", "unhandled", "unknown")
FLAG_MEANINGS = {
    "CAN_ELIMINATE": "may be deleted when its result is unused",
    "CAN_REORDER": "may be moved past other intrinsics",
    "SUBGROUP": "depends on the other lanes of the subgroup",
    "QUADGROUP": "depends only on the lanes of its own quad",
}
_DIVERGENCE_MEANINGS = {
    "no_dest": "it has no result",
    "uniform": "the same in every lane",
    "divergent": "may differ between lanes",
    "any_src": "divergent when any source is",
    "unhandled": "the divergence analysis has no case for it",
}
_LINE_BREAK = re.compile(r"(?<!\n)\n(?!\n) *")
_BRACED = re.compile(r"\b(?:src(?:\[\])?\s*=|[Ss]ources?(?: are)?:)\s*[{[]([^]}]*)[]}]")
_NUMBERED = re.compile(r"(?:\b[Ss]ource |\bsrc\[?|(?<!\S))(\d\d?)\]?\s?[:.=] +")


class Intrinsic(NamedTuple):
    name: str
    srcs: tuple[int, ...] = ()
    dest: int | None = None
    bit_sizes: tuple[int, ...] = ()
    bit_size_src: int | None = None
    num_variables: int = 0
    num_indices: int = 0
    indices: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    sysval: bool = False
    doc: str | None = None
    divergence: str | None = None
    divergence_rule: str | None = None
    builder: str | None = None

    @property
    def kind(self) -> str:
        return "intrinsic"


class IntrinsicKind(Kind[Intrinsic]):
    name, plural, group, entry = "intrinsic", "intrinsics", TABLES, Intrinsic
    files = paths.INTRINSICS
    spellings = (
        Spelling("nir_intrinsic_", CONSTANT),
        Spelling("nir_", BUILDER),
        Spelling("nir_build_", BUILDER),
        Spelling("", BARE),
    )
    signature_fields = ("srcs", "dest", "bit_sizes", "bit_size_src", "num_variables", "num_indices", "indices", "flags")
    advisory = frozenset({"flags", "bit_sizes", "bit_size_src"})
    labels: ClassVar = {
        **{"srcs": "Sources", "dest": "Result", "bit_sizes": "Result", "bit_size_src": "Result"},
        **{"indices": "Indices", "num_indices": "Indices", "num_variables": "Variables"},
        **{"divergence": "Divergence", "divergence_rule": "Divergence"},
    }
    details_from = ("index",)

    def call(self, entry: Intrinsic) -> Signature | None:
        return Signature.of_builder(entry.builder)

    def refers_to(self, entry: Intrinsic) -> set[Key]:
        return {("index", name) for name in entry.indices}

    def can_stand_in(self, old: Intrinsic, new: Entry) -> bool:
        if isinstance(new, Intrinsic):
            return old.dest is None or new.dest is not None
        return new.kind == "opcode"

    def summary(self, entry: Intrinsic) -> str:
        sizes = [{0: "n", -1: "any"}.get(size, str(size)) for size in (*entry.srcs, entry.dest or 0)]
        returned = "" if entry.dest is None else f" -> {sizes[-1]}"
        return f"({', '.join(sizes[:-1])}){returned}" + (f" [{', '.join(entry.indices)}]" if entry.indices else "")

    def traits(self, entry: Intrinsic) -> list[str]:
        if entry.divergence and entry.dest is not None:
            return [*entry.flags, entry.divergence]
        return list(entry.flags)

    def details(self, entry: Intrinsic, table: Table) -> dict[str, Any]:
        indices = [table.indices.get(name, Index(name)) for name in entry.indices]
        return {"source_names": source_names(entry), "indices": indices}

    def facts(self, entry: Intrinsic, details: Mapping[str, Any]) -> list[Fact]:
        names = details["source_names"] or [""] * len(entry.srcs)
        sources = [[f"src{slot} {names[slot]}".strip(), _components(size)] for slot, size in enumerate(entry.srcs)]
        indices = [[f"{slot} {index.name}", _meaning(index)] for slot, index in enumerate(details["indices"])]
        return [
            Fact("Sources", sources or [["none"]]),
            Fact.line("Result", _result(entry)),
            Fact.line("Variables", str(entry.num_variables or "")),
            Fact("Indices", indices or [[f"{entry.num_indices} unnamed" if entry.num_indices else "none"]]),
            Fact("Flags", [[flag, FLAG_MEANINGS.get(flag, "")] for flag in entry.flags] or [["none"]]),
            Fact.line("Divergence", entry.divergence and _divergence(entry.divergence, entry.divergence_rule or "")),
            Fact.line("Builder", entry.builder),
        ]

    def field_change(self, field: str, old: Intrinsic, new: Intrinsic) -> Iterator[str]:
        if field == "indices":
            yield f"indices: {set_change(old.indices, new.indices) or f'{shown(old.indices)} -> {shown(new.indices)}'}"
            if moved := moved_slots(old.indices, new.indices):
                yield "slots: " + ", ".join(f"{name} {was} -> {now}" for name, (was, now) in moved.items())
        elif field == "flags":
            yield f"flags: {set_change(old.flags, new.flags)}"
        elif field == "divergence_rule":
            yield WordDiff("divergence_rule", old.divergence_rule, new.divergence_rule)
        elif field == "builder":
            yield from builder_change(old.builder, new.builder, old.name != new.name)
        elif field != "num_indices" or old.indices == new.indices:
            yield from super().field_change(field, old, new)

    def change_notes(self, old: Intrinsic, new: Intrinsic) -> list[str]:
        """How named sources moved. The list of sizes alone cannot tell an insertion from an append."""
        if (old.srcs, old.doc) == (new.srcs, new.doc):
            return []
        was, now = source_names(old), source_names(new)
        if was is None or now is None or was == now:
            return []
        if sorted(was) == sorted(now):
            return [f"reordered: {', '.join(was)} -> {', '.join(now)}"]
        if len(was) < len(now) and [name for name in now if name in was] == was:
            return [f"{name} inserted at {slot}" for slot, name in enumerate(now) if name not in was]
        if len(was) > len(now) and [name for name in was if name in now] == now:
            return [f"{name} removed from {slot}" for slot, name in enumerate(was) if name not in now]
        return [f"{', '.join(was)} -> {', '.join(now)}"]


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


def moved_slots(was: tuple[str, ...], now: tuple[str, ...]) -> dict[str, tuple[int, int]]:
    """The indices that an intrinsic keeps, but in another `const_index` slot."""
    kept = {name: (was.index(name), now.index(name)) for name in was if name in now}
    return {name: slots for name, slots in kept.items() if slots[0] != slots[1]}


def _components(count: int) -> str:
    if count < 0:
        return "any number of components"
    return {0: "num_components wide", 1: "scalar"}.get(count, f"{count} components")


def _result(intrinsic: Intrinsic) -> str:
    if intrinsic.dest is None:
        return "none"
    if intrinsic.bit_size_src is not None:
        return f"{_components(intrinsic.dest)}, with the bit size of src{intrinsic.bit_size_src}"
    sizes = " or ".join(map(str, intrinsic.bit_sizes))
    return f"{_components(intrinsic.dest)}, {f'{sizes}-bit' if sizes else 'any bit size'}"


def _divergence(class_: str, rule: str) -> str:
    explained = "; ".join(filter(None, [_DIVERGENCE_MEANINGS.get(class_), rule.removeprefix(f"{class_}: ")]))
    return f"{class_}: {explained}"


def _meaning(index: Index) -> str:
    return ": ".join(filter(None, [index.c_type, (index.doc or "").partition("\n")[0]]))
