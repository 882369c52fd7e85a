"""Getting the diffs that tell how the users of a removed name moved."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor

from nirhist.git.diffs import commit_diffs
from nirhist.git.repository import Repository

_DIFFS_PER_BATCH = 12


class DiffQueue:
    """The diffs of commits that remove a name, which git makes while tables are being read."""

    def __init__(self, repository: Repository, pool: ThreadPoolExecutor) -> None:
        self._repository, self._pool = repository, pool
        self._waiting: list[str] = []
        self._batches: dict[str, Future[dict[str, str]]] = {}

    def request(self, commit: str) -> None:
        self._waiting.append(commit)
        if len(self._waiting) >= _DIFFS_PER_BATCH:
            self.start()

    def start(self) -> None:
        batch = self._pool.submit(commit_diffs, self._repository, self._waiting)
        self._batches.update(dict.fromkeys(self._waiting, batch))
        self._waiting = []

    def take(self, commit: str) -> str:
        if commit not in self._batches:
            self._waiting.append(commit)
            self.start()
        return self._batches.pop(commit).result().pop(commit, "")
