"""Pairing a removed entry with each entry that might follow it."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from nirhist.kinds import KINDS, Entry
from nirhist.lineage.evidence import Evidence, Moves
from nirhist.lineage.names import likeness, stem
from nirhist.model import Key, key_of

MAX_PAIRS = 4_000_000
_SHORTLIST = 6
"""The added names most like a removed one. Few splits have more parts."""


class Leads(NamedTuple):
    """Where to look for the successor of one removed entry."""

    moves: Moves
    named: dict[Key, bool]
    """In the commit message, and whether in its subject."""
    earlier_moves: Moves = Moves()
    namesakes: frozenset[Key] = frozenset()
    plain_form: Key | None = None
    relative: Key | None = None
    """What the pattern of most of the commit's removals leads to."""


class Pair:
    def __init__(self, old: Entry, new: Entry, leads: Leads, evidence: Evidence) -> None:
        self.old, self.new, self.key, self.leads = old, new, key_of(new), leads
        self.evidence, self.message, self.kind = evidence, evidence.message, KINDS[old.kind]
        self.likeness = likeness(old, new)
        self.similarity = self.kind.similarity(old, new) if old.kind == new.kind else 0.0
        self.swaps, self.earlier_swaps = leads.moves.to[self.key], leads.earlier_moves.to[self.key]


def with_added(removed: Sequence[Entry], added: Sequence[Entry], evidence: Evidence) -> Iterator[list[Pair]]:
    """For each removed entry, the added ones of its kind that might carry it on."""
    if len(removed) * len(added) > MAX_PAIRS:
        return
    for old in removed:
        kin = [new for new in added if new.kind == old.kind]
        leads = Leads(evidence.moves[key_of(old)], {})
        shortlist = heapq.nlargest(_SHORTLIST, kin, key=lambda new: likeness(old, new))
        shortlist += [new for new in kin if key_of(new) in leads.moves.to and new not in shortlist]
        yield [Pair(old, new, leads, evidence) for new in shortlist if KINDS[old.kind].can_continue(old, new)]


def leads_for(removed: Sequence[Entry], evidence: Evidence) -> Iterator[tuple[Entry, Leads]]:
    """All that the commit itself offers."""
    plain_forms = {old: key for old in removed if (key := _plain_form(old, evidence))}
    family = max(plain_forms, *_twins(removed, evidence), {}, key=len)
    is_most = len(family) >= max(2, 0.6 * len(removed))
    named = cache(lambda verb: evidence.named_in(evidence.message, verb))
    for old in removed:
        yield (
            old,
            Leads(
                evidence.moves[key_of(old)],
                named(stem(old).partition("_")[0]),
                namesakes=frozenset(evidence.spelled(KINDS[old.kind].words(old))),
                plain_form=plain_forms.get(old),
                relative=family.get(old) if is_most else None,
            ),
        )


def with_remaining(old: Entry, leads: Leads, evidence: Evidence) -> list[Pair]:
    keys = {*leads.moves.to, *leads.earlier_moves.to, *leads.named, *leads.namesakes, leads.plain_form, leads.relative}
    remaining = filter(None, map(evidence.after.get, sorted(filter(None, keys))))
    return [Pair(old, new, leads, evidence) for new in remaining if KINDS[old.kind].can_stand_in(old, new)]


def _plain_form(old: Entry, evidence: Evidence) -> Key | None:
    """The longest remaining name that is this one with up to three words in a row left out."""
    words = old.name.split("_")
    for length in range(1, min(4, len(words))):
        for start in reversed(range(1, len(words) - length + 1)):
            key = old.kind, "_".join(words[:start] + words[start + length :])
            if evidence.after.get(key):
                return key
    return None


def _twins(removed: Sequence[Entry], evidence: Evidence) -> Iterable[dict[Entry, Key]]:
    """For each exchange of a word for one in the subject, the remaining names that it leads to."""
    exchanges: dict[tuple[str, str], dict[Entry, Key]] = defaultdict(dict)
    for old in removed:
        words, remaining = old.name.split("_"), evidence.after.of(old.kind)
        for position, word in enumerate(words):
            for other in evidence.message.subject.split():
                name = "_".join([*words[:position], other, *words[position + 1 :]])
                if name in remaining:
                    exchanges[word, other][old] = old.kind, name
    return exchanges.values()
