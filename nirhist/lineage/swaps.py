"""The places in a diff where some words give way to others."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from nirhist.diffs.hunks import hunks_mentioning

_WORD = re.compile(r"""(?:(['"])[~!]*|(\.|->))?\b([A-Za-z_]\w*)""")


class Swap(NamedTuple):
    """A word in quotes begins with `'`, and a member with `.`, as `Kind.named_by` takes them."""

    path: str
    went: set[str]
    came: set[str]
    lines: Sequence[Swap] = ()
    """The same line by line, where as many come as go."""


def swaps_in(diff: str, names: Collection[str]) -> Iterator[Swap]:
    """One for each hunk that holds one of these lower-case names."""
    for hunk in hunks_mentioning(diff, names):
        removed, added = [*map(words_in, hunk.removed)], [*map(words_in, hunk.added)]
        went, came = set().union(*removed), set().union(*added)
        paired = zip(removed, added, strict=True) if len(removed) == len(added) else ()
        yield Swap(hunk.path, went - came, came - went, [Swap(hunk.path, was - now, now - was) for was, now in paired])


def words_in(code: str) -> set[str]:
    return {f"'{word}" if quote else f".{word}" if member else word for quote, member, word in _WORD.findall(code)}
