"""Compare what was drawn with what a case expects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from types import ModuleType

import numpy as np

from conformance.workers import Failure

TOLERANCE = 0.01


def color(
    gl: ModuleType, rect: Sequence[int], expected: Sequence[float], tolerance: Sequence[float]
) -> None:
    """Check every pixel of (x, y, width, height) against an RGB or RGBA colour."""
    x, y, width, height = rect
    data = gl.glReadPixels(x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    got = np.frombuffer(data, np.uint8).reshape(height, width, 4)[..., : len(expected)]
    wanted, slack = 255 * np.array(expected), 255 * np.array(tolerance[: len(expected)])
    if width * height > 1:  # piglit compares areas in whole 8-bit steps
        wanted, slack = np.floor(wanted), np.ceil(slack)
    wrong = ~(np.abs(got - wanted) <= slack).all(axis=-1)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise Failure(
            f"probe at ({x + column}, {y + row}): expected {_show(expected)}, "
            f"got {_show(got[row, column] / 255)}; {wrong.sum()} of {wrong.size} pixels differ"
        )


def depth(gl: ModuleType, x: int, y: int, expected: float) -> None:
    data = gl.glReadPixels(x, y, 1, 1, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT)
    got = float(np.frombuffer(data, np.float32)[0])
    if not abs(got - expected) < TOLERANCE:
        raise Failure(f"depth probe at ({x}, {y}): expected {expected:.3f}, got {got:.3f}")


def _show(channels: Iterable[float]) -> str:
    return "(" + ", ".join(f"{channel:.3f}" for channel in channels) + ")"
