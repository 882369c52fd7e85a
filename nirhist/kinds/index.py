"""Const indices: the constants that an intrinsic carries beside its sources."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist import paths
from nirhist.kinds.kind import ACCESSOR, BARE, CONSTANT, DESIGNATOR, TABLES, Fact, Kind, Spelling

if TYPE_CHECKING:
    from nirhist.model import Table


class Index(NamedTuple):
    name: str
    c_type: str | None = None
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "index"


class IndexKind(Kind[Index]):
    name, plural, group, entry = "index", "indices", TABLES, Index
    files = paths.INTRINSICS
    spellings = (
        Spelling("nir_intrinsic_", ACCESSOR, lower_case=True),
        Spelling("nir_intrinsic_set_", ACCESSOR, lower_case=True),
        Spelling("nir_intrinsic_has_", ACCESSOR, lower_case=True),
        Spelling("NIR_INTRINSIC_", CONSTANT),
        Spelling(".", DESIGNATOR, lower_case=True),
        Spelling("", BARE),
    )
    signature_fields = ("c_type",)
    labels: ClassVar = {"c_type": "C type"}
    details_from = ("intrinsic",)

    def canonical(self, typed: str) -> str:
        return typed.upper()

    def summary(self, entry: Index) -> str:
        return entry.c_type or ""

    def details(self, entry: Index, table: Table) -> dict[str, Any]:
        return {"carriers": sorted(name for name, user in table.intrinsics.items() if entry.name in user.indices)}

    def facts(self, entry: Index, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("C type", entry.c_type), Fact.line("Carried by", ", ".join(details["carriers"]))]
