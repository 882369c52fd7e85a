"""Macros of the C API. What they expand to is not tracked."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist.kinds.declared import CALLED, DeclaredKind, parameter_list
from nirhist.kinds.kind import Fact
from nirhist.kinds.signature import Parameter, Signature

if TYPE_CHECKING:
    from nirhist.kinds import Entry


class Macro(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...] | None = None
    """None for an object-like macro."""
    variadic: bool = False
    header: str = ""
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "macro"


class MacroKind(DeclaredKind[Macro]):
    name, plural, entry = "macro", "macros", Macro
    signature_fields = ("parameters", "variadic")
    is_helper = True
    labels: ClassVar = dict.fromkeys(("parameters", "variadic"), "Signature")

    def call(self, entry: Macro) -> Signature | None:
        return None if entry.parameters is None else Signature(entry.name, entry.parameters, variadic=entry.variadic)

    def can_stand_in(self, old: Macro, new: Entry) -> bool:
        return new.kind in (("macro", "constant", "function", "type") if old.parameters is None else CALLED)

    def summary(self, entry: Macro) -> str:
        return "" if entry.parameters is None else parameter_list(entry.parameters, entry.variadic)

    def prototype(self, entry: Macro) -> str:
        return f"#define {entry.name}{self.summary(entry)}"

    def facts(self, entry: Macro, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("Signature", self.prototype(entry))]
