import numpy as np
import pytest
from numpy.testing import assert_allclose

from softgl.compute import blas

random = np.random.default_rng(1).random


@pytest.mark.parametrize("length", [0, 1, 16, 1000, 70_001])
def test_saxpy_and_sdot(length):
    x, y = random((length, 2), "f").T
    assert blas.sdot(x, y) == pytest.approx(x.astype(float) @ y, 1e-6)
    expected = 3 * x + y
    assert blas.saxpy(3, x, y) is y
    assert_allclose(y, expected, rtol=1e-6)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (5, 32), (70, 109)])
@pytest.mark.parametrize("order", "CF")
def test_sgemv(shape, order):
    a, x, y = (
        np.array(random(shape), "f", order=order),
        random(shape[1], "f"),
        random(shape[0], "f"),
    )
    expected = 2 * a @ x - y
    assert blas.sgemv(2, a, x, -1, y) is y
    assert_allclose(y, expected, atol=1e-4)
    assert_allclose(blas.sgemv(1, a, x), a @ x, atol=1e-4)
    assert_allclose(blas.sgemv(1, a, x, 0, y * np.nan), a @ x, atol=1e-4)


V, M = np.ones(4, "f"), np.ones((4, 4), "f")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: blas.saxpy(1, V[:2], V), ValueError, r"'y' must have the shape \(2,\)"),
        (lambda: blas.saxpy("1", V, V), TypeError, "'alpha'"),
        (lambda: blas.sdot(V, V.astype(float)), TypeError, "'y' must be a float32 array"),
        (lambda: blas.sdot(M, M), ValueError, "'x' must have the shape"),
        (lambda: blas.sgemv(1, M, V[:2]), ValueError, "'x' must have the shape"),
        (lambda: blas.sgemv(1, M, V, 1, V[:2]), ValueError, "'y' must have the shape"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("m", "k", "n"), [(0, 3, 2), (3, 0, 2), (1, 1, 1), (70, 45, 33)])
def test_sgemm(m, k, n):
    a, b, c = random((m, k), "f"), random((n, k), "f").T, random((n, m), "f").T
    expected = 2 * a @ b - c
    assert blas.sgemm(2, a, b, -1, c) is c
    assert_allclose(c, expected, atol=1e-4)
    assert_allclose(blas.sgemm(1, a, b, 0, c * np.nan), a @ b, atol=1e-4)


def test_sgemm_may_overwrite_a_factor():
    a = random((80, 80), "f")
    expected = a @ a
    assert_allclose(blas.sgemm(1, a, a, 0, a), expected, rtol=1e-5)
