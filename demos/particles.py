"""A galaxy of 50,000 point sprites. Drag to turn, scroll to zoom; up and down wind its arms."""

from pathlib import Path

import numpy as np

import softgl
from softgl.gl import *

SHADERS = Path(__file__).parents[1] / "shaders"

show = softgl.Show("Particles")
galaxy = softgl.Program.compile(SHADERS / "galaxy.vert", SHADERS / "galaxy.frag")
stars = softgl.VertexArray(np.random.RandomState(1).random((50_000, 4)))
for switch in GL_PROGRAM_POINT_SIZE, GL_POINT_SPRITE, GL_BLEND:
    glEnable(switch)
glBlendFunc(GL_ONE, GL_ONE)
glClearColor(0.01, 0.01, 0.03, 1)

twist = 3.0
for frame in show:
    twist += 2 * frame.dt * (("up" in frame.keys) - ("down" in frame.keys))
    camera = frame.orbit(distance=4.3, target=(0, -0.2, 0), pitch=45, spin=3)
    glClear(GL_COLOR_BUFFER_BIT)
    galaxy.use(camera=camera.matrix, time=frame.time, height=frame.height, twist=twist)
    stars.draw(GL_POINTS)
