"""The plainest rasterizer that follows the rules, in exact integers: the oracle for the fast one.

Coordinates are subpixels, 256 to a pixel; arrays have the bottom row first.
"""

from fractions import Fraction

import numpy as np

CENTRE = (128, 128)


def triangle_coverage(corners, width, height, sample=CENTRE):
    """A sample on an edge belongs to the triangle that is to the right of the edge, or above it."""
    (x0, y0), (x1, y1), (x2, y2) = corners = [tuple(map(int, corner)) for corner in corners]
    area = (x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)
    if area < 0:
        corners.reverse()
    y, x = np.mgrid[:height, :width].astype(np.int64) * 256
    inside = np.full((height, width), area != 0)
    for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
        side = (bx - ax) * (y + sample[1] - ay) - (by - ay) * (x + sample[0] - ax)
        owns_edge = by < ay or (by == ay and bx > ax)
        inside &= side >= 0 if owns_edge else side > 0
    return inside


def line_coverage(start, end, width, height):
    """The diamond-exit rule, for a line that passes through no corner or side of a diamond."""
    (x0, y0), (x1, y1) = start, end
    covered = np.zeros((height, width), bool)
    for row, column in np.ndindex(height, width):
        dx, dy = x0 - column * 256 - 128, y0 - row * 256 - 128
        # The distance from the centre is convex along the line, so is least at a kink or an end.
        kinks = [Fraction(-d, step) for d, step in ((dx, x1 - x0), (dy, y1 - y0)) if step]
        distances = [
            abs(dx + t * (x1 - x0)) + abs(dy + t * (y1 - y0)) for t in (1, 0, *kinks) if 0 <= t <= 1
        ]
        covered[row, column] = min(distances) < 128 <= distances[0]
    return covered
