"""A prefix sum in CUDA C: each block scans its part, and then the blocks' totals are scanned."""

from pathlib import Path

import numpy as np

from softgl.compute import cuda

kernels = cuda.compile(Path(__file__).with_suffix(".cu"))
PART = 256


def scan(values):
    """Replaces each int32 with the sum of those before it."""
    totals = np.empty(-(-len(values) // PART), np.int32)
    kernels.scan[len(totals), PART // 2, 4 * PART](values, len(values), totals)
    if len(totals) > 1:
        kernels.add_earlier_blocks[len(totals), PART](values, len(values), scan(totals))
    return values


if __name__ == "__main__":
    numbers = np.random.default_rng(1).integers(0, 10, 1_000_000, np.int32)
    sums = scan(numbers.copy())
    print(numbers, sums, sep="\n")
    print("numpy agrees:", np.array_equal(sums, numbers.cumsum() - numbers))
