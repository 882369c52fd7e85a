"""The edits that need no judgement: a renamed entry, or a split index whose site decides it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nirhist.check.faults import Fault
from nirhist.config import Config
from nirhist.kinds import Entry, Intrinsic, Opcode
from nirhist.model import Event
from nirhist.port.move import Move
from nirhist.proof.prover import Prover
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, DESIGNATOR
from nirhist.scan.spellings import is_builder

LEAST_CONFIDENCE = 0.6


class Edit(NamedTuple):
    path: str
    line: int
    column: int
    """In bytes, from zero."""
    old: str
    new: str


def renames(faults: Iterable[Fault], move: Move, prover: Prover, config: Config) -> list[Edit]:
    """Those of table entries, in every spelling and language."""
    configured = {name for name, _ in config.rewrite} | {re.split(r"\W", rule or "")[0] for _, rule in config.rewrite}
    mechanical = (
        fault
        for fault in faults
        if configured.isdisjoint((fault.key[1], fault.mention.word))
        if fault.instead or not move.causes.widened(fault.key)
    )
    return sorted({edit for fault in mechanical if (edit := _edit_for(fault, move.source, move.target, prover))})


def _edit_for(fault: Fault, before: Codebase, after: Codebase, prover: Prover) -> Edit | None:
    mention, file = fault.mention, fault.file
    if fault.instead:
        word: str | None = fault.instead
    elif fault.rule == "stale-name" and (successor := _successor(fault, after, prover)):
        if before.table.get((successor.kind, successor.name)):
            return None  # the fork has that name for something else
        word = _respelled(fault, successor, before, after)
    else:
        return None
    if not word or _is_taken(word, fault, before):
        return None
    if mention.pasted and not file.pasting.makes_only(mention):
        return None
    # Only the part that the file spells can change. A macro or a rule supplies the rest.
    head, _, tail = mention.word.rpartition(mention.spelled)
    if not word.startswith(head) or not word[len(head) :].endswith(tail):
        return None
    new = word[len(head) : len(word) - len(tail)]
    return Edit(file.path, file.line(mention.start), file.column(mention.start), mention.spelled, new)


def _is_taken(word: str, fault: Fault, before: Codebase) -> bool:
    """Whether the new spelling would reach something of the fork's own."""
    if fault.mention.role == DESIGNATOR:
        return False
    respelled = fault.mention._replace(word=word)
    return before.defines_nearby(respelled, fault.file) or before.includes_definition(word, fault.file)


def _successor(fault: Fault, after: Codebase, prover: Prover) -> Entry | None:
    event = fault.cause
    # A name that is in use again would be rewritten once more by the next run.
    if not event or (event.confidence or 1) < LEAST_CONFIDENCE or after.table.get(fault.key):
        return None
    if event.type == "rename":
        return event.after[0] if _takes_the_same_operands(event) else None
    if event.type != "split" or event.kind != "index":
        return None
    if fault.user:
        users = frozenset([fault.user[1]])
    else:
        known = prover.about_argument(fault.file, fault.mention)
        users = known.possible if known.possible and prover.holds(known) else frozenset()
    carried = [after.table.intrinsics.get(name, Intrinsic(name)).indices for name in users]
    choices = {tuple(index for index in event.after if index.name in indices) for indices in carried}
    return next((choice[0] for choice in choices if len(choices) == len(choice) == 1), None)


def _takes_the_same_operands(event: Event) -> bool:
    was, now = event.before[0], event.after[0]
    if isinstance(was, Intrinsic) and isinstance(now, Intrinsic):
        return (len(was.srcs), was.dest is None) == (len(now.srcs), now.dest is None)
    return not (isinstance(was, Opcode) and isinstance(now, Opcode)) or was.input_sizes == now.input_sizes


def _respelled(fault: Fault, successor: Entry, before: Codebase, after: Codebase) -> str | None:
    mention, old, new = fault.mention, fault.key[1], successor.name
    if successor.kind == "index" and (mention.role == DESIGNATOR or not mention.word.isupper()):
        old, new = old.lower(), new.lower()
    head, _, tail = mention.word.rpartition(old)
    word = head + new + tail
    if mention.role != CALL or not is_builder(word) or not fault.file.sees_builders:
        return word
    key = successor.kind, successor.name
    if not after.builder(word, key) and (generated := after.generated_builder(key)):
        word = generated.function
    was, now = before.builder(mention.word, fault.key), after.builder(word, key)
    if was is None:
        return word
    is_alike = now and now.by_hand == was.by_hand and len(now.signature.parameters) == len(was.signature.parameters)
    return word if is_alike else None
