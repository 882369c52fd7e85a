"""The public API: one method to a command. What only some need is imported lazily, so that queries start fast."""

import gc
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial, wraps
from typing import Any, Concatenate

from nirhist.errors import InputError, one_of
from nirhist.kinds import FIELDS, KIND_CHOICES, KINDS, TABLE_KINDS, Intrinsic, Opcode
from nirhist.kinds.intrinsic import DIVERGENCE_CLASSES
from nirhist.mining.crawler import Crawler
from nirhist.model import EVENT_TYPES, Progress
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.names import ALL, can_be_in_tables_alone, is_about_api, is_in_tables_alone, kinds_of
from nirhist.queries.tables import Snapshot, TableFilter
from nirhist.queries.workspace import Workspace
lazy from nirhist.check.findings import Report
lazy from nirhist.check.gate import check
lazy from nirhist.eval.evaluation import Evaluation, Request, evaluability, evaluate
lazy from nirhist.eval.witness import with_witnesses
lazy from nirhist.git.clone import clone
lazy from nirhist.patches.effects import Effect, patch
lazy from nirhist.patches.reading import Input
lazy from nirhist.port.porting import Port, ends, port
lazy from nirhist.port.writing import as_patch, write
lazy from nirhist.queries.blame import Blame, blame
lazy from nirhist.queries.breaking import Breaking, between, of_page
lazy from nirhist.queries.diff import Diff, diff
lazy from nirhist.queries.log import Log, LogFilter, log, split_range
lazy from nirhist.queries.pages import Page, only_entry, show
lazy from nirhist.queries.snapshots import Snapshots
lazy from nirhist.queries.status import Status, status
lazy from nirhist.queries.uses import UseHistory, Uses, first_birth, indexed_keys, use_history, uses
lazy from nirhist.queries.verify import Verification, verify
lazy from nirhist.rewrites.lessons import Lessons
lazy from nirhist.site.building import Site, finished_releases, site
lazy from nirhist.store.rewrites import Lesson

Path = str | os.PathLike[str]
_TABLE_FIELDS = {field for kind in TABLE_KINDS for field in KINDS[kind].entry._fields}
_MOST_PAGES_LEARNED = 4
"""One name has no more meanings than this. A glob gets the rules that are stored."""


def _silent(_: str) -> None:
    pass


def _many(values: str | Collection[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _kind(kind: str | None) -> str | None:
    return kind and one_of(kind, KIND_CHOICES, "kind")


def _with_evaluation(page: Page) -> Page:
    if page.gone or not isinstance(page.entry, Intrinsic | Opcode):
        return page
    return page._replace(evaluation=evaluability(page.entry))


def _reads_one_state[**Arguments, Answer](
    method: Callable[Concatenate[History, Arguments], Answer],
) -> Callable[Concatenate[History, Arguments], Answer]:
    """The method's first query takes a read lock on the database. This gives it back."""

    @wraps(method)
    def releasing(history: History, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        # A long job keeps nearly all that it allocates, and looking for cycles in that would take a fifth of its time.
        usual = gc.get_threshold()
        gc.set_threshold(50_000, 50, 100)
        try:
            return method(history, *args, **kwargs)
        finally:
            gc.set_threshold(*usual)
            history._workspace.release()

    return releasing


class History:
    """NIR's history in one repository. Queries crawl whatever they find missing.

    `repo` defaults to the repository around the current folder, `db` to a file in the user's
    cache, and `config` to `.nirhist.toml` in the work tree. Failures raise `NirhistError`.
    """

    def __init__(
        self,
        repo: Path | None = None,
        db: Path | None = None,
        *,
        config: Path | None = None,
        progress: Progress = _silent,
    ) -> None:
        repo, db, config = (os.fspath(path) if path else None for path in (repo, db, config))
        self._workspace, self._progress = Workspace(repo, db, config), progress
        self._crawler = Crawler(self._workspace, progress)

    @classmethod
    def clone(
        cls, url: str | None = None, folder: Path | None = None, db: Path | None = None, *, progress: Progress = _silent
    ) -> History:
        """Makes a blobless clone, of upstream Mesa by default."""
        return cls(clone(url, os.fspath(folder) if folder else None, progress), db, progress=progress)

    def __enter__(self) -> History:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def folder(self) -> str:
        return self._workspace.repository.folder

    @property
    @_reads_one_state
    def as_of(self) -> str | None:
        """The commit that answers hold for, if there is a database and no repository to update it from."""
        return self._workspace.resolve("HEAD") if self._workspace.database_only else None

    @_reads_one_state
    def crawl(self, *revisions: str) -> Status:
        """Mines these revisions, or HEAD."""
        return status(self._workspace, self._crawler.crawl(*revisions or ["HEAD"]))

    @_reads_one_state
    def verify(self) -> Verification:
        """Holds replay against direct evaluation at every crawled revision."""
        if self._workspace.has_head() or not self._workspace.store.tips():
            self._crawler.crawl("HEAD")  # it also drops the branches that are gone
        return verify(self._workspace, self._progress)

    @_reads_one_state
    def names(self) -> list[str]:
        """Every name in the database. This never crawls."""
        return sorted({name for _, name in self._workspace.store.known_names(KINDS)})

    def _kind_meant(self, kind: str | None, names: Sequence[str], *specs: str) -> str | None:
        """With no kind, a name can mean any. But one that only the tables can have must not wait for the C API."""
        if kind or not names or self._crawler.obstacle_to_api():
            return _kind(kind)
        if not all(map(can_be_in_tables_alone, names)):
            return ALL
        store = self._workspace.store
        if not all(is_in_tables_alone(store, name) for name in names):
            self._crawler.locate(*specs)
        return None if all(is_in_tables_alone(store, name) for name in names) else ALL

    def _about(self, name: str, at: str, kind: str | None) -> tuple[NameHistory, str, str | None]:
        kind = self._kind_meant(kind, [name], at)
        return self._crawler.seen_from(at, api=is_about_api(kind)), name, kind

    @_reads_one_state
    def table(
        self,
        at: str = "HEAD",
        *,
        names: str | Sequence[str] = (),
        kind: str | None = None,
        indices: str | Sequence[str] = (),
        flags: str | Sequence[str] = (),
        divergence: str | None = None,
        vendor: str | None = None,
    ) -> Snapshot:
        """The entries at a revision that pass every filter given, by name."""
        divergence = divergence and one_of(divergence, DIVERGENCE_CLASSES, "divergence class")
        kind = self._kind_meant(kind, _many(names), at)
        wanted = TableFilter(_many(names), kind, _many(indices), _many(flags), divergence, vendor)
        (point,) = self._crawler.locate(at, api=is_about_api(kind))
        return Snapshot(point.commit, wanted.apply(self._workspace.table(point, wanted.kinds_needed)))

    @_reads_one_state
    def show(self, name: str, at: str = "HEAD", *, kind: str | None = None) -> list[Page]:
        """One page for each entry that the name or glob means."""
        history, name, kind = self._about(name, at, kind)
        pages = [_with_evaluation(page) for page in show(history, name, kind)]
        breaking = [of_page(history, page) for page in pages]
        may_learn = len(pages) <= _MOST_PAGES_LEARNED
        return [page._replace(lessons=self._lessons(b, may_learn)) for page, b in zip(pages, breaking, strict=True)]

    def _lessons(self, breaking: Sequence[Breaking], may_learn: bool) -> list[Lesson]:
        """Rules name the C API, so none is learned before that has been mined."""
        workspace = self._workspace
        can_learn = may_learn and breaking and not workspace.database_only and workspace.has_api
        return Lessons(workspace.store, workspace.repository if can_learn else None).about(breaking, self._progress)

    @_reads_one_state
    def log(
        self,
        name: str | None = None,
        at: str | None = None,
        *,
        kind: str | None = None,
        types: str | Collection[str] = (),
        fields: str | Collection[str] = (),
        range: str | None = None,
        limit: int | None = None,
    ) -> Log:
        """Events, newest first: all of them, or those of one entry through its renames."""
        types = [one_of(type_, EVENT_TYPES, "event type") for type_ in _many(types)]
        fields = [one_of(field, FIELDS, "field") for field in _many(fields)]
        if fields and not kind and not name and not _TABLE_FIELDS.issuperset(fields):
            kind = ALL
        ends = split_range(range) if range else ()
        specs = [*ends, *self._crawler.in_view(at or (ends[1] if ends else "HEAD"))]
        wanted = LogFilter(self._kind_meant(kind, [name] if name else [], *specs), types, fields, limit)
        points = self._crawler.locate(*specs, api=is_about_api(wanted.kind))
        return log(NameHistory(self._workspace, *points[len(ends) :]), name, points[: len(ends)], wanted)

    @_reads_one_state
    def blame(self, name: str, at: str = "HEAD", *, kind: str | None = None) -> list[Blame]:
        """The commit that last set each field."""
        return blame(*self._about(name, at, kind))

    @_reads_one_state
    def diff(
        self, start: str, end: str = "HEAD", *, kind: str | None = None, witnesses: bool = False, rewrites: bool = False
    ) -> Diff:
        """The net events that turn the table at `start` into the one at `end`."""
        kind = _kind(kind)
        one, other = self._crawler.locate(start, end, api=is_about_api(kind))
        found = diff(self._workspace, one, other, kind)
        if rewrites:
            breaking = list(between(self._workspace, one, other, kinds_of(kind)))
            found = found._replace(lessons=self._lessons(breaking, may_learn=True))
        return found._replace(events=with_witnesses(found.events)) if witnesses else found

    def _snapshots(self, witnesses: bool) -> Snapshots:
        return Snapshots(self._workspace, with_witnesses if witnesses else list)

    @_reads_one_state
    def check(
        self, base: str | None = None, head: str | None = None, *, staged: bool = False, witnesses: bool = False
    ) -> Report:
        """What the rules find in the change from `base` to `head`, which defaults to the work tree."""
        self._crawler.learn_releases(base, head)
        return check(
            self._snapshots(witnesses), partial(self._crawler.seen_from, with_future=False), base, head, staged
        )

    @_reads_one_state
    def patch(
        self, *files: Input, base: str | None = None, check: bool = False, witnesses: bool = False
    ) -> list[Effect]:
        """What each patch in these files, folders or binary streams does. `check` runs the rules too."""
        self._crawler.learn_releases(base)
        return patch(self._snapshots(witnesses), files, base, check)

    @_reads_one_state
    def uses(self, name: str, at: str = "HEAD", *, kind: str | None = None) -> Uses:
        """The places that have a case for an entry, build or call it, set its lowering option, or name it."""
        return uses(*self._about(name, at, kind))

    @_reads_one_state
    def use_history(self, name: str, at: str = "HEAD", *, kind: str | None = None) -> UseHistory:
        """When each component gained or lost such a use. It indexes all names, back to this one's birth."""
        history, name, kind = self._about(name, at, kind)
        keys = indexed_keys(history, name, kind)
        return use_history(history, keys, self._crawler.index_uses(history, first_birth(history, keys)))

    @_reads_one_state
    def port(self, onto: str, commits: str | None = None, *, whole_tree: bool = False) -> Port:
        """What breaks when the range `commits`, or HEAD's own commits, move to `onto`."""
        self._crawler.learn_releases(onto, *split_range(commits) if commits else (), api=True)
        start, end = ends(self._workspace, commits, onto, whole_tree)
        base, target = self._crawler.locate(end if whole_tree else start, onto, api=True)
        return port(self._workspace, start, end, base, target, whole_tree)

    def edits_as_patch(self, port: Port) -> bytes:
        """The mechanical edits of a port, for `git apply`."""
        return as_patch(self._workspace.repository, port.end, port.edits)

    def write_edits(self, port: Port) -> list[str]:
        """Makes them in the work tree, and gives the files that changed."""
        return write(self._workspace.repository, port.end, port.edits)

    @_reads_one_state
    def evaluate(
        self,
        name: str,
        *arguments: str | float | Sequence[float],
        at: str = "HEAD",
        kind: str | None = None,
        bits: int | None = None,
        indices: Mapping[str, str | int] = frozendict(),
        memory: Mapping[Any, str | int] = frozendict(),
    ) -> Evaluation:
        """Runs an operation as it was defined at a revision. An argument is a number, a vector, or text for `eval`."""
        settings = ({str(key): str(value) for key, value in given.items()} for given in (indices, memory))
        texts = [",".join(map(str, given)) if isinstance(given, list | tuple) else str(given) for given in arguments]
        request = Request(texts, bits, *settings)
        if is_about_api(_kind(kind)):
            raise InputError("only opcodes and intrinsics can be evaluated. Give one of those as --kind, or none.")
        return evaluate(*only_entry(self._crawler.seen_from(at), name, kind), request)

    @_reads_one_state
    def site(self, folder: Path, at: str = "HEAD", *, commit_url: str | None = None, learn: bool = True) -> Site:
        """Writes a static site. A commit's link is `commit_url` and its id. `learn` adds the missing rewrites."""
        api = not self._crawler.obstacle_to_api()
        names = finished_releases(self._crawler.seen_from(at, with_future=False, api=api))
        point, *ends = self._crawler.locate(at, *names, api=api)
        return site(
            self._workspace,
            point,
            dict(zip(names, ends, strict=True)),
            os.fspath(folder),
            commit_url,
            learn,
            self._progress,
        )
