"""Following every path through a function's statements."""

import re
from bisect import bisect_right
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from nirhist.c.declarations import declared_name
from nirhist.c.outline import Function, Span
from nirhist.c.parsing import parse_body, text_of, walk
from nirhist.proof.effects import SideEffects, Variables, forgotten
from nirhist.proof.expressions import Expressions, NotFollowed, bare
from nirhist.proof.knowledge import Known, State, as_certain_as, in_doubt, joined
from nirhist.scan.source import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOPS = {"while_statement", "for_statement", "do_statement", "for_range_loop"}
_CONDITIONALS = {"preproc_if", "preproc_ifdef", "preproc_elif", "preproc_elifdef"}
_ARGUMENT_LISTS = {"comma_expression", "parenthesized_expression", "condition_clause"}
"""Those of a macro that is read as `while`."""
_INERT = {"preproc_def", "preproc_function_def", "preproc_call", "type_definition", "static_assert_declaration"}
_NEVER_RETURNS = {"unreachable", "UNREACHABLE", "__builtin_unreachable", "abort"}
_LEAVES = re.compile(rf"\b(?:return|break|continue|goto|throw|{'|'.join(_NEVER_RETURNS)})\b")
_FIRST_WORD = re.compile(r"\w*")


class _Switch(NamedTuple):
    subject: Node
    entry: State
    exits: list[State]
    has_default: list[bool]


class Flow:
    """What is known at each place in one function. If any of it is not understood, nothing is."""

    def __init__(self, file: SourceFile, function: Function) -> None:
        self._file, self._function = file, function
        self._variables = Variables(file, function)
        self._seen: list[tuple[Span, State]] = []
        self._switches: list[_Switch] = []
        self._break_targets: list[list[State]] = []
        root = parse_body(file.code[function.body : function.end], file.is_cpp)
        if not root.has_error:
            self._effects = SideEffects(file, root, self._variables)
            self._expressions = Expressions(self._variables, self._effects)
            with suppress(NotFollowed, RecursionError):
                self._sequence(root.named_children, {})
                self._seen = sorted(self._expressions.seen, key=lambda seen: seen[0])

    def known(self, name: str, position: int) -> Known:
        """About the variable that is spelled at a position in the file."""
        position -= self._function.body
        index = bisect_right(self._seen, position, key=lambda seen: seen[0].start) - 1
        state = self._seen[index][1] if index >= 0 and self._seen[index][0].holds(position) else None
        return (state or {}).get(self._variables.at(name, position), Known())

    def _sequence(self, statements: list[Node], state: State) -> State:
        for statement in statements:
            state = self._statement(statement, state)
        return state

    def _statement(self, node: Node, state: State) -> State:
        if self._switches and self._may_hide_labels(node):
            self._switches[-1].exits.append({})
            state = {}
        match node.type:
            case "compound_statement" | "else_clause" | "preproc_else":
                return self._sequence(node.named_children, state)
            case "attributed_statement":
                return self._statement(node.named_children[-1], state)
            case "expression_statement":
                return self._expression(node.named_children[0], state) if node.named_children else state
            case "declaration":
                return self._declaration(node, state)
            case "if_statement":
                return self._if(node, state)
            case "switch_statement":
                return self._switch(node, state)
            case "case_statement":
                return self._case(node, state)
            case "labeled_statement":
                return self._sequence(node.named_children[1:], {})
            case "break_statement" if self._break_targets:
                self._break_targets[-1].append(state)
                return None
            case "return_statement" | "goto_statement" | "continue_statement" | "throw_statement":
                self._expressions.run(node, state)
                return None
            case kind if kind in _LOOPS:
                return self._loop(node, state)
            case kind if kind in _CONDITIONALS:
                return self._conditional(node, state)
            case kind if kind in _INERT or kind.endswith(("_specifier", "_declaration")):
                return state
        raise NotFollowed

    def _first_word(self, node: Node) -> str:
        """As the file has it, before any taming."""
        found = _FIRST_WORD.match(self._file.code, self._function.body + node.start_byte)
        return found[0] if found else ""

    def _may_hide_labels(self, node: Node) -> bool:
        """Whether a statement is a macro that could expand to `case` or `break`."""
        word = self._first_word(node)
        if macro := self._file.declarations.macros.get(word):
            return bool(re.search(r"\b(?:case|default|break|[A-Z][A-Z0-9_]+)\b", macro.body))
        is_plain = node.type == "declaration" or word in _NEVER_RETURNS or word == "FALLTHROUGH"
        return word.isupper() and not is_plain

    def _expression(self, node: Node, state: State) -> State:
        parts = node.named_children
        callee = text_of(parts[0]) if node.type == "call_expression" else None
        if callee == "assert" and parts[1].named_child_count == 1:
            return self._expressions.asserted(parts[1].named_children[0], state)
        state = self._expressions.run(node, state)
        if node.type == "assignment_expression" and text_of(node.child_by_field_name("operator")) == "=":
            return self._expressions.assigned(parts[0], parts[1], state)
        return None if callee in _NEVER_RETURNS else state

    def _declaration(self, node: Node, state: State) -> State:
        for declarator in node.children_by_field_name("declarator"):
            state = self._expressions.run(declarator, state)
            name, value = declared_name(declarator)[0], declarator.child_by_field_name("value")
            if name and value and self._first_word(node) != "static":
                state = self._expressions.assigned(name, value, state)
        return state

    def _if(self, node: Node, state: State) -> State:
        condition, then, *otherwise = node.named_children
        true, false = self._expressions.branch(condition, state)
        after = joined([self._statement(then, true), self._sequence(otherwise, false)])
        return after if _LEAVES.search(text_of(node)) else as_certain_as(self._effects.after(node, state), after)

    def _conditional(self, node: Node, state: State) -> State:
        alternative = node.child_by_field_name("alternative")
        then = [child for child in node.named_children[1:] if child != alternative]
        return joined([self._sequence(then, state), self._statement(alternative, state) if alternative else state])

    def _loop(self, node: Node, state: State) -> State:
        """Only what nothing in the loop disturbs holds at its head, and so on every way out."""
        body, condition = node.child_by_field_name("body"), node.child_by_field_name("condition")
        head = in_doubt(self._effects.after(node, state))
        is_macro = node.type == "while_statement" and self._first_word(node) != "while"
        if is_macro and condition:
            lists = (part for part in walk(condition) if part.type in _ARGUMENT_LISTS)
            arguments = (part for listed in lists for part in listed.named_children if part.type == "identifier")
            head = forgotten({self._variables.of(argument) for argument in arguments}, head)
        if body is None or _is_entered_midway(body):
            head = {}
        inside = head
        for part in node.named_children:
            if part == condition and node.type != "do_statement" and not is_macro:
                inside = self._expressions.branch(part, head)[0]
            elif part != body:
                self._expressions.run(part, head)
        self._break_targets.append([])
        self._sequence([body] if body else [], inside)
        self._break_targets.pop()
        return head

    def _switch(self, node: Node, state: State) -> State:
        condition, body = node.named_children
        switch = _Switch(bare(condition), self._expressions.run(condition, state), [], [])
        self._switches.append(switch)
        self._break_targets.append(switch.exits)
        end = self._statement(body, None)
        self._break_targets.pop()
        self._switches.pop()
        return joined([end, *switch.exits, None if switch.has_default else switch.entry])

    def _case(self, node: Node, state: State) -> State:
        if not self._switches:
            raise NotFollowed
        switch, label = self._switches[-1], node.child_by_field_name("value")
        if label is None:
            switch.has_default.append(True)
        chosen = label and self._expressions.when_equal(switch.subject, label, switch.entry)
        statements = node.named_children[1:] if label else node.named_children
        return self._sequence(statements, joined([state, chosen or in_doubt(switch.entry)]))


def _is_entered_midway(statement: Node) -> bool:
    """Whether a `goto`, or a switch around it, can jump into a statement."""
    if not re.search(r"\w\s*:", text_of(statement)):
        return False
    end_of_own_switches = 0
    for node in walk(statement):
        if node.type == "switch_statement":
            end_of_own_switches = max(end_of_own_switches, node.end_byte)
        is_foreign_case = node.type == "case_statement" and node.start_byte >= end_of_own_switches
        if is_foreign_case or node.type == "labeled_statement":
            return True
    return False
