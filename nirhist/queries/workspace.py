"""A repository and its database: finding a commit's table in them, and crawling what is missing."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from nirhist import paths
from nirhist.config import Config, config_in, load_config
from nirhist.errors import DatabaseError, GitError, NoRepositoryError, NotFoundError, UnreadableError
from nirhist.git.repository import Repository
from nirhist.git.walk import nearest_node
from nirhist.kinds import KINDS
from nirhist.model import Progress, Table, Unreadable
from nirhist.queries.revisions import resolve
from nirhist.store.database import Database
from nirhist.store.graph import Graph
from nirhist.store.location import default_database
from nirhist.store.reading import Revision, Store
from nirhist.store.tables import table_at
from nirhist.store.validity import is_outdated

_MAIN_LINES = ("refs/remotes/upstream/main", "refs/remotes/origin/main", "refs/heads/main")
# The second round finds everything stored, unless another process dropped some of it meanwhile.
_MOST_ROUNDS = 5


class Point(NamedTuple):
    """A commit, and the stored revision whose table it has."""

    commit: str
    revision: Revision

    def require_readable(self, matters: Callable[[Unreadable], bool]) -> None:
        for problem in filter(matters, self.revision.unreadable):
            raise UnreadableError(f"the table at {self.commit[:11]} is unreadable: {problem}. Pick another revision.")


class Workspace:
    def __init__(self, repo: str | None, db: str | None, config: str | None, progress: Progress) -> None:
        self._repo, self._db, self.config_path, self.progress = repo, db, config, progress
        self._graph: tuple[object, Graph] | None = None

    @cached_property
    def repository(self) -> Repository:
        try:
            return Repository.open(self._repo)
        except NoRepositoryError as error:
            if self._db and not self._repo and not os.path.exists(self._db):
                raise NoRepositoryError(f"there is no database at {self._db}, and {error}") from None
            raise

    @cached_property
    def store(self) -> Store:
        return Store(Database(self._db or default_database(self.repository)))

    @cached_property
    def config(self) -> Config:
        return load_config(self.config_path) if self.config_path else config_in(self.repository.work_tree)

    @cached_property
    def database_only(self) -> bool:
        """Whether a database was named, and no Mesa is around to keep it current."""
        return bool(self._db) and not self.has_mesa() and bool(self.store.tips())

    def has_mesa(self) -> bool:
        """Whether a repository was named, or the one around the current folder has a table."""
        try:
            return bool(self._repo) or self._has_table(self.repository.resolve("HEAD"))
        except GitError:
            return False

    @property
    def graph(self) -> Graph:
        state = self.store.database.state
        if self._graph is None or self._graph[0] != state:
            self._graph = state, Graph(self.store.parents())
        return self._graph[1]

    def _has_table(self, commit: str | None) -> bool:
        return commit is not None and paths.has_table(self.repository.files(commit, paths.TABLE_FILES))

    def has_head(self) -> bool:
        return self.database_only or self._has_table(self.repository.resolve("HEAD"))

    def crawl(self, specs: Sequence[str]) -> int:
        from nirhist.mining.crawl import crawl

        tips = {}
        for spec in specs:
            commit = self.resolve(spec)
            if not self._has_table(commit):
                raise NotFoundError(
                    f"{self.repository.folder} has no NIR table at {spec}. "
                    "Name a Mesa clone with -C, or get one with `nirhist clone`."
                )
            name = self.repository.ref_name(spec) or commit
            if spec == "HEAD" or name == "HEAD":
                tips["HEAD"] = commit
            # Every work tree moves the tip HEAD, so a detached one needs a tip of its own too.
            tips[self.repository.head_name if name == "HEAD" else name] = commit
        self._refuse_another_history()
        return crawl(self.repository, self.store, self.config, self.main_line() | tips, self.progress)

    def main_line(self) -> dict[str, str]:
        """Seen from a fork or a stable branch, only the main line tells where releases were cut."""
        for name in _MAIN_LINES:
            if (commit := self.repository.resolve(name)) and self._has_table(commit):
                return {name: commit}
        return {}

    def _refuse_another_history(self) -> None:
        """A crawl would take it for a rewritten branch, and drop it."""
        stored = list(self.store.revision_ids()) if self._db else []
        if stored and not self.repository.has_any_commit(stored):
            raise DatabaseError(
                f"{self._db} holds the history of another repository. It was left as it is. Name another with --db."
            )

    def resolve(self, spec: str) -> str:
        return resolve(self, spec)

    def depth_hint(self) -> str:
        shallow = self.store.boundaries() if self.database_only else self.repository.shallow_commits()
        return " This clone is shallow: try `git fetch --unshallow`." * bool(shallow)

    def locate(self, spec: str) -> Point:
        commit = self.resolve(spec)
        revision = self.stored_revision(commit)
        if revision is None:
            # Later history decides which release a commit is in, so HEAD is crawled first.
            with_head = spec != "HEAD" and not self.store.tips() and self.has_head()
            self.crawl(["HEAD", spec] if with_head else [spec])
            revision = self.stored_revision(commit)
        if revision is None:
            raise NotFoundError(f"{spec} moved while it was being crawled. Try again.")
        if not paths.has_table(revision.files):
            raise NotFoundError(f"there is no NIR table at {spec}. Pick another revision.")
        return Point(commit, revision)

    def stored_revision(self, commit: str) -> Revision | None:
        if self.database_only:
            return self.store.revision_of(commit)
        if is_outdated(self.repository, self.store, self.config):
            return None
        revision = self.store.revision_of(commit)
        if revision is None and (node := nearest_node(self.repository, commit, paths.TRACKED)):
            return self.store.revision_of(node)
        return revision

    def locate_all(self, *specs: str) -> list[Point]:
        """Crawling for a later one can renumber revisions or releases, so then all are found again."""
        for _ in range(_MOST_ROUNDS):
            state = self.store.database.state
            points = [self.locate(spec) for spec in specs]
            if state == self.store.database.state:
                return points
        raise DatabaseError(f"{self.store.database.path} keeps changing. Try again, or name another with --db.")

    def table(self, point: Point, kinds: Collection[str] = KINDS) -> Table:
        point.require_readable(lambda problem: any(map(problem.spoils, kinds)))
        return table_at(self.store, point.revision.id, kinds)

    def gaps(self, revisions: set[int]) -> list[str]:
        """What the events of these revisions cannot tell."""
        shallow = [
            f"History before {r.commit.id[:11]} is unknown: the clone is shallow. `git fetch --unshallow` gets it."
            for r in self.store.boundaries()
            if r.id in revisions
        ]
        unreadable = [r.commit.id[:11] for r in self.store.unreadable() if r.id in revisions]
        listed = ", ".join(unreadable[:5]) + ", ..." * (len(unreadable) > 5)
        return shallow + [f"Unreadable at {listed}: the next readable commit has those changes."] * bool(listed)

    def release(self) -> None:
        if "store" in self.__dict__:
            self.store.database.release()

    def close(self) -> None:
        if "repository" in self.__dict__:
            self.repository.close()
        if "store" in self.__dict__:
            self.store.database.close()
