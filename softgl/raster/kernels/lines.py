"""Setting lines up. `chunk.template` has the facing, number and depth offset."""

from __future__ import annotations

import math

from softgl.raster.kernels.primitives import LINE, Primitive
from softgl.raster.kernels.triangles import set_up_triangles
from softgl.raster.layout import PIXEL, SUBPIXEL_BITS
from softgl.raster.records import f32, i32
from softgl.raster.simd import Pointer, cast, inline, kernel, load, spread, store

_HALF = PIXEL // 2


@inline
def inherit(chunk: Pointer, primitive: Pointer) -> None:
    template = chunk.template
    primitive.z += template.z
    primitive.inverse_w = math.copysign(primitive.inverse_w, template.inverse_w)
    primitive.provoking = template.provoking
    if chunk.state.has_extras:
        store(cast(i32, primitive) + 16, load(cast(i32, template) + 16, 8))


@inline
def emit_line(chunk: Pointer, start: int, end: int, x0: int, y0: int, x1: int, y1: int) -> None:
    """Append a primitive whose values run from one vertex to another, within a box of pixels."""
    bounds = chunk.state.bounds
    x0, y0, x1, y1 = max(x0, bounds.x0), max(y0, bounds.y0), min(x1, bounds.x1), min(y1, bounds.y1)
    if x0 >= x1 or y0 >= y1:
        return
    worker, entry = chunk.worker, chunk.entries + chunk.entry_count
    entry.x0, entry.y0, entry.x1, entry.y1 = x0, y0, x1, y1
    entry.primitive, entry.draw = worker.records_end | LINE, chunk.draw_index
    primitive = cast(Primitive, chunk.pool.arena + worker.records_end)
    worker.records_end += chunk.record_bytes
    chunk.entry_count += 1

    a, b = chunk.screen + start, chunk.screen + end
    dx, dy = b.x - a.x, b.y - a.y
    # The second edge is along the minor axis and changes nothing, so values follow the major axis.
    major_x, major_y = (dx, 0) if abs(dx) >= abs(dy) else (0, dy)
    slope = (b.z - a.z) / (major_x + major_y)
    primitive.x, primitive.y, primitive.edge1_x, primitive.edge1_y = a.x, a.y, dx, dy
    primitive.edge2_x, primitive.edge2_y = -major_y, major_x
    primitive.weight1, primitive.weight2 = b.inverse_w / a.inverse_w, 1.0
    primitive.z, primitive.z_by_x, primitive.z_by_y = (
        a.z,
        slope * (major_x != 0),
        slope * (major_y != 0),
    )
    primitive.inverse_w = a.inverse_w
    primitive.vertices[0] = primitive.vertices[2] = chunk.vertex_base + start * chunk.vertex_bytes
    primitive.vertices[1] = chunk.vertex_base + end * chunk.vertex_bytes
    inherit(chunk, primitive)


@kernel
def emit_rectangle(
    chunk: Pointer, start: int, end: int, along_x: int, along_y: int, across_x: int, across_y: int
) -> None:
    """Two triangles that reach `along` past two vertices, and `across` to both sides."""
    spare = chunk.vertex_count
    for corner in range(4):
        ahead, left = (corner & 2) - 1, 2 * (corner & 1) - 1
        placed = chunk.screen + (spare + corner)
        store(cast(f32, placed), load(cast(f32, chunk.screen + (end if ahead > 0 else start)), 4))
        placed.x += ahead * along_x + left * across_x
        placed.y += ahead * along_y + left * across_y
    store(chunk.triangles, spread(i32, 24, spare))
    for corner in range(3):
        chunk.triangles[corner], chunk.triangles[3 + corner] = spare + corner, spare + 1 + corner
    first = chunk.entry_count
    set_up_triangles(chunk, chunk.triangles, chunk.numbers, 2, False)
    for index in range(first, chunk.entry_count):
        primitive = cast(Primitive, chunk.pool.arena + chunk.entries[index].primitive)
        for corner in range(3):
            at_start = (
                primitive.vertices[corner] < chunk.vertex_base + (spare + 2) * chunk.vertex_bytes
            )
            primitive.vertices[corner] = (
                chunk.vertex_base + (start if at_start else end) * chunk.vertex_bytes
            )
        inherit(chunk, primitive)


@inline
def next_diamond(major: int, minor: int, direction: int) -> int:
    """Of the pixels along a line's major axis, the first whose diamond is not yet left behind.

    For a line that runs backwards it is one more, so that either way two ends bound a range.
    """
    along, across = (major & PIXEL - 1) - _HALF, (minor & PIXEL - 1) - _HALF
    has_left = along * direction > 0 and abs(along) + abs(across) >= _HALF
    return (major >> SUBPIXEL_BITS) + (has_left == (direction > 0))


@kernel
def set_up_line(chunk: Pointer, start: int, end: int) -> None:
    state, template = chunk.state, chunk.template
    a, b = chunk.screen + start, chunk.screen + end
    dx, dy = b.x - a.x, b.y - a.y
    if dx == 0 and dy == 0:
        return
    x_major = abs(dx) >= abs(dy)
    major0, major1, minor0, minor1 = (a.x, b.x, a.y, b.y) if x_major else (a.y, b.y, a.x, b.x)
    direction, shift = 1 if major1 > major0 else -1, (state.whole_line_width - 1) * _HALF
    from_pixel = next_diamond(major0, minor0 - shift, direction)
    to_pixel = next_diamond(major1, minor1 - shift, direction)
    is_rectangle = state.sample_reach or state.smooth_lines
    if is_rectangle or state.has_extras:
        length = math.sqrt(dx * dx + dy * dy)
        template.size, template.length = 0.0, length / PIXEL
        template.origin_x, template.origin_y = a.x, a.y
        template.direction_x, template.direction_y = dx / length, dy / length
        # The count at the start vertex, such that the first pixel is half way through its own.
        first_edge = direction * (from_pixel * PIXEL - major0) / PIXEL
        template.stipple = chunk.stipple - first_edge
        chunk.stipple += abs(to_pixel - from_pixel)
        if is_rectangle:
            along = state.smooth_lines * _HALF / length
            across = state.line_width * _HALF / length + along
            along_x, along_y = round(dx * along), round(dy * along)
            emit_rectangle(
                chunk, start, end, along_x, along_y, round(-dy * across), round(dx * across)
            )
            return
    x0, x1 = min(from_pixel, to_pixel), max(from_pixel, to_pixel)
    y0 = min(minor0, minor1) - shift - _HALF >> SUBPIXEL_BITS
    y1 = (max(minor0, minor1) + shift + _HALF >> SUBPIXEL_BITS) + 1
    if not x_major:
        x0, y0, x1, y1 = y0, x0, y1, x1
    emit_line(chunk, start, end, x0, y0, x1, y1)
