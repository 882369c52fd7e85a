"""Taking one statement along a route. It arrives whole, or stays as it is."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from nirhist.c.outline import Span
from nirhist.kinds import Macro
from nirhist.rewrites.matching import Match, match
from nirhist.rewrites.notation import Rule
from nirhist.rewrites.passes import as_call, as_macro, is_pass, runs_passes
from nirhist.rewrites.route import Leg, Route, composed
from nirhist.rewrites.terms import ADDRESS, ASSIGNMENT, CALL, DEREFERENCE, INITIALISED, MEMBER, NOTHING, Term
from nirhist.rewrites.vocabulary import Vocabulary, base_type

TypeAt = Callable[[Span], str | None]
"""The base type of an expression of the source, where that is proved."""

_WRITES_TO_FIRST = (ASSIGNMENT, ADDRESS, "initializer_pair")
_LVALUES = (MEMBER, DEREFERENCE, "subscript_expression")


class StuckError(Exception):
    """Part of the statement needs a person."""


class Journey:
    def __init__(self, route: Route, configured: Mapping[str, Sequence[Rule]], type_at: TypeAt) -> None:
        self._route, self._configured, self._type_at = route, configured, type_at
        self._renamed_types: dict[str, str] = {}
        self._names = route.start
        """As they are where the statement has got to."""

    def rewritten(self, statement: Term) -> Term:
        route = self._route
        if uses := self._uses(statement, {word for word in self._configured if not route.can_stay(word, route.start)}):
            statement = self._applied(statement, uses, self._configured_rules(uses), None)
        tokens = _tokens(statement)
        for leg in route.legs:
            if not tokens.isdisjoint(leg.tokens):
                self._names = leg.before
                statement = self._after(leg, statement)
                tokens = _tokens(statement)
            if leg.renamed_types:
                self._renamed_types = composed(self._renamed_types, leg.renamed_types)
        self._names = route.end
        if not all(map(self._has_arrived, statement.walk())):
            raise StuckError
        return statement

    def _configured_rules(self, uses: Mapping[Term, str]) -> list[tuple[str, Rule]]:
        return [(word, rule) for word in dict.fromkeys(uses.values()) for rule in self._configured.get(word, ())]

    def _after(self, leg: Leg, statement: Term) -> Term:
        uses = {
            leaf: word
            for leaf, word in self._uses(statement, leg.words).items()
            if not self._route.can_stay(word, leg.before)
        }
        learned = [(word, rule) for word in dict.fromkeys(uses.values()) for rule in self._route.rules(leg, word)]
        learned.sort(key=lambda item: -item[1].specificity)
        result = self._applied(statement, uses, [*self._configured_rules(uses), *learned], leg)
        if any(uses.get(term) in leg.breaking for term in result.walk() if term in uses):
            raise StuckError
        return result

    def _uses(self, statement: Term, words: set[str]) -> dict[Term, str]:
        """The leaves that spell these words. A member does only if its struct is proved."""
        uses = {}
        for term in statement.walk():
            if term.label in words and not term.is_final:
                uses[term] = term.label
            elif term.label == MEMBER and not term.is_final:
                leaf = term.parts[1]
                if (field := self._field(term)) in words:
                    uses[leaf] = field
        return uses

    def _type_of(self, term: Term) -> str | None:
        def in_source(part: Term) -> str | None:
            found = self._type_at(part.source) if part.source else None
            return self._renamed_types.get(found, found) if found else None

        return self._names.type_of(term, in_source)

    def _field(self, member: Term) -> str:
        field = self._names.field(self._type_of(member.parts[0]), member.parts[1])
        return field.name if field else ""

    def _has_arrived(self, term: Term) -> bool:
        """Whether the far end takes what the rules have made."""
        if term.span or term.is_final:
            return True
        if term.label == ADDRESS and not term.frame and not (term.parts[0].is_name or term.parts[0].label in _LVALUES):
            return False
        if term.label != MEMBER and any(part.label == INITIALISED for part in term.parts):
            return False
        if term.label == MEMBER:
            return bool(term.parts[1].span or self._field(term))
        if term.callee and not term.parts[0].span and not term.parts[0].is_final:
            return self._names.takes(term)
        return not term.is_name or term.is_literal or self._names.has(term.label)

    def _applied(
        self, statement: Term, uses: Mapping[Term, str], rules: Sequence[tuple[str, Rule]], leg: Leg | None
    ) -> Term:
        """From the outside in, so that a rule for a whole path or call goes before those for its parts."""

        def visit(term: Term, is_written: bool = False) -> Term:
            for word, rule in rules:
                is_own = rule in self._configured.get(word, ())
                for subject, restore in _readings(term, word, self._names):
                    found = match(rule.old, subject)
                    if not found or word not in map(uses.get, found.consumed):
                        continue
                    if self._is_safe(rule, found, subject) and (is_own or not leg or self._is_old(leg, rule, subject)):
                        found.bound = {hole: visit(value) for hole, value in found.bound.items()}
                        result = restore(_in_place_of(subject, found.filled(rule.new, is_final=is_own)))
                        if result and self._can_stand(result, term, is_written, term is statement, leg):
                            return result
            return term.with_parts(
                [visit(p, _is_written(term, place, is_written)) for place, p in enumerate(term.parts)]
            )

        return visit(statement) if rules else statement

    def _is_safe(self, rule: Rule, found: Match, subject: Term) -> bool:
        if self._names.signature(subject.callee) and not self._names.takes(subject):
            return False
        swaps_macro = isinstance(self._names.entry(subject.callee or ""), Macro) and rule.new.callee != subject.callee
        if swaps_macro and any(map(self._names_void_function, subject.positional)):
            return False  # the new macro may want its result
        return found.keeps_effects(rule) and all(self._field(term) for term in found.consumed if term.label == MEMBER)

    def _names_void_function(self, term: Term) -> bool:
        if self._names.entry(term.label):
            return self._names.returns_nothing(term.label)
        return term.is_name and self._type_of(term) == "void"

    def _is_old(self, leg: Leg, rule: Rule, call: Term) -> bool:
        """A call that the far end would take too may have been ported already. Its arguments have to say otherwise."""
        if rule.is_rename:
            return not self._route.end.entry(call.label)
        old, new = leg.before.signature(call.callee), self._route.end.signature(call.callee)
        if not old or not new or not self._route.end.takes(call) or not all(p.is_hole for p in rule.old.parts[1:]):
            return True
        return any(
            self._type_of(argument) == base_type(was.type)
            and self._route.final_name(base_type(was.type)) != base_type(now.type)
            for was, now, argument in zip(old.parameters, new.parameters, call.positional, strict=False)
        )

    def _can_stand(self, new: Term, old: Term, is_written: bool, is_statement: bool, leg: Leg | None) -> bool:
        if is_written and old.label in _LVALUES and new.label not in _LVALUES:
            return False
        loses_value = leg and leg.after.returns_nothing(new.callee) and not leg.before.returns_nothing(old.callee)
        return is_statement or not (loses_value or new.label == NOTHING)


def _tokens(statement: Term) -> set[str]:
    return {term.label for term in statement.walk() if not term.parts}


def _readings(term: Term, word: str, names: Vocabulary) -> list[tuple[Term, Callable[[Term], Term | None]]]:
    """The term itself, and the pass that it may run. With each, how a result takes the term's place."""
    readings: list[tuple[Term, Callable[[Term], Term | None]]] = [(term, lambda result: result)]
    if runs_passes(term) and is_pass(names.signature(word)):
        places = (place for place, part in enumerate(term.parts) if place and part.label == word)
        readings += [(as_call(term, place), partial(as_macro, term, place)) for place in places]
    return readings


def _in_place_of(old: Term, new: Term) -> Term:
    """A call takes over the layout of the one that it replaces."""
    if old.label == new.label == CALL and not new.source:
        new.frame = old if old.span else old.frame
    return new


def _is_written(parent: Term, place: int, parent_is_written: bool) -> bool:
    if parent.label == "update_expression":
        return True
    return place == 0 and (parent.label in _WRITES_TO_FIRST or (parent.label == MEMBER and parent_is_written))
