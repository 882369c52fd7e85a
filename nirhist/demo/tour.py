"""The commands that the demo runs, and what it says about each."""

import os
import subprocess
import sys
from typing import NamedTuple

from nirhist.errors import NirhistError


class Stop(NamedTuple):
    about: str
    command: str
    exit: int = 0

    def run(self, repository: str, *more: str, capture: bool = False) -> bytes:
        """As a process of its own, so that the tour shows just what a user would get."""
        database = os.path.join(repository, ".git", "nirhist.db")
        nirhist = [sys.executable, "-P", "-m", "nirhist", "-C", repository, "--db", database, "--no-pager"]
        done = subprocess.run([*nirhist, *self.command.split(), *more], stdout=subprocess.PIPE if capture else None)
        if done.returncode != self.exit:
            raise NirhistError(f"`nirhist {self.command}` gave exit status {done.returncode} in the demo.")
        return done.stdout


TOUR = (
    Stop("Mine the history. A query would do this by itself.", "crawl"),
    Stop("The table, as it was in release 1.0.", "table --at 1.0"),
    Stop("One entry, in words.", "show store_widget"),
    Stop("A split, with the intrinsics that it changed.", "log KIND"),
    Stop("A rename, and why nirhist thinks so.", "log nir_intrinsic_cmask --why -n 1"),
    Stop("A removal.", "show load_sprockets"),
    Stop("Between two releases, with an input on which a changed opcode differs.", "diff 1.2 2.0 --witness"),
    Stop("CI catches a branch that lands late.", "check --base main --head late", exit=1),
    Stop("A fork gets the edits that need no judgement.", "port main..fork --onto main --diff", exit=1),
    Stop("The hand-written C API has a history too, here on the branch `api`.", "diff api-fork api --kind api"),
    Stop("A function that is gone, and the way to today's.", "show nir_cog_setup --at api"),
)
