"""The output of `git cat-file --batch`. GitPython runs it, but its own parser wants git 2.52."""

import fcntl
from contextlib import suppress
from typing import IO

Object = tuple[str, bytes]
"""An id and the content."""

_PIPE_BYTES = 1024 * 1024


def next_object(batch: IO[bytes]) -> Object | None:
    """None for a missing object."""
    header = batch.readline().split()
    if not header:
        raise EOFError
    if not header[-1].isdigit():
        return None
    content = batch.read(int(header[-1]))
    if not batch.read(1):  # git died, and the content is cut short
        raise EOFError
    return header[0].decode(), content


def widen(pipe: IO[bytes]) -> None:
    """With the usual 64 KiB, git and the reader would mostly take turns."""
    if hasattr(fcntl, "F_SETPIPE_SZ"):
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
