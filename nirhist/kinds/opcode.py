"""ALU opcodes: operations with no side effect, which NIR can fold."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist import paths
from nirhist.kinds.intrinsic import Intrinsic
from nirhist.kinds.kind import BARE, BUILDER, CONSTANT, TABLES, Fact, Kind, Spelling
from nirhist.kinds.signature import Signature, builder_change
from nirhist.kinds.values import WordDiff, set_change

if TYPE_CHECKING:
    from nirhist.kinds import Entry

# The long matches are stretches in which no line ends.
_LINE_END = re.compile(r"for ?\([^;]*;[^;]*;|//[^\n]*|/\*.*?\*(?=/)|= ?\{[^{}]*\}|; |\{ |\} (?!else)|/ (?<=\*/ )")


class Opcode(NamedTuple):
    name: str
    output_size: int = 0
    output_type: str = ""
    input_sizes: tuple[int, ...] = ()
    input_types: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    const_expr: str | None = None
    doc: str | None = None
    builder: str | None = None

    @property
    def kind(self) -> str:
        return "opcode"


class OpcodeKind(Kind[Opcode]):
    name, plural, group, entry = "opcode", "opcodes", TABLES, Opcode
    files = paths.OPCODES
    spellings = (Spelling("nir_op_", CONSTANT), Spelling("nir_", BUILDER), Spelling("", BARE))
    signature_fields = ("output_size", "output_type", "input_sizes", "input_types", "properties")
    advisory = frozenset({"properties"})
    labels: ClassVar = {
        **{"input_types": "Sources", "input_sizes": "Sources", "output_type": "Result", "output_size": "Result"},
        "const_expr": "Folds as",
    }

    def call(self, entry: Opcode) -> Signature | None:
        return Signature.of_builder(entry.builder)

    def words(self, entry: Opcode) -> list[str]:
        """An opcode's name begins with the letter of its type, which an intrinsic's lacks."""
        untyped = [f"nir_intrinsic_{entry.name[1:]}"] if entry.name[0] in "fiub" else []
        return [*super().words(entry), *untyped]

    def similarity(self, old: Opcode, new: Opcode) -> float:
        if (old.output_size, old.input_sizes) != (new.output_size, new.input_sizes):
            return 0.0
        was, now = ((entry.output_type, *entry.input_types) for entry in (old, new))
        return sum(map(_type_similarity, was, now, strict=False)) / len(was)

    def definition(self, entry: Opcode) -> str | None:
        return entry.const_expr

    def can_continue(self, old: Opcode, new: Opcode) -> bool:
        """Conversions have names that are all alike, and one from another sort of number is another operation."""
        was, now = ([*map(_sort, entry.input_types)] for entry in (old, new))
        converts = _sort(old.output_type) not in was or _sort(new.output_type) not in now
        return was == now or not converts

    def can_stand_in(self, old: Opcode, new: Entry) -> bool:
        if isinstance(new, Opcode):
            return _sort(old.output_type) != "bool" or _sort(new.output_type) == "bool"
        return isinstance(new, Intrinsic) and new.dest is not None

    def summary(self, entry: Opcode) -> str:
        inputs = ", ".join(map(_operand, entry.input_types, entry.input_sizes, strict=False))
        return f"({inputs}) -> {_operand(entry.output_type, entry.output_size)}"

    def traits(self, entry: Opcode) -> list[str]:
        return list(entry.properties)

    def facts(self, entry: Opcode, details: Mapping[str, Any]) -> list[Fact]:
        inputs = map(_operand, entry.input_types, entry.input_sizes, strict=False)
        return [
            Fact("Sources", [[f"src{number}", text] for number, text in enumerate(inputs)]),
            Fact.line("Result", _operand(entry.output_type, entry.output_size)),
            Fact.line("Properties", ", ".join(entry.properties)),
            Fact.line("Folds as", entry.const_expr and _laid_out(entry.const_expr)),
            Fact.line("Builder", entry.builder),
        ]

    def field_change(self, field: str, old: Opcode, new: Opcode) -> Iterator[str]:
        if field == "properties":
            yield f"properties: {set_change(old.properties, new.properties)}"
        elif field == "const_expr":
            yield WordDiff("const_expr", old.const_expr, new.const_expr)
        elif field == "builder":
            yield from builder_change(old.builder, new.builder, old.name != new.name)
        else:
            yield from super().field_change(field, old, new)


def _sort(type_: str) -> str:
    return next((sort for sort in ("float", "bool") if type_.startswith(sort)), "integer")


def _type_similarity(one: str, other: str) -> float:
    """`float` is nearly `float32`, and `float16` is a little like it."""
    if one == other:
        return 1.0
    if one.startswith(other) or other.startswith(one):
        return 0.9
    return 0.3 if one[:3] == other[:3] else 0.0


def _operand(type_: str, size: int) -> str:
    return f"{type_}[{size}]" if size else type_


def _laid_out(code: str) -> str:
    """A folding expression, whose layout is not stored, with one statement to a line."""
    lines, depth = [], 0
    broken = _LINE_END.sub(lambda found: found[0] if len(found[0]) > 2 else f"{found[0]}\n", code)
    for line in filter(None, map(str.strip, broken.split("\n"))):
        level = depth - 1 if line.startswith("}") else depth
        lines.append("   " * level + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)
