"""Evaluating a Python table, in work proportional to what is new in it.

A statement runs again only when it, or a definition that it reaches, has not been seen. Whenever
that reasoning might not hold, the whole file runs.
"""

from collections.abc import Iterable, Sequence

from nirhist.diffs.splices import Splice
from nirhist.errors import UnreadableError
from nirhist.extract.comments import Item, documented, runs
from nirhist.extract.document import Document
from nirhist.extract.leads import Lead, is_loop
from nirhist.extract.pieces import Splitter
from nirhist.extract.planning import Commented, Planned, Planner, Position, Scope, Step, with_inputs
from nirhist.extract.registries import run_statements
from nirhist.extract.sandbox import LimitError, Sandbox
from nirhist.extract.table_file import Origin, TableFile
from nirhist.kinds import Entry
from nirhist.model import Key, key_of


class Script(TableFile):
    def __init__(self, origins: set[Origin], sandbox: Sandbox, incremental: bool) -> None:
        super().__init__(origins)
        self._sandbox, self._incremental = sandbox, incremental
        self._splitter = Splitter()
        self._planner = Planner(self._splitter)
        self._start = Position(Scope({}, ()), awaited=0)
        self._document = Document(self._planner, self._start)
        self._agrees_with_document = False
        self._documented: dict[tuple[tuple[Commented, ...], int], dict[Key, Entry]] = {}
        self._endless: list[tuple[set[Step], LimitError]] = []

    def _read(self, splices: Sequence[Splice], lines: list[str]) -> tuple[Iterable[Key], dict[Key, Entry]]:
        agreed, self._agrees_with_document = self._agrees_with_document, False
        if self._incremental:
            gone, came = self._document.follow(splices)
            if self._document.end.awaited and not self._document.end.unfinished:
                agreed = False
                self._plan_afresh(lines)
            planned = list(filter(None, came if agreed else self._document.readings()))
            if not self._document.end.unfinished and self._run_new(planned):
                old = {key for item in filter(None, gone) for key in self._entries(item)} if agreed else {*self.entries}
                listed = [pair for item in planned for pair in self._entries(item).items()]
                new = dict(listed)
                # Only a whole run can judge a repeated name.
                if len(new) == len(listed) and not any(key in self.entries for key in new.keys() - old):
                    self._agrees_with_document = True
                    return old, new
        return list(self.entries), self._run_whole("\n".join(lines))

    def _plan_afresh(self, lines: list[str]) -> None:
        """For a version with another number of statements that look at earlier entries."""
        self._start = self._start._replace(awaited=self._start.awaited - self._document.end.awaited)
        self._document = Document(self._planner, self._start)
        self._document.follow([Splice(0, [], lines)])

    def _entries(self, planned: Planned) -> dict[Key, Entry]:
        if not planned.settled:
            return {}
        found = self._documented.get(planned[2:])
        if found is None:
            by_statement = documented([_item(*commented) for commented in planned.run])[-planned.settled :]
            found = self._documented[planned[2:]] = {key_of(e): e for entries in by_statement for e in entries}
        return found

    def _run_new(self, planned: list[Planned]) -> bool:
        new = {item.step: item.scope for item in planned if item.step.entries is None}
        if not new:
            return True
        for culprits, error in self._endless:
            if culprits <= new.keys():
                raise error
        try:
            self._run(_in_file_order(new, self._document.end.scope), partial=True)
        except LimitError as error:
            self._endless.append((set(new), error))
            raise
        except UnreadableError:
            return False
        return True

    def _run_whole(self, text: str) -> dict[Key, Entry]:
        commented: list[Commented] = []
        lead = Lead()
        for statement, remark, next_lead in self._splitter.split(text):
            if statement:
                commented.append((Step(statement, frozenset()), lead, remark))
            lead = next_lead
        self._run([step for step, _, _ in commented], partial=False)
        items = [_item(*each) for each in commented]
        return {key_of(entry): entry for run in runs(items) for entries in documented(run) for entry in entries}

    def _run(self, steps: list[Step], *, partial: bool) -> None:
        results = run_statements(self._sandbox, [step.statement for step in steps], partial=partial)
        for step, entries in zip(steps, results, strict=True):
            if step.entries is None:
                step.entries = entries
                self._origins.update(Origin(entry.kind, entry.name, step.statement.code) for entry in entries)


def _item(step: Step, lead: Lead, remark: str | None) -> Item:
    return Item(lead, step.entries or (), remark, is_loop(step.statement.code))


def _in_file_order(new: dict[Step, Scope], end: Scope) -> list[Step]:
    """The new steps and all that they need. Each stands after the steps that made its scope."""
    needed = with_inputs(new)
    placed = [(at, True, step) for at, step in enumerate(end.earlier) if step in needed]
    in_a_scope = {step for _, _, step in placed}
    placed += [(len(scope.earlier), False, step) for step, scope in new.items() if step not in in_a_scope]
    return [step for _, _, step in sorted(placed, key=lambda item: item[:2])]
