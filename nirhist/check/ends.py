"""The two ends of a check, from the options, pre-commit's variables, a CI event or the branch."""

from collections.abc import Mapping
from typing import NamedTuple

from nirhist import paths
from nirhist.check.base import Base, local_base, named_base, parent_base
from nirhist.check.merging import merged_commits
from nirhist.check.pipeline import pipeline_base
from nirhist.check.triggers import read_trigger
from nirhist.config import FILE_NAME, Config, parse_config
from nirhist.errors import InputError
from nirhist.git.fetching import connect
from nirhist.git.repository import Repository
from nirhist.git.trees import Tree
from nirhist.queries.workspace import Workspace


class Ends(NamedTuple):
    base: Tree
    head: Tree
    config: Config
    why: str = ""
    merged: tuple[str, ...] = ()
    """The other parents, if the head is a merge that is being committed."""


def find_ends(
    workspace: Workspace, base_spec: str | None, head_spec: str | None, staged: bool, environment: Mapping[str, str]
) -> Ends:
    repository = workspace.repository
    if staged and (head_spec or not repository.work_tree):
        raise InputError("--staged needs a work tree, and cannot go with --head.")
    if staged and not base_spec:
        return _in_the_hook(workspace, environment)
    commit = workspace.resolve(head_spec or "HEAD")
    if base_spec:
        base = named_base(workspace, base_spec, commit, head_is_all=head_spec is not None)
    else:
        base = _found_base(repository, commit, environment)
        if head_spec and base.commit == commit:
            base = parent_base(repository, commit, "the parent, since the head is on the main branch")
    if staged:
        return _ends(workspace, base, Tree.staged(repository, commit), _config(workspace, ""))
    if head_spec or not repository.work_tree:
        return _ends(workspace, base, Tree(repository, commit), _config(workspace, commit))
    return _ends(workspace, base, Tree.checked_out(repository, commit), workspace.config)


def _ends(workspace: Workspace, base: Base, head: Tree, config: Config) -> Ends:
    connect(workspace.repository, base.commit, head.commit)
    return Ends(Tree(workspace.repository, base.commit), head, config, base.why)


def _found_base(repository: Repository, head: str, environment: Mapping[str, str]) -> Base:
    trigger = read_trigger(environment)
    return pipeline_base(repository, head, trigger) if trigger else local_base(repository, head)


def _in_the_hook(workspace: Workspace, environment: Mapping[str, str]) -> Ends:
    repository = workspace.repository
    start, end = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_TO_REF")
    if start and end:
        commit = workspace.resolve(end)
        base = named_base(workspace, start, commit, head_is_all=False)
        return _ends(workspace, base, Tree(repository, commit), _config(workspace, commit))
    config = _config(workspace, "")
    current = repository.resolve("HEAD")
    if current is None:
        return _of_first_commit(repository, config)
    head = Tree.staged(repository, current)
    merged = tuple(merged_commits(repository, environment))
    # pre-commit does not tell a hook of --all-files. But git names the index to the hooks of a commit.
    is_run_by_hand = bool(environment.get("PRE_COMMIT")) and "GIT_INDEX_FILE" not in environment
    if merged or not is_run_by_hand:
        return Ends(Tree(repository, current), head, config, merged=merged)
    if head.edits:
        return _ends(workspace, _found_base(repository, current, environment), head, config)
    return find_ends(workspace, None, None, False, environment)


def _of_first_commit(repository: Repository, config: Config) -> Ends:
    """All of the code is new, and is judged by the table that comes with it."""
    nothing = repository.run("hash-object", "-t", "tree", "--stdin").decode().strip()
    head = Tree.staged(repository, nothing)
    table = {path: content for path, content in head.edits.items() if path in paths.TABLE_FILES}
    return Ends(Tree(repository, nothing, table), head, config, "empty, since this is the first commit")


def _config(workspace: Workspace, commit: str) -> Config:
    """That of a commit, or of the index if it is empty, so that an acceptance counts once it is in the change."""
    if workspace.config_path:
        return workspace.config
    found = workspace.repository.find_object(f"{commit}:{FILE_NAME}")
    return parse_config(found[1], FILE_NAME) if found else Config()
