"""The signs that one entry follows another, and what each weighs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from nirhist.lineage.candidates import Pair
from nirhist.lineage.names import parts, stem

ENOUGH = 10
"""What the signals of a pair must add up to."""

_REGROUPS = r"renam|split|merg|combin|unif|replac|->"
_REDIRECTS = (
    r"\b(?:replac|instead\b|favou?r of\b|equivalent|switch|supersed|same as\b|redundant|lower \w+ to\b|implemented as\b"
    r"|(?:generic|common|shared|unified|legacy|old|variants?|versions)\b)"
)
_UNUSED = r"\bunused\b|(not|never|no longer) (used|needed)"
_OTHER_THING = r"\A.*(instead of|favou?r of)"


class Signal(NamedTuple):
    name: str
    continues: int
    """Its weight towards a rename, split or merge, where the commit adds the new entry."""
    replaces: int
    holds: Callable[[Pair], object]
    reason: str
    """Users see it as evidence, unless the signal counts against."""


def _alike(pair: Pair) -> bool:
    """Names that share only a verb or a vendor mostly stay below this."""
    return pair.likeness >= 0.55


def _contains(pair: Pair) -> bool:
    old, new = stem(pair.old), stem(pair.new)
    ours, theirs = (set(re.findall(r"[a-z]+|\d+", name.lower())) for name in (old, new))
    return _alike(pair) and (theirs <= ours or ours <= theirs or old in new)


def _same_definition(pair: Pair) -> bool:
    definition = pair.kind.definition(pair.old)
    return bool(definition) and definition == pair.kind.definition(pair.new) and pair.similarity >= 0.9


def _names_both(pair: Pair) -> bool:
    return pair.message.mentions(stem(pair.old)) and pair.message.mentions(stem(pair.new))


def _related(pair: Pair) -> bool:
    """The first word is mostly a verb that many names have."""
    old = parts(stem(pair.old))
    return bool(set(old[1:] or old) & set(parts(stem(pair.new))))


def _is_named(pair: Pair) -> bool:
    return pair.key in pair.leads.named


def _takes_place(pair: Pair) -> bool:
    words = pair.kind.defined_as(pair.new)
    return any(not words.isdisjoint(swap.came) for swap in pair.leads.definitions)


def _is_one_place(pair: Pair) -> bool:
    return pair.swaps + pair.earlier_swaps == 1 and not (pair.similarity == 1 or _contains(pair) or _is_named(pair))


def _is_offered(pair: Pair) -> bool:
    return _is_named(pair) and not pair.message.offered.isdisjoint([pair.new.name.lower(), stem(pair.new).lower()])


def _is_other_kind(pair: Pair) -> bool:
    is_linked_by_code = pair.swaps or pair.earlier_swaps or pair.key in pair.leads.forwarded_to
    return pair.old.kind != pair.new.kind and not is_linked_by_code


def _says_unused(pair: Pair) -> bool:
    """Of course it is unused once its users have moved, so then that says nothing."""
    if pair.message.says(r"\Arevert"):
        return True
    return pair.message.says(_UNUSED) and not pair.message.says(_REDIRECTS) and not pair.earlier_swaps


def _says_other_thing(pair: Pair) -> bool:
    return pair.message.says(_OTHER_THING) and not pair.message.says("renam") and not _alike(pair)


# fmt: off
SIGNALS = (
    # The two entries
    Signal("alike", 4, 2, _alike, "the names {old} and {new} are {likeness:.0%} alike"),
    Signal("contains", 3, 0, _contains, "of {old} and {new}, one has all the words of the other"),
    Signal("same-signature", 3, 0, lambda p: p.similarity >= 0.85, "{old} and {new} have much the same signature"),
    Signal("other-signature", -2, 0, lambda p: p.similarity < 0.5 and not _alike(p), "they have nothing in common"),
    Signal("same-definition", 3, 0, _same_definition, "{old} and {new} have the same comment or folding expression"),
    Signal("same-place", 4, 0, _takes_place, "{new} is defined where {old} was"),
    Signal("follows-its-type", 20, 0, lambda p: p.respelled.name == p.new.name, "the type that has {old} is renamed"),
    Signal("forwarded", 0, 10, lambda p: p.key in p.leads.forwarded_to, "{old} only forwarded to {new}"),
    Signal("namesake", 0, 15, lambda p: p.key in p.leads.namesakes, "the {kind} {new} goes by the same name"),
    Signal("other-kind", 0, -3, _is_other_kind, "no code leads from the one kind to the other"),
    Signal("plain-form", 0, 4, lambda p: p.key == p.leads.plain_form, "{old} is a variant of {new}, which stays"),
    Signal("family", 0, 7, lambda p: p.key == p.leads.relative,
           "most of the removed names differ from one that stays as {old} does from {new}"),
    # Their users
    Signal("swapped", 4, 4, lambda p: p.swaps, "users swap {old} for {new} in {swaps} of {places} places"),
    Signal("usual-choice", 3, 4, lambda p: p.leads.moves.is_usual(p.key), "{new} is what most users of {old} take"),
    Signal("swapped-earlier", 0, 10, lambda p: p.leads.earlier_moves.is_usual(p.key),
           "users swap {old} for {new} in {earlier_swaps} of {earlier_places} places in the commits before"),
    Signal("one-place", 0, -4, _is_one_place, "one place in the code is all that links the two"),
    # The message
    Signal("names-both", 2, 0, _names_both, "the commit message names both {old} and {new}"),
    Signal("says-regrouped", 3, 0, lambda p: p.message.says(_REGROUPS) and p.message.mentions(stem(p.old)),
           "the commit message speaks of renaming, splitting or merging"),
    Signal("named", 0, 4, _is_named, "the commit message names {new}"),
    Signal("in-subject", 0, 3, lambda p: p.leads.named.get(p.key), "{new} is in the subject"),
    Signal("offered", 0, 6, _is_offered, "the commit message says to use {new}"),
    Signal("related", 0, 3, lambda p: _is_named(p) and _related(p), "{old} and {new} share a word"),
    Signal("says-replaced", 0, 3, lambda p: p.message.says(_REDIRECTS), "the commit message speaks of a replacement"),
    Signal("says-unused", 0, -7, _says_unused, "the commit message calls it unused"),
    Signal("says-other-thing", -20, 0, _says_other_thing, "the subject sets one thing against another"),
)
# fmt: on


class Link(NamedTuple):
    """A pair, and the signals that it gives."""

    pair: Pair
    signals: list[Signal]
    score: int

    @property
    def closeness(self) -> float:
        return self.pair.likeness + self.pair.similarity / 2

    @property
    def rank(self) -> float:
        """Signals are coarse, so the closer name and signature decide between near equals."""
        return self.score + ENOUGH * self.closeness

    def reasons(self) -> list[str]:
        pair, leads = self.pair, self.pair.leads
        facts = vars(pair) | {"old": pair.old.name, "new": pair.new.name, "kind": pair.new.kind}
        facts |= {"places": leads.moves.places, "earlier_places": leads.earlier_moves.places}
        return [signal.reason.format_map(facts) for signal in self.signals]


def supported(pairs: list[Pair], weight: Callable[[Signal], int]) -> list[Link]:
    """Those whose signals are enough, the best first."""
    counting = [signal for signal in SIGNALS if weight(signal)]
    links = []
    for pair in pairs:
        given = [signal for signal in counting if signal.holds(pair)]
        if (score := sum(map(weight, given))) >= ENOUGH:
            links.append(Link(pair, [signal for signal in given if weight(signal) > 0], score))
    return sorted(links, key=lambda link: (-link.rank, link.pair.key))
