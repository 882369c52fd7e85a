"""The base of a CI job: the same at any depth of clone."""

from nirhist.check.base import Base, is_stable_branch, parent_base
from nirhist.check.triggers import Trigger
from nirhist.errors import InputError, NotFoundError
from nirhist.git.fetching import deepen, fetched, fetched_ref, fork_point, parents_of
from nirhist.git.repository import Repository


def pipeline_base(repository: Repository, head: str, trigger: Trigger) -> Base:
    if trigger.tip and head not in (trigger.tip, trigger.merged_as) and not _holds(repository, head, trigger.tip):
        raise _not_the_change(trigger)
    if trigger.is_request:
        return _of_request(repository, head, trigger)
    if trigger.branch == trigger.default_branch or not trigger.default_branch:
        if trigger.before:
            return _before_the_push(repository, head, trigger.before)
        return parent_base(repository, head, "the parent, since the pipeline names no base")
    if trigger.before and is_stable_branch(trigger.branch) and _can_fetch(repository, trigger.before):
        return _before_the_push(repository, head, trigger.before)
    return _of_topic(repository, head, trigger)


def _holds(repository: Repository, head: str, commit: str) -> bool:
    if commit in parents_of(repository, head):
        return True
    return _can_fetch(repository, commit) and fork_point(repository, head, commit) == commit


def _can_fetch(repository: Repository, commit: str) -> bool:
    try:
        return bool(fetched(repository, commit))
    except NotFoundError:
        return False


def _not_the_change(trigger: Trigger) -> InputError:
    change = trigger.tip or "the request's head"
    return InputError(
        "the commit being checked is not the change that this event is about. "
        f"Check out {change} (with `ref:` in actions/checkout), or name both ends with --base and --head."
    )


def _of_request(repository: Repository, head: str, trigger: Trigger) -> Base:
    if trigger.tip in parents_of(repository, head)[1:]:
        return parent_base(repository, head, "the target of the request")
    if trigger.commit_count and head != trigger.tip:
        if head != trigger.merged_as:  # the target has moved on, with the changes of others
            raise _not_the_change(trigger)
        return _before_landing(repository, head, trigger)
    if trigger.target:
        target = fetched(repository, trigger.target)
    else:
        target = _branch_tip(repository, trigger.target_branch or trigger.default_branch)
    fork = _fork(repository, head, target)
    if fork == head:
        raise _not_the_change(trigger)
    return Base(fork, "where the request leaves its target")


def _before_landing(repository: Repository, head: str, trigger: Trigger) -> Base:
    """The event does not say whether a request was squashed or rebased. Only a rebase keeps the tip's message."""
    tip = fetched(repository, trigger.tip)
    landed, proposed = (repository.read(commit).partition(b"\n\n")[2].strip() for commit in (head, tip))
    count = trigger.commit_count if landed == proposed else 1
    deepen(repository, head, count)
    base = repository.resolve(f"{head}~{count}")
    if base is None:
        raise NotFoundError(f"the request has {count} commits, and the history has fewer. Name the base with --base.")
    return Base(base, "the target before the request was merged")


def _before_the_push(repository: Repository, head: str, before: str) -> Base:
    fork = _fork(repository, head, fetched(repository, before))
    return Base(fork, "the commit before the push" if fork == before else "the last commit that the push kept")


def _of_topic(repository: Repository, head: str, trigger: Trigger) -> Base:
    """The old tip serves only if the push added the branch's own commits to it, and none of the default branch."""
    default, before = trigger.default_branch, trigger.before
    fork = _fork(repository, head, _branch_tip(repository, default))
    if fork == head and not trigger.is_push:
        return parent_base(repository, head, f"the parent, since the commit is on {default}")
    own_commits = (repository.ask("rev-list", "--ancestry-path", f"{fork}..{head}") or "").split()
    if before != head and before in own_commits:
        return Base(before, "the commit before the push")
    return Base(fork, f"where the branch leaves {default}")


def _branch_tip(repository: Repository, branch: str) -> str:
    """The remote is asked first, since a runner that keeps its clone has old refs."""
    tip = fetched_ref(repository, f"refs/heads/{branch}")
    tip = tip or repository.resolve(f"refs/remotes/origin/{branch}") or repository.resolve(f"refs/heads/{branch}")
    if tip is None:
        raise NotFoundError(
            f"the target branch {branch} is not in this clone, and could not be fetched. "
            "Clone all branches with full depth, or name the base with --base."
        )
    return tip


def _fork(repository: Repository, head: str, target: str) -> str:
    fork = fork_point(repository, head, target)
    if fork is None:
        raise NotFoundError(f"the head has no commit in common with {target[:11]}. Name the base with --base.")
    return fork
