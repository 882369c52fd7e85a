"""The only place where Python from a repository runs: in Monty, with no access to the host."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from nirhist.errors import UnreadableError

MAX_SECONDS = 5
MAX_MEMORY = 200 * 1024 * 1024


class LimitError(UnreadableError):
    """The code ran out of time or memory, so running more of it would be no use."""


class Sandbox:
    def __init__(self) -> None:
        self._resources = ExitStack()
        self._pool: Any = None

    def run(self, program: Sequence[str]) -> Any:
        """The value of the last line, from a fresh interpreter."""
        import pydantic_monty as monty

        if self._pool is None:
            pool = monty.Monty(max_processes=1, request_timeout=4 * MAX_SECONDS)
            self._pool = self._resources.enter_context(pool)
        limits = monty.ResourceLimits(max_feed_duration_secs=MAX_SECONDS, max_memory=MAX_MEMORY, max_total_sleep_secs=0)
        try:
            with self._pool.checkout(limits=limits) as session:
                return session.feed_run("\n".join(program), print_callback=monty.CollectString())
        except monty.MontyError as error:
            said = str(error)[:300]
            if re.match("TimeoutError|MemoryError", said) or isinstance(error, monty.MontyCrashedError):
                limit = f"{MAX_SECONDS} s or {MAX_MEMORY >> 20} MiB"
                raise LimitError(f"it needs more than {limit} to evaluate") from None
            frames = error.traceback() if isinstance(error, monty.MontyRuntimeError) else []
            lines = [f"`{frame.source_line.strip()[:120]}`" for frame in frames if frame.source_line]
            if said.startswith(("AssertionError", "assert")) and lines:
                said = f"it fails {lines[-1]}"
            raise UnreadableError(f"in {lines[0]}: {said}" if lines else said) from None

    def close(self) -> None:
        self._resources.close()
        self._pool = None
