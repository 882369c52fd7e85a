"""The rules that could explain one pair, from the most general to those that spell out an argument."""

import re
from collections.abc import Iterator

from nirhist.kinds import Field
from nirhist.kinds.signature import Signature
from nirhist.rewrites.notation import Rule, detached, is_expression
from nirhist.rewrites.steps import Break, Step
from nirhist.rewrites.terms import ADDRESS, CALL, DEREFERENCE, MEMBER, NOTHING, Term, address, call, dereference
from nirhist.rewrites.vocabulary import Vocabulary

_UNSPELLED = re.compile(r"""\w*["']|<\w|{}""")
"""Strings, and what stands for a pass's shader or an initialised struct."""


def hole_names(signature: Signature) -> list[str]:
    names = [f"${name}" for name in signature.names]
    return names if len({*names, "$"}) > len(names) else [f"$arg{number}" for number in range(len(names))]


def rest_of(signature: Signature | None) -> list[Term]:
    if signature and signature.designators:
        return [Term("$indices...")]
    return [Term("$rest...")] if signature and signature.variadic else []


def struct_hole(field: Field) -> str:
    return "$" + field.owner.removesuffix("_instr").rpartition("_")[2]


def is_constant(term: Term, names: Vocabulary) -> bool:
    """Whether it means the same in every function. No rule spells out a string."""
    leaves = [part for part in term.walk() if not part.parts and not part.is_literal]
    return all(names.has(leaf.label) if leaf.is_name else not _UNSPELLED.match(leaf.label) for leaf in leaves)


def candidates(old: Term, new: Term, step: Step, broken: Break) -> Iterator[Rule]:
    if not is_expression(new):
        return
    if isinstance(broken.entry, Field) and new.label == NOTHING:
        asserted = _for_field(old.parts[-1], new, broken.entry)
        yield from (Rule(call(old.parts[0].label, [rule.old]), new) for rule in asserted)
        return
    if isinstance(broken.entry, Field):
        rules = list(_for_field(old, new, broken.entry))
    elif signature := step.before.signature(broken.word):
        rules = list(_for_call(old, new, signature, step))
    else:
        rules = [Rule(detached(old), detached(new))]
    yield from (rule for rule in rules if is_constant(rule.new, step.after))


def _for_field(old: Term, new: Term, field: Field) -> Iterator[Rule]:
    """The member's name may be in the path twice. Only its types can tell which one is meant."""
    hole = Term(struct_hole(field))
    path = [f".{name}" for name in field.name.split(".")[1:]]
    spine = [old]
    while spine[-1].label in (MEMBER, DEREFERENCE):
        spine.append(spine[-1].parts[0])
    names = [term.parts[1].label if term.label == MEMBER else "" for term in spine]
    for end in range(len(path), len(spine)):
        if names[end - len(path) : end] == path[::-1]:
            pattern = dereference(hole)
            for term in reversed(spine[:end]):
                pattern = Term(term.label, [pattern, *map(detached, term.parts[1:])])
            yield Rule(pattern, _Holes({hole.label: address(spine[end])}).abstracted(new))


def _for_call(old: Term, new: Term, signature: Signature, step: Step) -> Iterator[Rule]:
    names = hole_names(signature)
    arguments = dict(zip(names, old.positional, strict=False))
    given = {index.shape for index in new.designated}
    others = [*old.positional[len(names) :], *(index for index in old.designated if index.shape in given)]
    decisive = [detached(index) for index in old.designated if index.shape not in given]
    rest = rest_of(signature) if rest_of(step.after.signature(new.callee)) else []
    template = _without(new, others) if others else new
    if template is None or (others and not rest):
        return
    general = _Holes(arguments)
    general.abstracted(template)
    unused = [name for name in names if name not in general.used]
    for opened in dict.fromkeys([(), *((name,) for name in unused), tuple(unused)]):
        holes = _Holes({name: term for name, term in arguments.items() if name not in opened})
        patterns = [holes.opened(arguments[name], name, template) if name in opened else Term(name) for name in names]
        holes.used.clear()
        result = holes.abstracted(template)
        if rest:
            result = Term(CALL, [result.parts[0], *result.positional, *rest, *result.designated])
        rule = Rule(call(signature.function, [*patterns, *rest, *decisive]), result)
        # In `f(0)` to `g(0, 0)`, nothing tells which zero is the argument.
        repeats_constant = any(holes.used.count(n) > 1 and is_constant(t, step.before) for n, t in holes.bound.items())
        is_chance = any(name in opened or name not in names for name in rule.dropped)
        takes_in_other_change = any(part.label in step.breaks for a in rule.old.parts[1:] for part in a.walk())
        if is_constant(rule.old, step.before) and not (repeats_constant or is_chance or takes_in_other_change):
            yield rule


def _without(new: Term, others: list[Term]) -> Term | None:
    """The call without the arguments that are only handed on."""
    kept = list(new.parts)
    for other in reversed(others):
        same = [part for part in kept[1:] if part.shape == other.shape]
        if not same:
            return None
        kept.remove(same[-1])
    return Term(CALL, kept)


class _Holes:
    def __init__(self, bound: dict[str, Term]) -> None:
        self.bound = dict(bound)
        self.used: list[str] = []

    def abstracted(self, term: Term) -> Term:
        """With a hole for each part that is an argument, or is what one points to, or its address."""
        return self._hole_for(term) or Term(term.label, [self.abstracted(part) for part in term.parts])

    def _hole_for(self, term: Term) -> Term | None:
        for name in sorted(self.bound, key=self.used.count):
            value, hole = self.bound[name], Term(name)
            forms = [(value, hole)]
            if value.label == ADDRESS:
                forms.append((dereference(value), dereference(hole)))
            if value.label == DEREFERENCE:
                forms.append((address(value), address(hole)))
            for spelled, abstract in forms:
                if spelled.shape == term.shape:
                    self.used.append(name)
                    return abstract
        return None

    def opened(self, argument: Term, name: str, new: Term) -> Term:
        """The argument spelled out, but for the parts that live on in `new`."""
        living = {term.shape for term in new.walk() if is_expression(term) and (term.parts or term.is_name)}

        def spelled(term: Term, is_callee: bool) -> Term:
            if is_callee or term.is_literal:
                return detached(term)
            if hole := self._hole_for(term):
                return hole
            if term.shape in living and term.label != DEREFERENCE:
                label = name if name not in self.bound else f"{name}{len(self.bound)}"
                self.bound[label] = term
                return Term(label)
            parts = [spelled(part, term.label == CALL and not place) for place, part in enumerate(term.parts)]
            return Term(term.label, parts)

        return spelled(argument, False)
