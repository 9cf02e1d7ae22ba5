"""Scenes of many small draws with shaders, and changes of state between them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from benchmarks.scenes import camera, then
from benchmarks.wide import shaders
from benchmarks.wide.stages import leaf
from softgl.transforms import look_at, perspective, rotate, translate

OBJECTS = 1000


def small_cube(gl: ModuleType) -> Callable[[], None]:
    return kit.mesh(gl, *kit.boxes(np.zeros((1, 3)), np.full((1, 3), 0.12)))


def placements() -> list[np.ndarray]:
    places = np.random.default_rng(6).uniform(-4, 4, (OBJECTS, 3))
    return [np.float32(translate(*place) @ rotate(90 * place[0], (1, 1, 0))) for place in places]


def models(use_glm: bool, gl: ModuleType, width: int, height: int) -> Draw:
    """A matrix for each cube, from numpy or PyGLM, with locations looked up each time."""
    uniform = kit.program(gl, shaders.MODEL, glsl.BLINN)
    program, cube, matrices = uniform.handle, small_cube(gl), placements()
    if use_glm:
        import glm

        matrices = [glm.mat4(matrix) for matrix in matrices]

    def draw() -> None:
        for n, matrix in enumerate(matrices):
            at = gl.glGetUniformLocation(program, "model")
            if use_glm:
                gl.glUniformMatrix4fv(at, 1, gl.GL_FALSE, glm.value_ptr(matrix))
            else:
                gl.glUniformMatrix4fv(at, 1, gl.GL_TRUE, matrix)
            gl.glUniform3fv(gl.glGetUniformLocation(program, "tint"), 1, (n / OBJECTS, 0.5, 0.4))
            cube()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


def uniform_buffer(gl: ModuleType, width: int, height: int) -> Draw:
    """One uniform buffer, rewritten before each draw."""
    uniform = kit.program(gl, shaders.MODEL_BLOCK, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.4, 0.7, 0.3)
    cube, matrices = small_cube(gl), [matrix.T.copy() for matrix in placements()]
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_UNIFORM_BUFFER, 64, None, gl.GL_DYNAMIC_DRAW)

    def draw() -> None:
        for matrix in matrices:
            gl.glBufferSubData(gl.GL_UNIFORM_BUFFER, 0, 64, matrix)
            cube()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


def engine(gl: ModuleType, width: int, height: int) -> Draw:
    """Unsorted objects, each with one of 24 programs, 16 textures and 32 meshes."""
    programs = []
    for n in range(24):
        uniform = kit.program(gl, glsl.MESH, glsl.TEXTURED.replace("0.7", f"{0.4 + n / 50}"))
        programs.append((uniform.handle, uniform("view_projection"), uniform("offset")))
    textures = [kit.texture(gl, kit.pattern(64, seed)) for seed in range(16)]
    meshes = [small_cube(gl) for _ in range(32)]
    rng = np.random.default_rng(7)
    objects = [
        (programs[rng.integers(24)], rng.choice(textures), rng.choice(meshes), place)
        for place in rng.uniform(-4, 4, (OBJECTS, 3)).tolist()
    ]
    gl.glEnable(gl.GL_DEPTH_TEST)

    def frame(n: int) -> None:
        kit.clear(gl)
        view = perspective(45, width / height, 0.5, 200) @ look_at(kit.orbit(n, 12, 5))
        for (program, view_at, offset_at), texture, mesh, place in objects:
            gl.glUseProgram(program)
            gl.glUniformMatrix4fv(view_at, 1, True, view)
            gl.glUniform3f(offset_at, *place)
            gl.glActiveTexture(gl.GL_TEXTURE0)
            gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
            mesh()
            gl.glBindVertexArray(0)

    return frame


def widgets(gl: ModuleType, width: int, height: int) -> Draw:
    """A user interface: each rectangle has its own scissor box, blending and texture."""
    uniform = kit.program(gl, shaders.RECTANGLE, shaders.TINTED)
    rectangle_at, tint_at = uniform("rectangle"), uniform("tint")
    textures = [kit.texture(gl, np.roll(leaf(), 8 * n, 0), mipmaps=False) for n in range(8)]
    rows = np.random.default_rng(8).random((OBJECTS, 4)).tolist()

    def frame(n: int) -> None:
        saved = gl.glGetIntegerv(gl.GL_VIEWPORT)
        kit.clear(gl)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        for x, y, a, b in rows:
            gl.glScissor(int(x * width), int(y * height), 24 + n % 16, 28)
            if a < 0.3:
                gl.glDisable(gl.GL_BLEND)
            else:
                gl.glEnable(gl.GL_BLEND)
                gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA if a < 0.8 else gl.GL_ONE)
            gl.glBindTexture(gl.GL_TEXTURE_2D, textures[int(8 * b)])
            gl.glUniform4f(rectangle_at, 2 * x - 1, 2 * y - 1, 64 / width, 64 / height)
            gl.glUniform4f(tint_at, a, b, 1, 0.8)
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glViewport(*saved)

    return frame


def glyphs(gl: ModuleType, width: int, height: int) -> Draw:
    """Text as tutorials draw it: a texture, a buffer update and a draw for each letter."""
    gl.glUniform4f(kit.program(gl, shaders.GLYPH, shaders.TINTED)("tint"), 1, 0.9, 0.6, 1)
    rng = np.random.default_rng(9)
    font = [kit.texture(gl, np.roll(leaf()[::4, ::4], n, 1), mipmaps=False) for n in range(64)]
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]])
    letters = [
        (font[rng.integers(64)], np.hstack([(corners + cell) * 32 / (width, height) - 1, corners]))
        for cell in np.ndindex(40, 25)
    ]
    letters = [(texture, quad.astype(np.float32)) for texture, quad in letters]
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, letters[0][1], (4,))
    buffer = int(gl.glGetIntegerv(gl.GL_ARRAY_BUFFER_BINDING))

    def frame(_n: int) -> None:
        kit.clear(gl)
        for texture, quad in letters:
            gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
            gl.glBufferSubData(gl.GL_ARRAY_BUFFER, 0, quad.nbytes, quad)
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, 0)
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, 6)

    return frame


def contact_sheet(gl: ModuleType, width: int, height: int) -> Draw:
    """256 views of a small mesh, each cleared and drawn in a viewport of its own."""
    uniform = kit.program(gl, glsl.MESH, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.8, 0.4, 0.5)
    knot, view_at = kit.mesh(gl, *kit.knot(30, 5)), uniform("view_projection")
    views = [perspective(45, 1, 0.5, 50) @ look_at(kit.orbit(3 * n, 8, 6)) for n in range(272)]
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glEnable(gl.GL_SCISSOR_TEST)

    def frame(n: int) -> None:
        for cell in range(256):
            box = cell % 16 * width // 16, cell // 16 * height // 16, width // 16, height // 16
            gl.glViewport(*box)
            gl.glScissor(*box)
            kit.clear(gl)
            gl.glUniformMatrix4fv(view_at, 1, True, views[cell + n % 16])
            knot()

    return frame


SCENES = {
    "numpy_models": Scene(partial(models, False), 800, 600),
    "glm_models": Scene(partial(models, True), 800, 600),
    "uniform_buffer": Scene(uniform_buffer, 800, 600),
    "engine": Scene(engine),
    "widgets": Scene(widgets),
    "glyphs": Scene(glyphs, 800, 600),
    "contact_sheet": Scene(contact_sheet, 1024, 1024),
}
