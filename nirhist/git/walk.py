"""The graph of the commits that touch some paths, streamed while git is still walking."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import IO, NamedTuple

from nirhist.diffs.paths import unquoted
from nirhist.git.diffs import PLAIN
from nirhist.git.globs import Listing, covering_paths, pathspecs
from nirhist.git.objects import widen
from nirhist.git.repository import Repository, as_lines
from nirhist.model import Commit, as_text

Files = dict[str, str]
"""Blob ids by path."""

# Every merge is kept, so that a commit's nearest node never depends on where a walk began.
_GRAPH = ("--full-history", "--parents")
# A NUL that begins a line is in no message, and in no diff, whose lines all begin with a mark.
_FORMAT = "--format=%n%x00%H %P%n%an%n%as%n%cs%n%B%n%x00"
_SEPARATOR = b"\n\0"
# Lines that a hunk does not spell as the file has them.
_UNFAITHFUL = re.compile("[\r\ufeff\ufffd]|\n\\\\")
_MERGE_REQUEST = re.compile(r"^Part-of: *<?(https?://[^\s<>]+/merge_requests/\d+)", re.MULTILINE)
_RAW_LINE = re.compile(r"^:(\d+) \d+ (\w+) \w+ (\w)\t(.+)$", re.MULTILINE)


class Node(NamedTuple):
    """A commit that touches the paths, or a merge. Its parents are the nearest such commits."""

    commit: Commit
    message: str
    parents: tuple[str, ...]
    files: Files
    first_parent_files: Files
    diff: str
    """From the first parent's files to these. Empty where the files have to be read instead."""
    is_bystander: bool
    """It is no node after all, and only touches a file beside those that a glob matches."""


def nearest_node(repository: Repository, commit: str, paths: Sequence[str]) -> str | None:
    """The node whose files `commit` has: itself, or the last one before it."""
    found = repository.run("rev-list", "-1", *_GRAPH, commit, "--", *pathspecs(paths)).split()
    return found[0].decode() if found else None


def describe(commit: str, author: str, date: str, landed: str, message: str) -> Commit:
    link = _MERGE_REQUEST.search(message)
    return Commit(commit, message.strip().partition("\n")[0], author, date, link[1] if link else None, landed=landed)


@contextmanager
def walking(
    repository: Repository, start: str, paths: Sequence[str], hunks: bool = False
) -> Iterator[Iterator[Record]]:
    """git runs from here on, and gives the nodes from `start` back to the roots."""
    diff = ["diff-tree", "--stdin", "--always", "--root", *PLAIN, "--diff-merges=first-parent", "--raw"]
    if hunks and not repository.promisor:  # a partial clone would fetch the files one by one
        diff += ["-U0", "-a"]
    with (
        repository.stream("rev-list", *_GRAPH, start, "--", *covering_paths(paths)) as lister,
        repository.stream(*diff, _FORMAT, "--", *pathspecs(paths), stdin=lister.stdout) as differ,
    ):

        def records() -> Iterator[Record]:
            assert differ.stdout
            widen(differ.stdout)
            yield from _records(differ.stdout)
            differ.wait()
            lister.wait()

        yield records()


def nodes_from(
    start: str, records: Iterable[Record], listing: Listing, follow: Callable[[Node], Sequence[str]]
) -> Iterator[Node]:
    """Backwards from the node `start`, through the parents that `follow` picks.

    A root's parents may be commits that are no nodes; those are never yielded.
    """
    pending: dict[str, Files | None] = {start: None}
    early: dict[str, Record] = {}
    done: set[str] = set()
    for record in records:
        # With skewed dates git can print a node before the child that leads to it.
        early[record.commit.id] = record
        while ready := next((commit for commit in pending if commit in early), None):
            node = early.pop(ready).node(pending.pop(ready) or listing.files(ready))
            done.add(ready)
            for parent in follow(node):
                if parent not in done and not pending.get(parent):
                    pending[parent] = node.first_parent_files if parent == node.parents[0] else None
            yield node
        if not pending:
            return


class Record(NamedTuple):
    commit: Commit
    message: str
    parents: tuple[str, ...]
    changes: str

    def node(self, files: Files) -> Node:
        raw, mark, patch = self.changes.partition("\ndiff --git ")
        before = dict(files)
        is_faithful = not _UNFAITHFUL.search(patch)
        for old_mode, old, status, path in _RAW_LINE.findall(raw):
            is_faithful = is_faithful and status != "T"
            before.pop(unquoted(path), None)
            if old_mode.startswith("10"):
                before[unquoted(path)] = old
        diff, is_bystander = mark + patch if is_faithful else "", len(self.parents) == 1 and not raw.strip()
        return Node(self.commit, self.message, self.parents, files, before, diff, is_bystander)


def _records(output: IO[bytes]) -> Iterator[Record]:
    fields = _separated(output)
    next(fields)
    for header, changes in zip(fields, fields, strict=False):
        ids, author, date, landed, message = as_text(header).split("\n", 4)
        commit, *parents = ids.split()
        yield Record(describe(commit, author, date, landed, message), message, tuple(parents), as_text(changes))


def _separated(output: IO[bytes]) -> Iterator[bytes]:
    """The fields of a pipe, each as soon as it is complete."""
    waiting = bytearray()
    while chunk := output.read1(1 << 16):  # type: ignore[attr-defined]
        waiting += chunk
        if b"\0" in chunk:
            *complete, waiting = waiting.split(_SEPARATOR)
            yield from map(bytes, complete)
    yield bytes(waiting)


def commits_between(
    repository: Repository, old: str, new: str, paths: Sequence[str]
) -> list[tuple[Commit, str, tuple[str, ...]]]:
    """The commits of `old..new` that touch the paths, oldest first, with their messages and real parents."""
    options = ("--full-history", "--date-order", "--reverse", "--no-commit-header", _FORMAT)
    listing = repository.run("rev-list", *options, f"{old}..{new}", "--", *pathspecs(paths))
    return [record[:3] for record in _records(BytesIO(listing))]


def described(repository: Repository, commits: Sequence[str]) -> list[Commit]:
    options = ("--no-walk=unsorted", "--no-commit-header", _FORMAT, "--stdin")
    listing = repository.run("rev-list", *options, stdin=as_lines(commits)) if commits else b""
    return [record.commit for record in _records(BytesIO(listing))]
