import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl, glu
from tests.gl.classic.scenes import cells, enable, perspective, texture


def camera():
    gl.glMatrixMode(gl.GL_PROJECTION)
    glu.gluPerspective(90, 2, 1, 9)
    gl.glMatrixMode(gl.GL_MODELVIEW)
    glu.gluLookAt(3, 0, 0, 0, 0, 0, 0, 0, 1)


def quadrics(gl, glu):
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
    perspective(gl, 3.2)
    texture(gl)
    enable(gl, "LIGHTING", "LIGHT0", "CULL_FACE")
    gl.glRotatef(-50, 1, 0.3, 0)
    quadric = glu.gluNewQuadric()
    glu.gluQuadricTexture(quadric, True)
    for n in cells(gl, 4, 3):
        style, shape = n % 4, n // 4
        glu.gluQuadricOrientation(quadric, glu.GLU_INSIDE if n == 5 else glu.GLU_OUTSIDE)
        styles = glu.GLU_FILL, glu.GLU_FILL if n == 5 else glu.GLU_LINE, glu.GLU_SILHOUETTE
        glu.gluQuadricDrawStyle(quadric, (*styles, glu.GLU_POINT)[style])
        [
            lambda: glu.gluSphere(quadric, 1, 12, 8),
            lambda: glu.gluCylinder(quadric, 1, 0.5, 1, 12, 2),
            lambda: glu.gluPartialDisk(quadric, 0.3, 1, 9, 2, 30, 270),
        ][shape]()


def test_quadrics(make_context, golden):
    ctx = make_context(256, 192)
    quadrics(gl, glu)
    golden.check(ctx)


def test_flat_normals_light_each_face_evenly(ctx):
    enable(gl, "LIGHTING", "LIGHT0", "DEPTH_TEST")
    quadric = glu.gluNewQuadric()
    glu.gluQuadricNormals(quadric, glu.GLU_FLAT)
    gl.glScalef(1, 1, -1)
    glu.gluSphere(quadric, 0.9, 6, 6)
    assert len(np.unique(ctx.pixels()[..., 0])) <= 4


def test_a_refused_quadric_raises_or_calls_back(ctx):
    quadric, errors = glu.gluNewQuadric(), []
    with pytest.raises(glu.GLUError, match="gluSphere: radius is -1"):
        glu.gluSphere(quadric, -1, 8, 8)
    glu.gluQuadricCallback(quadric, glu.GLU_ERROR, errors.append)
    glu.gluDisk(quadric, 2, 1, 8, 1)
    glu.gluQuadricNormals(quadric, glu.GLU_FILL)
    assert list(map(glu.gluErrorString, errors)) == [b"invalid value", b"invalid enumerant"]


def test_projection_by_hand(make_context):
    make_context(200, 100)
    camera()
    assert glu.gluProject(0, 3, 1.5) == pytest.approx((150, 75, 0.75))
    with pytest.raises(ValueError, match="infinity"):
        glu.gluProject(3, 0, 0)
    with pytest.raises(ValueError, match="singular"):
        glu.gluUnProject(0, 0, 0, model=np.zeros((4, 4)))


@given(st.tuples(*[st.floats(-1.5, 1.5)] * 3))
def test_unprojecting_undoes_projecting(point):
    with softgl.Context(200, 100):
        camera()
        window = glu.gluProject(*point)
        assert glu.gluUnProject(*window) == pytest.approx(point, abs=1e-9)
        *scaled, w = glu.gluUnProject4(*window, 1)
        assert np.divide(scaled, w) == pytest.approx(point, abs=1e-9)


@pytest.mark.parametrize(("x", "names"), [(10, [[1]]), (31, [[1], [2]]), (40, [[2]])])
def test_picking(ctx, x, names):
    gl.glSelectBuffer(16)
    gl.glRenderMode(gl.GL_SELECT)
    glu.gluPickMatrix(x, 20, 4, 4, gl.glGetIntegerv(gl.GL_VIEWPORT))
    glu.gluOrtho2D(0, 2, 0, 1)
    gl.glPushName(0)
    for name in 1, 2:
        gl.glLoadName(name)
        gl.glRectf(name - 1, 0, name, 1)
    assert [hit.names for hit in gl.glRenderMode(gl.GL_RENDER)] == names


def test_a_camera_that_cannot_work_is_explained(ctx):
    with pytest.warns(gl.GLWarning, match="zNear is 0"):
        glu.gluPerspective(45, 1, 0, 10)
    with pytest.warns(gl.GLWarning, match="up vector"):
        glu.gluLookAt(0, 5, 0, 0, 0, 0, 0, 1, 0)


@pytest.mark.parametrize(
    "targets", [[gl.GL_TEXTURE_2D], [gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + n for n in range(6)]]
)
def test_mipmaps_are_built_once(ctx, targets):
    pixels = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
    stripes = np.tile(np.uint8([[0] * 4, [200] * 4]), (4, 2, 1))
    for target in targets:
        assert glu.gluBuild2DMipmaps(target, 4, 4, 4, *pixels, stripes) == 0
    gl.glTexImage2D(targets[0], 0, 4, 4, 4, 0, *pixels, stripes * 0)
    assert bytes(gl.glGetTexImage(targets[0], 2, *pixels)) == bytes([100] * 4)
