"""Every version of every source file along a run of commits, streamed from two git processes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import NamedTuple

from nirhist.git.diffs import PLAIN, SOURCE_PATTERNS, FileChange, parse_raw
from nirhist.git.objects import next_object, widen
from nirhist.git.repository import Repository, as_lines


class Step(NamedTuple):
    commit: str
    changes: list[FileChange]


def steps(repository: Repository, pairs: Sequence[tuple[str, str]]) -> list[Step]:
    """For each commit and the one to compare it with, the source files that differ."""
    options = ("--stdin", "--always", "--raw", "-z", "--format=%x01%H")
    listing = repository.run(
        "diff-tree", *PLAIN, *options, "--", *SOURCE_PATTERNS, stdin=as_lines(map(" ".join, pairs))
    )
    parts = os.fsdecode(listing).split("\x01")[1:]
    found = [Step(part.partition("\0")[0], parse_raw(part)) for part in parts]
    repository.prefetch(change.blob for step in found for change in step.changes if change.blob)
    return found


@contextmanager
def contents(repository: Repository, blobs: Sequence[str]) -> Iterator[Iterator[bytes | None]]:
    """The blobs in order, None for one that the clone lacks. git unpacks ahead of the reader."""
    with TemporaryFile() as wanted:
        wanted.write(as_lines(blobs))
        wanted.seek(0)
        with repository.stream("cat-file", "--batch", "--buffer", stdin=wanted) as process:
            assert process.stdout
            widen(process.stdout)
            yield (found and found[1] for found in (next_object(process.stdout) for _ in blobs))
