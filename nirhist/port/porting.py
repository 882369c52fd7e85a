"""`port`: what breaks when some commits move to a newer or older Mesa."""

from collections.abc import Sequence
from typing import NamedTuple

from nirhist.check.explaining import described
from nirhist.check.findings import Finding, judged
from nirhist.errors import InputError
from nirhist.kinds import TABLE_KINDS
from nirhist.port.api_breaks import absent_headers, declared_twice, quiet_signature_changes, reshaped_fields
from nirhist.port.breaks import absent_files, compile_errors, entries_added_twice, miscompiles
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
    minor: Sequence[str] = ()
    """The fingerprints of the findings that should not change what their lines do."""
    not_looked_at: Sequence[str] = ()


def port(workspace: Workspace, start: str, end: str, base: Point, onto: Point, whole_tree: bool) -> Port:
    """`base` has the table that the code was written for."""
    with Snapshots(workspace) as snapshots:
        move = Move(snapshots, None if whole_tree else start, end, base, onto)
        collisions = list(entries_added_twice(snapshots, move))
    prover = Prover(move.source)
    faults = [*compile_errors(move), *miscompiles(move, prover)]
    found = [described(fault, move.causes) for fault in faults]
    broken = {(error.name, error.path, error.line) for error in found}
    unsure = [field for field in reshaped_fields(move) if (field.name, field.path, field.line) not in broken]
    reviews = [*to_review(move), *((review, True) for review in (*quiet_signature_changes(move), *unsure))]
    found += *collisions, *declared_twice(move), *absent_headers(move), *absent_files(move)
    found += (review for review, _ in reviews)
    findings, accepted = judged(dict.fromkeys(found), workspace.config, warn_unused=False)
    minor = {_place(review) for review, matters in reviews if not matters}
    in_tables = [fault for fault in faults if fault.key[0] in TABLE_KINDS]
    edits, lessons = with_rewrites(workspace, move, (base, onto), renames(in_tables, move, prover, workspace.config))
    fingerprints = [item.fingerprint for item in findings if _place(item) in minor]
    return Port(start, end, onto.commit, findings, accepted, edits, lessons, fingerprints, _not_looked_at(move))


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.kind, finding.name, finding.path, finding.line


def _not_looked_at(move: Move) -> list[str]:
    left_out = ["Mesa outside NIR's tables and headers", "what function bodies do"]
    if any(file.is_cpp for file in move.written):
        left_out.append("what the headers declare for C++ alone")
    if any(file.path.endswith((".rs", ".cl")) for file in move.written):
        left_out.append("the C API in Rust and OpenCL C")
    if move.source.api.unreadable or move.target.api.unreadable:
        left_out.append("declarations that cannot be read")
    return left_out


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
