"""Asking git what changed: the files, and their unified diffs."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
lazy from tempfile import TemporaryDirectory

from nirhist.diffs.hunks import all_hunks
from nirhist.diffs.paths import quoted
from nirhist.git.repository import Repository, as_lines, run_git
from nirhist.model import as_text

C_SUFFIXES = (".c", ".h", ".cl", ".inc", ".inl", ".def", ".m", ".y", ".l", ".c.in", ".h.in")
CPP_SUFFIXES = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".mm", ".yy", ".ll", ".cppm", ".ixx", ".cpp.in"),
    *(".hpp", ".hh", ".hxx", ".h++", ".H", ".ipp", ".tpp", ".tcc", ".txx"),
)
SOURCE_SUFFIXES = (*C_SUFFIXES, *CPP_SUFFIXES, ".rs", ".py")
_COMMONEST = (".py", ".cpp", ".h", ".c")
SOURCE_PATTERNS = tuple(f"*{end}" for end in (*(end for end in SOURCE_SUFFIXES if end not in _COMMONEST), *_COMMONEST))
"""git tries them on every file of a changed folder, from the last to the first."""

PLAIN = ("-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--no-renames")
# `-a` is `--text`, which GitPython takes for `--textconv` cut short.
DIFF_EACH_COMMIT = ("diff-tree", "--stdin", "--no-commit-id", *PLAIN, "-U0", "-a", "--", *SOURCE_PATTERNS)
_RAW = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|\w\d*)\0([^\0]*)\0")


class FileChange(NamedTuple):
    """Blob ids are None where the file is absent."""

    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


def parse_raw(output: str) -> list[FileChange]:
    """The regular files in the output of `--raw -z`."""
    return [
        FileChange(moved_from or path, path, old if old_mode[:2] == "10" else None, new if mode[:2] == "10" else None)
        for old_mode, mode, old, new, moved_from, path in _RAW.findall(output)
    ]


def raw_changes(repository: Repository, command: str, *args: str) -> list[FileChange]:
    """The source files that `diff-tree` or `diff-index` finds changed."""
    return parse_raw(os.fsdecode(repository.run(command, *PLAIN, "--raw", "-z", *args, "--", *SOURCE_PATTERNS)))


def contents_diff(files: Mapping[str, tuple[bytes, bytes]]) -> str:
    """The unified diff that git would give for files that are in no commit."""
    paths = list(files)
    with TemporaryDirectory() as folder:
        # Numbered, since the paths may come from a patch.
        for side, name in enumerate("ab"):
            os.mkdir(os.path.join(folder, name))
            for number, path in enumerate(paths):
                with open(os.path.join(folder, name, str(number)), "wb") as file:
                    file.write(files[path][side])
        unconfigured = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
        options = ("--no-index", "--no-prefix", "-U0", "--text")
        diff = as_text(run_git("diff", *options, "a", "b", cwd=folder, env=unconfigured).stdout)
    header = re.compile(r"^--- a/(\d+)\n\+\+\+ b/\1$", re.MULTILINE)

    def named(found: re.Match[str]) -> str:
        path = paths[int(found[1])]
        return f"--- {quoted('a/' + path)}\n+++ {quoted('b/' + path)}"

    return header.sub(named, diff)


def added_lines(repository: Repository, old: str, new: str) -> dict[str, set[int]]:
    """The numbers of the source lines that `new` has and `old` lacks. Moving a file adds none."""
    diff = repository.run("diff-tree", *PLAIN, "-M", "-U0", "--text", old, new, "--", *SOURCE_PATTERNS)
    added: dict[str, set[int]] = {}
    for hunk in all_hunks(os.fsdecode(diff)):
        if hunk.new_count:
            added.setdefault(hunk.path, set()).update(range(hunk.new_start, hunk.new_start + hunk.new_count))
    return added


def commit_diff(repository: Repository, commit: str, base: str = "") -> str:
    """The unified diff of the source files against `base` or the only parent. A merge has none of its own."""
    request = f"{commit} {base}".strip()
    prefetch_diffs(repository, [request])
    return as_text(repository.run(*DIFF_EACH_COMMIT, stdin=as_lines([request])))


def prefetch_diffs(repository: Repository, commits: Sequence[str]) -> None:
    if repository.promisor and commits:
        listing = ("diff-tree", "--stdin", *PLAIN, "--raw", "-z", "--", *SOURCE_PATTERNS)
        changes = parse_raw(as_text(repository.run(*listing, stdin=as_lines(commits))))
        repository.prefetch(blob for change in changes for blob in change[2:] if blob)
