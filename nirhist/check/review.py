"""Running every rule on the change from one tree to another, and keeping only what it introduces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from nirhist.changes.consequences import breaks_calls
from nirhist.check import table_rules
from nirhist.check.code_rules import CodeRules, Fault
from nirhist.check.findings import Finding, finding, is_ignored
from nirhist.check.story import Story
from nirhist.config import Config
from nirhist.dialects import paths
from nirhist.history.snapshots import Snapshots
from nirhist.model import Event, Key, Place
from nirhist.sources.trees import Tree
from nirhist.usage.edition import Edition, is_core
from nirhist.usage.mentions import CALL, DESIGNATOR, Mention
from nirhist.usage.source import SourceFile
from nirhist.usage.spellings import entry_meant, search_pattern, words_for

_BUILDER_WORD = re.compile(r"\bnir_\w+")


def review(snapshots: Snapshots, base: Tree, head: Tree, story: Story, config: Config) -> list[Finding]:
    before, after = (Edition(tree, snapshots.table(tree)) for tree in (base, head))
    return [*_about_entries(snapshots, before, after, story), *_about_code(before, after, story, config)]


def _about_entries(snapshots: Snapshots, before: Edition, after: Edition, story: Story) -> Iterator[Finding]:
    remarks = list(table_rules.mistakes(story.events, before.table, after))
    for event in story.events:
        remarks += table_rules.departures(event)
        remarks += table_rules.quiet_changes(event, story.events)
        remarks += table_rules.omissions(event)

    def shown_at(key: Key, event: Event) -> Key:
        """Reviews show nothing on a deleted line, so a name that is gone points at its successor."""
        return key if after.table.get(key) or not event.successors else event.successors[0]

    places = snapshots.places(after.tree, {shown_at(remark.key, remark.event) for remark in remarks})
    for rule, key, message, event in remarks:
        place = places.get(shown_at(key, event)) or Place(paths.OPCODES[0], None)
        yield finding(rule, key, place, message, event)


def _about_code(before: Edition, after: Edition, story: Story, config: Config) -> Iterator[Finding]:
    changed = after.tree.changes_since(before.tree)
    affected = {*_affected_entries(story.events), *_rewritten_helpers(before, after, changed)}
    others = set(after.tree.grep(search_pattern(affected))) - set(changed) if affected else set()
    rules = CodeRules(before, after, story, rewritten=set(changed))
    spellings = {word for key in affected for word in words_for(key)}
    faults: list[Fault] = []
    for path in (path for path in (*changed, *sorted(others)) if not is_ignored(path, config)):
        file = after.file(path)
        if path in others:
            mentions = file.mentions_including(spellings)
            faults += rules.faults(file, (m for m in mentions if m.word.partition("__")[0] in spellings))
        else:
            faults += rules.faults(file, file.mentions_including(None))
    if faults:
        files = map(before.file, sorted({*changed, *(fault.file.path for fault in faults)}))
        faults = _introduced(faults, list(_like(faults, files, CodeRules(before, before, None))))
    return map(rules.described, rules.confirmed(faults))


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
        elif breaks_calls(event):
            yield event.key


def _rewritten_helpers(before: Edition, after: Edition, changed: list[str]) -> Iterator[Key]:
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
        ours, theirs = ([(f.rule, f.mention.word, likeness(f)) for f in side] for side in (faults, earlier))
        shared = Counter(ours) & Counter(theirs)
        faults, earlier = _without(faults, ours, shared.copy()), _without(earlier, theirs, shared)
    return faults


def _without(faults: list[Fault], marks: Sequence[Hashable], paired: Counter[Any]) -> list[Fault]:
    left = []
    for fault, mark in zip(faults, marks, strict=True):
        paired[mark] -= 1
        if paired[mark] < 0:
            left.append(fault)
    return left
