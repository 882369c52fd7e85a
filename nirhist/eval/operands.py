"""What a C expression compiles to: a type, and closures that read and write its value."""

from collections.abc import Callable
from typing import NamedTuple

from nirhist.errors import UnreadableError
from nirhist.eval.scalars import Number, Scalar, UndefinedError


def _read_only(_: Number) -> None:
    raise UnreadableError("it assigns to something that is no variable")


class Operand(NamedTuple):
    type: Scalar
    get: Callable[[], Number]
    set: Callable[[Number], None] = _read_only
    """Given None, it makes the variable uninitialised."""


Aggregate = list[Operand] | dict[str, Operand]


def constant(type_: Scalar, number: Number) -> Operand:
    return Operand(type_, lambda: number)


def variable(type_: Scalar, name: str) -> Operand:
    value: Number = None

    def get() -> Number:
        if value is None:
            raise UndefinedError(f"{name} is never set")
        return value

    def set_(number: Number) -> None:
        nonlocal value
        value = None if number is None else type_.converted(number)

    return Operand(type_, get, set_)


def overlay(storage: list[int], offset: int, type_: Scalar) -> Operand:
    """An integer member of a union, on a little-endian machine."""
    mask = (1 << type_.bits) - 1

    def set_(number: Number) -> None:
        storage[0] = storage[0] & ~(mask << offset) | (type_.converted(number or 0) & mask) << offset

    return Operand(type_, lambda: type_.wrapped(storage[0] >> offset), set_)


def scalar(found: Operand | Aggregate) -> Operand:
    if not isinstance(found, Operand):
        raise UnreadableError("it uses an array or a struct as a number")
    return found
