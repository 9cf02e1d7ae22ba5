"""An island of 130,000 triangles. Drag to turn, scroll to zoom; space makes another."""

from pathlib import Path

import numpy as np

import softgl
from softgl.gl import *

SHADERS = Path(__file__).parents[1] / "shaders"
CELLS, HAZE = 256, (0.78, 0.85, 0.92)

show = softgl.Show("Terrain")
screen = softgl.fullscreen()
maker = softgl.Program.compile(SHADERS / "screen.vert", SHADERS / "island.frag")
terrain = softgl.Program.compile(SHADERS / "terrain.vert", SHADERS / "terrain.frag")
sky = softgl.Program.compile(SHADERS / "rays.vert", SHADERS / "sky.frag")
island = softgl.Target(GL_RGBA8)

places = np.mgrid[: CELLS + 1, : CELLS + 1].reshape(2, -1).T / CELLS
corners = np.arange(len(places)).reshape(CELLS + 1, -1)[:-1, :-1].reshape(-1, 1)
grid = softgl.VertexArray(places, faces=np.add(corners, [0, 1, CELLS + 1, 1, CELLS + 2, CELLS + 1]))
glEnable(GL_DEPTH_TEST)
glEnable(GL_CULL_FACE)

seed = 0
for frame in show:
    if frame.index == 0 or "space" in frame.pressed:
        seed += 1
        with island.drawing(1024, 1024):
            maker.use(seed=seed)
            screen.draw()
    camera = frame.orbit(distance=0.8, target=(0, 0.03, 0), yaw=20, pitch=15, spin=6)
    glClear(GL_DEPTH_BUFFER_BIT)
    terrain.use(camera=camera.matrix, eye=camera.eye, island=island.texture, haze=HAZE)
    grid.draw()
    sky.use(view=camera.view, projection=camera.projection, haze=HAZE)
    screen.draw()
