"""`uses --history`: when each component gained or lost a kind of use."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from nirhist.model import Commit, Key
from nirhist.store.uses import Crossing


class UseChange(NamedTuple):
    commit: Commit
    kind: str
    name: str
    component: str
    evidence: str
    action: str


def timeline(key: Key, crossings: list[tuple[Commit, Crossing]], later: Collection[str]) -> list[UseChange]:
    """Newest first, without the commits in `later`."""
    return [change for change in _changes(key, crossings) if change.commit.id not in later][::-1]


def _changes(key: Key, crossings: list[tuple[Commit, Crossing]]) -> Iterator[UseChange]:
    """Going from one spelling to another is no change."""
    held: dict[tuple[str, str], set[str]] = defaultdict(set)
    for commit, group in groupby(crossings, lambda item: item[0]):
        had: dict[tuple[str, str], bool] = {}
        told = set()
        for _, crossing in group:
            evidence, word = crossing.sighting.split()
            use = crossing.component, evidence
            had.setdefault(use, bool(held[use]))
            (held[use].add if crossing.gained else held[use].discard)(word)
            if not crossing.moved:
                told.add(use)
        for use in sorted(told, reverse=True):
            if had[use] != bool(held[use]):
                yield UseChange(commit, *key, *use, "remove" if had[use] else "add")
