"""Holding a rule against the declarations on both sides of its commit."""

import re

from nirhist.kinds import TABLE_KINDS, Entry, Field, Intrinsic, Opcode
from nirhist.kinds.signature import Parameter
from nirhist.rewrites.generalising import hole_names, struct_hole
from nirhist.rewrites.notation import Rule
from nirhist.rewrites.steps import Break, Step
from nirhist.rewrites.terms import CALL, MEMBER, NOTHING, Term
from nirhist.rewrites.vocabulary import Vocabulary, base_type

_NUMBER = re.compile(r"(?:unsigned|int|u?int\d+_t|size_t| )+")


class TypedRule:
    def __init__(self, rule: Rule, step: Step, broken: Break) -> None:
        self._rule, self._step, self._broken = rule, step, broken
        self._parameters: dict[str, Parameter] = {}
        """By hole."""
        if isinstance(broken.entry, Field):
            self._parameters[struct_hole(broken.entry)] = Parameter(f"{broken.entry.owner} *", None)
        elif signature := step.before.signature(broken.word):
            named = zip(hole_names(signature), signature.parameters, rule.old.positional, strict=False)
            self._parameters = {name: parameter for name, parameter, part in named if part.label == name}
        self._before = {hole: parameter.type or "" for hole, parameter in self._parameters.items()}
        self._after = {hole: step.respelled(type_) for hole, type_ in self._before.items()}

    def compiles(self) -> bool:
        """Whether the headers take the left side before the commit, and the right side after it."""
        (old, new), before, after = self._rule, self._step.before, self._step.after
        if not before.is_well_typed(old, self._before) or not after.is_well_typed(new, self._after):
            return False
        was, now = self._step.respelled(_type_of(old, before, self._before)), _type_of(new, after, self._after)
        changes_struct = was not in ("", "void", now) and now and (after.is_struct(was) or after.is_struct(now))
        return not changes_struct and all(after.takes(term) for term in new.walk() if term.label == CALL)

    def keeps_meaning(self) -> bool:
        """As far as declarations can tell. Upstream's own callers may not have cared."""
        if isinstance(self._broken.entry, Field):
            return self._keeps_field(self._broken.entry)
        if any(self._is_indispensable(self._parameters[hole]) for hole in self._rule.dropped & self._parameters.keys()):
            return False
        sizes = {_result_size(self._broken.entry), _result_size(self._step.after.entry(self._rule.new.callee or ""))}
        return len(sizes - {0}) <= 1

    def _is_indispensable(self, parameter: Parameter) -> bool:
        """An operation's source, or a number that the function hands back."""
        if self._broken.entry.kind in TABLE_KINDS:
            return (parameter.name or "").startswith("src")
        type_ = parameter.type or ""
        return "*" in type_ and "const" not in type_ and bool(_NUMBER.fullmatch(base_type(type_)))

    def _keeps_field(self, field: Field) -> bool:
        """A write to a field that was there all along, or that is split or merged, does something else."""
        (old, new), step, fate = self._rule, self._step, self._broken.event.type
        if new.label != MEMBER:
            is_computed = new.label not in (CALL, NOTHING)
            return not is_computed or field.type == "bool"
        was, now = _field(old, step.before, self._before), _field(new, step.after, self._after)
        if was is None or now is None or fate in ("split", "merge"):
            return False
        holds_the_same = step.respelled(was.type) == now.type or all(_NUMBER.fullmatch(f.type) for f in (was, now))
        return holds_the_same and (step.is_new(("field", now.name)) or fate == "rename")


def _type_of(term: Term, names: Vocabulary, holes: dict[str, str]) -> str:
    return names.type_of(term, lambda hole: base_type(holes.get(hole.label))) or ""


def _field(term: Term, names: Vocabulary, holes: dict[str, str]) -> Field | None:
    return names.field(_type_of(term.parts[0], names, holes), term.parts[1])


def _result_size(entry: Entry | None) -> int:
    """0 where it is free, or not known."""
    if isinstance(entry, Intrinsic):
        return entry.dest or 0
    return entry.output_size if isinstance(entry, Opcode) else 0
