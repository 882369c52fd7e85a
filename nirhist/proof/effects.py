"""What a stretch of a function can do to what is known: write variables, and call functions."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from nirhist.c.outline import Function
from nirhist.c.parsing import text_of, walk
from nirhist.proof.knowledge import State, Variable
from nirhist.scan.source import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

NOT_LOCAL = -1

_ASSIGNED = re.compile(r"(?<![\w.>])(\w++)\s*=(?!=)")
_ESCAPES = (
    re.compile(r"(?<!&)&[\s(]*(\w++)(?![\s)]*(?:->|[.[]))"),  # its address is taken
    re.compile(r"&\s*\w+\s*[=({]\s*(\w+)\s*[;,)}]"),  # a reference is bound to it
    re.compile(r"\b(\w++)\s*->\s*intrinsic\s*=(?!=)"),  # what is set before it becomes another is meant for that other
)


class _SideEffect(NamedTuple):
    position: int
    written: Variable | None = None
    called: str | None = None
    """With neither, any instruction may have become another."""


class Variables:
    """Tells the variables of one function apart, and which of them can be followed."""

    def __init__(self, file: SourceFile, function: Function) -> None:
        self._file, self._function = file, function

    def at(self, name: str, position: int) -> Variable:
        """`position` counts from the function's opening brace."""
        local = self._file.declarations.local(name, self._function.body + position)
        return name, local.position if local else NOT_LOCAL

    def of(self, node: Node) -> Variable:
        return self.at(text_of(node), node.start_byte)

    def is_followed(self, variable: Variable) -> bool:
        """Whether every write to it can be seen."""
        name, declared_at = variable
        if name in self._out_of_sight:
            return False
        if declared_at != NOT_LOCAL:
            return True
        may_be_a_member = self._file.is_cpp
        return not may_be_a_member and name not in self._assigned_elsewhere

    @cached_property
    def _out_of_sight(self) -> set[str]:
        code = self._file.code[self._function.start : self._function.end]
        in_macros = ";".join(macro.body for macro in self._file.declarations.macros.values())
        return {*_ASSIGNED.findall(in_macros), *(name for pattern in _ESCAPES for name in pattern.findall(code))}

    @cached_property
    def _assigned_elsewhere(self) -> set[str]:
        code = self._file.code
        return set(_ASSIGNED.findall(code[: self._function.start] + code[self._function.end :]))


class SideEffects:
    def __init__(self, file: SourceFile, body: Node, variables: Variables) -> None:
        self._file, self._variables = file, variables
        self._effects: list[_SideEffect] = []
        self.written_by_lambdas: set[Variable] = set()
        lambdas = []
        for node in walk(body):
            if node.type == "call_expression":
                self._call(node)
            elif node.type in ("assignment_expression", "update_expression"):
                self._write(node.named_children[0])
            elif node.type == "lambda_expression":
                lambdas.append(node)
        self._effects.sort(key=lambda effect: effect.position)
        for node in lambdas:  # they can run at any time
            self.written_by_lambdas |= {effect.written for effect in self._within(node) if effect.written}

    def is_macro(self, name: str) -> bool:
        return name.isupper() or name in self._file.declarations.macros

    def _write(self, target: Node) -> None:
        while target.type == "parenthesized_expression":
            target = target.named_children[0]
        if target.type == "identifier":
            self._effects.append(_SideEffect(target.start_byte, written=self._variables.of(target)))
        elif text_of(target.child_by_field_name("field")) == "intrinsic" or self._is_whole_instruction(target):
            self._effects.append(_SideEffect(target.start_byte))

    def _is_whole_instruction(self, target: Node) -> bool:
        pointer = target.type == "pointer_expression" and re.escape(text_of(target.named_children[0]))
        return bool(pointer and re.search(rf"instr\s*\*\s*{pointer}\b", self._file.code))

    def _call(self, call: Node) -> None:
        callee, arguments = call.named_children[0], call.named_children[-1].named_children
        name = re.split(r"\W+", text_of(callee).partition("<")[0])[-1]
        is_plain = callee.type == "identifier"
        is_pointer = self._variables.of(callee)[1] != NOT_LOCAL if is_plain else not self._file.is_cpp
        if is_pointer:
            self._effects.append(_SideEffect(call.start_byte))
            return
        self._effects.append(_SideEffect(call.start_byte, called=name))
        if is_plain and self.is_macro(name):
            for argument in arguments:
                if argument.type == "identifier":
                    self._write(argument)

    def _within(self, node: Node) -> list[_SideEffect]:
        start, end = (bisect_left(self._effects, at, key=lambda e: e.position) for at in node.byte_range)
        return self._effects[start:end]

    def after(self, node: Node, state: State) -> State:
        """What still holds at any time while a node runs, and afterwards."""
        effects = self._within(node) if state else []
        if not state or not effects:
            return state
        if any(effect.written is None and effect.called is None for effect in effects):
            return {}
        written = {effect.written for effect in effects if effect.written}
        calls = {effect.called for effect in effects if effect.called}
        return {
            variable: known._replace(calls=known.calls | calls)
            for variable, known in (forgotten(written, state) or {}).items()
        }


def forgotten(written: set[Variable], state: State) -> State:
    return state and {
        variable: known._replace(copies=known.copies - written)
        for variable, known in state.items()
        if variable not in written
    }
