"""Depth and stencil, for a row of samples: eight at coverage, or a quad's two after shading."""

from __future__ import annotations

from softgl.raster.records import i32, u8
from softgl.raster.simd import (
    Pointer,
    Vector,
    as_bits,
    cast,
    convert,
    inline,
    load_like,
    maximum,
    minimum,
    select,
    store_whole,
)

# What a test does.
TEST_DEPTH, WRITE_DEPTH, TEST_STENCIL = 1, 2, 4


@inline
def tests_of(state: Pointer) -> int:
    tests: int = state.tests_depth * TEST_DEPTH | state.writes_depth * WRITE_DEPTH
    return tests | (TEST_STENCIL if state.tests_stencil else 0)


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
def test_row(
    state: Pointer,
    tests: int,
    is_back: bool,
    covered: Vector,
    z: Vector,
    depth_at: Pointer,
    stencil_at: Pointer,
) -> Vector:
    """Which of the covered samples pass. Depths are not negative, so they compare as integers."""
    passed = covered
    new_depth = old_depth = as_bits(i32, minimum(maximum(z, state.depth_low), state.depth_high))
    if tests & TEST_DEPTH:
        old_depth = load_like(cast(i32, depth_at), z)
        passed &= passes(state.depth_comparison, new_depth, old_depth)
    if tests & TEST_STENCIL:
        side = state.stencil + int(is_back)
        old = convert(i32, load_like(stencil_at, z))
        allowed = passes(side.comparison, old & 0 | side.reference, old & side.read_mask)
        new = select(
            passed, changed_stencil(side.on_pass, old), changed_stencil(side.on_depth_fail, old)
        )
        new = select(allowed, new, changed_stencil(side.on_fail, old))
        store_whole(
            stencil_at, convert(u8, select(covered, old ^ (old ^ new) & side.write_mask, old))
        )
        passed &= allowed
    if tests & WRITE_DEPTH:
        store_whole(cast(i32, depth_at), select(passed, new_depth, old_depth))
    return passed
