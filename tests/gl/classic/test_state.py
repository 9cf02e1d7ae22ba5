import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import refused
from tools import make_classic_names

ENUM, VALUE, OPERATION = gl.GL_INVALID_ENUM, gl.GL_INVALID_VALUE, gl.GL_INVALID_OPERATION


def everything(ctx):
    classic = ctx.classic
    groups = classic.transform, classic.lighting, classic.texturing, classic.fog, classic.points
    settings = [
        {k: v for k, v in g.save(gl.GL_ALL_ATTRIB_BITS).items() if k != "rows"} for g in groups
    ]
    return classic.table.floats.tobytes(), settings


@pytest.mark.parametrize(
    ("code", "mentions", "name", "arguments"),
    [
        (ENUM, "GL_COLOR", "glMatrixMode", (gl.GL_COLOR,)),
        (VALUE, "left and right", "glOrtho", (1, 1, 0, 1, 0, 1)),
        (VALUE, "near is 0", "glFrustum", (-1, 1, -1, 1, 0, 1)),
        (VALUE, "holds 9", "glLoadMatrixf", (np.eye(3),)),
        (gl.GL_STACK_UNDERFLOW, "GL_MODELVIEW", "glPopMatrix", ()),
        (gl.GL_STACK_UNDERFLOW, "pushed", "glPopAttrib", ()),
        (ENUM, "GL_LIGHT0", "glClipPlane", (gl.GL_LIGHT0, (0, 0, 0, 0))),
        (ENUM, "0x4008", "glLightf", (gl.GL_LIGHT0 + 8, gl.GL_SPOT_CUTOFF, 1)),
        (ENUM, "takes 4 values", "glLightf", (gl.GL_LIGHT0, gl.GL_POSITION, 1)),
        (VALUE, "given 3", "glLightfv", (gl.GL_LIGHT0, gl.GL_POSITION, (1, 2, 3))),
        (VALUE, "91", "glLighti", (gl.GL_LIGHT0, gl.GL_SPOT_CUTOFF, 91)),
        (VALUE, "-1", "glLightf", (gl.GL_LIGHT0, gl.GL_LINEAR_ATTENUATION, -1)),
        (VALUE, "129", "glMaterialf", (gl.GL_FRONT, gl.GL_SHININESS, 129)),
        (ENUM, "GL_LEFT", "glMaterialf", (gl.GL_LEFT, gl.GL_SHININESS, 1)),
        (ENUM, "GL_FRONT_AND_BACK", "glGetMaterialfv", (gl.GL_FRONT_AND_BACK, gl.GL_DIFFUSE)),
        (ENUM, "GL_SHININESS", "glColorMaterial", (gl.GL_FRONT, gl.GL_SHININESS)),
        (ENUM, "GL_NEAREST", "glFogi", (gl.GL_FOG_MODE, gl.GL_NEAREST)),
        (VALUE, "-2", "glFogf", (gl.GL_FOG_DENSITY, -2)),
        (ENUM, "GL_KEEP", "glAlphaFunc", (gl.GL_KEEP, 0.5)),
        (ENUM, "GL_TEXTURE_2D", "glTexEnvi", (gl.GL_TEXTURE_2D, gl.GL_TEXTURE_ENV_MODE, gl.GL_ADD)),
        (
            ENUM,
            "GL_DOT3_RGB",
            "glTexEnvi",
            (gl.GL_TEXTURE_ENV, gl.GL_COMBINE_ALPHA, gl.GL_DOT3_RGB),
        ),
        (VALUE, "3", "glTexEnvf", (gl.GL_TEXTURE_ENV, gl.GL_RGB_SCALE, 3)),
        (ENUM, "GL_SPHERE_MAP", "glTexGeni", (gl.GL_R, gl.GL_TEXTURE_GEN_MODE, gl.GL_SPHERE_MAP)),
        (VALUE, "-1", "glPointParameterf", (gl.GL_POINT_SIZE_MIN, -1)),
        (VALUE, "size is 1", "glVertexPointer", (1, gl.GL_FLOAT, 0, None)),
        (ENUM, "GL_UNSIGNED_BYTE", "glNormalPointer", (gl.GL_UNSIGNED_BYTE, 0, None)),
        (ENUM, "GL_FOG", "glEnableClientState", (gl.GL_FOG,)),
        (VALUE, "-1", "glDrawPixels", (-1, 1, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, b"")),
        (VALUE, "holds 2", "glBitmap", (8, 8, 0, 0, 5, 0, b"ab")),
        (OPERATION, "integer", "glDrawPixels", (1, 1, gl.GL_RED_INTEGER, gl.GL_INT, [1])),
        (OPERATION, "glSelectBuffer", "glRenderMode", (gl.GL_SELECT,)),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(ctx, code, mentions, name, arguments):
    before = everything(ctx)
    with refused(code, f"{name}: .*{mentions}"):
        getattr(gl, name)(*arguments)
    assert everything(ctx) == before


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("name", ["MODELVIEW", "PROJECTION", "TEXTURE"])
def test_a_stack_holds_what_it_says(ctx, name):
    depth = gl.glGetIntegerv(getattr(gl, f"GL_MAX_{name}_STACK_DEPTH"))
    gl.glMatrixMode(getattr(gl, f"GL_{name}"))
    for _ in range(depth - 1):
        gl.glPushMatrix()
        gl.glTranslatef(1, 0, 0)
    with refused(gl.GL_STACK_OVERFLOW, "glPopMatrix"):
        gl.glPushMatrix()
    for level in reversed(range(1, depth)):
        gl.glPopMatrix()
        assert gl.glGetIntegerv(getattr(gl, f"GL_{name}_STACK_DEPTH")) == level
        assert gl.glGetFloatv(getattr(gl, f"GL_TRANSPOSE_{name}_MATRIX"))[0, 3] == level - 1


def test_positions_and_planes_are_kept_in_eye_space(ctx):
    gl.glTranslatef(0, 0, -5)
    gl.glRotatef(90, 0, 1, 0)
    gl.glLightiv(gl.GL_LIGHT2, gl.GL_POSITION, (1, 0, 0, 1))
    gl.glLightfv(gl.GL_LIGHT2, gl.GL_SPOT_DIRECTION, (1, 0, 0))
    gl.glClipPlane(gl.GL_CLIP_PLANE1, (1, 0, 0, 0))
    gl.glTexGendv(gl.GL_T, gl.GL_EYE_PLANE, (1, 0, 0, 0))
    gl.glLoadIdentity()
    assert gl.glGetLightfv(gl.GL_LIGHT2, gl.GL_POSITION).tolist() == [0, 0, -6, 1]
    assert gl.glGetLightiv(gl.GL_LIGHT2, gl.GL_SPOT_DIRECTION).tolist() == [0, 0, -1]
    assert gl.glGetClipPlane(gl.GL_CLIP_PLANE1).tolist() == [0, 0, -1, -5]
    assert gl.glGetTexGenfv(gl.GL_T, gl.GL_EYE_PLANE).tolist() == [0, 0, -1, -5]


def test_a_material_keeps_the_last_colour_that_it_followed(ctx):
    gl.glColorMaterial(gl.GL_BACK, gl.GL_EMISSION)
    gl.glEnable(gl.GL_COLOR_MATERIAL)
    gl.glColor3f(0.5, 0.25, 0)
    gl.glDisable(gl.GL_COLOR_MATERIAL)
    gl.glColor3f(1, 1, 1)
    assert gl.glGetMaterialfv(gl.GL_BACK, gl.GL_EMISSION).tolist() == [0.5, 0.25, 0, 1]
    assert gl.glGetMaterialiv(gl.GL_FRONT, gl.GL_EMISSION).tolist() == [0, 0, 0, 2**31 - 1]


def test_a_pop_restores_only_the_bits_that_were_pushed(ctx):
    gl.glPushAttrib(gl.GL_ENABLE_BIT | gl.GL_TRANSFORM_BIT | gl.GL_POLYGON_STIPPLE_BIT)
    gl.glPushClientAttrib(gl.GL_CLIENT_ALL_ATTRIB_BITS)
    switches = gl.GL_LIGHT4, gl.GL_TEXTURE_2D, gl.GL_FOG, gl.GL_BLEND, gl.GL_NORMAL_ARRAY
    for switch in switches:
        gl.glEnable(switch)
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glFogf(gl.GL_FOG_END, 7)
    gl.glPolygonStipple(bytes(range(128)))
    assert bytes(gl.glGetPolygonStipple()) == bytes(range(128))
    gl.glPopAttrib()
    gl.glPopClientAttrib()
    gl.glTranslatef(3, 0, 0)
    assert not any(map(gl.glIsEnabled, switches))
    assert gl.glGetFloatv(gl.GL_MODELVIEW_MATRIX)[3, 0] == 3
    assert bytes(gl.glGetPolygonStipple()) == b"\xff" * 128
    assert gl.glGetFloatv(gl.GL_FOG_END) == 7


def test_an_incomplete_texture_disables_its_unit_until_it_is_complete(ctx):
    gl.glEnable(gl.GL_TEXTURE_2D)
    green = bytes([0, 255, 0, 255] * 4)
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, 2, 2, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, green
    )
    with pytest.warns(gl.GLWarning, match="mipmap"):
        gl.glRectf(-1, -1, 0, 1)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    gl.glRectf(0, -1, 1, 1)
    assert ctx.pixels()[0, [0, -1], :3].tolist() == [[255, 255, 255], [0, 255, 0]]


@pytest.mark.parametrize("shaded", [False, True])
def test_the_raster_position_is_transformed_and_clipped(ctx, shaded):
    if shaded:
        gl.glEnable(gl.GL_CLIP_PLANE0)
    gl.glTranslatef(0.5, 0, 0)
    gl.glColor3f(2, 0.5, 0)
    gl.glTexCoord2f(3, 4)
    gl.glRasterPos3f(0, -1, -0.5)
    expected = {
        gl.GL_CURRENT_RASTER_POSITION: [48, 0, 0.25, 1],
        gl.GL_CURRENT_RASTER_COLOR: [1, 0.5, 0, 1],
        gl.GL_CURRENT_RASTER_TEXTURE_COORDS: [3, 4, 0, 1],
        gl.GL_CURRENT_RASTER_DISTANCE: 0.5,
    }
    assert {pname: gl.glGetFloatv(pname).tolist() for pname in expected} == expected
    gl.glRasterPos2f(0.6, 0)
    assert not gl.glGetBooleanv(gl.GL_CURRENT_RASTER_POSITION_VALID)


def test_editors_see_every_name():
    assert make_classic_names.TARGET.read_text(encoding="utf-8") == make_classic_names.source()


def test_the_texture_bit_covers_units_and_targets_that_were_unused_at_the_push(ctx):
    first, second, doomed = gl.glGenTextures(3)
    gl.glBindTexture(gl.GL_TEXTURE_2D, first)
    gl.glBindTexture(gl.GL_TEXTURE_1D, doomed)
    gl.glPushAttrib(gl.GL_TEXTURE_BIT)
    gl.glDeleteTextures([doomed])
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP)
    gl.glActiveTexture(gl.GL_TEXTURE0 + 9)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP)  # the default one
    gl.glBindTexture(gl.GL_TEXTURE_2D, second)
    gl.glPopAttrib()
    assert gl.glGetIntegerv(gl.GL_TEXTURE_BINDING_1D) == 0
    for unit, name in (0, first), (9, 0):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        assert gl.glGetIntegerv(gl.GL_TEXTURE_BINDING_2D) == name
        assert gl.glGetTexParameteriv(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S) == gl.GL_REPEAT
