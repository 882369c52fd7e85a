"""Writing to the terminal: results to standard output, progress and errors to standard error."""

import os
import sys
import time
from collections.abc import Iterable
from typing import TextIO
lazy import shutil

import click

from nirhist.render.style import for_terminal

_WIDTH_WHEN_PIPED = 120
_PROGRESS_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"


def open_closed_streams() -> None:
    """They become the null device, in order, so that no file opened later gets their descriptors."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def _discard(stream: TextIO) -> None:
    """Or Python would try again to write what is buffered, and complain as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() or "COLUMNS" in os.environ else _WIDTH_WHEN_PIPED


def _is_capable(stream: object) -> bool:
    return bool(stream and stream.isatty()) and os.environ.get("TERM") != "dumb"  # type: ignore[attr-defined]


def write(text: str, *, pager: bool = False) -> None:
    """For formats that escape their own text."""
    ProgressLine.erase()
    if pager and _is_capable(sys.stdout) and text.count("\n") >= shutil.get_terminal_size().lines - 1:
        click.echo_via_pager(text, color=True)
    else:
        _write_bytes(f"{text}\n".encode(errors="backslashreplace"))


def _write_bytes(content: bytes) -> None:
    try:
        click.echo(content, nl=False)
    except BrokenPipeError:  # the reader has seen enough
        _discard(sys.stdout)
    except OSError:
        _discard(sys.stdout)
        raise


def write_lines(lines: Iterable[str], *, pager: bool = False) -> None:
    colour = _is_capable(sys.stdout) and not os.environ.get("NO_COLOR")
    write(for_terminal("\n".join(lines), colour), pager=pager)


def write_patch(patch: bytes) -> None:
    """Byte for byte, unless a terminal would take some of them for commands."""
    if sys.stdout.isatty():
        write_lines([patch.decode(errors="replace")])
    else:
        _write_bytes(patch)


def tell(message: str) -> None:
    ProgressLine.erase()
    try:
        click.echo(for_terminal(message), err=True)
    except OSError:  # the exit status still tells
        _discard(sys.stderr)


class ProgressLine:
    """One line that rewrites itself, on a terminal only."""

    _due_at = 0.0
    _is_shown = False

    @classmethod
    def show(cls, message: str) -> None:
        if time.monotonic() < cls._due_at:
            return
        cls._due_at = time.monotonic() + _PROGRESS_SECONDS
        if _is_capable(sys.stderr):
            cls._is_shown = True
            click.echo(
                _ERASE_LINE + for_terminal(message)[: shutil.get_terminal_size().columns - 1], nl=False, err=True
            )

    @classmethod
    def erase(cls) -> None:
        cls._due_at = 0.0
        if cls._is_shown:
            cls._is_shown = False
            click.echo(_ERASE_LINE, nl=False, err=True)
