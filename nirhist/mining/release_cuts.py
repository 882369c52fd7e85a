"""Storing each revision's release, and the commit that each release stands for."""

from collections.abc import Mapping

from nirhist.git.repository import Repository
from nirhist.mining.releases import Version, assign_releases, branch_evidence
from nirhist.model import as_text
from nirhist.store.graph import Graph
from nirhist.store.reading import Store
from nirhist.store.writing import Writer


def update_releases(repository: Repository, store: Store, writer: Writer, refs: Mapping[str, str]) -> None:
    ids = store.revision_ids()
    commits = {revision: commit for commit, revision in ids.items()}
    remembered: dict[str, list[str]] = store.setting("after_branch_points") or {}
    used: dict[str, list[str]] = {}
    branch_points: dict[str, str] = {}

    def missed(release: str, bump: int) -> set[int]:
        span = f"{branch_evidence(release, refs) or ''}..{commits[bump]}"
        used[span] = remembered.get(span) or _from_branch_point(repository, span, ids)
        branch_points[release], *later = used[span]
        return {ids[commit] for commit in later if commit in ids}

    stored = store.releases()
    versions = {id_: version for id_, version, _ in stored}
    releases, cuts = assign_releases(versions, Graph(store.parents()), missed)

    def commit_of(release: str, cut: int) -> str:
        """The branch point is seldom a revision, and the nearest one depends on whether the C API is mined."""
        version = Version.parse(versions[cut])
        return branch_points.get(release, commits[cut]) if version and version.in_development else commits[cut]

    writer.set_releases({id_: releases[id_] for id_, _, release in stored if releases[id_] != release})
    writer.set_setting("after_branch_points", used)
    writer.set_setting("release_cuts", {release: commit_of(release, cut) for release, cut in cuts.items()})
    writer.set_setting("cut_revisions", {commit_of(release, cut): cut for release, cut in cuts.items()})


def _from_branch_point(repository: Repository, span: str, ids: Mapping[str, int]) -> list[str]:
    """The branch point, and then the revisions from there to the bump of VERSION. Without evidence, just before it."""
    evidence, _, bump = span.partition("..")
    later = as_text(repository.run("rev-list", "--topo-order", span, "--")).split() if evidence else []
    oldest = later[-1] if later else bump
    parent = repository.find_object(f"{oldest}^")
    return [parent[0] if parent else oldest, *(commit for commit in later if commit in ids)]
