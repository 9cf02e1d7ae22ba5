import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from softgl.units import matrices
from softgl.units.angles import sin_cos_degrees

_MATRIX = st.lists(st.integers(-9, 9).map(float), min_size=16, max_size=16)


def square(matrix):
    return np.reshape(matrix, (4, 4)).T


@given(st.floats(-1e6, 1e6))
def test_sine_and_cosine_agree_with_the_c_library(degrees):
    radians = math.radians(math.fmod(degrees, 360))
    expected = math.sin(radians), math.cos(radians)
    assert sin_cos_degrees(degrees) == pytest.approx(expected, abs=2e-15)


def test_right_angles_are_exact():
    sine, cosine = sin_cos_degrees(90.0 * np.arange(-4, 4))
    assert (sine.tolist(), cosine.tolist()) == ([0, 1, 0, -1] * 2, [1, 0, -1, 0] * 2)


@given(_MATRIX, _MATRIX)
def test_products_and_inverses_agree_with_numpy(a, b):
    assert np.array_equal(square(matrices.multiply(a, b)), square(a) @ square(b))
    assert matrices.determinant(a) == round(np.linalg.det(square(a)))
    assume(matrices.determinant(a) and round(np.linalg.det(square(a)[:3, :3])))
    assert square(matrices.inverse(a)) == pytest.approx(np.linalg.inv(square(a)), abs=1e-9)
    normal = np.reshape(matrices.normal_matrix(a), (3, 4))[:, :3]
    assert normal == pytest.approx(np.linalg.inv(square(a)[:3, :3]), abs=1e-9)


def test_a_third_of_a_turn_about_the_diagonal_swaps_the_axes():
    turned = matrices.rotated(matrices.IDENTITY, 120, 2, 2, 2)
    assert matrices.transform(turned, (1, 2, 3, 1)) == pytest.approx([3, 1, 2, 1])
    assert matrices.rotated(matrices.IDENTITY, 120, 0, 0, 0) == list(matrices.IDENTITY)
