"""Which release first shipped each revision, from the history of VERSION and from tags where present."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from nirhist.model import release_order
from nirhist.store.graph import Graph

_LAST_MINOR_OF_A_YEAR = 3


class Version(NamedTuple):
    major: int
    minor: int
    patch: int
    suffix: str

    @classmethod
    def parse(cls, text: str | None) -> Version | None:
        found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?(.*)", text or "")
        return cls(int(found[1]), int(found[2]), int(found[3] or 0), found[4]) if found else None

    @property
    def in_development(self) -> bool:
        """Anything but a release or a candidate for one. A fork may have a suffix of its own."""
        return not re.fullmatch(r"(-?rc\d+)?", self.suffix)

    @property
    def release(self) -> str:
        return f"{self.major}.{self.minor}" + (f".{self.patch}" if self.patch else "")

    @property
    def upcoming(self) -> str:
        """The release that a commit made at this version is heading for."""
        return self.release if self.suffix else self._replace(patch=self.patch + 1).release


def branch_evidence(release: str, refs: Mapping[str, str]) -> str | None:
    """A commit that has exactly the main-line commits that the release has."""
    stable = re.compile(rf"refs/(heads|remotes/[^/]+)/{re.escape(release)}")
    names = (f"refs/tags/{release}-branchpoint", f"refs/tags/mesa-{release}.0", *filter(stable.fullmatch, refs))
    return next((refs[name] for name in names if name in refs), None)


def assign_releases(
    versions: Mapping[int, str | None], graph: Graph, missed: Callable[[str, int], set[int]]
) -> tuple[dict[int, str | None], dict[str, int]]:
    """Each revision's release, and the revision at which each release was cut.

    `missed(release, bump)` gives the revisions that came after the branch point yet before the bump.
    """
    parsed = {revision: Version.parse(text) for revision, text in versions.items()}
    cuts: list[tuple[str, int]] = []
    for revision, new in parsed.items():
        parents: Sequence[int] = graph.parents.get(revision, ())
        old = parsed[parents[0]] if len(parents) == 1 else None
        if not old or not new or old == new:
            continue
        if not new.in_development:
            cuts.append((new.release, revision))
        elif old.in_development and (release := _shipped_as(old, new)):
            cut, late = parents[0], missed(release, revision)
            while cut in late and graph.parents.get(cut):
                cut = graph.parents[cut][0]
            cuts.append((release, cut))

    cuts.sort(key=lambda cut: (release_order(cut[0]), cut[1]))
    releases: dict[int, str | None] = {}
    for release, cut in cuts:
        releases.update(dict.fromkeys(graph.ancestors([cut], stop_at=releases), release))
    last_cuts = dict(cuts)
    newest = graph.parents.keys() - {parent for parents in graph.parents.values() for parent in parents}
    for tip in sorted(newest | (parsed.keys() - graph.parents.keys() - releases.keys())):
        version = parsed[tip]
        # A fork that left before a release was cut is in none.
        upcoming = version.upcoming if version and version.upcoming not in last_cuts else None
        if upcoming:
            releases.update(dict.fromkeys(graph.ancestors([tip], stop_at=releases), upcoming))
    return {revision: releases.get(revision) for revision in parsed}, last_cuts


def _shipped_as(old: Version, new: Version) -> str | None:
    """The release that a bump of the development version closes. None if it only renumbers."""
    if new[:2] <= old[:2]:
        return None
    if new.major == old.major:
        return old.release
    if new.minor > 0:
        return f"{new.major}.{new.minor - 1}"
    return None if new.major > old.major + 1 or old.minor > _LAST_MINOR_OF_A_YEAR else old.release
