"""Ancestry among revisions. A parent always has a lower id than its child."""

import heapq
from collections.abc import Container, Iterable


class Graph:
    def __init__(self, parents: dict[int, list[int]]) -> None:
        self.parents = parents

    def ancestors(self, revisions: Iterable[int], stop_at: Container[int] = ()) -> set[int]:
        """These revisions and all that lead to them."""
        found: set[int] = set()
        todo = list(revisions)
        while todo:
            revision = todo.pop()
            if revision not in found and revision not in stop_at:
                found.add(revision)
                todo += self.parents.get(revision, ())
        return found

    def merge_base(self, one: int, other: int) -> int | None:
        reached_from = {one: 1}
        reached_from[other] = reached_from.get(other, 0) | 2
        newest_first = sorted(-revision for revision in reached_from)
        while newest_first:
            revision = -heapq.heappop(newest_first)
            if reached_from[revision] == 3:
                return revision
            for parent in self.parents.get(revision, ()):
                if parent not in reached_from:
                    heapq.heappush(newest_first, -parent)
                reached_from[parent] = reached_from.get(parent, 0) | reached_from[revision]
        return None
