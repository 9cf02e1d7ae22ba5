"""Scenes that move data each frame: uploads, mipmaps, blits and read-back."""

from __future__ import annotations

import ctypes
from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit, scenes
from benchmarks.kit import Draw, Scene
from benchmarks.wide import shaders


def blue_knot(gl: ModuleType, width: int, height: int) -> Draw:
    """Sets up a program for meshes; returns what aims its camera."""
    uniform = kit.program(gl, glsl.MESH, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.3, 0.5, 0.8)
    return scenes.camera(gl, uniform, width / height, 5, 6)


def rewritten_mesh(gl: ModuleType, width: int, height: int) -> Draw:
    """The vertices of 50,000 triangles, sent anew each frame."""
    aim = blue_knot(gl, width, height)
    vertices, indices = kit.knot(500, 50)
    knot = kit.mesh(gl, vertices, indices)
    poses = [vertices * np.float32(1 - 0.01 * n) for n in range(16)]

    def frame(n: int) -> None:
        aim(n)
        gl.glBufferSubData(gl.GL_ARRAY_BUFFER, 0, vertices.nbytes, poses[n % 16])
        knot()

    return frame


def dataset(gl: ModuleType, width: int, height: int) -> Draw:
    """A mesh of 10,000 triangles is uploaded, drawn, read with its depth, and deleted."""
    aim = blue_knot(gl, width, height)
    meshes = [kit.knot(200 + n, 25) for n in range(16)]

    def frame(n: int) -> None:
        vertices, indices = meshes[n % 16]
        array, buffers = gl.glGenVertexArrays(1), gl.glGenBuffers(2)
        gl.glBindVertexArray(array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffers[0])
        gl.glBufferData(gl.GL_ARRAY_BUFFER, vertices.nbytes, vertices, gl.GL_STATIC_DRAW)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, buffers[1])
        gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, indices, gl.GL_STATIC_DRAW)
        for index in range(2):
            gl.glEnableVertexAttribArray(index)
            gl.glVertexAttribPointer(index, 3, gl.GL_FLOAT, False, 32, ctypes.c_void_p(12 * index))
        aim(n)
        gl.glDrawElements(gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, None)
        gl.glReadPixels(0, 0, width, height, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT)
        gl.glDeleteBuffers(2, buffers)
        gl.glDeleteVertexArrays(1, [array])

    return frame


def video(gl: ModuleType, width: int, height: int) -> Draw:
    """An RGB picture the size of the window, uploaded and shown."""
    kit.program(gl, glsl.FULLSCREEN, shaders.PICTURE)
    kit.empty_texture(gl, gl.GL_RGB8, width, height)
    pictures = [kit.photo(width, height, seed, channels=3) for seed in range(2)]
    region = 0, 0, width, height, gl.GL_RGB, gl.GL_UNSIGNED_BYTE

    def frame(n: int) -> None:
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, *region, pictures[n % 2])
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def mipmaps(gl: ModuleType, _width: int, _height: int) -> Draw:
    """A 1024 x 1024 texture is replaced, given mipmaps, and shown small."""
    kit.program(gl, glsl.FULLSCREEN, shaders.PICTURE)
    pictures = [kit.pattern(1024, seed) for seed in range(2)]
    kit.texture(gl, pictures[0])
    layout = gl.GL_RGBA8, 1024, 1024, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE

    def frame(n: int) -> None:
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *layout, pictures[n % 2])
        gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def blits(gl: ModuleType, width: int, height: int) -> Draw:
    """A picture is copied to the window whole, halved, magnified and upside down."""
    picture = kit.texture(gl, kit.photo(width, height, 1), mipmaps=False)
    source = kit.framebuffer(gl, gl.GL_COLOR_ATTACHMENT0, picture)
    whole, x, y = (0, 0, width, height), width // 2, height // 2

    def frame(n: int) -> None:
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        for read, written, filtering in (
            (whole, whole, gl.GL_NEAREST),
            (whole, (0, 0, x, y), gl.GL_LINEAR),
            ((n, n, n + x // 3, n + y // 3), (x, 0, width, y), gl.GL_LINEAR),
            ((0, 0, x, y), (0, height, x, y), gl.GL_NEAREST),
        ):
            gl.glBlitFramebuffer(*read, *written, gl.GL_COLOR_BUFFER_BIT, filtering)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    return frame


def read_formats(gl: ModuleType, width: int, height: int) -> Draw:
    """A small mesh, read back in every common format."""
    draw = scenes.lit_knot(100, 10, gl, width, height)
    types = {"B": gl.GL_UNSIGNED_BYTE, "H": gl.GL_UNSIGNED_SHORT, "f": gl.GL_FLOAT}
    formats = (
        (gl.GL_RGB, 3, "Bf"), (gl.GL_BGR, 3, "B"), (gl.GL_BGRA, 4, "B"), (gl.GL_RED, 1, "B"),
        (gl.GL_RGBA, 4, "f"), (gl.GL_DEPTH_COMPONENT, 1, "fH"), (gl.GL_STENCIL_INDEX, 1, "B"),
    )  # fmt: skip
    reads = [
        (channels, types[code], np.empty((height, width, count), code))
        for channels, count, codes in formats
        for code in codes
    ]

    def frame(n: int) -> None:
        draw(n)
        for read in reads:
            gl.glReadPixels(0, 0, width, height, *read)

    return frame


def picking(gl: ModuleType, width: int, height: int) -> Draw:
    """A hundred single pixels are read from a finished frame."""
    draw = scenes.lit_knot(100, 10, gl, width, height)

    def frame(n: int) -> None:
        draw(n)
        for at in range(0, 200, 4):
            gl.glReadPixels(at, at, 1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
            gl.glReadPixels(at, at, 1, 1, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT)

    return frame


def cleared(gl: ModuleType, _width: int, _height: int) -> Draw:
    return lambda _n: kit.clear(gl)


def ping_pong(passes: int, gl: ModuleType, width: int, height: int) -> Draw:
    """A simulation: many small passes, each reading what the last one wrote."""
    kit.program(gl, glsl.FULLSCREEN, shaders.DIFFUSE)
    start = kit.texture(gl, kit.photo(width, height, 1), mipmaps=False)
    textures = [kit.empty_texture(gl, gl.GL_RGBA16F, width, height) for _ in range(2)]
    targets = [kit.framebuffer(gl, gl.GL_COLOR_ATTACHMENT0, texture) for texture in textures]

    def frame(_n: int) -> None:
        for step in range(passes):
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, targets[step % 2] if step < passes - 1 else 0)
            gl.glBindTexture(gl.GL_TEXTURE_2D, textures[1 - step % 2] if step else start)
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


SCENES = {
    "stream_mesh": Scene(rewritten_mesh, 640, 480),
    "dataset": Scene(dataset, 224, 224),
    "video": Scene(video, 1920, 1080),
    "mipmaps": Scene(mipmaps, 300, 300),
    "blits": Scene(blits, 1920, 1080),
    "read_formats": Scene(read_formats, 640, 480),
    "picking": Scene(picking, 256, 256),
    "clear_4k": Scene(cleared, 3840, 2160),
    "ping_pong": Scene(partial(ping_pong, 100), 64, 64),
}
