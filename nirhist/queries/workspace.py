"""A repository and its database, for reading: the commit that a user means, and its stored table."""

import os
import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from nirhist import paths
from nirhist.config import Config, config_in, load_config
from nirhist.errors import GitError, NoRepositoryError, NotFoundError, UnreadableError, did_you_mean
from nirhist.git.repository import MAIN_BRANCHES, Repository
from nirhist.git.walk import nearest_node
from nirhist.kinds import TABLE_KINDS
from nirhist.model import Table, Unreadable
from nirhist.store.database import Database
from nirhist.store.graph import Graph
from nirhist.store.location import default_database
from nirhist.store.reading import Revision, Store
from nirhist.store.tables import table_at
from nirhist.store.validity import is_outdated, mined_headers, tracked

_RELEASE = re.compile(r"(?:mesa-)?(\d+\.\d+)(?:\.0|(\.\d+))?")


class Point(NamedTuple):
    """A commit, and the stored revision whose table it has."""

    commit: str
    revision: Revision

    def require_readable(self, matters: Callable[[Unreadable], bool]) -> None:
        for problem in filter(matters, self.revision.unreadable):
            raise UnreadableError(f"the table at {self.commit[:11]} is unreadable: {problem}. Pick another revision.")


def _release_in(spec: str) -> str | None:
    found = _RELEASE.fullmatch(spec)
    return found[1] + (found[2] or "") if found else None


class Workspace:
    """It cannot crawl. What is not stored yet is the business of `mining.crawler`."""

    def __init__(self, repo: str | None, db: str | None, config: str | None) -> None:
        self._repo, self.db_path, self.config_path = repo, db, config
        self._graph: tuple[object, Graph] | None = None

    @cached_property
    def repository(self) -> Repository:
        try:
            return Repository.open(self._repo)
        except NoRepositoryError as error:
            if self.db_path and not self._repo and not os.path.exists(self.db_path):
                raise NoRepositoryError(f"there is no database at {self.db_path}, and {error}") from None
            raise

    @cached_property
    def store(self) -> Store:
        return Store(Database(self.db_path or default_database(self.repository)))

    @cached_property
    def config(self) -> Config:
        return load_config(self.config_path) if self.config_path else config_in(self.repository.work_tree)

    @cached_property
    def database_only(self) -> bool:
        """Whether a database was named, and no Mesa is around to keep it current."""
        return bool(self.db_path) and not self.has_mesa() and bool(self.store.tips())

    def has_mesa(self) -> bool:
        """Whether a repository was named, or the one around the current folder has a table."""
        try:
            return bool(self._repo) or self.has_table(self.repository.resolve("HEAD"))
        except GitError:
            return False

    @property
    def graph(self) -> Graph:
        state = self.store.database.state
        if self._graph is None or self._graph[0] != state:
            self._graph = state, Graph(self.store.parents())
        return self._graph[1]

    @property
    def has_api(self) -> bool:
        """Whether the stored history covers the C API, with the headers that are configured now."""
        mined = mined_headers(self.store)
        return bool(mined) and (self.database_only or mined == self.config.api_headers)

    def has_table(self, commit: str | None) -> bool:
        return commit is not None and paths.has_table(self.repository.files(commit, paths.TABLE_FILES))

    def has_head(self) -> bool:
        return self.database_only or self.has_table(self.repository.resolve("HEAD"))

    def main_line(self) -> dict[str, str]:
        """Seen from a fork or a stable branch, only the main line tells where releases were cut."""
        branches = {} if self.database_only else self.repository.branches()
        for name in MAIN_BRANCHES:
            if self.has_table(branches.get(name)):
                return {self.repository.ref_name(name) or name: branches[name]}
        return {}

    def resolve(self, spec: str) -> str:
        """The commit of a git revision, of a release, or of a name in a database that stands alone."""
        if commit := self._named_commit(spec):
            return commit
        if release := _release_in(spec):
            return self._release_commit(release)
        if self.database_only:
            hint = did_you_mean(spec, self.store.tips()) or " Name the repository with -C to reach any commit."
            raise NotFoundError(f"{spec} is not in the database.{hint}")
        if spec == "HEAD":
            raise NotFoundError(f"{self.repository.folder} has no commits. Name a Mesa clone with -C.")
        hint = did_you_mean(spec, self.repository.branches()) or self.depth_hint()
        raise NotFoundError(f"unknown revision {spec}.{hint or ' Check the spelling, or run `git fetch`.'}")

    def untagged_release(self, spec: str) -> str | None:
        release = _release_in(spec)
        return release if release and not self._named_commit(spec) else None

    def _named_commit(self, spec: str) -> str | None:
        if self.database_only:
            return self.store.commit_called(spec)
        release = _release_in(spec)
        tags = [f"refs/tags/mesa-{release}.0", f"refs/tags/mesa-{release}"] if release else []
        return next(filter(None, map(self.repository.resolve, [spec, *tags])), None)

    def release_cuts(self) -> dict[str, str]:
        return self.store.setting("release_cuts") or {}

    def _release_commit(self, release: str) -> str:
        cuts = self.release_cuts()
        if release in cuts:
            return cuts[release]
        for commit in (self.resolve("HEAD"), *self.main_line().values()):
            revision = self.stored_revision(commit)
            if revision and revision.commit.release == release:
                return commit
        listed = ", ".join(name for name in cuts if name.count(".") == 1) or "none"
        raise NotFoundError(f"{release} is no release in this history. It has: {listed}.{self.depth_hint()}")

    def depth_hint(self) -> str:
        shallow = self.store.boundaries() if self.database_only else self.repository.shallow_commits()
        return " This clone is shallow: try `git fetch --unshallow`." if shallow else ""

    def point(self, spec: str) -> Point | None:
        """None if it has yet to be crawled."""
        commit = self.resolve(spec)
        revision = self.stored_revision(commit)
        if revision and not paths.has_table(revision.files):
            raise NotFoundError(f"there is no NIR table at {spec}. Pick another revision.")
        return revision and Point(commit, revision)

    def stored_revision(self, commit: str) -> Revision | None:
        if self.database_only:
            return self.store.revision_of(commit)
        if is_outdated(self.repository, self.store, self.config):
            return None
        revision = self.store.revision_of(commit)
        if revision is None and (node := nearest_node(self.repository, commit, tracked(self.store))):
            return self.store.revision_of(node)
        return revision

    def table(self, point: Point, kinds: Collection[str] = TABLE_KINDS, names: Collection[str] | None = None) -> Table:
        point.require_readable(lambda problem: any(map(problem.spoils, kinds)))
        return table_at(self.store, point.revision.id, kinds, names)

    def gaps(self, revisions: set[int], kinds: Collection[str] = TABLE_KINDS) -> list[str]:
        """What the events of these revisions cannot tell."""
        notes = [
            f"History before {r.commit.id[:11]} is unknown: the clone is shallow. `git fetch --unshallow` gets it."
            for r in self.store.boundaries()
            if r.id in revisions
        ]
        spoiled = (r for r in self.store.unreadable() if any(p.spoils(kind) for p in r.unreadable for kind in kinds))
        if unreadable := [r.commit.id[:11] for r in spoiled if r.id in revisions]:
            listed = ", ".join(unreadable if len(unreadable) <= 5 else [*unreadable[:5], "..."])
            notes.append(f"Unreadable at {listed}: the next readable commit has those changes.")
        return notes

    def release(self) -> None:
        if "store" in self.__dict__:
            self.store.database.release()

    def close(self) -> None:
        if "repository" in self.__dict__:
            self.repository.close()
        if "store" in self.__dict__:
            self.store.database.close()
