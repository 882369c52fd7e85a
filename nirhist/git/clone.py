"""`clone`: a Mesa with all of its commits and trees, and only the files that get read."""

from __future__ import annotations

import os

from nirhist.errors import GitError
from nirhist.git.repository import complaint, require_free, run_git
from nirhist.model import Progress

UPSTREAM = "https://gitlab.freedesktop.org/mesa/mesa.git"


def clone(url: str | None, folder: str | None, progress: Progress) -> str:
    url = url or UPSTREAM
    folder = folder or os.path.basename(url.rstrip("/").removesuffix(".git").rstrip("/")) or "mesa"
    require_free(folder)
    progress(f"Cloning {url}")
    done = run_git("clone", "--filter=blob:none", "--no-checkout", "--", url, folder)
    if done.returncode:
        raise GitError(f"cloning {url} failed: {complaint(done.stderr)}")
    return folder
