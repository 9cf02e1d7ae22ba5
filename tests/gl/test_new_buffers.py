"""The first draws of a small buffer take a copy of it, and share a vertex input with its like."""

import weakref

import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import (
    BLUE,
    GREEN,
    NOTHING,
    RED,
    columns,
    corners,
    feed,
    make_buffer,
    refused,
    use_program,
)

ARRAY = gl.GL_ARRAY_BUFFER


def stripe(n):
    return corners(n / 2 - 1, -1, n / 2 - 0.5, 1)


def shades(color):
    return np.float32([color] * 4) / 255


def draw():
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)


@pytest.fixture(autouse=True)
def _program(ctx):
    use_program()


def test_each_draw_shows_its_own_buffers(ctx):
    for n, color in enumerate([RED, GREEN, BLUE, RED]):
        names = [feed(0, stripe(n)), feed(1, shades(color))]
        draw()
        gl.glDeleteBuffers(names)
    assert columns(ctx, 4) == [RED, GREEN, BLUE, RED]
    assert len(ctx.drawing.known_inputs) == 1


def test_one_buffer_for_two_attributes_is_not_taken_for_two(ctx):
    both = np.float32([(-1, -1, 0, 1), (1, -1, 0, 1), (-1, 1, 0, 1), (1, 1, 0, 1)])
    feed(0, both)
    gl.glVertexAttribPointer(1, 4, gl.GL_FLOAT, False, 0, None)
    gl.glEnableVertexAttribArray(1)
    draw()
    feed(0, both)
    feed(1, shades(BLUE))
    draw()
    assert columns(ctx, 4) == [BLUE] * 4


def test_new_buffers_mix_with_old_and_rewritten_ones_and_client_arrays(ctx):
    lasting = feed(1, shades(GREEN))
    for _ in range(2):
        for n, color in enumerate([RED, GREEN, BLUE, RED]):
            gl.glBindBuffer(ARRAY, lasting)
            gl.glBufferSubData(ARRAY, 0, shades(color))
            feed(0, stripe(n))
            draw()
        assert columns(ctx, 4) == [RED, GREEN, BLUE, RED]
    for n, color in enumerate([BLUE, RED, GREEN, GREEN]):
        gl.glBindBuffer(ARRAY, 0)
        gl.glVertexAttribPointer(1, 4, gl.GL_FLOAT, False, 0, shades(color))
        feed(0, stripe(n))
        draw()
    assert columns(ctx, 4) == [BLUE, RED, GREEN, GREEN]


def test_a_buffer_may_be_rewritten_after_each_of_its_first_draws(ctx):
    gl.glVertexAttrib4f(1, 1, 0, 0, 1)
    feed(0, stripe(0))
    for n in range(4):
        gl.glBufferSubData(ARRAY, 0, stripe(n))
        draw()
    gl.glBufferSubData(ARRAY, 0, np.zeros(12, np.float32))
    assert columns(ctx, 4) == [RED] * 4


def test_sizes_that_differ_are_told_apart(ctx):
    gl.glVertexAttrib4f(1, 1, 0, 0, 1)
    feed(0, stripe(0)[:3])
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 2)
    feed(0, stripe(1))
    draw()
    assert (ctx.pixels()[:, ctx.width // 2 - 1] == RED).all()
    assert columns(ctx, 4) == [NOTHING, RED, NOTHING, NOTHING]


def test_a_mapped_buffer_is_refused_though_its_like_has_been_drawn(ctx):
    feed(0, stripe(0))
    draw()
    feed(0, stripe(1))
    gl.glMapBuffer(ARRAY, gl.GL_READ_ONLY)
    with refused(gl.GL_INVALID_OPERATION, "is mapped"):
        draw()


def test_a_buffer_that_lasts_stops_being_copied(ctx):
    feed(0, stripe(0))
    for _ in range(4):
        draw()
    assert ctx.drawing.inputs.vertices.storages == {ctx.buffers.bound[ARRAY].own}


def test_a_deleted_buffer_is_freed_and_leaves_every_slot(ctx):
    name = make_buffer(stripe(0))
    for slot in 0, 5:
        gl.glVertexAttribPointer(slot, 3, gl.GL_FLOAT, False, 0, None)
    gl.glEnableVertexAttribArray(0)
    draw()
    buffer = weakref.ref(ctx.buffers.bound[ARRAY])
    gl.glDeleteBuffers([name])
    assert buffer() is None
    assert gl.glGetVertexAttribiv(5, gl.GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)[0] == 0


def test_a_new_buffer_holds_what_it_was_given_though_the_array_changes(ctx):
    values = np.arange(8, dtype=np.float32)
    make_buffer(values)
    values[:] = -1
    gl.glBufferSubData(ARRAY, 4, 4, np.float32([9]))
    held = gl.glGetBufferSubData(ARRAY, 0, 32).view(np.float32)
    assert held.tolist() == [0, 9, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("length", [0, 3, 8, 12, 4096])
def test_a_new_buffer_may_be_filled_again_before_any_use(ctx, length):
    make_buffer(np.zeros(8, np.float32))
    values = np.arange(length, dtype=np.float32)
    gl.glBufferData(ARRAY, values, gl.GL_STATIC_DRAW)
    assert gl.glGetBufferParameteriv(ARRAY, gl.GL_BUFFER_SIZE) == values.nbytes
    assert gl.glGetBufferSubData(ARRAY, 0, values.nbytes).tobytes() == values.tobytes()


def test_a_buffer_that_is_drawn_once_needs_no_storage(ctx):
    name = feed(0, stripe(0))
    draw()
    assert ctx.shared.buffers.objects[name].own is None
