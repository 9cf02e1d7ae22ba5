"""Finding the samples of a tile that a primitive covers, in upright strips eight pixels wide."""

from __future__ import annotations

from softgl.raster.kernels.depth import (
    TEST_DEPTH,
    WRITE_DEPTH,
    depth_along_x,
    test_row,
    texel_at,
)
from softgl.raster.kernels.primitives import (
    BOX,
    KIND_BITS,
    LINE,
    RECORD_SHIFT,
    Primitive,
    lane_numbers,
)
from softgl.raster.kernels.tile import MASKS, PLACES, PLANE, SLOT_SHIFT
from softgl.raster.layout import PIXEL, TILE
from softgl.raster.records import f32, f64, i32, u8
from softgl.raster.simd import (
    Pointer,
    Static,
    Vector,
    cast,
    convert,
    count_bits,
    floor,
    fma,
    highest_bit,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    shuffle,
    spread,
    store,
    vector,
)

# Beside the tests, what becomes of the samples that pass.
DEFER, LIST_QUADS, COUNT = 8, 16, 32

_OPAQUE = DEFER | TEST_DEPTH | WRITE_DEPTH
_EDGE_LIMIT = float(1 << 30)  # a function this far from zero keeps its sign all over a tile
_STRIP_ROWS = TILE + 2
_FIRST, _SECOND, _THIRD = (Static(*[edge] * 8) for edge in range(3))


@inline
def edge_functions(primitive: Pointer, kind: int, line_width: int) -> tuple[Vector, Vector, Vector]:
    """A sample at (dx, dy) from the first corner is inside if each `a * dx + b * dy + c >= 0`.

    All are whole numbers below 2**48, so float64 is exact.
    """
    x1, y1, x2, y2 = primitive.edge1_x, primitive.edge1_y, primitive.edge2_x, primitive.edge2_y
    if kind == LINE:
        a, b = vector(f64, -y1, y1, -y1, 0.0), vector(f64, x1, -x1, x1, 0.0)
        c = spread(f64, 4, max(abs(x1), abs(y1)) * float(line_width * (PIXEL // 2)))
    else:
        a, b = vector(f64, -y1, y2, y1 - y2, 0.0), vector(f64, x1, -x2, x2 - x1, 0.0)
        c = vector(f64, 0.0, 0.0, a[1] * b[0] - a[0] * b[1], 0.0)
    # Of two primitives that share an edge, its samples go to the one on its right, or above it.
    return a, b, select(a * _EDGE_LIMIT + b > 0.0, c, c - 1.0)


@inline
def narrow_strips(tile: Pointer, a: Vector, b: Vector, at_origin: Vector, rows: int) -> None:
    """For each of eight strips, rows that take in all that the edges leave, with a pixel to spare."""
    start, end = spread(f32, 8, 0.0), spread(f32, 8, rows)
    for edge in range(3):
        step_x, step_y = a[edge], b[edge]
        best = at_origin[edge] + 7 * max(step_x, 0) + abs(step_x) + abs(step_y)
        across = convert(f32, lane_numbers() * (8 * step_x)) + best
        crossing = across / (-step_y if step_y else -1e-9)
        if step_y >= 0:
            start = maximum(crossing, start)
        else:
            end = minimum(crossing + 2.0, end)
    store(tile.strip_starts, convert(i32, minimum(start, rows)))
    store(tile.strip_ends, convert(i32, maximum(end, 0.0)))


@inline
def sweep(
    tile: Pointer,
    state: Pointer,
    mode: int,
    primitive: Pointer,
    primitive_id: int,
    place: tuple[int, int, int, int],
    rows: int,
    edges: tuple[Vector, Vector, Vector],
    steps: Vector,
    columns: Vector,
) -> None:
    """Test `rows` rows of one strip and one sample, from the edge functions in its first row."""
    x, y, sample, strip = place
    targets, area = tile.pool.targets, tile.area
    depth_at, depth_step = texel_at(targets.depth, sample, 4 * x, y)
    stencil_at, stencil_step = texel_at(targets.stencil, sample, x, y)
    ids = tile.ids + (sample * PLANE + (y - area.y0) * TILE + x - area.x0)
    coverage = cast(u8, tile.coverage + (strip * _STRIP_ROWS + y - area.y0)) + sample
    dx = lane_numbers() * PIXEL + (x * PIXEL + state.sample_x[sample] - primitive.x)
    z_in_row = depth_along_x(dx, primitive.z_by_x, primitive.z)
    dy = spread(f32, 8, y * PIXEL + state.sample_y[sample] - primitive.y)
    z_by_y, is_back = primitive.z_by_y, primitive.inverse_w < 0.0
    first, second, third = edges
    for _ in range(rows):
        covered = columns & ~(first | second | third)
        z = fma(dy, z_by_y, z_in_row)
        passed = test_row(state, mode, is_back, covered, z, depth_at, stencil_at)
        if mode & DEFER:
            store(ids, select(passed, primitive_id, load(ids, 8)))
        if mode & LIST_QUADS:
            coverage[0] = mask_bits(passed)
        if mode & COUNT:
            tile.samples_passed += count_bits(mask_bits(passed))
        first += shuffle(steps, _FIRST)
        second += shuffle(steps, _SECOND)
        third += shuffle(steps, _THIRD)
        dy += PIXEL
        depth_at, stencil_at = depth_at + depth_step, stencil_at + stencil_step
        ids, coverage = ids + TILE, coverage + 4


@kernel
def list_quads(tile: Pointer, primitive_id: int, strip: int, x: int, start: int, end: int) -> None:
    """Turn the coverage of a strip's rows into quads, and wipe it."""
    count, items = tile.quad_count, tile.quads
    rows = tile.coverage + (strip * _STRIP_ROWS - tile.area.y0)
    for pair in range(start >> 1, end + 1 >> 1):
        lower, upper = rows[2 * pair], rows[2 * pair + 1]
        rows[2 * pair] = rows[2 * pair + 1] = 0
        touched = lower | upper
        touched |= touched >> 16
        touched = (touched | touched >> 8) & 0xFF
        skipped = lowest_bit(touched) & 6
        offsets = vector(i32, 0, 2, 4, 6) + skipped
        masks = (lower >> offsets) & 0x03030303 | ((upper >> offsets) & 0x03030303) << 2
        masks = (masks | masks >> 4) & 0x00FF00FF
        store(items + count, spread(i32, 4, primitive_id))
        store(items + PLACES + count, offsets + (x | pair << 17))
        store(items + MASKS + count, (masks | masks >> 8) & 0xFFFF)
        count += highest_bit(touched) + 2 - skipped >> 1
    tile.quad_count = count


@inline
def separate_quads(tile: Pointer, x0: int, y0: int, x1: int, y1: int) -> None:
    """A merge reads two quads before it writes them, so a pair must not be the same one twice."""
    count, items = tile.quad_count, tile.quads
    if count & 1:
        place = items[PLACES + count - 1]
        if x0 - 1 <= place & 0xFFFF < x1 and y0 - 1 <= place >> 16 < y1:
            items[count], items[PLACES + count], items[MASKS + count] = items[count - 1], place, 0
            tile.quad_count = count + 1


@inline
def cover(tile: Pointer, state: Pointer, mode: int, entry: Pointer) -> None:
    """Test the samples of one primitive, and leave ids or quads for those that pass."""
    area = tile.area
    x0, y0 = max(entry.x0, area.x0), max(entry.y0, area.y0)
    x1, y1 = min(entry.x1, area.x1), min(entry.y1, area.y1)
    if x0 >= x1 or y0 >= y1:
        return
    kind = entry.primitive & KIND_BITS
    primitive = cast(Primitive, tile.pool.arena + (entry.primitive - kind))
    primitive_id = entry.primitive >> RECORD_SHIFT | tile.slot_count << SLOT_SHIFT
    tile.deferred_bottom, tile.deferred_top = (
        min(tile.deferred_bottom, y0),
        max(tile.deferred_top, y1),
    )

    # Strips start on a quad, and are aligned further if that takes no more of them. None may
    # reach into the next tile or row, whose samples another thread is reading and writing.
    strips = x1 - (x0 & -2) + 7 >> 3
    left = x0 & -4 if (x0 & -4) + 8 * strips >= x1 else x0 & -2
    left = min(left, min(area.x1, tile.pool.targets.width + 7 & -8) - 8 * strips)
    is_large = strips > 2 and y1 - y0 > 8 and kind != BOX

    a, b, c = edge_functions(primitive, kind, state.whole_line_width)
    step_x, step_y = convert(i32, a), convert(i32, b)
    if kind == BOX:
        step_x = step_y = spread(i32, 4, 0)
    ramps = (
        shuffle(step_x, _FIRST) * lane_numbers(),
        shuffle(step_x, _SECOND) * lane_numbers(),
        shuffle(step_x, _THIRD) * lane_numbers(),
    )
    for sample in range(state.samples):
        # Samples are whole pixels apart, so the subpixel bits cannot change a sign and are dropped.
        dx = left * PIXEL + state.sample_x[sample] - primitive.x
        dy = y0 * PIXEL + state.sample_y[sample] - primitive.y
        exact = floor((a * dx + b * dy + c) * (1.0 / PIXEL))
        at_origin = convert(i32, minimum(maximum(exact, -_EDGE_LIMIT), _EDGE_LIMIT))
        if kind == BOX:
            at_origin = step_x
        if is_large and sample == 0:
            narrow_strips(tile, step_x, step_y, at_origin, y1 - y0)
        if not state.sample_mask >> sample & 1:
            continue
        for strip in range(strips):
            start, end = (
                (tile.strip_starts[strip], tile.strip_ends[strip]) if is_large else (0, y1 - y0)
            )
            x = left + 8 * strip
            corner = at_origin + step_x * (8 * strip) + step_y * start
            edges = (
                shuffle(corner, _FIRST) + ramps[0],
                shuffle(corner, _SECOND) + ramps[1],
                shuffle(corner, _THIRD) + ramps[2],
            )
            columns = (lane_numbers() + (x - x1)) & ~(lane_numbers() + (x - x0))
            place, rows = (x, y0 + start, sample, strip), end - start
            # A constant mode makes LLVM write a loop for that mode alone.
            if mode == _OPAQUE:
                sweep(
                    tile,
                    state,
                    _OPAQUE,
                    primitive,
                    primitive_id,
                    place,
                    rows,
                    edges,
                    step_y,
                    columns,
                )
            elif mode == LIST_QUADS:
                sweep(
                    tile,
                    state,
                    LIST_QUADS,
                    primitive,
                    primitive_id,
                    place,
                    rows,
                    edges,
                    step_y,
                    columns,
                )
            else:
                sweep(
                    tile, state, mode, primitive, primitive_id, place, rows, edges, step_y, columns
                )

    if mode & LIST_QUADS:
        separate_quads(tile, x0, y0, x1, y1)
        for strip in range(strips):
            start, end = (
                (tile.strip_starts[strip], tile.strip_ends[strip]) if is_large else (0, y1 - y0)
            )
            list_quads(tile, primitive_id, strip, left + 8 * strip, y0 + start, y0 + end)
