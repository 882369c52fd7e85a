"""Enumerators of the C API. Values are not stored, as they shift whenever a neighbour comes or goes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from nirhist.kinds.declared import DeclaredKind, types_named
from nirhist.kinds.kind import Fact

if TYPE_CHECKING:
    from nirhist.kinds import Entry
    from nirhist.model import Key


class Constant(NamedTuple):
    name: str
    enum: str | None = None
    """None where the enum has no name."""
    header: str = ""
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "constant"


class ConstantKind(DeclaredKind[Constant]):
    name, plural, entry = "constant", "constants", Constant
    signature_fields = ("enum",)

    def refers_to(self, entry: Constant) -> set[Key]:
        return types_named(entry.enum)

    def similarity(self, old: Constant, new: Constant) -> float:
        """Never whole, since nothing but the enum is known."""
        return 0.9 if old.enum == new.enum else 0.0

    def can_stand_in(self, old: Constant, new: Entry) -> bool:
        return new.kind in ("constant", "macro")

    def summary(self, entry: Constant) -> str:
        return entry.enum or ""

    def prototype(self, entry: Constant) -> str:
        return f"{entry.name}, of enum {entry.enum}" if entry.enum else entry.name

    def holder(self, entry: Constant) -> Key | None:
        return ("type", entry.enum) if entry.enum else None

    def facts(self, entry: Constant, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("Enum", entry.enum)]
