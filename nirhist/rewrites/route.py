"""The way from one revision to another, as legs: back to what they share, then forward."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from nirhist.kinds import KINDS
from nirhist.lineage.replay import replay, reverse
from nirhist.model import Event, Table
from nirhist.rewrites.lessons import Lessons
from nirhist.rewrites.notation import Rule, parse_rule
from nirhist.rewrites.steps import Break, Step, still_fits
from nirhist.rewrites.vocabulary import Vocabulary, token_of
from nirhist.store.reading import Store
from nirhist.store.rewrites import Lesson


class Leg:
    """One commit, made or undone."""

    def __init__(self, step: Step, is_forward: bool) -> None:
        self.step, self.is_forward = step, is_forward
        self.before, self.after = (step.before, step.after) if is_forward else (step.after, step.before)
        self.renamed_types = step.renamed_types if is_forward else {n: o for o, n in step.renamed_types.items()}
        self.breaking: Collection[str] = step.breaks if is_forward else step.breaks_backwards
        """The words that cannot stay."""
        self.sources: dict[str, list[Break]] = {}
        """For each word, the breaks whose lessons may rewrite it."""
        for broken in step.breaks.values():
            for word in [broken.word] if is_forward else step.successors(broken):
                self.sources.setdefault(word, []).append(broken)
        self.words = {*self.breaking, *self.sources}
        self.tokens = {token_of(word) for word in self.words}


class Route:
    def __init__(
        self,
        store: Store,
        lessons: Lessons,
        tables: tuple[Table, Table],
        revisions: tuple[set[int], set[int]],
        switched_off: Collection[str],
    ) -> None:
        """`tables` has those of both ends, and `revisions` what leads to each."""
        self.start, self.end = map(Vocabulary, tables)
        self._lessons, self._switched_off = lessons, switched_off
        ours, theirs = revisions
        self.legs = list(_legs(tables[0], _commits(store, ours - theirs)[::-1], _commits(store, theirs - ours)))
        self._renamed_types: dict[str, str] = {}
        for leg in self.legs:
            self._renamed_types = composed(self._renamed_types, leg.renamed_types)
        self._rules: dict[tuple[int, str], list[Rule]] = {}
        self.consulted: dict[tuple[int, str], Lesson] = {}

    def can_stay(self, word: str, names: Vocabulary) -> bool:
        """Whether the far end takes the word as `names` has it, whatever happens on the way."""
        if "." in word:
            struct, dot, path = word.partition(".")
            return self.end.table.get(("field", self.final_name(struct) + dot + path)) is not None
        return still_fits(word, names, self.end, self._renamed_types)

    def broken_words(self) -> set[str]:
        """Those of the start that cannot stay."""
        touched = {word for leg in self.legs for word in leg.words}
        words = {word for word in touched if self.start.entry(word) and not self.can_stay(word, self.start)}
        return words | {name for name in self.start.table.of("field") if not self.can_stay(name, self.start)}

    def final_name(self, type_: str) -> str:
        return self._renamed_types.get(type_, type_)

    def rules(self, leg: Leg, word: str) -> list[Rule]:
        if (leg.step.revision, word) not in self._rules:
            self._rules[leg.step.revision, word] = list(self._learned(leg, word))
        return self._rules[leg.step.revision, word]

    def _learned(self, leg: Leg, word: str) -> Iterator[Rule]:
        for broken in leg.sources.get(word, ()):
            if not {word, broken.word, broken.entry.name}.isdisjoint(self._switched_off):
                continue
            lesson = self.consulted[leg.step.revision, broken.word] = self._lessons.of(leg.step, broken)
            for rule in (parse_rule(rewrite.rule) for rewrite in lesson.rewrites):
                if usable := rule if leg.is_forward else rule.inverse():
                    yield usable


def composed(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    return {**later, **{old: later.get(new, new) for old, new in earlier.items()}}


def _commits(store: Store, revisions: set[int]) -> list[tuple[int, list[Event]]]:
    grouped = groupby(store.events_in(revisions, KINDS), lambda recorded: recorded.revision)
    return [(revision, [recorded.event for recorded in group]) for revision, group in grouped]


def _legs(
    table: Table, undone: Sequence[tuple[int, list[Event]]], made: Sequence[tuple[int, list[Event]]]
) -> Iterator[Leg]:
    for commits, is_forward in (undone, False), (made, True):
        for revision, events in commits:
            previous, table = table, replay(table, events if is_forward else map(reverse, events))
            tables = (previous, table) if is_forward else (table, previous)
            leg = Leg(Step(revision, events, *tables), is_forward)
            if leg.words:
                yield leg
