"""`index-absent`: code reads or sets an index that the instruction does not have."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from nirhist.c.outline import Function
from nirhist.check.comparison import Comparison
from nirhist.check.entry_changes import lost_indices
from nirhist.check.faults import Fault, introduced
from nirhist.model import Table
from nirhist.proof.prover import Prover
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.prefixes import GET_INDEX, HAS_INDEX, INTRINSIC
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant

_INTRINSIC = re.compile(rf"{INTRINSIC}(\w+)")


def newly_absent_indices(comparison: Comparison) -> list[Fault]:
    """In the functions that change, and in those that name an intrinsic which loses an index."""
    before, after = comparison.before, comparison.after
    losing = [event for event in comparison.events if not lost_indices(event).isdisjoint(after.table.indices)]
    losses = {name: event for event in losing for name in event.new}
    losers = [INTRINSIC + name for event in losing for name in {*event.old, *event.new}]
    paths = [*comparison.changed, *comparison.others] if losses else comparison.changed

    def found_in(codebase: Codebase, other: Codebase) -> list[Fault]:
        prover, faults = Prover(codebase), list[Fault]()
        for file in map(codebase.file, paths):
            if GET_INDEX in file.text and not file.path.endswith(".py"):
                suspects = _suspects(file, other.file(file.path), losers)
                mentions = (m for m in file.spelled_out() if file.outline.function_at(m.start) in suspects)
                faults += absent_indices(file, mentions if suspects else (), codebase.table, prover)
        return faults

    faults = found_in(after, before)
    if faults:
        faults = introduced(faults, found_in(before, after))
    return [fault._replace(cause=losses.get(fault.user[1])) for fault in faults if fault.user]


def _suspects(file: SourceFile, other: SourceFile, losers: list[str]) -> set[Function]:
    unchanged = {other.text[function.body : function.end] for function in other.outline.functions}
    bodies = {function: file.text[function.body : function.end] for function in file.outline.functions}
    return {f for f, body in bodies.items() if body not in unchanged or any(word in body for word in losers)}


def absent_indices(file: SourceFile, mentions: Iterable[Mention], table: Table, prover: Prover) -> Iterator[Fault]:
    @cache
    def is_worth_a_proof(function: Function, index: str) -> bool:
        return bool(_lacking(_INTRINSIC.findall(file.code, function.body, function.end), index, table))

    for mention in mentions:
        is_accessor = mention.role == CALL and mention.word.startswith(GET_INDEX)
        key = entry_meant(mention, table) if is_accessor else None
        if not key or mention.word == HAS_INDEX + key[1].lower():
            continue
        index, function = key[1], file.outline.function_at(mention.start)
        if not function or not is_worth_a_proof(function, index):
            continue
        known = prover.about_argument(file, mention)
        lacking = _lacking(known.possible or (), index, table)
        if len(lacking) < len(known.possible or ()):
            lacking &= known.certain  # the others may be kept away by a condition that is not understood
        if lacking and index not in known.tested_indices and prover.holds(known):
            for name in sorted(lacking):
                detail = f"{mention.word}: intrinsic {name} has no index {index}"
                yield Fault("index-absent", key, file, mention, detail, user=("intrinsic", name))


def _lacking(names: Iterable[str], index: str, table: Table) -> set[str]:
    return {name for name in names if name in table.intrinsics and index not in table.intrinsics[name].indices}
