"""Inferring renames, splits and merges: which added names carry on a removed one."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nirhist.kinds import Entry, Opcode
from nirhist.lineage.evidence import Evidence
from nirhist.lineage.names import likeness, trigrams
from nirhist.model import Event, signature

MAX_PAIRS = 4_000_000
_SHORTLIST = 12


class Link(NamedTuple):
    old: Entry
    new: Entry
    likeness: float
    shape: float
    swaps: int
    """Hunks in users that exchange the one for the other, out of `hunks` that bring in anything."""
    hunks: int
    in_place: bool
    stated: bool

    @property
    def folds_alike(self) -> bool:
        old, new = (getattr(entry, "const_expr", None) for entry in (self.old, self.new))
        return bool(old) and old == new and self.shape >= 0.9

    @property
    def score(self) -> float:
        swapped = self.swaps / (self.hunks or 1)
        signs = 0.1 * self.in_place + 0.1 * self.stated + 0.3 * self.folds_alike
        return self.likeness + 0.6 * self.shape + 0.4 * swapped + signs

    def reasons(self) -> Iterator[str]:
        pair = f"{self.old.name} and {self.new.name}"
        if self.likeness >= 0.5:
            yield f"the names {pair} are {self.likeness:.0%} alike"
        if signature(self.old) == signature(self.new) and self.old.kind != "index":
            yield f"{pair} have the same signature"
        if self.folds_alike:
            yield f"{pair} have the same folding expression"
        if self.swaps:
            yield f"users swap {self.old.name} for {self.new.name} in {self.swaps} of {self.hunks} places"
        if self.in_place:
            yield f"{self.new.name} takes the place of {self.old.name} in the table"
        if self.stated:
            yield f"the commit message names both {pair}"


def continuations(removed: Sequence[Entry], added: Sequence[Entry], evidence: Evidence) -> list[Event]:
    """`removed` and `added` are of one kind. Each appears in at most one event."""
    if not added or len(removed) * len(added) > MAX_PAIRS:
        return []
    spelled = {new: trigrams(new.name) for new in added}
    alone = len(removed) == 1
    ranked = {}
    for old in removed:
        links = [_link(old, new, evidence) for new in _shortlist(old, spelled, evidence)]
        if supported := [link for link in links if _supported(link, alone, evidence)]:
            ranked[old] = sorted(supported, key=lambda link: (-link.score, link.new.name))

    by_new: dict[Entry, list[Link]] = {}
    for best, *_ in ranked.values():
        by_new.setdefault(best.new, []).append(best)
    # An added name that nothing chose may be a further half of a split.
    spare: dict[Entry, Link] = {}
    for best, *others in ranked.values():
        for link in others:
            if link.new not in by_new and len(by_new[best.new]) == 1 and _shares(link, best, evidence):
                spare[link.new] = max(link, spare.get(link.new, link), key=lambda link: link.score)
    for link in spare.values():
        by_new[ranked[link.old][0].new].append(link)
    return [_event(links) for links in by_new.values()]


def _shortlist(old: Entry, added: dict[Entry, set[str]], evidence: Evidence) -> list[Entry]:
    ours, swapped = trigrams(old.name), evidence.swapped_for((old.kind, old.name))

    def closeness(new: Entry) -> float:
        return len(ours & added[new]) / len(ours | added[new]) + 0.3 * ((new.kind, new.name) in swapped)

    return heapq.nlargest(_SHORTLIST, added, key=closeness)


def _link(old: Entry, new: Entry, evidence: Evidence) -> Link:
    key = old.kind, old.name
    return Link(
        old,
        new,
        likeness(old.name, new.name),
        shape_likeness(old, new),
        evidence.swapped_for(key)[new.kind, new.name],
        evidence.hunks_swapping(key),
        evidence.takes_place(old.name, new.name),
        evidence.mentions(old.name) and evidence.mentions(new.name),
    )


def shape_likeness(old: Entry, new: Entry) -> float:
    """From 0 to 1: how much of the signature is kept."""
    if isinstance(old, Opcode) and isinstance(new, Opcode):
        if (old.output_size, old.input_sizes) != (new.output_size, new.input_sizes):
            return 0.0
        pairs = list(zip((old.output_type, *old.input_types), (new.output_type, *new.input_types), strict=False))
        return sum(_type_likeness(*pair) for pair in pairs) / len(pairs)
    ours, theirs = signature(old), signature(new)
    return sum(value == theirs.get(field) for field, value in ours.items()) / len(ours)


def _type_likeness(one: str, other: str) -> float:
    if one == other:
        return 1.0
    if one.startswith(other) or other.startswith(one):
        return 0.9
    return 0.3 if one[:3] == other[:3] else 0.0


def _supported(link: Link, alone: bool, evidence: Evidence) -> bool:
    """One sign is never enough: unrelated entries are often alike in one way."""
    stated = link.stated and evidence.says(r"renam|split|merg|combin|unif|replac|->")
    if link.likeness < 0.55 and not evidence.says("renam") and evidence.subject_says(r"instead of|favou?r of"):
        return False  # users move to something else
    if _computes_something_else(link):
        return False
    if link.folds_alike and (link.swaps or link.likeness >= 0.55):
        return True
    if link.swaps:
        return link.likeness >= 0.55 or stated or link.shape == 1 or (alone and link.in_place)
    if link.hunks and link.likeness < 0.85:
        return False  # users took other names
    if link.likeness >= 0.7 and (link.in_place or link.shape >= 0.75):
        return link.likeness >= 0.8 or link.in_place or stated or _contains(link)
    if link.likeness >= 0.55 and link.in_place and link.shape == 1 and _contains(link):
        return True
    return stated and (link.in_place or link.shape == 1)


def _computes_something_else(link: Link) -> bool:
    """For opcodes: it takes another number of operands, or converts from another sort of number."""
    old, new = link.old, link.new
    if not (isinstance(old, Opcode) and isinstance(new, Opcode)):
        return False
    if len(old.input_sizes) != len(new.input_sizes):
        return not link.stated
    converts = any(sort_of(entry.output_type) not in map(sort_of, entry.input_types) for entry in (old, new))
    other_operands = [*map(sort_of, old.input_types)] != [*map(sort_of, new.input_types)]
    return other_operands and (converts or link.likeness < 0.7)


def sort_of(type_: str) -> str:
    return next((sort for sort in ("float", "bool") if type_.startswith(sort)), "integer")


def _contains(link: Link) -> bool:
    return set(link.new.name.split("_")) <= set(link.old.name.split("_")) or link.old.name in link.new.name


def _shares(link: Link, best: Link, evidence: Evidence) -> bool:
    """Whether a second added name has as good a claim as the first."""
    if evidence.says(r"\bsplit"):
        return link.likeness >= best.likeness - 0.25 or link.swaps * 2 > best.swaps
    if evidence.says("renam") and (link.swaps < best.swaps or link.stated < best.stated):
        return False
    near = link.likeness >= max(0.6, best.likeness - 0.12) and link.shape >= best.shape - 0.05
    return near and (bool(link.swaps) or not best.swaps or _contains(link))


def _event(links: list[Link]) -> Event:
    before = tuple(sorted({link.old for link in links}))
    after = tuple(sorted({link.new for link in links}))
    type_ = "merge" if len(before) > 1 else "split" if len(after) > 1 else "rename"
    reasons = [list(link.reasons()) for link in links]
    confidence = round(1 - 0.45 ** max(1, min(map(len, reasons))), 2)
    evidence = tuple(reason for found in reasons for reason in found)
    return Event(before[0].kind, type_, before, after, confidence=confidence, evidence=evidence)
