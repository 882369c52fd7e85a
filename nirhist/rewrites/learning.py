"""What one commit teaches about one name: from its users' edits, its own definition, its family or its lineage."""

from collections.abc import Iterator
from itertools import islice

from nirhist.c.tokens import tokenize
from nirhist.diffs.hunks import hunks_mentioning
from nirhist.git.repository import Repository
from nirhist.kinds import TABLE_KINDS, Field
from nirhist.model import Commit, key_of
from nirhist.rewrites.commits import Commits
from nirhist.rewrites.examples import OTHER_VALUE, Pair, pairs_in
from nirhist.rewrites.forwarding import forwarding_rule
from nirhist.rewrites.generalising import hole_names, is_constant, rest_of, struct_hole
from nirhist.rewrites.notation import Rule, detached
from nirhist.rewrites.steps import Break, Step, called_alike
from nirhist.rewrites.terms import MEMBER, Term, call, dereference, members
from nirhist.rewrites.typed_rule import TypedRule
from nirhist.rewrites.validating import Validation, Verdict
from nirhist.store.reading import Store
from nirhist.store.rewrites import DEFINITION, EDITS, FAMILY, LINEAGE, Example, Lesson, Rewrite

MAX_PAIRS = 1000
"""Bounds the time for a name with thousands of users."""
LEAST_CONFIDENCE = 0.85
"""Of a rename that no edit bears out."""


class Learner:
    def __init__(self, repository: Repository, store: Store) -> None:
        self._commits, self._store = Commits(repository), store

    def lesson(self, step: Step, broken: Break) -> Lesson:
        validation = self._validation(step, broken)
        found = [(verdict, EDITS) for verdict in validation.kept()]
        general = [(verdict, basis) for verdict, basis in found if _is_general(verdict.rule, broken)]
        if not general:
            found += islice(self._fallbacks(step, broken, validation), 1)
        elif isinstance(broken.entry, Field):
            found = general  # a helper for a longer path is a matter of taste, and upstream writes both
        rewrites = [
            Rewrite(str(_simplest(verdict.rule, step)), basis, len(verdict.agreeing), _shortest(verdict.agreeing))
            for verdict, basis in found
        ]
        example = None if rewrites else _shortest(validation.pairs)
        return Lesson(*key_of(broken.entry), step.commit, tuple(rewrites), example)

    def _validation(self, step: Step, broken: Break) -> Validation:
        commits = [step.commit.id]
        if broken.entry.kind not in ("type", "constant"):
            token = broken.word.rpartition(".")[2]
            commits = self._commits.leading_to(step.commit, token, list(self._arrivals(step, broken)))
        pairs = (
            pair
            for commit, diff in self._commits.diffs(commits)
            for pair in pairs_in(commit, diff, step, broken)
            if commit == step.commit.id or not _still_uses(pair, broken)
        )
        found = list(islice(pairs, MAX_PAIRS))
        # The name's own header may implement what users are given instead.
        outside = [pair for pair in found if pair.example.path != getattr(broken.entry, "header", None)]
        return Validation(step, broken, outside or found)

    def _arrivals(self, step: Step, broken: Break) -> Iterator[Commit]:
        for key in broken.event.replacements:
            for revision, event in self._store.events_naming(key):
                if event.type == "add" and revision <= step.revision and event.commit:
                    yield event.commit

    def _fallbacks(self, step: Step, broken: Break, validation: Validation) -> Iterator[tuple[Verdict, str]]:
        entry = broken.entry
        if entry.kind in ("function", "macro", "type") and not self._only_moves(step, broken):
            header = self._commits.file_before(step.commit.id, getattr(entry, "header", ""))
            rule = forwarding_rule(header, broken.word, step.before.signature(broken.word))
            if rule and is_constant(rule.new, step.after) and TypedRule(rule, step, broken).compiles():
                yield validation.verdict(rule), DEFINITION
        if entry.kind in TABLE_KINDS and not validation.pairs and (verdict := self._by_family(step, broken)):
            yield verdict, FAMILY
        rule = _rename(step, broken)
        if rule and (typed := TypedRule(rule, step, broken)).compiles() and typed.keeps_meaning():
            verdict = validation.verdict(rule)
            if not verdict.contradicting and not verdict.detours and (verdict.agreeing or not validation.pairs):
                yield verdict, LINEAGE

    def _only_moves(self, step: Step, broken: Break) -> bool:
        """Whether the commit may define the name anew, in a header that is not tracked."""
        ((_, diff),) = self._commits.diffs([step.commit.id])
        added = (line for hunk in hunks_mentioning(diff, broken.word) for line in hunk.added)
        return not step.after.entry(broken.word) and any(broken.word in tokenize(line) for line in added)

    def _by_family(self, step: Step, broken: Break) -> Verdict | None:
        """`a_add` becomes `a(.op = add)` if `b_add` and `c_add` left with it, and became `b(.op = add)` and so on."""
        lost = _lost_words(step, broken)
        family = [other for other in step.breaks.values() if lost and _lost_words(step, other) == lost]
        edits = [(other, pair) for other in family for pair in self._validation(step, other).pairs]
        if not edits or edits[0][1].new is None:
            return None
        first = edits[0][1]
        assert first.new
        given = {index.shape for index in first.old.designated}
        added = [index for index in first.new.designated if index.shape not in given]

        def rule_for(member: Break) -> Rule:
            signature = step.before.signature(member.word)
            assert signature
            holes = [*map(Term, hole_names(signature)), *rest_of(signature)]
            return Rule(call(member.word, holes), call(step.successors(member)[0], [*holes, *map(detached, added)]))

        rule = rule_for(broken)
        all_agree = all(Validation(step, other, [pair]).verdict(rule_for(other)).agreeing for other, pair in edits)
        if added and all_agree and is_constant(rule.new, step.after) and step.after.takes(rule.new):
            return Verdict(rule, [pair for _, pair in edits], [], [])
        return None


def _lost_words(step: Step, broken: Break) -> list[str]:
    """What a builder's name says and that of its only successor does not."""
    successors = step.successors(broken)
    if broken.entry.kind != "intrinsic" or len(successors) != 1:
        return []
    old, new = broken.word.split("_"), successors[0].split("_")
    return [word for word in old if word not in new] if set(new) < set(old) else []


def _still_uses(pair: Pair, broken: Break) -> bool:
    """Before the commit, that is an edit for another reason."""
    token = "." + broken.entry.member if isinstance(broken.entry, Field) else broken.word
    if pair.new is None or pair.new is OTHER_VALUE:
        return token.lstrip(".") in tokenize(pair.example.after)
    return any(term.label == token for term in pair.new.walk())


def _rename(step: Step, broken: Break) -> Rule | None:
    event, entry = broken.event, broken.entry
    successors = step.successors(broken)
    if event.type != "rename" or (event.confidence or 1) < LEAST_CONFIDENCE or len(successors) != 1:
        return None
    if isinstance(entry, Field):
        struct = dereference(Term(struct_hole(entry)))
        return Rule(members(struct, entry.name.split(".")[1:]), members(struct, successors[0].split(".")[1:]))
    old, new = step.before.signature(broken.word), step.after.signature(successors[0])
    if not called_alike(old, new, step.after, step.renamed_types):
        return None
    if old is None:
        return Rule(Term(broken.word), Term(successors[0]))
    if new and len(new.designators) != len(old.designators):
        return None  # callers have to choose a value
    holes = [*map(Term, hole_names(old)), *rest_of(old)]
    return Rule(call(broken.word, holes), call(successors[0], holes))


def _is_general(rule: Rule, broken: Break) -> bool:
    if isinstance(broken.entry, Field):
        return rule.old.label == MEMBER and sum(term.label == MEMBER for term in rule.old.walk()) == broken.word.count(
            "."
        )
    return len(set(rule.old.holes())) == len(rule.old.parts[1:]) and all(p.is_hole for p in rule.old.parts[1:])


def _simplest(rule: Rule, step: Step) -> Rule:
    """A rule that changes only the name also holds where the name is not called, as in a pointer to it."""
    old, new = rule.old.callee, rule.new.callee
    if not old or not new or step.after.entry(old) or not all(part.is_hole for part in rule.old.parts[1:]):
        return rule
    hands_all_on = [part.shape for part in rule.old.parts[1:]] == [part.shape for part in rule.new.parts[1:]]
    return Rule(Term(old), Term(new)) if hands_all_on else rule


def _shortest(pairs: list[Pair]) -> Example | None:
    """One that shows what took the name's place, if there is one."""
    best = min(pairs, key=lambda pair: (pair.new is None, len(pair.example.before + pair.example.after)), default=None)
    return best.example if best else None
