"""Where a repository's database is, if the user names none."""

import os
lazy from hashlib import sha256

from nirhist.config import config_in
from nirhist.errors import InputError
from nirhist.git.repository import Repository


def default_database(repository: Repository) -> str:
    cache = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(cache):  # the XDG specification has a relative path ignored
        cache = os.path.expanduser("~/.cache")
    name = os.path.basename(repository.common_dir.removesuffix(".git").rstrip(os.sep))
    owner = repository.git_dir if _has_own_corrections(repository) else repository.common_dir
    digest = sha256(os.fsencode(owner)).hexdigest()[:12]
    return os.path.join(cache, "nirhist", f"{name}-{digest}.db")


def _has_own_corrections(repository: Repository) -> bool:
    """Work trees that differ in them would take turns to mine one file afresh."""
    if not repository.is_linked_work_tree:
        return False
    parent, name = os.path.split(repository.common_dir)
    main_work_tree = parent if name == ".git" else None
    try:
        return config_in(repository.work_tree).lineage != config_in(main_work_tree).lineage
    except InputError:  # whatever needs that configuration reports it
        return True
