"""SAXPY and SGEMV in Brook: a plain kernel, a stream that repeats, and a reduction of each row."""

from pathlib import Path

import numpy as np

from softgl.compute import brook

kernels = brook.compile(Path(__file__).with_suffix(".br"))


def saxpy(a, x, y):
    """The last axis holds the four components of a float4."""
    result = np.empty_like(x)
    kernels.saxpy(a, x, y, result)
    return result


def sgemv(alpha, matrix, x, beta, y):
    products, sums, result = np.empty_like(matrix), np.empty_like(y), np.empty_like(y)
    kernels.weigh(matrix, x[None], products)  # x repeats down the rows
    kernels.total(products, sums[:, None])
    kernels.combine(alpha, sums, beta, y, result)
    return result


if __name__ == "__main__":
    random = np.random.default_rng(1).random
    x, y = random((2, 1024, 1024, 4), np.float32)
    print("SAXPY differs from numpy by", abs(saxpy(2.5, x, y) - (2.5 * x + y)).max())
    matrix, (x, y) = random((1024, 1024), np.float32), random((2, 1024), np.float32)
    difference = sgemv(2, matrix, x, 3, y) - (2 * matrix @ x + 3 * y)
    print("SGEMV differs from numpy by", abs(difference).max())
