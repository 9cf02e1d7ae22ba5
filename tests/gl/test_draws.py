import ctypes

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
    corners,
    feed,
    make_buffer,
    rectangle,
    refused,
    use_program,
)

STRIP, ELEMENTS = gl.GL_TRIANGLE_STRIP, gl.GL_ELEMENT_ARRAY_BUFFER
BYTE, SHORT, INT = gl.GL_UNSIGNED_BYTE, gl.GL_UNSIGNED_SHORT, gl.GL_UNSIGNED_INT
# Four stripes of four vertices each.
POSITIONS = np.concatenate([corners(left, -1, left + 0.5, 1) for left in (-1, -0.5, 0, 0.5)])
COLORS = np.repeat([RED, GREEN, BLUE, RED], 4, axis=0).astype(np.float32) / 255


@pytest.fixture(params=["buffers", "client arrays", "both"])
def stripes(ctx, request):
    use_program()
    for attribute, rows in enumerate([POSITIONS, COLORS]):
        feed(attribute, rows)
        if request.param == "client arrays" or (request.param == "both" and attribute):
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, 0)
            gl.glVertexAttribPointer(attribute, rows.shape[1], gl.GL_FLOAT, False, 0, rows)
    return lambda: columns(ctx, 4)


def test_arrays(stripes):
    gl.glDrawArrays(STRIP, 8, 4)
    gl.glDrawArrays(STRIP, 0, 0)
    gl.glMultiDrawArrays(STRIP, [4, 12], [4, 4], 2)
    assert stripes() == [NOTHING, GREEN, BLUE, RED]


@pytest.mark.parametrize(("kind", "dtype"), [(BYTE, "u1"), (SHORT, "u2"), (INT, "u4")])
def test_indices_from_a_list_and_from_a_buffer(stripes, kind, dtype):
    gl.glDrawElements(STRIP, 4, kind, [4, 5, 6, 7])
    make_buffer(np.arange(16, dtype=dtype), ELEMENTS)
    gl.glDrawElements(STRIP, 4, kind, ctypes.c_void_p(12 * np.dtype(dtype).itemsize))
    assert stripes() == [NOTHING, GREEN, NOTHING, RED]


def test_base_vertex_range_and_multi_draw(stripes):
    make_buffer(np.arange(8, dtype=np.uint8), ELEMENTS)
    gl.glDrawRangeElementsBaseVertex(STRIP, 0, 3, 4, BYTE, None, 8)
    gl.glMultiDrawElementsBaseVertex(STRIP, [4, 4], BYTE, (ctypes.c_void_p * 2)(4, 4), 2, [-4, 8])
    assert stripes() == [RED, NOTHING, BLUE, RED]


def test_primitive_restart_follows_the_index_buffer(stripes):
    gl.glEnable(gl.GL_PRIMITIVE_RESTART)
    gl.glPrimitiveRestartIndex(255)
    make_buffer(bytes([0, 1, 2, 3, 255, 12, 13, 14, 15]), ELEMENTS)
    gl.glDrawElements(STRIP, 9, BYTE, None)
    assert stripes() == [RED, NOTHING, NOTHING, RED]
    gl.glBufferSubData(ELEMENTS, 0, bytes([255, 255, 4, 5, 6, 7, 255, 255, 255]))
    gl.glDrawElements(STRIP, 9, BYTE, None)
    assert stripes() == [RED, GREEN, NOTHING, RED]


def test_a_divisor_steps_through_instances(stripes):
    gl.glVertexAttribDivisor(1, 2)
    gl.glDrawArraysInstanced(STRIP, 0, 4, 9)
    gl.glDrawElementsInstanced(STRIP, 4, BYTE, [4, 5, 6, 7], 17)
    assert stripes() == [GREEN, BLUE, NOTHING, NOTHING]


@pytest.mark.parametrize("unused", [0, 20_000], ids=["small", "large"])
def test_client_arrays_are_read_at_the_draw(ctx, unused):
    use_program()
    rows = np.zeros((4 + unused, 7), np.float32)
    for attribute, field in enumerate([rows[:, :3], rows[:, 3:]]):
        gl.glVertexAttribPointer(attribute, field.shape[1], gl.GL_FLOAT, False, 28, field)
        gl.glEnableVertexAttribArray(attribute)
    for start in 4, 8:
        rows[:] = np.hstack([POSITIONS, COLORS])[start + 3]
        rows[:4] = np.hstack([POSITIONS, COLORS])[start : start + 4]
        gl.glDrawArrays(STRIP, 0, len(rows))
    rows[:] = 0
    assert columns(ctx, 4) == [NOTHING, GREEN, BLUE, NOTHING]


def test_vertex_arrays_keep_their_own_state(ctx):
    use_program()
    arrays = gl.glGenVertexArrays(2)
    for array, start in zip(arrays, (4, 8), strict=True):
        gl.glBindVertexArray(array)
        buffers = [feed(0, POSITIONS), feed(1, COLORS)]
        make_buffer(np.arange(start, start + 4, dtype=np.uint8), ELEMENTS)
        gl.glBindVertexArray(0)
        gl.glDeleteBuffers(2, buffers)
    for array in *arrays, *arrays:
        gl.glBindVertexArray(array)
        gl.glDrawElements(STRIP, 4, BYTE, None)
    gl.glDeleteVertexArrays(2, arrays)
    assert gl.glGetIntegerv(gl.GL_VERTEX_ARRAY_BINDING) == 0
    assert columns(ctx, 4) == [NOTHING, GREEN, BLUE, NOTHING]


def test_a_short_client_array_is_refused(ctx):
    use_program()
    gl.glVertexAttribPointer(0, 3, gl.GL_FLOAT, False, 0, corners())
    gl.glEnableVertexAttribArray(0)
    with refused(gl.GL_INVALID_OPERATION, "reads 5 elements of .*'position'.* holds 4"):
        gl.glDrawElements(STRIP, 4, BYTE, [0, 1, 2, 4])
    with refused(gl.GL_INVALID_VALUE, "holds 3"):
        gl.glDrawElements(STRIP, 4, BYTE, [0, 1, 2])
    with refused(gl.GL_INVALID_OPERATION, "GL_ELEMENT_ARRAY_BUFFER"):
        gl.glDrawElements(STRIP, 4, BYTE, None)
    assert colors(ctx) == {NOTHING}


def test_wild_vertices_and_indices_harm_nothing_else(ctx):
    use_program()
    feed(0, [*corners(), (np.nan, 0, 0), (0, np.inf, 0)])
    gl.glVertexAttrib4f(1, 0, 1, 0, 1)
    wild = [0, 1, 4, 5, 2**32 - 1, 2**31]
    gl.glDrawElements(gl.GL_TRIANGLES, 12, INT, [*wild, 0, 1, 2, 2, 1, 3])
    assert colors(ctx) == {GREEN}


def _float64_buffer():
    gl.glBufferData(gl.GL_ARRAY_BUFFER, corners().astype(np.float64), gl.GL_STATIC_DRAW)


def _forgotten_enable():
    gl.glVertexAttribPointer(1, 3, gl.GL_FLOAT, False, 0, None)


def _size_in_floats():
    gl.glBufferData(gl.GL_ARRAY_BUFFER, 12, corners(), gl.GL_STATIC_DRAW)


def _integers_for_floats():
    gl.glVertexAttribIPointer(0, 3, gl.GL_INT, 0, None)


@pytest.mark.parametrize(
    ("mistake", "explanation"),
    [
        (lambda: gl.glEnable(gl.GL_POLYGON_SMOOTH), "samples=4"),
        (_float64_buffer, "'position'.* GL_FLOAT .* float64"),
        (_forgotten_enable, "'color'.* glEnableVertexAttribArray"),
        (_size_in_floats, "reads 4 vertices, but its buffers hold 1"),
        (_integers_for_floats, "vec4.* glVertexAttribPointer"),
    ],
)
def test_a_silent_mistake_warns_once_at_the_users_line(ctx, mistake, explanation):
    use_program()
    feed(0, corners())
    mistake()
    with pytest.warns(gl.GLWarning, match=explanation) as caught:
        gl.glDrawArrays(STRIP, 0, 4)
        gl.glDrawArrays(STRIP, 0, 4)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("size", "kind", "normalized", "data", "expected"),
    [
        (2, gl.GL_BYTE, True, np.array([127, -128], "i1"), [1, -1, 0, 1]),
        (3, BYTE, False, bytes([1, 2, 250]), [1, 2, 250, 1]),
        (gl.GL_BGRA, BYTE, True, bytes([255, 0, 51, 0]), [0.2, 0, 1, 0]),
        (1, gl.GL_SHORT, False, np.array([-300], "i2"), [-300, 0, 0, 1]),
        (1, SHORT, True, np.array([65535], "u2"), [1, 0, 0, 1]),
        (2, gl.GL_INT, False, np.array([-7, 9], "i4"), [-7, 9, 0, 1]),
        (1, INT, True, np.array([2**31], "u4"), [0.5, 0, 0, 1]),
        (2, gl.GL_HALF_FLOAT, True, np.array([1.5, -2], "f2"), [1.5, -2, 0, 1]),
        (3, gl.GL_DOUBLE, False, np.array([0.1, 2, 3]), [0.1, 2, 3, 1]),
        (4, gl.GL_INT_2_10_10_10_REV, False, np.array([0xC0000BFF], "u4"), [-1, 2, 0, -1]),
        (4, gl.GL_UNSIGNED_INT_2_10_10_10_REV, True, np.array([1023], "u4"), [1, 0, 0, 0]),
    ],
)
def test_attribute_types(ctx, size, kind, normalized, data, expected):
    use_program(captured=["shade"])
    make_buffer(data)
    gl.glVertexAttribPointer(1, size, kind, normalized, 0, None)
    gl.glEnableVertexAttribArray(1)
    target = gl.GL_TRANSFORM_FEEDBACK_BUFFER
    gl.glBindBufferBase(target, 0, make_buffer(bytes(16), target))
    gl.glBeginTransformFeedback(gl.GL_POINTS)
    gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    gl.glEndTransformFeedback()
    assert gl.glGetBufferSubData(target, 0, 16).view("f4").tolist() == pytest.approx(expected)


def test_fixed_function_draws_nothing_without_positions(ctx):
    gl.glVertexPointer(3, gl.GL_FLOAT, 0, corners())
    with pytest.warns(gl.GLWarning, match="glEnableClientState"):
        gl.glDrawArrays(gl.GL_POINTS, 0, 4)
    assert colors(ctx) == {NOTHING}


def test_generic_array_0_takes_the_place_of_the_vertex_array(ctx):
    gl.glVertexPointer(3, gl.GL_FLOAT, 0, corners(right=0))
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    feed(0, corners(left=0))
    for color in RED, GREEN:
        gl.glColor4ub(*color)
        gl.glDrawArrays(STRIP, 0, 4)
        gl.glDisableVertexAttribArray(0)
    assert columns(ctx, 2) == [GREEN, RED]


def test_deleting_another_program_does_not_disturb_draws(stripes):
    gl.glDrawArrays(STRIP, 0, 4)
    gl.glDeleteProgram(gl.glCreateProgram())
    gl.glDrawElements(STRIP, 4, BYTE, [4, 5, 6, 7])
    assert stripes() == [RED, GREEN, NOTHING, NOTHING]


def test_state_changes_between_draws_take_effect(ctx):
    use_program()
    rectangle(RED)
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(0, 0, 32, 64)
    gl.glVertexAttrib4f(1, 0, 1, 0, 1)
    gl.glDrawArrays(STRIP, 0, 4)
    gl.glViewport(0, 0, 16, 64)
    gl.glVertexAttrib4f(1, 0, 0, 1, 1)
    gl.glDrawArrays(STRIP, 0, 4)
    assert columns(ctx, 4) == [BLUE, GREEN, RED, RED]
