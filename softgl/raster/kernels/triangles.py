"""Setting triangles up, eight at a time."""

from __future__ import annotations

from softgl.raster.kernels.chunk import PROVOKING
from softgl.raster.kernels.primitives import (
    TRIANGLE,
    Primitive,
    determinant,
    gather_groups,
    lane_numbers,
    store_groups,
)
from softgl.raster.layout import CULL_BACK, CULL_FRONT, FILL, PIXEL, SUBPIXEL_BITS
from softgl.raster.records import f32, i32
from softgl.raster.simd import (
    Pointer,
    Static,
    Vector,
    as_bits,
    cast,
    convert,
    fma,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch_to_write,
    select,
    shuffle,
    spread,
    store,
)

_FIRSTS, _SECONDS, _THIRDS = (Static(*range(corner, 24, 3)) for corner in range(3))
_WORDS_AHEAD = 512


@inline
def pixel_span(a: Vector, b: Vector, c: Vector, reach: int, low: int, high: int) -> Vector:
    """The pixels with a sample between three coordinates. One on the highest is never covered."""
    first = minimum(minimum(a, b), c) + (PIXEL // 2 - 1 - reach) >> SUBPIXEL_BITS
    end = maximum(maximum(a, b), c) + (PIXEL // 2 - 1 + reach) >> SUBPIXEL_BITS
    return maximum(first, low), minimum(end, high)


@inline
def depth_slopes(
    x1: Vector, y1: Vector, z1: Vector, x2: Vector, y2: Vector, z2: Vector, area: Vector
) -> tuple[Vector, Vector]:
    """How depth changes with x and with y on the plane through two edge vectors."""
    inverse = 1.0 / area
    return fma(z1, y2, -(z2 * y1)) * inverse, fma(z2, x1, -(z1 * x2)) * inverse


@inline
def depth_offset(draw: Pointer, z_by_x: Vector, z_by_y: Vector) -> Vector:
    return fma(maximum(abs(z_by_x), abs(z_by_y)), draw.offset_factor, draw.offset_depth)


@inline
def store_entries(chunk: Pointer, left: Vector, bottom: Vector, right: Vector, top: Vector) -> None:
    draw = as_bits(f32, spread(i32, 8, chunk.draw_index))
    low, high = as_bits(f32, left | bottom << 16), as_bits(f32, right | top << 16)
    store_groups(chunk.groups + 128, 4, low, high, draw, draw)


@inline
def emit_groups(chunk: Pointer, kind: int, alive: int, numbers: Pointer) -> None:
    """Append the lanes of `chunk.groups` that are alive, as records and entries."""
    worker, groups, arena = chunk.worker, chunk.groups, chunk.pool.arena
    offset, entry_count = worker.records_end, chunk.entry_count
    record_bytes, has_extras = chunk.record_bytes, chunk.state.has_extras
    while alive:
        lane = lowest_bit(alive)
        alive &= alive - 1
        words, entry = cast(f32, arena + offset), chunk.entries + entry_count
        prefetch_to_write(words + _WORDS_AHEAD)
        for group in range(4):
            store(words + 4 * group, load(groups + 32 * group + 4 * lane, 4))
        if has_extras:
            store(words + 16, spread(f32, 8, 0.0))
            cast(Primitive, words).number = numbers[lane]
        store(cast(f32, entry), load(groups + 128 + 4 * lane, 4))
        entry.primitive = offset | kind
        offset += record_bytes
        entry_count += 1
    worker.records_end, chunk.entry_count = offset, entry_count


@kernel
def set_up_triangles(
    chunk: Pointer, corners: Pointer, numbers: Pointer, count: int, is_polygon: bool
) -> None:
    """Emit those of `count` triangles that may cover a sample. All lie inside the guard band.

    Culling and offset apply only to a polygon's, not to the halves of a point or a line.
    """
    state, screen, groups = chunk.state, chunk.screen, chunk.groups
    bounds, reach = chunk.bounds, state.sample_reach
    cull = state.cull * is_polygon
    keep_front, keep_back = -(cull & CULL_FRONT == 0), -(cull & CULL_BACK == 0)
    for block in range((count + 7) >> 3):
        named = corners + 24 * block
        x0f, y0f, z0, q0 = gather_groups(screen, named, 3)
        x1f, y1f, z1, q1 = gather_groups(screen, named + 1, 3)
        x2f, y2f, z2, q2 = gather_groups(screen, named + 2, 3)
        x0, x1, x2 = as_bits(i32, x0f), as_bits(i32, x1f), as_bits(i32, x2f)
        y0, y1, y2 = as_bits(i32, y0f), as_bits(i32, y1f), as_bits(i32, y2f)
        ax, ay = convert(f32, x1 - x0), convert(f32, y1 - y0)
        bx, by = convert(f32, x2 - x0), convert(f32, y2 - y0)
        area = determinant(ax, ay, bx, by)
        clockwise = as_bits(i32, area)  # masks are read by their sign
        back = clockwise ^ -state.front_is_clockwise
        left, right = pixel_span(x0, x1, x2, reach, bounds.x0, bounds.x1)
        bottom, top = pixel_span(y0, y1, y2, reach, bounds.y0, bounds.y1)
        kept = (back & keep_back | ~back & keep_front) & (area != 0.0)
        inside = (left - right) & (bottom - top) & (lane_numbers() - (count - 8 * block))
        alive = mask_bits(kept & inside)
        if not alive:
            continue

        z_by_x, z_by_y = depth_slopes(ax, ay, z1 - z0, bx, by, z2 - z0, area)
        if is_polygon and state.offset_modes & 1 << FILL:
            z0 += depth_offset(chunk.draw, z_by_x, z_by_y)
        w0 = 1.0 / q0
        vertices = load(named, 24) * chunk.vertex_bytes + chunk.vertex_base
        v0 = as_bits(f32, shuffle(vertices, _FIRSTS))
        v1 = as_bits(f32, shuffle(vertices, _SECONDS))
        v2 = as_bits(f32, shuffle(vertices, _THIRDS))
        store_groups(groups, 4, x0f, y0f, select(clockwise, bx, ax), select(clockwise, by, ay))
        weight1, weight2 = select(clockwise, q2, q1) * w0, select(clockwise, q1, q2) * w0
        bx, by = select(clockwise, ax, bx), select(clockwise, ay, by)
        store_groups(groups + 32, 4, bx, by, weight1, weight2)
        store_groups(groups + 64, 4, z0, z_by_x, z_by_y, select(back, -q0, q0))
        provoking = load(numbers + (PROVOKING + 8 * block), 8)
        provoking = as_bits(f32, provoking * chunk.vertex_bytes + chunk.vertex_base)
        store_groups(
            groups + 96, 4, v0, select(clockwise, v2, v1), select(clockwise, v1, v2), provoking
        )
        store_entries(chunk, left, bottom, right, top)
        emit_groups(chunk, TRIANGLE, alive, numbers + 8 * block)
