"""`clone`: a Mesa with all of its commits and trees, and only the files that get read."""

import os

lazy from git import exc

from nirhist.errors import GitError
from nirhist.git.repository import complaint, gitpython, require_free
from nirhist.model import Progress

UPSTREAM = "https://gitlab.freedesktop.org/mesa/mesa.git"


def clone(url: str | None, folder: str | None, progress: Progress) -> str:
    url = url or UPSTREAM
    folder = folder or os.path.basename(url.rstrip("/").removesuffix(".git").rstrip("/")) or "mesa"
    require_free(folder)
    progress(f"Cloning {url}")
    git = gitpython()
    try:
        git.clone("--", url, folder, filter="blob:none", no_checkout=True)
    except exc.GitError as error:
        said = getattr(error, "stderr", str(error)).strip().removeprefix("stderr: ").strip("'")
        raise GitError(f"cloning {url} failed: {complaint(said.encode())}") from None
    return folder
