"""Applying a patch to a tree, in memory. Hunks may have moved, and white space may be damaged."""

from collections import defaultdict
from typing import NamedTuple

from nirhist.config import FILE_NAME
from nirhist.diffs.hunks import Hunk
from nirhist.git.diffs import SOURCE_SUFFIXES
from nirhist.git.repository import Repository
from nirhist.git.trees import Tree, blob_id
from nirhist.patches.collapsed.recovery import recovered
from nirhist.patches.locating import located
from nirhist.patches.model import FileDiff, Patch, lines_of, squeezed

_ADVICE = "Name the commit that the patch was made on with --base."


class Applied(NamedTuple):
    tree: Tree
    notes: list[str]
    paths: list[str]


def source_diffs(patch: Patch) -> list[FileDiff]:
    """Other files cannot name an entry, and a clone may lack the large ones."""
    return [diff for diff in patch.files if not diff.name or diff.touches((*SOURCE_SUFFIXES, FILE_NAME))]


def applied(patch: Patch, base: Tree) -> Applied:
    edits: dict[str, bytes | None] = {}
    notes: list[str] = []
    diffs = source_diffs(patch)
    base.prefetch(diff.old_path for diff in diffs if diff.old_path)
    for diff in diffs:
        tree = base.edited(edits, base.label)
        was_named = bool(diff.name)
        diff = located(diff, tree)
        if not was_named:
            notes.append(f"The hunk at {diff.origin} names no file. {diff.name} is inferred, as the only one it fits.")
        old = tree.read(diff.old_path) if diff.old_path else b""
        if old is None:
            raise diff.origin.error(f"the patch does not apply: {base.label} has no {diff.old_path}. {_ADVICE}")
        if diff.old_path is None and tree.read(diff.name) is not None:
            raise diff.origin.error(f"the patch does not apply: {base.label} has {diff.name} already. {_ADVICE}")
        new = _patched(diff, old, tree, notes)
        if diff.old_path and not diff.copied:
            edits[diff.old_path] = None
        if diff.path:
            edits[diff.path] = new
    return Applied(base.edited(edits, f"the result of {patch.origin.file}"), notes, list(edits))


def find_blob(repository: Repository, prefix: str | None) -> bytes | None:
    """A short id can be ambiguous among all objects, and still name one blob."""
    if not prefix:
        return None
    found = repository.find_object(prefix) or repository.find_object(f"{prefix}^{{blob}}")
    return found[1] if found and blob_id(found[1], found[0]) == found[0] else None


def _patched(diff: FileDiff, old: bytes, tree: Tree, notes: list[str]) -> bytes:
    is_original = not diff.old_path or bool(diff.old_blob and blob_id(old, tree.commit).startswith(diff.old_blob))
    expected = find_blob(tree.repository, diff.blob)
    hunks = diff.hunks
    if diff.collapsed:
        original = old if is_original else find_blob(tree.repository, diff.old_blob)
        hunks, certain = recovered(diff, original or old, None if original is None else expected, tree.commit)
        if not certain:
            if diff.name.endswith(".py"):
                raise diff.origin.error(f"{diff.name} has lost its indentation, and has no blob id to confirm a guess.")
            notes.append(f"The white space of the lines added to {diff.name} is inferred.")
    lines = _with_hunks(lines_of(old), hunks, diff, tree.label, is_original, notes)
    if is_original and expected is not None:
        theirs = lines_of(expected)
        if [*map(squeezed, theirs)] == [*map(squeezed, lines)]:
            return expected
        reach = hunks[-1].new_index + hunks[-1].new_count if hunks else 0
        if [*map(squeezed, theirs[:reach])] == [*map(squeezed, lines[:reach])]:
            raise diff.origin_of(hunks[-1]).error(
                f"the diff of {diff.name} is cut short after this hunk: its blob {diff.blob} has more changes. "
                "Copy it again, or delete its `index` line if the rest is left out on purpose."
            )
    if hunks and hunks[-1].bare_end:
        return "\n".join(lines).encode()
    return "\n".join([*lines, ""]).encode()


def _with_hunks(
    lines: list[str], hunks: list[Hunk], diff: FileDiff, base: str, exact: bool, notes: list[str]
) -> list[str]:
    bare = [*map(squeezed, lines)]
    places = defaultdict(list)
    for number, text in enumerate(bare):
        places[text].append(number)
    result: list[str] = []
    copied = drift = 0
    for hunk in hunks:
        wanted = [*map(squeezed, hunk.side("-"))]
        expected = hunk.old_index + drift
        rarest = min(range(len(wanted)), key=lambda offset: len(places[wanted[offset]]), default=None)
        starts = [expected] if rarest is None else [number - rarest for number in places[wanted[rarest]]]
        by_distance = sorted((s for s in starts if copied <= s <= len(lines)), key=lambda s: abs(s - expected))
        start = next((s for s in by_distance if bare[s : s + len(wanted)] == wanted), None)
        if start is None:
            raise diff.origin_of(hunk).error(
                f"the patch does not apply: {diff.name} in {base} lacks this hunk's lines. {_ADVICE}"
            )
        if not wanted and lines and not exact:
            notes.append(f"A hunk with no context was placed in {diff.name} by its line number alone.")
        result += lines[copied:start]
        drift, copied = start - hunk.old_index, start
        for mark, text in hunk.lines:
            if mark != "-":
                result.append(text if mark == "+" else lines[copied])
            if mark != "+":
                copied += 1
    return result + lines[copied:]
