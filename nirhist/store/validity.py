"""When stored history has to be mined afresh."""

from nirhist import paths
from nirhist.config import Config
from nirhist.git.repository import Repository
from nirhist.store.reading import Store

MINER_VERSION = 4
"""Raise it with any change that would store something else for the same commits, the index of uses included."""


def is_from_another_miner(store: Store) -> bool:
    return bool(store.setting("miner") != MINER_VERSION)


def corrections_of(config: Config) -> list[list[object]]:
    return [[fix.commit, fix.type, [*fix.old], [*fix.new], fix.reason] for fix in config.lineage]


def is_outdated(repository: Repository, store: Store, config: Config) -> bool:
    """Whether the miner has changed, the corrections were edited, or a shallow clone was deepened."""
    if is_from_another_miner(store) and not holds_more_than(repository, store):
        return True
    if store.setting("corrections") not in (None, corrections_of(config)):
        return True
    boundaries = {revision.commit.id for revision in store.boundaries()}
    return bool(boundaries) and any(map(repository.resolve, boundaries - repository.shallow_commits()))


def mined_headers(store: Store) -> list[str]:
    """Globs for the headers whose history is stored. There are none until something needs the C API."""
    return store.setting("headers") or []


def tracked(store: Store) -> list[str]:
    """The files whose commits are the stored revisions."""
    return [*paths.TRACKED, *mined_headers(store)]


def holds_more_than(repository: Repository, store: Store) -> bool:
    """Whether it has a whole history, which this shallow clone could not give back."""
    oldest = store.oldest()
    if oldest is None or oldest.boundary or not repository.shallow_commits():
        return False
    return not repository.has_any_commit([oldest.commit.id])
