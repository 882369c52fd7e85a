"""How something is called: a generated builder, a C function or a macro."""

from collections.abc import Iterator
from typing import NamedTuple

UNKNOWN_BUILDER = "unknown: the builder generator is not understood"


class Parameter(NamedTuple):
    type: str | None
    """None in a macro, and in a builder."""
    name: str | None

    def __str__(self) -> str:
        type_, name = self.type or "", self.name or ""
        return type_ + name if type_.endswith("*") else f"{type_} {name}".strip()


class Signature(NamedTuple):
    function: str
    parameters: tuple[Parameter, ...] = ()
    """The positional ones."""
    designators: tuple[str, ...] = ()
    """The indices that a builder takes as `.name = value`, with their dots."""
    variadic: bool = False

    def __str__(self) -> str:
        rest = ["..."] if self.variadic else []
        return f"{self.function}({', '.join([*map(str, self.parameters), *self.designators, *rest])})"

    @property
    def names(self) -> list[str]:
        return [parameter.name or "" for parameter in self.parameters]

    @classmethod
    def untyped(cls, function: str, names: list[str]) -> Signature:
        positional = tuple(Parameter(None, name) for name in names if not name.startswith("."))
        return cls(function, positional, tuple(name for name in names if name.startswith(".")))

    @classmethod
    def of_builder(cls, field: str | None) -> Signature | None:
        """The API, JSON and the database's views give the `builder` field as text."""
        if field is None or field == UNKNOWN_BUILDER:
            return None
        function, _, listed = field.removesuffix(")").partition("(")
        return cls.untyped(function, listed.split(", "))


def builder_change(old: str | None, new: str | None, is_renamed: bool) -> Iterator[str]:
    """Without what follows from the entry's own name and indices."""
    was, now = Signature.of_builder(old), Signature.of_builder(new)
    if was is None or now is None:
        yield f"builder: {old or 'none'} -> {new or 'none'}"
    elif was.parameters != now.parameters:
        yield f"builder: ({', '.join(was.names)}) -> ({', '.join(now.names)})"
    elif was.function != now.function and not is_renamed:
        yield f"builder: {was.function} -> {now.function}"
