"""Making sure that the database has what a question needs, before anything reads it."""

from collections.abc import Sequence

from nirhist import paths
from nirhist.errors import DatabaseError, NotFoundError
from nirhist.git.walk import described
from nirhist.model import Commit, Progress
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.validity import holds_more_than
lazy from nirhist.mining.crawl import crawl
lazy from nirhist.scan.indexing import extend_index, first_parents
lazy from nirhist.store.uses import UseIndex

# The second round finds everything stored, unless another process dropped some of it meanwhile.
_MOST_ROUNDS = 5


class Crawler:
    """The only way to a crawl. Queries get the workspace, which just reads."""

    def __init__(self, workspace: Workspace, progress: Progress) -> None:
        self._workspace, self._progress = workspace, progress

    def crawl(self, *specs: str, api: bool = True) -> int:
        """Gives the number of revisions that were new."""
        self.learn_releases(*specs, api=api)
        return self._mine(specs, api)

    def locate(self, *specs: str, api: bool = False) -> list[Point]:
        """With `api`, the history of the C API is there too."""
        self.learn_releases(*specs, api=api)
        return self._cover(specs, api)

    def seen_from(self, at: str, *, with_future: bool = True, api: bool = False) -> NameHistory:
        return NameHistory(self._workspace, *self.locate(*self.in_view(at) if with_future else [at], api=api))

    def in_view(self, at: str) -> list[str]:
        """HEAD tells what became of a name later."""
        return [at, "HEAD"] if at != "HEAD" and self._workspace.has_head() else [at]

    def learn_releases(self, *specs: str | None, api: bool = False) -> None:
        """Only history tells the commit of a release that has no tag."""
        workspace = self._workspace
        if wanted := {release for spec in specs if spec and (release := workspace.untagged_release(spec))}:
            self._cover(["HEAD"], api)
            if wanted - workspace.release_cuts().keys():
                self._cover(["HEAD", *workspace.main_line()], api)

    def _cover(self, specs: Sequence[str], api: bool) -> list[Point]:
        """A crawl can renumber revisions and releases, so all are found again after one."""
        workspace = self._workspace
        for _ in range(_MOST_ROUNDS):
            lacks_api = api and self._lacks_api()
            points = [None if lacks_api else workspace.point(spec) for spec in specs]
            missing = [spec for spec, point in zip(specs, points, strict=True) if point is None]
            if not missing:
                return [point for point in points if point]
            # Later history decides which release a commit is in, so HEAD is crawled first.
            if "HEAD" not in missing and not workspace.store.tips() and workspace.has_head():
                missing.insert(0, "HEAD")
            self._mine(missing, api)
        raise DatabaseError(f"{workspace.store.database.path} keeps changing. Try again, or name another with --db.")

    def obstacle_to_api(self) -> str | None:
        """Why the C API is not stored, and cannot be mined either."""
        workspace = self._workspace
        if workspace.has_api:
            return None
        if workspace.database_only:
            return f"{workspace.db_path} has no history of the C API. Run `nirhist crawl` with the repository at hand."
        if holds_more_than(workspace.repository, workspace.store):
            return (
                f"{workspace.store.database.path} lacks the C API, and this shallow clone cannot mine its history "
                "again. Run `git fetch --unshallow`, or name another database with --db."
            )
        return None

    def _lacks_api(self) -> bool:
        if obstacle := self.obstacle_to_api():
            raise NotFoundError(obstacle)
        return not self._workspace.has_api

    def _mine(self, specs: Sequence[str], api: bool) -> int:
        workspace, repository = self._workspace, self._workspace.repository
        tips = {}
        for spec in specs:
            commit = workspace.resolve(spec)
            if not workspace.has_table(commit):
                raise NotFoundError(
                    f"{repository.folder} has no NIR table at {spec}. "
                    "Name a Mesa clone with -C, or get one with `nirhist clone`."
                )
            name = repository.ref_name(spec) or commit
            if spec == "HEAD" or name == "HEAD":
                tips["HEAD"] = commit
            # Every work tree moves the tip HEAD, so a detached one needs a tip of its own too.
            tips[repository.head_name if name == "HEAD" else name] = commit
        self._refuse_another_history()
        return crawl(repository, workspace.store, workspace.config, workspace.main_line() | tips, api, self._progress)

    def _refuse_another_history(self) -> None:
        """A crawl would take it for a rewritten branch, and drop it."""
        workspace = self._workspace
        stored = list(workspace.store.revision_ids()) if workspace.db_path else []
        if stored and not workspace.repository.has_any_commit(stored):
            raise DatabaseError(
                f"{workspace.db_path} holds the history of another repository. "
                "It was left as it is. Name another with --db."
            )

    def index_uses(self, history: NameHistory, born: Commit | None) -> set[str]:
        """Extends the index of uses from an entry's birth to a commit. Gives the later commits that it has too."""
        repository, store, commit = self._workspace.repository, self._workspace.store, history.point.commit
        root = next(r.commit.id for r in store.revisions(sorted(history.past)[:200]) if paths.has_table(r.files))
        ends = UseIndex(store).ends()
        if ends and (ends[0] == root or (born and self._is_before(ends[0], born))):
            if ends[1] == commit:
                return set()
            if repository.is_ancestor(ends[0], commit) and repository.is_ancestor(commit, ends[1]):
                return set(first_parents(repository, ends[1], commit))
        if born:
            # By its date, since the birth itself may be on a side branch. No time zone begins a day earlier.
            eve = repository.ask("rev-list", "--first-parent", "-1", f"--before={born.landed}T00:00+14", commit, "--")
            if eve and repository.is_ancestor(eve, born.id) and repository.is_ancestor(root, eve):
                root = eve
        extend_index(repository, store, root, commit, self._progress)
        return set()

    def _is_before(self, commit: str, other: Commit) -> bool:
        repository = self._workspace.repository
        return bool(repository.resolve(commit)) and described(repository, [commit])[0].landed < other.landed
