"""Sine and cosine in double precision, for matrices and meshes.

The C library's differ in their last bits between machines. These use only +, -, * and /, with no
branch, so floats, numpy arrays and emitted code all give the same bits.
"""

import math
from typing import Any

# Adding and subtracting this rounds a double to the nearest whole number.
_ROUNDER = 1.5 * 2.0**52
# Taylor's series is exact to the last bit or two within 45 degrees of zero.
_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(8))]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in reversed(range(9))]


def sin_cos_degrees(angle: Any) -> tuple[Any, Any]:
    """Multiples of 90 degrees give exactly 0 and 1, so right-angle turns keep pixels aligned."""
    quarters = angle / 90.0 + _ROUNDER - _ROUNDER
    rest = (angle - quarters * 90.0) * (math.pi / 180.0)
    sine, cosine = rest * _polynomial(_SINE, rest * rest), _polynomial(_COSINE, rest * rest)
    turn = quarters - (quarters / 4.0 + _ROUNDER - _ROUNDER) * 4.0
    # Polynomials that pass through the sine and cosine of -2, -1, 0, 1 and 2 quarter turns.
    turn_sine = turn * (4.0 - turn * turn) / 3.0
    turn_cosine = (turn * turn - 1.0) * (turn * turn - 6.0) / 6.0
    return sine * turn_cosine + cosine * turn_sine, cosine * turn_cosine - sine * turn_sine


def _polynomial(coefficients: list[float], x: Any) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = x * total + coefficient
    return total
