"""Shading a piece's vertices, and taking them from clip space to the window."""

from __future__ import annotations

from softgl.isa.interface import CLIP_DISTANCES, FIRST_VARYING, POINT_AND_EDGE, VERTEX_IDS
from softgl.jit.abi import LIST_LANES, ROW_WORDS
from softgl.raster.kernels.chunk import MOST_VERTICES, prepare_to_write, varyings_of
from softgl.raster.kernels.primitives import lane_numbers, store_groups
from softgl.raster.layout import GUARD_HIGH, GUARD_LOW, PIXEL
from softgl.raster.records import f32, i32
from softgl.raster.simd import (
    Pointer,
    Vector,
    address,
    as_bits,
    call,
    cast,
    convert,
    fma,
    inline,
    kernel,
    load,
    mask_bits,
    maximum,
    minimum,
    rint,
    store,
)

# A vertex's `outside` has a bit for each of `plane_distances`, then this, then the clip distances.
NOT_FINITE = 1 << 7
DEPTH_PLANES = 0b11
LEAST_W = 1e-30
_LARGEST_FLOAT = 3.4e38


@inline
def copy_words(target: Pointer, source: Pointer, count: int) -> None:
    """Copies whole vectors, so up to seven words more."""
    for block in range((count + 7) >> 3):
        store(cast(i32, target) + 8 * block, load(cast(i32, source) + 8 * block, 8))


@kernel
def shade_list(
    chunk: Pointer, constants: int, vertex_ids: Pointer, instance_ids: Pointer, count: int
) -> None:
    draw = chunk.draw
    stream = draw.streams
    while stream.fetch:
        elements = instance_ids if stream.divisor else vertex_ids
        if stream.divisor != 0 and stream.divisor != 1:
            elements = chunk.elements
            for lane in range(count):
                elements[lane] = instance_ids[lane] // (stream.divisor & 0xFFFFFFFF)
        placed = chunk.stream
        placed.address = stream.address + stream.in_constants * constants
        placed.stride, placed.last = stream.stride, stream.last
        call(stream.fetch, placed, elements, chunk.inputs + 4 * stream.register * ROW_WORDS, count)
        stream += 1
    if draw.pipeline.reads_vertex_ids:
        copy_words(chunk.inputs + 4 * VERTEX_IDS * ROW_WORDS, vertex_ids, count)
        copy_words(chunk.inputs + (4 * VERTEX_IDS + 1) * ROW_WORDS, instance_ids, count)
    shader, watch = draw.pipeline.vertex_shader, chunk.worker.watch
    call(shader, chunk.inputs, chunk.outputs, constants, draw.textures, draw.blocks, count, watch)


@inline
def load_register(rows: Pointer, stride: int) -> tuple[Vector, Vector, Vector, Vector]:
    return (
        load(rows, 8),
        load(rows + stride, 8),
        load(rows + 2 * stride, 8),
        load(rows + 3 * stride, 8),
    )


@inline
def plane_distances(chunk: Pointer, x: Vector, y: Vector, z: Vector, w: Vector) -> Vector:
    """How far inside the near and far planes, the guard band and the eye plane."""
    guard = chunk.guard
    return (
        w + z,
        w - z,
        x - w * guard[0],
        w * guard[1] - x,
        y - w * guard[2],
        w * guard[3] - y,
        w - LEAST_W,
    )


@inline
def to_subpixels(chunk: Pointer, axis: int, normalised: Vector) -> Vector:
    placed = fma(normalised, chunk.scale[axis], chunk.offset[axis])
    held = minimum(maximum(placed, GUARD_LOW * PIXEL), GUARD_HIGH * PIXEL)
    return as_bits(f32, convert(i32, rint(held)))


@inline
def project(chunk: Pointer, x: Vector, y: Vector, z: Vector, w: Vector) -> Vector:
    """The words of a ScreenVertex. Depth divides, so that z = w gives exactly the far plane."""
    inverse_w = 1.0 / w
    depth = fma(z / w, chunk.scale[2], chunk.offset[2])
    return (
        to_subpixels(chunk, 0, x * inverse_w),
        to_subpixels(chunk, 1, y * inverse_w),
        depth,
        inverse_w,
    )


@kernel
def place_list(chunk: Pointer, outputs: Pointer, first: int, count: int) -> None:
    """Project a shaded list, and note which planes each vertex is outside."""
    state = chunk.state
    planes = ~DEPTH_PLANES if state.depth_clamp else -1
    any_outside = 0
    for block in range((count + 7) >> 3):
        rows, vertex = outputs + 8 * block, first + 8 * block
        x, y, z, w = load_register(rows, ROW_WORDS)
        outside = ~(abs(x) + abs(y) + abs(z) + abs(w) < _LARGEST_FLOAT) & NOT_FINITE
        distances = plane_distances(chunk, x, y, z, w)
        for plane in range(7):
            outside |= (distances[plane] < 0.0) & (1 << plane)
        if state.clip_distances:
            for plane in range(8):
                distance = load(rows + (4 * CLIP_DISTANCES + plane) * ROW_WORDS, 8)
                store(chunk.clip_rows + (4 + plane) * MOST_VERTICES + vertex, distance)
                outside |= ~(distance >= 0.0) & (state.clip_distances & 1 << plane) << 8
        outside &= planes
        any_outside |= mask_bits((outside != 0) & (lane_numbers() < count - 8 * block))
        store(chunk.outside + vertex, outside)
        position = x, y, z, w
        for axis in range(4):
            store(chunk.clip_rows + axis * MOST_VERTICES + vertex, position[axis])
        x, y, z, w = project(chunk, x, y, z, w)
        store_groups(cast(f32, chunk.screen + vertex), 4, x, y, z, w)
    chunk.any_outside |= any_outside


@kernel
def keep_outputs(chunk: Pointer, outputs: Pointer, first: int, count: int) -> None:
    state = chunk.state
    stride = 4 * state.varyings
    for register in range(state.varyings):
        rows = outputs + 4 * (FIRST_VARYING + register) * ROW_WORDS
        target = varyings_of(chunk, first) + 4 * register
        for block in range((count + 7) >> 3):
            x, y, z, w = load_register(rows + 8 * block, ROW_WORDS)
            store_groups(target + 8 * block * stride, stride, x, y, z, w)
    rows = outputs + 4 * POINT_AND_EDGE * ROW_WORDS
    if state.writes_point_size:
        copy_words(chunk.point_sizes + first, rows, count)
    if state.writes_edge_flag:
        copy_words(chunk.edge_flags + first, rows + ROW_WORDS, count)


@kernel
def shade_piece(chunk: Pointer) -> None:
    constants = chunk.pool.constants + chunk.draw.constants
    chunk.any_outside = 0
    for first in range(0, chunk.vertex_count, LIST_LANES):
        count = min(LIST_LANES, chunk.vertex_count - first)
        prepare_to_write(address(varyings_of(chunk, first)), count * chunk.vertex_bytes)
        shade_list(chunk, constants, chunk.vertex_ids + first, chunk.instance_ids + first, count)
        place_list(chunk, cast(f32, chunk.outputs), first, count)
        keep_outputs(chunk, cast(f32, chunk.outputs), first, count)
