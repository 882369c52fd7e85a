"""Models of the C library's and Mesa's functions that folding expressions call.

They follow the helpers of today's Mesa, in the default float mode: round to nearest, keep denormals.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from nirhist.eval import floats, narrowing
from nirhist.eval.caveats import Caveat, report
from nirhist.eval.floats import BFLOAT, E4M3FN, E5M2, HALF, IEEE, SINGLE
from nirhist.eval.operands import Operand, constant
from nirhist.eval.scalars import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    INT64,
    UINT64,
    UNSIGNED,
    Number,
    Scalar,
    UndefinedError,
    common,
    divided,
)

U8, U16 = Scalar("uint", 8), Scalar("uint", 16)
TRANSCENDENTAL = {name + suffix for name in ("sin", "cos", "exp", "exp2", "log", "log2", "pow") for suffix in ("", "f")}

CONSTANTS = {
    "true": constant(INT, 1),
    "false": constant(INT, 0),
    "execution_mode": constant(UNSIGNED, 0),
    "NAN": constant(FLOAT, math.nan),
    "INFINITY": constant(FLOAT, math.inf),
    **{
        f"{type_.family.upper()}{type_.bits}_{end}": constant(common(type_), number)
        for type_ in (Scalar(family, bits) for family in ("int", "uint") for bits in (8, 16, 32, 64))
        for end, number in (("MIN", type_.least), ("MAX", type_.most))
    },
}

Helper = Callable[..., Operand]
"""Takes the operands of a call, and gives that of its result."""


def _function(result: Scalar, parameters: list[Scalar], compute: Callable[..., Number]) -> Helper:
    def call(*arguments: Operand) -> Operand:
        pairs = [(type_.converted, argument.get) for type_, argument in zip(parameters, arguments, strict=True)]
        return Operand(result, lambda: result.converted(compute(*(convert(get()) for convert, get in pairs))))

    return call


def _generic(count: int, compute: Callable[..., Number], result: Scalar | None = None) -> Helper:
    """A macro, which works in the type of its arguments."""

    def call(*arguments: Operand) -> Operand:
        type_ = common(*(argument.type for argument in arguments))
        return _function(result or type_, [type_] * count, compute)(*arguments)

    return call


def _total(function: Callable[..., float]) -> Callable[..., float]:
    """Python raises where C gives NaN or an infinity."""

    def compute(*numbers: Number) -> float:
        try:
            return function(*numbers)
        except OverflowError:
            return math.copysign(math.inf, numbers[0]) if function is math.ldexp else math.inf
        except ValueError:
            return -math.inf if numbers == (0,) else math.nan

    return compute


def _whole(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def _power(base: float, exponent: float) -> float:
    sign = math.copysign(1, base) if exponent % 2 == 1 else 1.0
    try:
        return sign * math.inf if base == 0 and exponent < 0 else math.pow(base, exponent)
    except OverflowError:
        return sign * math.inf


def _fused(format_: floats.Format, toward_zero: bool = False) -> Callable[[float, float, float], float]:
    def compute(a: float, b: float, c: float) -> float:
        if not (math.isfinite(a) and math.isfinite(b)):
            return a * b + c
        if not math.isfinite(c):
            return c
        exact = Fraction(a) * Fraction(b) + Fraction(c)
        return format_.rounded(exact, toward_zero) if exact else a * b + c

    return compute


def _clamped(x: Number, least: Number, most: Number) -> Number:
    return (most if x > most else x) if x > least else least


def _width(bits: int) -> int:
    if not 0 < bits <= 64:
        raise UndefinedError(f"an integer of {bits} bits")
    return bits


def _most(bits: int, signed: bool) -> int:
    return Scalar("int" if signed else "uint", _width(bits)).most


def _to_norm(x: float, bits: int, signed: bool) -> int:
    least = -1.0 if signed else 0.0
    return round(SINGLE.rounded(_clamped(x, least, 1.0) * _most(bits, signed)))


def _half_to_norm(signed: bool) -> Callable[[int, int], int]:
    def compute(half: int, bits: int) -> int:
        if math.isnan(HALF.decode(half)):
            raise UndefinedError("NaN is converted to an integer")
        return _to_norm(HALF.decode(half), bits, signed)

    return compute


def _scaled_halves(low_most: int, high_most: int) -> Callable[[int], int]:
    """Two halves, each saturated and scaled to an integer."""
    return lambda pair: sum(
        round(SINGLE.rounded(_clamped(HALF.decode(pair >> shift & 0xFFFF), 0.0, 1.0) * most)) << shift
        for shift, most in ((0, low_most), (16, high_most))
    )


def _bits_of(format_: floats.Format, toward_zero: bool = False) -> Callable[[float], int]:
    def compute(x: float) -> int:
        if math.isnan(x):
            report(Caveat.NAN_BITS)
        return format_.encode(x, toward_zero)

    return compute


def _to_float8(convert: Callable[[floats.Format, bool, float], int]) -> dict[str, Helper]:
    return {
        f"_mesa_float_to_{name}{suffix}": _function(U8, [FLOAT], partial(convert, format_, saturate))
        for name, format_ in (("e4m3fn", E4M3FN), ("e5m2", E5M2))
        for suffix, saturate in (("", False), ("_sat", True))
    }


def _masked_differences(reference: int, source: int, total: int) -> int:
    pairs = zip(reference.to_bytes(4), source.to_bytes(4), strict=True)
    return total + sum(abs(a - b) for a, b in pairs if a)


def _overflows(sign: int) -> Helper:
    def call(like: Operand, *arguments: Operand) -> Operand:
        type_ = like.type

        def compute(a: int, b: int) -> bool:
            overflows = not type_.least <= a + sign * b <= type_.most
            if overflows and type_.bits == 1:
                report(Caveat.ONE_BIT_OVERFLOW)
            return overflows

        return _function(BOOL, [type_] * 2, compute)(*arguments)

    return call


def _is_normal(x: Operand) -> Operand:
    least = IEEE[common(x.type, FLOAT).bits].least_normal
    return Operand(INT, lambda: int(least <= abs(x.get()) < math.inf))


def _frexp(x: Operand, exponent: Operand) -> Operand:
    def compute() -> float:
        fraction, power = math.frexp(x.get())
        exponent.set(power)
        return fraction

    return Operand(DOUBLE, compute)


def _multiply_words(product: list[Operand], *factors: list[Operand]) -> Operand:
    def compute() -> int:
        exact = math.prod(sum(word.get() << 32 * at for at, word in enumerate(words)) for words in factors)
        for at, word in enumerate(product):
            word.set(exact >> 32 * at)
        return int(exact >> 32 * len(product) != 0)

    return Operand(BOOL, compute)


def _unpack_half(bits: Operand, flush: Operand = CONSTANTS["false"]) -> Operand:
    compute = _function(FLOAT, [U16, BOOL], lambda h, on: HALF.decode(h & 0x8000 if on and not h & 0x7C00 else h))
    return compute(bits, flush)


def _c_library(type_: Scalar, suffix: str) -> dict[str, Helper]:
    one: dict[str, Any] = {
        name: _total(getattr(math, name)) for name in ("sqrt", "sin", "cos", "exp", "exp2", "log", "log2")
    }
    one |= {name: _whole(getattr(math, name)) for name in ("floor", "ceil", "trunc")}
    one |= {"fabs": abs, "_mesa_roundeven": _whole(round)}
    two: dict[str, Any] = {
        "copysign": math.copysign,
        "pow": _total(_power),
        "fmin": lambda a, b: a if a < b or math.isnan(b) else b,
        "fmax": lambda a, b: a if a > b or math.isnan(b) else b,
    }
    helpers = {name: _function(type_, [type_], compute) for name, compute in one.items()}
    helpers |= {name: _function(type_, [type_] * 2, compute) for name, compute in two.items()}
    helpers["ldexp"] = _function(type_, [type_, INT], _total(math.ldexp))
    helpers["fma"] = _function(type_, [type_] * 3, _fused(IEEE[type_.bits]))
    return {name + suffix: helper for name, helper in helpers.items()}


def _normalised(sign: str, signed: bool) -> dict[str, Helper]:
    helpers = {
        f"_mesa_half_to_{sign}norm": _function(INT, [U16, UNSIGNED], _half_to_norm(signed)),
        f"_mesa_float_to_{sign}norm16": _function(U16, [UNSIGNED], lambda x: _to_norm(SINGLE.decode(x), 16, signed)),
        f"_mesa_{sign}norm_to_float": _function(
            FLOAT,
            [INT if signed else UNSIGNED, UNSIGNED],
            lambda x, bits: -1.0 if x <= -_most(bits, True) else x * SINGLE.rounded(divided(1, _most(bits, signed))),
        ),
    }
    for bits in (8, 16):
        stored = Scalar("int" if signed else "uint", bits)
        helpers[f"pack_{sign}norm_1x{bits}"] = _function(
            Scalar("uint", bits), [FLOAT], lambda x, bits=bits: _to_norm(x, bits, signed)
        )
        helpers[f"unpack_{sign}norm_1x{bits}"] = _function(
            FLOAT, [stored], lambda x, most=stored.most: max(x / most, -1.0)
        )
    return helpers


def _rounding_down(compute: Callable[[float, float], tuple[float, float, float]]) -> Helper:
    return _function(DOUBLE, [DOUBLE] * 2, lambda a, b: _fused(floats.DOUBLE, True)(*compute(a, b)))


_TO_HALF = _function(U16, [FLOAT], _bits_of(HALF))
_TO_HALF_DOWN = _function(U16, [FLOAT], _bits_of(HALF, toward_zero=True))
_OFF = _function(BOOL, [UNSIGNED] * 2, lambda *_: 0)

IDEAL_HELPERS: dict[str, Helper] = {
    **_c_library(DOUBLE, ""),
    **_c_library(FLOAT, "f"),
    **_normalised("s", True),
    **_normalised("u", False),
    "abs": _function(INT, [INT], lambda x: INT.computed(abs(x))),
    "frexp": _frexp,
    "isnan": _generic(1, math.isnan, INT),
    "isinf": _generic(1, math.isinf, INT),
    "isfinite": _generic(1, math.isfinite, INT),
    "isnormal": _is_normal,
    "MIN2": _generic(2, lambda a, b: a if a < b else b),
    "MAX2": _generic(2, lambda a, b: a if a > b else b),
    "CLAMP": _generic(3, _clamped),
    "SATURATE": _generic(1, lambda x: _clamped(x, 0.0, 1.0)),
    "fui": _function(UNSIGNED, [FLOAT], _bits_of(SINGLE)),
    "uif": _function(FLOAT, [UNSIGNED], SINGLE.decode),
    "dui": _function(UINT64, [DOUBLE], _bits_of(floats.DOUBLE)),
    "uid": _function(DOUBLE, [UINT64], floats.DOUBLE.decode),
    "u_intN_max": _function(INT64, [UNSIGNED], lambda bits: _most(bits, True)),
    "u_intN_min": _function(INT64, [UNSIGNED], lambda bits: ~_most(bits, True)),
    "u_uintN_max": _function(UINT64, [UNSIGNED], lambda bits: _most(bits, False)),
    "MAX_UINT_FOR_SIZE": _function(UINT64, [UNSIGNED], lambda bits: _most(bits, False)),
    "util_mask_sign_extend": _function(
        INT64, [UINT64, UNSIGNED], lambda x, bits: Scalar("int", _width(bits)).wrapped(x)
    ),
    "util_add_check_overflow": _overflows(1),
    "util_sub_check_overflow": _overflows(-1),
    "ubm_mul_u32arr": _multiply_words,
    "msad": _function(UNSIGNED, [UNSIGNED] * 3, _masked_differences),
    "nir_is_rounding_mode_rtz": _OFF,
    "nir_is_denorm_flush_to_zero": _OFF,
    "_mesa_round_to_even": _function(INT, [FLOAT], _whole(round)),
    "_mesa_half_to_float": _function(FLOAT, [U16], HALF.decode),
    "_mesa_float_to_half": _TO_HALF,
    "_mesa_float_to_float16_rtne": _TO_HALF,
    "_mesa_float_to_float16_rtz": _TO_HALF_DOWN,
    "_mesa_double_to_float16_rtne": _function(U16, [DOUBLE], _bits_of(HALF)),
    "_mesa_double_to_float16_rtz": _function(U16, [DOUBLE], _bits_of(HALF, toward_zero=True)),
    "_mesa_double_to_float_rtz": _function(FLOAT, [DOUBLE], lambda x: SINGLE.rounded(x, toward_zero=True)),
    "_mesa_double_add_rtz": _rounding_down(lambda a, b: (a, 1.0, b)),
    "_mesa_double_sub_rtz": _rounding_down(lambda a, b: (a, 1.0, -b)),
    "_mesa_double_mul_rtz": _rounding_down(lambda a, b: (a, b, -0.0)),
    "_mesa_double_fma_rtz": _function(DOUBLE, [DOUBLE] * 3, _fused(floats.DOUBLE, True)),
    "_mesa_float_fma_rtz": _function(FLOAT, [FLOAT] * 3, _fused(SINGLE, True)),
    "_mesa_bfloat16_bits_to_float": _function(FLOAT, [U16], BFLOAT.decode),
    "_mesa_float_to_bfloat16_bits_rte": _function(U16, [FLOAT], _bits_of(BFLOAT)),
    "_mesa_e4m3fn_to_float": _function(FLOAT, [U8], E4M3FN.decode),
    "_mesa_e5m2_to_float": _function(FLOAT, [U8], E5M2.decode),
    **_to_float8(narrowing.to_float8),
    "_mesa_signed_to_signed": _function(
        INT, [INT, UNSIGNED], lambda x, n: _clamped(x, ~_most(n, True), _most(n, True))
    ),
    "_mesa_unsigned_to_unsigned": _function(UNSIGNED, [UNSIGNED] * 2, lambda x, bits: min(x, _most(bits, False))),
    "pack_half_1x16": _TO_HALF,
    "pack_half_1x16_rtz": _TO_HALF_DOWN,
    "unpack_half_1x16": _unpack_half,
    "unpack_half_1x16_flush_to_zero": lambda bits: _unpack_half(bits, CONSTANTS["true"]),
    "pack_2x16_to_unorm_2x10": _function(UNSIGNED, [UNSIGNED], _scaled_halves(1023, 1023)),
    "pack_2x16_to_unorm_10_2": _function(UNSIGNED, [UNSIGNED], _scaled_halves(1023, 3)),
    "pack_32_to_r11g11b10_v3d": _function(UNSIGNED, [UNSIGNED] * 2, narrowing.halves_to_r11g11b10),
}

MESA_HELPERS: dict[str, Helper] = {
    **IDEAL_HELPERS,
    **_to_float8(narrowing.to_float8_in_mesa),
    "_mesa_double_to_float16_rtne": _function(U16, [DOUBLE], narrowing.double_to_half_in_mesa),
}
