"""`uses`: from a typed name to its uses at a revision, or through history."""

from typing import NamedTuple

from nirhist.errors import InputError
from nirhist.git.trees import Tree
from nirhist.kinds import TABLE_KINDS, Declared
from nirhist.kinds.spellings import words_for
from nirhist.model import Commit, Key, Table, key_of
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.pages import last_forms
from nirhist.scan.options import lowering_options
from nirhist.scan.timeline import UseChange, timeline
from nirhist.scan.uses import Use, in_order, uses_at
from nirhist.store.uses import UseIndex
from nirhist.wording import fate_and_commit
lazy from nirhist.scan.api_uses import api_uses


class Uses(NamedTuple):
    commit: str
    uses: list[Use]
    notes: list[str]


class UseHistory(NamedTuple):
    commit: str
    changes: list[UseChange]
    notes: list[str]


def uses(history: NameHistory, name: str, kind: str | None) -> Uses:
    workspace = history.workspace
    table = workspace.table(history.point)
    forms = last_forms(history, name, kind)
    entries = [entry for _, entry, _ in forms]
    notes = [f"{entry.name} was {fate_and_commit(death.event)}." for _, entry, death in forms if death]
    # What still names an entry that is gone is worth seeing too.
    table = Table.build([*table.entries(), *entries])
    tree = Tree(workspace.repository, history.point.commit)
    keys = {key_of(entry) for entry in entries if entry.kind in TABLE_KINDS}
    found = uses_at(tree, table, keys) if keys else []
    if declared := [entry for entry in entries if isinstance(entry, Declared)]:
        found += api_uses(tree, table, workspace.config.api_headers, declared)
    return Uses(tree.commit, in_order(found), notes)


def indexed_keys(history: NameHistory, name: str, kind: str | None) -> list[Key]:
    found = history.find(name, kind)
    keys = [key for key in found if key[0] in ("intrinsic", "opcode")]
    if not keys:
        raise InputError(
            f"only intrinsics and opcodes have a history of uses, and not the {found[0][0]} {name}. Drop --history."
        )
    return keys


def first_birth(history: NameHistory, keys: list[Key]) -> Commit | None:
    """None if one of the names is older than the history, or has yet to come."""
    births = [history.of(key)[0].birth(history.past) for key in keys]
    commits = [birth.event.commit for birth in births if birth and birth.event.commit]
    return min(commits, key=lambda commit: commit.landed) if len(commits) == len(keys) else None


def use_history(history: NameHistory, keys: list[Key], later: set[str]) -> UseHistory:
    """`later` has the indexed commits that come after the one in view."""
    workspace = history.workspace
    tree = Tree(workspace.repository, history.point.commit)
    options = lowering_options(tree, [name for kind, name in keys if kind == "opcode"])
    changes = []
    for key in keys:
        words = [*words_for(key), *(option for option, opcodes in options.items() if key[1] in opcodes)]
        changes += timeline(key, UseIndex(workspace.store).crossings(words), later)
    # Whether the index reaches further back than the birth depends on what was asked before.
    if born := first_birth(history, keys):
        changes = [change for change in changes if change.commit.landed >= born.landed]
    return UseHistory(tree.commit, changes, workspace.gaps(history.past))
