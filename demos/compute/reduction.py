"""A sum in CUDA C, with warp shuffles and shared memory."""

from pathlib import Path

import numpy as np

from softgl.compute import cuda

kernels = cuda.compile(Path(__file__).with_suffix(".cu"))
THREADS, STRETCH = 64, 16384


def total(values):
    while True:
        sums = np.empty(max(-(-values.size // STRETCH), 1), np.float32)
        kernels.sum[len(sums), THREADS](values, values.size, STRETCH, sums)
        if len(sums) == 1:
            return sums[0]
        values = sums


if __name__ == "__main__":
    numbers = np.random.default_rng(1).random(4_000_000, np.float32)
    print(f"softgl: {total(numbers):.1f}, numpy in doubles: {numbers.sum(dtype=float):.1f}")
