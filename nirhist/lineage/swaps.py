"""The places in a diff where some words give way to others."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from nirhist.diffs.hunks import hunks_removing
from nirhist.kinds import KINDS
from nirhist.model import Key

_WORD = re.compile(r"""(?:(['"])[~!]*|(\.|->))?\b([A-Za-z_]\w*)""")


class Swap(NamedTuple):
    """A word in quotes begins with `'`, and a member with `.`, as `Kind.finder` takes them."""

    path: str
    went: set[str]
    came: set[str]
    removed_code: str


class Moves:
    """Where the users of one entry went."""

    def __init__(self) -> None:
        self.places = 0
        """Those that took up any other entry."""
        self.to: Counter[Key] = Counter()
        self.only_to: Counter[Key] = Counter()
        """Where nothing else went and nothing else came."""

    def add(self, went: set[Key], came: set[Key]) -> None:
        if came:
            self.places += 1
            self.to.update(came)
        if _is_one_word(went) and _is_one_word(came):
            self.only_to.update(came)

    def is_usual(self, key: Key) -> bool:
        """In most places it is all that comes, or else nothing comes as often."""
        is_ahead = all(count < self.to[key] for other, count in self.to.items() if other != key)
        return self.only_to[key] * 2 > self.places or (is_ahead and self.to[key] > max(1, self.places / 2))


def _is_one_word(keys: set[Key]) -> bool:
    return len({KINDS[kind].stem(name) for kind, name in keys}) == 1


def swaps_in(diff: str, names: Collection[str]) -> Iterator[Swap]:
    """One for each hunk that removes one of these lower-case names."""
    for hunk in hunks_removing(diff, names):
        removed = "".join(hunk.removed)
        went, came = _words(removed), _words("".join(hunk.added))
        yield Swap(hunk.path, went - came, came - went, removed)


def _words(code: str) -> set[str]:
    return {f"'{word}" if quote else f".{word}" if member else word for quote, member, word in _WORD.findall(code)}
