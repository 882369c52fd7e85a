"""The signs that one entry follows another, and what each weighs."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from nirhist.lineage.candidates import Pair
from nirhist.lineage.evidence import Moves
from nirhist.lineage.names import parts, stem
from nirhist.model import Key

ENOUGH = 10
"""What the signals of a pair must add up to."""

_REGROUPS = r"renam|split|merg|combin|unif|replac|->"
_REDIRECTS = (
    r"\b(?:replac|instead\b|favou?r of\b|equivalent|switch|supersed|same as\b|redundant|lower|implemented as\b"
    r"|(?:generic|common|shared|unified|legacy|old|variants?|versions)\b)"
)
_UNUSED = r"\bunused\b|(not|never|no longer) (used|needed)"
_OFFERS = (
    r"\b(?:with|by|favou?r of|use|using|(?:equivalent|switch\w*|convert\w*) to)\s+"
    r"(?:(?:the|new|just)\s+)*['`]?(?:nir_(?:\w+_)?)?"
)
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
    return pair.likeness >= 0.55


def _nearly_the_same(pair: Pair) -> bool:
    old, new = stem(pair.old), stem(pair.new)
    return pair.likeness >= 0.8 or (_alike(pair) and (set(parts(new)) <= set(parts(old)) or old in new))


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


def _is_usual(key: Key, moves: Moves) -> bool:
    """In most places it is all that comes, or else nothing comes as often."""
    is_ahead = all(count < moves.to[key] for other, count in moves.to.items() if other != key)
    return moves.only_to[key] * 2 > moves.places or (is_ahead and moves.to[key] > max(1, moves.places / 2))


def _is_offered(pair: Pair) -> bool:
    return _is_named(pair) and pair.message.says(rf"{_OFFERS}{stem(pair.new).lower().replace('_', '[ _]')}s?\b")


def _says_unused(pair: Pair) -> bool:
    """Of course it is unused once its users have moved, so then that says nothing."""
    if pair.message.says(r"\Arevert"):
        return True
    return pair.message.says(_UNUSED) and not pair.message.says(_REDIRECTS) and not pair.earlier_swaps


def _says_added(pair: Pair) -> bool:
    said = re.search(r"[Rr]enam.*\badd (\w+)", pair.message.subject)
    return said is not None and said[1] in pair.new.name


def _says_other_thing(pair: Pair) -> bool:
    return pair.message.says(_OTHER_THING) and not pair.message.says("renam") and not _alike(pair)


# fmt: off
SIGNALS = (
    # The two entries
    Signal("alike", 4, 2, _alike, "the names {old} and {new} are {likeness:.0%} alike"),
    Signal("nearly-the-same", 3, 0, _nearly_the_same, "{old} and {new} differ in little but a word"),
    Signal("same-signature", 3, 0, lambda p: p.similarity >= 0.85, "{old} and {new} have much the same signature"),
    Signal("same-definition", 3, 0, _same_definition, "{old} and {new} are defined alike"),
    Signal("same-place", 4, 0, lambda p: p.evidence.takes_place(p.old, p.new),
           "{new} takes the place of {old} in the table"),
    Signal("namesake", 0, 10, lambda p: p.key in p.leads.namesakes, "the {kind} {new} goes by the same name"),
    Signal("plain-form", 0, 4, lambda p: p.key == p.leads.plain_form, "{old} is a variant of {new}, which stays"),
    Signal("family", 0, 7, lambda p: p.key == p.leads.relative,
           "most of the removed names differ from one that stays as {old} does from {new}"),
    # Their users
    Signal("swapped", 4, 4, lambda p: p.swaps, "users swap {old} for {new} in {swaps} of {places} places"),
    Signal("usual-choice", 3, 4, lambda p: _is_usual(p.key, p.leads.moves), "{new} is what most users of {old} take"),
    Signal("swapped-earlier", 0, 10, lambda p: _is_usual(p.key, p.leads.earlier_moves),
           "users swap {old} for {new} in {earlier_swaps} of {earlier_places} places in the commits before"),
    Signal("went-elsewhere", -3, -2, lambda p: p.leads.moves.places and not p.swaps, "users take other names"),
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
    Signal("says-added", -4, 0, _says_added, "the subject renames one thing and adds another"),
    Signal("says-other-thing", -20, 0, _says_other_thing, "the subject sets one thing against another"),
)
# fmt: on


class Link(NamedTuple):
    """A pair, and the signals that it gives."""

    pair: Pair
    signals: list[Signal]
    score: int

    @property
    def rank(self) -> float:
        """Signals are coarse, so the closer name and signature decide between near equals."""
        return self.score + ENOUGH * (self.pair.likeness + self.pair.similarity / 2)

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
