"""The commit that a user means: a git revision, a release, or a name in a database that stands alone."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from nirhist.errors import NotFoundError, did_you_mean

if TYPE_CHECKING:
    from nirhist.queries.workspace import Workspace

_RELEASE = re.compile(r"(?:mesa-)?(\d+\.\d+)(?:\.0|(\.\d+))?")


def resolve(workspace: Workspace, spec: str) -> str:
    release = _RELEASE.fullmatch(spec)
    commit = _stored_commit(workspace, spec) if workspace.database_only else workspace.repository.resolve(spec)
    if commit is None and release:
        commit = _release_commit(workspace, release[1] + (release[2] or ""))
    if commit is not None:
        return commit
    if workspace.database_only:
        hint = did_you_mean(spec, workspace.store.tips()) or " Name the repository with -C to reach any commit."
        raise NotFoundError(f"{spec} is not in the database.{hint}")
    if spec == "HEAD":
        raise NotFoundError(f"{workspace.repository.folder} has no commits. Name a Mesa clone with -C.")
    refs = [re.sub(r"refs/\w+/", "", name) for name in workspace.repository.refs()]
    hint = did_you_mean(spec, refs) or workspace.depth_hint() or " Check the spelling, or run `git fetch`."
    raise NotFoundError(f"unknown revision {spec}.{hint}")


def _stored_commit(workspace: Workspace, spec: str) -> str | None:
    tips = workspace.store.tips()
    for prefix in ("", "refs/heads/", "refs/tags/", "refs/remotes/"):
        if prefix + spec in tips:
            return tips[prefix + spec][0]
    if spec == "HEAD":
        return [*tips.values()][-1][0]
    matches = workspace.store.commits_starting(spec) if re.fullmatch("[0-9a-f]{4,64}", spec) else []
    return matches[0] if len(matches) == 1 else None


def _release_commit(workspace: Workspace, release: str) -> str:
    for tag in () if workspace.database_only else (f"mesa-{release}.0", f"mesa-{release}"):
        if commit := workspace.repository.resolve(f"refs/tags/{tag}"):
            return commit
    head, *main = workspace.locate_all("HEAD")
    if not workspace.database_only and release not in (workspace.store.setting("release_cuts") or ()):
        head, *main = workspace.locate_all("HEAD", *workspace.main_line())
    known = {point.revision.commit.release: point.commit for point in (*main, head)}
    known |= workspace.store.setting("release_cuts") or {}
    if release not in known:
        listed = ", ".join(name for name in workspace.store.setting("release_cuts") or () if name.count(".") == 1)
        raise NotFoundError(
            f"{release} is no release in this history. It has: {listed or 'none'}.{workspace.depth_hint()}"
        )
    return str(known[release])
