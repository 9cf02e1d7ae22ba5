"""Setting points up, eight at a time."""

from __future__ import annotations

from softgl.raster.kernels.chunk import prepare_to_write
from softgl.raster.kernels.primitives import (
    BOX,
    Group,
    gather_groups,
    gather_words,
    has_spots,
    lane_numbers,
    store_groups,
)
from softgl.raster.kernels.strokes import (
    begin_primitive,
    emit_rectangle,
    emit_with_extras,
    store_stroke,
)
from softgl.raster.kernels.tile import SPOT_SHIFT
from softgl.raster.kernels.triangles import emit_groups, store_entries
from softgl.raster.layout import HALF_PIXEL, MAX_POINT_SIZE, SUBPIXEL_BITS
from softgl.raster.records import f32, i32
from softgl.raster.simd import (
    Pointer,
    Vector,
    address,
    as_bits,
    cast,
    convert,
    count_bits,
    floor,
    fma,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    spread,
    store,
)


@inline
def square_span(centre: Vector, half: Vector, low: int, high: int) -> tuple[Vector, Vector]:
    first, end = centre - half + (HALF_PIXEL - 1), centre + half + (HALF_PIXEL - 1)
    return maximum(first >> SUBPIXEL_BITS, low), minimum(end >> SUBPIXEL_BITS, high)


@inline
def emit_spots(chunk: Pointer, alive: int, vertices: Pointer, box: Group) -> None:
    places = load(vertices, 8) * chunk.vertex_bytes + chunk.vertex_base
    low, high = as_bits(f32, box[0] | box[1] << 16), as_bits(f32, box[2] | box[3] << 16)
    draw, count = as_bits(f32, spread(i32, 8, chunk.draw_index)), chunk.entry_count
    entries = cast(f32, chunk.entries + count)
    store_groups(entries, 4, low, high, as_bits(f32, places), draw)
    chunk.entry_count = count + count_bits(alive)
    if alive != 0xFF:
        for kept in range(count_bits(alive)):
            store(entries + 4 * kept, load(entries + 4 * lowest_bit(alive), 4))
            alive &= alive - 1


@inline
def store_spot_depths(chunk: Pointer) -> None:
    depths, step = (
        chunk.pool.spot_depths + (chunk.vertex_base >> SPOT_SHIFT),
        chunk.vertex_bytes >> SPOT_SHIFT,
    )
    prepare_to_write(address(depths), 4 * step * chunk.vertex_count)
    for vertex in range(chunk.vertex_count):
        depths[step * vertex] = chunk.screen[vertex].z


@kernel
def set_up_points(chunk: Pointer, vertices: Pointer, count: int, inherited: bool) -> None:
    state, groups, template = chunk.state, chunk.groups, chunk.template
    viewport, bounds = chunk.viewport, chunk.point_bounds
    are_spots = has_spots(chunk.draw)
    if are_spots:
        store_spot_depths(chunk)
    for first in range(0, count, 8):
        named, numbers = vertices + first, chunk.numbers + first
        x_bits, y_bits, z, inverse_w = gather_groups(chunk.screen, named, 1)
        x, y = as_bits(i32, x_bits), as_bits(i32, y_bits)
        seen = (x >= viewport.x0) & (x <= viewport.x1) & (y >= viewport.y0) & (y <= viewport.y1)
        if chunk.any_outside and not inherited:
            seen &= gather_words(chunk.outside, named) == 0
        size = spread(f32, 8, chunk.draw.point_size)
        if state.writes_point_size:
            size = as_bits(f32, gather_words(cast(i32, chunk.point_sizes), named))
        size = minimum(maximum(size, 1.0), MAX_POINT_SIZE)
        if state.whole_points:
            size = floor(size + 0.5)
        half = convert(i32, fma(size, HALF_PIXEL, 0.5)) + state.smooth_points * HALF_PIXEL
        # A sprite breaks ties as a triangle does; a plain point on a pixel's corner lights it.
        left, right = square_span(
            x + state.whole_points, half + state.sample_reach, bounds.x0, bounds.x1
        )
        bottom, top = square_span(
            y + state.whole_points, half + state.sample_reach, bounds.y0, bounds.y1
        )
        alive = mask_bits(seen & (left < right) & (bottom < top) & (lane_numbers() < count - first))
        if are_spots:
            emit_spots(chunk, alive, named, (left, bottom, right, top))
            continue

        # Any frame will do, since all three corners are the one vertex.
        one, zero = spread(f32, 8, 1.0), spread(f32, 8, 0.0)
        store_groups(groups, 4, x_bits, y_bits, one, zero)
        store_groups(groups + 32, 4, zero, one, one, one)
        store_stroke(
            chunk, (z, zero, zero, inverse_w), load(named, 8), load(named, 8), numbers, inherited
        )
        store_entries(chunk, left, bottom, right, top)
        if not (state.has_extras or state.sample_reach):
            emit_groups(chunk, BOX, alive, numbers)
            continue
        while alive:
            lane = lowest_bit(alive)
            alive &= alive - 1
            if not inherited:
                begin_primitive(chunk, numbers + lane)
            template.size, template.length = size[lane], 0.0
            template.origin_x, template.origin_y = x[lane], y[lane]
            if state.sample_reach:
                emit_rectangle(chunk, named[lane], named[lane], half[lane], 0, 0, half[lane])
            else:
                emit_with_extras(chunk, BOX, lane)
