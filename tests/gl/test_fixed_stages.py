import operator

import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import (
    BLUE,
    GREEN,
    NOTHING,
    RED,
    colors,
    columns,
    feed,
    rectangle,
    use_program,
)
from tests.gl.images.helpers import framebuffer, read


@pytest.fixture(autouse=True)
def _program(ctx):
    use_program()
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)


@pytest.mark.parametrize(
    ("func", "passes"),
    [
        (gl.GL_NEVER, lambda a, b: False),
        (gl.GL_LESS, operator.lt),
        (gl.GL_EQUAL, operator.eq),
        (gl.GL_LEQUAL, operator.le),
        (gl.GL_GREATER, operator.gt),
        (gl.GL_NOTEQUAL, operator.ne),
        (gl.GL_GEQUAL, operator.ge),
        (gl.GL_ALWAYS, lambda a, b: True),
    ],
)
def test_depth_functions(ctx, func, passes):
    gl.glEnable(gl.GL_DEPTH_TEST)
    rectangle(RED)
    gl.glDepthFunc(func)
    for left, z in (-1, -0.5), (-0.3, 0), (0.4, 0.5):
        rectangle(GREEN, left, -1, left + 0.6, 1, z)
    assert columns(ctx, 3) == [GREEN if passes(z, 0) else RED for z in (-0.5, 0, 0.5)]


def test_depth_is_written_only_with_the_test_and_the_mask_on(ctx):
    rectangle(RED)
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDepthMask(False)
    rectangle(RED)
    assert (ctx.depth() == 1).all()
    gl.glDepthMask(True)
    gl.glDepthRange(0.5, 1)
    rectangle(RED)
    assert (ctx.depth() == 0.75).all()


def test_depth_clamp_holds_depths_to_the_range_of_each_draw(ctx):
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDepthRange(0.25, 0.5)
    for column, (z, switch) in enumerate([(0, gl.glDisable), (3, gl.glEnable), (3, gl.glDisable)]):
        switch(gl.GL_DEPTH_CLAMP)
        rectangle(RED, column / 2 - 1, -1, column / 2 - 0.5, 1, z)
    gl.glEnable(gl.GL_DEPTH_CLAMP)
    gl.glDepthRange(0.75, 0.125)
    rectangle(RED, 0.5, -1, 1, 1, -3)
    assert ctx.depth()[0, 8::16].tolist() == [0.375, 0.5, 1, 0.75]


def test_a_viewport_beyond_a_small_target_is_cut_as_it_is_for_a_large_one(ctx):
    gl.glViewport(3, 2, 40, 40)
    for size in 48, 5, 30:
        framebuffer(gl.GL_RGBA8, size=(size, size + 1))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        rectangle(RED)
        expected = np.zeros((size + 1, size, 4), np.uint8)
        expected[2:42, 3:43] = RED
        assert np.array_equal(read(size, size + 1), expected)


@pytest.mark.parametrize(
    ("face", "winding", "expected"),
    [
        (gl.GL_BACK, gl.GL_CCW, [RED, NOTHING]),
        (gl.GL_FRONT, gl.GL_CCW, [NOTHING, BLUE]),
        (gl.GL_BACK, gl.GL_CW, [NOTHING, BLUE]),
        (gl.GL_FRONT_AND_BACK, gl.GL_CCW, [NOTHING, NOTHING]),
    ],
)
def test_culling(ctx, face, winding, expected):
    gl.glEnable(gl.GL_CULL_FACE)
    gl.glCullFace(face)
    gl.glFrontFace(winding)
    rectangle(RED, right=0)
    rectangle(BLUE, left=1, right=0)
    assert columns(ctx, 2) == expected


def test_each_face_has_its_own_stencil_operation(ctx):
    gl.glEnable(gl.GL_STENCIL_TEST)
    gl.glStencilOpSeparate(gl.GL_FRONT, gl.GL_KEEP, gl.GL_KEEP, gl.GL_INCR)
    gl.glStencilOpSeparate(gl.GL_BACK, gl.GL_KEEP, gl.GL_KEEP, gl.GL_DECR_WRAP)
    rectangle(RED, right=0.5)
    rectangle(RED, left=1, right=0)
    gl.glStencilMask(0)
    for color, value in (GREEN, 1), (BLUE, 255):
        gl.glStencilFunc(gl.GL_EQUAL, value, 0xFF)
        rectangle(color)
    assert columns(ctx, 4) == [GREEN, GREEN, RED, BLUE]


def test_colour_and_alpha_blend_separately(ctx):
    rectangle((200, 100, 0, 40))
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendColor(0, 0, 0, 0.2)
    gl.glBlendFuncSeparate(gl.GL_CONSTANT_ALPHA, gl.GL_ONE, gl.GL_ONE, gl.GL_ONE)
    gl.glBlendEquationSeparate(gl.GL_FUNC_REVERSE_SUBTRACT, gl.GL_MAX)
    rectangle((100, 50, 50, 90))
    assert colors(ctx) == {(180, 90, 0, 90)}


def test_a_logic_operation_replaces_blending_and_obeys_the_mask(ctx):
    rectangle((0b1100, 0b1100, 0b1100, 0))
    gl.glEnable(gl.GL_BLEND)
    gl.glEnable(gl.GL_COLOR_LOGIC_OP)
    gl.glLogicOp(gl.GL_XOR)
    gl.glColorMask(True, False, True, True)
    rectangle((0b1010, 0b1010, 0, 1))
    assert colors(ctx) == {(0b0110, 0b1100, 0b1100, 1)}


def test_polygon_offset_wins_a_tie(ctx):
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glPolygonOffset(0, -1)
    rectangle(RED)
    gl.glEnable(gl.GL_POLYGON_OFFSET_LINE)
    rectangle(GREEN)
    gl.glEnable(gl.GL_POLYGON_OFFSET_FILL)
    rectangle(BLUE, left=0)
    assert columns(ctx, 2) == [RED, BLUE]


def test_depth_clamp_draws_beyond_the_far_plane(ctx):
    rectangle(RED, z=2)
    gl.glEnable(gl.GL_DEPTH_CLAMP)
    rectangle(BLUE, left=0, z=2)
    assert columns(ctx, 2) == [NOTHING, BLUE]


def test_point_size_and_line_width(ctx):
    feed(0, [(0, 0.5), (-0.5, -0.5), (0.5, -0.5)])
    gl.glPointSize(6)
    gl.glLineWidth(2)
    gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    gl.glDrawArrays(gl.GL_LINES, 1, 2)
    covered = ctx.pixels()[..., 3] > 0
    assert (covered[:32].sum(), covered[32:].sum()) == (36, 64)


@pytest.mark.parametrize(("invert", "mask", "samples"), [(0, 15, 3), (1, 15, 1), (0, 0b1001, 1)])
def test_sample_coverage_and_mask(make_context, invert, mask, samples):
    ctx = make_context(8, 8, samples=4)
    use_program()
    gl.glEnable(gl.GL_SAMPLE_COVERAGE)
    gl.glEnable(gl.GL_SAMPLE_MASK)
    gl.glSampleCoverage(0.75, invert)
    gl.glSampleMaski(0, mask)
    rectangle(RED)
    assert np.allclose(ctx.pixels()[..., 0], 255 * samples / 4, atol=1)


def test_polygon_modes(ctx, golden):
    gl.glPointSize(5)
    for mode, color, left in (
        (gl.GL_FILL, RED, -0.9),
        (gl.GL_LINE, GREEN, -0.25),
        (gl.GL_POINT, BLUE, 0.4),
    ):
        gl.glPolygonMode(gl.GL_FRONT, mode)
        rectangle(color, left + 0.01, -0.7, left + 0.49, 0.7)
    golden.check(ctx)
