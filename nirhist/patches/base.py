"""Finding the commit that a patch was made on."""

from collections.abc import Iterator, Mapping

from nirhist.check.base import Base
from nirhist.git.globs import Listing
from nirhist.git.walk import nearest_node, nodes_from, walking
from nirhist.patches.applying import find_blob, source_diffs
from nirhist.patches.model import FileDiff, Patch
from nirhist.queries.workspace import Workspace


def bases(workspace: Workspace, patch: Patch) -> Iterator[Base]:
    """Candidates, the best attested first. HEAD is the last."""
    repository = workspace.repository
    if patch.base_commit and (commit := repository.resolve(patch.base_commit)):
        yield Base(commit, "its base-commit line")
    if patch.commit and (commit := repository.resolve(f"{patch.commit}^")):
        yield Base(commit, "the parent of the commit that it names")
    head = repository.resolve("HEAD")
    diffs = [diff for diff in source_diffs(patch) if diff.old_path and diff.old_blob]
    if head and diffs and (commit := _having_blobs(workspace, head, diffs)):
        yield Base(commit, "the blob ids of its index lines")
    yield Base(head or workspace.resolve("HEAD"), "HEAD, since nothing in it leads to a commit here")


def _count_old(files: Mapping[str, str], diffs: list[FileDiff]) -> int:
    return sum(files.get(diff.old_path or "", "").startswith(diff.old_blob or "") for diff in diffs)


def _having_blobs(workspace: Workspace, head: str, diffs: list[FileDiff]) -> str | None:
    """The latest commit that has the files as the patch expects them."""
    repository, store = workspace.repository, workspace.store
    paths = [diff.old_path or "" for diff in diffs]
    if _count_old(repository.files(head, paths), diffs) == len(diffs):
        return head
    if not repository.promisor:
        diffs = [diff for diff in diffs if find_blob(repository, diff.old_blob) is not None]
    # The database knows which commit ended a table file's blob, which saves walking back to it.
    for diff in diffs:
        for successor in store.commits_replacing(diff.old_path or "", diff.old_blob or ""):
            parent = repository.resolve(f"{successor}^")
            if parent and _count_old(repository.files(parent, paths), diffs) == len(diffs):
                return parent
    start = nearest_node(repository, head, paths) if diffs else None
    if start is None:
        return None
    best, most = None, 0
    with walking(repository, start, paths) as records:
        for node in nodes_from(start, records, Listing(repository, paths), lambda node: node.parents):
            matching = _count_old(node.first_parent_files, diffs)
            if matching > most:
                best, most = node.commit.id, matching
            if most and (matching == len(diffs) or not matching):
                break
    return repository.resolve(f"{best}^") if best else None
