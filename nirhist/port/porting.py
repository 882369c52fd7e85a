"""`port`: what breaks when some commits move to a newer or older Mesa."""

from __future__ import annotations

from typing import NamedTuple

from nirhist.check.code_rules import CodeRules
from nirhist.check.findings import Finding, judged
from nirhist.errors import InputError
from nirhist.port.breaks import compile_errors, entries_added_twice, miscompiles
from nirhist.port.edits import Edit, renames
from nirhist.port.move import Move
from nirhist.port.rewriting import with_rewrites
from nirhist.port.to_review import to_review
from nirhist.proof.prover import Prover
from nirhist.queries.log import split_range
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.rewrites import Lesson


class Port(NamedTuple):
    start: str
    end: str
    onto: str
    findings: list[Finding]
    accepted: list[Finding]
    edits: list[Edit]
    lessons: list[Lesson]
    """How upstream rewrote what the code uses, oldest first."""


def port(workspace: Workspace, start: str, end: str, base: Point, onto: Point, whole_tree: bool) -> Port:
    """`base` has the table that the code was written for."""
    with Snapshots(workspace) as snapshots:
        move = Move(snapshots, None if whole_tree else start, end, base, onto)
        collisions = list(entries_added_twice(snapshots, move))
    rules, prover = CodeRules(move.source, move.target, move.causes), Prover(move.source)
    faults = [*compile_errors(move, rules), *miscompiles(move, prover)]
    found = [*map(rules.described, faults), *collisions, *to_review(move)]
    findings, accepted = judged(dict.fromkeys(found), workspace.config, warn_unused=False)
    edits, lessons = with_rewrites(workspace, move, (base, onto), renames(faults, move, prover, workspace.config))
    return Port(start, end, onto.commit, findings, accepted, edits, lessons)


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
