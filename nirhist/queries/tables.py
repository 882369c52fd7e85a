"""`table`: the part of a table that a user asks for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nirhist.errors import one_of
from nirhist.kinds import Entry, Intrinsic
from nirhist.model import Table, key_of
from nirhist.queries.names import kinds_of, matches, patterns_for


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

    @property
    def kinds_needed(self) -> set[str]:
        asks_about_intrinsics = self.indices or self.flags
        return {*kinds_of(self.kind), *(("intrinsic", "index") if asks_about_intrinsics else ())}

    def apply(self, table: Table) -> Table:
        flags_in_use = {flag for intrinsic in table.intrinsics.values() for flag in intrinsic.flags}
        indices = {_one_of(name, table.indices, "index") for name in self.indices}
        flags = {_one_of(name, flags_in_use, "flag") for name in self.flags}
        globs = [key for name in self.names for key in patterns_for(name, self.kind)]
        suffix = f"_{self.vendor.lower().lstrip('_')}" if self.vendor else ""

        def passes(entry: Entry) -> bool:
            if not entry.name.lower().endswith(suffix):
                return False
            if self.names and not matches(key_of(entry), globs):
                return False
            if isinstance(entry, Intrinsic):
                has_all = indices.issubset(entry.indices) and flags.issubset(entry.flags)
                return has_all and self.divergence in (None, entry.divergence)
            return not (indices or flags or self.divergence)

        entries = (entry for kind in kinds_of(self.kind) for entry in table.of(kind).values())
        return Table.build(sorted(filter(passes, entries), key=lambda entry: entry.name))


def _one_of(typed: str, choices: Iterable[str], what: str) -> str:
    return one_of(typed.upper().removeprefix("NIR_INTRINSIC_"), sorted(choices), f"{what} at that revision")
