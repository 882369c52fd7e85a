"""A git repository, read through plumbing so that no user setting changes what is parsed."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from typing import IO, Any

from nirhist.errors import FetchError, GitError, InputError, NoRepositoryError
from nirhist.git.objects import Object, next_object, widen
from nirhist.model import as_text

MAIN_BRANCHES = ("upstream/main", "upstream/HEAD", "origin/main", "origin/HEAD", "origin/master", "main", "master")
"""What a clone may call Mesa's main line, the likeliest first."""

_SETTINGS = (
    "core.quotePath=false",
    "core.warnAmbiguousRefs=false",
    "core.deltaBaseCacheLimit=96m",
    "core.packedGitLimit=128m",
    "core.packedGitWindowSize=1m",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "gc.auto=0",
    "maintenance.auto=false",
)
_NEUTRAL_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_DIFF_OPTS": "",
    "GIT_FLUSH": "1",
    # Grafts and replacements come and go, and stored history would keep their shape.
    "GIT_GRAFT_FILE": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    **{f"GIT_{mode}_PATHSPECS": "0" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}
# A hook inherits these, and they would win over the folder that the user named.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


_NO_GIT = "git was not found. Install it, or add it to PATH."


def gitpython(folder: str | None = None) -> Any:
    """GitPython's command interface. Its `Repo` wants git 2.52, and has failed on SHA-256 and reftable clones."""
    try:
        from git import Git
    except ImportError:  # it looks for git as it is imported
        raise GitError(_NO_GIT) from None
    return Git(folder)


def run_git(
    *args: str, cwd: str | None = None, env: dict[str, str] | None = None, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """One short call. It avoids GitPython, whose import costs more than a query may take."""
    try:
        return subprocess.run(["git", *args], cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise GitError(_NO_GIT) from None


def complaint(stderr: bytes) -> str:
    return " ".join(as_text(stderr).replace("fatal: ", "").split()) or "no reason given"


def require_free(folder: str) -> None:
    """For a repository that is about to be made."""
    if os.path.exists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise InputError(f"{folder} is in the way. Name a new or empty folder.")


def as_lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def _index_file(git_dir: str, work_tree: str | None) -> str:
    """`git commit -a` and other tools hand a hook a temporary index, which is then what "staged" means."""
    own = os.path.join(git_dir, "index")
    inherited = os.environ.get("GIT_INDEX_FILE")
    if not inherited:
        return own
    around = os.fsdecode(run_git("rev-parse", "--absolute-git-dir").stdout).removesuffix("\n")
    is_hook_of_another = bool(around) and os.path.realpath(around) != git_dir
    if is_hook_of_another and os.path.dirname(os.path.realpath(inherited)) != git_dir:
        return own
    return os.path.join(work_tree or git_dir, inherited)


class Repository:
    def __init__(self, git_dir: str, common_dir: str, objects: str, work_tree: str | None, index: str) -> None:
        self.git_dir, self.common_dir, self.objects, self.work_tree = git_dir, common_dir, objects, work_tree
        self.folder = work_tree or git_dir
        self.environment = {
            **_NEUTRAL_ENVIRONMENT,
            "GIT_DIR": git_dir,
            "GIT_COMMON_DIR": common_dir,
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_INDEX_FILE": index,
            **({"GIT_WORK_TREE": work_tree} if work_tree else {}),
        }
        self._reader: Any = None

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> Repository:
        """The repository at `path`, or around the current folder."""
        folder = os.path.abspath(path or ".")
        if not os.path.isdir(folder):
            raise NoRepositoryError(f"{folder} is not a folder. Give -C the path of a Mesa clone.")
        env = {k: v for k, v in os.environ.items() if path is None or k not in _LOCATING_VARIABLES}
        questions = ("--absolute-git-dir", "--git-common-dir", "--git-path", "objects", "--show-toplevel")
        done = run_git("rev-parse", *questions, cwd=folder, env=env | _NEUTRAL_ENVIRONMENT)
        # A bare repository answers the first three and then fails.
        answers = [os.path.realpath(os.path.join(folder, os.fsdecode(x))) for x in done.stdout.splitlines()]
        if len(answers) >= 3:
            git_dir, work_tree = answers[0], answers[3] if answers[3:] else None
            return cls(git_dir, answers[1], answers[2], work_tree, _index_file(git_dir, work_tree))
        if b"not a git repository" not in done.stderr:
            raise GitError(f"git cannot open {folder}: {complaint(done.stderr)}")
        raise NoRepositoryError(
            f"{folder} is not in a git repository. Name a Mesa clone with -C, or get one with `nirhist clone`."
        )

    @staticmethod
    def _arguments(args: Iterable[str]) -> list[str]:
        return [*(word for setting in _SETTINGS for word in ("-c", setting)), *args]

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        env = {**os.environ, **self.environment}
        return run_git(*self._arguments(args), cwd=self.folder, env=env, stdin=stdin)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise GitError(f"git {args[0]} failed: {complaint(done.stderr)}")
        return done.stdout

    def ask(self, *args: str) -> str | None:
        """git's short answer, or None if it has none."""
        done = self.attempt(*args)
        return None if done.returncode else as_text(done.stdout).strip() or None

    @cached_property
    def _git(self) -> Any:
        git = gitpython(self.folder)
        git.update_environment(**self.environment)
        return git

    def _start(self, *args: str, stdin: IO[bytes] | int | None) -> Any:
        """GitPython's handle, which stops the process once it is dropped."""
        return self._git.execute(["git", *self._arguments(args)], istream=stdin, as_process=True)

    def fetch(self, remote: str, objects: Iterable[str], *options: str, settings: Iterable[str] = ()) -> str | None:
        """Gets objects, and moves no ref. Gives git's complaint if it fails."""
        fetch = ("fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin", *options)
        handle = self._start(*settings, *fetch, "--", remote, stdin=subprocess.PIPE)
        _, said = handle.communicate(as_lines(objects))
        return complaint(said) if handle.returncode else None

    @contextmanager
    def stream(self, *args: str, stdin: IO[bytes] | int | None = None) -> Iterator[subprocess.Popen[bytes]]:
        """A running git, for batches. Leaving early stops it; a failure of its own is raised."""
        handle = self._start(*args, stdin=stdin)
        process = handle.proc
        with process:
            try:
                yield process
            finally:
                ended_by_itself = process.poll() is not None
                process.kill()
            if process.wait() < 0 and ended_by_itself:
                raise GitError(f"git {args[0]} was killed by signal {-process.returncode}. Try again.")
            if process.returncode > 0:
                raise GitError(f"git {args[0]} failed: {complaint(process.stderr.read())}")

    def resolve(self, revision: str) -> str | None:
        """The full id of the commit that git takes `revision` to mean."""
        # In `:/text` a suffix would be read as part of the text.
        peeled = revision if revision.startswith(":/") else f"{revision}^{{commit}}"
        found = self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", peeled)
        return found if found and found.isalnum() else None

    def merge_base(self, one: str, other: str) -> str | None:
        return self.ask("merge-base", one, other)

    def is_ancestor(self, commit: str, of: str) -> bool:
        """A commit is one of its own."""
        return commit == of or self.attempt("merge-base", "--is-ancestor", commit, of).returncode == 0

    def ref_name(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision)

    @property
    def is_linked_work_tree(self) -> bool:
        return self.git_dir != self.common_dir

    @property
    def head_name(self) -> str:
        """What git calls this work tree's HEAD, from any work tree."""
        if self.is_linked_work_tree:
            return f"worktrees/{os.path.basename(self.git_dir)}/HEAD"
        return "main-worktree/HEAD"

    def refs(self) -> dict[str, str]:
        """Every ref, with tags peeled to their commits."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)")
        return {words[0]: words[-1] for words in map(str.split, as_text(listing).splitlines())}

    def branches(self) -> dict[str, str]:
        """Every ref by its short name, so tags too."""
        return {name.split("/", 2)[-1]: commit for name, commit in self.refs().items()}

    def files(self, tree: str, paths: Iterable[str]) -> dict[str, str]:
        """The blob id of each of `paths` that exists in a commit or tree."""
        listing = as_text(self.run("ls-tree", "-r", "-z", "--full-tree", tree, "--", *paths))
        rows = (row.split(None, 3) for row in listing.split("\0") if row)
        return {path: blob for _, type_, blob, path in rows if type_ == "blob"}

    def contents(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Those of a few files that a commit has. A query cannot wait for `find_object` to import GitPython."""
        batch = BytesIO(self.run("cat-file", "--batch", stdin=as_lines(f"{commit}:{path}" for path in paths)))
        return {path: found[1] for path in paths if (found := next_object(batch))}

    def find_object(self, name: str) -> Object | None:
        if self._reader is None:
            self._reader = self._start("cat-file", "--batch", stdin=subprocess.PIPE)
            widen(self._reader.stdout)
        reader = self._reader
        try:
            reader.stdin.write(os.fsencode(f"{name}\n"))
            reader.stdin.flush()
            return next_object(reader.stdout)
        except EOFError, BrokenPipeError:
            self._reader = None
            raise GitError(f"git could not read {name}: {complaint(reader.communicate()[1])}") from None

    def read(self, name: str) -> bytes:
        found = self.find_object(name)
        if found is None:
            raise GitError(f"the repository lacks the object {name}. Run `git fetch`, or `git fsck`.")
        return found[1]

    def shallow_commits(self) -> set[str]:
        path = os.path.join(self.common_dir, "shallow")
        if not os.path.exists(path):
            return set()
        with open(path) as listing:
            return set(listing.read().split())

    @cached_property
    def promisor(self) -> str | None:
        """The remote that supplies missing objects, if this is a partial clone."""
        marked = self.ask("config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$") or ""
        for line in marked.splitlines():
            if line.endswith(".promisor true"):
                return line.removeprefix("remote.").removesuffix(".promisor true")
        return self.ask("config", "extensions.partialClone")

    def present(self, objects: Iterable[str]) -> set[str]:
        """Those of these blobs that are at hand, found without fetching any."""
        options = ("--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
        return set(as_text(self.run("rev-list", *options, stdin=as_lines(objects))).split())

    def has_any_commit(self, commits: Iterable[str]) -> bool:
        options = ("--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin")
        return bool(self.run("rev-list", *options, stdin=as_lines(commits)))

    def prefetch(self, blobs: Iterable[str]) -> None:
        """In a partial clone, get the missing blobs in one round trip instead of one each."""
        if not self.promisor:
            return
        wanted = set(blobs)
        if missing := wanted - self.present(wanted):
            unnegotiated = ("-c", "fetch.negotiationAlgorithm=noop")
            if reason := self.fetch(self.promisor, sorted(missing), "--filter=blob:none", settings=unnegotiated):
                raise FetchError(
                    f"this partial clone lacks {len(missing)} files, and fetching them from "
                    f"{self.promisor} failed: {reason}"
                )

    def close(self) -> None:
        if self._reader is not None:
            self._reader.communicate()
            self._reader = None
