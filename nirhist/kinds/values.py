"""The values of fields in words."""

from collections.abc import Iterator
from typing import Any
lazy from difflib import SequenceMatcher

from nirhist.sequences import shared_start

KEPT, REMOVED, ADDED = "kept", "removed", "added"
FRAMES = {KEPT: "{}", REMOVED: "[-{}-]", ADDED: "{{+{}+}}"}

_CONTEXT_WORDS = 5
# Aligning is quadratic. Between texts that differ over more words than this, all of those count as replaced.
_MOST_ALIGNED_WORDS = 1000


class WordDiff(str):
    """As text it reads as `git diff --word-diff` does. A format with emphasis takes the parts instead."""

    field: str
    parts: list[tuple[str, str]]

    def __new__(cls, field: str, old: str | None, new: str | None) -> WordDiff:
        parts = list(_word_changes((old or "").split(), (new or "").split()))
        text = " ".join(FRAMES[how].format(words) for how, words in parts)
        diff = super().__new__(cls, f"{field}: {text}")
        diff.field, diff.parts = field, parts
        return diff


def shown(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, tuple):
        return f"[{', '.join(map(str, value))}]"
    return " ".join(str(value).split())


def set_change(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    return " ".join([*(f"-{x}" for x in old if x not in new), *(f"+{x}" for x in new if x not in old)])


def _word_changes(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Long stretches that stay are cut down to the words beside a change."""
    old_end = new_end = 0
    for old_start, new_start, size in _shared_stretches(old, new):
        for how, words in (REMOVED, old[old_end:old_start]), (ADDED, new[new_end:new_start]):
            if words:
                yield how, " ".join(words)
        old_end, new_end = old_start + size, new_start + size
        kept = old[old_start:old_end]
        leading = kept[:_CONTEXT_WORDS] if old_start or new_start else []
        trailing = kept[-_CONTEXT_WORDS:] if (old_end, new_end) != (len(old), len(new)) else []
        if size:
            yield KEPT, " ".join([*leading, "...", *trailing] if size > len(leading) + len(trailing) + 1 else kept)


def _shared_stretches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Where each begins in both texts, and its length. The last one ends them."""
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    yield 0, 0, start
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(was), len(now)) <= _MOST_ALIGNED_WORDS:
        for a, b, size in SequenceMatcher(None, was, now, autojunk=False).get_matching_blocks():
            if len(" ".join(was[a : a + size])) > len("the"):  # a shorter match only chops a sentence up
                yield start + a, start + b, size
    yield len(old) - end, len(new) - end, end
