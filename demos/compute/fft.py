"""A 2D FFT in Brook. Saves a picture, its spectrum, and the picture without its fine detail."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from softgl.compute import brook

kernels = brook.compile(Path(__file__).with_suffix(".br"))


def fft2(picture, inverse=False):
    """Both extents must be powers of two."""
    data = np.array(picture, np.complex64, order="C")
    if data.ndim != 2 or any(extent.bit_count() != 1 for extent in data.shape):
        raise ValueError(f"the shape must be two powers of two, not {data.shape}")
    spare = np.empty_like(data)
    turn = math.tau if inverse else -math.tau
    for along, length in ((0, 1), data.shape[0]), ((1, 0), data.shape[1]):
        for stage in range(length.bit_length() - 1):
            source, target = (each[..., None].view(np.float32) for each in (data, spare))
            kernels.butterflies(source, along, length, 1 << stage, turn, target)
            data, spare = spare, data
    return data / data.size if inverse else data


if __name__ == "__main__":
    y, x = np.mgrid[-256:256, -256:256]
    picture = (abs(x + y / 3) < 90) & (abs(y - x / 3) < 140) ^ (np.hypot(x - 70, y + 90) < 80)
    spectrum = np.fft.fftshift(fft2(picture))
    blurred = fft2(np.fft.ifftshift(spectrum * (np.hypot(x, y) < 16)), inverse=True).real
    panels = np.hstack([picture, np.log1p(abs(spectrum)) / 9, blurred * 0.8 + 0.1])
    Image.fromarray((panels.clip(0, 1) * 255).astype(np.uint8)).save("fft.png")
    print("wrote fft.png; the spectrum differs from numpy's by", end=" ")
    print(abs(fft2(picture) - np.fft.fft2(picture)).max() / picture.sum(), "of its peak")
