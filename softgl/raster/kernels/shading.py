"""Running the fragment shader over items, and merging what survives into the targets."""

from __future__ import annotations

from softgl.isa.interface import DEPTH
from softgl.jit.abi import ALIVE_ROW, LIST_LANES, ROW_WORDS
from softgl.raster.kernels.depth import (
    TEST_DEPTH,
    WRITE_DEPTH,
    test_quad,
    tests_of,
)
from softgl.raster.kernels.interpolate import (
    LOOSE,
    QUADS,
    interpolate_loose,
    interpolate_quads,
    interpolate_spots,
)
from softgl.raster.kernels.primitives import depth_along_x, has_spots
from softgl.raster.kernels.tile import MASKS, PLACES, primitive_of
from softgl.raster.layout import PIXEL
from softgl.raster.records import f32, i32
from softgl.raster.simd import (
    Pointer,
    call,
    cast,
    convert,
    count_bits,
    fma,
    inline,
    kernel,
    load,
    lowest_bit,
    mask_bits,
    spread,
    store,
    vector,
)

_ALPHA_ROW = 3


@inline
def shader_coverage(tile: Pointer, state: Pointer, lane: int) -> int:
    """The samples of a quad that kill and alpha to coverage let through."""
    mask = 0xFFFF
    if state.kills:
        mask = mask_bits(load(cast(i32, tile.outputs) + (ALIVE_ROW * ROW_WORDS + lane), 4)) * 0x1111
    if state.alpha_to_coverage:
        alpha = load(tile.outputs + (_ALPHA_ROW * ROW_WORDS + lane), 4)
        for sample in range(4):
            mask &= ~(mask_bits(~(alpha > (sample + 0.5) / 4)) << 4 * sample)
    return mask


@inline
def test_quads(
    tile: Pointer, draw: Pointer, tests: int, samples: int, quads: Pointer, count: int
) -> None:
    state, area, passed_count, live = draw.pipeline, tile.area, 0, 0
    for item in range(count):
        quads[MASKS + item] &= shader_coverage(tile, state, 4 * item)
        live |= (quads[MASKS + item] != 0) << item
    while live:
        item = lowest_bit(live)
        live &= live - 1
        mask = quads[MASKS + item]
        primitive = primitive_of(tile, quads[item])
        x, y = quads[PLACES + item] & 0xFFFF, quads[PLACES + item] >> 16
        for sample in range(samples if tests else 0):
            if state.shader_sets_depth:
                z = load(tile.outputs + (4 * DEPTH * ROW_WORDS + 4 * item), 4)
            else:
                dx = vector(i32, 0, PIXEL, 0, PIXEL) + (
                    x * PIXEL + state.sample_x[sample] - primitive.x
                )
                dy = vector(i32, 0, 0, PIXEL, PIXEL) + (
                    y * PIXEL + state.sample_y[sample] - primitive.y
                )
                in_row = depth_along_x(convert(f32, dx), primitive.z_by_x, primitive.z)
                z = fma(convert(f32, dy), primitive.z_by_y, in_row)
            covered = (mask >> 4 * sample) << vector(i32, 31, 30, 29, 28)
            is_back = primitive.inverse_w < 0.0
            passed = test_quad(
                tile, draw, tests, is_back, covered, z, x - area.x0, y - area.y0, sample
            )
            mask &= ~((mask_bits(passed) ^ 0xF) << 4 * sample)
        quads[MASKS + item] = mask
        passed_count += count_bits(mask)
    tile.samples_passed += passed_count


@kernel
def test_late(tile: Pointer, draw: Pointer, quads: Pointer, count: int) -> None:
    """The depth and stencil tests of shaded quads, in order; narrows their masks."""
    state = draw.pipeline
    tests = tests_of(state)
    if tests == TEST_DEPTH | WRITE_DEPTH and state.samples == 1:
        test_quads(tile, draw, TEST_DEPTH | WRITE_DEPTH, 1, quads, count)
    elif tests == TEST_DEPTH and state.rejects_early:  # nothing has changed since that test
        test_quads(tile, draw, 0, 0, quads, count)
    else:
        test_quads(tile, draw, tests, state.samples, quads, count)


@kernel
def shade_list(
    tile: Pointer, draw: Pointer, quads: Pointer, quad_count: int, loose: Pointer, loose_count: int
) -> None:
    pool, state = tile.pool, draw.pipeline
    loose_lane = 4 * quad_count + 7 & -8
    if has_spots(draw):
        interpolate_spots(tile, draw, quads, quad_count, 0, QUADS)
        interpolate_spots(tile, draw, loose, loose_count, loose_lane, LOOSE)
    else:
        if quad_count:
            interpolate_quads(tile, draw, quads, quad_count)
        if loose_count:
            interpolate_loose(tile, draw, loose, loose_count, loose_lane)
    lanes = loose_lane + loose_count if loose_count else 4 * quad_count
    shader, constants = state.fragment_shader, pool.constants + draw.constants
    call(
        shader, tile.inputs, tile.outputs, constants, draw.textures, draw.blocks, lanes, tile.watch
    )
    if state.tests_late:
        test_late(tile, draw, quads, quad_count)
    for index in range(state.merger_count):
        merger = state.mergers + index
        surface = tile.targets.colors[merger.target]
        colors, constant = tile.outputs + 4 * merger.target * ROW_WORDS, draw.blend_color
        if state.alpha_to_one:
            store(colors + _ALPHA_ROW * ROW_WORDS, spread(f32, LIST_LANES, 1.0))
        if quad_count:
            call(merger.quads, surface, colors, constant, quads + PLACES, quads + MASKS, quad_count)
        if loose_count:
            colors += loose_lane
            call(
                merger.loose, surface, colors, constant, loose + PLACES, loose + MASKS, loose_count
            )


@kernel
def shade(
    tile: Pointer, draw: Pointer, quads: Pointer, quad_count: int, loose: Pointer, loose_count: int
) -> None:
    """Shade items of one draw. Loose pixels fill the list that the last quads leave open."""
    while quad_count or loose_count:
        some_quads = min(quad_count, LIST_LANES // 4)
        some_loose = min(loose_count, LIST_LANES - (4 * some_quads + 7 & -8))
        shade_list(tile, draw, quads, some_quads, loose, some_loose)
        quads, quad_count = quads + some_quads, quad_count - some_quads
        loose, loose_count = loose + some_loose, loose_count - some_loose
