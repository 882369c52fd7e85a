"""What a stretch of a function can do to what is known: write variables, and call functions."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING, NamedTuple

from nirhist.c.outline import Function
from nirhist.c.parsing import text_of, walk
from nirhist.proof.knowledge import State, Variable
from nirhist.scan.source import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

NOT_LOCAL = -1


class _Effect(NamedTuple):
    position: int
    written: Variable | None = None
    called: str | None = None
    """With neither, any instruction may have become another."""


class Variables:
    """Tells the variables of one function apart, and which of them can be followed."""

    def __init__(self, file: SourceFile, function: Function) -> None:
        self._file, self._function = file, function
        self._declared = [*file.declarations.around(function.start), *file.declarations.around(function.body + 1)]
        self._followed: dict[tuple[str, bool], bool] = {}

    def at(self, name: str, position: int) -> Variable:
        """`position` counts from the function's opening brace."""
        place = self._function.body + position
        scopes = (found for found in self._declared if found.name == name and found.scope and found.scope.holds(place))
        return name, max((found.position for found in scopes), default=NOT_LOCAL)

    def of(self, node: Node) -> Variable:
        return self.at(text_of(node), node.start_byte)

    def is_followed(self, variable: Variable) -> bool:
        """Whether every write to it can be seen."""
        key = name, is_local = variable[0], variable[1] != NOT_LOCAL
        if key not in self._followed:
            file, function = self._file, self._function
            unseen_writers = [macro.body for macro in file.declarations.macros.values()]
            if not is_local:
                unseen_writers += file.code[: function.start], file.code[function.end :]
            assigned = re.compile(rf"(?<![\w.>]){name}\s*=(?!=)")
            aliased = rf"(?<!&)&[\s(]*{name}\b(?![\s)]*(?:->|[.[]))|&\s*\w+\s*[=({{]\s*{name}\s*[;,)}}]"
            # What is set before an instruction is turned into another is meant for that other.
            converted = rf"\b{name}\s*->\s*intrinsic\s*=(?!=)"
            escapes = re.search(f"{aliased}|{converted}", file.code[function.start : function.end])
            is_member = file.is_cpp and not is_local
            self._followed[key] = not (escapes or is_member or any(map(assigned.search, unseen_writers)))
        return self._followed[key]


class Effects:
    def __init__(self, file: SourceFile, body: Node, variables: Variables) -> None:
        self._file, self._variables = file, variables
        self._effects: list[_Effect] = []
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
            self._effects.append(_Effect(target.start_byte, written=self._variables.of(target)))
        elif text_of(target.child_by_field_name("field")) == "intrinsic" or self._is_whole_instruction(target):
            self._effects.append(_Effect(target.start_byte))

    def _is_whole_instruction(self, target: Node) -> bool:
        pointer = target.type == "pointer_expression" and re.escape(text_of(target.named_children[0]))
        return bool(pointer and re.search(rf"instr\s*\*\s*{pointer}\b", self._file.code))

    def _call(self, call: Node) -> None:
        callee, arguments = call.named_children[0], call.named_children[-1].named_children
        name = re.split(r"\W+", text_of(callee).partition("<")[0])[-1]
        is_plain = callee.type == "identifier"
        is_pointer = self._variables.of(callee)[1] != NOT_LOCAL if is_plain else not self._file.is_cpp
        if is_pointer:
            self._effects.append(_Effect(call.start_byte))
            return
        self._effects.append(_Effect(call.start_byte, called=name))
        if is_plain and self.is_macro(name):
            for argument in arguments:
                if argument.type == "identifier":
                    self._write(argument)

    def _within(self, node: Node) -> list[_Effect]:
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
