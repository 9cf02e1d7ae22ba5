"""The corners of classic GL: client arrays, rectangles, attribute stacks and short-lived lists."""

from __future__ import annotations

from functools import partial
from itertools import cycle
from types import ModuleType

import numpy as np

from benchmarks import kit
from benchmarks.kit import Draw, Scene
from benchmarks.wide import tutorials
from benchmarks.wide.stages import leaf
from benchmarks.wide.tutorials import Model, scattered

OBJECTS = 1000


def point_at(gl: ModuleType, positions: np.ndarray, normals: np.ndarray) -> None:
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glEnableClientState(gl.GL_NORMAL_ARRAY)
    gl.glVertexPointer(3, gl.GL_FLOAT, 0, positions)
    gl.glNormalPointer(gl.GL_FLOAT, 0, normals)


def cube_arrays() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    vertices, indices = kit.cube()
    return 0.05 * vertices[:, :3], vertices[:, 3:6].copy(), indices


def client_cube(gl: ModuleType) -> Model:
    positions, normals, indices = cube_arrays()

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        point_at(gl, positions, normals)
        gl.glDrawElements(gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, indices)
        gl.glDisableClientState(gl.GL_NORMAL_ARRAY)
        gl.glDisableClientState(gl.GL_VERTEX_ARRAY)

    return draw


def element_cube(gl: ModuleType) -> Model:
    positions, normals, indices = cube_arrays()
    point_at(gl, positions, normals)
    order = indices.tolist()

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        gl.glBegin(gl.GL_TRIANGLES)
        for index in order:
            gl.glArrayElement(index)
        gl.glEnd()

    return draw


def own_list(gl: ModuleType) -> Model:
    names = cycle([tutorials.cube_list(gl) for _ in range(OBJECTS)])

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        gl.glCallList(next(names))

    return draw


def fresh_list(gl: ModuleType) -> Model:
    cube = tutorials.immediate_cube(gl)

    def draw(r: float, g: float, b: float) -> None:
        name = gl.glGenLists(1)
        gl.glNewList(name, gl.GL_COMPILE)
        cube(r, g, b)
        gl.glEndList()
        gl.glCallList(name)
        gl.glDeleteLists(name, 1)

    return draw


def pushed_attributes(gl: ModuleType) -> Model:
    name = tutorials.cube_list(gl)

    def draw(r: float, g: float, b: float) -> None:
        gl.glPushAttrib(gl.GL_ENABLE_BIT | gl.GL_CURRENT_BIT | gl.GL_LIGHTING_BIT)
        if r < 0.5:
            gl.glDisable(gl.GL_LIGHTING)
        gl.glColor3f(r, g, b)
        gl.glCallList(name)
        gl.glPopAttrib()

    return draw


def queried(gl: ModuleType) -> Model:
    """Each cube asks for the matrices and the viewport, as a call to gluProject needs."""
    cube = tutorials.listed_cube(gl)

    def draw(r: float, g: float, b: float) -> None:
        cube(r, g, b)
        gl.glGetDoublev(gl.GL_MODELVIEW_MATRIX)
        gl.glGetDoublev(gl.GL_PROJECTION_MATRIX)
        gl.glGetIntegerv(gl.GL_VIEWPORT)
        gl.glGetError()

    return draw


def cut_out(gl: ModuleType) -> Model:
    """Foggy, alpha-tested leaves."""
    kit.texture(gl, leaf())
    for switch in gl.GL_TEXTURE_2D, gl.GL_ALPHA_TEST, gl.GL_FOG:
        gl.glEnable(switch)
    gl.glAlphaFunc(gl.GL_GREATER, 0.5)
    gl.glFogf(gl.GL_FOG_DENSITY, 0.05)

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        gl.glBegin(gl.GL_QUADS)
        for s, t in (0, 0), (1, 0), (1, 1), (0, 1):
            gl.glTexCoord2f(s, t)
            gl.glVertex2f(0.8 * s, 0.8 * t)
        gl.glEnd()

    return draw


def rectangles(gl: ModuleType, width: int, height: int) -> Draw:
    """A board of 80 x 60 cells."""
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glOrtho(0, width, 0, height, -1, 1)
    cells = [(10 * x, 10 * y, (x * y) % 7 / 7) for x, y in np.ndindex(80, 60)]

    def frame(n: int) -> None:
        kit.clear(gl)
        for x, y, level in cells:
            gl.glColor3f(level, 0.5, n / 16)
            gl.glRectf(x, y, x + 9, y + 9)

    return frame


SCENES = {
    "client_arrays": Scene(partial(scattered, client_cube, OBJECTS), 800, 600),
    "array_element": Scene(partial(scattered, element_cube, OBJECTS // 2), 800, 600),
    "many_lists": Scene(partial(scattered, own_list, OBJECTS), 800, 600),
    "fresh_lists": Scene(partial(scattered, fresh_list, OBJECTS // 5), 800, 600),
    "push_attrib": Scene(partial(scattered, pushed_attributes, OBJECTS), 800, 600),
    "queries": Scene(partial(scattered, queried, OBJECTS // 2), 800, 600),
    "alpha_test": Scene(partial(scattered, cut_out, OBJECTS), 800, 600),
    "rectangles": Scene(rectangles, 800, 600),
}
