"""C's arithmetic types and operators, as on a 64-bit Linux. Signed overflow wraps, and is reported."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from nirhist.errors import UnreadableError
from nirhist.eval.caveats import Caveat, report
from nirhist.eval.floats import SINGLE

Number = Any
"""An int or a float, as the static type says."""


class UndefinedError(Exception):
    """C gives the operation no meaning."""


class Scalar(NamedTuple):
    family: str
    """`int`, `uint`, `float` or `bool`."""
    bits: int

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.family == "int" else 0

    @property
    def most(self) -> int:
        return self.least + (1 << self.bits) - 1

    def wrapped(self, number: int) -> int:
        least = self.least
        return (number - least & (1 << self.bits) - 1) + least

    def computed(self, exact: Number) -> Number:
        """The result of arithmetic in this type. Unlike a conversion, it is not meant to overflow."""
        if self.family == "int" and not self.least <= exact <= self.most:
            report(Caveat.SIGNED_OVERFLOW)
        return self.converted(exact)

    def converted(self, number: Number) -> Number:
        if self.family == "bool":
            return int(number != 0)
        if self.family == "float":
            return SINGLE.rounded(number) if self.bits == 32 else float(number)
        if not isinstance(number, float):
            return self.wrapped(number)
        if not math.isfinite(number) or not self.least <= int(number) <= self.most:
            raise UndefinedError(f"{number} does not fit in {self.family}{self.bits}")
        return int(number)


BOOL, INT, UNSIGNED = Scalar("bool", 8), Scalar("int", 32), Scalar("uint", 32)
INT64, UINT64, FLOAT, DOUBLE = Scalar("int", 64), Scalar("uint", 64), Scalar("float", 32), Scalar("float", 64)

TYPEDEFS = {
    **{f"{family}{bits}_t": Scalar(family, max(bits, 8)) for family in ("int", "uint") for bits in (1, 8, 16, 32, 64)},
    **{f"bool{bits}_t": BOOL for bits in (1, 8, 16, 32, 64)},
    **{"float16_t": FLOAT, "float32_t": FLOAT, "float64_t": DOUBLE, "bool": BOOL, "size_t": UINT64, "uint": UNSIGNED},
}
_INTEGER_WORDS = {"unsigned", "signed", "char", "short", "int", "long"}
_OTHER_TYPES = {"float": FLOAT, "double": DOUBLE, "_Bool": BOOL, **TYPEDEFS}
TYPE_WORDS = {"const", "volatile", *_INTEGER_WORDS, *_OTHER_TYPES}
"""What the name of a type may start with."""
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def named(words: list[str]) -> Scalar:
    if len(words) == 1 and words[0] in _OTHER_TYPES:
        return _OTHER_TYPES[words[0]]
    if not set(words) <= _INTEGER_WORDS:
        raise UnreadableError(f"the type `{' '.join(words)}` is not modelled")
    bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
    return Scalar("uint" if "unsigned" in words else "int", bits)


def literal(text: str) -> tuple[Scalar, Number]:
    text = text.lower()
    if whole := re.fullmatch(r"(0x[0-9a-f]+|0b[01]+|[1-9]\d{0,30}|(0[0-7]*))([ul]*)", text):
        number, suffix = int(whole[1], 8 if whole[2] else 0), whole[3]
        families = ["uint"] if "u" in suffix else ["int", "uint"] if text[0] == "0" else ["int"]
        types = (Scalar(family, bits) for bits in ((64,) if "l" in suffix else (32, 64)) for family in families)
        type_ = next((type_ for type_ in types if number <= type_.most), UINT64)
        return type_, type_.wrapped(number)
    type_, digits = (FLOAT, text[:-1]) if text.endswith("f") else (DOUBLE, text)
    try:
        return type_, type_.converted(float.fromhex(digits) if "x" in digits else float(digits))
    except ValueError, OverflowError:
        raise UnreadableError(f"the constant {text[:40]} is not modelled") from None


def promoted(type_: Scalar) -> Scalar:
    return INT if type_.bits < 32 else type_


def common(*types: Scalar) -> Scalar:
    """The usual arithmetic conversions."""
    return max(map(promoted, types), key=lambda t: (t.family == "float", t.bits, t.family == "uint"))


def operation(symbol: str, left: Scalar, right: Scalar) -> tuple[Scalar, Callable[[Number, Number], Number]]:
    """The type and the function of a binary operator, other than `&&` and `||`."""
    type_ = promoted(left) if symbol in ("<<", ">>") else common(left, right)
    convert = type_.converted
    if symbol in COMPARISONS:
        return INT, lambda a, b: int(COMPARISONS[symbol](convert(a), convert(b)))
    if "float" in (left.family, right.family):
        compute = _EXACT.get(symbol) or (divided if symbol == "/" else None)
        if compute is None:
            raise UnreadableError(f"`{symbol}` takes no floating-point operand")
        # A double holds each of these results closely enough for rounding twice to be right.
        return type_, lambda a, b: convert(compute(convert(a), convert(b)))
    if symbol in ("<<", ">>"):
        return type_, lambda a, b: _shifted(type_, symbol, a, b)
    if symbol == "/":
        return type_, lambda a, b: _quotient_and_rest(type_, convert(a), convert(b))[0]
    if symbol == "%":
        return type_, lambda a, b: _quotient_and_rest(type_, convert(a), convert(b))[1]
    exact = {**_EXACT, **_BITWISE}[symbol]
    return type_, lambda a, b: type_.computed(exact(convert(a), convert(b)))


def divided(a: float, b: float) -> float:
    if b != 0:
        return a / b
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


def _shifted(type_: Scalar, symbol: str, number: int, count: int) -> int:
    if not 0 <= count < type_.bits:
        raise UndefinedError(f"a shift of {type_.bits} bits by {count}")
    return type_.wrapped(number << count if symbol == "<<" else number >> count)


def _quotient_and_rest(type_: Scalar, a: int, b: int) -> tuple[int, int]:
    if b == 0:
        raise UndefinedError("a division by zero")
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    if quotient > type_.most:
        raise UndefinedError(f"{a} / -1 does not fit in int{type_.bits}")
    return quotient, a - quotient * b
