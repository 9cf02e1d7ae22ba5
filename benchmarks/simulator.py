"""Kernels with barriers, in softgl and on numba's CUDA simulator, which gives each a thread."""

import importlib
import os

import numpy as np
from numba import config, float32

from benchmarks.workloads import CUDA

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
config.reload_config()
cuda = importlib.import_module("numba.cuda")


@cuda.jit
def _tree_sum(values, sums):
    partial, t = cuda.shared.array(256, float32), cuda.threadIdx.x
    partial[t] = values[cuda.blockIdx.x * 256 + t]
    stride = 128
    while stride:
        cuda.syncthreads()
        if t < stride:
            partial[t] += partial[t + stride]
        stride //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = partial[0]


@cuda.jit
def _tiled_product(a, b, c, n):
    left = cuda.shared.array((16, 16), float32)  # the simulator tells these apart by their lines
    right = cuda.shared.array((16, 16), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    column, row, total = cuda.blockIdx.x * 16 + x, cuda.blockIdx.y * 16 + y, 0
    for start in range(0, n, 16):
        left[y, x], right[y, x] = a[row, start + x], b[start + y, column]
        cuda.syncthreads()
        for k in range(16):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    c[row, column] = total


def pairs():
    """For each kernel: its name, its result, and the launch in softgl and on the simulator."""
    a, b, c = np.random.default_rng(1).random((3, 32, 32), np.float32)
    sums = np.empty(4, np.float32)
    yield (
        "tree sum",
        sums,
        lambda: CUDA.tree_sum[4, 256](a, sums),
        lambda: _tree_sum[4, 256](a.ravel(), sums),
    )
    yield (
        "tiled product",
        c,
        lambda: CUDA.tiled_product[(2, 2), (16, 16)](a, b, c, 32),
        lambda: _tiled_product[(2, 2), (16, 16)](a, b, c, 32),
    )
