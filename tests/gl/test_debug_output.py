import ctypes

import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import make_buffer, refused

APPLICATION, MARKER = gl.GL_DEBUG_SOURCE_APPLICATION, gl.GL_DEBUG_TYPE_MARKER
ANY, HIGH = gl.GL_DONT_CARE, gl.GL_DEBUG_SEVERITY_HIGH


def say(number, text="hello"):
    gl.glDebugMessageInsert(APPLICATION, MARKER, number, HIGH, -1, text)


@pytest.fixture
def heard(ctx):
    messages = []
    gl.glEnable(gl.GL_DEBUG_OUTPUT)
    gl.glDebugMessageCallback(lambda *message: messages.append(message), "mine")
    return messages


def test_errors_reach_the_callback(heard):
    with refused(gl.GL_INVALID_VALUE):
        gl.glPointSize(-2)
    ((source, kind, _, severity, length, text, user),) = heard
    assert (source, kind, severity) == (gl.GL_DEBUG_SOURCE_API, gl.GL_DEBUG_TYPE_ERROR, HIGH)
    assert (length, user) == (len(text), "mine")
    assert text.startswith(b"glPointSize: size is -2")


def test_filters_last_as_long_as_their_group(heard):
    gl.glPushDebugGroup(APPLICATION, 9, -1, "group")
    gl.glDebugMessageControl(ANY, ANY, ANY, 0, None, False)
    gl.glDebugMessageControl(APPLICATION, MARKER, ANY, 1, [2], True)
    say(1)
    say(2)
    gl.glPopDebugGroup()
    say(3)
    assert [message[2] for message in heard] == [9, 2, 9, 3]
    with refused(gl.GL_STACK_UNDERFLOW):
        gl.glPopDebugGroup()


def test_without_a_callback_messages_wait_in_the_log(ctx):
    say(1, "unheard")
    gl.glEnable(gl.GL_DEBUG_OUTPUT)
    for number, text in enumerate(["one", "two", "too long"]):
        say(number, text)
    ids, text = np.zeros(3, np.uint32), ctypes.create_string_buffer(10)
    assert gl.glGetDebugMessageLog(3, 10, None, None, ids, None, None, text) == 2
    assert (ids.tolist(), text.raw[:8]) == ([0, 1, 0], b"one\0two\0")
    assert gl.glGetIntegerv(gl.GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH) == 9


def _bound(generate, bind, *target):
    name = generate(1)
    bind(*target, name)
    return name


def _display_list():
    gl.glNewList(4, gl.GL_COMPILE)
    gl.glEndList()
    return 4


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (gl.GL_BUFFER, lambda: make_buffer(b"")),
        (gl.GL_PROGRAM, gl.glCreateProgram),
        (gl.GL_VERTEX_ARRAY, lambda: _bound(gl.glGenVertexArrays, gl.glBindVertexArray)),
        (gl.GL_TEXTURE, lambda: _bound(gl.glGenTextures, gl.glBindTexture, gl.GL_TEXTURE_2D)),
        (gl.GL_SAMPLER, lambda: _bound(gl.glGenSamplers, gl.glBindSampler, 0)),
        (
            gl.GL_FRAMEBUFFER,
            lambda: _bound(gl.glGenFramebuffers, gl.glBindFramebuffer, gl.GL_FRAMEBUFFER),
        ),
        (
            gl.GL_RENDERBUFFER,
            lambda: _bound(gl.glGenRenderbuffers, gl.glBindRenderbuffer, gl.GL_RENDERBUFFER),
        ),
        (gl.GL_DISPLAY_LIST, _display_list),
    ],
)
def test_labels(ctx, kind, make):
    name = make()
    gl.glObjectLabel(kind, name, 4, "teapot")
    assert gl.glGetObjectLabel(kind, name) == b"teap"
    with refused(gl.GL_INVALID_VALUE):
        gl.glObjectLabel(kind, name + 1, -1, "absent")
