import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl
from tests.gl.helpers import RED, colors, corners, feed, make_buffer, refused, use_program

ARRAY = gl.GL_ARRAY_BUFFER


def contents(target=ARRAY):
    size = gl.glGetBufferParameteriv(target, gl.GL_BUFFER_SIZE)
    return gl.glGetBufferSubData(target, 0, size).tobytes()


def test_every_calling_convention_fills_a_buffer(ctx):
    make_buffer(b"short")
    gl.glBufferData(ARRAY, 6, None, gl.GL_DYNAMIC_DRAW)
    gl.glBufferSubData(ARRAY, 0, b"ab")
    gl.glBufferSubData(ARRAY, 2, None, np.array([99], np.uint8))
    gl.glBufferSubData(ARRAY, 3, 2, b"defg")
    assert contents() == b"abcde\0"


def test_a_name_is_a_buffer_from_its_first_binding_to_its_deletion(ctx):
    names = gl.glGenBuffers(2)
    assert (names.dtype, gl.glIsBuffer(names[0])) == (np.uint32, False)
    gl.glBindBuffer(ARRAY, names[0])
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 3, names[0])
    assert gl.glIsBuffer(names[0])
    gl.glDeleteBuffers(2, names)
    assert not gl.glIsBuffer(names[0])
    assert gl.glGetIntegerv(gl.GL_ARRAY_BUFFER_BINDING) == 0
    assert gl.glGetIntegeri_v(gl.GL_UNIFORM_BUFFER_BINDING, 3) == 0


@pytest.mark.parametrize(
    ("call", "arguments", "code"),
    [
        ("glBufferData", (ARRAY, 9, b"short", gl.GL_STATIC_DRAW), gl.GL_INVALID_VALUE),
        ("glBufferData", (ARRAY, -1, None, gl.GL_STATIC_DRAW), gl.GL_INVALID_VALUE),
        ("glBufferData", (ARRAY, 1 << 40, None, gl.GL_STATIC_DRAW), gl.GL_OUT_OF_MEMORY),
        ("glBufferData", (ARRAY, b"x", gl.GL_FLOAT), gl.GL_INVALID_ENUM),
        ("glBufferSubData", (ARRAY, 3, b"xy"), gl.GL_INVALID_VALUE),
        ("glBufferSubData", (ARRAY, -1, b"x"), gl.GL_INVALID_VALUE),
        ("glBufferSubData", (gl.GL_UNIFORM_BUFFER, 0, b"x"), gl.GL_INVALID_OPERATION),
        ("glCopyBufferSubData", (ARRAY, ARRAY, 0, 1, 2), gl.GL_INVALID_VALUE),
        ("glMapBufferRange", (ARRAY, 2, 3, gl.GL_MAP_READ_BIT), gl.GL_INVALID_VALUE),
        ("glMapBufferRange", (ARRAY, 0, 3, 0), gl.GL_INVALID_OPERATION),
        ("glUnmapBuffer", (ARRAY,), gl.GL_INVALID_OPERATION),
        ("glBindBufferRange", (gl.GL_UNIFORM_BUFFER, 0, 1, 3, 4), gl.GL_INVALID_VALUE),
    ],
)
def test_a_refused_call_keeps_the_contents(ctx, call, arguments, code):
    make_buffer(b"kept")
    with refused(code):
        getattr(gl, call)(*arguments)
    assert contents() == b"kept"


def test_copying(ctx):
    make_buffer(b"abcd", gl.GL_COPY_READ_BUFFER)
    make_buffer(b"....")
    gl.glCopyBufferSubData(gl.GL_COPY_READ_BUFFER, ARRAY, 2, 1, 2)
    assert contents() == b".cd."


def test_mapping_leaves_earlier_draws_alone_and_blocks_later_ones(ctx):
    use_program()
    feed(0, corners())
    gl.glVertexAttrib4f(1, 1, 0, 0, 1)
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    address = gl.glMapBufferRange(ARRAY, 4, 44, gl.GL_MAP_WRITE_BIT)
    assert gl.glGetBufferPointerv(ARRAY, gl.GL_BUFFER_MAP_POINTER) == address
    ctypes.memset(address, 0, 44)
    with refused(gl.GL_INVALID_OPERATION, "glUnmapBuffer"):
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    assert gl.glUnmapBuffer(ARRAY)
    assert (colors(ctx), contents()) == ({RED}, np.float32(-1).tobytes() + bytes(44))


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["write", "map", "respecify", "draw", "draw", "finish"]),
        st.integers(0, 7),
        st.integers(1, 255),
    ),
    max_size=40,
)


@given(STEPS, st.sampled_from([4, 200, 4000, 200_000]))
def test_each_draw_sees_the_buffer_as_it_was(steps, spacing):
    """The spacing takes the buffer through being inlined, renamed and waited for."""
    with softgl.Context(40, 1) as ctx:
        use_program()
        feed(0, np.zeros((8, 2)))
        make_buffer(b"")
        gl.glBufferData(ARRAY, 8 * spacing, None, gl.GL_STREAM_DRAW)
        gl.glEnableVertexAttribArray(1)
        known, expected = {}, []
        for action, item, value in steps:
            if action == "respecify":
                gl.glBufferData(ARRAY, 8 * spacing, None, gl.GL_STREAM_DRAW)
                known.clear()
            elif action == "finish":
                gl.glFinish()
            elif action == "draw" and item in known:
                offset = ctypes.c_void_p(item * spacing)
                gl.glVertexAttribPointer(1, 1, gl.GL_UNSIGNED_BYTE, True, 0, offset)
                gl.glViewport(len(expected), 0, 1, 1)
                gl.glDrawArrays(gl.GL_POINTS, 0, 1)
                expected.append(known[item])
            elif action == "map":
                address = gl.glMapBufferRange(ARRAY, item * spacing, 1, gl.GL_MAP_WRITE_BIT)
                ctypes.memset(address, known.setdefault(item, value), 1)
                gl.glUnmapBuffer(ARRAY)
            else:
                gl.glBufferSubData(ARRAY, item * spacing, bytes([value]))
                known[item] = value
        assert ctx.pixels()[0, : len(expected), 0].tolist() == expected
        assert {item: contents()[item * spacing] for item in known} == known


@pytest.mark.parametrize("target", [ARRAY, gl.GL_UNIFORM_BUFFER])
def test_a_buffer_that_draws_know_well_is_refused_only_while_it_is_mapped(ctx, target):
    fragment = """#version 330
    layout(std140) uniform Block { vec4 shade; };
    out vec4 result;
    void main() { result = shade; }"""
    use_program(fragment=fragment)
    feed(0, corners())
    red = make_buffer(np.float32([1, 0, 0, 1]), gl.GL_UNIFORM_BUFFER)
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, red)
    for _ in range(4):
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    gl.glMapBuffer(target, gl.GL_READ_ONLY)
    for _ in range(2):
        with refused(gl.GL_INVALID_OPERATION, "glUnmapBuffer"):
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    gl.glUnmapBuffer(target)
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    assert colors(ctx) == {RED}


@pytest.mark.parametrize("spacing", [4, 4000, 400_000])
def test_an_unsynchronized_ring_may_come_round_before_its_draws_have_run(ctx, spacing):
    use_program()
    feed(0, np.zeros((1, 2)))
    make_buffer(bytes(3 * spacing))
    gl.glEnableVertexAttribArray(1)
    for n in range(20):
        offset, access = n % 3 * spacing, gl.GL_MAP_WRITE_BIT | gl.GL_MAP_UNSYNCHRONIZED_BIT
        ctypes.memset(gl.glMapBufferRange(ARRAY, offset, 1, access), 1 + n, 1)
        gl.glUnmapBuffer(ARRAY)
        gl.glVertexAttribPointer(1, 1, gl.GL_UNSIGNED_BYTE, True, 0, ctypes.c_void_p(offset))
        gl.glViewport(n, 0, 1, 1)
        gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    assert ctx.pixels()[-1, :20, 0].tolist() == list(range(1, 21))
