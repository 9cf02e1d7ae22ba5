import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl
from softgl.device import SAMPLE_PLACES
from tests.raster import scenes
from tests.raster.reference import line_coverage, triangle_coverage

seeds = st.integers(0, 2**32)
sizes = st.tuples(st.integers(1, 200), st.integers(1, 140))


def begin(size, samples=0, **program):
    scenes.float_target(*size, samples)
    gl.glViewport(0, 0, 256, 256)
    scenes.use_program(**program)


@given(seeds, sizes)
def test_each_triangle_covers_what_the_reference_does(seed, size):
    triangles = scenes.random_triangles(seed, 24, *size)
    bits = 2.0 ** np.arange(len(triangles))
    with softgl.Context(1, 1):
        begin(size)
        scenes.add_up()
        scenes.draw(scenes.from_subpixels(triangles), bits.repeat(3))
        drawn = scenes.read(*size)[..., 0]
    expected = sum(b * triangle_coverage(t, *size) for b, t in zip(bits, triangles, strict=True))
    np.testing.assert_array_equal(drawn, expected)


@pytest.mark.parametrize("body", ["color = value;", "color = value + dFdx(value);"])
@given(seed=seeds, size=sizes, samples=st.sampled_from([0, 4]), per_draw=st.sampled_from([1, 300]))
def test_the_last_of_the_nearest_triangles_shows(body, seed, size, samples, per_draw):
    triangles = scenes.random_triangles(seed, 300 if size[0] < 40 else 30, *size)
    depths = np.random.default_rng(seed).integers(-2, 2, len(triangles)) / 4
    numbers = np.arange(1, len(triangles) + 1)
    with softgl.Context(1, 1):
        begin(size, samples, body=body)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glDepthFunc(gl.GL_LEQUAL)
        count = scenes.load(scenes.from_subpixels(triangles, depths.repeat(3)), numbers.repeat(3))
        for first in range(0, count, 3 * per_draw):
            gl.glDrawArrays(gl.GL_TRIANGLES, first, min(3 * per_draw, count - first))
        drawn = scenes.read_resolved(*size)[..., 0]
    places = SAMPLE_PLACES if samples else [(128, 128)]
    expected = np.zeros((len(places), *size[::-1]))
    for index in np.argsort(-depths, kind="stable"):
        for plane, place in zip(expected, places, strict=True):
            plane[triangle_coverage(triangles[index], *size, place)] = numbers[index]
    np.testing.assert_array_equal(drawn, expected.mean(0))


@given(seeds)
def test_blending_keeps_draw_order(seed):
    triangles = scenes.random_triangles(seed, 20, 6, 5)
    values = np.random.default_rng(seed).integers(0, 8, len(triangles))
    with softgl.Context(1, 1):
        begin((6, 5))
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendColor(0.5, 0.5, 0.5, 0.5)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_CONSTANT_COLOR)
        scenes.draw(scenes.from_subpixels(triangles), values.repeat(3))
        drawn = scenes.read(6, 5)[..., 0]
    expected = np.zeros((5, 6))
    for triangle, value in zip(triangles, values, strict=True):
        expected = np.where(triangle_coverage(triangle, 6, 5), value + expected / 2, expected)
    np.testing.assert_array_equal(drawn, expected)


@given(seeds, st.sampled_from([gl.GL_FRONT, gl.GL_BACK]), st.sampled_from([gl.GL_CW, gl.GL_CCW]))
def test_culling_and_scissor(seed, culled, front):
    triangles = scenes.random_triangles(seed, 40, 90, 70)
    a, b = (triangles[:, corner] - triangles[:, 0] for corner in (1, 2))
    is_front = (a[:, 0] * b[:, 1] > a[:, 1] * b[:, 0]) == (front == gl.GL_CCW)
    with softgl.Context(1, 1):
        begin((90, 70))
        scenes.add_up()
        gl.glEnable(gl.GL_CULL_FACE)
        gl.glCullFace(culled)
        gl.glFrontFace(front)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(3, 5, 64, 62)
        scenes.draw(scenes.from_subpixels(triangles))
        drawn = scenes.read(90, 70)[..., 0]
    expected = np.zeros((70, 90))
    for triangle in triangles[is_front == (culled == gl.GL_BACK)]:
        expected[5:67, 3:67] += triangle_coverage(triangle, 90, 70)[5:67, 3:67]
    np.testing.assert_array_equal(drawn, expected)


@given(seeds)
def test_lines_follow_the_diamond_exit_rule(seed):
    # An odd sum of coordinates keeps an end off the side of every diamond.
    ends = 2 * np.random.default_rng(seed).integers(128, 128 * 11, (2, 2)) + [1, 0]
    with softgl.Context(1, 1):
        begin((12, 12))
        scenes.draw(scenes.from_subpixels(ends), mode=gl.GL_LINES)
        drawn = scenes.read(12, 12)[..., 0]
    np.testing.assert_array_equal(drawn, line_coverage(*ends.tolist(), 12, 12))


@given(st.integers(0, 256 * 70), st.integers(0, 256 * 70), st.integers(1, 9))
def test_a_point_is_a_square_of_its_size(x, y, size):
    with softgl.Context(1, 1):
        begin((70, 70))
        gl.glPointSize(size)
        scenes.draw(scenes.from_subpixels([x, y]), mode=gl.GL_POINTS)
        drawn = scenes.read(70, 70)[..., 0]
    offsets = np.arange(70) * 256 + 128 - np.array([[x], [y]])
    columns, rows = (-128 * size < offsets) & (offsets <= 128 * size)
    np.testing.assert_array_equal(drawn, np.outer(rows, columns))


def test_a_stipple_runs_on_through_a_long_strip(make_context):
    context = make_context(4096, 1)
    gl.glOrtho(0, 4096, 0, 1, -1, 1)
    gl.glEnable(gl.GL_LINE_STIPPLE)
    gl.glLineStipple(3, 0x1F35)
    gl.glBegin(gl.GL_LINE_STRIP)
    for x in range(4097):
        gl.glVertex2f(x, 0.5)
    gl.glEnd()
    expected = 0x1F35 >> (np.arange(4090) // 3 % 16) & 1
    np.testing.assert_array_equal(context.pixels()[0, :4090, 0], 255 * expected)
