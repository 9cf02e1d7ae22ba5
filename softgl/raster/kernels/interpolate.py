"""From items to the rows of a fragment shader's inputs, eight lanes at a time.

Each function takes a range of lanes, and whether those hold quads or loose pixels. A lane's result
does not depend on which.
"""

from __future__ import annotations

from softgl.isa.interface import FIRST_VARYING, FOOTPRINT, PRIMITIVE
from softgl.jit.abi import ROW_WORDS
from softgl.raster.kernels.depth import depth_along_x
from softgl.raster.kernels.primitives import (
    RECORD_SHIFT,
    determinant,
    gather_groups,
    lane_numbers,
    two_groups,
)
from softgl.raster.kernels.tile import MASKS, PLACES, RECORD_MASK
from softgl.raster.layout import CENTROID, FLAT, LINEAR, PIXEL, SUBPIXEL_BITS
from softgl.raster.records import f32, i32, u8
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
    maximum,
    minimum,
    select,
    shuffle,
    spread,
    store,
    vector,
)

_BY_QUAD = Static(0, 0, 0, 0, 1, 1, 1, 1)
_X, _Y, _Z, _W = (Static(*[word] * 4, *[word + 4] * 4) for word in range(4))

# Where a Primitive's groups of four words are.
_ORIGIN, _FRAME, _DEPTH, _VERTICES, _EXTRAS, _PLACEMENT = range(0, 24, 4)


@inline
def words_at(base: Pointer, places: Pointer, quads: bool) -> tuple[Vector, Vector, Vector, Vector]:
    """The four words at each lane's byte offset from `base`."""
    if not quads:
        return gather_groups(base, places, 1)
    both = two_groups(base, places[0], places[4])
    return shuffle(both, _X), shuffle(both, _Y), shuffle(both, _Z), shuffle(both, _W)


@inline
def item_words(words: Pointer, block: int, count: int, quads: bool) -> Vector:
    """A word of each lane's item. Lanes past the last item repeat the first, which is safe."""
    if quads:
        numbers = vector(i32, 0, 0, 0, 0, 1, 1, 1, 1) + 2 * block
        return select(numbers < count, shuffle(load(words + 2 * block, 2), _BY_QUAD), words[0])
    return select(lane_numbers() + 8 * block < count, load(words + 8 * block, 8), words[0])


@inline
def locate(tile: Pointer, items: Pointer, count: int, first: int, blocks: int, quads: bool) -> None:
    corner = lane_numbers() & (3 if quads else 0)
    for block in range(blocks):
        lane = first + 8 * block
        ids, places = (
            item_words(items, block, count, quads),
            item_words(items + PLACES, block, count, quads),
        )
        store(tile.records + lane, (ids & RECORD_MASK) << RECORD_SHIFT)
        store(tile.x + lane, ((places & 0xFFFF) + (corner & 1) << SUBPIXEL_BITS) + PIXEL // 2)
        store(tile.y + lane, ((places >> 16) + (corner >> 1) << SUBPIXEL_BITS) + PIXEL // 2)


@inline
def centroid_shift(state: Pointer, masks: Vector, quads: bool) -> tuple[Vector, Vector]:
    """From the centre of a partly covered pixel to its first covered sample."""
    covered = masks >> (lane_numbers() & (3 if quads else 0)) & 0x1111
    dx = dy = spread(i32, 8, 0)
    for step in range(4):
        sample = 3 - step
        chosen = (covered & 1 << 4 * sample != 0) & (covered != 0x1111)
        dx = select(chosen, state.sample_x[sample] - PIXEL // 2, dx)
        dy = select(chosen, state.sample_y[sample] - PIXEL // 2, dy)
    return dx, dy


@inline
def weigh(tile: Pointer, way: int, lane: int, x: Vector, y: Vector, quads: bool) -> None:
    """The weights of the second and third corners, and 1 / w relative to the first corner's."""
    arena, records = cast(u8, tile.pool.arena), tile.records + lane
    x0, y0, x1, y1 = words_at(arena + 4 * _ORIGIN, records, quads)
    x2, y2, weight1, weight2 = words_at(arena + 4 * _FRAME, records, quads)
    dx, dy = convert(f32, x - as_bits(i32, x0)), convert(f32, y - as_bits(i32, y0))
    share1, share2 = fma(dx, y2, -(dy * x2)), fma(dy, x1, -(dx * y1))
    total = area = determinant(x1, y1, x2, y2)
    if not way & LINEAR:
        total = fma(share2, weight2 - 1.0, fma(share1, weight1 - 1.0, area))
        share1, share2 = share1 * weight1, share2 * weight2
    inverse = 1.0 / total
    rows = tile.weights + (3 * way * ROW_WORDS + lane)
    store(rows, share1 * inverse)
    store(rows + ROW_WORDS, share2 * inverse)
    store(rows + 2 * ROW_WORDS, area * inverse)


@inline
def mix_register(
    tile: Pointer, register: int, way: int, first: int, blocks: int, quads: bool
) -> None:
    base = cast(u8, tile.pool.arena + 16 * register)
    for block in range(blocks):
        lane = first + 8 * block
        rows = tile.inputs + (4 * (FIRST_VARYING + register) * ROW_WORDS + lane)
        vertices = tile.vertices + lane
        if way == FLAT:
            values = words_at(base, vertices + 3 * ROW_WORDS, quads)
            for component in range(4):
                store(rows + component * ROW_WORDS, values[component])
            continue
        weights = tile.weights + (3 * way * ROW_WORDS + lane)
        weight1, weight2 = load(weights, 8), load(weights + ROW_WORDS, 8)
        a, b = words_at(base, vertices, quads), words_at(base, vertices + ROW_WORDS, quads)
        c = words_at(base, vertices + 2 * ROW_WORDS, quads)
        for component in range(4):
            # From differences, so that a value that all corners share comes out exactly.
            start = a[component]
            mixed = fma(c[component] - start, weight2, fma(b[component] - start, weight1, start))
            store(rows + component * ROW_WORDS, mixed)


@kernel
def system_inputs(tile: Pointer, state: Pointer, lane: int, quads: bool) -> None:
    arena, records, rows = cast(u8, tile.pool.arena), tile.records + lane, tile.inputs + lane
    x, y = load(tile.x + lane, 8), load(tile.y + lane, 8)
    store(rows, convert(f32, x) * (1.0 / PIXEL))
    store(rows + ROW_WORDS, convert(f32, y) * (1.0 / PIXEL))
    if state.system_inputs < 4:
        return
    x0, y0, _, _ = words_at(arena + 4 * _ORIGIN, records, quads)
    z, z_by_x, z_by_y, inverse_w = words_at(arena + 4 * _DEPTH, records, quads)
    z = fma(
        convert(f32, y - as_bits(i32, y0)), z_by_y, depth_along_x(x - as_bits(i32, x0), z_by_x, z)
    )
    store(rows + 2 * ROW_WORDS, minimum(maximum(z, state.depth_low), state.depth_high))
    store(rows + 3 * ROW_WORDS, abs(inverse_w) / load(tile.weights + (2 * ROW_WORDS + lane), 8))
    rows += 4 * PRIMITIVE * ROW_WORDS
    store(rows, as_bits(f32, as_bits(i32, inverse_w) >= 0))
    if not state.has_extras:
        return
    number, size, length, stipple = words_at(arena + 4 * _EXTRAS, records, quads)
    x0, y0, along_x, along_y = words_at(arena + 4 * _PLACEMENT, records, quads)
    dx = convert(f32, x - as_bits(i32, x0)) * (1.0 / PIXEL)
    dy = convert(f32, y - as_bits(i32, y0)) * (1.0 / PIXEL)
    is_point, is_line = size > 0.0, length > 0.0
    store(rows + ROW_WORDS, number)
    store(rows + 2 * ROW_WORDS, select(is_point, 0.5 + dx / size, 0.0))
    store(rows + 3 * ROW_WORDS, select(is_point, 0.5 - dy / size, 0.0))
    rows += 4 * (FOOTPRINT - PRIMITIVE) * ROW_WORDS
    x_major = abs(along_x) >= abs(along_y)
    major = select(
        select(x_major, along_x, along_y) < 0.0, -select(x_major, dx, dy), select(x_major, dx, dy)
    )
    store(rows, select(is_line, fma(dx, along_x, dy * along_y), size))
    store(rows + ROW_WORDS, select(is_line, fma(dy, along_x, -(dx * along_y)), 0.0))
    store(rows + 2 * ROW_WORDS, length)
    store(rows + 3 * ROW_WORDS, select(is_line, major + stipple, 0.0))


@inline
def interpolate(
    tile: Pointer, state: Pointer, items: Pointer, count: int, first: int, quads: bool
) -> None:
    """Fill the input rows for `count` items, from lane `first` on."""
    blocks = count + 1 >> 1 if quads else count + 7 >> 3
    locate(tile, items, count, first, blocks, quads)
    for way in range(4):
        if state.interpolations >> way & 1:
            for block in range(blocks):
                lane = first + 8 * block
                x, y = load(tile.x + lane, 8), load(tile.y + lane, 8)
                if way & CENTROID:
                    dx, dy = centroid_shift(
                        state, item_words(items + MASKS, block, count, quads), quads
                    )
                    x, y = x + dx, y + dy
                weigh(tile, way, lane, x, y, quads)
    if state.varyings:
        for block in range(blocks):
            lane = first + 8 * block
            vertices = words_at(
                cast(u8, tile.pool.arena + 4 * _VERTICES), tile.records + lane, quads
            )
            for corner in range(4):
                store(tile.vertices + (corner * ROW_WORDS + lane), as_bits(i32, vertices[corner]))
    for register in range(state.varyings):
        mix_register(tile, register, state.ways[register], first, blocks, quads)
    if state.system_inputs:
        for block in range(blocks):
            system_inputs(tile, state, first + 8 * block, quads)
