"""A commit, the staged files, the work tree or a patched commit, all as one kind of tree.

What is in no commit is held in memory, so nothing is ever written to the repository.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Mapping

from nirhist.errors import GitError, InputError
from nirhist.git.diffs import SOURCE_PATTERNS, SOURCE_SUFFIXES, commit_diff, contents_diff, raw_changes
from nirhist.git.globs import Listing, matches_any
from nirhist.git.repository import Repository, complaint

MAX_SOURCE_BYTES = 64 * 1024 * 1024


def blob_id(content: bytes, like: str) -> str:
    """The id that git would give, in the hash function of the object id `like`."""
    return hashlib.new("sha256" if len(like) == 64 else "sha1", b"blob %d\0" % len(content) + content).hexdigest()


class Tree:
    def __init__(
        self, repository: Repository, commit: str, edits: Mapping[str, bytes | None] = frozendict(), label: str = ""
    ) -> None:
        """`edits` has the files that differ from the commit's: their content, or None if deleted."""
        self.repository, self.commit, self.edits, self.label = repository, commit, edits, label or commit
        self._committed: dict[tuple[str, ...], dict[str, str]] = {}

    @classmethod
    def staged(cls, repository: Repository, head: str) -> Tree:
        changes = raw_changes(repository, "diff-index", "--cached", head)
        if repository.run("ls-files", "--unmerged"):
            raise InputError("some files have merge conflicts. Resolve them first.")
        edits = {change.path: repository.read(change.blob) if change.blob else None for change in changes}
        return cls(repository, head, edits, "the staged files")

    @classmethod
    def checked_out(cls, repository: Repository, head: str) -> Tree:
        assert repository.work_tree
        untracked = repository.run("ls-files", "-z", "--others", "--exclude-standard", "--", *SOURCE_PATTERNS)
        paths = [change.path for change in raw_changes(repository, "diff-index", head)]
        paths += filter(None, os.fsdecode(untracked).split("\0"))
        edits = {path: read_regular_file(os.path.join(repository.work_tree, path)) for path in paths}
        return cls(repository, head, edits, "the work tree")

    def edited(self, edits: Mapping[str, bytes | None], label: str) -> Tree:
        tree = Tree(self.repository, self.commit, {**self.edits, **edits}, label)
        tree._committed = self._committed
        return tree

    def files(self, paths: tuple[str, ...]) -> dict[str, str]:
        """The blob id of each file that is, or is under, one of `paths`."""
        if paths not in self._committed:
            self._committed[paths] = self.repository.files(self.commit, paths)
        files = dict(self._committed[paths])
        for path, content in self.edits.items():
            if content is None:
                files.pop(path, None)
            elif path in paths or path.startswith(tuple(f"{folder}/" for folder in paths)):
                files[path] = blob_id(content, self.commit)
        return files

    def files_matching(self, globs: Collection[str]) -> dict[str, str]:
        committed = Listing(self.repository, globs).files(self.commit)
        edited = {path: content for path, content in self.edits.items() if matches_any(path, globs)}
        kept = {path: blob for path, blob in committed.items() if path not in edited}
        return kept | {path: blob_id(content, self.commit) for path, content in edited.items() if content is not None}

    def read(self, path: str) -> bytes | None:
        if path in self.edits:
            return self.edits[path]
        name = f"{self.commit}:{path}"
        found = None if "\n" in path else self.repository.find_object(name)
        if found is None and (blob := self.repository.files(self.commit, [f":(literal){path}"]).get(path)):
            return self.repository.read(blob)  # it says that the clone lacks the file
        return found[1] if found else None

    def prefetch(self, paths: Iterable[str] | None = None) -> None:
        """In a partial clone, gets these source files, or all, in one round trip."""
        if self.repository.promisor:
            files = self.repository.files(self.commit, ())
            wanted = files if paths is None else files.keys() & set(paths)
            self.repository.prefetch(files[path] for path in wanted if path.endswith(SOURCE_SUFFIXES))

    def grep(self, pattern: str) -> list[str]:
        """The source files with a line that matches. The pattern has to suit Python, PCRE and POSIX."""
        self.prefetch()
        options = ("-l", "-z", "--text", "--full-name", "--no-color", "--no-recurse-submodules", "--no-textconv")
        for syntax in ("-P", "-E"):  # PCRE is three times as fast, but git can be built without it
            search = ("grep", syntax, *options, "-f", "-", self.commit, "--", *SOURCE_PATTERNS)
            done = self.repository.attempt(*search, stdin=pattern.encode())
            if done.returncode < 2:
                break
        if done.returncode > 1 or b"unable to read" in done.stderr:
            raise GitError(f"could not search {self.label}: {complaint(done.stderr)[:300]}. Run `git fsck`.")
        found = {path.partition(":")[2] for path in os.fsdecode(done.stdout).split("\0") if path}
        edited = {path for path, text in self.edits.items() if text and re.search(pattern.encode(), text)}
        return sorted(found - self.edits.keys() | {path for path in edited if path.endswith(SOURCE_SUFFIXES)})

    def changes_since(self, base: Tree) -> list[str]:
        """The source files that differ, deleted ones too."""
        committed = raw_changes(self.repository, "diff-tree", base.commit, self.commit)
        self.repository.prefetch(blob for change in committed for blob in (change.old_blob, change.blob) if blob)
        edited = {path for path in {*self.edits, *base.edits} if path.endswith(SOURCE_SUFFIXES)}
        unsure = {path for path in edited if self.read(path) != base.read(path)}
        return sorted({change.path for change in committed} - edited | unsure)

    def diff_since(self, base: Tree) -> str:
        if not self.edits and not base.edits:
            return commit_diff(self.repository, self.commit, base.commit)
        return contents_diff({p: (base.read(p) or b"", self.read(p) or b"") for p in self.changes_since(base)})


def read_regular_file(path: str) -> bytes | None:
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    if os.path.getsize(path) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than {MAX_SOURCE_BYTES >> 20} MiB. Move it, or have git ignore it.")
    with open(path, "rb") as file:
        return file.read()
