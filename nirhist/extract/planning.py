"""What each statement of a Python table depends on, so that it runs again only when that is new."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from nirhist.extract.leads import SHORT_RUN, Lead
from nirhist.extract.pieces import LIKELY_START, Splitter
from nirhist.extract.statements import REGISTRIES, Statement
from nirhist.kinds import Entry

# Each is another parse of all the text since the last whole statement.
_MAX_FAILED_PARSES = 16
# Whether a comment heads a run shows by this statement, and the ones after it affect no other.
_RUN_HEAD = SHORT_RUN + 1


class Step:
    """A statement together with the definitions it reaches, which decide what it registers."""

    __slots__ = ("entries", "inputs", "reads_later", "reads_registry", "statement")

    def __init__(self, statement: Statement, inputs: frozenset[Step]) -> None:
        self.statement, self.inputs = statement, inputs
        self.entries: tuple[Entry, ...] | None = None
        self.reads_registry = statement.reads_registry
        self.reads_later = statement.reads_later
        if statement.binds:  # the bound value may hold on to a function
            self.reads_later = self.reads_later.union(*(step.reads_later for step in inputs))
            self.reads_registry |= any(step.reads_registry for step in inputs)


def with_inputs(steps: Iterable[Step]) -> set[Step]:
    found, todo = set(steps), list(steps)
    while todo:
        more = todo.pop().inputs - found
        found |= more
        todo += more
    return found


class Scope:
    """The global names at one point of the file. Each remembers the scope that last followed it."""

    __slots__ = ("_next", "_reach", "earlier", "names", "steps")

    def __init__(self, names: dict[str, Step], earlier: tuple[Step, ...]) -> None:
        self.names = names
        self.earlier = earlier
        """The steps so far that a later one may need."""
        self.steps: dict[Statement, Step] = {}
        self._reach: dict[str, frozenset[Step]] = {}
        self._next: tuple[Step, Scope] | None = None

    def after(self, step: Step) -> Scope:
        if self._next is None or self._next[0] is not step:
            self._next = step, Scope(self.names | dict.fromkeys(step.statement.binds, step), (*self.earlier, step))
        return self._next[1]

    def reach(self, name: str) -> frozenset[Step]:
        if name not in self._reach:
            found: set[Step] = set()
            todo = [name]
            while todo:
                step = self.names.get(todo.pop())
                if step and step not in found:
                    found.add(step)
                    todo += step.reads_later
            self._reach[name] = frozenset(found)
        return self._reach[name]


Commented = tuple[Step, Lead, str | None]
"""A step, the comments above it and the one after it."""


class Planned(NamedTuple):
    step: Step
    scope: Scope
    run: tuple[Commented, ...]
    """As much of its run as decides on its comment."""
    settled: int
    """How many at the end of `run` have their comments decided here."""


class Position(NamedTuple):
    """All that the rest of a file depends on."""

    scope: Scope
    awaited: int
    """How many statements that look at earlier entries are still expected. Until then every step may be needed."""
    lead: Lead = Lead(gap=True)
    run: tuple[Commented, ...] = ()
    unfinished: tuple[str, int] | None = None
    """The start of a statement, and how often it has failed to parse."""


IN_DOUBT = Position(Scope({}, ()), 0, unfinished=("", _MAX_FAILED_PARSES))
"""From here on only a run of the whole file can tell."""


class Planner:
    """The dialect of a Python table."""

    def __init__(self, splitter: Splitter) -> None:
        self._splitter = splitter
        self._steps: dict[tuple[Statement, frozenset[Step]], Step] = {}

    def starts_piece(self, previous: str, line: str) -> bool:
        return LIKELY_START.match(line) is not None

    def read(self, piece: str, state: Position) -> tuple[Planned | None, Position]:
        scope, awaited, lead, run, unfinished = state
        failures = 0
        if unfinished:
            piece, failures = f"{unfinished[0]}\n{piece}", unfinished[1]
            if failures >= _MAX_FAILED_PARSES:
                return None, IN_DOUBT
        in_string = piece.count('"""') % 2
        parsed = None if in_string else self._splitter.piece(piece)
        if parsed is None:
            return None, state._replace(unfinished=(piece, failures if in_string else failures + 1))
        statement, remark, next_lead = parsed
        if statement is None:
            return None, state._replace(lead=next_lead)

        step = scope.steps.get(statement)
        looks_back = False
        if step is None:
            rebinds_registry = statement.binds and any(name in scope.names for name in statement.binds & {*REGISTRIES})
            if statement.in_doubt or rebinds_registry:
                return None, IN_DOUBT
            step, looks_back = self._step(statement, scope)
        next_scope = scope.after(step) if statement.binds or awaited > 0 else scope

        run = (*run, (step, lead, remark))
        settled = 0
        if len(run) > _RUN_HEAD:
            settled = 1
        elif len(run) == _RUN_HEAD or next_lead.opens_run:
            settled = len(run)
        head = () if next_lead.opens_run else run[:_RUN_HEAD]
        still_awaited = awaited - 1 if looks_back else awaited
        return Planned(step, scope, run, settled), Position(next_scope, still_awaited, next_lead, head)

    def _step(self, statement: Statement, scope: Scope) -> tuple[Step, bool]:
        inputs: frozenset[Step] = frozenset().union(*map(scope.reach, statement.reads))
        reads_registry = statement.reads_registry or any(map(attrgetter("reads_registry"), inputs))
        looks_back = reads_registry and not statement.function
        key = statement, inputs.union(scope.earlier) if looks_back else inputs
        step = self._steps.get(key)
        if step is None:
            step = self._steps[key] = Step(*key)
            if looks_back and not statement.reads_later:  # it has looked, and leaves no function that will
                step.reads_registry = False
        if not looks_back:
            scope.steps[statement] = step
        return step, looks_back
