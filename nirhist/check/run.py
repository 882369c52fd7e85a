"""`check`: a base against a commit, the staged files or the work tree."""

from __future__ import annotations

from nirhist.check.base import Base, found_base, named_base
from nirhist.check.events import net_events
from nirhist.check.findings import Report, judged
from nirhist.check.review import review
from nirhist.check.story import Story
from nirhist.config import FILE_NAME, Config, parse_config
from nirhist.errors import InputError
from nirhist.history.snapshots import Snapshots
from nirhist.history.workspace import Workspace
from nirhist.sources.trees import Tree


def check(snapshots: Snapshots, base_spec: str | None, head_spec: str | None, staged: bool) -> Report:
    workspace = snapshots.workspace
    head = _head(workspace, head_spec, staged)
    if base_spec:
        found = named_base(workspace, base_spec, head.commit, head_is_all=head_spec is not None)
    else:
        found = Base(head.commit, "") if staged else found_base(workspace.repository, head.commit)
        if head_spec and found.commit == head.commit:
            found = Base(workspace.resolve(f"{head.commit}^"), "the parent, since the head is on the main branch")
    base = Tree(workspace.repository, found.commit)
    config = _config(workspace, head, staged, head_spec)
    with snapshots:
        story = Story(workspace, net_events(snapshots, base, head, config), base.commit)
        findings, accepted = judged(review(snapshots, base, head, story, config), config, warn_unused=True)
    return Report(base.commit, head.label, findings, accepted, [f"The base is {found.why}."] * bool(found.why))


def _head(workspace: Workspace, spec: str | None, staged: bool) -> Tree:
    repository = workspace.repository
    if staged and (spec or not repository.work_tree):
        raise InputError("--staged needs a work tree, and cannot go with --head.")
    commit = workspace.resolve(spec or "HEAD")
    if spec or not repository.work_tree:
        return Tree(repository, commit)
    return (Tree.staged if staged else Tree.checked_out)(repository, commit)


def _config(workspace: Workspace, head: Tree, staged: bool, head_spec: str | None) -> Config:
    """That of the head being checked, so that an acceptance counts once it is part of the change."""
    repository = workspace.repository
    if workspace.config_path or not (staged or head_spec or not repository.work_tree):
        return workspace.config
    found = repository.find_object(f"{'' if staged else head.commit}:{FILE_NAME}")
    return parse_config(found[1], FILE_NAME) if found else Config() if staged else workspace.config
