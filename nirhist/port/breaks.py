"""What fails to compile after a move, or compiles and is then wrong."""

import os
from collections.abc import Iterator

from nirhist.check.absent_indices import absent_indices
from nirhist.check.code_rules import CodeRules
from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.explaining import explained
from nirhist.check.faults import Fault
from nirhist.check.findings import Finding, finding
from nirhist.check.reordered_sources import Reordering
from nirhist.kinds import API_KINDS
from nirhist.model import changed_fields, key_of
from nirhist.port.api_breaks import api_errors
from nirhist.port.move import Move
from nirhist.proof.prover import Prover
from nirhist.queries.snapshots import Snapshots
from nirhist.rules import RULES
from nirhist.scan.mentions import CALL
from nirhist.scan.prefixes import INTRINSIC

_NOT_DEFINING = {"doc", "divergence", "divergence_rule", "builder"}


def compile_errors(move: Move) -> list[Fault]:
    rules, at_source = CodeRules(move.source, move.target, move.causes), CodeRules(move.source, move.source, None)

    def is_brought_by_the_move(fault: Fault) -> bool:
        """A call that did not fit at the source either is not the target's doing."""
        rules_broken_before = {earlier.rule for earlier in at_source.faults(fault.file, [fault.mention])}
        return fault.rule == "stale-name" or fault.rule not in rules_broken_before

    def is_known_to_history(fault: Fault) -> bool:
        """A fork may have words of its own that are spelled like NIR's, and that its build makes."""
        if fault.rule != "stale-name" or fault.key[0] in API_KINDS:
            return True
        return bool(fault.cause or move.source.table.get(fault.key))

    suspected = (fault for file, mentions in move.written.items() for fault in rules.faults(file, mentions))
    credited = [_credited(fault, move) for fault in suspected if is_brought_by_the_move(fault)]
    confirmed = rules.confirmed([*credited, *api_errors(move)])
    return list(filter(is_known_to_history, explained(confirmed, move.causes)))


def _credited(fault: Fault, move: Move) -> Fault:
    if fault.rule != "builder-arguments" or fault.mention.role != CALL:
        return fault
    word = fault.mention.word
    if helper := move.source.api.callable(word) or move.target.api.callable(word):
        return fault._replace(cause=move.causes.signature_change(key_of(helper)))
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


def absent_files(move: Move) -> Iterator[Finding]:
    """Those that the commits edit, and the target lacks."""
    if move.causes.is_forward:
        return  # a rebase follows upstream's moves, and says what it has deleted
    for path in move.edited_paths:
        if path not in move.target.paths:
            name = f"/{os.path.basename(path)}"
            namesakes = [other for other in move.target.paths if other.endswith(name)]
            message = "the commits edit this file, and the target lacks it"
            if len(namesakes) == 1:
                message += f". It has {namesakes[0]}"
            yield Finding("file-absent", RULES["file-absent"].severity, None, path, path, None, message)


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
