"""Binary floating-point formats of any size, with exact rounding."""

import math
import struct
from fractions import Fraction
from typing import NamedTuple


class Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    finite: bool = False
    """No infinities: the top exponent holds numbers too, and only all ones is NaN."""

    @property
    def sign(self) -> int:
        return 1 << self.exponent_bits + self.fraction_bits

    @property
    def least_exponent(self) -> int:
        return 2 - (1 << self.exponent_bits - 1)

    @property
    def overflow(self) -> int:
        """The pattern after the largest number."""
        return self.sign - (1 if self.finite else 1 << self.fraction_bits)

    @property
    def largest(self) -> float:
        return self.decode(self.overflow - 1)

    @property
    def least_normal(self) -> float:
        return math.ldexp(1, self.least_exponent)

    @property
    def quiet_bit(self) -> int:
        return 1 << self.fraction_bits - 1

    def is_signalling(self, bits: int) -> bool:
        return math.isnan(self.decode(bits)) and not bits & self.quiet_bit

    def decode(self, bits: int) -> float:
        magnitude, sign = bits & self.sign - 1, -1.0 if bits & self.sign else 1.0
        if magnitude == self.overflow and not self.finite:
            return sign * math.inf
        if magnitude >= self.overflow:
            return math.copysign(self._nan(magnitude - self.overflow), sign)
        exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
        significand = fraction + (1 << self.fraction_bits) if exponent else fraction
        return sign * math.ldexp(significand, max(exponent, 1) - 1 + self.least_exponent - self.fraction_bits)

    def encode(self, value: float | Fraction, toward_zero: bool = False) -> int:
        """Rounds to nearest, ties to even, unless told otherwise."""
        is_float = isinstance(value, float)
        sign = self.sign if (math.copysign(1, value) < 0 if is_float else value < 0) else 0
        if is_float and math.isinf(value):
            return sign | self.overflow
        if is_float and math.isnan(value):
            return sign | self.overflow | self._payload(float(value))
        top, bottom = map(abs, value.as_integer_ratio())
        if top == 0:
            return sign
        exponent = top.bit_length() - bottom.bit_length()
        if top << max(0, -exponent) < bottom << max(0, exponent):
            exponent -= 1
        exponent = max(exponent, self.least_exponent)
        scale = self.fraction_bits - exponent
        top, bottom = top << max(0, scale), bottom << max(0, -scale)
        significand, rest = divmod(top, bottom)
        if not toward_zero and (2 * rest > bottom or (2 * rest == bottom and significand & 1)):
            significand += 1
        # The hidden bit adds one to the exponent field, as does a carry out of the fraction.
        magnitude = (exponent - self.least_exponent << self.fraction_bits) + significand
        return sign | min(magnitude, self.overflow - 1 if toward_zero else self.overflow)

    def rounded(self, value: float | Fraction, toward_zero: bool = False) -> float:
        return self.decode(self.encode(value, toward_zero))

    def _nan(self, payload: int) -> float:
        """A quiet one. As in hardware, a payload keeps its place at the top of the fraction."""
        bits = DOUBLE.overflow | DOUBLE.quiet_bit | payload << DOUBLE.fraction_bits - self.fraction_bits
        return float(struct.unpack(">d", bits.to_bytes(8))[0])

    def _payload(self, nan: float) -> int:
        fraction = int.from_bytes(struct.pack(">d", nan)) % (1 << DOUBLE.fraction_bits)
        return fraction >> DOUBLE.fraction_bits - self.fraction_bits


HALF, SINGLE, DOUBLE = Format(5, 10), Format(8, 23), Format(11, 52)
IEEE = {16: HALF, 32: SINGLE, 64: DOUBLE}
BFLOAT, E5M2, E4M3FN = Format(8, 7), Format(5, 2), Format(4, 3, finite=True)
