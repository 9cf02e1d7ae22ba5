"""Four routines of the BLAS, on float32 arrays. Results do not depend on the thread count."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from softgl.compute import brook, cuda
from softgl.compute.brook.arguments import Array

__all__ = ["saxpy", "sdot", "sgemm", "sgemv"]

_GROUP = 4, 4  # the products that one element of `dot16` sums

_KERNELS = """
kernel void axpy(float alpha, float x<>, out float y<>) { y += alpha * x; }
kernel void axpby(float alpha, float x<>, float beta, out float y<>) {
    y = beta == 0 ? alpha * x : alpha * x + beta * y;
}
kernel void multiply(float x<>, float y<>, out float product<>) { product = x * y; }
kernel void dot16(float4x4 x<>, float4x4 y<>, out float sum<>) {
    sum = (dot(x[0], y[0]) + dot(x[1], y[1])) + (dot(x[2], y[2]) + dot(x[3], y[3]));
}
reduce void total(float v<>, reduce float sum<>) { sum += v; }
"""


@cache
def _kernels() -> brook.Module:
    return brook.compile(_KERNELS)


@cache
def _matrix_kernels() -> cuda.Module:
    return cuda.compile(Path(__file__).with_name("sgemm.cu"))


def _check(routine: str, name: str, array: Any, shape: tuple[int | None, ...] | None) -> None:
    """None in a shape stands for any extent."""
    if not isinstance(array, np.ndarray) or array.dtype != np.float32:
        given = array.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise TypeError(f"{routine}(): '{name}' must be a float32 array, not {given}")
    if shape is not None and (
        len(shape) != array.ndim
        or any(n not in (None, extent) for n, extent in zip(shape, array.shape, strict=True))
    ):
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"{routine}(): '{name}' must have the shape {wanted}, not {array.shape}")


def _row_dots(rows: Array, x: Array) -> Array:
    """Summing small groups as they are multiplied leaves the reduction little to read."""
    kernels, (height, width) = _kernels(), rows.shape
    groups, rest = divmod(width, 16)
    sums, result = np.empty((height, groups + rest), "f"), np.empty((height, 1), "f")
    if height:
        split = 16 * groups
        grouped = rows[:, :split].reshape(height, groups, *_GROUP)
        kernels.dot16(grouped, x[:split].reshape(1, groups, *_GROUP), sums[:, :groups])
        kernels.multiply(rows[:, split:], x[None, split:], sums[:, groups:])
        kernels.total(sums, result)
    return result[:, 0]


def saxpy(alpha: float, x: Array, y: Array) -> Array:
    """Adds `alpha * x` to `y`, and returns `y`."""
    _check("saxpy", "x", x, None)
    _check("saxpy", "y", y, x.shape)
    _kernels().axpy(alpha, x, y)
    return y


def sdot(x: Array, y: Array) -> float:
    """The dot product of two vectors."""
    _check("sdot", "x", x, (None,))
    _check("sdot", "y", y, x.shape)
    return float(_row_dots(x[None], y)[0])


def sgemv(alpha: float, a: Array, x: Array, beta: float = 0, y: Array | None = None) -> Array:
    """`alpha * a @ x + beta * y`, in `y` if it is given. Where `beta` is 0, `y` is not read."""
    _check("sgemv", "a", a, (None, None))
    _check("sgemv", "x", x, a.shape[1:])
    y = np.zeros(len(a), "f") if y is None else y
    _check("sgemv", "y", y, a.shape[:1])
    _kernels().axpby(alpha, _row_dots(a, x), beta, y)
    return y


def sgemm(alpha: float, a: Array, b: Array, beta: float = 0, c: Array | None = None) -> Array:
    """`alpha * a @ b + beta * c`, in `c` if it is given. Where `beta` is 0, `c` is not read."""
    _check("sgemm", "a", a, (None, None))
    _check("sgemm", "b", b, (a.shape[1], None))
    (m, k), n = a.shape, b.shape[1]
    c = np.zeros((m, n), "f") if c is None else c
    _check("sgemm", "c", c, (m, n))
    a, b = (factor.copy() if np.may_share_memory(factor, c) else factor for factor in (a, b))
    _matrix_kernels().sgemm[(-(-n // 32), -(-m // 32)), (32, 16)](alpha, a, b, beta, c, m, n, k)
    return c
