from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl import gl, glu
from softgl.kit.glu.sweep import Sweep, turn

# A small grid makes for shared vertices, overlapping edges and several edges through one point.
points = st.tuples(*[st.sampled_from(range(0, 6000, 1000))] * 2)
contours = st.lists(st.lists(points, max_size=8), max_size=3)
rules = st.sampled_from([lambda w: w % 2 == 1, lambda w: w != 0, lambda w: abs(w) > 1])
PROBES = [(x, y) for x in range(101, 5000, 1000) for y in range(311, 5000, 500)]
SQUARE = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]
HOLE = [(1, 1, 0), (3, 1, 0), (3, 3, 0), (1, 3, 0)]
BOW = [(0, 0, 0), (4, 4, 0), (4, 0, 0), (0, 4, 0)]


def winding(loops, p):
    edges = (edge for loop in loops for edge in pairwise([*loop, *loop[:1]]))
    crossing = ((a, b) for a, b in edges if (a[0] < p[0]) != (b[0] < p[0]))
    return sum((1 if a < b else -1) for a, b in crossing if turn(min(a, b), max(a, b), p) > 0)


@given(contours, rules)
def test_triangles_and_outline_cover_what_is_inside_once(loops, inside):
    sweep = Sweep(loops, inside)
    assert all(turn(*triangle) >= 0 for triangle in sweep.triangles)
    outline = sweep.loops()
    for p in PROBES:
        assert winding(sweep.triangles, p) == winding(outline, p) == inside(winding(loops, p))


def tessellate(loops, **callbacks):
    tess, vertices = glu.gluNewTess(), []
    for name, function in ({"VERTEX": vertices.append} | callbacks).items():
        glu.gluTessCallback(tess, getattr(glu, f"GLU_TESS_{name}"), function)
    glu.gluTessBeginPolygon(tess, "polygon")
    for loop in loops:
        glu.gluTessBeginContour(tess)
        for vertex in loop:
            glu.gluTessVertex(tess, vertex, vertex)
        glu.gluTessEndContour(tess)
    glu.gluTessEndPolygon(tess)
    return vertices


def test_a_square_with_a_hole_is_drawn(make_context):
    ctx = make_context(4, 4)
    glu.gluOrtho2D(0, 4, 0, 4)
    gl.glEnable(gl.GL_CULL_FACE)
    tessellate([SQUARE, HOLE], BEGIN=gl.glBegin, VERTEX=gl.glVertex3dv, END=gl.glEnd)
    assert (ctx.pixels()[..., 0] // 255).tolist() == [[1] * 4, *[[1, 0, 0, 1]] * 2, [1] * 4]


def test_triangles_wind_as_the_contour_does_in_any_plane():
    vertices = tessellate([[(0.5, y / 3, x / 7) for x, y, _ in SQUARE]])
    flat = [(z, y) for _, y, z in vertices]
    assert [turn(*flat[i : i + 3]) > 0 for i in range(0, len(flat), 3)] == [True, True]


def test_edge_flags_mark_the_outline():
    flags, marked = [], []
    tessellate([SQUARE], EDGE_FLAG=flags.append, VERTEX=lambda _: marked.append(flags[-1]))
    assert sorted(marked) == [False] * 2 + [True] * 4


def test_a_crossing_is_combined():
    def combine(place, ends, weights, data):
        assert (sorted(ends), list(weights), data) == (sorted(BOW), [0.25] * 4, "polygon")
        return tuple(place)

    assert sorted(tessellate([BOW], COMBINE_DATA=combine)) == sorted(BOW + [(2, 2, 0)] * 2)


def test_errors_go_to_the_callback_or_are_warnings():
    errors = []
    assert not tessellate([BOW], ERROR=errors.append)
    assert errors == [glu.GLU_TESS_NEED_COMBINE_CALLBACK]
    with pytest.warns(gl.GLWarning, match="no gluTessBeginPolygon"):
        glu.gluTessBeginContour(glu.gluNewTess())
