"""The commit that a change is compared with, where no CI system names one."""

import re
from typing import NamedTuple

from nirhist.errors import NotFoundError
from nirhist.git.fetching import deepen, fetched, fetched_ref, fork_point, is_commit_id, parents_of
from nirhist.git.repository import MAIN_BRANCHES, Repository
from nirhist.queries.workspace import Workspace


class Base(NamedTuple):
    commit: str
    why: str


def is_stable_branch(name: str) -> bool:
    return bool(re.fullmatch(r"(staging/)?\d+\.\d+", name))


def parent_base(repository: Repository, head: str, why: str) -> Base:
    parents = parents_of(repository, head)
    if not parents:
        raise NotFoundError("this is the first commit, so there is no base. Name one with --base.")
    return Base(fetched(repository, parents[0]), why)


def named_base(workspace: Workspace, spec: str, head: str, head_is_all: bool) -> Base:
    """Where the head left `spec`, so that what `spec` has gained since is not taken for a removal."""
    repository = workspace.repository
    commit = _beyond_the_edge(repository, spec) or workspace.resolve(spec)
    fork = fork_point(repository, head, commit)
    if fork is None or fork == commit or (fork == head and head_is_all):
        return Base(commit, "")
    return Base(fork, f"where the change leaves {spec}")


def _beyond_the_edge(repository: Repository, spec: str) -> str | None:
    """Fetches a revision that a shallow clone was made without."""
    if not repository.shallow_commits():
        return None
    if is_commit_id(spec):
        return fetched(repository, spec)
    if repository.resolve(spec):
        return None
    ancestor = re.fullmatch(r"([^~^]+)((?:[~^]\d{0,6})+)", spec)
    if ancestor and (start := repository.resolve(ancestor[1])):
        deepen(repository, start, sum(int(count or 1) for count in re.findall(r"[~^](\d*)", ancestor[2])))
        return None
    return fetched_ref(repository, f"refs/tags/{spec}", f"refs/heads/{spec.removeprefix('origin/')}")


def local_base(repository: Repository, head: str) -> Base:
    """The nearest fork point. A branch's own copy on a remote is no base: it may hold the fault."""
    branch = (repository.ref_name("HEAD") or "").removeprefix("refs/heads/")
    targets = _targets(repository, branch)
    if targets and (fork := fork_point(repository, head, *targets.values())):
        nearest = next(name for name, tip in targets.items() if repository.merge_base(tip, fork) == fork)
        return Base(fork, f"where the branch leaves {nearest}")
    if branch in MAIN_BRANCHES and head == repository.resolve("HEAD"):
        return Base(head, f"HEAD, since {branch} has no upstream")
    if repository.shallow_commits():
        raise NotFoundError(
            "found no main branch that this one leaves. "
            "Run `git fetch --unshallow origin main:refs/remotes/origin/main`, or name the base with --base."
        )
    raise NotFoundError("found no main branch that this one leaves. Name the base with --base.")


def _targets(repository: Repository, branch: str) -> dict[str, str]:
    """The branches that this one may be meant for, with their commits."""
    names = list(MAIN_BRANCHES)
    upstream = repository.ask("rev-parse", "--abbrev-ref", "@{upstream}")
    is_long_lived = branch in MAIN_BRANCHES or is_stable_branch(branch)
    if upstream and (is_long_lived or not upstream.endswith(f"/{branch}")):
        names.insert(0, upstream)
    refs = repository.branches()
    targets = {name: refs[name] for name in names if name in refs and name != branch}
    if not targets and repository.shallow_commits():  # such a clone has one branch only
        tip = fetched_ref(repository, "refs/heads/main", "refs/heads/master")
        return {"the remote's main branch": tip} if tip else {}
    return targets
