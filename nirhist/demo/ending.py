"""The demo's last chapter: a fork that does not compile, one command, and a fork that does."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nirhist.demo.api_commits import COGS, FORK_CLUTCH
from nirhist.demo.building import run_unconfigured_git
from nirhist.demo.tour import Stop
from nirhist.model import as_text

_COMPILE = f"-fsyntax-only -Werror=implicit-function-declaration -I../api {FORK_CLUTCH}"
_PORT = Stop("One command learns from the edits on `api`, and makes them here.", "port --onto api --write", exit=1)


class Scene(NamedTuple):
    about: str
    command: str
    exit: int
    output: str


def ending(repository: str) -> Iterator[Scene]:
    """In a copy, so that the demo's repository stays as it was built."""
    with TemporaryDirectory(prefix="nirhist-demo-") as folder:
        fork, header = os.path.join(folder, "fork"), Path(folder, "api", os.path.basename(COGS))
        shutil.copytree(repository, fork)
        run_unconfigured_git(fork, "switch", "api-fork")
        header.parent.mkdir()
        header.write_bytes(run_unconfigured_git(fork, "show", f"api:{COGS}"))
        yield from _compiled(fork, "The branch `api-fork` does not compile with the header of `api`.")
        yield Scene(_PORT.about, f"nirhist {_PORT.command}", _PORT.exit, as_text(_PORT.run(fork, capture=True)))
        edits = as_text(run_unconfigured_git(fork, "diff", "-U1"))
        yield Scene("The fork's own `teeth` has stayed.", "git diff -U1", 0, edits)
        yield from _compiled(fork, "Now it compiles.")


def _compiled(fork: str, about: str) -> Iterator[Scene]:
    """The demo does without, where there is no compiler."""
    if compiler := next(filter(shutil.which, ("gcc", "clang")), None):
        done = subprocess.run([compiler, *_COMPILE.split()], cwd=fork, capture_output=True)
        errors = [line for line in as_text(done.stderr).splitlines() if "error:" in line]
        yield Scene(about, f"{compiler} {_COMPILE}", done.returncode, "\n".join(errors))
