"""Pairing a removed entry with each entry that might follow it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, partial
from typing import NamedTuple

from nirhist.kinds import KINDS, Entry
from nirhist.lineage.evidence import Evidence
from nirhist.lineage.names import likeness, stem
from nirhist.lineage.swaps import Moves, Swap
from nirhist.model import Key, key_of

MAX_PAIRS = 4_000_000
_SHORTLIST = 6
"""The added names most like a removed one. Few splits have more parts."""


class Leads(NamedTuple):
    """Where to look for the successor of one removed entry."""

    moves: Moves
    definitions: list[Swap]
    named: Mapping[Key, bool] = frozendict()
    """In the commit message, and whether in its subject."""
    earlier_moves: Moves = Moves()
    namesakes: Set[Key] = frozenset()
    forwarded_to: Set[Key] = frozenset()
    plain_form: Key | None = None
    relative: Key | None = None
    """What the pattern of most of the commit's removals leads to."""


class Pair:
    def __init__(self, old: Entry, new: Entry, leads: Leads, evidence: Evidence) -> None:
        self.old, self.new, self.key, self.leads = old, new, key_of(new), leads
        self.evidence, self.message, self.kind = evidence, evidence.message, KINDS[old.kind]
        self.likeness = likeness(old, new)
        self.respelled = evidence.respelled(old)
        self.similarity = self.kind.similarity(self.respelled, new) if old.kind == new.kind else 0.0
        self.swaps, self.earlier_swaps = leads.moves.to[self.key], leads.earlier_moves.to[self.key]


def with_added(removed: Sequence[Entry], added: Sequence[Entry], evidence: Evidence) -> Iterator[list[Pair]]:
    """For each removed entry, the added ones that might carry it on. All are of one kind."""
    if len(removed) * len(added) > MAX_PAIRS:
        return
    for old in removed:
        kind, respelled = KINDS[old.kind], evidence.respelled(old)
        if possible := [new for new in added if kind.can_continue(respelled, new)]:
            leads = Leads(evidence.moves(old), evidence.definitions(old))
            shortlist = heapq.nlargest(_SHORTLIST, possible, key=partial(likeness, old))
            shortlist += [new for new in possible if key_of(new) in leads.moves.to and new not in shortlist]
            yield [Pair(old, new, leads, evidence) for new in shortlist]


def leads_for(removed: Sequence[Entry], evidence: Evidence) -> Iterator[tuple[Entry, Leads]]:
    """All that the commit itself offers."""
    plain_forms = {old: key for old in removed if (key := _plain_form(old, evidence))}
    family = max(plain_forms, *_twins(removed, evidence), {}, key=len)
    is_most = len(family) >= max(2, 0.6 * len(removed))
    named = cache(evidence.named)
    for old in removed:
        kind, definitions = KINDS[old.kind], evidence.definitions(old)
        forwards = [word for swap in definitions for word in kind.forwards_to(old, swap.removed_code)]
        leads = Leads(
            evidence.moves(old),
            definitions,
            named(stem(old).partition("_")[0]),
            namesakes=evidence.spelled(kind.words(old)),
            forwarded_to=evidence.spelled(forwards),
            plain_form=plain_forms.get(old),
            relative=family.get(old) if is_most else None,
        )
        yield old, leads


def with_remaining(old: Entry, leads: Leads, evidence: Evidence) -> list[Pair]:
    keys = {*leads.moves.to, *leads.earlier_moves.to, *leads.named, *leads.namesakes, *leads.forwarded_to}
    keys.update(filter(None, (leads.plain_form, leads.relative)))
    possible = [evidence.after.get(key) for key in sorted(keys) if evidence.could_follow(old, key)]
    return [Pair(old, new, leads, evidence) for new in possible if new]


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
