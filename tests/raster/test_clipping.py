"""Perspective, clipping and depth, against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl
from tests.raster import scenes

WIDTH, HEIGHT, NEAR, FAR = 100, 76, 0.1, 1000.0
RAY_Y, RAY_X = np.meshgrid(
    (np.arange(HEIGHT) + 0.5) / HEIGHT * 2 - 1,
    (np.arange(WIDTH) + 0.5) / WIDTH * 2 - 1,
    indexing="ij",
)


def to_clip(points):
    """The camera looks along -z with a right angle of view."""
    x, y, z = np.reshape(points, (-1, 3)).T
    return np.column_stack([x, y, (z * (FAR + NEAR) + 2 * FAR * NEAR) / (NEAR - FAR), -z])


def box_around_the_eye(seed):
    """A closed surface of 12 triangles, turned at random."""
    rng = np.random.default_rng(seed)
    corners = np.array(list(np.ndindex(2, 2, 2))) * 2.0 - 1
    corners = corners * rng.uniform(0.5, 300, 3) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    faces = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    return corners[np.array(faces)[:, [0, 1, 2, 0, 2, 3]]]


@given(st.integers(0, 2**32), st.sampled_from([0, 4]))
def test_clipped_triangles_share_their_edges_exactly(seed, samples):
    with softgl.Context(1, 1):
        scenes.float_target(WIDTH, HEIGHT, samples)
        scenes.use_program()
        scenes.add_up()
        scenes.draw(to_clip(box_around_the_eye(seed)))
        np.testing.assert_array_equal(scenes.read_resolved(WIDTH, HEIGHT), 1)


def test_a_floor_through_the_eye_plane_is_perspective_correct(ctx):
    scenes.float_target(WIDTH, HEIGHT)
    scenes.use_program()
    gl.glEnable(gl.GL_DEPTH_TEST)
    floor = np.array([[-30, -1, 20], [30, -1, 20], [-30, -1, -20], [30, -1, -20]])
    scenes.draw(to_clip(floor), np.column_stack([floor, np.ones(4)]), gl.GL_TRIANGLE_STRIP)
    distance = -1 / RAY_Y
    hits = (distance > 0) & (distance < 20)
    drawn = scenes.read(WIDTH, HEIGHT)
    np.testing.assert_array_equal(drawn[..., 3], hits)
    points = np.stack([RAY_X * distance, RAY_Y * distance, -distance], -1)[hits]
    np.testing.assert_allclose(drawn[hits][:, :3], points, rtol=2e-3, atol=1e-3)
    z, w = to_clip(points).T[2:]
    np.testing.assert_allclose(scenes.read_depth(WIDTH, HEIGHT)[hits], z / w / 2 + 0.5, atol=1e-5)


def test_noperspective_stays_linear_on_the_screen_when_clipped(ctx):
    scenes.float_target(WIDTH, HEIGHT)
    scenes.use_program(interpolation="noperspective")
    positions = to_clip([[-1, -1, -1.5], [4, -2, -5], [0, 0.04, -0.05]])
    scenes.draw(positions, positions / positions[:, 3:])
    drawn = scenes.read(WIDTH, HEIGHT)
    hits = drawn[..., 3] > 0
    assert hits.sum() > 500
    np.testing.assert_allclose(drawn[hits][:, :2], np.stack([RAY_X, RAY_Y], -1)[hits], atol=1e-3)


@pytest.mark.parametrize("reach", [3, 1e3, 1e9])
def test_a_huge_triangle_covers_the_screen(ctx, reach):
    scenes.use_program()
    scenes.draw([[-reach, -reach, 0, 1], [3 * reach, -reach, 0, 1], [-reach, 3 * reach, 0, 1]])
    assert (ctx.pixels() == 255).all()


@given(st.integers(0, 2**32))
def test_every_shader_gets_the_same_depth(seed):
    rng = np.random.default_rng(seed)
    positions = to_clip(rng.uniform(-3, 3, (30, 3)) - [0, 0, 2])
    depths = []
    with softgl.Context(1, 1):
        scenes.float_target(WIDTH, HEIGHT)
        gl.glEnable(gl.GL_DEPTH_TEST)
        for body, interpolation in (
            ("", "smooth"),
            ("color = value;", "flat"),
            ("color = dFdy(value);", "smooth"),
            ("if (value.x < 0.0) discard; color = value;", "smooth"),
            ("gl_FragDepth = gl_FragCoord.z; color = value;", "smooth"),
        ):
            scenes.clear()
            scenes.use_program(body, interpolation)
            scenes.draw(positions)
            depths.append(scenes.read_depth(WIDTH, HEIGHT))
    for depth in depths[1:]:
        np.testing.assert_array_equal(depth, depths[0])


@pytest.mark.parametrize("mode", [gl.GL_POINTS, gl.GL_LINES, gl.GL_TRIANGLES])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_vertex_that_is_not_finite_loses_only_its_own_primitive(ctx, mode, bad):
    size = {gl.GL_POINTS: 1, gl.GL_LINES: 2, gl.GL_TRIANGLES: 3}[mode]
    rng = np.random.default_rng(1)
    primitives = to_clip(rng.uniform(-2, 2, (40 * size, 3)) - [0, 0, 3]).reshape(40, size, 4)
    scenes.use_program()
    scenes.draw(primitives[1::2], 1.0, mode)
    expected = ctx.pixels()
    scenes.clear()
    primitives[::2][np.arange(20), np.arange(20) % size, np.arange(20) % 4] = bad
    scenes.draw(primitives, 1.0, mode)
    assert expected.any()
    np.testing.assert_array_equal(ctx.pixels(), expected)


def test_the_corners_of_a_clipped_polygon_include_those_of_the_cut(ctx):
    gl.glOrtho(0, 64, 0, 64, -1, 1)
    gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_POINT)
    gl.glClipPlane(gl.GL_CLIP_PLANE0, (-1, 0, 0, 30.5))
    gl.glEnable(gl.GL_CLIP_PLANE0)
    gl.glBegin(gl.GL_TRIANGLES)
    for corner in (10.5, 10.5), (50.5, 10.5), (10.5, 50.5):
        gl.glVertex2f(*corner)
    gl.glEnd()
    lit = np.argwhere(ctx.pixels()[::-1, :, 0].T).tolist()
    assert lit == [[10, 10], [10, 50], [30, 10], [30, 30]]
