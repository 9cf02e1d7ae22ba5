"""A first triangle, in immediate mode. Drag to turn it."""

import softgl
from softgl.gl import *

show = softgl.Show("Triangle", samples=4)
glClearColor(0.07, 0.08, 0.11, 1)

for frame in show:
    glClear(GL_COLOR_BUFFER_BIT)
    frame.orbit(distance=2.7, target=(0, 0.25, 0), yaw=0, pitch=0, spin=60).load()
    glBegin(GL_TRIANGLES)
    glColor3f(1.0, 0.15, 0.25)
    glVertex2f(0, 1)
    glColor3f(0.1, 0.95, 0.45)
    glVertex2f(-0.866, -0.5)
    glColor3f(0.15, 0.35, 1.0)
    glVertex2f(0.866, -0.5)
    glEnd()
