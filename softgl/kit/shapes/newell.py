"""The Utah teapot: 32 bicubic Bezier patches.

The control points are Martin Newell's (University of Utah, 1975), in the squatter proportions
that Jim Blinn gave them, with the bottom of Frank Crow's 1987 listing. Its symmetry lets the round
parts be stored as profiles, and the handle and spout as one of their halves.
"""

from __future__ import annotations

import numpy as np

from softgl.kit.shapes.mesh import Floats, Mesh, fractions, join, scaled, surface, unit

# Each row is a cubic curve of four (radius, height) points.
_PROFILES = [
    [(1.4, 2.4), (1.3375, 2.53125), (1.4375, 2.53125), (1.5, 2.4)],  # rim
    [(1.5, 2.4), (1.75, 1.875), (2, 1.35), (2, 0.9)],  # upper body
    [(2, 0.9), (2, 0.45), (1.5, 0.225), (1.5, 0.15)],  # lower body
    [(0, 3.15), (0.8, 3.15), (0, 2.85), (0.2, 2.7)],  # knob
    [(0.2, 2.7), (0.4, 2.55), (1.3, 2.55), (1.3, 2.4)],  # lid
    [(1.5, 0.15), (1.5, 0.075), (1.425, 0), (0, 0)],  # bottom
]
_QUARTER_CIRCLE = [(1, 0), (1, -0.56), (0.56, -1), (0, -1)]

# A tube's cross-sections: x and height on one side, the same on the other, and the half width.
_HANDLE = [
    (-1.6, 2.025, -1.5, 2.25, 0.3),
    (-2.3, 2.025, -2.5, 2.25, 0.3),
    (-2.7, 2.025, -3, 2.25, 0.3),
    (-2.7, 1.8, -3, 1.8, 0.3),
    (-2.7, 1.575, -3, 1.35, 0.3),
    (-2.5, 1.125, -2.65, 0.9375, 0.3),
    (-2, 0.9, -1.9, 0.6, 0.3),
]
_SPOUT = [
    (1.7, 1.425, 1.7, 0.6, 0.66),
    (2.6, 1.425, 3.1, 0.825, 0.66),
    (2.3, 2.1, 2.4, 2.025, 0.25),
    (2.7, 2.4, 3.3, 2.4, 0.25),
    (2.8, 2.475, 3.525, 2.49375, 0.25),
    (2.9, 2.475, 3.45, 2.5125, 0.15),
    (2.8, 2.4, 3.2, 2.4, 0.15),
]
_HEIGHT = 3.15


def teapot(size: float = 1.0, steps: int = 12) -> Mesh:
    """Upright along y with its spout towards +x; `size` is the body's radius.

    Each patch is `steps` by `steps` quadrilaterals, and shows a whole texture.
    """
    along = fractions(steps, "steps")
    x, y, z = np.moveaxis(_patches(), -1, 0)
    upright = np.stack([x, z - _HEIGHT / 2, -y], -1) / 2
    points = _evaluate(upright, _bernstein(along), _bernstein(along))
    # At the knob's top and the bottom's centre a patch's edge is one point, with no tangent.
    inside = np.clip(along, 1e-6, 1 - 1e-6)
    across = _evaluate(upright, _bernstein(inside), _slopes(inside))
    down = _evaluate(upright, _slopes(inside), _bernstein(inside))
    return scaled(join(list(map(surface, points, unit(np.cross(across, down))))), size)


def _patches() -> Floats:
    """All control points, as (patch, row, column, xyz) with z up."""

    def mirrored(patches: Floats, axis: int) -> Floats:
        flip = np.where(np.arange(3) == axis, -1, 1)
        return np.concatenate([patches, patches[:, :, ::-1] * flip])

    quarters = [
        [[(radius * x, radius * y, z) for x, y in _QUARTER_CIRCLE] for radius, z in profile]
        for profile in _PROFILES
    ]
    halves = [
        [[(x, 0, z), (x, -w, z), (u, -w, v), (u, 0, v)] for x, z, u, v, w in tube[row : row + 4]]
        for tube in (_HANDLE, _SPOUT)
        for row in (0, 3)
    ]
    return mirrored(np.concatenate([mirrored(np.array(quarters), 0), halves]), 1)


def _bernstein(t: Floats) -> Floats:
    s = 1 - t
    return np.array([s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t])


def _slopes(t: Floats) -> Floats:
    s = 1 - t
    return np.array([-s * s, s * s - 2 * s * t, 2 * s * t - t * t, t * t])


def _evaluate(patches: Floats, row_weights: Floats, column_weights: Floats) -> Floats:
    # Spelt out, because a matrix product goes through BLAS and differs between machines.
    rows = sum(patches[:, None, n] * row_weights[n][:, None, None] for n in range(4))
    grid = sum(np.asarray(rows)[:, :, None, n] * column_weights[n][:, None] for n in range(4))
    return np.asarray(grid)
