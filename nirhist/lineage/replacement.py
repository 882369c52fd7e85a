"""Inferring `replace`: what the users of a removed entry are meant to take instead."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nirhist.kinds import Entry, Intrinsic, Opcode
from nirhist.kinds.spellings import keys_spelled
from nirhist.lineage.continuation import shape_likeness, sort_of
from nirhist.lineage.evidence import Evidence
from nirhist.lineage.names import likeness, parts
from nirhist.model import Event, Key

_ENOUGH = 1.0
_REDIRECTS = (
    r"\b(?:replac|instead\b|favou?r of\b|equivalent|switch|supersed|same as\b|redundant|lower|implemented as\b"
    r"|(?:generic|common|shared|unified|is used now|legacy|old|variants?|versions)\b)"
)
_UNUSED = r"\bunused\b|(not|never|no longer) (used|needed)|^revert"


class Sign(NamedTuple):
    successor: Key
    weight: float
    reason: str


def replacements(removed: Sequence[Entry], evidence: Evidence) -> list[Event]:
    family = _Family(removed, evidence)
    named = _named_in_message(evidence)
    events = []
    for old in removed:
        signs: dict[Key, list[Sign]] = defaultdict(list)
        for sign in (*_swaps(old, evidence), *_message(old, named, evidence), *family.signs(old)):
            if _can_stand_in(old, evidence.after.get(sign.successor)):
                signs[sign.successor].append(sign)
        scores = {key: sum(sign.weight for sign in found) for key, found in signs.items()}
        ranks = {key: score + _fit(old, key, evidence) for key, score in scores.items() if score >= _ENOUGH}
        if ranks:
            best = max(ranks, key=lambda key: (ranks[key], key))
            alternatives = set(_alternatives(old, best, signs, evidence))
            # Beside successors that take the same operands, one that does not is a bystander.
            chosen = sorted(
                alternatives | {best} if not alternatives or _same_shape(old, best, evidence) else alternatives
            )
            reasons = tuple(sign.reason for key in chosen for sign in signs[key])
            confidence = round(min(0.95, 1 - 0.4 ** scores[best]), 2)
            events.append(Event(old.kind, "replace", (old,), (), tuple(chosen), confidence, reasons))
    return events


def _can_stand_in(old: Entry, new: Entry | None) -> bool:
    if new is None or (old.kind == "index") != (new.kind == "index"):
        return False
    if isinstance(old, Opcode) and isinstance(new, Opcode) and sort_of(old.output_type) == "bool":
        return sort_of(new.output_type) == "bool"
    gives_result = [not isinstance(entry, Intrinsic) or entry.dest is not None for entry in (old, new)]
    return gives_result[1] or not gives_result[0]


def _fit(old: Entry, key: Key, evidence: Evidence) -> float:
    new = evidence.after.get(key)
    assert new
    return likeness(old.name, new.name) + (0.5 * shape_likeness(old, new) if new.kind == old.kind else 0)


def _same_shape(old: Entry, key: Key, evidence: Evidence) -> bool:
    new = evidence.after.get(key)
    return new is not None and new.kind == old.kind and shape_likeness(old, new) == 1


def _alternatives(old: Entry, best: Key, signs: dict[Key, list[Sign]], evidence: Evidence) -> Iterator[Key]:
    """Others of the very same shape that users took and that the message names too."""
    swapped = evidence.swapped_for((old.kind, old.name))
    for key in signs:
        rival = any(likeness(name, key[1]) > likeness(old.name, key[1]) + 0.2 for _, name in evidence.removed)
        if (
            _same_shape(old, key, evidence)
            and swapped[key]
            and swapped[best]
            and evidence.mentions(key[1])
            and not rival
        ):
            yield key if old.kind == "intrinsic" else best


def _swaps(old: Entry, evidence: Evidence) -> Iterator[Sign]:
    key = old.kind, old.name
    hunks = evidence.hunks_swapping(key)
    for new, count in evidence.swapped_for(key).items():
        alike = likeness(old.name, new[1])
        # A hunk that drops a whole family says little about any one member.
        focused = sum(1 / len(went) for went, came in evidence.swaps[key] if new in came)
        weight = min(1.3, 0.5 * focused + 0.1) * (0.5 + 0.5 * count / hunks) + (0.5 if alike >= 0.55 else 0)
        if new[0] != old.kind and new not in evidence.added:
            weight /= 2
        yield Sign(new, weight, f"users swap {old.name} for {new[1]} in {count} of {hunks} places")


def _named_in_message(evidence: Evidence) -> dict[str, bool]:
    """Words that may be names, and whether each is in the subject."""
    subject = [word.removesuffix("s") for word in parts(evidence.subject.rpartition(": ")[2])]
    phrases = {"_".join(pair): True for pair in pairwise(subject)}
    return (
        dict.fromkeys(evidence.identifiers(evidence.message), False)
        | phrases
        | dict.fromkeys(evidence.identifiers(evidence.subject), True)
    )


def _message(old: Entry, named: dict[str, bool], evidence: Evidence) -> Iterator[Sign]:
    redirects = evidence.says(_REDIRECTS)
    verb = old.name.partition("_")[0]
    found: dict[Key, bool] = {}
    for word, in_subject in named.items():
        for key in (*keys_spelled(word), (old.kind, f"{verb}_{word}")):
            if evidence.after.get(key) and not _part_of_removed(word, evidence):
                found[key] = found.get(key, False) or in_subject
    for key, in_subject in found.items():
        related = bool(set(parts(old.name)[1:] or [old.name]) & set(parts(key[1])))
        weight = 0.35 + 0.3 * redirects + 0.35 * related + 0.3 * in_subject
        if key[0] != old.kind and not related:
            weight /= 2
        if not evidence.says(_UNUSED) or evidence.says("favou?r of|replac|instead"):
            yield Sign(key, weight + 0.35 * (len(found) == 1 and redirects), f"the commit message names {key[1]}")


def _part_of_removed(word: str, evidence: Evidence) -> bool:
    """`ubo_base` in a subject is short for the removed `load_ubo_base_x`, not another entry."""
    return any(f"_{word}_" in f"_{name}_" for _, name in evidence.removed) and not evidence.says(
        rf"(with|by|to|of) (the )?(nir_)?{word.replace('_', '[ _]')}\b"
    )


class _Family:
    """Patterns in the names: a variant gives way to the plain form, or a family to its twin."""

    def __init__(self, removed: Sequence[Entry], evidence: Evidence) -> None:
        self.evidence = evidence
        self.plain = {old: key for old in removed if (key := self._plain_form(old))}
        self.count = len(removed)
        # An opcode's name begins with its type, and an intrinsic's does not. One such pair may be chance.
        self.untyped = {
            old
            for old in removed
            if old.kind == "opcode" and old.name[0] in "fiub" and old.name[1:] in evidence.after.intrinsics
        }
        self.twins = self._twins(removed) if len(removed) > 2 else {}

    def _plain_form(self, old: Entry) -> Key | None:
        """The longest remaining name that is this one with a run of words left out."""
        words = old.name.split("_")
        for length in range(1, min(4, len(words))):
            for start in reversed(range(1, len(words) - length + 1)):
                key = old.kind, "_".join(words[:start] + words[start + length :])
                if self.evidence.after.get(key):
                    return key
        return None

    def _twins(self, removed: Sequence[Entry]) -> dict[Entry, tuple[Key, str]]:
        """The exchange of one word that leads from most of the removed names to remaining ones."""
        gaps = defaultdict(list)
        for kind in {old.kind for old in removed}:
            for name in self.evidence.after.of(kind):
                for frame, word in _frames(name):
                    gaps[kind, frame].append((word, name))
        exchanges: dict[tuple[str, str], dict[Entry, str]] = defaultdict(dict)
        for old in removed:
            for frame, word in _frames(old.name):
                for other, name in gaps.get((old.kind, frame), ()):
                    exchanges[word, other][old] = name
        for (word, other), _ in Counter({pair: len(found) for pair, found in exchanges.items()}).most_common(1):
            found = exchanges[word, other]
            if len(found) >= max(3, 0.6 * len(removed)) and self.evidence.mentions(other):
                return {old: ((old.kind, name), f"{other} for {word}") for old, name in found.items()}
        return {}

    def signs(self, old: Entry) -> Iterator[Sign]:
        says = self.evidence.says
        if key := self.plain.get(old):
            whole_family = len(self.plain) >= max(2, 0.6 * self.count)
            weight = 0.4 + 0.6 * whole_family + 0.3 * says(_REDIRECTS)
            if says(_UNUSED) and not says(_REDIRECTS):
                weight = 0.2
            yield Sign(key, weight, f"{old.name} is a variant of {key[1]}, which stays")
        if old in self.twins:
            key, exchange = self.twins[old]
            yield Sign(key, 1.5, f"{len(self.twins)} removed names have a twin with {exchange}, here {key[1]}")
        for kind in ("intrinsic", "opcode"):
            if old.kind not in (kind, "index"):
                yield Sign((kind, old.name), 1.2, f"the {kind} {old.name} has the same name")
        if old in self.untyped and (len(self.untyped) > 1 or self.evidence.mentions(old.name[1:])):
            reason = f"the intrinsic {old.name[1:]} has its name without the letter of the type"
            yield Sign(("intrinsic", old.name[1:]), 1.2, reason)


def _frames(name: str) -> Iterator[tuple[str, str]]:
    words = name.split("_")
    for position, word in enumerate(words if len(words) > 1 else ()):
        yield "_".join([*words[:position], "*", *words[position + 1 :]]), word
