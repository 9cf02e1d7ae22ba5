"""Setting lines up, eight at a time."""

from __future__ import annotations

import math

from softgl.raster.kernels.chunk import RESTARTS_STIPPLE
from softgl.raster.kernels.primitives import (
    LINE,
    gather_groups,
    lane_numbers,
    store_groups,
    whole_line_width,
)
from softgl.raster.kernels.strokes import (
    begin_primitive,
    emit_rectangle,
    emit_with_extras,
    store_stroke,
)
from softgl.raster.kernels.triangles import emit_groups, store_entries
from softgl.raster.layout import HALF_PIXEL, PIXEL, SUBPIXEL_BITS
from softgl.raster.records import f32, i32
from softgl.raster.simd import (
    Pointer,
    Static,
    Vector,
    as_bits,
    convert,
    inline,
    kernel,
    load,
    mask_bits,
    maximum,
    minimum,
    select,
    shuffle,
    spread,
)

_STARTS, _ENDS = Static(*range(0, 16, 2)), Static(*range(1, 16, 2))


@inline
def next_diamond(x: Vector, y: Vector, x_major: Vector, forwards: Vector) -> Vector:
    """Of the pixels along a line's major axis, the first whose diamond is not yet left behind.

    For a line that runs backwards it is one more, so that either way two ends bound a range. An end
    on a diamond's side counts as a little to its left.
    """
    dx, dy = (x & PIXEL - 1) - HALF_PIXEL, (y & PIXEL - 1) - HALF_PIXEL
    is_outside = maximum(dx, -dx) + maximum(dy, -dy) + (dx > 0) >= HALF_PIXEL
    has_left = is_outside & ~((select(x_major, dx, dy) > 0) ^ forwards)
    return (select(x_major, x, y) >> SUBPIXEL_BITS) - ~(has_left ^ forwards)


@kernel
def emit_special(
    chunk: Pointer, start: int, end: int, from_pixel: int, to_pixel: int, lane: int
) -> None:
    """A line that is stippled, smooth or multisampled. `lane` is -1 if its box is empty."""
    state, template = chunk.state, chunk.template
    a, b = chunk.screen + start, chunk.screen + end
    dx, dy = b.x - a.x, b.y - a.y
    if dx == 0 and dy == 0:
        return
    length = math.sqrt(dx * dx + dy * dy)
    template.size, template.length = 0.0, length / PIXEL
    template.origin_x, template.origin_y = a.x, a.y
    template.direction_x, template.direction_y = dx / length, dy / length
    if state.sample_reach or state.smooth_lines:
        # A rectangle is stippled by its length, and not by the pixels of its major axis.
        template.stipple = chunk.stipple
        chunk.stipple += math.ceil(length / PIXEL)
        along = state.smooth_lines * HALF_PIXEL / length
        across = chunk.draw.line_width * HALF_PIXEL / length + along
        along_x, along_y = round(dx * along), round(dy * along)
        emit_rectangle(chunk, start, end, along_x, along_y, round(-dy * across), round(dx * across))
        return
    # The count at the start vertex, such that the first pixel is half way through its own.
    major, step = (a.x, dx) if abs(dx) >= abs(dy) else (a.y, dy)
    template.stipple = chunk.stipple - (from_pixel - major / PIXEL) * (1 if step > 0 else -1)
    chunk.stipple += abs(to_pixel - from_pixel)
    if lane >= 0:
        emit_with_extras(chunk, LINE, lane)


@kernel
def set_up_lines(chunk: Pointer, ends: Pointer, first: int, count: int, inherited: bool) -> None:
    """Lines inside the guard band; unless inherited, they are the piece's from `first` on."""
    state, bounds = chunk.state, chunk.bounds
    reach = whole_line_width(chunk.draw) * HALF_PIXEL
    for done in range(0, count, 8):
        named, numbers = ends + 2 * done, chunk.numbers + (first + done)
        x_bits, y_bits, z, inverse_w = gather_groups(chunk.screen, named, 2)
        end_x, end_y, end_z, end_inverse_w = gather_groups(chunk.screen, named + 1, 2)
        x0, y0, x1, y1 = (
            as_bits(i32, x_bits),
            as_bits(i32, y_bits),
            as_bits(i32, end_x),
            as_bits(i32, end_y),
        )
        dx, dy = convert(f32, x1 - x0), convert(f32, y1 - y0)
        x_major = abs(dx) >= abs(dy)
        forwards = select(x_major, dx, dy) > 0.0
        from_pixel, to_pixel = (
            next_diamond(x0, y0, x_major, forwards),
            next_diamond(x1, y1, x_major, forwards),
        )
        minor0, minor1 = select(x_major, y0, x0), select(x_major, y1, x1)
        major_low, major_high = minimum(from_pixel, to_pixel), maximum(from_pixel, to_pixel)
        minor_low = minimum(minor0, minor1) - reach >> SUBPIXEL_BITS
        minor_high = maximum(minor0, minor1) + (reach + PIXEL) >> SUBPIXEL_BITS
        left = maximum(select(x_major, major_low, minor_low), bounds.x0)
        right = minimum(select(x_major, major_high, minor_high), bounds.x1)
        bottom = maximum(select(x_major, minor_low, major_low), bounds.y0)
        top = minimum(select(x_major, minor_high, major_high), bounds.y1)
        alive = mask_bits((left < right) & (bottom < top) & (lane_numbers() < count - done))

        # The second edge is along the minor axis and changes nothing: values follow the major one.
        major_x, major_y = select(x_major, dx, 0.0), select(x_major, 0.0, dy)
        slope = (end_z - z) / (major_x + major_y)
        store_groups(chunk.groups, 4, x_bits, y_bits, dx, dy)
        store_groups(
            chunk.groups + 32, 4, -major_y, major_x, end_inverse_w / inverse_w, spread(f32, 8, 1.0)
        )
        depth = z, select(x_major, slope, 0.0), select(x_major, 0.0, slope), inverse_w
        starts, stops = shuffle(load(named, 16), _STARTS), shuffle(load(named, 16), _ENDS)
        store_stroke(chunk, depth, starts, stops, numbers, inherited)
        store_entries(chunk, left, bottom, right, top)
        if not (state.has_extras or state.sample_reach or state.smooth_lines):
            emit_groups(chunk, LINE, alive, numbers)
            continue
        for lane in range(min(8, count - done)):
            if not inherited:
                begin_primitive(chunk, numbers + lane)
                if chunk.outline[(first + done + lane) % chunk.period] & RESTARTS_STIPPLE:
                    chunk.stipple = 0
            shown = lane if alive >> lane & 1 else -1
            emit_special(chunk, starts[lane], stops[lane], from_pixel[lane], to_pixel[lane], shown)
