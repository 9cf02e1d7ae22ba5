"""From items to the rows of a fragment shader's inputs, eight lanes at a time.

Lanes come in three kinds, which differ only in how their primitives' words are loaded. A lane's
result does not depend on its kind.
"""

from __future__ import annotations

from softgl.isa.interface import FIRST_VARYING, FOOTPRINT, PRIMITIVE
from softgl.jit.abi import ROW_WORDS
from softgl.raster.kernels.primitives import (
    RECORD_SHIFT,
    Group,
    Primitive,
    depth_along_x,
    determinant,
    gather_groups,
    lane_numbers,
    two_groups,
)
from softgl.raster.kernels.tile import EVEN_BITS, MASKS, PLACES, RECORD_MASK, SPOT_SHIFT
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
    highest_bit,
    inline,
    join,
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

LOOSE, QUADS, ONE_PRIMITIVE = range(3)

_BY_QUAD = Static(0, 0, 0, 0, 1, 1, 1, 1)
_X, _Y, _Z, _W = (Static(*[word] * 4, *[word + 4] * 4) for word in range(4))

# Where a Primitive's groups of four words are.
_ORIGIN, _FRAME, _DEPTH, _VERTICES, _EXTRAS, _PLACEMENT = range(0, 24, 4)


@inline
def words_at(base: Pointer, places: Pointer, kind: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The four words at each lane's byte offset from `base`."""
    if kind == LOOSE:
        return gather_groups(base, places, 1)
    if kind == ONE_PRIMITIVE:
        words = cast(f32, base + places[0])
        return (
            spread(f32, 8, words[0]),
            spread(f32, 8, words[1]),
            spread(f32, 8, words[2]),
            spread(f32, 8, words[3]),
        )
    both = two_groups(base, places[0], places[4])
    return shuffle(both, _X), shuffle(both, _Y), shuffle(both, _Z), shuffle(both, _W)


@inline
def item_words(words: Pointer, block: int, count: int, kind: int) -> Vector:
    """A word of each lane's item. Lanes past the last item repeat the first, which is safe."""
    if kind == ONE_PRIMITIVE:
        return join(spread(i32, 4, words[2 * block]), spread(i32, 4, words[2 * block + 1]))
    if kind == QUADS:
        numbers = vector(i32, 0, 0, 0, 0, 1, 1, 1, 1) + 2 * block
        return select(numbers < count, shuffle(load(words + 2 * block, 2), _BY_QUAD), words[0])
    return select(lane_numbers() + 8 * block < count, load(words + 8 * block, 8), words[0])


@inline
def centres(items: Pointer, block: int, count: int, kind: int) -> tuple[Vector, Vector]:
    """In subpixels."""
    places, corner = (
        item_words(items + PLACES, block, count, kind),
        lane_numbers() & (0 if kind == LOOSE else 3),
    )
    x, y = (places & 0xFFFF) + (corner & 1), (places >> 16) + (corner >> 1)
    return (x << SUBPIXEL_BITS) + PIXEL // 2, (y << SUBPIXEL_BITS) + PIXEL // 2


@inline
def locate(tile: Pointer, items: Pointer, count: int, first: int, blocks: int, kind: int) -> None:
    """Fill the rows of the lanes' records and vertices."""
    arena = cast(u8, tile.pool.arena)
    for block in range(blocks):
        store(
            tile.records + (first + 8 * block),
            (item_words(items, block, count, kind) & RECORD_MASK) << RECORD_SHIFT,
        )
    for block in range(blocks):
        lane = first + 8 * block
        vertices = words_at(arena + 4 * _VERTICES, tile.records + lane, kind)
        for corner in range(4):
            store(tile.vertices + (corner * ROW_WORDS + lane), as_bits(i32, vertices[corner]))


@inline
def centroid_shift(state: Pointer, masks: Vector, kind: int) -> tuple[Vector, Vector]:
    """From the centre of a partly covered pixel to its first covered sample."""
    covered = masks >> (lane_numbers() & (0 if kind == LOOSE else 3)) & 0x1111
    dx = dy = spread(i32, 8, 0)
    for step in range(4):
        sample = 3 - step
        chosen = (covered & 1 << 4 * sample != 0) & (covered != 0x1111)
        dx = select(chosen, state.sample_x[sample] - PIXEL // 2, dx)
        dy = select(chosen, state.sample_y[sample] - PIXEL // 2, dy)
    return dx, dy


@inline
def frame_at(tile: Pointer, lane: int, kind: int) -> tuple[Vector, ...]:
    arena, records = cast(u8, tile.pool.arena), tile.records + lane
    x0, y0, x1, y1 = words_at(arena + 4 * _ORIGIN, records, kind)
    x2, y2, weight1, weight2 = words_at(arena + 4 * _FRAME, records, kind)
    area = determinant(x1, y1, x2, y2)
    return as_bits(i32, x0), as_bits(i32, y0), x1, y1, x2, y2, weight1, weight2, area


@inline
def weigh(
    tile: Pointer,
    state: Pointer,
    way: int,
    items: Pointer,
    count: int,
    first: int,
    blocks: int,
    kind: int,
    is_affine: bool,
) -> None:
    """The weights of the second and third corners, and w relative to the first corner's."""
    frame, keeps_w = frame_at(tile, first, kind), way == 0 and state.system_inputs & 8 != 0
    for block in range(blocks):
        lane = first + 8 * block
        if kind != ONE_PRIMITIVE:
            frame = frame_at(tile, lane, kind)
        x0, y0, x1, y1, x2, y2, weight1, weight2, area = frame
        x, y = centres(items, block, count, kind)
        if way & CENTROID:
            shift_x, shift_y = centroid_shift(
                state, item_words(items + MASKS, block, count, kind), kind
            )
            x, y = x + shift_x, y + shift_y
        dx, dy = convert(f32, x - x0), convert(f32, y - y0)
        share1, share2, total = fma(dx, y2, -(dy * x2)), fma(dy, x1, -(dx * y1)), area
        if not (way & LINEAR or is_affine):
            total = fma(share2, weight2 - 1.0, fma(share1, weight1 - 1.0, area))
            share1, share2 = share1 * weight1, share2 * weight2
        inverse = 1.0 / total
        rows = tile.weights + (2 * way * ROW_WORDS + lane)
        store(rows, share1 * inverse)
        store(rows + ROW_WORDS, share2 * inverse)
        if keeps_w:
            store(tile.relative_w + lane, area * inverse)


@inline
def has_one_w(tile: Pointer, lane: int) -> bool:
    """Then correcting for perspective would change no bit."""
    primitive = cast(Primitive, tile.pool.arena + tile.records[lane])
    is_flat: bool = primitive.weight1 == 1.0 and primitive.weight2 == 1.0
    return is_flat


@inline
def differences(a: Group, b: Group) -> Group:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inline
def corners_at(base: Pointer, vertices: Pointer, kind: int) -> tuple[Group, Group, Group]:
    """The first corner's values and the others' differences: what all share comes out exactly."""
    start = words_at(base, vertices, kind)
    second = differences(words_at(base, vertices + ROW_WORDS, kind), start)
    return start, second, differences(words_at(base, vertices + 2 * ROW_WORDS, kind), start)


@inline
def mix_register(
    tile: Pointer, state: Pointer, register: int, first: int, blocks: int, kind: int
) -> None:
    base, vertices = cast(u8, tile.pool.arena + 16 * register), tile.vertices + first
    rows = tile.inputs + (4 * (FIRST_VARYING + register) * ROW_WORDS + first)
    way, components = state.ways[register], state.components[register]
    if way == FLAT:
        for block in range(blocks):
            provoking = vertices + (3 * ROW_WORDS + 8 * block * (kind != ONE_PRIMITIVE))
            values = words_at(base, provoking, kind)
            for component in range(4):
                store(rows + (component * ROW_WORDS + 8 * block), values[component])
        return
    weights = tile.weights + (2 * way * ROW_WORDS + first)
    start, second, third = corners_at(base, vertices, kind)
    for block in range(blocks):
        if kind != ONE_PRIMITIVE:
            start, second, third = corners_at(base, vertices + 8 * block, kind)
        weight1, weight2 = load(weights + 8 * block, 8), load(weights + (ROW_WORDS + 8 * block), 8)
        for component in range(4):
            if component == 0 or component < components:
                partial = fma(second[component], weight1, start[component])
                store(
                    rows + (component * ROW_WORDS + 8 * block),
                    fma(third[component], weight2, partial),
                )


@kernel
def system_inputs(
    tile: Pointer, draw: Pointer, lane: int, record_lane: int, x: Vector, y: Vector, kind: int
) -> None:
    arena, records, rows = cast(u8, tile.pool.arena), tile.records + record_lane, tile.inputs + lane
    store(rows, convert(f32, x) * (1.0 / PIXEL))
    store(rows + ROW_WORDS, convert(f32, y) * (1.0 / PIXEL))
    state = draw.pipeline
    if state.system_inputs < 4:
        return
    x0, y0, _, _ = words_at(arena + 4 * _ORIGIN, records, kind)
    z, z_by_x, z_by_y, inverse_w = words_at(arena + 4 * _DEPTH, records, kind)
    z = fma(
        convert(f32, y - as_bits(i32, y0)),
        z_by_y,
        depth_along_x(convert(f32, x - as_bits(i32, x0)), z_by_x, z),
    )
    store(rows + 2 * ROW_WORDS, minimum(maximum(z, draw.depth_low), draw.depth_high))
    store(rows + 3 * ROW_WORDS, abs(inverse_w) / load(tile.relative_w + lane, 8))
    rows += 4 * PRIMITIVE * ROW_WORDS
    store(rows, as_bits(f32, as_bits(i32, inverse_w) >= 0))
    if not state.has_extras:
        return
    number, size, length, stipple = words_at(arena + 4 * _EXTRAS, records, kind)
    x0, y0, along_x, along_y = words_at(arena + 4 * _PLACEMENT, records, kind)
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
    along = fma(dx, along_x, dy * along_y)
    counted = along if state.sample_reach or state.smooth_lines else major
    store(rows, select(is_line, along, size))
    store(rows + ROW_WORDS, select(is_line, fma(dy, along_x, -(dx * along_y)), 0.0))
    store(rows + 2 * ROW_WORDS, length)
    store(rows + 3 * ROW_WORDS, select(is_line, counted + stipple, 0.0))


@inline
def interpolate(
    tile: Pointer, draw: Pointer, items: Pointer, count: int, first: int, kind: int
) -> None:
    """Fill the input rows for `count` items, from lane `first` on."""
    state = draw.pipeline
    blocks = count + 7 >> 3 if kind == LOOSE else count + 1 >> 1
    locate(tile, items, count, first, 1 if kind == ONE_PRIMITIVE else blocks, kind)
    if kind == ONE_PRIMITIVE and state.interpolations == 1 and has_one_w(tile, first):
        weigh(tile, state, 0, items, count, first, blocks, kind, True)
    elif state.interpolations == 1:
        weigh(tile, state, 0, items, count, first, blocks, kind, False)
    else:
        for way in range(highest_bit(state.interpolations) + 1):
            if state.interpolations >> way & 1:
                weigh(tile, state, way, items, count, first, blocks, kind, False)
    for register in range(state.varyings):
        mix_register(tile, state, register, first, blocks, kind)
    if state.system_inputs:
        for block in range(blocks):
            x, y = centres(items, block, count, kind)
            system_inputs(
                tile,
                draw,
                first + 8 * block,
                first + 8 * block * (kind != ONE_PRIMITIVE),
                x,
                y,
                kind,
            )


@kernel
def interpolate_loose(tile: Pointer, draw: Pointer, items: Pointer, count: int, first: int) -> None:
    interpolate(tile, draw, items, count, first, LOOSE)


@kernel
def interpolate_quads(tile: Pointer, draw: Pointer, items: Pointer, count: int) -> None:
    """Long runs of one primitive load its words once; what lies between is done quad by quad."""
    continues = 0  # bit n: quads n and n + 1 are of one primitive
    for block in range(count + 7 >> 3):
        continues |= (
            mask_bits(load(items + 8 * block, 8) == load(items + 8 * block + 1, 8)) << 8 * block
        )
    continues &= (1 << count - 1) - 1
    starts = continues
    for doubling in range(3):
        starts &= starts >> (1 << doubling)
    starts &= starts >> 7 & EVEN_BITS  # of runs of at least 16 quads, on a whole vector
    done = 0
    while done < count:
        start = min(lowest_bit(starts & -1 << done), count)
        if start > done:
            interpolate(tile, draw, items + done, start - done, 4 * done, QUADS)
        if start == count:
            return
        length = lowest_bit(~continues >> start) + 1 & -2
        interpolate(tile, draw, items + start, length, 4 * start, ONE_PRIMITIVE)
        done = start + length


@kernel
def interpolate_spots(
    tile: Pointer, draw: Pointer, items: Pointer, count: int, first: int, kind: int
) -> None:
    """All that a spot has is its vertex's. `kind` is LOOSE or QUADS."""
    state, arena, places = draw.pipeline, cast(u8, tile.pool.arena), tile.records + first
    blocks = count + 7 >> 3 if kind == LOOSE else count + 1 >> 1
    for block in range(blocks):
        ids = item_words(items, block, count, kind)
        store(places + 8 * block, (ids & RECORD_MASK) << SPOT_SHIFT)
        if state.system_inputs:
            x, y = centres(items, block, count, kind)
            system_inputs(tile, draw, first + 8 * block, 0, x, y, kind)
    for register in range(state.varyings):
        rows = tile.inputs + (4 * (FIRST_VARYING + register) * ROW_WORDS + first)
        for block in range(blocks):
            values = gather_groups(arena + 16 * register, places + 8 * block, 1)
            for component in range(4):
                store(rows + (component * ROW_WORDS + 8 * block), values[component])
