"""Drawing given clip-space vertices, each with one value, into a float target."""

import numpy as np

from softgl import gl

VERTEX = """#version 330
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
%s out vec4 value;
void main() { gl_Position = position; value = given; }"""

FRAGMENT = """#version 330
%s in vec4 value;
out vec4 color;
void main() { %s }"""


def use_program(body="color = value;", interpolation="smooth"):
    gl.glUseProgram(
        gl.compileProgram(
            gl.compileShader(VERTEX % interpolation, gl.GL_VERTEX_SHADER),
            gl.compileShader(FRAGMENT % (interpolation, body), gl.GL_FRAGMENT_SHADER),
        )
    )


def float_target(width, height, samples=0):
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    for attachment, layout in (
        (gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA32F),
        (gl.GL_DEPTH_STENCIL_ATTACHMENT, gl.GL_DEPTH24_STENCIL8),
    ):
        storage = gl.glGenRenderbuffers(1)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
        gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, layout, width, height)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, storage)
    gl.glViewport(0, 0, width, height)
    clear()


def clear():
    gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)


def add_up():
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)


def load(positions, values=1.0):
    """Returns the number of vertices."""
    positions = np.asarray(positions, np.float32).reshape(-1, 4)
    values = np.asarray(values, np.float32)
    values = np.broadcast_to(values[:, None] if values.ndim == 1 else values, positions.shape)
    for location, rows in enumerate((positions, values)):
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, gl.glGenBuffers(1))
        gl.glBufferData(gl.GL_ARRAY_BUFFER, np.ascontiguousarray(rows), gl.GL_STATIC_DRAW)
        gl.glEnableVertexAttribArray(location)
        gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, 0, None)
    return len(positions)


def draw(positions, values=1.0, mode=gl.GL_TRIANGLES):
    gl.glDrawArrays(mode, 0, load(positions, values))


def from_subpixels(points, depth=0.0, size=256):
    """Exact for a viewport whose `size` is a power of two."""
    flat = np.reshape(points, (-1, 2)) / (128 * size) - 1
    return np.column_stack([flat, np.broadcast_to(depth, len(flat)), np.ones(len(flat))])


def read(width, height):
    """Bottom row first."""
    pixels = np.empty((height, width, 4), np.float32)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_FLOAT, pixels)
    return pixels


def read_depth(width, height):
    depth = np.empty((height, width), np.float32)
    gl.glReadPixels(0, 0, width, height, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, depth)
    return depth


def read_resolved(width, height):
    source = gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING)
    float_target(width, height)
    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source)
    whole = 0, 0, width, height
    gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING))
    return read(width, height)


def random_triangles(seed, count, width, height):
    """Subpixel corners of every scale, slivers and ties with pixel centres among them."""
    rng = np.random.default_rng(seed)
    centres = rng.integers(0, (256 * width, 256 * height), (count, 1, 2))
    reach = 2 ** rng.integers(6, 21, (count, 1, 1))
    corners = centres + rng.integers(-reach, reach, (count, 3, 2))
    return np.where(rng.random((count, 1, 1)) < 0.4, corners & -128, corners)
