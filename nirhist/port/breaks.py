"""What fails to compile after a move, or compiles and is then wrong."""

from __future__ import annotations

from collections.abc import Iterator

from nirhist.check.absent_indices import absent_indices
from nirhist.check.code_rules import CodeRules
from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.faults import Fault
from nirhist.check.findings import Finding, finding
from nirhist.check.reordered_sources import Reordering
from nirhist.model import Event, changed_fields
from nirhist.port.move import Move
from nirhist.proof.prover import Prover
from nirhist.queries.snapshots import Snapshots
from nirhist.scan.mentions import CALL
from nirhist.scan.prefixes import INTRINSIC

_NOT_DEFINING = {"doc", "divergence", "divergence_rule", "builder"}


def compile_errors(move: Move, rules: CodeRules) -> list[Fault]:
    at_source = CodeRules(move.source, move.source, None)

    def is_brought_by_the_move(fault: Fault) -> bool:
        """A call that did not fit at the source either is not the target's doing."""
        rules_broken_before = {earlier.rule for earlier in at_source.faults(fault.file, [fault.mention])}
        return fault.rule == "stale-name" or fault.rule not in rules_broken_before

    def is_about_the_tables(fault: Fault) -> bool:
        return fault.rule != "stale-name" or bool(fault.cause or move.source.table.get(fault.key))

    suspected = (fault for file, mentions in move.written.items() for fault in rules.faults(file, mentions))
    confirmed = rules.confirmed(list(filter(is_brought_by_the_move, suspected)))
    return [_credited(fault, move) for fault in confirmed if is_about_the_tables(fault)]


def _credited(fault: Fault, move: Move) -> Fault:
    if fault.rule != "builder-arguments" or fault.mention.role != CALL:
        return fault
    word = fault.mention.word
    if helper := move.source.core_definition(word) or move.target.core_definition(word):
        commit = move.causes.helper_changed(helper)
        return fault._replace(cause=commit and Event(fault.key[0], "change", commit=commit))
    return fault._replace(cause=fault.cause and move.causes.narrowed(fault.key, fault.cause, breaks_calls))


def miscompiles(move: Move, prover: Prover) -> Iterator[Fault]:
    causes = move.causes
    reorderings = [
        Reordering(causes.narrowed(event.key, event, moved_sources), move.target, prover)
        for event in filter(moved_sources, causes.events)
    ]
    losses = {name: event for event in causes.events if lost_indices(event) for name in event.new}
    for file, mentions in move.written.items():
        for reordering in reorderings:
            yield from reordering.faults(file, mentions)
        if any(INTRINSIC + name in file.text for name in losses):
            for fault in absent_indices(file, mentions, move.target.table, prover):
                loss = losses.get(fault.user[1]) if fault.user else None
                if loss and fault.key[1] in lost_indices(loss):
                    yield fault._replace(cause=causes.narrowed(loss.key, loss, lost_indices))


def entries_added_twice(snapshots: Snapshots, move: Move) -> Iterator[Finding]:
    added = {event.key: event.after[0] for event in move.own_events if event.type == "add"}
    both = {key: theirs for key in added if (theirs := move.upstream.get(key))}
    places = snapshots.places(move.source.tree, set(both))
    for key, theirs in both.items():
        differing = [field for field in changed_fields(added[key], theirs) if field not in _NOT_DEFINING]
        verdict = f"they differ in {', '.join(differing)}" if differing else "the definitions are the same"
        message = f"both sides add the {key[0]} {key[1]}, and {verdict}"
        found = finding("name-collision", key, places[key], message, move.causes.arrivals.get(key))
        yield found._replace(successors=())
