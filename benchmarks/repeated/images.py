"""Transfers to and from images, one after another."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from types import ModuleType

from benchmarks import kit
from benchmarks.kit import Draw, Scene
from benchmarks.repeated.buffers import fill
from benchmarks.wide.habits import upload
from benchmarks.wide.small_images import in_pixels, sprite

Step = Callable[[int], object]


def read_back(gl: ModuleType) -> Step:
    kit.texture(gl, kit.pattern(16, 1), mipmaps=False)
    return lambda _n: gl.glGetTexImage(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)


def rgb_patches(gl: ModuleType) -> Step:
    kit.texture(gl, kit.pattern(256, 1), mipmaps=False)
    patch = 16, 16, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, kit.photo(16, 16, 1, 3)
    return lambda n: gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, n, n, *patch)


def layers(gl: ModuleType) -> Step:
    target, layout = gl.GL_TEXTURE_2D_ARRAY, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    gl.glBindTexture(target, gl.glGenTextures(1))
    gl.glTexImage3D(target, 0, gl.GL_RGBA8, 16, 16, 100, 0, *layout, None)
    picture = kit.pattern(16, 1)
    return lambda n: gl.glTexSubImage3D(target, 0, 0, 0, n, 16, 16, 1, *layout, picture)


def through_a_buffer(gl: ModuleType) -> Step:
    kit.texture(gl, kit.pattern(256, 1), mipmaps=False)
    upload(gl, gl.GL_PIXEL_UNPACK_BUFFER, picture := kit.pattern(128, 2))
    patch = 128, 128, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, ctypes.c_void_p(0)

    def step(n: int) -> None:
        fill(gl, gl.GL_PIXEL_UNPACK_BUFFER, picture)
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, *patch)
        sprite(gl, 30 * n, 0, 30, 30)

    return step


def fresh_textures(width: int, height: int, mipmaps: bool, gl: ModuleType) -> Step:
    picture = kit.photo(width, height, 1)

    def step(n: int) -> None:
        name = kit.texture(gl, picture, mipmaps=mipmaps)
        sprite(gl, 30 * n, 0, 30, 30)
        gl.glDeleteTextures([name])

    return step


def compressed(gl: ModuleType) -> Step:
    kit.texture(gl, picture := kit.pattern(512, 1), mipmaps=False)
    image = gl.GL_COMPRESSED_RED_RGTC1, 512, 512, 0, picture.ravel()[: 512 * 256].copy()

    def step(n: int) -> None:
        gl.glCompressedTexImage2D(gl.GL_TEXTURE_2D, 0, *image)
        sprite(gl, 30 * n, 0, 30, 30)

    return step


def tinted_pixels(gl: ModuleType) -> Step:
    picture = 256, 256, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, kit.pattern(256, 1)
    gl.glDisable(gl.GL_TEXTURE_2D)

    def step(n: int) -> None:
        gl.glPixelTransferf(gl.GL_RED_SCALE, 0.5)
        gl.glWindowPos2i(60 * n, 30 * n)
        gl.glDrawPixels(*picture)
        gl.glPixelTransferf(gl.GL_RED_SCALE, 1)

    return step


def cleared_cells(gl: ModuleType) -> Step:
    def step(n: int) -> None:
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(3 * n, 2 * n, 16, 16)
        gl.glClearColor(n / 200, 0.4, 0.1, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)
        gl.glDisable(gl.GL_SCISSOR_TEST)

    return step


def repeated(
    make: Callable[[ModuleType], Step], times: int, gl: ModuleType, width: int, height: int
) -> Draw:
    in_pixels(gl, width, height)
    gl.glEnable(gl.GL_TEXTURE_2D)
    step = make(gl)

    def frame(_n: int) -> None:
        kit.clear(gl)
        for n in range(times):
            step(n)

    return frame


_STEPS = {
    "texture_reads": (read_back, 100),
    "rgb_patches": (rgb_patches, 200),
    "array_layers": (layers, 100),
    "unpack_buffers": (through_a_buffer, 20),
    "odd_mipmaps": (partial(fresh_textures, 100, 75, True), 20),
    "fresh_pictures": (partial(fresh_textures, 512, 512, False), 10),
    "compressed": (compressed, 4),
    "tinted_pixels": (tinted_pixels, 6),
    "cleared_cells": (cleared_cells, 200),
}
SCENES = {name: Scene(partial(repeated, *each), 640, 480) for name, each in _STEPS.items()}
