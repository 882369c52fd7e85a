"""Fetching as much history as an answer needs. No ref moves, and no commit that was visible is hidden."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from nirhist.errors import GitError, NotFoundError
from nirhist.git.repository import Repository, as_lines
from nirhist.model import as_text

# Most branches leave their target within the first. The last is git's own number for "all".
_DEPTHS = (50, 500, 5000, 2**31 - 1)
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def is_commit_id(text: str) -> bool:
    """CI systems write zeros for "none"."""
    return bool(_FULL_ID.fullmatch(text) and text.strip("0"))


def parents_of(repository: Repository, commit: str) -> list[str]:
    """From the commit's own text, since a shallow clone hides them."""
    header = as_text(repository.read(commit)).partition("\n\n")[0]
    return re.findall(r"^parent (\w+)$", header, re.MULTILINE)


def fetched(repository: Repository, commit: str) -> str:
    if not repository.has_any_commit([commit]):
        _fetch(repository, [commit], depth=1)
    return commit


def fetched_ref(repository: Repository, *refs: str) -> str | None:
    """The commit of the first of these refs that the remote has now. None too if it cannot be asked."""
    names = [name for ref in refs for name in (f"{ref}^{{}}", ref)]
    listing = repository.ask("ls-remote", "--", _remote(repository), *names) or ""
    commits = {name: commit for commit, name in map(str.split, listing.splitlines())}
    for name in names:
        if name in commits:
            return fetched(repository, commits[name])
    return None


def deepen(repository: Repository, commit: str, generations: int) -> None:
    if repository.shallow_commits():
        _fetch(repository, _edges(repository, [commit], []), depth=generations + 1)


def fork_point(repository: Repository, head: str, *targets: str) -> str | None:
    """Where the head leaves the nearest target, as a full clone would say. The commits since are fetched too.

    A shallow clone can show an older common commit and hide a nearer one. So an answer is sure only when
    every edge of the clone that either side reaches lies behind all of the head's own commits.
    """
    depths = iter(_DEPTHS)
    while True:
        forks = _merge_bases(repository, head, targets)
        if forks == [head] or not (edges := _doubtful_edges(repository, head, targets, forks)):
            return forks[0] if forks else None
        try:
            if (depth := next(depths, None)) is None:
                raise NotFoundError("the remote is shallow too, so the base is unknown. Fetch from a full clone.")
            _fetch(repository, edges, depth)
        except NotFoundError:
            if set(forks) != set(targets):
                raise
            return forks[0]  # nothing is nearer than the target itself, so only the commits between are lost


def _doubtful_edges(repository: Repository, head: str, targets: Iterable[str], forks: list[str]) -> list[str]:
    """A branch that merged its target starts further back than the fork, and the target must be known that far."""
    if not repository.shallow_commits():
        return []
    listing = as_text(repository.run("rev-list", "--parents", head, "--not", *forks, "--"))
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    starts = {parent for rest in parents.values() for parent in rest} - parents.keys()
    roots = {commit for commit, rest in parents.items() if not rest}
    behind = repository.ask("merge-base", "--octopus", "--all", *starts, *roots, *forks) or ""
    return _edges(repository, [head, *targets], behind.split() if forks else [])


def connect(repository: Repository, base: str, head: str) -> None:
    """Gets the commits between, where it can. They tell the story, but the verdict needs only the two ends."""
    if repository.shallow_commits():
        with suppress(NotFoundError):
            fork_point(repository, head, base)


def _merge_bases(repository: Repository, head: str, targets: Iterable[str]) -> list[str]:
    return (repository.ask("merge-base", "--all", head, *targets) or "").split()


def _edges(repository: Repository, tips: list[str], behind: list[str]) -> list[str]:
    """The commits with hidden parents that the tips reach, and that those in `behind` do not."""
    shallow = repository.shallow_commits()
    if not shallow:
        return []
    reached = as_text(repository.run("rev-list", *tips, "--not", *behind, "--")).split()
    return [commit for commit in reached if commit in shallow and parents_of(repository, commit)]


def _remote(repository: Repository) -> str:
    remotes = (repository.ask("remote") or "").split()
    return remotes[0] if len(remotes) == 1 else "origin"


def _fetch(repository: Repository, commits: list[str], depth: int) -> None:
    if not commits:
        return
    is_shallow = bool(repository.shallow_commits())
    limit = [f"--depth={depth}"] if is_shallow else []
    remote = _remote(repository)
    try:
        reason = repository.fetch(remote, commits, *limit)
    finally:
        repository.close()  # its reader knows only the objects that there were
        if is_shallow:
            _drop_needless_edges(repository)
    if reason:
        remedy = f"git fetch --unshallow {remote}" if is_shallow else f"git fetch {remote}"
        raise NotFoundError(
            f"this clone lacks the history that tells the base, and fetching it failed: {reason}. "
            f"Run `{remedy} {commits[0]}`, clone with full depth, or name another base with --base."
        )


def _drop_needless_edges(repository: Repository) -> None:
    """`git fetch --depth` cuts history at that depth even where the clone had more, and has no option not to."""
    edges = repository.shallow_commits()
    needless = {
        edge for edge in edges if all(repository.has_any_commit([parent]) for parent in parents_of(repository, edge))
    }
    if not needless:
        return
    path = os.path.join(repository.common_dir, "shallow")
    try:
        with open(f"{path}.lock", "xb") as lock:  # as git locks it
            remaining = repository.shallow_commits() - needless
            lock.write(as_lines(sorted(remaining)))
    except FileExistsError:
        raise GitError(f"another git holds {path}.lock. Try again when it is done.") from None
    os.replace(f"{path}.lock", path)
    if not remaining:
        os.remove(path)
