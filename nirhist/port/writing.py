"""Showing edits as a patch, and making them in the work tree."""

import io
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from difflib import diff_bytes, unified_diff
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from nirhist.diffs.paths import quoted
from nirhist.errors import InputError
from nirhist.git.diffs import raw_changes
from nirhist.git.repository import Repository
from nirhist.git.trees import Tree, read_regular_file
from nirhist.port.edits import Edit


def _by_path(edits: Sequence[Edit]) -> Iterator[tuple[str, list[Edit]]]:
    return ((path, list(group)) for path, group in groupby(sorted(edits), lambda edit: edit.path))


def _edited(content: bytes, edits: Sequence[Edit]) -> bytes:
    """`content` may have other line ends than the commit that the edits were made for."""
    starts = [0, *(found.end() for found in re.finditer(b"\n", content))]
    pieces: list[bytes] = []
    copied = 0
    for _, line, column, *sides in sorted(edits):
        start = starts[line - 1] + column
        old, new = map(os.fsencode, sides)
        if not content.startswith(old, start):
            line_end = b"\n" if b"\r\n" in old else b"\r\n"
            old, new = (re.sub(rb"\r?\n", line_end, side) for side in (old, new))
        if not content.startswith(old, start):
            raise InputError(f"{edits[0].path} mixes line ends, so nothing was written. Use --diff instead.")
        pieces += content[copied:start], new
        copied = start + len(old)
    return b"".join(pieces) + content[copied:]


def as_patch(repository: Repository, end: str, edits: Sequence[Edit]) -> bytes:
    """One that `git apply` takes."""
    lines: list[bytes] = []
    for path, in_file in _by_path(edits):
        old = Tree(repository, end).read(path) or b""
        was, now = (io.BytesIO(text).readlines() for text in (old, _edited(old, in_file)))
        lines += diff_bytes(unified_diff, was, now, _quoted(f"a/{path}"), _quoted(f"b/{path}"))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _quoted(path: str) -> bytes:
    """As git spells a path in a diff."""
    return os.fsencode(path if re.fullmatch(r'[^\x00-\x20"\\]*', path) else quoted(path))


def write(repository: Repository, end: str, edits: Sequence[Edit]) -> list[str]:
    """Gives the files that changed. If one cannot be written safely, none is."""
    if not repository.work_tree:
        raise InputError("--write needs a work tree, and this repository is bare. Use --diff instead.")
    source, head = Tree(repository, end), Tree(repository, "HEAD")
    staged = {change.path for change in raw_changes(repository, "diff-index", "--cached", "HEAD")}
    planned = {}
    for path, in_file in _by_path(edits):
        place = os.path.join(repository.work_tree, path)
        found, original = read_regular_file(place), source.read(path) or b""
        if _same(found, _edited(original, in_file)):
            continue
        if not _same(head.read(path), original):
            raise InputError(f"{path} at HEAD is not as in {end[:11]}. Check that commit out, or use --diff.")
        if found is None or path in staged or not _same(found, original) or os.path.realpath(place) != place:
            raise InputError(f"{path} has uncommitted changes, so nothing was written. Commit or stash them.")
        planned[path] = place, _edited(found, in_file)
    _replace_all(dict(planned.values()))
    return list(planned)


def _replace_all(contents: Mapping[str, bytes]) -> None:
    """Every draft is written before any file is replaced, and the old files are kept until all are."""
    with ExitStack() as drafts, ExitStack() as undo:
        try:
            folders = {
                place: drafts.enter_context(TemporaryDirectory(prefix=".nirhist-", dir=os.path.dirname(place)))
                for place in contents
            }
            for place, folder in folders.items():
                Path(folder, "new").write_bytes(contents[place])
                shutil.copymode(place, Path(folder, "new"))
                shutil.copy2(place, Path(folder, "old"))
            for place, folder in folders.items():
                os.replace(Path(folder, "new"), place)
                undo.callback(os.replace, Path(folder, "old"), place)
        except OSError as error:
            raise InputError(f"cannot write the edits, so nothing was changed: {error}. Use --diff instead.") from None
        undo.pop_all()


def _same(checked_out: bytes | None, committed: bytes) -> bool:
    """git may check a file out with other line ends."""
    return checked_out is not None and checked_out.replace(b"\r\n", b"\n") == committed.replace(b"\r\n", b"\n")
