"""What is wrong at one place in the code, before it is put into words."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from nirhist.model import Event, Key
from nirhist.scan.mentions import Mention
from nirhist.scan.source import SourceFile


class Fault(NamedTuple):
    rule: str
    key: Key
    file: SourceFile
    mention: Mention
    detail: str = ""
    cause: Event | None = None
    user: Key | None = None
    """For a designator: the intrinsic being built."""
    instead: str | None = None
    """For a builder that is spelled otherwise now: its name, or empty if the call would not fit that."""


_LIKENESSES: tuple[Callable[[Fault], Hashable], ...] = (
    lambda fault: (fault.file.path, fault.file.line_text(fault.mention.start)),
    lambda fault: fault.file.line_text(fault.mention.start),
    lambda fault: fault.file.path,
)


def introduced(faults: list[Fault], earlier: list[Fault]) -> list[Fault]:
    """Pairs off the faults that were there before, on moved or edited lines too."""
    for likeness in _LIKENESSES:
        ours, theirs = ([(_sort(fault), likeness(fault)) for fault in side] for side in (faults, earlier))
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
