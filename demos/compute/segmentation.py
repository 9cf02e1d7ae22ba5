"""Image segmentation in Brook: a region grows from a seed by diffusion, and stops at edges."""

from pathlib import Path

import numpy as np
from PIL import Image

from softgl.compute import brook

kernels = brook.compile(Path(__file__).with_suffix(".br"))


def segment(picture, seed, steps, edge=0.1):
    """The smoothed picture, and how far each pixel belongs to the region of the `seed` mask."""
    state = np.dstack([picture, seed]).astype(np.float32)
    spare = np.empty_like(state)
    for _ in range(steps):
        kernels.diffuse(state, edge, spare)
        state, spare = spare, state
    return state[..., 0], state[..., 1]


def scan(size):
    """A noisy picture of a star and a disc, the star's true mask, and a seed inside it."""
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    star = np.hypot(x, y) < 0.55 + 0.2 * np.cos(5 * np.arctan2(y, x))
    disc = np.hypot(x + 0.7, y - 0.75) < 0.18
    noise = np.random.default_rng(1).normal(0, 0.03, x.shape)
    return 0.25 + 0.45 * (star | disc) + noise, star, np.hypot(x, y) < 0.1


if __name__ == "__main__":
    picture, star, seed = scan(384)
    smoothed, region = segment(picture, seed, steps=800)
    tinted = smoothed[..., None] * (1 - region[..., None] * (0, 0.6, 0.7))
    panels = np.hstack([np.dstack([picture] * 3), tinted])
    Image.fromarray((panels.clip(0, 1) * 255).astype(np.uint8)).save("segmentation.png")
    print(f"wrote segmentation.png; the region has {kernels.area(region):.0f} pixels", end="")
    print(f" and the star {star.sum()}")
