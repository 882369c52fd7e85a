"""`uses`: from a typed name to its uses at a revision, or through history."""

from __future__ import annotations

from typing import NamedTuple

from nirhist import paths
from nirhist.errors import InputError
from nirhist.git.trees import Tree
from nirhist.kinds.spellings import words_for
from nirhist.model import Table
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.pages import last_forms
from nirhist.queries.workspace import Workspace
from nirhist.scan.options import lowering_options
from nirhist.scan.timeline import Change, timeline
from nirhist.scan.uses import Use, uses_at
from nirhist.store.uses import UseIndex
from nirhist.wording import fate_and_commit


class Uses(NamedTuple):
    commit: str
    uses: list[Use]
    notes: list[str]


class UseHistory(NamedTuple):
    commit: str
    changes: list[Change]
    notes: list[str]


def uses(workspace: Workspace, name: str, at: str, kind: str | None) -> Uses:
    history = NameHistory(workspace, at)
    table = workspace.table(history.point)
    forms = last_forms(history, table, name, kind)
    entries = [entry for _, entry, _ in forms]
    notes = [f"{entry.name} was {fate_and_commit(death.event)}." for _, entry, death in forms if death]
    # What still names an entry that is gone is worth seeing too.
    table = Table.build([*table.entries(), *entries])
    tree = Tree(workspace.repository, history.point.commit)
    return Uses(tree.commit, uses_at(tree, table, {(entry.kind, entry.name) for entry in entries}), notes)


def use_history(workspace: Workspace, name: str, at: str, kind: str | None) -> UseHistory:
    history = NameHistory(workspace, at)
    keys = [key for key in history.find(name, kind) if key[0] != "index"]
    if not keys:
        raise InputError(f"{name} is an index, and only intrinsics and opcodes have a history of uses. Drop --history.")
    tree = Tree(workspace.repository, history.point.commit)
    later = _commits_indexed_after(workspace, tree.commit, history.past)
    options = lowering_options(tree, (name for kind, name in keys if kind == "opcode"))
    changes = []
    for key in keys:
        words = [*words_for(key), *(option for option, opcodes in options.items() if key[1] in opcodes)]
        changes += timeline(key, UseIndex(workspace.store).crossings(words), later)
    return UseHistory(tree.commit, changes, workspace.gaps(history.past))


def _commits_indexed_after(workspace: Workspace, commit: str, past: set[int]) -> set[str]:
    """Extends the index to `commit` if it has to."""
    repository, store = workspace.repository, workspace.store
    root = next(r.commit.id for r in store.revisions(sorted(past)[:200]) if paths.has_table(r.files))
    ends = UseIndex(store).ends()
    if ends == (root, commit):
        return set()
    from nirhist.scan.indexing import extend_index, first_parents

    if ends and ends[0] == root and repository.resolve(ends[1]) and not first_parents(repository, commit, ends[1]):
        return set(first_parents(repository, ends[1], commit))
    extend_index(repository, store, root, commit, workspace.progress)
    return set()
