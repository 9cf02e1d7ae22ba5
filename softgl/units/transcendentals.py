"""sin, cos, exp2, log2 and pow on F32 lanes: the same bits on every machine.

Each is a range reduction and a minimax polynomial. Their errors are in docs/numerics.md.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from softgl.lanes import F32, I32, Value, floor, fma, maximum, minimum, select

# Adding this to a float below 2**22 rounds it to a whole number, held in the low bits of the sum.
ROUNDER = 1.5 * 2**23

_SMALLEST_NORMAL = 2.0**-126
_PI_HIGH = 3.1415927410125732  # pi as a float32
_ROOT_HALF_BITS = 0x3F3504F3

_SINE = 1.0, -0.16666657, 0.008332993, -0.00019804256, 2.594778e-06
_COSINE = 1.0, -0.4999993, 0.041663967, -0.0013855756, 2.319045e-05
_EXP2 = 1.0, 0.6931525, 0.24015267, 0.055836305, 0.008972953, 0.001885465
_LOG2 = 1.4426948, -0.7213571, 0.4809389, -0.36008823, 0.28671625, -0.2500668, 0.236842, -0.1457


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """The constant term comes first."""
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = fma(total, x, coefficient)
    return total


def _half_turns(x: Value) -> tuple[Value, Value]:
    """`x` less the nearest multiple of pi, and a sign bit that is set where the multiple is odd."""
    rounded = fma(x, 1 / math.pi, ROUNDER)
    turns = rounded - ROUNDER
    rest = fma(turns, _PI_HIGH - math.pi, fma(turns, -_PI_HIGH, x))
    return rest, rounded.view(I32) << 31


def _signed_unit(value: Value, sign: Value) -> Value:
    # The limits matter past 2**22 half turns, where the reduction fails. NaN passes through.
    return (maximum(-1.0, minimum(1.0, value)).view(I32) ^ sign).view(F32)


def sin(x: Value) -> Value:
    """Within -1..1 for every finite `x`; NaN for the others."""
    rest, sign = _half_turns(x)
    return _signed_unit(polynomial(rest * rest, _SINE) * rest, sign)


def cos(x: Value) -> Value:
    """Within -1..1 for every finite `x`; NaN for the others."""
    rest, sign = _half_turns(x)
    return _signed_unit(polynomial(rest * rest, _COSINE), sign)


def exp2(x: Value) -> Value:
    """Exact for whole numbers; 0 below -126 and infinite from 128."""
    x = minimum(128.0, maximum(-127.0, x))
    whole = floor(x)
    scale = (whole + (ROUNDER + 127)).view(I32) << 23
    return polynomial(x - whole, _EXP2) * scale.view(F32)


def _log2_of_normal(x: Value) -> Value:
    bits = x.view(I32) - _ROOT_HALF_BITS
    near_zero = ((bits & 0x7FFFFF) + _ROOT_HALF_BITS).view(F32) - 1.0
    return fma(polynomial(near_zero, _LOG2), near_zero, (bits >> 23).astype(F32))


def log2(x: Value) -> Value:
    """Exact for powers of two; minus infinity for zero and subnormals; NaN below zero."""
    small = select(x >= 0.0, x.like(-math.inf), math.nan)
    return select(x >= _SMALLEST_NORMAL, select(x < math.inf, _log2_of_normal(x), x), small)


def power(x: Value, y: Value) -> Value:
    """`exp2(y * log2(x))`, where anything to the power 0 is 1.

    A base that is negative, subnormal or NaN counts as 0, and an infinite one as 2**128.
    """
    return exp2(y * select(x >= _SMALLEST_NORMAL, _log2_of_normal(x), -(2.0**100)))
