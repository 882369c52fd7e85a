"""The values of fields in words."""

from __future__ import annotations

from itertools import takewhile
from operator import eq
from typing import Any

_CONTEXT_WORDS = 4


def shown(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, tuple):
        return f"[{', '.join(map(str, value))}]"
    return " ".join(str(value).split())


def set_change(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    return " ".join([*(f"-{x}" for x in old if x not in new), *(f"+{x}" for x in new if x not in old)])


def text_change(old: str | None, new: str | None) -> str:
    """Both texts, less the long stretches that they share at either end."""
    if not old or not new:
        return f"{shown(old)} -> {shown(new)}"
    texts = [old.split(), new.split()]
    start = max(0, _shared_start(*texts) - _CONTEXT_WORDS)
    tails = [words[start:][::-1] for words in texts]
    end = max(0, _shared_start(*tails) - _CONTEXT_WORDS)
    before, after = "... " if start else "", " ..." if end else ""
    return " -> ".join(f'"{before}{" ".join(words[start : len(words) - end])}{after}"' for words in texts)


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
