"""How alike two names are."""

from __future__ import annotations

import re
from functools import lru_cache


def parts(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def trigrams(name: str) -> set[str]:
    padded = f"  {name} "
    return {padded[start : start + 3] for start in range(len(name) + 1)}


@lru_cache(maxsize=1 << 14)
def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of letters in common, in order, or of words in any order."""
    from difflib import SequenceMatcher

    ours, theirs = parts(one), parts(other)
    in_order = SequenceMatcher(None, "".join(ours), "".join(theirs), autojunk=False).ratio()
    shared = sum(map(len, set(ours) & set(theirs)))
    return max(in_order, 0.98 * 2 * shared / (len("".join(ours + theirs)) or 1))
