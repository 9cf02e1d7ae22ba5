"""The list of quads that an ordered draw has covered, and shades as it fills."""

from __future__ import annotations

from softgl.jit.abi import LIST_LANES
from softgl.raster.kernels.shading import shade
from softgl.raster.kernels.tile import MASKS, PLACES, STRIP_ROWS, put_item
from softgl.raster.records import i32
from softgl.raster.simd import (
    Pointer,
    highest_bit,
    inline,
    kernel,
    lowest_bit,
    spread,
    store,
    vector,
)

_LIST_QUADS = LIST_LANES // 4


@kernel
def shade_quads(tile: Pointer, draw: Pointer, count: int) -> None:
    """Shade the first `count` quads, and keep the rest."""
    items = tile.quads
    shade(tile, draw, items, count, items, 0)
    tile.quad_count -= count
    for at in range(tile.quad_count):
        kept = items + (count + at)
        put_item(items, at, kept[0], kept[PLACES], kept[MASKS])


@inline
def list_strip(
    tile: Pointer, primitive_id: int, strip: int, place: int, start: int, end: int
) -> None:
    """Turn the coverage of a strip's rows into quads, and wipe it."""
    count, items, rows = tile.quad_count, tile.quads, tile.coverage + strip * STRIP_ROWS
    for pair in range(start >> 1, end + 1 >> 1):
        lower, upper = rows[2 * pair], rows[2 * pair + 1]
        rows[2 * pair] = rows[2 * pair + 1] = 0
        touched = lower | upper
        touched |= touched >> 16
        touched = (touched | touched >> 8) & 0xFF
        # From the first covered quad to the last: gaps are rare, and an empty mask is harmless.
        skipped = lowest_bit(touched) & 6
        offsets = vector(i32, 0, 2, 4, 6) + skipped
        masks = (lower >> offsets) & 0x03030303 | ((upper >> offsets) & 0x03030303) << 2
        masks = (masks | masks >> 4) & 0x00FF00FF
        store(items + count, spread(i32, 4, primitive_id))
        store(items + PLACES + count, offsets + (place + (pair << 17)))
        store(items + MASKS + count, (masks | masks >> 8) & 0xFFFF)
        count += highest_bit(touched) + 2 - skipped >> 1
    tile.quad_count = count


@kernel
def list_quads(tile: Pointer, draw: Pointer, lane: int, is_narrowed: bool) -> None:
    """List what the primitive in a lane of `tile.boxes` has left in `tile.coverage`."""
    boxes, items, count = tile.boxes, tile.quads, tile.quad_count
    left, bottom = tile.area.x0 + boxes.left[lane], boxes.bottom[lane]
    strips, rows = boxes.strips[lane], boxes.rows[lane]
    if count & 1:
        # A merge reads two quads before it writes them, so a pair must not be the same one twice.
        place = items[PLACES + count - 1]
        x, y = (place & 0xFFFF) - left, (place >> 16) - tile.area.y0 - bottom
        put_item(items, count, items[count - 1], place, 0)
        tile.quad_count += (
            (x >= boxes.first_column[lane] - 1)
            & (x < boxes.end_column[lane])
            & (y >= -1)
            & (y < rows)
        )
    for strip in range(strips):
        start, end = (
            (tile.strip_starts[strip], tile.strip_ends[strip]) if is_narrowed else (0, rows)
        )
        place = left + 8 * strip | tile.area.y0 << 16
        list_strip(tile, boxes.ids[lane], strip, place, bottom + start, bottom + end)
    if tile.quad_count >= _LIST_QUADS:
        shade_quads(tile, draw, tile.quad_count & -_LIST_QUADS)
