"""The commits in which the users of a name may have moved. Searching every diff would take minutes."""

import re
from collections.abc import Iterator, Sequence

from nirhist.git.diffs import C_SUFFIXES, CPP_SUFFIXES, PLAIN, SOURCE_PATTERNS, prefetch_diffs
from nirhist.git.repository import Repository, as_lines
from nirhist.model import Commit, as_text

LOOK_BACK = 8000
"""About half a year of Mesa, which is as long as users have been given to move."""
MAX_COMMITS = 120
_RECORDS_PER_CALL = 1000
_MOST_RECORDS = 5 * LOOK_BACK
"""Some 40 MB."""
_SOURCES = [pattern for pattern in SOURCE_PATTERNS if pattern.endswith((*C_SUFFIXES, *CPP_SUFFIXES))]
_DIFF = ("diff-tree", "--stdin", *PLAIN, "-U4", "-a", "--", *_SOURCES)
"""With context, as a statement that is cut off is no example."""


class Commits:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._logs: tuple[str, list[str]] = "", []
        self._records: dict[str, tuple[list[str], str]] = {}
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
        """The nearest commits but merges. Lessons look back over much the same ones, which are read once."""
        if self._logs[0] != commit:
            if len(self._records) > _MOST_RECORDS:
                self._records.clear()
            log: list[str] = []
            todo, seen = [commit], {commit}
            for current in todo:
                parents, record = self._records.get(current) or self._read_from(current)
                if len(parents) < 2:
                    log.append(record)
                if len(log) == LOOK_BACK:
                    break
                for parent in parents:
                    if parent not in seen:
                        seen.add(parent)
                        todo.append(parent)
            self._logs = commit, log
        return self._logs[1]

    def _read_from(self, commit: str) -> tuple[list[str], str]:
        options = (f"-{_RECORDS_PER_CALL}", "--no-commit-header", "--format=%P%n%H%n%an%n%cs%n%B%x00")
        for listed in as_text(self._repository.run("rev-list", *options, commit)).split("\0\n")[:-1]:
            parents, _, record = listed.partition("\n")
            self._records[record.partition("\n")[0]] = parents.split(), record
        return self._records[commit]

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
