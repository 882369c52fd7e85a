"""Conversions to small floats: as they are meant to be, and as Mesa's helpers depart from that."""

import math

from nirhist.eval.caveats import Caveat, report
from nirhist.eval.floats import HALF, SINGLE, Format

_HALF_DIGITS = Format(SINGLE.exponent_bits, HALF.fraction_bits)
"""A half's precision, without its denormals."""
_FLOAT11, _FLOAT10 = Format(5, 6), Format(5, 5)


def to_float8(format_: Format, saturate: bool, x: float) -> int:
    if saturate and abs(x) > format_.largest:
        x = math.copysign(format_.largest, x)
    bits = format_.encode(x)
    if not math.isnan(format_.decode(bits)):
        return bits
    return 0xFF if format_.finite else 0xFE


def to_float8_in_mesa(format_: Format, saturate: bool, x: float) -> int:
    bits = to_float8(format_, saturate, x)
    if abs(x) < format_.least_normal == abs(format_.decode(bits)):
        report(Caveat.LOST_CARRY)
        return bits & format_.sign
    return bits


def double_to_half_in_mesa(x: float) -> int:
    bits = HALF.encode(_on_the_way_to_half(x) if math.isfinite(x) else x)
    if bits != HALF.encode(x):
        report(Caveat.ROUNDED_TWICE)
    if math.isnan(HALF.decode(bits)):
        report(Caveat.NAN_BITS)
    return bits


def _on_the_way_to_half(x: float) -> float:
    """Mesa makes up for rounding twice as if every result were a normal half, which fails at both ends."""
    single, excess = SINGLE.rounded(x), _beyond_half_digits(x)
    if math.isinf(single):
        return math.copysign(math.nan, x) if excess > 0.5 else single
    if excess > 0.5:
        return math.nextafter(single, math.copysign(math.inf, x))
    if excess < 0.5 == _beyond_half_digits(single):
        return _HALF_DIGITS.rounded(x, toward_zero=True)
    return single


def _beyond_half_digits(x: float) -> float:
    """What is left after a half's significant digits, in units of the last of them."""
    significand, _ = math.frexp(abs(x))
    return math.ldexp(significand, HALF.fraction_bits + 1) % 1


def halves_to_r11g11b10(red_and_green: int, blue: int) -> int:
    green, red = divmod(red_and_green, 1 << 16)
    return _unsigned(_FLOAT11, red) | _unsigned(_FLOAT11, green) << 11 | _unsigned(_FLOAT10, blue & 0xFFFF) << 22


def _unsigned(format_: Format, half: int) -> int:
    x = HALF.decode(half)
    if math.isnan(x):
        return format_.overflow + 1
    if x <= 0:
        return 0
    return format_.encode(x if math.isinf(x) else min(x, format_.largest))
