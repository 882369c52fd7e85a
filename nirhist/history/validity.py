"""When stored history has to be mined afresh."""

from __future__ import annotations

from nirhist.config import Config
from nirhist.sources.git import Repository
from nirhist.store.reading import Store


def corrections_of(config: Config) -> list[list[object]]:
    return [[fix.commit, fix.type, [*fix.old], [*fix.new], fix.reason] for fix in config.lineage]


def is_outdated(repository: Repository, store: Store, config: Config) -> bool:
    """Whether the corrections were edited, or a shallow clone was deepened."""
    if store.setting("corrections") not in (None, corrections_of(config)):
        return True
    boundaries = {revision.commit.id for revision in store.boundaries()}
    return bool(boundaries) and any(map(repository.resolve, boundaries - repository.shallow_commits()))
