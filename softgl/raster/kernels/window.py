"""Where a draw goes in its targets: the viewport's mapping, and the pixels that it may touch."""

from __future__ import annotations

from softgl.raster.layout import GUARD_HIGH, GUARD_LOW, MAX_SIZE, PIXEL
from softgl.raster.simd import Pointer, inline

_FARTHEST = 2 * MAX_SIZE  # a viewport's corner


@inline
def narrow(kept: Pointer, area: Pointer, box: Pointer) -> None:
    x0, y0 = min(max(area.x0, box[0]), area.x1), min(max(area.y0, box[1]), area.y1)
    kept.x1 = max(min(area.x1, box[0] + box[2]), x0)
    kept.y1 = max(min(area.y1, box[1] + box[3]), y0)
    kept.x0, kept.y0 = x0, y0


@inline
def map_axis(chunk: Pointer, box: Pointer, axis: int) -> tuple[int, int]:
    """Returns the viewport's two ends, in subpixels."""
    start, size = min(max(box[axis], -_FARTHEST), _FARTHEST), min(max(box[2 + axis], 1), MAX_SIZE)
    half = size * 0.5
    middle = start + half
    chunk.scale[axis], chunk.offset[axis] = half * PIXEL, middle * PIXEL
    chunk.guard[2 * axis] = (GUARD_LOW - middle) / half
    chunk.guard[2 * axis + 1] = (GUARD_HIGH - middle) / half
    return start * PIXEL, (start + size) * PIXEL


@inline
def find_window(chunk: Pointer, draw: Pointer) -> None:
    viewport, whole, targets = chunk.viewport, chunk.point_bounds, chunk.pool.targets
    viewport.x0, viewport.x1 = map_axis(chunk, draw.viewport, 0)
    viewport.y0, viewport.y1 = map_axis(chunk, draw.viewport, 1)
    chunk.scale[2], chunk.offset[2] = draw.depth_scale, draw.depth_offset
    whole.x0, whole.y0, whole.x1, whole.y1 = 0, 0, targets.width, targets.height
    narrow(chunk.point_bounds, whole, draw.scissor)
    narrow(chunk.bounds, chunk.point_bounds, draw.viewport)
