"""How alike two names are."""

import re
from functools import lru_cache
from itertools import pairwise

from nirhist.kinds import KINDS, Entry


def parts(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def stem(entry: Entry) -> str:
    return KINDS[entry.kind].stem(entry.name)


@lru_cache(maxsize=1 << 12)
def _letter_pairs(name: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(f"_{name.lower()}_"))


def likeness(one: Entry, other: Entry) -> float:
    """From 0 to 1: the share of adjacent letters that the names have in common, whatever the order of their words."""
    ours, theirs = _letter_pairs(stem(one)), _letter_pairs(stem(other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
