"""A histogram of bytes in CUDA C, with atomics."""

from pathlib import Path

import numpy as np

from softgl.compute import cuda

kernels = cuda.compile(Path(__file__).with_suffix(".cu"))


def histogram(data):
    bins = np.zeros(256, np.uint32)
    kernels.histogram[data.size // 65536 + 1, 256](data, data.size, bins)
    return bins


if __name__ == "__main__":
    samples = np.random.default_rng(1).binomial(255, 0.5, 4_000_000).astype(np.uint8)
    counts = histogram(samples)
    for value in range(104, 152, 2):
        print(value, "#" * int(70 * counts[value] / counts.max()))
    print("numpy agrees:", np.array_equal(counts, np.bincount(samples, minlength=256)))
