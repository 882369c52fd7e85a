"""Fitting a rule's left side to a term, and filling in its right side."""

from nirhist.rewrites.notation import Rule
from nirhist.rewrites.terms import ADDRESS, CALL, DEREFERENCE, DESIGNATED, Term, address, dereference, may_have_effects

_ARGUMENTS = "arguments"


class Match:
    def __init__(self) -> None:
        self.bound: dict[str, Term] = {}
        self.consumed: list[Term] = []
        """The terms that the pattern spells out, and that the rule so takes away."""

    def fit(self, pattern: Term, term: Term) -> bool:
        if pattern.is_hole:
            return self.bound.setdefault(pattern.label, term).shape == term.shape
        if pattern.label == DEREFERENCE:  # `$p->x` fits `s.x`, with `&s` for `$p`
            return self.fit(pattern.parts[0], address(term))
        if pattern.label != term.label or term.is_final:
            return False
        self.consumed.append(term)
        if pattern.label == CALL:
            return self.fit(pattern.parts[0], term.parts[0]) and self._fit_arguments(pattern, term)
        return self._fit_all(list(pattern.parts), list(term.parts))

    def _fit_all(self, patterns: list[Term], terms: list[Term]) -> bool:
        return len(patterns) == len(terms) and all(map(self.fit, patterns, terms, strict=True))

    def _fit_arguments(self, pattern: Term, term: Term) -> bool:
        wanted, given, others = pattern.positional, term.positional, term.designated
        for designator in pattern.designated:
            same = next((other for other in others if other.parts[0].label == designator.parts[0].label), None)
            if same is None or not self.fit(designator, same):
                return False
            others.remove(same)
        if wanted and wanted[-1].is_rest:
            rest = Term(_ARGUMENTS, [*given[len(wanted) - 1 :], *others])
            return self._fit_all(wanted[:-1], given[: len(wanted) - 1]) and self.fit(wanted[-1], rest)
        return not others and self._fit_all(wanted, given)

    def filled(self, template: Term, is_final: bool = False) -> Term:
        if template.is_hole:
            return self.bound[template.label]
        parts: list[Term] = []
        for part in template.parts:
            parts += self.bound[part.label].parts if part.is_rest else [self.filled(part, is_final)]
        if template.label in (ADDRESS, DEREFERENCE):
            return address(parts[0]) if template.label == ADDRESS else dereference(parts[0])
        return Term(template.label, sorted(parts, key=lambda part: part.label == DESIGNATED), is_final=is_final)

    def keeps_effects(self, rule: Rule) -> bool:
        """Whether each argument that may do something is still evaluated as often."""
        old, new = rule.old.holes(), rule.new.holes()
        return not any(
            may_have_effects(term) for hole, term in self.bound.items() if old.count(hole) != new.count(hole)
        )


def match(pattern: Term, term: Term) -> Match | None:
    found = Match()
    return found if found.fit(pattern, term) else None
