"""Spots: points that are opaque, and whose shader asks for no more than their varyings.

There may be millions, so they have no records, which would have to pass from one core's cache to
another's. An entry leads straight to the vertex, and a table has its depth.
"""

from __future__ import annotations

from softgl.raster.kernels.cover import COUNT, DEFER, OPAQUE
from softgl.raster.kernels.depth import test_row, texel_at
from softgl.raster.kernels.edges import boxes_in_tile
from softgl.raster.kernels.primitives import lane_numbers
from softgl.raster.kernels.tile import SLOT_SHIFT, SPOT_SHIFT
from softgl.raster.layout import TILE
from softgl.raster.records import f32
from softgl.raster.simd import (
    Pointer,
    count_bits,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    prefetch,
    select,
    spread,
    store,
    store_whole,
)


@inline
def sweep_spot(tile: Pointer, draw: Pointer, mode: int, lane: int) -> None:
    boxes = tile.boxes
    z, spot = spread(f32, 8, tile.pool.spot_depths[boxes.records[lane]]), boxes.ids[lane]
    before, beyond = (
        boxes.first_column[lane] - 1 - lane_numbers(),
        lane_numbers() - boxes.end_column[lane],
    )
    x, bottom, strips = boxes.left[lane], boxes.bottom[lane], boxes.strips[lane]
    while True:
        depth_at, ids = texel_at(tile.depth, 0, 4 * x, bottom), tile.ids + (bottom * TILE + x)
        stencil_at, rows = texel_at(tile.stencil, 0, x, bottom), boxes.rows[lane]
        while True:
            passed = test_row(draw, mode, False, before & beyond, z, depth_at, stencil_at)
            if mode & DEFER:
                store_whole(ids, select(passed, spot, load(ids, 8)))
            if mode & COUNT:
                tile.samples_passed += count_bits(mask_bits(passed))
            rows -= 1
            if not rows:
                break
            depth_at, stencil_at = (
                depth_at + tile.depth.row_bytes,
                stencil_at + tile.stencil.row_bytes,
            )
            ids += TILE
        strips -= 1
        if not strips:
            return
        x, before, beyond = x + 8, before - 8, beyond + 8


@inline
def sweep_spots(tile: Pointer, draw: Pointer, mode: int, entries: Pointer, count: int) -> None:
    boxes, area = tile.boxes, tile.area
    for first in range(0, count, 8):
        for ahead in range(8):
            prefetch(tile.pool.spot_depths + (entries[first + 16 + ahead].primitive >> SPOT_SHIFT))
        x0, y0, x1, y1, vertices, touches = boxes_in_tile(tile, entries + first, count - first)
        left = x0 & -8  # aligned, so that a load is served from the store for the spot before
        store(boxes.left, left - area.x0)
        store(boxes.bottom, y0 - area.y0)
        store(boxes.strips, x1 - left + 7 >> 3)
        store(boxes.rows, y1 - y0)
        store(boxes.first_column, x0 - left)
        store(boxes.end_column, x1 - left)
        store(boxes.records, vertices >> SPOT_SHIFT)
        store(boxes.ids, vertices >> SPOT_SHIFT | tile.slot_count << SLOT_SHIFT)
        alive = mask_bits(touches)
        while alive:
            sweep_spot(tile, draw, mode, lowest_bit(alive))
            alive &= alive - 1


@kernel
def cover_spots(tile: Pointer, draw: Pointer, mode: int, entries: Pointer, count: int) -> None:
    if mode == OPAQUE:
        sweep_spots(tile, draw, OPAQUE, entries, count)
    else:
        sweep_spots(tile, draw, mode, entries, count)
