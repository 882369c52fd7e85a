"""Reading objects through `git cat-file --batch`."""

from __future__ import annotations

import fcntl
import subprocess
from contextlib import suppress
from typing import IO

Object = tuple[str, bytes]
"""An id and the content."""

_PIPE_BYTES = 1024 * 1024
_MOST_EXPECTED = 16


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


class ObjectReader:
    """One long-lived process, which can be told what will be wanted and unpack that meanwhile."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.process, self._questions, self._answers = process, process.stdin, process.stdout
        self._asked: list[str] = []
        self._early: dict[str, Object | None] = {}
        widen(self._answers)

    def expect(self, name: str) -> None:
        if name not in self._asked and name not in self._early:
            if len(self._asked) >= _MOST_EXPECTED:
                self._receive()
            self._asked.append(name)
            self._questions.write(f"{name}\n".encode())
            self._questions.flush()

    def find(self, name: str) -> Object | None:
        self.expect(name)
        while name not in self._early:
            self._receive()
        return self._early.pop(name)

    def _receive(self) -> None:
        if len(self._early) >= _MOST_EXPECTED:
            del self._early[next(iter(self._early))]
        self._early[self._asked.pop(0)] = next_object(self._answers)
