"""Tiled matrix multiplication in CUDA C, timed against numpy's BLAS."""

import timeit
from pathlib import Path

import numpy as np

import softgl.compute
from softgl.compute import cuda

kernels = cuda.compile(Path(softgl.compute.__file__).with_name("sgemm.cu"))


def multiply(a, b):
    (m, k), n = a.shape, b.shape[1]
    c = np.empty((m, n), np.float32)
    kernels.sgemm[(-(-n // 32), -(-m // 32)), (32, 16)](1, a, b, 0, c, m, n, k)
    return c


if __name__ == "__main__":
    a, b = np.random.default_rng(1).random((2, 1024, 1024), np.float32)
    print("the product differs from numpy's by at most", abs(multiply(a, b) - a @ b).max())
    for name, function in ("softgl", multiply), ("numpy", np.matmul):
        seconds = min(timeit.repeat(lambda f=function: f(a, b), number=1, repeat=3))
        print(f"{name}: {2 * 1024**3 / seconds / 1e9:.0f} GFLOP/s")
