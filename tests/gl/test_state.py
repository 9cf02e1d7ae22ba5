import numpy as np
import pytest

from softgl import gl
from softgl.gl.state import CAPABILITIES, QUERIES
from tests.gl.helpers import refused

ENUM, VALUE, OPERATION = gl.GL_INVALID_ENUM, gl.GL_INVALID_VALUE, gl.GL_INVALID_OPERATION


def everything():
    names = QUERIES.keys() - {gl.GL_TIMESTAMP}
    return {name: gl.glGetDoublev(name).tolist() for name in names}


@pytest.mark.parametrize(
    ("call", "arguments", "pname", "expected"),
    [
        ("glViewport", (1, 2, 3, 99999), "VIEWPORT", [1, 2, 3, 16384]),
        ("glScissor", (-1, 2, 3, 4), "SCISSOR_BOX", [-1, 2, 3, 4]),
        ("glDepthRange", (2, 0.25), "DEPTH_RANGE", [1, 0.25]),
        ("glDepthFunc", (gl.GL_GEQUAL,), "DEPTH_FUNC", gl.GL_GEQUAL),
        ("glDepthMask", (False,), "DEPTH_WRITEMASK", 0),
        ("glCullFace", (gl.GL_FRONT,), "CULL_FACE_MODE", gl.GL_FRONT),
        ("glPolygonMode", (gl.GL_BACK, gl.GL_LINE), "POLYGON_MODE", [gl.GL_FILL, gl.GL_LINE]),
        ("glPolygonOffset", (1.5, 2), "POLYGON_OFFSET_UNITS", 2),
        ("glLineWidth", (2.5,), "LINE_WIDTH", 2.5),
        ("glBlendFunc", (gl.GL_ONE, gl.GL_DST_ALPHA), "BLEND_DST_ALPHA", gl.GL_DST_ALPHA),
        ("glBlendEquationSeparate", (gl.GL_MIN, gl.GL_MAX), "BLEND_EQUATION_ALPHA", gl.GL_MAX),
        ("glColorMask", (1, 0, 1, 0), "COLOR_WRITEMASK", [1, 0, 1, 0]),
        ("glStencilFuncSeparate", (gl.GL_BACK, gl.GL_LESS, 300, 1), "STENCIL_BACK_REF", 255),
        ("glStencilOp", (0, gl.GL_INCR, 0), "STENCIL_BACK_PASS_DEPTH_FAIL", gl.GL_INCR),
        ("glSampleCoverage", (0.5, True), "SAMPLE_COVERAGE_VALUE", 0.5),
        ("glHint", (gl.GL_FOG_HINT, gl.GL_NICEST), "FOG_HINT", gl.GL_NICEST),
        ("glPrimitiveRestartIndex", (65535,), "PRIMITIVE_RESTART_INDEX", 65535),
    ],
)
def test_what_is_set_is_got_and_popped(ctx, call, arguments, pname, expected):
    before = everything()
    gl.glPushAttrib(gl.GL_ALL_ATTRIB_BITS)
    gl.glPushClientAttrib(gl.GL_CLIENT_ALL_ATTRIB_BITS)
    getattr(gl, call)(*arguments)
    assert gl.glGetFloatv(getattr(gl, f"GL_{pname}")).tolist() == expected
    gl.glPopClientAttrib()
    gl.glPopAttrib()
    assert everything() == before


@pytest.mark.parametrize(
    ("call", "arguments", "code", "message"),
    [
        ("glEnable", (gl.GL_FLOAT,), ENUM, "GL_FLOAT is not"),
        ("glEnablei", (gl.GL_BLEND, 8), VALUE, "draw buffer 8"),
        ("glViewport", (1, 1, -3, 1), VALUE, "width is -3"),
        ("glDepthFunc", (gl.GL_BLEND,), ENUM, "GL_BLEND is not .* GL_LEQUAL"),
        ("glBlendFunc", (gl.GL_SRC_ALPHA, 0x1234), ENUM, "0x1234"),
        ("glStencilOp", (gl.GL_INCR, gl.GL_INCR, gl.GL_LESS), ENUM, "GL_LESS"),
        ("glPointSize", (0,), VALUE, "size is 0"),
        ("glLineWidth", (float("nan"),), VALUE, "width is nan"),
        ("glPolygonMode", (gl.GL_FRONT, gl.GL_LINES), ENUM, "GL_LINE,"),
        ("glGetIntegerv", (gl.GL_FLOAT,), ENUM, "GL_FLOAT"),
        ("glGetStringi", (gl.GL_EXTENSIONS, 999), VALUE, "999"),
        ("glGenBuffers", (-1,), VALUE, "n is -1"),
        ("glBindVertexArray", (7,), OPERATION, "no vertex array 7"),
        ("glEnableVertexAttribArray", (-1,), VALUE, "glGetAttribLocation"),
        ("glVertexAttribPointer", (0, 5, gl.GL_FLOAT, 0, 0, None), VALUE, "size is 5"),
        ("glVertexAttribPointer", (0, gl.GL_BGRA, gl.GL_FLOAT, 1, 0, None), OPERATION, "GL_BGRA"),
        ("glVertexAttribIPointer", (0, 1, gl.GL_FLOAT, 0, None), ENUM, "GL_FLOAT"),
        ("glUniform1f", (0, 1.0), OPERATION, "glUseProgram"),
        ("glDrawArrays", (gl.GL_LINE, 0, 3), ENUM, "GL_LINE is not a primitive mode"),
        ("glDrawArrays", (gl.GL_LINES, 0, -3), VALUE, "count is -3"),
        ("glDrawElements", (gl.GL_LINES, 2, gl.GL_INT, [0, 1]), ENUM, "GL_INT is not"),
    ],
)
@pytest.mark.filterwarnings("ignore:gl_Vertex has no array")
def test_a_refused_call_names_the_value_and_changes_nothing(ctx, call, arguments, code, message):
    before = everything()
    with refused(code, f"^{call}: .*{message}"):
        getattr(gl, call)(*arguments)
    assert everything() == before


def test_every_capability_switches_and_is_got(ctx):
    for cap in CAPABILITIES:
        for switch, on in (gl.glEnable, True), (gl.glDisable, False):
            switch(cap)
            assert gl.glIsEnabled(cap) == gl.glGetBooleanv(cap) == on


def test_blending_and_masks_are_per_draw_buffer(ctx):
    gl.glEnable(gl.GL_BLEND)
    gl.glDisablei(gl.GL_BLEND, 2)
    gl.glColorMaski(1, 0, 1, 0, 1)
    assert [gl.glIsEnabledi(gl.GL_BLEND, i) for i in (1, 2, 3)] == [True, False, True]
    assert gl.glGetBooleani_v(gl.GL_COLOR_WRITEMASK, 1).tolist() == [0, 1, 0, 1]
    assert gl.glGetBooleanv(gl.GL_COLOR_WRITEMASK).all()


def test_get_converts_as_the_specification_says(ctx):
    gl.glLineWidth(2.6)
    assert gl.glGetIntegerv(gl.GL_LINE_WIDTH) == 3
    assert gl.glGetBooleanv(gl.GL_LINE_WIDTH) == 1
    assert gl.glGetIntegerv(gl.GL_DEPTH_RANGE).tolist() == [0, 2**31 - 1]
    assert gl.glGetIntegerv(gl.GL_STENCIL_WRITEMASK) == -1
    assert gl.glGetInteger64v(gl.GL_STENCIL_WRITEMASK) == 0xFFFFFFFF
    out = np.zeros(4, np.int32)
    gl.glGetIntegerv(gl.GL_VIEWPORT, out)
    assert out.tolist() == [0, 0, 64, 64]


def test_the_first_error_stays_until_it_is_read(ctx):
    for call in gl.glEnable, gl.glPointSize:
        with pytest.raises(gl.GLError):
            call(0)
    assert [gl.glGetError(), gl.glGetError()] == [ENUM, gl.GL_NO_ERROR]


def test_strings(ctx):
    assert gl.glGetString(gl.GL_VERSION).startswith(b"3.3 ")
    count = gl.glGetIntegerv(gl.GL_NUM_EXTENSIONS)
    listed = [gl.glGetStringi(gl.GL_EXTENSIONS, i) for i in range(count)]
    assert listed == gl.glGetString(gl.GL_EXTENSIONS).split()
    assert b"GL_KHR_debug" in listed
