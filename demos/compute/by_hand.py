"""Adds two vectors as it was first done: two float textures, one big triangle, one instruction."""

import numpy as np

import softgl
from softgl.gl import *

VERTEX = """#version 330
layout(location = 0) in vec2 corner;
out vec2 place;
void main() {
    place = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 0, 1);
}
"""

FRAGMENT = """.fragment
.capability 1.0
.varying vec2 place = v4.xy
.sampler sampler2D x = s0
.sampler sampler2D y = s1

TEX r0, v4, s0, 2D
TEX r1, v4, s1, 2D
ADD o0, r0, r1
"""

WIDTH = 512


def float_texture(vector, height):
    """A texel holds four numbers, and the last row is padded."""
    texels = np.zeros(4 * WIDTH * height, np.float32)
    texels[: len(vector)] = vector
    texture = glGenTextures(1)
    glBindTexture(GL_TEXTURE_2D, texture)
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, WIDTH, height, 0, GL_RGBA, GL_FLOAT, texels)
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST)
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST)
    return texture


def add(x, y):
    height = len(x) // (4 * WIDTH) + 1
    with softgl.Context(1, 1):
        shaders = (
            compileShader(VERTEX, GL_VERTEX_SHADER),
            compileShader(FRAGMENT, GL_FRAGMENT_SHADER),
        )
        program = softgl.Program(compileProgram(*shaders))
        with softgl.Target(GL_RGBA32F).drawing(WIDTH, height):
            program.use(x=float_texture(x, height), y=float_texture(y, height))
            softgl.fullscreen().draw()
            texels = glReadPixels(0, 0, WIDTH, height, GL_RGBA, GL_FLOAT)
    return texels.ravel()[: len(x)]


if __name__ == "__main__":
    x, y = np.random.default_rng(1).random((2, 1_000_000), np.float32)
    print("x + y =", add(x, y))
    print("numpy =", x + y)
