"""What conditions and assignments teach about an instruction."""

import re
from typing import TYPE_CHECKING

from nirhist.c.outline import Span
from nirhist.c.parsing import text_of
from nirhist.proof.effects import SideEffects, Variables
from nirhist.proof.knowledge import Known, State, Variable, as_certain_as, in_doubt, joined, learnt
from nirhist.scan.prefixes import HAS_INDEX, INTRINSIC

if TYPE_CHECKING:
    from tree_sitter import Node

_CONSTANT = re.compile(rf"{INTRINSIC}(\w+)")
_HAS_INDEX = re.compile(rf"{HAS_INDEX}(\w+)\s*\(\s*(\w+)\s*\)")
_CREATION = re.compile(rf"nir_intrinsic_instr_create\s*\([^,()]*,\s*{INTRINSIC}(\w+)\s*\)")
_MAY_BRANCH = re.compile(r"&&|\|\||[?{]")


class NotFollowed(Exception):
    """The function has something that could hide a path."""


def bare(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "condition_clause") and node.named_child_count == 1:
        node = node.named_children[0]
    return node


class Expressions:
    def __init__(self, variables: Variables, effects: SideEffects) -> None:
        self._variables, self._effects = variables, effects
        self.seen: list[tuple[Span, State]] = []
        """What holds while each stretch of the function is evaluated."""

    def run(self, node: Node, state: State) -> State:
        state = self._effects.after(node, state)
        self._observe(node, state)
        return state

    def _observe(self, node: Node, state: State) -> None:
        if node.type == "compound_statement":
            raise NotFollowed
        if node.type == "lambda_expression":
            return
        if not _MAY_BRANCH.search(text_of(node)):
            self.seen.append((Span(*node.byte_range), state))
        elif node.type == "conditional_expression" or _operator(node) in ("&&", "||"):
            self.branch(node, state)
        else:
            for child in node.named_children:
                self._observe(child, state)

    def branch(self, node: Node, state: State) -> tuple[State, State]:
        """What holds if a condition is true, and if it is false."""
        node = bare(node)
        operator, parts = _operator(node), node.named_children
        if operator == "!":
            true, false = self.branch(parts[0], state)
            return false, true
        if operator == "&&":
            first, not_first = self.branch(parts[0], state)
            both, not_second = self.branch(parts[1], first)
            return both, joined([not_first, not_second])
        if operator == "||":
            first, not_first = self.branch(parts[0], state)
            second, neither = self.branch(parts[1], not_first)
            return joined([first, second]), neither
        if node.type == "conditional_expression":
            if len(parts) != 3:
                raise NotFollowed
            sides = [self.branch(*side) for side in zip(parts[1:], self.branch(parts[0], state), strict=True)]
            return joined(side[0] for side in sides), joined(side[1] for side in sides)
        return self._test(node, self.run(node, state))

    def _test(self, node: Node, state: State) -> tuple[State, State]:
        operator, doubted = _operator(node), in_doubt(state)
        if operator in ("==", "!="):
            left, right = map(bare, node.named_children)
            for subject, constant in (left, right), (right, left):
                if equal := self.when_equal(subject, constant, state):
                    unequal = self._when_unequal(subject, constant, state)
                    return (equal, unequal) if operator == "==" else (unequal, equal)
        has_index = _HAS_INDEX.fullmatch(text_of(node))
        if has_index and doubted is not None:
            variable = self._variables.at(has_index[2], node.start_byte)
            known = doubted.get(variable, Known())
            known = known._replace(tested_indices=known.tested_indices | {has_index[1].upper()})
            return learnt(doubted, variable, known), doubted
        return doubted, doubted

    def when_equal(self, subject: Node, constant: Node, state: State) -> State:
        """None unless this compares an instruction's `intrinsic` with a name."""
        name, variable = _CONSTANT.fullmatch(text_of(constant)), self._instruction(subject, state)
        if not name or not variable or state is None:
            return None
        known = state.get(variable, Known())
        if subject.type != "identifier" and known.calls:  # read afresh, so no earlier call matters
            known = Known(tested_indices=known.tested_indices)
        only = frozenset([name[1]])
        return learnt(in_doubt(state), variable, known._replace(possible=only, certain=only))

    def _when_unequal(self, subject: Node, constant: Node, state: State) -> State:
        variable, doubted = self._instruction(subject, state), in_doubt(state)
        known = state.get(variable) if state and variable else None
        if not (doubted and variable and known and known.possible):
            return doubted
        name = {text_of(constant).removeprefix(INTRINSIC)}
        remaining = known._replace(possible=known.possible - name or None, certain=known.certain - name)
        return learnt(doubted, variable, remaining)

    def _instruction(self, subject: Node, state: State) -> Variable | None:
        """The variable whose `intrinsic` an expression is."""
        if subject.type == "identifier":
            copy = self._variables.of(subject)
            return next((variable for variable, known in (state or {}).items() if copy in known.copies), None)
        pointer = subject.named_children[0] if subject.type == "field_expression" else None
        if pointer and pointer.type == "identifier" and text_of(subject.named_children[-1]) == "intrinsic":
            return self._followed(pointer)
        return None

    def _followed(self, name: Node) -> Variable | None:
        variable = self._variables.of(name)
        is_followed = self._variables.is_followed(variable) and variable not in self._effects.written_by_lambdas
        return variable if is_followed else None

    def assigned(self, target: Node, value: Node, state: State) -> State:
        """What is learnt once `target = value` has run."""
        created = _CREATION.fullmatch(text_of(value))
        source = self._instruction(bare(value), state)
        if state is None or target.type != "identifier" or not (created or source):
            return state
        variable = self._followed(target)
        if variable is None:
            return state
        if created:
            return learnt(state, variable, Known(frozenset([created[1]]), frozenset([created[1]])))
        assert source
        known = state.get(source, Known())
        return learnt(state, source, known._replace(copies=known.copies | {variable}))

    def asserted(self, condition: Node, state: State) -> State:
        """A build may leave the assertion out, so only what it claims counts, and not what it does."""
        state = self._effects.after(condition, state)
        return as_certain_as(state, self.branch(condition, state)[0])


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))
