"""Finding the commit that a change is to be compared with."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from nirhist.errors import InputError, NotFoundError
from nirhist.history.workspace import Workspace
from nirhist.model import as_text
from nirhist.sources.git import Repository, complaint

_MAIN_LINES = ("upstream/HEAD", "upstream/main", "origin/HEAD", "origin/main", "origin/master", "main", "master")
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_DEEPENINGS = (50, 500, 5000)


class Base(NamedTuple):
    commit: str
    why: str


def named_base(workspace: Workspace, spec: str, head: str, head_is_all: bool) -> Base:
    """Where the head left `spec`, so that what `spec` has gained since is not taken for a removal."""
    repository = workspace.repository
    commit = _fetched(repository, spec) if _FULL_ID.fullmatch(spec) and repository.shallow_commits() else None
    commit = commit or workspace.resolve(spec)
    fork = repository.merge_base(commit, head)
    if fork in (None, commit) or (fork == head and head_is_all):
        return Base(commit, "")
    return Base(fork or commit, f"where the change leaves {spec}")


def found_base(repository: Repository, head: str, environment: Mapping[str, str] = os.environ) -> Base:
    if environment.get("GITLAB_CI"):
        return _on_gitlab(repository, head, environment)
    if environment.get("GITHUB_ACTIONS"):
        return _on_github(repository, head, environment)
    return _local(repository, head)


def _is_commit(text: str | None) -> bool:
    return bool(text and _FULL_ID.fullmatch(text) and text.strip("0"))


def _on_gitlab(repository: Repository, head: str, environment: Mapping[str, str]) -> Base:
    # The first is set only where the pipeline runs on the result of the merge.
    for name in ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        if _is_commit(environment.get(name)):
            return Base(_fetched(repository, environment[name]), name)
    before = environment.get("CI_COMMIT_BEFORE_SHA")
    branches = environment.get("CI_COMMIT_REF_NAME"), environment.get("CI_DEFAULT_BRANCH")
    return _of_push(repository, head, before, *branches)


def _on_github(repository: Repository, head: str, environment: Mapping[str, str]) -> Base:
    try:
        with open(environment.get("GITHUB_EVENT_PATH", ""), "rb") as file:
            event = json.load(file)
        request, queue = event.get("pull_request"), event.get("merge_group")
        target, tip = (request["base"]["sha"], request["head"]["sha"]) if request else (None, None)
        queued, default = (queue or {}).get("base_sha"), event.get("repository", {}).get("default_branch")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the event at GITHUB_EVENT_PATH ({error}). Name the base with --base.") from None
    parents = _parents(repository, head)
    if tip in parents[1:]:
        return Base(_fetched(repository, parents[0]), "the target of the pull request")
    if target and _is_commit(target):
        return Base(_fork_point(repository, head, target), "where the pull request leaves its target")
    if queued and _is_commit(queued):
        return Base(_fetched(repository, queued), "the base of the merge queue")
    return _of_push(repository, head, event.get("before"), environment.get("GITHUB_REF_NAME"), default)


def _of_push(repository: Repository, head: str, before: str | None, branch: str | None, default: str | None) -> Base:
    if before and _is_commit(before):
        before = _fetched(repository, before)
        return Base(repository.merge_base(before, head) or before, "the commit before the push")
    if default and branch != default:
        return Base(_fork_point(repository, head, f"refs/heads/{default}"), f"where the branch leaves {default}")
    if parents := _parents(repository, head):
        return Base(_fetched(repository, parents[0]), "the parent, since the pipeline names no base")
    raise NotFoundError("this is the first commit, so there is no base. Name one with --base.")


def _parents(repository: Repository, commit: str) -> list[str]:
    """From the commit's own text, since a shallow clone hides them."""
    header = as_text(repository.read(commit)).partition("\n\n")[0]
    return re.findall(r"^parent (\w+)$", header, re.MULTILINE)


def _fetch(repository: Repository, depth: int, *wanted: str) -> None:
    command = ["fetch", "--no-tags", *[f"--depth={depth}"] * bool(repository.shallow_commits()), "origin", *wanted]
    done = repository.attempt(*command)
    repository.close()  # its reader knows only the objects that there were
    if done.returncode:
        raise NotFoundError(
            f"the base is not in this clone, and fetching it failed: {complaint(done.stderr)}. "
            f"Run `git {' '.join(command)}`, or name another base with --base."
        )


def _fetched(repository: Repository, commit: str) -> str:
    if not repository.resolve(commit):
        _fetch(repository, 1, commit)
    return commit


def _fork_point(repository: Repository, head: str, target: str) -> str:
    at_hand = repository.resolve(target.replace("refs/heads/", "refs/remotes/origin/"))
    if at_hand and (fork := repository.merge_base(at_hand, head)):
        return fork
    for depth in _DEEPENINGS:
        _fetch(repository, depth, target, head)
        if fork := repository.merge_base("FETCH_HEAD", head):
            return fork
    raise NotFoundError(f"found no commit in common with {target}. Run `git fetch --unshallow`, or use --base.")


def _local(repository: Repository, head: str) -> Base:
    """The nearest fork point. A branch's own copy on a remote is no base: it may hold the fault."""
    branch = (repository.ref_name("HEAD") or "").removeprefix("refs/heads/")
    upstream = repository.ask("rev-parse", "--abbrev-ref", "@{upstream}")
    long_lived = branch in _MAIN_LINES or re.fullmatch(r"(staging/)?\d+\.\d+", branch)
    tracked = [upstream] if upstream and (long_lived or not upstream.endswith(f"/{branch}")) else []
    refs = {re.sub(r"refs/\w+/", "", name): commit for name, commit in repository.refs().items()}
    names = [name for name in (*tracked, *_MAIN_LINES) if name in refs and name != branch]
    forks = {fork: name for name in reversed(names) if (fork := repository.merge_base(refs[name], head))}
    if forks:
        nearest = as_text(repository.run("merge-base", "--independent", *forks)).split()[0]
        return Base(nearest, f"where the branch leaves {forks[nearest]}")
    if branch in _MAIN_LINES and head == repository.resolve("HEAD"):
        return Base(head, f"HEAD, since {branch} has no upstream")
    deepen = "Run `git fetch --unshallow origin main`, or name" if repository.shallow_commits() else "Name"
    raise NotFoundError(f"found no main branch that this one leaves. {deepen} the base with --base.")
