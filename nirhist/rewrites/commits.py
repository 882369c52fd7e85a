"""The commits in which the users of a name may have moved. Searching every diff would take minutes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nirhist.git.diffs import C_SUFFIXES, CPP_SUFFIXES, PLAIN, prefetch_diffs
from nirhist.git.repository import Repository, as_lines
from nirhist.model import Commit, as_text

LOOK_BACK = 8000
"""About half a year of Mesa, which is as long as users have been given to move."""
MAX_COMMITS = 120
_SOURCES = [f"*{suffix}" for suffix in (*C_SUFFIXES, *CPP_SUFFIXES)]
_DIFF = ("diff-tree", "--stdin", *PLAIN, "-U4", "-a", "--", *_SOURCES)
"""With context, as a statement that is cut off is no example."""


class Commits:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._logs: tuple[str, list[str]] = "", []
        self._diffs: dict[str, str] = {}

    def leading_to(self, commit: Commit, word: str, arrivals: Sequence[Commit]) -> list[str]:
        """Newest first: the commit, its series, the series that brought the successors, and those that say the word."""
        marks = [_mark(end) for end in (commit, *arrivals)]
        # A word without an underscore is English too.
        if "_" in word:
            marks.append(word)
        records = (record for record in self._log(commit.id) if any(mark in record for mark in marks))
        return list(dict.fromkeys([commit.id, *(record.partition("\n")[0] for record in records)]))[:MAX_COMMITS]

    def _log(self, commit: str) -> list[str]:
        if self._logs[0] != commit:
            options = (f"-{LOOK_BACK}", "--no-merges", "--no-commit-header", "--format=%H%n%an%n%cs%n%B%x00")
            self._logs = commit, as_text(self._repository.run("rev-list", *options, commit)).split("\0\n")
        return self._logs[1]

    def diffs(self, commits: Sequence[str]) -> Iterator[tuple[str, str]]:
        missing = [commit for commit in commits if commit not in self._diffs]
        if missing:
            prefetch_diffs(self._repository, missing)
            output = as_text(self._repository.run(*_DIFF, stdin=as_lines(missing)))
            _, *parts = re.split(r"\n([0-9a-f]{40,64})(?=\n)", "\n" + output)
            self._diffs |= dict.fromkeys(missing, "") | dict(zip(parts[::2], parts[1::2], strict=True))
        return ((commit, self._diffs[commit]) for commit in commits)

    def file_before(self, commit: str, path: str) -> str:
        found = self._repository.find_object(f"{commit}^:{path}")
        return as_text(found[1]) if found else ""


def _mark(commit: Commit) -> str:
    """What the commits of one series share: the merge request, or else the author and the day that they landed."""
    return f"{commit.merge_request}>" if commit.merge_request else f"\n{commit.author}\n{commit.landed}\n"
