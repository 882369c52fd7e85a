"""Types of the C API, under the typedef's name or else the tag."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from nirhist.kinds.declared import DeclaredKind, declaration, parameter_list, types_named
from nirhist.kinds.kind import Fact
from nirhist.kinds.signature import Parameter

if TYPE_CHECKING:
    from nirhist.model import Key, Table

AGGREGATES = ("struct", "union", "enum")


class Type(NamedTuple):
    name: str
    type: str = "struct"
    """`struct`, `union` or `enum` for a definition, and otherwise the aliased type. Forward, `x` is `struct x`."""
    parameters: tuple[Parameter, ...] | None = None
    """Those of a function type, or of a pointer to one."""
    variadic: bool = False
    header: str = ""
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "type"

    @property
    def is_forward(self) -> bool:
        keyword, _, tag = self.type.partition(" ")
        return keyword in AGGREGATES and tag == self.name


class TypeKind(DeclaredKind[Type]):
    name, plural, entry = "type", "types", Type
    signature_fields = ("type",)
    details_from = ("field", "constant")
    spells_others = True

    def precedence(self, entry: Type) -> tuple[bool, ...]:
        return entry.type in AGGREGATES, not entry.is_forward, *super().precedence(entry)

    def refers_to(self, entry: Type) -> set[Key]:
        return types_named(entry.type) - {("type", entry.name)}

    def summary(self, entry: Type) -> str:
        return entry.type

    def prototype(self, entry: Type) -> str:
        if entry.type in AGGREGATES:
            return f"{entry.type} {entry.name}"
        return f"typedef {declaration(entry.type, entry.name)}"

    def details(self, entry: Type, table: Table) -> dict[str, Any]:
        """`members` are its fields or values, by name. Their order is in the header's text alone."""
        if entry.type == "enum":
            members = [constant for constant in table.parts["constant"].values() if constant.enum == entry.name]
        else:
            members = [field for name, field in table.parts["field"].items() if name.startswith(f"{entry.name}.")]
        return {"members": sorted(members, key=lambda member: member.name)}

    def facts(self, entry: Type, details: Mapping[str, Any]) -> list[Fact]:
        if entry.type == "enum":
            return [Fact.line("Type", "enum"), Fact("Values", [[value.name] for value in details["members"]])]
        if entry.type in AGGREGATES:
            rows = [[field.name.partition(".")[2], field.type] for field in details["members"]]
            return [Fact.line("Type", entry.type), Fact("Fields", rows)]
        if entry.is_forward:
            return [Fact.line("Type", f"{entry.type}, which no tracked header defines")]
        named = entry.parameters if any(parameter.name for parameter in entry.parameters or ()) else None
        listed = parameter_list(named, entry.variadic) if named else None
        return [Fact.line("Type", self.prototype(entry)), Fact.line("Parameters", listed)]

    def field_change(self, field: str, old: Type, new: Type) -> Iterator[str]:
        # A callback's type spells out its parameters again.
        is_implied = field == "type" and _result(old) == _result(new) is not None and old.parameters != new.parameters
        if not is_implied:
            yield from super().field_change(field, old, new)


def _result(entry: Type) -> str | None:
    return None if entry.parameters is None else entry.type.partition("(")[0]
