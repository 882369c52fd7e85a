"""`sources-reordered`: an intrinsic's sources change places, and code that depends on their order does not."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from nirhist.c.outline import Function
from nirhist.c.switch import Arm, split_switch
from nirhist.c.tokens import split_arguments
from nirhist.check.comparison import Comparison
from nirhist.check.entry_changes import moved_sources
from nirhist.check.faults import Fault
from nirhist.errors import UnreadableError
from nirhist.model import Event
from nirhist.proof.knowledge import Known
from nirhist.proof.prover import Prover
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, CASE, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import is_builder, spellings_of
from nirhist.wording import change_notes

_SOURCE_READ = re.compile(r"\b(\w+)\s*->\s*src\s*\[\s*(\d+)\s*\]")
_NUMBERED = re.compile(r"\bsrcs?\s*(?:\[|\+)\s*(\d+)|\breturn\s+(\d+)\s*;")
_CALLED = re.compile(r"\b(?!(?:if|for|while|switch|return|assert|unreachable|UNREACHABLE)\b)(\w+)\s*\(")
_BLOCK = re.compile(r"\s*\{")


def left_in_the_old_order(comparison: Comparison) -> Iterator[Fault]:
    before, after, prover = comparison.before, comparison.after, Prover(comparison.after)
    for event in filter(moved_sources, comparison.events):
        edited = [before.file(path) for path in comparison.changed if not path.endswith(".py")]
        reordering = Reordering(event, after, prover, edited)
        for file in map(after.file, [*comparison.changed, *comparison.others]):
            if event.new[0] in file.text:
                old = before.file(file.path)
                # A file that is new may have been moved here.
                earlier = [old] if old.text else edited
                yield from reordering.faults(file, file.spelled_out(reordering.words), None if old is file else earlier)


class Reordering:
    def __init__(self, event: Event, after: Codebase, prover: Prover, edited: Sequence[SourceFile] = ()) -> None:
        """`edited` has the files of the change, as they were before the event."""
        self._event, self._after, self._prover, self._edited = event, after, prover, edited
        self._old, self._new = event.old[0], event.new[0]
        self._moved = moved_sources(event)
        self.words = spellings_of([("intrinsic", self._old), ("intrinsic", self._new)])
        self._squeezed_file = cache(lambda file: self._squeezed(file.code))
        self._is_rewritten, self._arms = cache(self._rewrites), cache(_arms)

    def faults(
        self, file: SourceFile, mentions: Iterable[Mention], earlier: Sequence[SourceFile] | None = None
    ) -> Iterator[Fault]:
        """`earlier` has the code as it was before the event. Without it, all of the code is as it was."""

        @cache
        def was_there(code: str) -> bool:
            return earlier is None or any(self._squeezed(code) in self._squeezed_file(old) for old in earlier)

        @cache
        def reads_left_in(function: Function) -> list[tuple[int, Known]]:
            return list(self._reads(file, function)) if was_there(file.code[function.body : function.end]) else []

        def leads_to_a_read(mention: Mention) -> bool:
            function = None if is_builder(mention.word) else file.outline.function_at(mention.start)
            reads = reads_left_in(function) if function else []
            first = bisect_left(reads, mention.start, key=lambda read: read[0])
            return any(self._prover.holds(reads[index][1]) for index in range(first, len(reads)))

        fields = self._event.fields
        how = "".join(change_notes(self._event)) or "their sizes {} -> {}".format(*map(list, fields["srcs"]))
        for mention in (file.settled(mention) for mention in mentions if mention.word in self.words):
            code = self._ordered_call(file, mention) or self._ordered_arm(file, mention)
            if (code and was_there(code)) or leads_to_a_read(mention):
                detail = f"{mention.word}: the sources of {self._old} change places ({how}), and this code does not"
                yield Fault("sources-reordered", ("intrinsic", self._old), file, mention, detail, self._event)

    def _squeezed(self, code: str) -> str:
        """Neither layout nor the intrinsic's new name makes code another."""
        longer, shorter = sorted([self._old, self._new], key=len, reverse=True)
        return "".join(code.split()).replace(longer, shorter)

    def _ordered_call(self, file: SourceFile, mention: Mention) -> str | None:
        """The code of a call that gives the sources in their order."""
        call = file.call(mention) if mention.role == CALL and is_builder(mention.word) else None
        if not call or file.definition(mention.word, mention.start):
            return None
        builder = self._after.builder(mention.word, ("intrinsic", self._new))
        if builder and builder.by_hand:
            return None  # its own parameters stay as they were
        if builder and len(call.positional) < len(builder.signature.parameters):
            return None  # it does not compile, which another rule says
        return file.code[mention.start : mention.start + len(call.text)]

    def _ordered_arm(self, file: SourceFile, mention: Mention) -> str | None:
        """The code under a label, if it depends on the order."""
        arm = self._arm(file, mention) if mention.role == CASE else None
        if arm is None:
            return None
        numbers = {int("".join(groups)) for groups in _NUMBERED.findall(arm.code)}
        callees = set(_CALLED.findall(arm.code))
        # An arm that it shares, and that numbers no source, only sorts intrinsics into groups.
        is_its_handler = len(arm.labels) == 1 and bool(callees) and not numbers
        if numbers.isdisjoint(self._moved) and not is_its_handler:
            return None
        return None if any(map(self._is_rewritten, callees)) else arm.code

    def _arm(self, file: SourceFile, label: Mention) -> Arm | None:
        try:
            if file.path.endswith(".rs"):
                return _match_arm(file.code, label)
            opening = file.blocks.innermost(label.start)
            return None if opening is None else self._arms(file, opening).get(label.word)
        except UnreadableError, ValueError:
            return None

    def _rewrites(self, callee: str) -> bool:
        """Whether the change edits a function that an arm leaves the work to."""
        definers = (old for old in self._edited if callee in old.text)
        return any(_bodies(old, callee) != _bodies(self._after.file(old.path), callee) for old in definers)

    def _reads(self, file: SourceFile, function: Function) -> Iterator[tuple[int, Known]]:
        """The places that read a moved source by its number, from what is known to be the intrinsic."""
        for read in _SOURCE_READ.finditer(file.code, function.start, function.end):
            if int(read[2]) in self._moved:
                known = self._prover.about(file, read[1], read.start())
                if not known.certain.isdisjoint({self._old, self._new}):
                    yield read.start(), known


def _bodies(file: SourceFile, name: str) -> list[list[str]]:
    named = (f for f in file.outline.functions if (f.name(file.code) or "").rpartition(":")[2] == name)
    return [file.code[function.body : function.end].split() for function in named]


def _arms(file: SourceFile, opening: int) -> dict[str, Arm]:
    return {label: arm for arm in reversed(split_switch(file.code, opening, "")[0]) for label in arm.labels}


def _match_arm(code: str, pattern: Mention) -> Arm:
    start = code.index("=>", pattern.start)
    block = _BLOCK.match(code, start + 2)
    end = split_arguments(code, block.end() - 1)[1] if block else code.index("\n", start)
    is_shared = "|" in code[code.rfind("\n", 0, pattern.start) : start]
    return Arm([pattern.word, "others"] if is_shared else [pattern.word], code[start:end])
