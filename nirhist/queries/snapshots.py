"""The tables of trees that may be in no database, and the events between two of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from nirhist import paths
from nirhist.config import Correction
from nirhist.errors import DatabaseError, NotFoundError, UnreadableError
from nirhist.git.series import Step
from nirhist.git.trees import Tree
from nirhist.kinds import API_KINDS, KINDS
from nirhist.lineage.differ import difference, removes_a_name, with_hidden
from nirhist.lineage.order import in_order
from nirhist.model import Event, Key, Place, Table, Unreadable, as_source
from nirhist.queries.sources import line_of
from nirhist.queries.workspace import Workspace
from nirhist.store.tables import table_at
from nirhist.store.validity import is_from_another_miner
lazy from nirhist.extract.reader import TableReader
lazy from nirhist.lineage.lineage import Context, with_lineage

Annotate = Callable[[list[Event]], list[Event]]


class Snapshots:
    """Replays a table if the database has it, and evaluates it otherwise. It never crawls."""

    def __init__(self, workspace: Workspace, annotate: Annotate = list) -> None:
        self.workspace, self.annotate = workspace, annotate
        self._tables: dict[frozenset[tuple[str, str]], Table] = {}
        self._uncommitted: dict[str, bytes] = {}

    def __enter__(self) -> Snapshots:
        return self

    def __exit__(self, *details: object) -> None:
        if "_reader" in self.__dict__:
            self._reader.__exit__(*details)

    @cached_property
    def _reader(self) -> TableReader:
        return TableReader(self._read_blob)

    @cached_property
    def _header_reader(self) -> TableReader:
        """It runs no table, so it has no sandbox to close."""
        return TableReader(self._read_blob)

    def _read_blob(self, blob: str) -> bytes:
        return self._uncommitted[blob] if blob in self._uncommitted else self.workspace.repository.read(blob)

    def table(self, tree: Tree) -> Table:
        files = tree.files(paths.TABLE_FILES)
        if not paths.has_table(files):
            raise NotFoundError(
                f"there is no NIR table in {tree.label}. Name a Mesa clone with -C, or another revision."
            )
        self._uncommitted |= {blob: tree.edits[path] or b"" for path, blob in files.items() if path in tree.edits}
        try:
            return self.table_of(files)
        except UnreadableError as error:
            raise UnreadableError(f"the table in {tree.label} is unreadable: {error}") from None

    def table_of(self, files: Mapping[str, str]) -> Table:
        key = frozenset(files.items())
        if key not in self._tables:
            self._tables[key] = self._stored(files) or self._evaluated(files)
            while len(self._tables) > 8:
                del self._tables[next(iter(self._tables))]
        return self._tables[key]

    def _stored(self, files: Mapping[str, str]) -> Table | None:
        """The database only saves time here, so a damaged one is passed over."""
        with suppress(DatabaseError):
            revision = self.workspace.store.revision_with(files)
            if (
                revision
                and not any(problem.path in files for problem in revision.unreadable)
                and not is_from_another_miner(self.workspace.store)
            ):
                return table_at(self.workspace.store, revision.id)
        return None

    def _evaluated(self, files: Mapping[str, str]) -> Table:
        self.workspace.repository.prefetch(set(files.values()) - self._uncommitted.keys())
        return self._reader.read(files)

    def with_api(self, before: Tree, after: Tree, globs: Sequence[str]) -> tuple[Table, Table, list[Unreadable]]:
        """Both tables with the declarations of these headers, and what `after` alone leaves unreadable."""
        reader = self._header_reader
        tables: list[Table] = []
        problems: list[tuple[Unreadable, ...]] = []
        for tree in before, after:
            files = {p: blob for p, blob in tree.files_matching(globs).items() if p not in paths.TABLE_FILES}
            self._uncommitted |= {blob: tree.edits[p] or b"" for p, blob in files.items() if p in tree.edits}
            self.workspace.repository.prefetch(set(files.values()) - self._uncommitted.keys())
            reader.move(files)
            tables.append(Table({**self.table(tree).parts, **{kind: reader.table.parts[kind] for kind in API_KINDS}}))
            problems.append(reader.unreadable)
        old, new = with_hidden(tables[0], problems[0], tables[1:]), with_hidden(tables[1], problems[1], tables[:1])
        return old, new, [problem for problem in problems[1] if problem not in problems[0]]

    def places(self, tree: Tree, keys: set[Key]) -> dict[Key, Place]:
        """Where the tree defines these entries."""
        files = tree.files(paths.TABLE_FILES) if keys else {}
        statements: dict[Key, list[str]] = {key: [] for key in keys}
        with suppress(DatabaseError):
            statements = {key: self.workspace.store.statements(key) for key in keys}
        for kind, name, text in self._reader.origins if "_reader" in self.__dict__ else ():
            statements.get((kind, name), []).append(text)
        defining = {kind: path for kind, _ in keys if (path := paths.first_present(KINDS[kind].files, files))}
        texts = {path: as_source(tree.read(path) or b"") for path in defining.values()}
        return {
            key: Place(path, line_of(statements[key], texts[path])) for key in keys if (path := defining.get(key[0]))
        }

    def events(
        self,
        before: Table,
        after: Table,
        step: Step,
        earlier: Callable[[], Iterable[Step]],
        fixes: Sequence[Correction],
    ) -> list[Event]:
        """What a crawl would credit this commit with."""
        events = list(difference(before, after))
        if not removes_a_name(events):
            return in_order(events)
        return with_lineage(
            events, before, after, Context(step.message, step.diff(), paths.TABLE_FILES, fixes, earlier)
        )
