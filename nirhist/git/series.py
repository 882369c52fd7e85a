"""The commits that lead up to one, each with its diff on demand."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from nirhist.git.diffs import commit_diff
from nirhist.git.repository import Repository
from nirhist.model import as_text

_COMMITS_KEPT = 5000
"""Neighbouring removals look back over the same commits."""
_PARENT = re.compile(r"^parent (\w+)$", re.MULTILINE)


class Step(NamedTuple):
    """A commit or a patch."""

    message: str
    diff: Callable[[], str]


class Series:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._edges = repository, repository.shallow_commits()
        self._read = lru_cache(_COMMITS_KEPT)(self._message_and_parents)

    def up_to(self, commit: str, diff_of: Callable[[str], str] | None = None) -> Iterator[Step]:
        """From this commit backwards, as far as a merge or the edge of the clone."""
        while commit not in self._edges:
            message, parents = self._read(commit)
            if len(parents) != 1:
                return
            yield Step(message, partial(diff_of or partial(commit_diff, self._repository), commit))
            commit = parents[0]

    def before(self, commit: str, diff_of: Callable[[str], str] | None = None) -> Iterator[Step]:
        return islice(self.up_to(commit, diff_of), 1, None)

    def _message_and_parents(self, commit: str) -> tuple[str, list[str]]:
        header, _, message = as_text(self._repository.read(commit)).partition("\n\n")
        return message, _PARENT.findall(header)
