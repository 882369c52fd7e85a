"""`index-absent`: code reads or sets an index that the instruction does not have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nirhist.check.code_rules import Fault
from nirhist.model import Table
from nirhist.proof.prover import Prover
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant

_INTRINSIC = re.compile(r"nir_intrinsic_(\w+)")


def absent_indices(file: SourceFile, mentions: Iterable[Mention], table: Table, prover: Prover) -> Iterator[Fault]:
    named_in: dict[int, set[str]] = {}
    for mention in mentions:
        is_accessor = mention.role == CALL and mention.word.startswith("nir_intrinsic_")
        key = entry_meant(mention, table) if is_accessor else None
        function = file.outline.function_at(mention.start) if key else None
        if not key or not function or mention.word == f"nir_intrinsic_has_{key[1].lower()}":
            continue
        index = key[1]
        if function.start not in named_in:
            named_in[function.start] = set(_INTRINSIC.findall(file.code, function.body, function.end))
        if not _lacking(named_in[function.start], index, table):
            continue  # nothing that a proof could find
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
