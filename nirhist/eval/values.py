"""NIR's typed values: as the user types them, as raw bits, and as shown."""

import math
import re
from fractions import Fraction

from nirhist.errors import InputError, UnreadableError
from nirhist.eval.floats import IEEE
from nirhist.eval.scalars import Number, Scalar

SIZES = {"float": (16, 32, 64), "int": (1, 8, 16, 32, 64), "uint": (1, 8, 16, 32, 64), "bool": (1, 8, 16, 32)}
MAX_LANES = 128

Lanes = list[list[int]]
"""The raw bits of each component in each lane."""

_INTEGER = re.compile(r"[-+]?(0x[0-9a-f_]+|0b[01_]+|\d[\d_]*)")
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,4})?")


def family_and_size(type_name: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"(float|int|uint|bool)(\d*)", type_name.replace("unsigned", "uint"))
    if not found or (found[2] and int(found[2]) not in SIZES[found[1]]):
        raise UnreadableError(f"the type {type_name} is not modelled")
    return found[1], int(found[2]) if found[2] else None


def sized(type_name: str, bit_size: int) -> Scalar:
    family, size = family_and_size(type_name)
    return Scalar(family, size or bit_size)


def label(type_: Scalar) -> str:
    return f"{type_.family}{type_.bits}"


def from_bits(type_: Scalar, bits: int) -> Number:
    if type_.family == "float":
        return IEEE[type_.bits].decode(bits)
    return int(bits != 0) if type_.family == "bool" else type_.wrapped(bits)


def to_bits(type_: Scalar, number: Number) -> int:
    if type_.family == "float":
        return IEEE[type_.bits].encode(number)
    return int(-number if type_.family == "bool" else number) & (1 << type_.bits) - 1


def shown(type_: Scalar, bits: int | None) -> str:
    if bits is None:
        return "undefined"
    number = from_bits(type_, bits)
    if type_.family == "bool":
        return str(bool(number)).lower()
    if type_.family != "float" or not math.isfinite(number):
        return str(number)
    # The fewest digits that give these bits again.
    shortest = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return repr(next(candidate for candidate in shortest if to_bits(type_, candidate) == bits))


def has_float(argument: str) -> bool:
    return bool(re.search(r"\.|inf|nan", argument.lower()))


def parse_value(text: str, type_: Scalar) -> int:
    """Hexadecimal is raw bits, for a float too."""
    text = text.strip().lower().replace("\u2212", "-")[:400]
    if type_.family == "bool":
        text = {"true": "-1", "1": "-1", "false": "0"}.get(text, text)
    is_raw = text.startswith(("0x", "0b"))
    if _INTEGER.fullmatch(text) and (is_raw or type_.family != "float"):
        digits = text.replace("_", "")
        number = int(digits, 0) if re.match("[-+]?0[xb].", digits) else int(digits.rstrip("xb"))
        if not -(1 << type_.bits - 1) <= number < 1 << type_.bits:
            raise InputError(f"{text} does not fit in {type_.bits} bits")
        bits = number & (1 << type_.bits) - 1
        if type_.family == "bool" and bits not in (0, (1 << type_.bits) - 1):
            raise InputError(f"{text} is neither true nor false")
        return bits
    if type_.family != "float":
        raise InputError(f"{text or 'nothing'} is no {label(type_)}")
    return _float_bits(text, type_.bits)


def _float_bits(text: str, size: int) -> int:
    text = text if text.endswith("inf") or "x" in text else text.removesuffix("f")
    try:
        number = float.fromhex(text) if "x" in text else float(text)
    except ValueError, OverflowError:
        raise InputError(f"{text or 'nothing'} is no number") from None
    bits = IEEE[size].encode(Fraction(text) if number and _DECIMAL.fullmatch(text) else number)
    if math.isinf(IEEE[size].decode(bits)) and "inf" not in text:
        raise InputError(f"{text} does not fit in float{size}")
    return bits


def parse_lanes(text: str, type_: Scalar) -> Lanes:
    lanes = text.split("/")
    if len(lanes) > MAX_LANES or text.count(",") >= 16 * len(lanes):
        raise InputError(f"an argument has at most {MAX_LANES} lanes of 16 components")
    return [[parse_value(part, type_) for part in lane.split(",")] for lane in lanes]


def broadcast(rows: list[list[Number]], what: str) -> list[list[Number]]:
    """Makes them all as long as the longest. One value serves for all."""
    count = max(map(len, rows), default=1)
    if any(len(row) not in (1, count) for row in rows):
        raise InputError(f"the arguments have different numbers of {what}")
    return [row * (count // len(row)) for row in rows]
