"""What the tests of softgl.gl have in common."""

from contextlib import contextmanager

import numpy as np
import pytest

from softgl import gl

PLAIN_VERTEX = """#version 330
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
out vec4 shade;
void main() { gl_Position = position; shade = color; }
"""
PLAIN_FRAGMENT = """#version 330
in vec4 shade;
out vec4 result;
void main() { result = shade; }
"""
RED, GREEN, BLUE, NOTHING = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


@contextmanager
def refused(code, match=None):
    """The block raises this GL error, which is then taken from glGetError."""
    with pytest.raises(gl.GLError, match=match) as caught:
        yield
    assert caught.value.err == code, str(caught.value)
    assert gl.glGetError() == code


def use_program(
    vertex=PLAIN_VERTEX, fragment=PLAIN_FRAGMENT, captured=(), separate=False, geometry=None
):
    program = gl.glCreateProgram()
    for source, kind in (vertex, gl.GL_VERTEX_SHADER), (fragment, gl.GL_FRAGMENT_SHADER):
        gl.glAttachShader(program, gl.compileShader(source, kind))
    if geometry:
        gl.glAttachShader(program, gl.compileShader(geometry, gl.GL_GEOMETRY_SHADER))
    mode = gl.GL_SEPARATE_ATTRIBS if separate else gl.GL_INTERLEAVED_ATTRIBS
    gl.glTransformFeedbackVaryings(program, len(captured), captured, mode)
    gl.glLinkProgram(program)
    gl.glUseProgram(program)
    return program


def make_buffer(data, target=gl.GL_ARRAY_BUFFER):
    buffer = gl.glGenBuffers(1)
    gl.glBindBuffer(target, buffer)
    gl.glBufferData(target, data, gl.GL_STATIC_DRAW)
    return buffer


def feed(attribute, rows):
    """Put float rows in a new buffer, and enable it as an attribute."""
    rows = np.array(rows, np.float32)
    buffer = make_buffer(rows)
    gl.glVertexAttribPointer(attribute, rows.shape[1], gl.GL_FLOAT, False, 0, None)
    gl.glEnableVertexAttribArray(attribute)
    return buffer


def corners(left=-1, bottom=-1, right=1, top=1, z=0):
    """A rectangle as a triangle strip that faces the viewer."""
    return np.array([(x, y, z) for y in (bottom, top) for x in (left, right)], np.float32)


def rectangle(color, *edges, **named_edges):
    """Draw with the plain program; `color` is from 0 to 255."""
    feed(0, corners(*edges, **named_edges))
    gl.glVertexAttrib4f(1, *np.divide(color, 255))
    gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)


def colors(ctx):
    """The distinct colours of the picture."""
    return set(map(tuple, ctx.pixels().reshape(-1, 4).tolist()))


def columns(ctx, count):
    """The colour in the middle of each of `count` vertical stripes."""
    row = ctx.pixels()[ctx.height // 2]
    return [tuple(row[(2 * i + 1) * ctx.width // (2 * count)].tolist()) for i in range(count)]
