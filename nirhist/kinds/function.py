"""Functions of the C API: prototypes and inline definitions alike."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist.kinds.declared import CALLED, DeclaredKind, declaration, parameter_list, types_named
from nirhist.kinds.kind import Fact
from nirhist.kinds.signature import Parameter, Signature

if TYPE_CHECKING:
    from nirhist.kinds import Entry
    from nirhist.model import Key


class Function(NamedTuple):
    name: str
    returns: str = "void"
    parameters: tuple[Parameter, ...] = ()
    variadic: bool = False
    header: str = ""
    doc: str | None = None

    @property
    def kind(self) -> str:
        return "function"


class FunctionKind(DeclaredKind[Function]):
    name, plural, entry = "function", "functions", Function
    signature_fields = ("returns", "parameters", "variadic")
    is_helper = True
    labels: ClassVar = dict.fromkeys(("parameters", "returns", "variadic"), "Signature")

    def call(self, entry: Function) -> Signature:
        return Signature(entry.name, entry.parameters, variadic=entry.variadic)

    def refers_to(self, entry: Function) -> set[Key]:
        return types_named(entry.returns, *(parameter.type for parameter in entry.parameters))

    def similarity(self, old: Function, new: Function) -> float:
        """By types alone, since callers never see the names of parameters."""
        was, now = (Counter([f"-> {entry.returns}", *(each.type for each in entry.parameters)]) for entry in (old, new))
        return 2 * (was & now).total() / (was + now).total()

    def can_stand_in(self, old: Function, new: Entry) -> bool:
        return new.kind in CALLED

    def summary(self, entry: Function) -> str:
        return f"{parameter_list(entry.parameters, entry.variadic)} -> {entry.returns}"

    def prototype(self, entry: Function) -> str:
        listed = parameter_list(entry.parameters, entry.variadic).replace("()", "(void)")
        return declaration(entry.returns, entry.name + listed)

    def facts(self, entry: Function, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("Signature", self.prototype(entry))]
