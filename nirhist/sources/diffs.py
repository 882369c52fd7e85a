"""Unified diffs of commits, as hunks."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from nirhist.model import as_text
from nirhist.sources.git import Repository, as_lines, run_git

C_SUFFIXES = (".c", ".h", ".cl", ".inc", ".inl", ".def", ".m", ".y", ".l", ".c.in", ".h.in")
CPP_SUFFIXES = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".mm", ".yy", ".ll", ".cppm", ".ixx", ".cpp.in"),
    *(".hpp", ".hh", ".hxx", ".h++", ".H", ".ipp", ".tpp", ".tcc", ".txx"),
)
SOURCE_SUFFIXES = (*C_SUFFIXES, *CPP_SUFFIXES, ".rs", ".py")
SOURCE_PATTERNS = tuple(f"*{suffix}" for suffix in SOURCE_SUFFIXES)

PLAIN = ("-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--no-renames")
_RAW = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|\w\d*)\0([^\0]*)\0")


class FileChange(NamedTuple):
    """Blob ids are None where the file is absent."""

    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


class Hunk(NamedTuple):
    path: str
    removed: list[str]
    added: list[str]
    context: list[str]


def quoted(path: str) -> str:
    """As git writes an unusual path in a diff."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'


def unquoted(path: str) -> str:
    if not re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        return path
    return os.fsdecode(codecs.decode(os.fsencode(path[1:-1]), "unicode_escape").encode("latin-1"))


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
    from tempfile import TemporaryDirectory

    paths = list(files)
    with TemporaryDirectory() as folder:
        # Numbered, since the paths may come from a patch.
        for side, name in enumerate("ab"):
            os.mkdir(os.path.join(folder, name))
            for number, path in enumerate(paths):
                with open(os.path.join(folder, name, str(number)), "wb") as file:
                    file.write(files[path][side])
        unconfigured = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
        options = ("--no-index", "--no-prefix", "-U1", "--text")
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
    for path, hunks in _sections(os.fsdecode(diff)):
        spans = (re.match(r"\S+ \+(\d+),?(\d*)", hunk) for hunk in hunks)
        lines = {int(s[1]) + offset for s in spans if s for offset in range(int(s[2] or 1))}
        if lines:
            added[path] = lines
    return added


def _sections(diff: str) -> Iterator[tuple[str, list[str]]]:
    for section in ("\n" + diff).split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ ")
        if hunks:
            name = re.findall(r'^(?:---|\+\+\+) ("?[ab]/[^\t\n]*)', header, re.MULTILINE)[-1]
            yield unquoted(name)[2:], hunks


def commit_diffs(repository: Repository, commits: Sequence[str]) -> dict[str, str]:
    """The unified diff of each commit's source files against its first parent, from one git process."""
    if not commits:
        return {}

    def diff_all(*options: str) -> str:
        batch = ("diff-tree", "--stdin", *PLAIN, "--diff-merges=first-parent", *options)
        return as_text(repository.run(*batch, "--", *SOURCE_PATTERNS, stdin=as_lines(commits)))

    if repository.promisor:
        changes = parse_raw(diff_all("--raw", "-z"))
        repository.prefetch(blob for change in changes for blob in change[2:] if blob)
    parts = re.split(r"\n([0-9a-f]{40,64})(?=\n)", "\n" + diff_all("-U1", "--text"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def hunks_mentioning(diff: str, words: Collection[str]) -> Iterator[Hunk]:
    """Parsing is slow, so only hunks that hold one of these lower-case words get that far."""
    from unidiff.patch import PatchSet

    for path, hunks in _sections(diff):
        if kept := [hunk for hunk in hunks if any(map(hunk.lower().__contains__, words))]:
            # Without its path: unidiff stumbles over quoted ones.
            text = "\n@@ ".join(["--- a\n+++ b", *kept]).replace("\r", "")
            for hunk in PatchSet(text.removesuffix("\n") + "\n")[0]:
                yield Hunk(path, *([line.value for line in hunk if line.line_type == mark] for mark in "-+ "))
