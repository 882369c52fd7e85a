"""Indexing the uses of all names along first parents, in stretches that are saved as they finish."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

from nirhist.git.diffs import SOURCE_SUFFIXES, FileChange
from nirhist.git.repository import Repository
from nirhist.git.versions import Step, contents, steps
from nirhist.git.walk import described
from nirhist.kinds import TABLE_KINDS
from nirhist.kinds.spellings import words_for
from nirhist.model import Commit, Progress, as_text
from nirhist.scan.components import component_of
from nirhist.scan.tally import NO_SIGHTINGS, Sighting, Tally
from nirhist.store.reading import Store
from nirhist.store.uses import Crossing, UseIndex

COMMITS_PER_STRETCH = 5000

_Found = list[tuple[str, list[Crossing]]]


class _Overtaken(Exception):
    """Another process has saved a stretch meanwhile."""


def first_parents(repository: Repository, tip: str, without: str) -> list[str]:
    """Oldest first."""
    return as_text(repository.run("rev-list", "--first-parent", "--reverse", tip, f"^{without}", "--")).split()


def extend_index(repository: Repository, store: Store, root: str, tip: str, progress: Progress) -> None:
    """Makes the index run from `root` or earlier to `tip`. `root` is among the first parents of `tip`."""
    while True:
        try:
            ends = UseIndex(store).ends()
            first = ends[0] if ends and repository.is_ancestor(ends[0], tip) else root
            _Indexer(repository, store, first, progress).run(tip)
            if not repository.is_ancestor(first, root):
                _Indexer(repository, store, root, progress).prepend()
            return
        except _Overtaken:
            continue


class _Indexer:
    def __init__(self, repository: Repository, store: Store, root: str, progress: Progress) -> None:
        self._repository, self._store, self._root, self._progress = repository, store, root, progress
        self._index = UseIndex(store)
        self._tally = Tally({word for key in store.known_names(TABLE_KINDS) for word in words_for(key)})
        self._ends = self._index.ends()
        self._counts = self._index.counts()
        self._touched: set[tuple[str, Sighting]] = set()
        self._sightings: dict[str, frozenset[Sighting]] = {}

    def run(self, tip: str) -> None:
        repository, ends = self._repository, self._ends
        indexed = ends[1] if ends and ends[0] == self._root and repository.resolve(ends[1]) else None
        line = first_parents(repository, tip, indexed or self._root)
        start = (repository.resolve(f"{line[0]}^") if line else tip) or self._root
        if indexed is None:
            self._save(start, self._begin_at(start), afresh=True)
        elif start != indexed:  # another branch, or a rewritten one
            list(self._scan(steps(repository, [(start, indexed)])))
            self._save(start, [], forget=first_parents(repository, indexed, start))
        for reached, found in self._stretches([start, *line]):
            self._save(reached, found)

    def prepend(self) -> None:
        """Indexes the commits from the root to where the index begins."""
        assert self._ends
        first, last = self._ends
        found = self._begin_at(self._root)
        for _, more in self._stretches([self._root, *first_parents(self._repository, first, self._root)]):
            found += more
        rows = self._described(found)
        with self._writing():
            self._index.forget([first])
            self._index.prepend((self._root, last), rows)

    def _begin_at(self, start: str) -> _Found:
        """What is there at the start is remembered, but is no change."""
        self._counts.clear()
        files = self._repository.files(start, ())
        everything = [FileChange(p, p, None, blob) for p, blob in files.items() if p.endswith(SOURCE_SUFFIXES)]
        self._repository.prefetch(files[change.path] for change in everything)
        scanned = self._scan([Step(start, everything)])
        return [(commit, [crossing._replace(moved=True) for crossing in crossings]) for commit, crossings in scanned]

    def _stretches(self, line: list[str]) -> Iterator[tuple[str, _Found]]:
        repository = self._repository
        pairs = [(commit, parent) for parent, commit in pairwise(line)]
        stretches = [pairs[at : at + COMMITS_PER_STRETCH] for at in range(0, len(pairs), COMMITS_PER_STRETCH)]
        with ThreadPoolExecutor(1) as pool:
            upcoming = [pool.submit(steps, repository, stretch) for stretch in stretches[:1]]
            for number, stretch in enumerate(stretches):
                upcoming += [pool.submit(steps, repository, later) for later in stretches[number + 1 : number + 2]]
                found = []
                for done, item in enumerate(self._scan(upcoming.pop(0).result()), number * COMMITS_PER_STRETCH):
                    self._progress(f"Indexing uses: {done:,} of {len(pairs):,} commits (once)")
                    found.append(item)
                yield stretch[-1][0], found

    def _scan(self, run: Sequence[Step]) -> Iterator[tuple[str, list[Crossing]]]:
        blobs = [change.blob for step in run for change in step.changes if change.blob]
        with contents(self._repository, blobs) as texts:
            for commit, changes in run:
                delta: Counter[tuple[str, Sighting]] = Counter()
                for change in changes:
                    was, now = self._sightings_before(change), self._sightings_after(change, texts)
                    if was != now:
                        component = component_of(change.path)
                        delta.update((component, sighting) for sighting in now - was)
                        delta.subtract((component, sighting) for sighting in was - now)
                yield commit, self._crossings(delta, changes) if delta else []

    def _sightings_before(self, change: FileChange) -> frozenset[Sighting]:
        if change.old_blob and change.path not in self._sightings:  # the index was resumed
            found = self._repository.find_object(change.old_blob)
            return self._tally.sightings(change.path, found[1]) if found else NO_SIGHTINGS
        return self._sightings.pop(change.path, NO_SIGHTINGS)

    def _sightings_after(self, change: FileChange, texts: Iterator[bytes | None]) -> frozenset[Sighting]:
        if change.blob is None:
            self._tally.forget(change.path)
            return NO_SIGHTINGS
        self._sightings[change.path] = self._tally.sightings(change.path, next(texts) or b"")
        return self._sightings[change.path]

    def _crossings(self, delta: Counter[tuple[str, Sighting]], changes: list[FileChange]) -> list[Crossing]:
        left = {os.path.basename(c.path): component_of(c.path) for c in changes if c.blob is None}
        arrivals = ((left.get(os.path.basename(c.path)), component_of(c.path)) for c in changes if not c.old_blob)
        moves = {(source, target) for source, target in arrivals if source and source != target}
        crossings = []
        for (component, sighting), change in delta.items():
            was = self._counts[component, sighting]
            self._counts[component, sighting] += change
            self._touched.add((component, sighting))
            if (was > 0) != (was + change > 0):
                moved = any(delta[a, sighting] < 0 < delta[b, sighting] for a, b in moves if component in (a, b))
                crossings.append(Crossing(component, sighting, change > 0, moved))
        return crossings

    def _described(self, found: _Found) -> list[tuple[Commit, list[Crossing]]]:
        rows = {commit: crossings for commit, crossings in found if crossings}
        return [(commit, rows[commit.id]) for commit in described(self._repository, list(rows))]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._store.database.writing():
            if self._index.ends() != self._ends:
                raise _Overtaken
            yield

    def _save(self, reached: str, found: _Found, *, afresh: bool = False, forget: Sequence[str] = ()) -> None:
        rows = self._described(found)
        with self._writing():
            if afresh:
                self._index.clear()
            self._index.forget(forget)
            self._ends = self._root, reached
            counts = {key: self._counts[key] for key in self._touched}
            self._index.save(self._ends, counts, rows)
        self._touched.clear()
