"""What a result rests on that C does not promise, reported from deep within a running expression."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum


class Caveat(StrEnum):
    SIGNED_OVERFLOW = (
        "The result rests on signed overflow wrapping, which C does not promise. Compiled Mesa may give another."
    )
    NAN_BITS = "The sign and payload of a NaN depend on the compiler and the processor."
    SIGNALLING_NAN = (
        "A signalling NaN is read as a quiet one. In Mesa the result depends on the compiler and the C library."
    )
    ONE_BIT_OVERFLOW = (
        "Mesa's own 1-bit check finds an overflow here. A build that uses gcc's builtins checks 8 bits and finds none."
    )
    LOST_CARRY = "Mesa's helper (as of 2025) gives zero for what should round up to the least normal 8-bit float."
    ROUNDED_TWICE = "Mesa's helper (as of 2025) goes from double to half by way of float, and misses the nearest half."


_met: ContextVar[list[Caveat]] = ContextVar("caveats")


@contextmanager
def collected_in(caveats: list[Caveat]) -> Iterator[None]:
    token = _met.set(caveats)
    try:
        yield
    finally:
        _met.reset(token)


def report(caveat: Caveat) -> None:
    met = _met.get([])
    if caveat not in met:
        met.append(caveat)
