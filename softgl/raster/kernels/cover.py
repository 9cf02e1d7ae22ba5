"""Finding the samples of a tile that primitives cover, in upright strips eight pixels wide."""

from __future__ import annotations

from softgl.raster.kernels.depth import TEST_DEPTH, WRITE_DEPTH, test_row, texel_at
from softgl.raster.kernels.edges import narrow_strips, prepare_boxes
from softgl.raster.kernels.primitives import Primitive, depth_along_x, lane_numbers
from softgl.raster.kernels.quads import list_quads
from softgl.raster.kernels.tile import PLANE, STRIP_ROWS
from softgl.raster.layout import PIXEL, TILE
from softgl.raster.records import f32, i32, u8
from softgl.raster.simd import (
    Pointer,
    cast,
    convert,
    count_bits,
    fma,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    prefetch,
    select,
    spread,
    store_whole,
)

# Beside the tests, what becomes of the samples that pass.
DEFER, LIST_QUADS, COUNT = 16, 32, 64
_MULTISAMPLE = 128

_DEPTH_ONLY = TEST_DEPTH | WRITE_DEPTH
OPAQUE = DEFER | _DEPTH_ONLY


@inline
def sweep(
    tile: Pointer,
    draw: Pointer,
    mode: int,
    lane: int,
    sample: int,
    strip: int,
    start: int,
    end: int,
) -> None:
    """Test some rows of one strip and one sample of the primitive in a lane of `tile.boxes`."""
    boxes, columns = tile.boxes, lane_numbers() + 8 * strip
    primitive = cast(Primitive, tile.pool.arena + boxes.records[lane])
    corner, step_x, step_y = (
        boxes.at_corner + (24 * sample + lane),
        boxes.step_x + lane,
        boxes.step_y + lane,
    )
    first = columns * step_x[0] + corner[0] + start * step_y[0]
    second = columns * step_x[8] + corner[8] + start * step_y[8]
    third = columns * step_x[16] + corner[16] + start * step_y[16]
    # Columns outside the box are folded into the first edge, as lanes that stay negative.
    outside = (columns < boxes.first_column[lane]) | (columns >= boxes.end_column[lane])
    first, first_step = first | outside, ~outside & step_y[0]
    second_step, third_step = spread(i32, 8, step_y[8]), spread(i32, 8, step_y[16])

    dx = fma(convert(f32, columns), PIXEL, boxes.dx[8 * sample + lane])
    dy = spread(f32, 8, boxes.dy[8 * sample + lane])
    if start:
        dy += start * PIXEL
    z_in_row, z_by_y = depth_along_x(dx, primitive.z_by_x, primitive.z), primitive.z_by_y
    is_back, primitive_id = primitive.inverse_w < 0.0, boxes.ids[lane]

    x, y = boxes.left[lane] + 8 * strip, boxes.bottom[lane] + start
    depth_at, depth_step = texel_at(tile.depth, sample, 4 * x, y), tile.depth.row_bytes
    stencil_at, stencil_step = texel_at(tile.stencil, sample, x, y), tile.stencil.row_bytes
    ids = tile.ids + (sample * PLANE + y * TILE + x)
    coverage = cast(u8, tile.coverage + (strip * STRIP_ROWS + y)) + sample
    for _ in range(end - start):
        z = fma(dy, z_by_y, z_in_row)
        passed = test_row(draw, mode, is_back, ~(first | second | third), z, depth_at, stencil_at)
        if mode & DEFER:
            store_whole(ids, select(passed, primitive_id, load(ids, 8)))
        if mode & LIST_QUADS and mode & _MULTISAMPLE:
            coverage[0] = mask_bits(passed)
        elif mode & LIST_QUADS:
            cast(i32, coverage)[0] = mask_bits(passed)  # as wide as it is read
        if mode & COUNT:
            tile.samples_passed += count_bits(mask_bits(passed))
        first, second, third = first + first_step, second + second_step, third + third_step
        dy += PIXEL
        depth_at, stencil_at = depth_at + depth_step, stencil_at + stencil_step
        ids, coverage = ids + TILE, coverage + 4


@inline
def cover_boxes(tile: Pointer, draw: Pointer, mode: int, alive: int) -> None:
    boxes, state = tile.boxes, draw.pipeline
    while alive:
        lane = lowest_bit(alive)
        alive &= alive - 1
        strips, rows = boxes.strips[lane], boxes.rows[lane]
        is_large = (strips > 2) & (rows > 8)
        if is_large:
            narrow_strips(tile, lane)
        samples = state.sample_mask if mode & _MULTISAMPLE else 1
        while samples:
            sample = lowest_bit(samples)
            samples &= samples - 1
            if strips == 1:
                sweep(tile, draw, mode, lane, sample, 0, 0, rows)
                continue
            for strip in range(strips):
                start, end = (
                    (tile.strip_starts[strip], tile.strip_ends[strip]) if is_large else (0, rows)
                )
                sweep(tile, draw, mode, lane, sample, strip, start, end)
        if mode & LIST_QUADS:
            list_quads(tile, draw, lane, is_large)


@kernel
def cover(tile: Pointer, draw: Pointer, mode: int, entries: Pointer, count: int) -> None:
    """Test the samples of one draw's primitives, and leave ids or quads for those that pass."""
    arena = cast(u8, tile.pool.arena)
    mode |= _MULTISAMPLE * (draw.pipeline.samples > 1)
    for first in range(0, count, 8):
        for ahead in range(8):
            prefetch(arena + entries[first + 16 + ahead].primitive)
        alive = prepare_boxes(tile, draw, entries + first, count - first)
        # A constant mode makes LLVM write loops for that mode alone.
        if mode == OPAQUE:
            cover_boxes(tile, draw, OPAQUE, alive)
        elif mode == OPAQUE | _MULTISAMPLE:
            cover_boxes(tile, draw, OPAQUE | _MULTISAMPLE, alive)
        elif mode == _DEPTH_ONLY:
            cover_boxes(tile, draw, _DEPTH_ONLY, alive)
        elif mode == LIST_QUADS:
            cover_boxes(tile, draw, LIST_QUADS, alive)
        elif mode == LIST_QUADS | TEST_DEPTH:
            cover_boxes(tile, draw, LIST_QUADS | TEST_DEPTH, alive)
        elif mode | TEST_DEPTH == LIST_QUADS | TEST_DEPTH | _MULTISAMPLE:
            cover_boxes(tile, draw, LIST_QUADS | _MULTISAMPLE | mode & TEST_DEPTH, alive)
        elif mode == DEFER:
            cover_boxes(tile, draw, DEFER, alive)
        else:
            cover_boxes(tile, draw, mode, alive)
