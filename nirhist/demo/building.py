"""Making a git repository out of a list of changes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from nirhist.errors import GitError
from nirhist.git.repository import complaint, require_free, run_git


class Change(NamedTuple):
    date: str
    message: str
    files: Mapping[str, str]
    """The whole text of each file that it writes."""
    branch: str = "main"
    leaves: str = "main"
    """Where a branch that is new begins."""


def build_repository(folder: str, changes: Iterable[Change]) -> None:
    """The same changes give the same commit ids, whatever the user's settings."""
    require_free(folder)
    os.makedirs(folder, exist_ok=True)
    run_unconfigured_git(folder, "init", "--initial-branch=main")
    run_unconfigured_git(folder, "fast-import", "--quiet", stdin=b"".join(import_stream(changes)))
    run_unconfigured_git(folder, "reset", "--hard")


def run_unconfigured_git(folder: str, *args: str, stdin: bytes = b"") -> bytes:
    environment = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"}
    done = run_git(*args, cwd=folder, env=environment, stdin=stdin)
    if done.returncode:
        raise GitError(f"git {args[0]} failed in {folder}: {complaint(done.stderr)}")
    return done.stdout


def import_stream(changes: Iterable[Change]) -> Iterator[bytes]:
    """For `git fast-import`."""

    def data(text: str) -> bytes:
        return b"data %d\n%s\n" % (len(text.encode()), text.encode())

    branches = {"main"}
    for date, message, files, branch, leaves in changes:
        seconds = int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp())
        yield f"commit refs/heads/{branch}\ncommitter nirhist demo <> {seconds} +0000\n".encode() + data(message)
        if branch not in branches:
            branches.add(branch)
            yield f"from refs/heads/{leaves}\n".encode()
        yield from (f"M 100644 inline {path}\n".encode() + data(text) for path, text in files.items())
