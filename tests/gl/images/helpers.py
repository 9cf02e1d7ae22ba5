"""Short ways to a texture, a framebuffer and a picture of a shader."""

import numpy as np

from softgl.gl import *

RGBA_BYTES = GL_RGBA, GL_UNSIGNED_BYTE
RGBA_FLOATS = GL_RGBA, GL_FLOAT

_WHOLE_VIEWPORT = """#version 330
    out vec2 uv;
    void main() {
        uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
        gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    }"""


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def bind_new(target=GL_TEXTURE_2D, filter=GL_NEAREST):
    name = glGenTextures(1)
    glBindTexture(target, name)
    if filter:
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter)
        glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter)
    return name


def texture_2d(texels, internal=GL_RGBA8, layout=RGBA_BYTES, filter=GL_NEAREST):
    name = bind_new(GL_TEXTURE_2D, filter)
    glTexImage2D(GL_TEXTURE_2D, 0, internal, texels.shape[1], texels.shape[0], 0, *layout, texels)
    return name


def level(target=GL_TEXTURE_2D, number=0, layout=RGBA_BYTES):
    """A level as ([slices,] rows, columns, channels)."""
    texels = glGetTexImage(target, number, *layout, outputType=None)
    axes = {GL_TEXTURE_1D: 1, GL_TEXTURE_3D: 3, GL_TEXTURE_2D_ARRAY: 3}.get(target, 2)
    return texels.reshape(*texels.shape[:axes][::-1], -1)


def read(width, height, layout=RGBA_BYTES):
    return glReadPixels(0, 0, width, height, *layout, outputType=None).reshape(height, width, -1)


def framebuffer(*formats, size=(8, 8), samples=0):
    """Bind a new one with a renderbuffer of each format, and draw to all its colours."""
    name, colors = glGenFramebuffers(1), []
    glBindFramebuffer(GL_FRAMEBUFFER, name)
    points = {
        GL_DEPTH_COMPONENT16: GL_DEPTH_ATTACHMENT,
        GL_DEPTH_COMPONENT24: GL_DEPTH_ATTACHMENT,
        GL_DEPTH24_STENCIL8: GL_DEPTH_STENCIL_ATTACHMENT,
    }
    for internal in formats:
        if internal not in points:
            colors.append(GL_COLOR_ATTACHMENT0 + len(colors))
        buffer = glGenRenderbuffers(1)
        glBindRenderbuffer(GL_RENDERBUFFER, buffer)
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, internal, *size)
        point = points.get(internal) or colors[-1]
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer)
    glDrawBuffers(len(colors), colors)
    return name


def draw_to(texture, number=0):
    name = glGenFramebuffers(1)
    glBindFramebuffer(GL_FRAMEBUFFER, name)
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, number)
    return name


def use(fragment, vertex=_WHOLE_VIEWPORT):
    shaders = (vertex, GL_VERTEX_SHADER), (fragment, GL_FRAGMENT_SHADER)
    program = glCreateProgram()
    for shader in shaders:
        glAttachShader(program, compileShader(*shader))
    glLinkProgram(program)
    glUseProgram(program)
    return program


def shade(expression, sampler="sampler2D"):
    """Fill the viewport with an expression of `uv` and the sampler `image`."""
    program = use(
        f"#version 330\nuniform {sampler} image; in vec2 uv; out vec4 color;"
        f"void main() {{ color = {expression}; }}"
    )
    cover()
    return program


def cover():
    glDrawArrays(GL_TRIANGLES, 0, 3)
