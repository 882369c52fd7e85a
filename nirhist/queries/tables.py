"""`table`: the part of a table that a user asks for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from nirhist.errors import one_of
from nirhist.kinds import KIND_CHOICES, Entry, Intrinsic
from nirhist.kinds.spellings import keys_spelled
from nirhist.model import Table
from nirhist.queries.typed_names import as_name


class Snapshot(NamedTuple):
    commit: str
    table: Table


class TableFilter(NamedTuple):
    """An entry has to pass every test that is set."""

    names: Sequence[str] = ()
    """Globs, of which one has to match."""
    kind: str | None = None
    indices: Sequence[str] = ()
    flags: Sequence[str] = ()
    divergence: str | None = None
    vendor: str | None = None

    def apply(self, table: Table) -> Table:
        flags_in_use = {flag for intrinsic in table.intrinsics.values() for flag in intrinsic.flags}
        indices = {_one_of(name, table.indices, "index") for name in self.indices}
        flags = {_one_of(name, flags_in_use, "flag") for name in self.flags}
        globs = [key for name in self.names for key in keys_spelled(as_name(name))]
        suffix = f"_{self.vendor.lower().lstrip('_')}" if self.vendor else ""

        def passes(entry: Entry) -> bool:
            if entry.kind not in KIND_CHOICES[self.kind or "all"] or not entry.name.lower().endswith(suffix):
                return False
            if globs and not any(kind == entry.kind and fnmatchcase(entry.name, glob) for kind, glob in globs):
                return False
            if isinstance(entry, Intrinsic):
                has_all = indices.issubset(entry.indices) and flags.issubset(entry.flags)
                return has_all and self.divergence in (None, entry.divergence)
            return not (indices or flags or self.divergence)

        return Table.build(sorted(filter(passes, table.entries()), key=lambda entry: entry.name))


def _one_of(typed: str, choices: Iterable[str], what: str) -> str:
    return one_of(typed.upper().removeprefix("NIR_INTRINSIC_"), sorted(choices), f"{what} at that revision")
