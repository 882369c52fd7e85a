"""Finding some words in much code. `re` skips quickly only to a literal beginning, so each has a search."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from nirhist.sequences import shared_start

_SHORTEST_BEGINNING = 2


def words_beginning(beginnings: Iterable[str], code: str) -> list[re.Match[str]]:
    """The whole words that begin in one of these ways, in the order of the code."""
    found = {word.start(): word for beginning in beginnings for word in _search(beginning).finditer(code)}
    return [found[start] for start in sorted(found)]


def occurrences(words: frozenset[str], code: str) -> list[re.Match[str]]:
    return [word for word in words_beginning(beginnings_of(words), code) if word[0] in words]


@lru_cache(maxsize=64)
def beginnings_of(words: frozenset[str]) -> list[str]:
    """Few and long, and each of the words has one."""
    groups = groupby(sorted(words), lambda word: word[:_SHORTEST_BEGINNING])
    runs = (list(group) for _, group in groups)
    return [run[0][: shared_start(run[0], run[-1])] for run in runs]


@lru_cache(maxsize=2048)
def _search(beginning: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(beginning)}(?<!\w.{{{len(beginning)}}})\w*", re.ASCII)
