"""Edge functions at the corner of each primitive's box in a tile, eight at a time."""

from __future__ import annotations

from softgl.raster.kernels.primitives import (
    BOX,
    KIND_BITS,
    RECORD_SHIFT,
    TRIANGLE,
    gather_groups,
    lane_numbers,
    load_groups,
    whole_line_width,
)
from softgl.raster.kernels.tile import SLOT_SHIFT
from softgl.raster.layout import PIXEL, SUBPIXEL_BITS
from softgl.raster.records import f32, f64, i32, u8
from softgl.raster.simd import (
    Pointer,
    Vector,
    as_bits,
    cast,
    convert,
    floor,
    fma,
    inline,
    kernel,
    largest,
    load,
    mask_bits,
    maximum,
    minimum,
    select,
    smallest,
    spread,
    store,
)

_EDGE_LIMIT = float(1 << 30)  # a function this far from zero keeps its sign all over a tile


@inline
def store_edge(tile: Pointer, state: Pointer, edge: int, a: Vector, b: Vector, c: Vector) -> None:
    """A sample at (dx, dy) from the first corner is inside if `a * dx + b * dy + c >= 0`.

    All are whole numbers below 2**50, so float64 is exact.
    """
    boxes = tile.boxes
    step_x, step_y = convert(i32, a), convert(i32, b)
    store(boxes.step_x + 8 * edge, step_x)
    store(boxes.step_y + 8 * edge, step_y)
    # Of two primitives that share an edge, its samples go to the one on its right, or above it.
    c += convert(f64, select(step_x == 0, step_y, step_x) <= 0)
    wide_a, wide_b = convert(f64, a), convert(f64, b)
    for sample in range(state.samples):
        dx, dy = (
            convert(f64, load(boxes.dx + 8 * sample, 8)),
            convert(f64, load(boxes.dy + 8 * sample, 8)),
        )
        # Samples are whole pixels apart, so the subpixel bits cannot change a sign and are dropped.
        exact = floor(fma(wide_a, dx, fma(wide_b, dy, c)) * (1.0 / PIXEL))
        held = minimum(maximum(exact, -_EDGE_LIMIT), _EDGE_LIMIT)
        store(boxes.at_corner + 8 * (3 * sample + edge), convert(i32, held))


@inline
def boxes_in_tile(tile: Pointer, entries: Pointer, count: int) -> tuple[Vector, ...]:
    """Up to eight entries' boxes cut down to the tile, their primitives, and which touch it."""
    area = tile.area
    low, high, primitives, _ = load_groups(cast(i32, entries))
    x0, y0 = maximum(low & 0xFFFF, area.x0), maximum(low >> 16, area.y0)
    x1, y1 = minimum(high & 0xFFFF, area.x1), minimum(high >> 16, area.y1)
    alive = (x0 < x1) & (y0 < y1) & (lane_numbers() < count)
    primitives = select(alive, primitives, entries.primitive)
    tile.deferred_bottom = min(tile.deferred_bottom, smallest(select(alive, y0, area.y1)))
    tile.deferred_top = max(tile.deferred_top, largest(y1 & alive))
    return x0, y0, x1, y1, primitives, alive


@kernel
def prepare_boxes(tile: Pointer, draw: Pointer, entries: Pointer, count: int) -> int:
    """Fill `tile.boxes` from up to eight entries; returns a bit for each that touches the tile."""
    state = draw.pipeline
    boxes, area, arena = tile.boxes, tile.area, cast(u8, tile.pool.arena)
    x0, y0, x1, y1, primitives, alive = boxes_in_tile(tile, entries, count)

    # Strips start on a quad, and are aligned further if that takes no more of them. None may
    # reach into the next tile or row, whose samples another thread is reading and writing.
    width = x1 - (x0 & -2) + 7 & -8
    left = select((x0 & -4) + width >= x1, x0 & -4, x0 & -2)
    left = minimum(left, min(area.x1, tile.pool.targets.width + 7 & -8) - width)
    store(boxes.left, left - area.x0)
    store(boxes.bottom, y0 - area.y0)
    store(boxes.strips, width >> 3)
    store(boxes.rows, y1 - y0)
    store(boxes.first_column, x0 - left)
    store(boxes.end_column, x1 - left)
    store(boxes.ids, primitives >> RECORD_SHIFT | tile.slot_count << SLOT_SHIFT)
    store(boxes.records, primitives & ~KIND_BITS)

    x, y, ax, ay = gather_groups(arena, boxes.records, 1)
    bx, by, _, _ = gather_groups(arena + 16, boxes.records, 1)
    dx, dy = (left << SUBPIXEL_BITS) - as_bits(i32, x), (y0 << SUBPIXEL_BITS) - as_bits(i32, y)
    for sample in range(state.samples):
        store(boxes.dx + 8 * sample, convert(f32, dx + state.sample_x[sample]))
        store(boxes.dy + 8 * sample, convert(f32, dy + state.sample_y[sample]))

    # A line has two edges, its width apart along the minor axis. A box has none.
    is_triangle, is_box = primitives & KIND_BITS == TRIANGLE, primitives & KIND_BITS == BOX
    ax, ay = select(is_box, 0.0, ax), select(is_box, 0.0, ay)
    bx, by = select(is_triangle, bx, ax), select(is_triangle, by, ay)
    major = select(is_triangle, 0.0, maximum(maximum(abs(ax), abs(ay)), 1.0))
    reach = convert(f64, major) * (whole_line_width(draw) * (PIXEL // 2))
    span = fma(convert(f64, ax), convert(f64, by), reach) - convert(f64, ay) * convert(f64, bx)
    store_edge(tile, state, 0, -ay, ax, reach)
    store_edge(tile, state, 1, by, -bx, reach)
    store_edge(tile, state, 2, ay - by, bx - ax, span)
    bits: int = mask_bits(alive)
    return bits


@kernel
def narrow_strips(tile: Pointer, lane: int) -> None:
    """For each of a box's strips, rows that take in all that the edges leave, and a little more."""
    boxes = tile.boxes
    rows = boxes.rows[lane]
    start, end = spread(f32, 8, 0.0), spread(f32, 8, rows)
    for edge in range(3):
        step_x, step_y = boxes.step_x[8 * edge + lane], boxes.step_y[8 * edge + lane]
        # The most that the function reaches in the strip's first row, at any sample.
        best = boxes.at_corner[8 * edge + lane] + 7 * max(step_x, 0) + abs(step_x) + abs(step_y) + 1
        across = convert(f32, lane_numbers() * (8 * step_x)) + best
        crossing = across / (-step_y if step_y else -1e-9)
        start = maximum(crossing if step_y >= 0 else start, start)
        end = minimum(crossing + 2.0 if step_y < 0 else end, end)
    store(tile.strip_starts, convert(i32, minimum(start, rows)))
    store(tile.strip_ends, convert(i32, maximum(end, 0.0)))
