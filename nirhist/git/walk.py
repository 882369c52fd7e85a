"""The graph of the commits that touch some paths, streamed while git is still walking."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from typing import IO, NamedTuple

from nirhist.git.repository import Repository, as_lines
from nirhist.model import Commit, as_text

Files = dict[str, str]
"""Blob ids by path."""

# Every merge is kept, so that a commit's nearest node never depends on where a walk began.
_GRAPH = ("--full-history", "--parents")
_FORMAT = "--format=%x00%H %P%n%an%n%as%n%cs%n%B%x00"
_MERGE_REQUEST = re.compile(r"^Part-of: *<?(https?://[^\s<>]+/merge_requests/\d+)", re.MULTILINE)
_RAW_LINE = re.compile(r"^:\d+ \d+ (\w+) (\w+) (\w)\t(.+)$", re.MULTILINE)


class Node(NamedTuple):
    """A commit that touches the paths, or a merge. Its parents are the nearest such commits."""

    commit: Commit
    message: str
    parents: tuple[str, ...]
    files: Files
    first_parent_files: Files


def nearest_node(repository: Repository, commit: str, paths: Sequence[str]) -> str | None:
    """The node whose files `commit` has: itself, or the last one before it."""
    found = repository.run("rev-list", "-1", *_GRAPH, commit, "--", *paths).split()
    return found[0].decode() if found else None


def describe(commit: str, author: str, date: str, landed: str, message: str) -> Commit:
    link = _MERGE_REQUEST.search(message)
    return Commit(commit, message.strip().partition("\n")[0], author, date, link[1] if link else None, landed=landed)


def walk(
    repository: Repository, start: str, paths: Sequence[str], follow: Callable[[Node], Sequence[str]]
) -> Iterator[Node]:
    """Nodes from the node `start` backwards, through the parents that `follow` picks.

    A root's parents may be commits that are no nodes; those are never yielded.
    """
    diff = ("diff-tree", "--stdin", "--always", "--root", "-r", "--no-renames", "--diff-merges=first-parent")
    pending: dict[str, Files | None] = {start: None}
    early: dict[str, _Record] = {}
    done: set[str] = set()
    with (
        repository.stream("rev-list", *_GRAPH, start, "--", *paths) as lister,
        repository.stream(*diff, "--raw", _FORMAT, "--", *paths, stdin=lister.stdout) as differ,
    ):
        assert differ.stdout
        for record in _records(differ.stdout):
            # With skewed dates git can print a node before the child that leads to it.
            early[record.commit.id] = record
            while ready := next((commit for commit in pending if commit in early), None):
                node = early.pop(ready).node(pending.pop(ready) or _list_files(repository, ready, paths))
                done.add(ready)
                for parent in follow(node):
                    if parent not in done and not pending.get(parent):
                        pending[parent] = node.first_parent_files if parent == node.parents[0] else None
                yield node
            if not pending:
                return
        differ.wait()
        lister.wait()


def _list_files(repository: Repository, commit: str, paths: Sequence[str]) -> Files:
    """Like `Repository.files`, without a process for each of hundreds of merges."""
    files = {}
    for folder in {path.rpartition("/")[0] for path in paths}:
        if found := repository.find_object(f"{commit}:{folder}"):
            tree_id, tree = found
            for path in paths:
                parent, _, name = path.rpartition("/")
                entry = re.search(rb"100\d\d\d %s\0" % re.escape(name.encode()), tree)
                if parent == folder and entry:
                    files[path] = tree[entry.end() : entry.end() + len(tree_id) // 2].hex()
    return files


class _Record(NamedTuple):
    commit: Commit
    message: str
    parents: tuple[str, ...]
    raw_diff: str

    def node(self, files: Files) -> Node:
        before = dict(files)
        for old, _, status, path in _RAW_LINE.findall(self.raw_diff):
            if status == "A":
                before.pop(path, None)
            else:
                before[path] = old
        return Node(self.commit, self.message, self.parents, files, before)


def _records(output: IO[bytes]) -> Iterator[_Record]:
    fields = nul_separated(output)
    next(fields)
    for header, raw_diff in zip(fields, fields, strict=False):
        ids, author, date, landed, message = as_text(header).split("\n", 4)
        commit, *parents = ids.split()
        yield _Record(describe(commit, author, date, landed, message), message, tuple(parents), as_text(raw_diff))


def nul_separated(output: IO[bytes]) -> Iterator[bytes]:
    """The fields of a pipe, each as soon as it is complete."""
    pieces: list[bytes] = []
    while chunk := output.read1(1 << 16):  # type: ignore[attr-defined]
        *complete, rest = chunk.split(b"\0")
        for field in complete:
            yield b"".join([*pieces, field])
            pieces = []
        pieces.append(rest)
    yield b"".join(pieces)


def commits_between(
    repository: Repository, old: str, new: str, paths: Sequence[str]
) -> list[tuple[Commit, str, tuple[str, ...]]]:
    """The commits of `old..new` that touch the paths, oldest first, with their messages and real parents."""
    options = ("--full-history", "--date-order", "--reverse", "--no-commit-header", _FORMAT)
    listing = repository.run("rev-list", *options, f"{old}..{new}", "--", *paths)
    return [record[:3] for record in _records(BytesIO(listing))]


def described(repository: Repository, commits: Sequence[str]) -> list[Commit]:
    options = ("--no-walk=unsorted", "--no-commit-header", _FORMAT, "--stdin")
    listing = repository.run("rev-list", *options, stdin=as_lines(commits)) if commits else b""
    return [record.commit for record in _records(BytesIO(listing))]
