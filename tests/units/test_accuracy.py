"""GLSL's functions, compiled and run, keep to GLSL 4.60's bounds or to the documented errors."""

import pytest

from benchmarks.accuracy import CASES, largest_error

ULPS = {"exp2": 3, "log2": 3, "log": 3, "inversesqrt": 2, "sqrt": 0.5, "asinh": 20, "pow": 30}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.call)
def test_largest_error(case):
    name = case.call.split("(")[0]
    ulps = 3 + 2 * case.ranges[0][1] if name == "exp" else ULPS.get(name, 10)
    assert largest_error(case, 128) <= (2**-21 if case.absolute else ulps)
