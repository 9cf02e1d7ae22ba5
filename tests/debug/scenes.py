"""Small things to draw."""

import numpy as np

import softgl
from softgl import debug, gl

TRIANGLE = (-0.8, -0.8), (0.8, -0.8), (0.0, 0.8)
PLAIN = """#version 330
layout(location = 0) in vec4 position;
out vec2 uv;
void main() {
    uv = position.xy * 0.5 + 0.5;
    gl_Position = position;
}
"""


def triangle(z=0.0, color=(1, 0, 0, 1), corners=TRIANGLE):
    gl.glColor4f(*color)
    gl.glBegin(gl.GL_TRIANGLES)
    for x, y in corners:
        gl.glVertex3f(x, y, z)
    gl.glEnd()


def clear():
    gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)


def fragment_shader(body, declarations=""):
    return f"#version 330\nin vec2 uv; out vec4 color; {declarations}\nvoid main() {{\n{body}\n}}\n"


def shaded(body, declarations="", vertex=PLAIN, **uniforms):
    """A frame of one triangle. The body starts on line 4."""
    softgl.Program.compile(vertex, fragment_shader(body, declarations)).use(**uniforms)
    shape = softgl.VertexArray(TRIANGLE)
    with debug.capture() as frame:
        clear()
        shape.draw()
    return frame


def texture(mipmaps):
    gl.glBindTexture(gl.GL_TEXTURE_2D, gl.glGenTextures(1))
    texels = np.random.default_rng(0).integers(64, 256, (8, 8, 4), np.uint8)
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, 8, 8, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, texels
    )
    if mipmaps:
        gl.glGenerateMipmap(gl.GL_TEXTURE_2D)


def with_every_command():
    """A frame with a texture, its mipmaps, a uniform block, indices, a blit, a copy and a read."""
    body = "color = texture(picture, uv) * tint + lift;"
    declarations = "uniform sampler2D picture; uniform vec4 tint; uniform Block { vec4 lift; };"
    softgl.Program.compile(PLAIN, fragment_shader(body, declarations)).use(tint=(1, 0.5, 1, 1))
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_UNIFORM_BUFFER, 16, np.full(4, 0.125, np.float32), gl.GL_STATIC_DRAW)
    shape = softgl.VertexArray(TRIANGLE, faces=[(0, 1, 2)])
    with debug.capture() as frame:
        texture(mipmaps=True)
        clear()
        gl.glEnable(gl.GL_DEPTH_TEST)
        shape.draw()
        gl.glBlitFramebuffer(0, 0, 64, 64, 0, 48, 16, 64, gl.GL_COLOR_BUFFER_BIT, gl.GL_LINEAR)
        gl.glReadPixels(0, 0, 4, 4, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    return frame
