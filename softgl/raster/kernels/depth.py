"""Depth and stencil, for eight samples of a row at coverage, or a quad's four after shading."""

from __future__ import annotations

from softgl.raster.records import i32, u8
from softgl.raster.simd import (
    Pointer,
    Static,
    Vector,
    as_bits,
    cast,
    convert,
    inline,
    join,
    load,
    maximum,
    minimum,
    select,
    shuffle,
    store_whole,
)

# What a test does.
TEST_DEPTH, WRITE_DEPTH, TEST_STENCIL, WRITE_STENCIL = 1, 2, 4, 8

_LOWER_PAIR, _UPPER_PAIR = Static(0, 1), Static(2, 3)


@inline
def tests_of(state: Pointer) -> int:
    tests: int = state.tests_depth * TEST_DEPTH | state.writes_depth * WRITE_DEPTH
    return (
        tests
        | (TEST_STENCIL if state.tests_stencil else 0)
        | (WRITE_STENCIL if state.writes_stencil else 0)
    )


@inline
def texel_at(surface: Pointer, sample: int, x_bytes: int, y: int) -> Pointer:
    return surface.address + (sample * surface.plane_bytes + y * surface.row_bytes + x_bytes)


@inline
def passes(comparison: Pointer, new: Vector, old: Vector) -> Vector:
    return new - old + comparison.bias > comparison.threshold


@inline
def changed_stencil(change: Pointer, old: Vector) -> Vector:
    return minimum(
        maximum((old & change.keep ^ change.flip) + change.step, change.low), change.high
    )


@inline
def test_samples(
    draw: Pointer,
    tests: int,
    is_back: bool,
    covered: Vector,
    z: Vector,
    depth: Vector,
    stencil: Vector,
) -> tuple[Vector, Vector, Vector]:
    """Which of the covered samples pass, and the depth and stencil that they leave.

    Depths are not negative, so their bits compare as integers.
    """
    state, passed = draw.pipeline, covered
    new_depth = as_bits(i32, minimum(maximum(z, draw.depth_low), draw.depth_high))
    if tests & TEST_DEPTH:
        passed &= passes(state.depth_comparison, new_depth, depth)
    if tests & TEST_STENCIL:
        side = state.stencil + int(is_back)
        allowed = passes(side.comparison, side.reference, stencil & side.read_mask)
        if tests & WRITE_STENCIL:
            on_pass = changed_stencil(side.on_pass, stencil)
            new = select(passed, on_pass, changed_stencil(side.on_depth_fail, stencil))
            new = select(allowed, new, changed_stencil(side.on_fail, stencil))
            stencil = select(covered, stencil ^ (stencil ^ new) & side.write_mask, stencil)
        passed &= allowed
    return passed, select(passed, new_depth, depth), stencil


@inline
def test_row(
    draw: Pointer,
    tests: int,
    is_back: bool,
    covered: Vector,
    z: Vector,
    depth_at: Pointer,
    stencil_at: Pointer,
) -> Vector:
    depth = load(cast(i32, depth_at), 8) if tests & TEST_DEPTH else covered
    stencil = convert(i32, load(stencil_at, 8)) if tests & TEST_STENCIL else covered
    passed, depth, stencil = test_samples(draw, tests, is_back, covered, z, depth, stencil)
    if tests & WRITE_DEPTH:
        store_whole(cast(i32, depth_at), depth)
    if tests & WRITE_STENCIL:
        store_whole(stencil_at, convert(u8, stencil))
    return passed


@inline
def load_quad(lower: Pointer, row: int) -> Vector:
    return join(load(lower, 2), load(lower + row, 2))


@inline
def store_quad(lower: Pointer, row: int, samples: Vector) -> None:
    store_whole(lower, shuffle(samples, _LOWER_PAIR))
    store_whole(lower + row, shuffle(samples, _UPPER_PAIR))


@inline
def test_quad(
    tile: Pointer,
    draw: Pointer,
    tests: int,
    is_back: bool,
    covered: Vector,
    z: Vector,
    x: int,
    y: int,
    sample: int,
) -> Vector:
    depth_at, depth_row = (
        cast(i32, texel_at(tile.depth, sample, 4 * x, y)),
        tile.depth.row_bytes >> 2,
    )
    stencil_at, stencil_row = texel_at(tile.stencil, sample, x, y), tile.stencil.row_bytes
    depth = load_quad(depth_at, depth_row) if tests & TEST_DEPTH else covered
    stencil = convert(i32, load_quad(stencil_at, stencil_row)) if tests & TEST_STENCIL else covered
    passed, depth, stencil = test_samples(draw, tests, is_back, covered, z, depth, stencil)
    if tests & WRITE_DEPTH:
        store_quad(depth_at, depth_row, depth)
    if tests & WRITE_STENCIL:
        store_quad(stencil_at, stencil_row, convert(u8, stencil))
    return passed
