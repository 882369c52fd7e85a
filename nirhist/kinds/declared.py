"""What the five kinds of the hand-written C API have in common."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from nirhist import paths
from nirhist.kinds.kind import API, BARE, Kind, Spelling
from nirhist.kinds.signature import Parameter

if TYPE_CHECKING:
    from nirhist.kinds import Declared
    from nirhist.model import Key


CALLED = ("function", "macro", "intrinsic", "opcode")
"""The kinds that code can call, the last two through their builders."""

_WORD = re.compile(r"\[[^]]*\]|([A-Za-z_]\w*)")
_IDENTIFIER = re.compile(r"\w+")
_C_WORDS = frozenset(
    {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"}
    | {"const", "volatile", "restrict", "struct", "union", "enum"}
)
_PLACE_OF_NAME = re.compile(r"(?:[^(\[]|\((?=\*))*?(?=[)\[]|\((?!\*)|$)")


# After a name: its parameters, a body with at most assertions, and one call that has no other inside. Or `= OTHER`.
_FORWARDING = re.compile(
    r"(?:\([^(){};]*+\))?(?:[\s\\{=]|assert\([^;]*+;)++(?:return\s+)?"
    r"(\w++)(?:\([^()]*+\)(?:;?[\s\\]*+\}|[ \t]*\n)|,?[ \t]*\n)"
)


class DeclaredKind[ADeclared: Declared](Kind[ADeclared]):
    group = API
    files = ()
    spellings = (Spelling("", BARE),)

    def may_be_in(self, path: str) -> bool:
        return path not in paths.TABLE_FILES

    def file_of(self, entry: ADeclared, present: Container[str]) -> str | None:
        return entry.header

    def precedence(self, entry: ADeclared) -> tuple[bool, ...]:
        """Of several declarations of one name, the greatest stands for the entry."""
        return (entry.doc is not None,)

    def winner(self, declarations: Iterable[ADeclared]) -> ADeclared:
        """Ties go to the header whose path sorts first, and there to the one that is given first."""
        return max(sorted(declarations, key=lambda entry: entry.header), key=self.precedence)

    def stem(self, name: str) -> str:
        return name.removeprefix("nir_").removeprefix("NIR_")

    def words(self, entry: ADeclared) -> list[str]:
        return [entry.name]

    def finder(self, names: Collection[str]) -> Callable[[str], list[str]]:
        return lambda word: [word] if word in names else []

    def search_text(self, name: str) -> str:
        return self.stem(name).lower()

    def defined_as(self, entry: ADeclared) -> set[str]:
        return {entry.name}

    def forwards_to(self, entry: ADeclared, code: str) -> list[str]:
        ends = accumulate(len(before) + len(entry.name) for before in code.split(entry.name)[:-1])
        return [found[1] for end in ends if (found := _FORWARDING.match(code, end))]

    def encoded(self, entry: ADeclared) -> dict[str, Any]:
        fields = super().encoded(entry)
        if fields.get("parameters") is not None:
            fields["parameters"] = [parameter._asdict() for parameter in fields["parameters"]]
        return fields

    def decoded(self, name: str, fields: dict[str, Any]) -> ADeclared:
        if listed := fields.get("parameters"):
            fields = {**fields, "parameters": tuple([Parameter(each["type"], each["name"]) for each in listed])}
        return super().decoded(name, fields)

    def respelled(self, entry: ADeclared, renames: Mapping[Key, str]) -> ADeclared:
        def respell(text: str | None) -> str | None:
            return text and _IDENTIFIER.sub(lambda word: renames.get(("type", word[0]), word[0]), text)

        fields: dict[str, Any] = entry._asdict()
        fields |= {field: respell(fields[field]) for field in ("returns", "type", "enum", "doc") if field in fields}
        if fields.get("parameters"):
            fields["parameters"] = tuple(Parameter(respell(type_), name) for type_, name in fields["parameters"])
        owner, dot, member = entry.name.partition(".")
        if dot:
            fields["name"] = f"{respell(owner)}.{member}"
        return self.entry(**fields)

    def field_change(self, field: str, old: ADeclared, new: ADeclared) -> Iterator[str]:
        if field == "parameters":
            yield from parameter_changes(getattr(old, field), getattr(new, field))
        elif field == "variadic":
            yield f"parameters: {'+' if getattr(new, field) else '-'}..."
        else:
            yield from super().field_change(field, old, new)


def types_named(*types: str | None) -> set[Key]:
    """They need not be entries: `uint32_t` is declared elsewhere."""
    words = {word for text in types for word in _WORD.findall(text or "") if word}
    return {("type", word) for word in words - _C_WORDS}


def declaration(type_: str | None, name: str | None) -> str:
    """As C writes it, with the name before an array's bounds and inside a function pointer."""
    if not type_ or not name:
        return type_ or name or ""
    found = _PLACE_OF_NAME.match(type_)
    place = found.end() if found else len(type_)
    before = type_[:place].rstrip()
    return f"{before}{'' if before.endswith('*') else ' '}{name}{type_[place:]}"


def parameter_list(parameters: Sequence[Parameter], variadic: bool = False) -> str:
    listed = [declaration(*parameter) for parameter in parameters]
    return f"({', '.join([*listed, '...'] if variadic else listed)})"


def parameter_changes(old: Sequence[Parameter] | None, new: Sequence[Parameter] | None) -> Iterator[str]:
    """Which came, went, moved, or changed type or name. Positions count from 1, as a compiler's do."""
    if old is None or new is None:
        before, after = ("none" if listed is None else parameter_list(listed) for listed in (old, new))
        yield f"parameters: {before} -> {after}"
        return
    origins = _origins(old, new)
    for position, parameter in enumerate(old):
        if position not in origins.values():
            yield f"parameter {position + 1} removed: {declaration(*parameter)}"
    # One that only shifts because a neighbour came or went has not moved.
    unmoved = dict(zip(sorted(origins), sorted(origins.values()), strict=True))
    for position, now in enumerate(new):
        if position not in origins:
            yield f"parameter {position + 1} added: {declaration(*now)}"
            continue
        was, label = old[origins[position]], now.name or position + 1
        if origins[position] not in (position, unmoved[position]):
            yield f"parameter {label} moved: {origins[position] + 1} -> {position + 1}"
        if was.type != now.type:
            yield f"parameter {label}: {was.type} -> {now.type}"
        if was.name != now.name:
            yield f"parameter {position + 1} renamed: {was.name or 'unnamed'} -> {now.name or 'unnamed'}"


def _origins(old: Sequence[Parameter], new: Sequence[Parameter]) -> dict[int, int]:
    """The old position for each new one that has any: by name, or else by type after the same neighbour."""
    named = {parameter.name: position for position, parameter in enumerate(old) if parameter.name}
    origins = {position: named.pop(now.name) for position, now in enumerate(new) if now.name in named}
    free = set(range(len(old))) - set(origins.values())
    expected = 0
    for position, now in enumerate(new):
        if position not in origins and expected in free and old[expected].type == now.type:
            origins[position] = expected
            free.remove(expected)
        if position in origins:
            expected = origins[position] + 1
    return origins
