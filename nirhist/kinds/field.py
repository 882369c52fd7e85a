"""Members of the C API's structs and unions, named `type.member`. An unnamed struct or union adds no step."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from nirhist.kinds.declared import DeclaredKind, declaration, types_named
from nirhist.kinds.kind import Fact

if TYPE_CHECKING:
    from nirhist.kinds import Entry
    from nirhist.model import Key

_PADDING = {"pad", "padding", "reserved", "unused"}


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

    def stem(self, name: str) -> str:
        return name.rpartition(".")[2]

    def scope(self, entry: Field) -> str:
        return entry.owner

    def words(self, entry: Field) -> list[str]:
        return [f".{entry.member}"]

    def finder(self, names: Collection[str]) -> Callable[[str], list[str]]:
        by_member = defaultdict(list)
        for name in names:
            by_member[name[name.rindex(".") :]].append(name)
        return lambda word: by_member.get(word, [])

    def defined_as(self, entry: Field) -> set[str]:
        return {entry.member}

    def can_continue(self, old: Field, new: Field) -> bool:
        """Code reaches a field of another struct by another way, so a move there is a replacement."""
        return old.owner == new.owner and not {old.member.strip("_"), new.member.strip("_")} & _PADDING

    def can_stand_in(self, old: Field, new: Entry) -> bool:
        if new.kind in ("function", "macro"):
            # An accessor has a word of the field's name.
            return not set(old.member.split("_")).isdisjoint(new.name.split("_"))
        return new.kind in ("field", "constant")

    def summary(self, entry: Field) -> str:
        return entry.type

    def prototype(self, entry: Field) -> str:
        return declaration(entry.type, entry.name)

    def holder(self, entry: Field) -> Key:
        return "type", entry.owner

    def facts(self, entry: Field, details: Mapping[str, Any]) -> list[Fact]:
        return [Fact.line("Declared as", declaration(entry.type, entry.member))]
