"""What code can say at one revision: the names, how each is called, and the types of fields."""

import re
from collections.abc import Callable, Mapping

from nirhist.kinds import KINDS, Entry, Field, Function, Type
from nirhist.kinds.kind import BARE, BUILDER, DESIGNATOR
from nirhist.kinds.signature import Signature
from nirhist.kinds.spellings import keys_spelled
from nirhist.model import Table
from nirhist.rewrites.terms import ADDRESS, DEREFERENCE, MEMBER, Term

_NOISE = re.compile(r"\b(?:const|volatile|restrict|struct|enum|union|ASSERTED|UNUSED)\b|\[.*|[*&]")


def base_type(type_: str | None) -> str:
    """`nir_src` for `const struct nir_src *`."""
    return " ".join(_NOISE.sub(" ", type_ or "").split())


class Vocabulary:
    def __init__(self, table: Table) -> None:
        self.table = table

    def entry(self, word: str) -> Entry | None:
        """What is written by hand hides a generated builder."""
        for kind in ("function", "macro", "type", "constant"):
            if entry := self.table.get((kind, word)):
                return entry
        built = filter(None, map(self.table.get, keys_spelled(word, BUILDER)))
        return next((e for e in built if word_of(e) and word in (word_of(e), f"nir_{e.name}")), None)

    def has(self, word: str) -> bool:
        spelled = (
            (kind.name, kind.canonical(word.removeprefix(spelling.prefix)))
            for kind in KINDS.values()
            for spelling in kind.spellings
            if spelling.form not in (BARE, BUILDER, DESIGNATOR) and word.startswith(spelling.prefix)
        )
        return self.entry(word) is not None or any(map(self.table.get, spelled))

    def signature(self, word: str | None) -> Signature | None:
        entry = self.entry(word) if word else None
        signature = KINDS[entry.kind].call(entry) if entry else None
        return signature._replace(function=word) if signature and word else None

    def returns_nothing(self, word: str | None) -> bool:
        entry = self.entry(word) if word else None
        return isinstance(entry, Function) and entry.returns == "void"

    def takes(self, call: Term) -> bool:
        """Whether the arguments fit in number, and the designators by name."""
        signature = self.signature(call.callee)
        if signature is None:
            return self.has(call.callee or "")
        count, wanted = sum(not argument.is_rest for argument in call.positional), len(signature.parameters)
        named = [argument.parts[0].label for argument in call.designated]
        if len(set(named)) < len(named):
            return False
        return count >= wanted if signature.variadic else count == wanted and set(named) <= {*signature.designators}

    def is_struct(self, name: str | None) -> bool:
        entry = self.table.get(("type", name or ""))
        return isinstance(entry, Type) and entry.type in ("struct", "union")

    def field(self, struct: str | None, member: Term) -> Field | None:
        entry = self.table.get(("field", f"{struct}{member.label}"))
        return entry if isinstance(entry, Field) else None

    def type_of(self, term: Term, otherwise: Callable[[Term], str | None]) -> str | None:
        """The base type. That of a nested struct without a name is its field's name."""
        if term.label in (ADDRESS, DEREFERENCE):
            return self.type_of(term.parts[0], otherwise)
        if term.label == MEMBER and (field := self.field(self.type_of(term.parts[0], otherwise), term.parts[1])):
            return base_type(field.type) or field.name
        if term.callee and not term.source and isinstance(entry := self.entry(term.callee), Function):
            return base_type(entry.returns)
        return otherwise(term)

    def is_well_typed(self, term: Term, holes: Mapping[str, str]) -> bool:
        """Whether a side of a rule has only fields that exist, and hands no function the wrong struct or pointer."""

        def type_of(part: Term) -> str | None:
            return self.type_of(part, lambda hole: base_type(holes.get(hole.label)))

        def pointers(part: Term) -> int | None:
            if part.label in (ADDRESS, DEREFERENCE) and (inner := pointers(part.parts[0])) is not None:
                return inner + 1 if part.label == ADDRESS else inner - 1
            field = self.field(type_of(part.parts[0]), part.parts[1]) if part.label == MEMBER else None
            declared = field.type if field else holes.get(part.label)
            return _pointers(declared) if declared else None

        def fits(argument: Term, wanted: str | None) -> bool:
            types = {base_type(wanted), type_of(argument) or ""}
            if not wanted or types & {"", "void"}:
                return True
            is_other_struct = len(types) > 1 and any(map(self.is_struct, types))
            return not is_other_struct and pointers(argument) in (None, _pointers(wanted))

        for part in term.walk():
            struct = type_of(part.parts[0]) if part.label == MEMBER else None
            if struct and (pointers(part.parts[0]) or not self.field(struct, part.parts[1])):
                return False
            signature = self.signature(part.callee)
            if signature and not all(map(fits, part.positional, (p.type for p in signature.parameters), strict=False)):
                return False
        return True


def _pointers(type_: str) -> int:
    return type_.count("*") + type_.count("[")


def word_of(entry: Entry) -> str | None:
    """How a rule names it: a table's entry by its builder, and a field with its struct."""
    signature = KINDS[entry.kind].call(entry)
    if signature:
        return signature.function
    return None if entry.kind in ("intrinsic", "index", "opcode") else entry.name


def token_of(word: str) -> str:
    """The label of the leaf that spells a word."""
    return "." + word.rpartition(".")[2] if "." in word else word
