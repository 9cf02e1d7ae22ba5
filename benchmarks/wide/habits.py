"""State that programs set again for every object, whether or not it has changed."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from itertools import cycle
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from benchmarks.scenes import camera, then
from benchmarks.wide import calls, shaders, tutorials
from benchmarks.wide.tutorials import Model, scattered

OBJECTS = 500


def textured_quad(gl: ModuleType) -> None:
    gl.glBegin(gl.GL_QUADS)
    for s, t in (0, 0), (1, 0), (1, 1), (0, 1):
        gl.glTexCoord2f(s, t)
        gl.glVertex2f(0.15 * s, 0.15 * t)
    gl.glEnd()


def own_texture(gl: ModuleType) -> Model:
    """No texture comes twice in a frame, and each sprite turns texturing on and off."""
    textures = cycle([kit.texture(gl, kit.pattern(16, n), mipmaps=False) for n in range(OBJECTS)])
    gl.glDisable(gl.GL_LIGHTING)

    def draw(*_color: float) -> None:
        gl.glEnable(gl.GL_TEXTURE_2D)
        gl.glBindTexture(gl.GL_TEXTURE_2D, next(textures))
        textured_quad(gl)
        gl.glDisable(gl.GL_TEXTURE_2D)

    return draw


def texture_parameters(gl: ModuleType) -> Model:
    textures = [kit.texture(gl, kit.pattern(16, n), mipmaps=False) for n in range(8)]
    gl.glEnable(gl.GL_TEXTURE_2D)

    def draw(_r: float, g: float, _b: float) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, textures[int(8 * g)])
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, gl.GL_NEAREST)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
        gl.glTexEnvi(gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_MODE, gl.GL_MODULATE)
        textured_quad(gl)

    return draw


def wire_over_solid(gl: ModuleType) -> Model:
    cube = tutorials.listed_cube(gl)

    def draw(r: float, g: float, b: float) -> None:
        cube(r, g, b)
        gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE)
        gl.glDisable(gl.GL_LIGHTING)
        gl.glLineWidth(2)
        gl.glScalef(1.3, 1.3, 1.3)
        cube(1, 1, 1)
        gl.glEnable(gl.GL_LIGHTING)
        gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_FILL)

    return draw


def own_light(gl: ModuleType) -> Model:
    cube = tutorials.listed_cube(gl)

    def draw(r: float, g: float, b: float) -> None:
        gl.glLightfv(gl.GL_LIGHT0, gl.GL_POSITION, (r, g, 1, 0))
        gl.glLightfv(gl.GL_LIGHT0, gl.GL_DIFFUSE, (1, g, b, 1))
        cube(1, 1, 1)

    return draw


def upload(gl: ModuleType, target: int, data: np.ndarray) -> int:
    name: int = gl.glGenBuffers(1)
    gl.glBindBuffer(target, name)
    gl.glBufferData(target, data.nbytes, data, gl.GL_STATIC_DRAW)
    return name


def cube_buffers(gl: ModuleType, side: float) -> list[tuple[int, int]]:
    vertices, indices = kit.boxes(np.zeros((1, 3)), np.full((1, 3), side))
    return [
        (upload(gl, gl.GL_ARRAY_BUFFER, vertices), upload(gl, gl.GL_ELEMENT_ARRAY_BUFFER, indices))
        for _ in range(32)
    ]


def buffered_cube(gl: ModuleType) -> Model:
    """Fixed function from buffers, with no vertex array object."""
    meshes = cycle(cube_buffers(gl, 0.05))

    def draw(r: float, g: float, b: float) -> None:
        vertices, indices = next(meshes)
        gl.glColor3f(r, g, b)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, vertices)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, indices)
        gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
        gl.glEnableClientState(gl.GL_NORMAL_ARRAY)
        gl.glVertexPointer(3, gl.GL_FLOAT, 32, None)
        gl.glNormalPointer(gl.GL_FLOAT, 32, ctypes.c_void_p(12))
        gl.glDrawElements(gl.GL_TRIANGLES, 36, gl.GL_UNSIGNED_INT, None)
        gl.glDisableClientState(gl.GL_NORMAL_ARRAY)
        gl.glDisableClientState(gl.GL_VERTEX_ARRAY)

    return draw


def placed(
    make: Callable[[ModuleType], Callable[[], None]],
    gl: ModuleType,
    width: int,
    height: int,
    fragment: str = glsl.BLINN,
) -> Draw:
    """`make` returns what draws one object with the current program."""
    uniform = kit.program(gl, glsl.MESH, fragment)
    gl.glUniform3f(uniform("tint"), 0.8, 0.5, 0.3)
    model, offset_at = make(gl), uniform("offset")
    places = np.random.default_rng(3).uniform(-4, 4, (OBJECTS, 3)).tolist()

    def draw() -> None:
        for place in places:
            gl.glUniform3f(offset_at, *place)
            model()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


def repointed(gl: ModuleType) -> Callable[[], None]:
    meshes = cycle(cube_buffers(gl, 0.12))

    def draw() -> None:
        vertices, indices = next(meshes)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, vertices)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, indices)
        for index in 0, 1:
            gl.glEnableVertexAttribArray(index)
            gl.glVertexAttribPointer(index, 3, gl.GL_FLOAT, False, 32, ctypes.c_void_p(12 * index))
        gl.glDrawElements(gl.GL_TRIANGLES, 36, gl.GL_UNSIGNED_INT, None)
        for index in 0, 1:
            gl.glDisableVertexAttribArray(index)

    return draw


def stencilled(gl: ModuleType) -> Callable[[], None]:
    """Each object writes its own number, for picking."""
    cube, numbers = calls.small_cube(gl), cycle(range(250))
    gl.glEnable(gl.GL_STENCIL_TEST)

    def draw() -> None:
        gl.glStencilFunc(gl.GL_ALWAYS, next(numbers), 0xFF)
        gl.glStencilOp(gl.GL_KEEP, gl.GL_KEEP, gl.GL_REPLACE)
        gl.glStencilMask(0xFF)
        cube()

    return draw


def counted(gl: ModuleType) -> Callable[[], None]:
    cube, queries = calls.small_cube(gl), cycle(gl.glGenQueries(OBJECTS).tolist())

    def draw() -> None:
        gl.glBeginQuery(gl.GL_SAMPLES_PASSED, next(queries))
        cube()
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)

    return draw


def streamed(gl: ModuleType) -> Callable[[], None]:
    """Each object's vertices go through the one buffer, as new storage."""
    cube = calls.small_cube(gl)
    shapes = [kit.boxes(np.zeros((1, 3)), np.full((1, 3), 0.06 + n / 50))[0] for n in range(5)]
    vertices = cycle(shapes)

    def draw() -> None:
        gl.glBufferData(gl.GL_ARRAY_BUFFER, shapes[0].nbytes, next(vertices), gl.GL_STREAM_DRAW)
        cube()

    return draw


def block_ranges(gl: ModuleType, width: int, height: int) -> Draw:
    """All the objects' matrices are in one uniform buffer."""
    uniform = kit.program(gl, shaders.MODEL_BLOCK, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.4, 0.7, 0.3)
    cube, rows = calls.small_cube(gl), np.zeros((OBJECTS, 64), np.float32)
    rows[:, :16] = [matrix.T.ravel() for matrix in calls.placements()[:OBJECTS]]
    name = upload(gl, gl.GL_UNIFORM_BUFFER, rows)

    def draw() -> None:
        for n in range(OBJECTS):
            gl.glBindBufferRange(gl.GL_UNIFORM_BUFFER, 0, name, 256 * n, 64)
            cube()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


def fresh_labels(gl: ModuleType, width: int, height: int) -> Draw:
    """Text as pygame programs draw it: a texture is made, drawn and deleted for each label."""
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glOrtho(0, 1.5, 0, 1.5, -1, 1)
    gl.glMatrixMode(gl.GL_MODELVIEW)
    gl.glEnable(gl.GL_TEXTURE_2D)
    labels = [kit.photo(64, 16, n) for n in range(100)]

    def frame(_n: int) -> None:
        kit.clear(gl)
        for n, label in enumerate(labels):
            name = kit.texture(gl, label, mipmaps=False)
            gl.glLoadIdentity()
            gl.glTranslatef(n % 10 * 0.15, n // 10 * 0.15, 0)
            textured_quad(gl)
            gl.glDeleteTextures([name])

    return frame


def whole_setup(gl: ModuleType, width: int, height: int) -> Draw:
    """A small picture whose every frame sets everything up, as a first GL program does."""
    cube = tutorials.immediate_cube(gl)

    def frame(n: int) -> None:
        gl.glViewport(0, 0, width, height)
        kit.clear(gl)
        gl.glMatrixMode(gl.GL_PROJECTION)
        gl.glLoadIdentity()
        gl.glMatrixMode(gl.GL_MODELVIEW)
        gl.glLoadIdentity()
        tutorials.lit_view(gl, width, height)
        gl.glLightfv(gl.GL_LIGHT0, gl.GL_POSITION, (1, 2, 3, 0))
        gl.glEnable(gl.GL_NORMALIZE)
        gl.glRotatef(20 + n, 1, 1, 0)
        gl.glScalef(40, 40, 40)
        cube(0.9, 0.5, 0.2)
        gl.glDisable(gl.GL_LIGHTING)
        gl.glBegin(gl.GL_LINES)
        for end in (0.1, 0, 0), (0, 0.1, 0), (0, 0, 0.1):
            gl.glVertex3f(0, 0, 0)
            gl.glVertex3fv(end)
        gl.glEnd()

    return frame


SCENES = {
    "own_textures": Scene(partial(scattered, own_texture, OBJECTS), 800, 600),
    "parameters": Scene(partial(scattered, texture_parameters, OBJECTS), 800, 600),
    "wire_on_solid": Scene(partial(scattered, wire_over_solid, OBJECTS), 800, 600),
    "own_lights": Scene(partial(scattered, own_light, OBJECTS), 800, 600),
    "fixed_buffers": Scene(partial(scattered, buffered_cube, OBJECTS), 800, 600),
    "repointed": Scene(partial(placed, repointed), 800, 600),
    "stencil_ids": Scene(partial(placed, stencilled), 800, 600),
    "occlusion": Scene(partial(placed, counted), 800, 600),
    "orphaning": Scene(partial(placed, streamed), 800, 600),
    "block_ranges": Scene(block_ranges, 800, 600),
    "fresh_labels": Scene(fresh_labels, 800, 600),
    "whole_setup": Scene(whole_setup, 128, 128),
}
