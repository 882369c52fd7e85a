"""Which file of the tree a diff means. `diff -u` has whatever the copies were called, and a paste may have no name."""

import re
from collections.abc import Iterator

from nirhist.git.trees import Tree
from nirhist.patches.model import NAME_THE_FILE, FileDiff, lines_of, squeezed

_WORDS_SEARCHED = 20  # enough to be rare, and few enough for any regex engine


def located(diff: FileDiff, tree: Tree) -> FileDiff:
    old, new = diff.old_path, diff.path
    if new == "":
        path = _only_fit(diff, tree)
        return diff._replace(old_path=path, path=path)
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


def _only_fit(diff: FileDiff, tree: Tree) -> str:
    """The one source file that has the old lines of all the hunks."""
    sides = [hunk.side("-") for hunk in diff.hunks]
    words_by_line = (re.findall(r"\w+", line, re.ASCII) for side in sides for line in side)
    words = max(words_by_line, key=lambda words: len("".join(words)), default=[])
    if not words:
        raise diff.origin.error(f"this hunk names no file, and has no context to find one by. {NAME_THE_FILE}")
    wanted = [_as_block(side) for side in sides if side]
    fitting = []
    for path in tree.grep("[^A-Za-z0-9_]+".join(words[:_WORDS_SEARCHED])):
        content = _as_block(lines_of(tree.read(path) or b""))
        if all(block in content for block in wanted):
            fitting.append(path)
    if not fitting:
        raise diff.origin.error(
            f"this hunk names no file, and no source file of {tree.label} has its lines. {NAME_THE_FILE}"
        )
    if len(fitting) > 1:
        raise diff.origin.error(
            f"this hunk names no file, and fits {len(fitting)}, such as {fitting[0]} and {fitting[1]}. {NAME_THE_FILE}"
        )
    return fitting[0]


def _as_block(lines: list[str]) -> str:
    return "\n".join(["", *map(squeezed, lines), ""])


def _tails(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
