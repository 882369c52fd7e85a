"""Evaluating a Python table, in work proportional to what is new in it.

A statement runs again only when it, or a definition that it reaches, has not been seen. Whenever
that reasoning might not hold, the whole file runs.
"""

from __future__ import annotations

from collections.abc import Iterable

from nirhist.errors import UnreadableError
from nirhist.extract.comments import Commentary, Item
from nirhist.extract.leads import Lead, is_loop
from nirhist.extract.pieces import Piece, Splitter
from nirhist.extract.registries import run_statements
from nirhist.extract.sandbox import LimitError, Sandbox
from nirhist.extract.statements import REGISTRIES, Statement
from nirhist.kinds import Entry

Definition = tuple[str, str, str]
"""The kind and name of an entry, and the text of a statement that has defined it."""


class _Step:
    """A statement together with the definitions it reaches, which decide what it registers."""

    __slots__ = ("entries", "inputs", "items", "reads_later", "reads_registry", "statement")

    def __init__(self, statement: Statement, inputs: frozenset[_Step]) -> None:
        self.statement, self.inputs = statement, inputs
        self.entries: tuple[Entry, ...] | None = None
        self.items: dict[tuple[Lead, str | None], Item] = {}
        self.reads_registry = statement.reads_registry
        self.reads_later = statement.reads_later
        if statement.binds:  # the bound value may hold on to a function
            self.reads_later = self.reads_later.union(*(step.reads_later for step in inputs))
            self.reads_registry |= any(step.reads_registry for step in inputs)


class _Scope:
    """The global names at one point of the file. Each remembers the scope that last followed it."""

    __slots__ = ("_next", "_reach", "names", "steps")

    def __init__(self, names: dict[str, _Step]) -> None:
        self.names = names
        self.steps: dict[Statement, _Step] = {}
        self._reach: dict[str, set[_Step]] = {}
        self._next: tuple[_Step, _Scope] | None = None

    def after(self, step: _Step) -> _Scope:
        if self._next is None or self._next[0] is not step:
            self._next = step, _Scope(self.names | dict.fromkeys(step.statement.binds, step))
        return self._next[1]

    def reach(self, name: str) -> set[_Step]:
        found = self._reach.get(name)
        if found is None:
            found = self._reach[name] = set()
            todo = [name]
            while todo:
                step = self.names.get(todo.pop())
                if step and step not in found:
                    found.add(step)
                    todo += step.reads_later
        return found


class ScriptEvaluator:
    """Evaluates successive versions of one Python table file."""

    def __init__(self, sandbox: Sandbox, definitions: set[Definition], incremental: bool) -> None:
        self._sandbox, self._definitions, self._incremental = sandbox, definitions, incremental
        self._splitter, self._commentary = Splitter(), Commentary()
        self._root = _Scope({})
        self._steps: dict[tuple[Statement, frozenset[_Step]], _Step] = {}
        self._endless: list[tuple[set[_Step], LimitError]] = []

    def evaluate(self, text: str) -> list[tuple[str, Entry]]:
        pieces = self._splitter.split(text)
        steps = self._plan(pieces) if self._incremental else None
        if steps is not None and self._run_new(steps):
            entries = self._commentary.attach(_items(pieces, steps))
            if len(dict(entries)) == len(entries):  # only a whole run can judge a repeated name
                return entries
        steps = [_Step(piece.statement, frozenset()) for piece in pieces if piece.statement]
        self._run(steps, partial=False)
        return Commentary().attach(_items(pieces, steps))

    def _plan(self, pieces: list[Piece]) -> list[_Step] | None:
        scope = self._root
        steps: list[_Step] = []
        for statement, _, _ in pieces:
            if statement is None:
                continue
            step = scope.steps.get(statement)
            if step is None:
                rebinds_registry = any(name in scope.names for name in statement.binds & set(REGISTRIES))
                if statement.in_doubt or rebinds_registry:
                    return None
                step = self._step(statement, scope, steps)
            steps.append(step)
            if statement.binds:
                scope = scope.after(step)
        return steps

    def _step(self, statement: Statement, scope: _Scope, earlier: list[_Step]) -> _Step:
        inputs: frozenset[_Step] = frozenset().union(*map(scope.reach, statement.reads))
        looks_back = statement.reads_registry or any(step.reads_registry for step in inputs)
        looks_back &= not statement.function
        key = statement, inputs.union(earlier) if looks_back else inputs
        step = self._steps.get(key)
        if step is None:
            step = self._steps[key] = _Step(*key)
            step.reads_registry &= bool(statement.function or statement.reads_later or not looks_back)
        if not looks_back:
            scope.steps[statement] = step
        return step

    def _run_new(self, steps: list[_Step]) -> bool:
        new = {step for step in steps if step.entries is None}
        if not new:
            return True
        for culprits, error in self._endless:
            if culprits <= new:
                raise error
        needed = _with_inputs(new)
        try:
            self._run([step for step in steps if step in needed], partial=True)
        except LimitError as error:
            self._endless.append((new, error))
            raise
        except UnreadableError:
            return False
        return True

    def _run(self, steps: list[_Step], *, partial: bool) -> None:
        results = run_statements(self._sandbox, [step.statement for step in steps], partial=partial)
        for step, entries in zip(steps, results, strict=True):
            if step.entries is None:
                step.entries = entries
                self._definitions.update((e.kind, e.name, step.statement.code) for e in entries)


def _with_inputs(steps: Iterable[_Step]) -> set[_Step]:
    found, todo = set(steps), list(steps)
    while todo:
        more = todo.pop().inputs - found
        found |= more
        todo += more
    return found


def _items(pieces: list[Piece], steps: list[_Step]) -> list[Item]:
    items = []
    lead = Lead()
    remaining = iter(steps)
    for statement, remark, next_lead in pieces:
        if statement is not None:
            step = next(remaining)
            item = step.items.get((lead, remark))
            if item is None:
                item = Item(lead, step.entries or (), remark, is_loop(statement.code))
                step.items[lead, remark] = item
            items.append(item)
        lead = next_lead
    return items
