"""Which file of the tree a diff means. `diff -u` has whatever the two copies were called."""

from __future__ import annotations

from collections.abc import Iterator

from nirhist.patches.model import FileDiff
from nirhist.sources.trees import Tree


def located(diff: FileDiff, tree: Tree) -> FileDiff:
    old, new = diff.old_path, diff.path
    if not old or not new or not diff.hunks:
        return diff
    if diff.by_git and (old != new or tree.read(old) is not None):
        return diff
    if real := next((path for path in (*_tails(new), *_tails(old)) if tree.read(path) is not None), None):
        return diff._replace(old_path=real, path=real)
    files = [*tree.repository.files(tree.commit, ()), *tree.edits]
    if diff.hunks[0].old_start == 0:  # `diff -N` has no other mark for a new file
        tops = {path.partition("/")[0] for path in files}
        return diff._replace(old_path=None, path=next((p for p in _tails(new) if p.partition("/")[0] in tops), new))
    for tail in (*_tails(new), *_tails(old)):  # it was made inside a folder
        if len(found := {path for path in files if path.endswith(f"/{tail}")}) == 1:
            return diff._replace(old_path=min(found), path=min(found))
    return diff


def _tails(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
