"""The only place where Python from a repository runs: in Monty, with no access to the host."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Literal

lazy import pydantic_monty as monty

from nirhist.errors import SandboxError, UnreadableError

MAX_SECONDS = 5
MAX_MEMORY = 200 * 1024 * 1024
STALL_SECONDS = 60
"""Wall time, after which a worker is taken to hang. It is no verdict on the table."""

# Monty has a CPU clock on Linux only.
_CLOCK: Literal["cpu", "wall"] = "cpu" if sys.platform == "linux" else "wall"
_ADVICE = "Nothing was stored. Try again; if MONTY_BIN is set, it has to name the `monty` program."


class LimitError(UnreadableError):
    """The code ran out of time or memory, so running more of it would be no use."""


class _Stalled(SandboxError):
    pass


class Sandbox:
    def __init__(self) -> None:
        self._resources = ExitStack()
        self._pool: Any = None

    def run(self, program: Sequence[str]) -> Any:
        """The value of the last line, from a fresh interpreter."""
        try:
            return self._attempt(program)
        except _Stalled:  # most likely suspended, as by Ctrl-Z
            return self._attempt(program)

    def _attempt(self, program: Sequence[str]) -> Any:
        limits = monty.ResourceLimits(max_feed_duration_secs=MAX_SECONDS, max_memory=MAX_MEMORY, max_total_sleep_secs=0)
        started = time.monotonic()
        try:
            if self._pool is None:
                pool = monty.Monty(max_processes=1, request_timeout=STALL_SECONDS, execution_clock=_CLOCK)
                self._pool = self._resources.enter_context(pool)
            with self._pool.checkout(limits=limits) as session:
                return session.feed_run("\n".join(program), print_callback=monty.CollectString())
        except (monty.MontyRuntimeError, monty.MontySyntaxError, monty.MontyConversionError) as error:
            frames = error.traceback() if isinstance(error, monty.MontyRuntimeError) else []
            raise _fault_of_the_table(str(error)[:300], [frame.source_line for frame in frames]) from None
        except (monty.MontyError, OSError, RuntimeError) as error:
            if time.monotonic() - started >= STALL_SECONDS:
                raise _Stalled(f"the sandbox gave no answer in {STALL_SECONDS} s. {_ADVICE}") from None
            if isinstance(error, monty.MontyCrashedError) and error.timed_out:
                raise _over_the_limit() from None
            raise SandboxError(f"the sandbox failed: {error}. {_ADVICE}") from None

    def close(self) -> None:
        self._resources.close()
        self._pool = None


def _over_the_limit() -> LimitError:
    return LimitError(f"it needs more than {MAX_SECONDS} s or {MAX_MEMORY >> 20} MiB to evaluate")


def _fault_of_the_table(said: str, source_lines: list[str | None]) -> UnreadableError:
    if said.startswith(("TimeoutError", "MemoryError")):
        return _over_the_limit()
    lines = [f"`{line.strip()[:120]}`" for line in source_lines if line]
    if said.startswith(("AssertionError", "assert")) and lines:
        said = f"it fails {lines[-1]}"
    return UnreadableError(f"in {lines[0]}: {said}" if lines else said)
