"""The tile stage's entry point: everything in a round that touches one tile, in order."""

from __future__ import annotations

from softgl.raster.kernels.cover import COUNT, DEFER, LIST_QUADS, cover
from softgl.raster.kernels.depth import TEST_DEPTH, tests_of, texel_at
from softgl.raster.kernels.primitives import LAYER_SHIFT, Entry, has_spots
from softgl.raster.kernels.quads import shade_quads
from softgl.raster.kernels.resolve import resolve
from softgl.raster.kernels.shares import claim_tile
from softgl.raster.kernels.spots import cover_spots
from softgl.raster.kernels.tile import SLOTS, Tile
from softgl.raster.kernels.watch import burn
from softgl.raster.layout import CHUNK_SCRATCH, TILE, TILE_SHIFT, OperationDraw, Pool, Watch
from softgl.raster.simd import (
    Pointer,
    address,
    atomic_add,
    call,
    cast,
    inline,
    kernel,
)


@kernel
def begin_draw(tile: Pointer, draw: Pointer) -> int:
    """Returns the mode that `cover` needs for it."""
    state = draw.pipeline
    is_ordered = not address(state) or (state.shades != 0 and not state.deferred)
    if tile.slot_count and (is_ordered or tile.slot_count == SLOTS - 1):
        resolve(tile)
    if not address(state):
        return 0
    if state.tests_late:
        return LIST_QUADS | (TEST_DEPTH if state.rejects_early else 0)
    mode = tests_of(state) | (COUNT if address(draw.counter) else 0)
    if not state.deferred:
        return mode | (LIST_QUADS if is_ordered else 0)
    if not tile.slot_count:
        tile.deferred_bottom, tile.deferred_top = tile.area.y1, tile.area.y0
    tile.slot_count += 1
    tile.slots[tile.slot_count] = draw
    tile.slots_need_quads |= draw.needs_quads
    return mode | DEFER


@kernel
def end_draw(tile: Pointer, draw: Pointer) -> None:
    if tile.quad_count:
        shade_quads(tile, draw, tile.quad_count)
    if tile.samples_passed and address(draw.counter):
        atomic_add(draw.counter, tile.samples_passed)
    tile.samples_passed = 0


@inline
def operate(tile: Pointer, operation: Pointer) -> None:
    area, wanted = tile.area, operation.area
    x0, y0 = max(wanted.x0, area.x0), max(wanted.y0, area.y0)
    x1, y1 = min(wanted.x1, area.x1), min(wanted.y1, area.y1)
    if x0 < x1 and y0 < y1:
        call(operation.routine, operation.arguments, x0, y0, x1, y1)


@inline
def view_from_corner(view: Pointer, surface: Pointer, x_bytes: int, y: int) -> None:
    if address(surface):
        view.address = texel_at(surface, 0, x_bytes, y)
        view.plane_bytes, view.row_bytes = surface.plane_bytes, surface.row_bytes


@kernel
def enter_layer(tile: Pointer, layer: int) -> None:
    if tile.slot_count:
        resolve(tile)
    area, targets = tile.area, tile.pool.targets + layer
    tile.targets = targets
    view_from_corner(tile.depth, targets.depth, 4 * area.x0, area.y0)
    view_from_corner(tile.stencil, targets.stencil, area.x0, area.y0)


@kernel
def run_tile(tile: Pointer, column: int, row: int) -> None:
    pool = tile.pool
    current, draw, mode, layer = -1, pool.draws, 0, 0
    for chunk in range(pool.chunk_count):
        bins = pool.bins + chunk
        if not (bins.tiles.x0 <= column < bins.tiles.x1 and bins.tiles.y0 <= row < bins.tiles.y1):
            continue
        shift, area = bins.shift - TILE_SHIFT, bins.area
        number = ((row >> shift) - area.y0) * (area.x1 - area.x0) + (column >> shift) - area.x0
        entries = cast(Entry, bins.entries)
        index, end = bins.starts[number], bins.starts[number + 1]
        if not burn(tile.watch, end - index):
            break
        while index < end:
            if entries[index].draw != current:
                end_draw(tile, draw)
                current = entries[index].draw
                draw = pool.draws + (current & (1 << LAYER_SHIFT) - 1)
                if current >> LAYER_SHIFT != layer:
                    layer = current >> LAYER_SHIFT
                    enter_layer(tile, layer)
                mode = begin_draw(tile, draw)
            stop = end if entries[end - 1].draw == current else index + 1
            while stop < end and entries[stop].draw == current:
                stop += 1
            if not address(draw.pipeline):
                operate(tile, cast(OperationDraw, draw))
            elif has_spots(draw):
                cover_spots(tile, draw, mode, entries + index, stop - index)
            else:
                cover(tile, draw, mode, entries + index, stop - index)
            index = stop
    end_draw(tile, draw)
    if tile.slot_count:
        resolve(tile)


def tile_task(pool_address: int, thread: int, ticket: int, watch: int) -> None:
    pool = cast(Pool, pool_address)
    tile = cast(Tile, pool.workers[thread].scratch + CHUNK_SCRATCH)
    columns = pool.tiles.x1 - pool.tiles.x0
    number = claim_tile(pool, thread)
    column, row = pool.tiles.x0 + number % columns, pool.tiles.y0 + number // columns
    tile.pool, tile.watch, area = pool, cast(Watch, watch), tile.area
    area.x0, area.y0 = column * TILE, row * TILE
    area.x1, area.y1 = area.x0 + TILE, area.y0 + TILE
    if address(pool.targets):
        enter_layer(tile, 0)
    run_tile(tile, column, row)
