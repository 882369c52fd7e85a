"""Getting the diffs that tell how the users of a removed name moved."""

import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial

from nirhist.errors import GitError
from nirhist.git.diffs import DIFF_EACH_COMMIT, prefetch_diffs
from nirhist.git.repository import Repository
from nirhist.git.series import Series, Step
from nirhist.model import as_text

_COMMITS_PER_FETCH = 12
_MOST_KEPT = 200
"""Several for each commit that waits. Mesa's are 13 kB on average."""
# git repeats a line that is no commit, and no line of a diff looks like this one.
_END = b"# end\n"


class DiffQueue:
    """The diffs of commits that remove a name, which git makes while tables are being read.

    One process makes them all, since a new one would unpack the same bases again. `pool` must have one thread.
    """

    def __init__(self, repository: Repository, pool: ThreadPoolExecutor) -> None:
        self._repository, self._pool = repository, pool
        self._waiting: list[str] = []
        self._diffs: dict[str, Future[str]] = {}
        self._running = ExitStack()
        self._series = Series(repository)

    def request(self, commit: str) -> None:
        if commit not in self._diffs and commit not in self._waiting:
            self._waiting.append(commit)
        if not self._repository.promisor or len(self._waiting) >= _COMMITS_PER_FETCH:
            self.start()

    def start(self) -> None:
        prefetch_diffs(self._repository, self._waiting)
        self._diffs |= {commit: self._pool.submit(self._diff, commit) for commit in self._waiting}
        self._waiting = []
        for oldest in list(self._diffs)[:-_MOST_KEPT]:
            del self._diffs[oldest]

    def take(self, commit: str) -> str:
        if commit not in self._diffs:
            self.request(commit)
            self.start()
        return self._diffs[commit].result()

    def earlier(self, commit: str, lacking: list[str] | None) -> Callable[[], Iterator[Step]]:
        """For `Context.earlier`. With `lacking`, a diff that nobody has requested is empty, and is listed there."""

        def diff_of(other: str) -> str:
            if lacking is None or other in self._diffs:
                return self.take(other)
            lacking.append(other)
            self.request(other)
            return ""

        return partial(self._series.before, commit, diff_of)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._running.close()

    @cached_property
    def _git(self) -> subprocess.Popen[bytes]:
        return self._running.enter_context(self._repository.stream(*DIFF_EACH_COMMIT, stdin=subprocess.PIPE))

    def _diff(self, commit: str) -> str:
        git = self._git
        assert git.stdin and git.stdout
        git.stdin.write(f"{commit}\n".encode() + _END)
        git.stdin.flush()
        output = bytearray(b"\n")
        while not output.endswith(b"\n" + _END):
            chunk = git.stdout.read1(1 << 16)  # type: ignore[attr-defined]
            if not chunk:
                git.wait()
                self._running.close()  # raises git's own complaint
                raise GitError(f"git stopped before the diff of {commit}. Try again.")
            output += chunk
        return as_text(bytes(output[1 : -len(_END)]))
