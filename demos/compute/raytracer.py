"""A ray tracer in one Brook kernel: spheres, shadows and reflections."""

from pathlib import Path

import numpy as np
from PIL import Image

from softgl.compute import brook

kernels = brook.compile(Path(__file__).with_suffix(".br"))

SPHERES = np.array(
    [
        ((0, -40, 0), 40, (0.8, 0.8, 0.75), 0.15),
        ((0, 1, -0.5), 1, (0.9, 0.9, 0.9), 0.8),
        ((-1.9, 0.65, 0), 0.7, (0.9, 0.15, 0.1), 0.2),
        ((1.8, 0.56, 0.3), 0.6, (0.1, 0.3, 0.9), 0.3),
        ((-0.7, 0.27, 1.4), 0.3, (0.9, 0.7, 0.1), 0.4),
        ((0.6, 0.22, 1.6), 0.25, (0.1, 0.7, 0.3), 0.1),
        ((3.4, 0.9, -3), 1.2, (0.8, 0.4, 0.8), 0.3),
        ((-3.6, 0.7, -3.5), 1, (0.2, 0.8, 0.8), 0.5),
    ],
    [("center", "f4", 3), ("radius", "f4"), ("color", "f4", 3), ("mirror", "f4")],
)


def render(pixels):
    """Fills a (height, width, 3) float32 array with linear colour, the top row first."""
    height, width, _ = pixels.shape
    screen = brook.iter((-1, height / width), (1, -height / width), (height, width))
    kernels.trace(screen, SPHERES, len(SPHERES), pixels)
    return pixels


if __name__ == "__main__":
    pixels = render(np.empty((720, 1280, 3), np.float32))
    Image.fromarray((pixels.clip(0, 1) ** (1 / 2.2) * 255).astype(np.uint8)).save("raytracer.png")
    print("wrote raytracer.png")
