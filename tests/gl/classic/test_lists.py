import ctypes

import numpy as np
import pytest

from softgl import gl
from tests.gl.classic.scenes import use_program
from tests.gl.helpers import refused


def compiled(name, *calls):
    gl.glNewList(name, gl.GL_COMPILE)
    for call, *arguments in calls:
        call(*arguments)
    gl.glEndList()


def moved():
    return gl.glGetFloatv(gl.GL_MODELVIEW_MATRIX)[3, 0]


def test_names_come_in_free_ranges(ctx):
    compiled(4)
    compiled(1)
    first = gl.glGenLists(3)
    assert not {1, 4} & set(range(first, first + 3))
    assert all(gl.glIsList(first + n) for n in range(3))
    gl.glDeleteLists(2, 2**31 - 1)
    assert [name for name in range(12) if gl.glIsList(name)] == [1]
    assert gl.glGenLists(0) == 0


def test_refusals(ctx):
    with refused(gl.GL_INVALID_VALUE):
        gl.glNewList(0, gl.GL_COMPILE)
    with refused(gl.GL_INVALID_ENUM):
        gl.glNewList(1, gl.GL_RENDER)
    with refused(gl.GL_INVALID_OPERATION, "no glNewList"):
        gl.glEndList()
    gl.glNewList(5, gl.GL_COMPILE)
    with refused(gl.GL_INVALID_OPERATION, "list 5 has had no glEndList"):
        gl.glNewList(6, gl.GL_COMPILE)
    with refused(gl.GL_INVALID_OPERATION, "instanced"):
        gl.glDrawArraysInstanced(gl.GL_POINTS, 0, 1, 2)
    with refused(gl.GL_INVALID_VALUE, "pointer"):
        gl.glFogfv(gl.GL_FOG_START, ctypes.pointer(ctypes.c_float()))
    assert gl.glGetIntegerv(gl.GL_LIST_INDEX) == 5
    gl.glEndList()
    with pytest.warns(gl.GLWarning, match="no list 99"):
        gl.glCallList(99)


def test_compiling_changes_no_state_but_the_clients(ctx):
    compiled(
        1,
        (gl.glEnable, gl.GL_FOG),
        (gl.glColor3f, 0, 0, 0),
        (gl.glTranslatef, 1, 0, 0),
        (gl.glPixelStorei, gl.GL_PACK_ALIGNMENT, 1),
    )

    def state():
        return gl.glIsEnabled(gl.GL_FOG), gl.glGetFloatv(gl.GL_CURRENT_COLOR)[0], moved()

    assert (state(), gl.glGetIntegerv(gl.GL_PACK_ALIGNMENT)) == ((False, 1, 0), 1)
    gl.glCallList(1)
    assert state() == (True, 0, 1)


def test_an_error_comes_when_the_list_runs_and_the_rest_still_does(ctx):
    compiled(7, (gl.glShadeModel, gl.GL_FILL), (gl.glTranslatef, 2, 0, 0))
    with refused(gl.GL_INVALID_ENUM, "in list 7, glShadeModel: GL_FILL"):
        gl.glCallList(7)
    assert moved() == 2


def test_arrays_and_pixels_are_copied_as_they_were(ctx):
    color, corners = np.array([0.5, 0, 0, 1]), np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)
    texels = bytearray([0, 255, 0, 0, 255, 0])
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glVertexPointerf(corners)
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
    compiled(
        1,
        (gl.glFogfv, gl.GL_FOG_COLOR, color),
        (gl.glDrawArrays, gl.GL_TRIANGLES, 0, 3),
        (gl.glWindowPos2i, 0, 0),
        (gl.glDrawPixels, 1, 2, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, texels),
    )
    color[:], corners[:], texels[:] = 0, 0, bytes(6)
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 8)
    gl.glCallList(1)
    assert gl.glGetFloatv(gl.GL_FOG_COLOR)[0] == 0.5
    assert ctx.pixels()[-3:, 0, :3].tolist() == [[255, 255, 255], [0, 255, 0], [0, 255, 0]]


def test_a_draw_in_a_list_honours_restarts_and_refuses_short_arrays(ctx):
    left = [(-1, -1), (-0.5, -1), (-1, 1), (-0.5, 1)]
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glVertexPointerf([*left, *((-x, y) for x, y in left)])
    gl.glEnable(gl.GL_PRIMITIVE_RESTART)
    gl.glPrimitiveRestartIndex(255)
    gl.glNewList(1, gl.GL_COMPILE_AND_EXECUTE)
    indices = [0, 1, 2, 3, 255, 4, 5, 6, 7]
    gl.glDrawElements(gl.GL_TRIANGLE_STRIP, 9, gl.GL_UNSIGNED_BYTE, indices)
    with refused(gl.GL_INVALID_OPERATION, "holds only 8"):
        gl.glDrawArrays(gl.GL_POINTS, 0, 2**31 - 1)
    gl.glEndList()
    assert (ctx.pixels()[..., 0] > 0).tolist() == [[True] * 16 + [False] * 32 + [True] * 16] * 64


def test_nesting_stops_at_the_limit(ctx):
    compiled(1, (gl.glTranslatef, 1, 0, 0), (gl.glCallList, 1))
    with pytest.warns(gl.GLWarning, match="nested"):
        gl.glCallList(1)
    assert moved() == gl.glGetIntegerv(gl.GL_MAX_LIST_NESTING)


def test_names_of_every_type_are_added_to_the_base(ctx):
    for name, step in (1000 + ord("a"), 1), (1000 + 258, 10), (999, 100):
        compiled(name, (gl.glTranslatef, step, 0, 0))
    compiled(1, (gl.glCallLists, "aa"))
    gl.glListBase(1000)
    gl.glCallList(1)
    gl.glCallLists(1, gl.GL_2_BYTES, bytes([1, 2]))
    gl.glCallLists(2, gl.GL_BYTE, [-1, 5])
    assert moved() == 112


def test_contexts_share_lists(make_context):
    first = make_context(4, 4)
    compiled(1, (gl.glRectf, -1, -1, 1, 1))
    gl.glCallList(1)
    second = make_context(4, 4, share=first)
    gl.glColor3f(0, 1, 0)
    gl.glCallList(1)
    assert second.pixels()[0, 0].tolist() == [0, 255, 0, 255]


def test_programs_uniforms_and_textures_go_in_lists(ctx):
    source = """uniform vec4 tint; uniform float alpha; uniform sampler2D image;
        void main() { gl_FragColor = vec4((tint + texture2D(image, vec2(0.5))).rgb, alpha); }"""
    program = use_program(gl, fragment=source)
    tint, alpha = (gl.glGetUniformLocation(program, name) for name in ("tint", "alpha"))
    texel = gl.GL_RGBA, 1, 1, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, bytes([0, 0, 9, 0])
    gl.glUseProgram(0)
    compiled(
        1,
        (gl.glUseProgram, program),
        (gl.glUniform4fv, tint, 1, [1, 0, 0, 0]),
        (gl.glUniform1f, alpha, 0.2),
        (gl.glTexImage2D, gl.GL_TEXTURE_2D, 0, *texel),
        *[(gl.glRectf, -1, 0, 1, 1), (gl.glTranslatef, 0, -0.25, 0)] * 5,
    )
    gl.glCallList(1)
    assert (ctx.pixels() == (255, 0, 9, 51)).all()


def test_a_forgotten_end_of_list_or_begin_is_explained(ctx):
    with pytest.warns(gl.GLWarning, match="outside glBegin"):
        gl.glVertex2f(0, 0)
    gl.glNewList(3, gl.GL_COMPILE)
    with pytest.warns(gl.GLWarning, match="list 3 has had no glEndList"):
        ctx.pixels()


def test_many_different_lists_draw_alike_in_every_frame(ctx, either_way):
    """From the second frame on they borrow each other's templates; the last deletes them early."""
    for name in range(1, 17):
        gl.glNewList(name, gl.GL_COMPILE)
        if name % 3 == 0:
            gl.glColor3f(name / 16, 1, 0)
        gl.glBegin([gl.GL_TRIANGLE_FAN, gl.GL_LINE_LOOP][name % 2])
        for corner in range(3 + name % 4):
            gl.glVertex2f(name / 9 - 1 + corner % 2 / 9, corner / 4 - 0.7)
        gl.glEnd()
        gl.glEndList()
    pictures = []
    for _ in range(3):
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glColor3f(1, 1, 1)
        gl.glCallLists(range(1, 17))
        if len(pictures) == 2:
            gl.glDeleteLists(1, 16)
        pictures.append(ctx.pixels())
    assert pictures[0].any()
    assert all(np.array_equal(pictures[0], picture) for picture in pictures)


def test_a_draw_that_is_refused_while_a_list_is_compiled_does_not_harm_the_list(ctx):
    gl.glEnable(gl.GL_FRAGMENT_PROGRAM_ARB)  # with no program, so that draws are refused
    gl.glNewList(1, gl.GL_COMPILE_AND_EXECUTE)
    gl.glRectf(-1, -1, 0, 1)
    with refused(gl.GL_INVALID_OPERATION, "no text"):
        gl.glTranslatef(1, 0, 0)
    gl.glRectf(-1, -1, 0, 1)
    with refused(gl.GL_INVALID_OPERATION, "no text"):
        gl.glEndList()
    gl.glDisable(gl.GL_FRAGMENT_PROGRAM_ARB)
    gl.glLoadIdentity()
    gl.glCallList(1)
    assert ctx.pixels().all()
