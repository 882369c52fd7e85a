"""What a change does to the table: the events of its commits, composed as `diff` composes them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from nirhist import paths
from nirhist.config import Config
from nirhist.errors import DatabaseError, NotFoundError, UnreadableError
from nirhist.git.series import Series, Step
from nirhist.git.trees import Tree
from nirhist.git.walk import commits_between
from nirhist.kinds import API_KINDS
from nirhist.lineage.composition import compose
from nirhist.lineage.differ import merged_by_itself
from nirhist.model import EMPTY_TABLE, Event, Table
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Workspace
from nirhist.scan.codebase import Codebase
from nirhist.store.reading import Store
from nirhist.store.tables import by_revision
from nirhist.store.validity import corrections_of

_Steps = list[list[Event]]
"""The events of each of some commits, oldest first."""


def net_events(snapshots: Snapshots, base: Tree, head: Tree, config: Config) -> list[Event]:
    start, end = snapshots.table(base), snapshots.table(head)
    if start == end:
        return []
    committed = Tree(head.repository, head.commit)
    undone, done = _stored_steps(snapshots.workspace, base, committed, config) or (
        list(_steps(snapshots, committed, base, config)),
        list(_steps(snapshots, base, committed, config)),
    )
    if head.edits:
        before = _table(snapshots, committed) or start
        edits, earlier = (
            Step("", partial(head.diff_since, committed)),
            partial(Series(head.repository).up_to, head.commit),
        )
        done.append(snapshots.events(before, end, edits, earlier, config.corrections_for(None)))

    last_changed = {
        (entry.kind, entry.name): event.commit
        for step in (*undone, *done)
        for event in step
        for entry in (*event.before, *event.after)
    }
    undone, done = ([[event for event in step if event.type != "change"] for step in side] for side in (undone, done))
    events = compose(start, end, reversed(undone), done)
    return snapshots.annotate([e if e.type != "change" else e._replace(commit=last_changed.get(e.key)) for e in events])


def api_events(snapshots: Snapshots, before: Codebase, after: Codebase, config: Config, message: str) -> list[Event]:
    """Those of the C API, as if the change were one commit. They only explain findings."""
    base, head = before.tree, after.tree
    edited = sorted({path for path, _ in before.headers.items() ^ after.headers.items()})
    is_committed = not base.edits and base.commit != head.commit
    commits = commits_between(base.repository, base.commit, head.commit, edited) if is_committed else []
    step = Step("\n".join([message, *(text for _, text, _ in commits)]).strip(), partial(head.diff_since, base))
    only = commits[0][0] if len(commits) == 1 and not head.edits else None
    old, new = (
        Table({**after.table.parts, **{kind: end.api.table.parts[kind] for kind in API_KINDS}})
        for end in (before, after)
    )
    events = snapshots.events(old, new, step, tuple, config.corrections_for(only and only.id))
    return [event._replace(commit=only) for event in events]


def _stored_steps(workspace: Workspace, old: Tree, new: Tree, config: Config) -> tuple[_Steps, _Steps] | None:
    """Those that only `old` has and those that only `new` has, if both ends were crawled with these corrections."""
    with suppress(DatabaseError):
        if old.edits or workspace.store.setting("corrections") != corrections_of(config):
            return None
        revisions = [revision for tree in (new, old) if (revision := workspace.stored_revision(tree.commit))]
        if len(revisions) == 2:
            theirs, ours = (workspace.graph.ancestors([revision.id]) for revision in revisions)
            return _recorded(workspace.store, ours - theirs), _recorded(workspace.store, theirs - ours)
    return None


def _recorded(store: Store, revisions: set[int]) -> _Steps:
    """Without releases, so that a report reads the same with a database and without."""
    return [
        [event._replace(commit=event.commit and event.commit._replace(release=None)) for event in events]
        for events in by_revision(store.events_in(revisions))
    ]


def _steps(snapshots: Snapshots, old: Tree, new: Tree, config: Config) -> Iterator[list[Event]]:
    """The events of each commit that `new` has and `old` lacks, oldest first."""
    repository = old.repository
    last_readable = _table(snapshots, old) or EMPTY_TABLE
    for commit, message, parent_ids in commits_between(repository, old.commit, new.commit, paths.TABLE_FILES):
        tree = Tree(repository, commit.id)
        after = _table(snapshots, tree)
        if after is None:
            continue  # as in a crawl, the next readable commit is credited
        # Where a shallow clone ends, all that is missing counts as one step.
        parents = [Tree(repository, parent) for parent in parent_ids] or [old]
        forks = [repository.merge_base(parents[0].commit, other.commit) for other in parents[1:]]
        before = merged_by_itself(
            [_table(snapshots, parent) or last_readable for parent in parents],
            [(fork and _table(snapshots, Tree(repository, fork))) or EMPTY_TABLE for fork in forks],
            after,
        )
        # What a merge brings in is the work of other commits.
        step = Step(message, partial(tree.diff_since, parents[0]) if len(parents) == 1 else str)
        earlier = partial(Series(repository).before, commit.id)
        events = snapshots.events(before, after, step, earlier, config.corrections_for(commit.id))
        yield [event._replace(commit=commit) for event in events]
        last_readable = after


def _table(snapshots: Snapshots, tree: Tree) -> Table | None:
    """Only the two ends of a change have to be readable."""
    try:
        return snapshots.table(tree)
    except UnreadableError, NotFoundError:
        return None
