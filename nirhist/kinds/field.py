"""Members of the C API's structs and unions, named `type.member`. An unnamed struct or union adds no step."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from nirhist.kinds.declared import DeclaredKind, declaration, types_named
from nirhist.kinds.kind import Fact

if TYPE_CHECKING:
    from nirhist.model import Key


class Field(NamedTuple):
    name: str
    type: str = "int"
    """With an array's bounds, and without a bit-field's width."""
    header: str = ""
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "field"

    @property
    def owner(self) -> str:
        """The name of the outermost type."""
        return self.name.partition(".")[0]

    @property
    def member(self) -> str:
        """The last step of its name, which is all that code may spell."""
        return self.name.rpartition(".")[2]


class FieldKind(DeclaredKind[Field]):
    name, plural, entry = "field", "fields", Field
    signature_fields = ("type",)

    def refers_to(self, entry: Field) -> set[Key]:
        return types_named(entry.type)

    def summary(self, entry: Field) -> str:
        return entry.type

    def prototype(self, entry: Field) -> str:
        return declaration(entry.type, entry.name)

    def holder(self, entry: Field) -> Key:
        return "type", entry.owner

    def facts(self, entry: Field, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("Declared as", declaration(entry.type, entry.member))]
