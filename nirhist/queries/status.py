"""What the database holds after a crawl."""

from typing import NamedTuple

from nirhist.kinds import KINDS
from nirhist.model import Unreadable
from nirhist.queries.workspace import Workspace
from nirhist.store.reading import Store


class Problem(NamedTuple):
    commit: str
    problem: str


class Status(NamedTuple):
    database: str
    new_revisions: int
    revisions: int
    events: int
    tips: dict[str, str]
    unreadable: list[Problem]
    notes: list[str]


def unreadable_in(store: Store) -> list[Problem]:
    """A declaration can stay unreadable for years, so it is listed once. A file is listed at every revision."""
    seen: set[Unreadable] = set()
    problems = []
    for revision in store.unreadable():
        for problem in revision.unreadable:
            if problem.names is None or problem not in seen:
                seen.add(problem)
                problems.append(Problem(revision.commit.id, str(problem)))
    return problems


def status(workspace: Workspace, new_revisions: int) -> Status:
    store = workspace.store
    revisions = set(store.revision_ids().values())
    return Status(
        store.database.path,
        new_revisions,
        len(revisions),
        store.count_events(),
        {name: commit for name, (commit, _) in store.tips().items()},
        unreadable_in(store),
        [*workspace.gaps(revisions, KINDS), *_about_releases(store)],
    )


def _about_releases(store: Store) -> list[str]:
    """A span begins with the tag or stable branch that fixes its branch point."""
    if not any(span.startswith("..") for span in store.setting("after_branch_points") or ()):
        return []
    return [
        "Releases with no tag here are inferred from VERSION, so a commit just before a bump may be given one too "
        "early. `git fetch --tags` and another crawl make them exact."
    ]
