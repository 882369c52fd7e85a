"""Holding candidate rules against upstream's edits."""

from collections.abc import Sequence
from typing import NamedTuple

from nirhist.kinds import Field
from nirhist.rewrites.examples import OTHER_VALUE, Pair
from nirhist.rewrites.generalising import candidates, is_constant
from nirhist.rewrites.matching import Match, match
from nirhist.rewrites.notation import Rule
from nirhist.rewrites.steps import Break, Step
from nirhist.rewrites.terms import CALL, MEMBER, Term, address, dereference
from nirhist.rewrites.typed_rule import TypedRule
from nirhist.rewrites.vocabulary import token_of

MAX_CANDIDATES = 200
"""Users that went more ways than this have no rule."""

# A detour is an edit that no rule could make, since it takes in the code around. It does not say that a rule is wrong,
# but many do. A rule that supplies or drops a value has more to prove than one that only rearranges what is there.
AGREEING_PER_DETOUR = 3
AGREEING_PER_DETOUR_WHEN_GUESSING = 10


class Verdict(NamedTuple):
    rule: Rule
    agreeing: list[Pair]
    contradicting: list[Pair]
    detours: list[Pair]
    terser: Sequence[Pair] = ()
    """Edits that agree but for leaving out indices. Only their authors knew that the defaults would do."""


class Validation:
    def __init__(self, step: Step, broken: Break, pairs: Sequence[Pair]) -> None:
        self._step, self._broken = step, broken
        self._rules: dict[tuple[object, object], Rule] = {}
        self._expressible: set[Pair] = set()
        self.pairs: list[Pair] = []
        """Without those of another struct's field, or of an older signature."""
        for pair in pairs:
            if pair.old.callee == broken.word and not step.before.takes(pair.old):
                continue
            found = list(candidates(pair.old, pair.new, step, broken)) if pair.new else []
            possible = [rule for rule in found if TypedRule(rule, step, broken).compiles()]
            if possible or not found or not isinstance(broken.entry, Field):
                self.pairs.append(pair)
            if possible:
                self._expressible.add(pair)
            self._rules |= {(rule.old.shape, rule.new.shape): rule for rule in possible}

    def verdict(self, rule: Rule) -> Verdict:
        agreeing, contradicting, detours, terser = [], [], [], []
        for pair in self.pairs:
            if found := match(rule.old, pair.old):
                result = found.filled(rule.new)
                if pair.new and result.shape == pair.new.shape:
                    agreeing.append(pair)
                elif pair.new is OTHER_VALUE:
                    contradicting.append(pair)
                elif pair.new and _lacks_only_indices(pair.new, result):
                    terser.append(pair)
                elif pair.new and pair in self._expressible and not self._is_shortcut(rule, found, pair.new):
                    contradicting.append(pair)
                elif not (pair.new and match(rule.new, pair.new) and self._has_other_change(pair.old)):
                    detours.append(pair)
        return Verdict(rule, agreeing, contradicting, detours, terser)

    def _has_other_change(self, old: Term) -> bool:
        """Whether the commit breaks something in the arguments too."""
        tokens = {token_of(word) for word in self._step.breaks}
        return any(term.label in tokens for argument in old.parts[1:] for term in argument.walk())

    def _is_shortcut(self, rule: Rule, found: Match, new: Term) -> bool:
        """An author who knows what a variable holds may do without it, where the rule hands it on."""
        living = {term.shape for term in new.walk()}
        return not rule.dropped and any(
            living.isdisjoint(form.shape for form in (value, address(value), dereference(value)))
            for hole, value in found.bound.items()
            if not hole.endswith("...") and not is_constant(value, self._step.before)
        )

    def kept(self) -> list[Verdict]:
        """The most specific first."""
        if len(self._rules) > MAX_CANDIDATES:
            return []
        verdicts = sorted(map(self.verdict, self._rules.values()), key=lambda verdict: -verdict.rule.specificity)
        sound: list[Verdict] = []
        for verdict in verdicts:
            if verdict.agreeing and self._is_uncontradicted(verdict, sound) and self._outweighs_detours(verdict, sound):
                sound.append(verdict)
        explained = {pair for verdict in sound if len(verdict.agreeing) > 1 for pair in verdict.agreeing}
        # Where callers went different ways for no reason in sight, a part of them that happens to agree proves nothing.
        refuted = [set(v.agreeing) for v in verdicts if v.rule.dropped and not explained.issuperset(v.contradicting)]
        kept: list[Verdict] = []
        for verdict in reversed(sound):
            agreeing = set(verdict.agreeing)
            is_exception = any(agreeing.intersection(general.contradicting) for general in kept)
            is_needed = agreeing.difference(*([*general.agreeing, *general.terser] for general in kept))
            is_chance = any(agreeing < others and others - explained for others in refuted)
            if is_exception or (is_needed and not (is_chance and verdict.rule.dropped) and self._is_supported(verdict)):
                kept.append(verdict)
        return kept[::-1]

    def _is_uncontradicted(self, verdict: Verdict, narrower: list[Verdict]) -> bool:
        """A narrower rule may make an exception, but not by an argument that this rule ignores."""
        rule = verdict.rule
        ignored = [place for place, part in enumerate(rule.old.parts) if part.label in rule.dropped]
        explained = {
            pair
            for other in narrower
            if other.rule.specificity > rule.specificity and all(other.rule.old.parts[p].is_hole for p in ignored)
            for pair in other.agreeing
        }
        return all(pair in explained for pair in verdict.contradicting)

    def _outweighs_detours(self, verdict: Verdict, narrower: list[Verdict]) -> bool:
        is_guess = verdict.rule.dropped or _supplies_value(verdict.rule)
        least = AGREEING_PER_DETOUR_WHEN_GUESSING if is_guess else AGREEING_PER_DETOUR
        detours = set(verdict.detours).difference(*(other.agreeing for other in narrower))
        return len(verdict.agreeing) >= least * len(detours)

    def _is_supported(self, verdict: Verdict) -> bool:
        rule, step, broken = verdict.rule, self._step, self._broken
        if self._ignores_one_constant(verdict) or not TypedRule(rule, step, broken).keeps_meaning():
            return False
        if rule.new.label == MEMBER and isinstance(broken.entry, Field):
            return True
        if rule.old.is_name:
            entry = step.after.entry(rule.new.label)
            is_new = entry and step.is_new((entry.kind, entry.name))
            is_named = broken.entry.kind != "type" and step.successors(broken) == [rule.new.label]
            return broken.event.type != "split" and bool(is_new or is_named)
        # One edit may be chance, unless lineage has come to the same name.
        is_named = rule.new.callee in step.successors(broken) and all(part.is_hole for part in rule.old.parts[1:])
        is_guess = _supplies_value(rule) or (rule.dropped and rule.new.callee != broken.word)
        names_an_index = rule.new.callee != broken.word and rule.new.designated
        return len(verdict.agreeing) > 1 or (is_named and bool(names_an_index or not is_guess))

    def _ignores_one_constant(self, verdict: Verdict) -> bool:
        """If callers passed `true` or `32` and no other value, nothing is known of `false` or `64`."""
        matches = [found for pair in verdict.agreeing if (found := match(verdict.rule.old, pair.old))]
        for hole in verdict.rule.dropped:
            values = [found.bound[hole] for found in matches]
            constants = [value for value in values if is_constant(value, self._step.before)]
            is_all = len(constants) == len(values)
            is_most = 2 * sum(value.label != "NULL" for value in constants) > len(values)
            if len({value.shape for value in constants}) == 1 and (is_all or is_most):
                return True
        return False


def _supplies_value(rule: Rule) -> bool:
    arguments = (part for term in rule.new.walk() if term.label == CALL for part in term.parts[1:])
    return any(not argument.holes() for argument in arguments)


def _lacks_only_indices(new: Term, result: Term) -> bool:
    if new.label != CALL or result.label != CALL or new.callee != result.callee:
        return False
    same_sources = [part.shape for part in new.positional] == [part.shape for part in result.positional]
    return same_sources and {part.shape for part in new.designated} < {part.shape for part in result.designated}
