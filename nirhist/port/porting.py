"""`port`: what breaks when some commits move to a newer or older Mesa."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nirhist import paths
from nirhist.check import table_rules
from nirhist.check.absent_indices import absent_indices
from nirhist.check.causes import Causes
from nirhist.check.code_rules import CodeRules, Fault
from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.findings import Finding, finding, is_ignored, judged
from nirhist.check.reordered_sources import Reordering
from nirhist.errors import InputError
from nirhist.git.diffs import added_lines
from nirhist.git.trees import Tree
from nirhist.lineage.differ import difference
from nirhist.lineage.replay import replay
from nirhist.model import Event, Key, Place, Table, changed_fields, with_fields
from nirhist.port.causes import PortCauses
from nirhist.port.edits import Edit, edit_for
from nirhist.proof.prover import Prover
from nirhist.queries.log import split_range
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Point, Workspace
from nirhist.scan.codebase import Codebase, Definition, is_core
from nirhist.scan.mentions import CALL, DEFINITION, NAME, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, search_pattern

_NOT_DEFINING = {"doc", "divergence", "divergence_rule", "builder"}

Lines = Mapping[str, set[int] | None]
"""The lines that count in each file. None: all."""


class Port(NamedTuple):
    start: str
    end: str
    onto: str
    findings: list[Finding]
    accepted: list[Finding]
    edits: list[Edit]


def port(workspace: Workspace, start: str, end: str, base: Point, onto: Point, whole_tree: bool) -> Port:
    """`base` has the table that the code was written for."""
    repository, config = workspace.repository, workspace.config
    causes = PortCauses(workspace, base, onto)
    with Snapshots(workspace) as snapshots:
        source = Codebase(tree := Tree(repository, end), snapshots.table(tree))
        own_events = list(difference(workspace.table(base), source.table))
        onto_table = workspace.table(onto)
        collisions = list(_collisions(snapshots, source, own_events, onto_table, causes))
    lines: Lines = added_lines(repository, start, end) if not whole_tree else _everything(tree, causes)
    tree.prefetch(lines)
    written = {path: _written(source.file(path), lines[path]) for path in lines if not is_ignored(path, config)}
    for path in written.keys() & set(() if whole_tree else paths.INTRINSICS):
        written[path] += _indices_in_table(source.file(path), lines[path] or set(), source.table)
    own_definitions = {
        mention.word: Definition(source.file(path), mention)
        for path, mentions in ({} if whole_tree else written).items()
        for mention in mentions
        if mention.role == DEFINITION and is_core(path)
    }
    own_files = {} if whole_tree else {path: source.file(path) for path in written}
    additions = [event for event in own_events if event.type != "remove"]
    target = Codebase(Tree(repository, onto.commit), _with(onto_table, additions), own_definitions, own_files)
    rules = CodeRules(source, target, causes)
    faults = [fault for path, mentions in written.items() for fault in rules.faults(source.file(path), mentions)]
    faults = [fault for fault in rules.confirmed(_brought_by_the_move(faults, source)) if _is_explained(fault, source)]
    faults = [_credited(fault, source, target, causes) for fault in faults]
    prover = Prover(source)
    faults += _miscompiles(written, source, target, causes, prover)
    found = [*map(rules.described, faults), *collisions, *_to_review(written, source, causes)]
    findings, accepted = judged(dict.fromkeys(found), config, warn_unused=False)
    mechanical = (fault for fault in faults if fault.instead or not causes.widened(fault.key))
    edits = sorted({edit for fault in mechanical if (edit := edit_for(fault, source, target, prover))})
    return Port(start, end, onto.commit, findings, accepted, edits)


def ends(workspace: Workspace, span: str | None, onto_spec: str, whole_tree: bool) -> tuple[str, str]:
    start, end = map(workspace.resolve, split_range(span) if span else (onto_spec, "HEAD"))
    fork = workspace.repository.merge_base(start, end)
    if fork is None:
        raise InputError(
            f"{start[:11]} and {end[:11]} share no history here. Give the commits as A..B, or deepen the clone."
        )
    if fork == end and not whole_tree:
        raise InputError(f"{span or f'{onto_spec}..HEAD'} holds no commits. Commit your work, or give a range A..B.")
    return fork, end


def _everything(tree: Tree, causes: Causes) -> Lines:
    touched = {(event.kind, name) for event in causes.events for name in (*event.old, *event.new)}
    return dict.fromkeys(tree.grep(search_pattern(touched) if len(touched) < 200 else "nir_|NIR_"))


def _written(file: SourceFile, lines: set[int] | None) -> list[Mention]:
    """The mentions on those lines, and the calls that have an argument on one."""

    def counts(mention: Mention) -> bool:
        first = file.line(mention.start)
        if lines is None or first in lines:
            return True
        call = file.call(mention) if mention.role == CALL and not lines.isdisjoint(range(first, first + 12)) else None
        return bool(call) and not lines.isdisjoint(range(first, first + 1 + (call.text.count("\n") if call else 0)))

    return [mention for mention in file.mentions if counts(mention)]


def _indices_in_table(file: SourceFile, lines: set[int], table: Table) -> Iterator[Mention]:
    """The table itself spells an index bare."""
    for word in re.finditer(r"\b[A-Z]\w+\b(?!\s*=[^=])", file.code):
        if word[0] in table.indices and file.line(word.start()) in lines:
            yield Mention(f"NIR_INTRINSIC_{word[0]}", NAME, word.start(), word[0])


def _with(table: Table, own_events: list[Event]) -> Table:
    """The target's table once the commits have landed on it."""
    landed = []
    for event in own_events:
        theirs = table.get(event.key)
        if event.type == "add":
            landed.append(event)
        elif theirs:
            landed.append(
                event._replace(after=(with_fields(theirs, **{f: new for f, (_, new) in event.fields.items()}),))
            )
    return replay(table, landed)


def _brought_by_the_move(faults: list[Fault], source: Codebase) -> list[Fault]:
    """A call that did not fit at the source either is not the target's doing."""
    at_source = CodeRules(source, source, None)
    return [
        fault
        for fault in faults
        if fault.rule == "stale-name"
        or all(f.rule != fault.rule for f in at_source.faults(fault.file, [fault.mention]))
    ]


def _is_explained(fault: Fault, source: Codebase) -> bool:
    """Other missing words are NIR's hand-written API, whose history is not followed."""
    return fault.rule != "stale-name" or fault.cause is not None or source.table.get(fault.key) is not None


def _collisions(
    snapshots: Snapshots, source: Codebase, own: list[Event], onto: Table, causes: Causes
) -> Iterator[Finding]:
    both = {e.key: (e.after[0], theirs) for e in own if e.type == "add" and (theirs := onto.get(e.key))}
    places = snapshots.places(source.tree, set(both))
    for key, (ours, theirs) in both.items():
        differing = [field for field in changed_fields(ours, theirs) if field not in _NOT_DEFINING]
        verdict = f"they differ in {', '.join(differing)}" if differing else "the definitions are the same"
        message = f"both sides add the {key[0]} {key[1]}, and {verdict}"
        yield finding("name-collision", key, places[key], message, causes.arrivals.get(key))._replace(successors=())


def _credited(fault: Fault, source: Codebase, target: Codebase, causes: PortCauses) -> Fault:
    if fault.rule != "builder-arguments" or fault.mention.role != CALL:
        return fault
    if helper := source.core_definition(fault.mention.word) or target.core_definition(fault.mention.word):
        commit = causes.helper_changed(helper)
        return fault._replace(cause=commit and Event(fault.key[0], "change", commit=commit))
    return fault._replace(cause=fault.cause and causes.narrowed(fault.key, fault.cause, breaks_calls))


def _miscompiles(
    written: Mapping[str, list[Mention]], source: Codebase, target: Codebase, causes: PortCauses, prover: Prover
) -> Iterator[Fault]:
    """What still compiles after the move, and is then wrong."""
    reorderings = [
        Reordering(causes.narrowed(event.key, event, moved_sources), target, prover)
        for event in filter(moved_sources, causes.events)
    ]
    losses = {name: event for event in causes.events if lost_indices(event) for name in event.new}
    for path, mentions in written.items():
        file = source.file(path)
        for reordering in reorderings:
            yield from reordering.faults(file, mentions)
        if any(f"nir_intrinsic_{name}" in file.text for name in losses):
            for fault in absent_indices(file, mentions, target.table, prover):
                loss = losses.get(fault.user[1]) if fault.user else None
                if loss and fault.key[1] in lost_indices(loss):
                    yield fault._replace(cause=causes.narrowed(loss.key, loss, lost_indices))


def _to_review(written: Mapping[str, list[Mention]], source: Codebase, causes: PortCauses) -> Iterator[Finding]:
    places: dict[Key | None, list[Place]] = {}
    for path, mentions in written.items():
        for mention in mentions:
            place = Place(path, source.file(path).line(mention.start))
            places.setdefault(entry_meant(mention, source.table), []).append(place)
    for event in (event for event in causes.events if event.key in places):
        for rule, key, message, _ in table_rules.quiet_changes(event, causes.events):

            def raises_it(step: Event, rule: str = rule) -> bool:
                return any(remark.rule == rule for remark in table_rules.quiet_changes(step, ()))

            cause = causes.narrowed(key, event, raises_it)
            yield from (
                finding(rule, key, place, f"{message}, last {causes.when(cause)}", cause) for place in places[key]
            )
