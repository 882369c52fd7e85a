"""The commits that lead up to one, each with its diff on demand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from nirhist.git.diffs import commit_diff
from nirhist.git.repository import Repository
from nirhist.model import as_text


class Step(NamedTuple):
    """A commit or a patch."""

    message: str
    diff: Callable[[], str]


def series(repository: Repository, commit: str, diff_of: Callable[[str], str] | None = None) -> Iterator[Step]:
    """From this commit backwards, as far as a merge or the edge of the clone."""
    edges = repository.shallow_commits()
    while commit not in edges:
        header, _, message = as_text(repository.read(commit)).partition("\n\n")
        parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
        if len(parents) != 1:
            return
        yield Step(message, partial(diff_of or partial(commit_diff, repository), commit))
        commit = parents[0]


def series_before(repository: Repository, commit: str, diff_of: Callable[[str], str] | None = None) -> Iterator[Step]:
    return islice(series(repository, commit, diff_of), 1, None)
