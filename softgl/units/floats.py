"""The small float encodings, and the sRGB curve. Encoded values are I32 lanes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from softgl.lanes import F32, I32, U16, Value, clamp, floor, fma, maximum, minimum, select, sqrt
from softgl.units.transcendentals import polynomial

_F16 = np.dtype(np.float16)
_REBIAS = (127 - 15) << 23  # every small float has five bits of exponent
_SMALLEST_NORMAL = 2.0**-14

# Polynomials about 1, so that white is exact: of the encoded value, and of the fourth root.
_FROM_SRGB = 1.0, 2.2735343, 1.490695, 0.10217723, -0.2181025, -0.18730894, -0.08331683
_TO_SRGB = 1.0, 1.7597021, 0.60128736, -0.0151425935, 0.0784707


def one_nan(x: Value) -> Value:
    """Give every NaN the same bits: those that arithmetic makes differ between processors."""
    return select(x == x, x, math.nan)


def from_unsigned_float(bits: Value, mantissa: int) -> Value:
    """Decode the low `5 + mantissa` bits."""
    aligned = (bits & (32 << mantissa) - 1) << 23 - mantissa
    normal = (aligned + _REBIAS).view(F32)
    finite = minimum(normal, fma(normal, 2.0, -_SMALLEST_NORMAL))  # the second if subnormal
    special = aligned | select(normal > 2.0**16, aligned.like(0x7FC00000), 0x7F800000)
    return select(normal < 2.0**16, finite, special.view(F32))


def _round_magnitude(x: Value, mantissa: int) -> Value:
    """Round `x`, which is not negative, to the nearest encoding; ties go to even."""
    dropped, bits = 23 - mantissa, x.view(I32)
    normal = bits + ((1 << dropped - 1) - 1 - _REBIAS) + (bits >> dropped & 1) >> dropped
    rounder = x.like(_SMALLEST_NORMAL * 2**dropped)
    subnormal = (x + rounder).view(I32) - rounder.view(I32)
    return select(x < _SMALLEST_NORMAL, subnormal, minimum(normal, 31 << mantissa))


def to_unsigned_float(x: Value, mantissa: int) -> Value:
    """Negative numbers become 0, and finite ones stay finite."""
    largest = 2.0**16 - 2.0 ** (15 - mantissa)
    bits = _round_magnitude(select(x < math.inf, clamp(x, 0.0, largest), x), mantissa)
    return select(x == x, bits, 63 << mantissa - 1)


def half_to_float(bits: Value) -> Value:
    """Decode the low 16 bits of I32 or U32 lanes."""
    bits = bits.view(I32)
    if bits.lanes.converts_halves:
        return bits.astype(U16).view(_F16).astype(F32)
    return (from_unsigned_float(bits, 10).view(I32) | (bits & 0x8000) << 16).view(F32)


def float_to_half(x: Value) -> Value:
    """Round to nearest, ties to even."""
    if x.lanes.converts_halves:
        return one_nan(x).astype(_F16).view(U16).astype(I32)
    return select(x == x, _round_magnitude(abs(x), 10) | x.view(I32) >> 16 & 0x8000, 0x7E00)


def _power_of_two(exponent: Value) -> Value:
    return (exponent + 127 << 23).view(F32)


def shared_scale(word: Value) -> Value:
    """What the mantissas of an RGB9E5 word are multiplied by."""
    return _power_of_two((word >> 27 & 31) - 24)


def to_shared_exponent(color: Sequence[Value]) -> Value:
    """An RGB9E5 word."""
    red, green, blue = (clamp(channel, 0.0, 511.0 * 128) for channel in color[:3])
    brightest = maximum(maximum(red, green), blue).view(I32)
    rounded = brightest + (1 << 14)  # to nine bits, which may carry into the exponent
    exponent = maximum((rounded >> 23) - 111, 0)
    scale = _power_of_two(24 - exponent)
    r, g, b = (floor(fma(c, scale, 0.5)).astype(I32, in_range=True) for c in (red, green, blue))
    return r | g << 9 | b << 18 | exponent << 27


def from_srgb(x: Value) -> Value:
    """The linear value of `x`, which is within 0..1."""
    return select(x <= 0.04045, x * (1 / 12.92), polynomial(x - 1.0, _FROM_SRGB))


def to_srgb(x: Value) -> Value:
    """The encoded value of `x`, which is within 0..1."""
    return select(x < 0.0031308, x * 12.92, polynomial(sqrt(sqrt(x)) - 1.0, _TO_SRGB))
