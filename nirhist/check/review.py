"""Running every rule on the change from one tree to another, and keeping only what it introduces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from nirhist import paths
from nirhist.check import table_rules
from nirhist.check.absent_indices import absent_indices
from nirhist.check.causes import Causes
from nirhist.check.code_rules import CodeRules, Fault
from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.findings import Finding, finding, is_ignored
from nirhist.check.reordered_sources import Reordering
from nirhist.config import Config
from nirhist.git.trees import Tree
from nirhist.kinds.spellings import words_for
from nirhist.model import Event, Key, Place
from nirhist.proof.prover import Prover
from nirhist.queries.snapshots import Snapshots
from nirhist.scan.codebase import Codebase, is_core
from nirhist.scan.mentions import CALL, DESIGNATOR, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, search_pattern

_BUILDER_WORD = re.compile(r"\bnir_\w+")


def review(snapshots: Snapshots, base: Tree, head: Tree, causes: Causes, config: Config) -> list[Finding]:
    before, after = (Codebase(tree, snapshots.table(tree)) for tree in (base, head))
    return [*_about_entries(snapshots, before, after, causes), *_about_code(before, after, causes, config)]


def _about_entries(snapshots: Snapshots, before: Codebase, after: Codebase, causes: Causes) -> Iterator[Finding]:
    remarks = list(table_rules.mistakes(causes.events, before.table, after))
    for event in causes.events:
        remarks += table_rules.departures(event)
        remarks += table_rules.quiet_changes(event, causes.events)
        remarks += table_rules.omissions(event)

    def shown_at(key: Key, event: Event) -> Key:
        """Reviews show nothing on a deleted line, so a name that is gone points at its successor."""
        return key if after.table.get(key) or not event.successors else event.successors[0]

    places = snapshots.places(after.tree, {shown_at(remark.key, remark.event) for remark in remarks})
    for rule, key, message, event in remarks:
        place = places.get(shown_at(key, event)) or Place(paths.OPCODES[0], None)
        yield finding(rule, key, place, message, event)


def _about_code(before: Codebase, after: Codebase, causes: Causes, config: Config) -> Iterator[Finding]:
    changed = after.tree.changes_since(before.tree)
    affected = {*_affected_entries(causes.events), *_rewritten_helpers(before, after, changed)}
    others = sorted(set(after.tree.grep(search_pattern(affected))) - set(changed)) if affected else []
    changed, others = ([path for path in side if not is_ignored(path, config)] for side in (changed, others))
    rules = CodeRules(before, after, causes, rewritten=set(changed))
    faults = [
        *rules.confirmed(_unknown_names(before, after, rules, changed, others, affected)),
        *_absent_indices(before, after, causes, changed, others),
        *_reordered_sources(before, after, causes, changed, others),
    ]
    return map(rules.described, faults)


def _unknown_names(
    before: Codebase, after: Codebase, rules: CodeRules, changed: list[str], others: list[str], affected: set[Key]
) -> list[Fault]:
    spellings = {word for key in affected for word in words_for(key)}
    faults: list[Fault] = []
    for file in map(after.file, changed):
        faults += rules.faults(file, file.mentions_including(None))
    for file in map(after.file, others):
        mentions = file.mentions_including(spellings)
        faults += rules.faults(file, (m for m in mentions if m.word.partition("__")[0] in spellings))
    if not faults:
        return []
    files = map(before.file, sorted({*changed, *(fault.file.path for fault in faults)}))
    return _introduced(faults, list(_like(faults, files, CodeRules(before, before, None))))


def _absent_indices(
    before: Codebase, after: Codebase, causes: Causes, changed: list[str], others: list[str]
) -> list[Fault]:
    """In the functions that change, and in those that name an intrinsic which loses an index."""
    losses = {name: event for event in causes.events if _loses_a_live_index(event, after) for name in event.new}
    losers = [f"nir_intrinsic_{name}" for event in losses.values() for name in {*event.old, *event.new}]

    def found_in(codebase: Codebase, other: Codebase) -> list[Fault]:
        prover = Prover(codebase)
        faults: list[Fault] = []
        for file in map(codebase.file, [*changed, *(others if losses else [])]):
            if "nir_intrinsic_" not in file.text or file.path.endswith(".py"):
                continue
            other_text = other.file(file.path).text
            bodies = {function: file.text[function.body : function.end] for function in file.outline.functions}
            suspects = {f for f, body in bodies.items() if body not in other_text or any(w in body for w in losers)}
            mentions = (m for m in file.mentions_including(()) if file.outline.function_at(m.start) in suspects)
            faults += absent_indices(file, mentions, codebase.table, prover)
        return faults

    faults = found_in(after, before)
    faults = _introduced(faults, found_in(before, after)) if faults else []
    return [fault._replace(cause=losses.get(fault.user[1])) for fault in faults if fault.user]


def _loses_a_live_index(event: Event, after: Codebase) -> bool:
    return not lost_indices(event).isdisjoint(after.table.indices)


def _reordered_sources(
    before: Codebase, after: Codebase, causes: Causes, changed: list[str], others: list[str]
) -> Iterator[Fault]:
    prover = Prover(after)
    for event in filter(moved_sources, causes.events):
        earlier = [file for file in map(before.file, changed) if not file.path.endswith(".py")]
        for path in (*changed, *others):
            file = after.file(path)
            if event.new[0] in file.text:
                # A file that is new may have been moved here.
                own = [before.file(path)] if before.file(path).text else earlier
                yield from Reordering(event, after, prover, own, earlier).faults(file, file.mentions_including(()))


def _like(faults: list[Fault], files: Iterable[SourceFile], rules: CodeRules) -> Iterator[Fault]:
    """The faults that these files have with the same words."""
    words = {fault.mention.word for fault in faults}
    tails = {word.rpartition("_")[2].lstrip(".") for word in words}
    in_calls = any(fault.mention.role == DESIGNATOR for fault in faults)
    for file in files:
        if any(tail in file.text for tail in tails):
            mentions = file.mentions_including(words)
            yield from rules.faults(file, (m for m in mentions if m.word in words or (in_calls and m.role == CALL)))


def _affected_entries(events: Sequence[Event]) -> Iterator[Key]:
    """Those whose users, anywhere in the tree, may be at fault now."""
    for event in events:
        if event.type != "change":
            yield from ((entry.kind, entry.name) for entry in (*event.before, *event.after))
        elif breaks_calls(event) or moved_sources(event) or lost_indices(event):
            yield event.key


def _rewritten_helpers(before: Codebase, after: Codebase, changed: list[str]) -> Iterator[Key]:
    """Entries whose hand-written builder came, went or changed its parameters."""
    for path in filter(is_core, changed):
        for word in {*_BUILDER_WORD.findall(before.file(path).text), *_BUILDER_WORD.findall(after.file(path).text)}:
            key = entry_meant(Mention(word, CALL, 0, word), after.table)
            if key and before.builder(word, key) != after.builder(word, key):
                yield key


def _introduced(faults: list[Fault], earlier: list[Fault]) -> list[Fault]:
    """Pairs off the faults that were there before, on moved or edited lines too."""
    likenesses: tuple[Callable[[Fault], Hashable], ...] = (
        lambda fault: (fault.file.path, fault.file.line_text(fault.mention.start)),
        lambda fault: fault.file.line_text(fault.mention.start),
        lambda fault: fault.file.path,
    )
    for likeness in likenesses:
        ours, theirs = ([(_sort(f), likeness(f)) for f in side] for side in (faults, earlier))
        shared = Counter(ours) & Counter(theirs)
        faults, earlier = _without(faults, ours, shared.copy()), _without(earlier, theirs, shared)
    return faults


def _sort(fault: Fault) -> tuple[str, ...]:
    """An index that was absent before is the same fault under a new name."""
    return (fault.rule,) if fault.rule == "index-absent" else (fault.rule, fault.mention.word)


def _without(faults: list[Fault], marks: Sequence[Hashable], paired: Counter[Any]) -> list[Fault]:
    left = []
    for fault, mark in zip(faults, marks, strict=True):
        paired[mark] -= 1
        if paired[mark] < 0:
            left.append(fault)
    return left
