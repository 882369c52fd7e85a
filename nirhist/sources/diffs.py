"""Unified diffs of commits, as hunks."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from nirhist.model import as_text
from nirhist.sources.git import Repository, as_lines

SOURCE_SUFFIXES = (".c", ".h", ".cpp", ".cc", ".hpp", ".cl", ".rs", ".py")
SOURCE_PATTERNS = tuple(f"*{suffix}" for suffix in SOURCE_SUFFIXES)

_PLAIN = ("-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--no-renames")
_RAW = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|\w\d*)\0([^\0]*)\0")


class FileChange(NamedTuple):
    """Blob ids are None where the file is absent."""

    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


class Hunk(NamedTuple):
    path: str
    removed: list[str]
    added: list[str]
    context: list[str]


def parse_raw(output: str) -> list[FileChange]:
    """The regular files in the output of `--raw -z`."""
    return [
        FileChange(
            moved_from or path, path, old if old_mode[:2] == "10" else None, new if mode[:2] == "10" else None
        )
        for old_mode, mode, old, new, moved_from, path in _RAW.findall(output)
    ]


def changed_sources(repository: Repository, old: str, new: str) -> list[FileChange]:
    return parse_raw(
        as_text(repository.run("diff-tree", *_PLAIN, "--raw", "-z", old, new, "--", *SOURCE_PATTERNS))
    )


def tree_diff(repository: Repository, old: str, new: str) -> str:
    """The unified diff of the source files of two commits or trees."""
    return as_text(repository.run("diff-tree", *_PLAIN, "-U1", "--text", old, new, "--", *SOURCE_PATTERNS))


def commit_diffs(repository: Repository, commits: Sequence[str]) -> dict[str, str]:
    """The same for each commit against its first parent, from one git process."""
    if not commits:
        return {}

    def diff_all(*options: str) -> str:
        batch = ("diff-tree", "--stdin", *_PLAIN, "--diff-merges=first-parent", *options)
        return as_text(repository.run(*batch, "--", *SOURCE_PATTERNS, stdin=as_lines(commits)))

    if repository.promisor:
        changes = parse_raw(diff_all("--raw", "-z"))
        repository.prefetch(blob for change in changes for blob in change[2:] if blob)
    parts = re.split(r"\n([0-9a-f]{40,64})(?=\n)", "\n" + diff_all("-U1", "--text"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def hunks_mentioning(diff: str, words: Collection[str]) -> Iterator[Hunk]:
    """Parsing is slow, so only hunks that hold one of these lower-case words get that far."""
    from unidiff import PatchSet

    for section in ("\n" + diff).split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ ")
        if kept := [hunk for hunk in hunks if any(map(hunk.lower().__contains__, words))]:
            # The path is taken here: unidiff stumbles over quoted ones.
            path = re.findall(r'^(?:---|\+\+\+) "?[ab]/([^\t"\n]*)', header, re.MULTILINE)[-1]
            text = "\n@@ ".join(["--- a\n+++ b", *kept]).replace("\r", "")
            for hunk in PatchSet(text.removesuffix("\n") + "\n")[0]:
                yield Hunk(path, *([line.value for line in hunk if line.line_type == mark] for mark in "-+ "))
