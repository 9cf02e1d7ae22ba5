"""Classic GL as tutorials write it: many small objects, and a few calls between each two."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import kit
from benchmarks.kit import Draw, Scene

OBJECTS = 2000
Model = Callable[[float, float, float], None]


def lit_view(gl: ModuleType, width: int, height: int) -> None:
    for switch in (gl.GL_DEPTH_TEST, gl.GL_LIGHTING, gl.GL_LIGHT0, gl.GL_COLOR_MATERIAL):
        gl.glEnable(switch)
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glFrustum(-width / height * 0.4, width / height * 0.4, -0.4, 0.4, 1, 50)
    gl.glMatrixMode(gl.GL_MODELVIEW)
    gl.glTranslatef(0, 0, -9)


def scattered(
    make: Callable[[ModuleType], Model], count: int, gl: ModuleType, width: int, height: int
) -> Draw:
    """`make` returns what draws one object, given three random numbers from 0 to 1."""
    lit_view(gl, width, height)
    model, random = make(gl), np.random.default_rng(1)
    objects = np.hstack([random.uniform(-3, 3, (count, 3)), random.random((count, 3))]).tolist()

    def frame(n: int) -> None:
        kit.clear(gl)
        for x, y, z, r, g, b in objects:
            gl.glPushMatrix()
            gl.glTranslatef(x, y, z)
            gl.glRotatef(360 * r + n, 1, 1, 0)
            model(r, g, b)
            gl.glPopMatrix()

    return frame


def cube_faces() -> list[tuple[list[float], list[list[float]]]]:
    faces = kit.cube()[0].reshape(6, 4, 8)[:, [0, 1, 3, 2]]
    return [(face[0, 3:6].tolist(), (0.05 * face[:, :3]).tolist()) for face in faces]


def immediate_cube(gl: ModuleType) -> Model:
    faces = cube_faces()

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        gl.glBegin(gl.GL_QUADS)
        for normal, corners in faces:
            gl.glNormal3fv(normal)
            for corner in corners:
                gl.glVertex3fv(corner)
        gl.glEnd()

    return draw


def cube_list(gl: ModuleType) -> int:
    name: int = gl.glGenLists(1)
    gl.glNewList(name, gl.GL_COMPILE)
    gl.glBegin(gl.GL_QUADS)
    for normal, corners in cube_faces():
        gl.glNormal3fv(normal)
        for corner in corners:
            gl.glVertex3fv(corner)
    gl.glEnd()
    gl.glEndList()
    return name


def listed_cube(gl: ModuleType) -> Model:
    name = cube_list(gl)

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        gl.glCallList(name)

    return draw


def material_cube(gl: ModuleType) -> Model:
    name = cube_list(gl)
    gl.glDisable(gl.GL_COLOR_MATERIAL)

    def draw(r: float, g: float, b: float) -> None:
        gl.glMaterialfv(gl.GL_FRONT, gl.GL_AMBIENT_AND_DIFFUSE, (r, g, b, 1))
        gl.glMaterialfv(gl.GL_FRONT, gl.GL_SPECULAR, (b, b, b, 1))
        gl.glMaterialf(gl.GL_FRONT, gl.GL_SHININESS, 1 + 60 * g)
        gl.glCallList(name)

    return draw


def outlined_polygon(gl: ModuleType) -> Model:
    turns = np.linspace(0, 2 * np.pi, 7)[:-1]
    corners = (0.1 * np.stack([np.cos(turns), np.sin(turns)], -1)).tolist()
    gl.glDisable(gl.GL_LIGHTING)
    gl.glDisable(gl.GL_DEPTH_TEST)

    def draw(r: float, g: float, b: float) -> None:
        for mode, level in (gl.GL_POLYGON, 0.6), (gl.GL_LINE_LOOP, 1):
            gl.glColor3f(r * level, g * level, b * level)
            gl.glBegin(mode)
            for x, y in corners:
                gl.glVertex2f(x, y)
            gl.glEnd()

    return draw


def sprite(gl: ModuleType) -> Model:
    textures = [kit.texture(gl, kit.pattern(32, seed)) for seed in range(8)]
    gl.glDisable(gl.GL_LIGHTING)
    gl.glEnable(gl.GL_TEXTURE_2D)

    def draw(_r: float, g: float, _b: float) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, textures[int(8 * g)])
        gl.glBegin(gl.GL_QUADS)
        for s, t in (0, 0), (1, 0), (1, 1), (0, 1):
            gl.glTexCoord2f(s, t)
            gl.glVertex2f(0.15 * s, 0.15 * t)
        gl.glEnd()

    return draw


def sphere(gl: ModuleType) -> Model:
    glu = importlib.import_module("softgl.glu" if gl.__name__ == "softgl.gl" else "OpenGL.GLU")
    quadric = glu.gluNewQuadric()

    def draw(r: float, g: float, b: float) -> None:
        gl.glColor3f(r, g, b)
        glu.gluSphere(quadric, 0.1 + 0.1 * b, 16, 12)

    return draw


def bitmap_text(gl: ModuleType, _width: int, height: int) -> Draw:
    """Forty lines of eighty letters, each a display list."""
    random = np.random.default_rng(2)
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
    for letter in range(32, 127):
        gl.glNewList(letter, gl.GL_COMPILE)
        rows = random.integers(0, 256, (2, 13), np.uint8)
        gl.glBitmap(8, 13, 0, 2, 10, 0, (rows[0] & rows[1]).tobytes())
        gl.glEndList()
    lines = [line.tobytes() for line in random.integers(32, 127, (40, 80), np.uint8)]

    def frame(_n: int) -> None:
        kit.clear(gl)
        for row, line in enumerate(lines):
            gl.glColor3f(1, row / 40, 0.5)
            gl.glWindowPos2i(10, height - 17 * (row + 1))
            gl.glCallLists(line)

    return frame


def drawn_pixels(gl: ModuleType, width: int, height: int) -> Draw:
    picture = kit.photo(width, height, 3, channels=3)
    return lambda _n: gl.glDrawPixels(width, height, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, picture)


SCENES = {
    "cubes": Scene(partial(scattered, immediate_cube, OBJECTS)),
    "cube_lists": Scene(partial(scattered, listed_cube, OBJECTS)),
    "materials": Scene(partial(scattered, material_cube, OBJECTS)),
    "outlines": Scene(partial(scattered, outlined_polygon, OBJECTS)),
    "sprites": Scene(partial(scattered, sprite, OBJECTS)),
    "spheres": Scene(partial(scattered, sphere, OBJECTS // 10)),
    "bitmap_text": Scene(bitmap_text),
    "drawn_pixels": Scene(drawn_pixels),
}
