"""`sources-reordered`: an intrinsic's sources change places, and code that depends on their order does not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from nirhist.c.layout import openers
from nirhist.c.switch import Arm, split_switch
from nirhist.c.tokens import split_arguments
from nirhist.check.code_rules import Fault
from nirhist.check.entry_changes import moved_sources
from nirhist.errors import UnreadableError
from nirhist.kinds.spellings import words_for
from nirhist.model import Event
from nirhist.proof.prover import Prover
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, CASE, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import is_builder
from nirhist.wording import change_notes

_SOURCE_READ = re.compile(r"\b(\w+)\s*->\s*src\s*\[\s*(\d+)\s*\]")
_NUMBERED = re.compile(r"\bsrcs?\s*(?:\[|\+)\s*(\d+)|\breturn\s+(\d+)\s*;")
_CALLED = re.compile(r"\b(?!(?:if|for|while|switch|return|assert|unreachable|UNREACHABLE)\b)(\w+)\s*\(")


class Reordering:
    def __init__(
        self,
        event: Event,
        after: Codebase,
        prover: Prover,
        earlier: Sequence[SourceFile] | None = None,
        edited: Sequence[SourceFile] = (),
    ) -> None:
        """`earlier` has the judged code, and `edited` the change's files, as they were before the event.

        With no `earlier`, all of the code is as it was.
        """
        self._event, self._after, self._prover = event, after, prover
        self._earlier, self._edited = earlier, edited
        self._old, self._new = event.old[0], event.new[0]
        self._moved = moved_sources(event)
        self._words = {word for name in (self._old, self._new) for word in words_for(("intrinsic", name))}

    def faults(self, file: SourceFile, mentions: Iterable[Mention]) -> Iterator[Fault]:
        fields = self._event.fields
        how = "".join(change_notes(self._event)) or "their sizes {} -> {}".format(*map(list, fields["srcs"]))
        for mention in (file.settled(mention) for mention in mentions if mention.word in self._words):
            if (
                self._call_is_left(file, mention)
                or self._arm_is_left(file, mention)
                or self._read_is_left(file, mention)
            ):
                detail = f"{mention.word}: the sources of {self._old} change places ({how}), and this code does not"
                yield Fault("sources-reordered", ("intrinsic", self._old), file, mention, detail, self._event)

    def _was_there(self, code: str) -> bool:
        if self._earlier is None:
            return True
        pieces = re.findall(r"\w+|\S", code)
        pattern = re.compile(r"\s*".join(map(re.escape, pieces)).replace(self._new, f"(?:{self._old}|{self._new})"))
        return any(pattern.search(file.code) for file in self._earlier)

    def _call_is_left(self, file: SourceFile, mention: Mention) -> bool:
        call = file.call(mention) if mention.role == CALL and is_builder(mention.word) else None
        if not call or file.definition(mention.word, mention.start):
            return False
        builder = self._after.builder(mention.word, ("intrinsic", self._new))
        if builder and builder.by_hand:
            return False  # its own parameters stay as they were
        if builder and len(call.positional) < len(builder.signature.parameters):
            return False  # it does not compile, which another rule says
        return self._was_there(file.code[mention.start : mention.start + len(call.text)])

    def _arm_is_left(self, file: SourceFile, mention: Mention) -> bool:
        arm = _arm(file, mention) if mention.role == CASE else None
        if arm is None:
            return False
        numbers = {int("".join(groups)) for groups in _NUMBERED.findall(arm.code)}
        callees = set(_CALLED.findall(arm.code))
        # An arm that it shares, and that numbers no source, only sorts intrinsics into groups.
        is_its_handler = len(arm.labels) == 1 and bool(callees) and not numbers
        if numbers.isdisjoint(self._moved) and not is_its_handler:
            return False
        return self._was_there(arm.code) and not any(self._is_rewritten(name) for name in callees)

    def _is_rewritten(self, callee: str) -> bool:
        """Whether the change edits a function that an arm leaves the work to."""
        for old in self._edited:
            new = self._after.file(old.path)
            if callee in old.text and _bodies(old, callee) != _bodies(new, callee):
                return True
        return False

    def _read_is_left(self, file: SourceFile, mention: Mention) -> bool:
        """Whether a test for the intrinsic leads to a source by its number."""
        function = None if is_builder(mention.word) else file.outline.function_at(mention.start)
        if function is None or not self._was_there(file.code[function.body : function.end]):
            return False
        for read in _SOURCE_READ.finditer(file.code, mention.start, function.end):
            if int(read[2]) in self._moved:
                known = self._prover.about(file, read[1], read.start())
                if not known.certain.isdisjoint({self._old, self._new}) and self._prover.holds(known):
                    return True
        return False


def _bodies(file: SourceFile, name: str) -> list[list[str]]:
    named = (f for f in file.outline.functions if (f.name(file.code) or "").rpartition(":")[2] == name)
    return [file.code[function.body : function.end].split() for function in named]


def _arm(file: SourceFile, label: Mention) -> Arm | None:
    """The code under a case label or match pattern."""
    code = file.code
    try:
        if file.path.endswith(".rs"):
            start = code.index("=>", label.start)
            block = re.compile(r"\s*\{").match(code, start + 2)
            end = split_arguments(code, block.end() - 1)[1] if block else code.index("\n", start)
            is_shared = "|" in code[code.rfind("\n", 0, label.start) : start]
            return Arm([label.word, *(["others"] if is_shared else [])], code[start:end])
        opening = next(openers(code, label.start, "{"), None)
        arms = split_switch(code, opening, "")[0] if opening is not None else []
    except (UnreadableError, ValueError):
        return None
    return next((arm for arm in arms if label.word in arm.labels), None)
