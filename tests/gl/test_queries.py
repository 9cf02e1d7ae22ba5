from contextlib import contextmanager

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
    feed,
    make_buffer,
    rectangle,
    refused,
    use_program,
)

FEEDBACK = gl.GL_TRANSFORM_FEEDBACK_BUFFER
NUMBERING = """#version 330
flat out ivec2 ids;
out vec4 shade;
void main() { ids = ivec2(gl_VertexID, gl_InstanceID); shade = vec4(0.5); gl_Position = vec4(1); }
"""


@contextmanager
def counting(target):
    (query,) = gl.glGenQueries(1)
    gl.glBeginQuery(target, query)
    yield query
    gl.glEndQuery(target)


def result(query):
    return gl.glGetQueryObjectui64v(query, gl.GL_QUERY_RESULT)


def test_samples_that_pass_are_counted(ctx):
    use_program()
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
    rectangle(RED, right=0)
    with counting(gl.GL_SAMPLES_PASSED) as half:
        rectangle(GREEN, z=0.5)
    with counting(gl.GL_ANY_SAMPLES_PASSED) as hidden:
        rectangle(GREEN, z=0.75)
    with counting(gl.GL_ANY_SAMPLES_PASSED) as seen:
        rectangle(GREEN, z=-1)
    assert [result(query) for query in (half, hidden, seen)] == [32 * 64, 0, 1]


def test_conditional_rendering_skips_draws_and_clears(ctx):
    use_program()
    with counting(gl.GL_SAMPLES_PASSED) as seen:
        rectangle(RED)
    with counting(gl.GL_SAMPLES_PASSED) as unseen:
        rectangle(RED, z=2)
    gl.glBeginConditionalRender(unseen, gl.GL_QUERY_NO_WAIT)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    rectangle(GREEN)
    gl.glEndConditionalRender()
    gl.glBeginConditionalRender(seen, gl.GL_QUERY_WAIT)
    rectangle(BLUE, left=0)
    gl.glEndConditionalRender()
    assert columns(ctx, 2) == [RED, BLUE]


def test_misused_queries_are_refused(ctx):
    with counting(gl.GL_SAMPLES_PASSED) as query:
        assert gl.glGetQueryiv(gl.GL_SAMPLES_PASSED, gl.GL_CURRENT_QUERY) == query
        with refused(gl.GL_INVALID_OPERATION, "is active"):
            gl.glBeginQuery(gl.GL_ANY_SAMPLES_PASSED, gl.glGenQueries(1))
        with refused(gl.GL_INVALID_OPERATION, "still active"):
            result(query)
    with refused(gl.GL_INVALID_OPERATION, "is for GL_SAMPLES_PASSED"):
        gl.glBeginQuery(gl.GL_TIME_ELAPSED, query)
    with refused(gl.GL_INVALID_OPERATION):
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)


def test_elapsed_time_lies_between_two_timestamps(ctx):
    start, end = gl.glGenQueries(2)
    gl.glQueryCounter(start, gl.GL_TIMESTAMP)
    with counting(gl.GL_TIME_ELAPSED) as elapsed:
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    gl.glQueryCounter(end, gl.GL_TIMESTAMP)
    assert 0 < result(elapsed) <= result(end) - result(start)


def test_fences(ctx):
    fence = gl.glFenceSync(gl.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
    assert gl.glClientWaitSync(fence, gl.GL_SYNC_FLUSH_COMMANDS_BIT, 0) == gl.GL_ALREADY_SIGNALED
    assert gl.glGetSynciv(fence, gl.GL_SYNC_STATUS, 1) == [1, gl.GL_SIGNALED]
    gl.glDeleteSync(fence)
    with refused(gl.GL_INVALID_VALUE):
        gl.glWaitSync(fence, 0, gl.GL_TIMEOUT_IGNORED)


def recorded(buffer, dtype):
    gl.glBindBuffer(FEEDBACK, buffer)
    size = gl.glGetBufferParameteriv(FEEDBACK, gl.GL_BUFFER_SIZE)
    return gl.glGetBufferSubData(FEEDBACK, 0, size).view(dtype).tolist()


def test_feedback_unrolls_strips_and_instances_and_stops_at_a_whole_primitive(ctx):
    use_program(NUMBERING, captured=["ids"])
    buffer = make_buffer(np.full(1 + 2 * 11, -1, np.int32), FEEDBACK)
    gl.glBindBufferRange(FEEDBACK, 0, buffer, 4, 8 * 11)
    gl.glBeginTransformFeedback(gl.GL_TRIANGLES)
    with (
        counting(gl.GL_PRIMITIVES_GENERATED) as made,
        counting(gl.GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN) as written,
    ):
        gl.glDrawElementsInstancedBaseVertex(
            gl.GL_TRIANGLE_STRIP, 4, gl.GL_UNSIGNED_BYTE, [0, 1, 2, 3], 3, 10
        )
    gl.glEndTransformFeedback()
    words = recorded(buffer, "i4")
    assert words[1::2] == [10, 11, 12, 12, 11, 13, 10, 11, 12, -1, -1]
    assert words[2::2] == [0, 0, 0, 0, 0, 0, 1, 1, 1, -1, -1]
    assert (result(made), result(written)) == (6, 3)


def test_separate_buffers_are_appended_to_by_each_draw(ctx):
    use_program(NUMBERING, captured=["shade", "ids"], separate=True)
    buffers = [make_buffer(bytes(size), FEEDBACK) for size in (32, 16)]
    for number, buffer in enumerate(buffers):
        gl.glBindBufferBase(FEEDBACK, number, buffer)
    gl.glBeginTransformFeedback(gl.GL_POINTS)
    gl.glDrawArrays(gl.GL_POINTS, 5, 1)
    gl.glDrawArrays(gl.GL_POINTS, 7, 1)
    with refused(gl.GL_INVALID_OPERATION, "begun for GL_POINTS"):
        gl.glDrawArrays(gl.GL_LINES, 0, 2)
    with refused(gl.GL_INVALID_OPERATION, "glEndTransformFeedback"):
        gl.glUseProgram(0)
    gl.glEndTransformFeedback()
    assert (recorded(buffers[0], "f4"), recorded(buffers[1], "i4")) == ([0.5] * 8, [5, 0, 7, 0])


@pytest.mark.parametrize(("discard", "expected"), [(gl.glEnable, NOTHING), (gl.glDisable, RED)])
def test_what_is_captured_can_be_drawn(ctx, discard, expected):
    use_program(captured=["gl_Position"])
    buffer = make_buffer(bytes(6 * 16), FEEDBACK)
    gl.glBindBufferBase(FEEDBACK, 0, buffer)
    discard(gl.GL_RASTERIZER_DISCARD)
    gl.glBeginTransformFeedback(gl.GL_TRIANGLES)
    rectangle(RED)
    gl.glEndTransformFeedback()
    gl.glDisable(gl.GL_RASTERIZER_DISCARD)
    assert colors(ctx) == {expected}
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glVertexAttribPointer(0, 4, gl.GL_FLOAT, False, 0, None)
    feed(1, [(0, 1, 0)] * 6)
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 6)
    assert colors(ctx) == {GREEN}


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("indexed", [False, True])
def test_feedback_of_many_vertices_keeps_their_order(ctx, in_place, indexed):
    """GL leaves writing to the source undefined, but it must not depend on the threads."""
    vertex = """#version 330
    layout(location = 0) in float before;
    out vec4 shade;
    out float after;
    void main() { after = -before; shade = gl_Position = vec4(0); }"""
    use_program(vertex, captured=["after"])
    count = 9000
    numbers = np.arange(count + 1, dtype=np.float32)
    source = feed(0, numbers[:, None])
    for _ in range(3):  # or else the draw would take a copy
        gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    buffer = source if in_place else make_buffer(numbers)
    gl.glBindBufferRange(FEEDBACK, 0, buffer, 4, 4 * (count - 7))
    gl.glBeginTransformFeedback(gl.GL_POINTS)
    if indexed:
        gl.glDrawElementsui(gl.GL_POINTS, np.arange(count))
    else:
        gl.glDrawArrays(gl.GL_POINTS, 0, count)
    gl.glEndTransformFeedback()
    assert recorded(buffer, "f4") == [0, *-numbers[: count - 7], *numbers[count - 6 :]]
