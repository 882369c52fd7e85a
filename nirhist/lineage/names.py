"""How the names of entries are spelled in code, and how alike two names are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from nirhist.model import KINDS, Key

# Longest first. An index is lower case in functions and upper case in the table.
PREFIXES = (
    ("nir_intrinsic_set_", ("index",)),
    ("nir_intrinsic_has_", ("index",)),
    ("nir_intrinsic_", ("intrinsic", "index")),
    ("NIR_INTRINSIC_", ("index",)),
    ("nir_op_", ("opcode",)),
    ("nir_build_", ("intrinsic",)),
    ("nir_", ("intrinsic", "opcode")),
    (".", ("index",)),
    *((f"{kind}:", (kind,)) for kind in KINDS),
    ("", ("intrinsic", "index", "opcode")),
)


def keys_spelled(word: str) -> Iterator[Key]:
    """Every entry that this identifier could stand for, the likeliest first."""
    for prefix, kinds in PREFIXES:
        if word.startswith(prefix):
            rest = word.removeprefix(prefix)
            yield from ((kind, rest.upper() if kind == "index" else rest) for kind in kinds)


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
