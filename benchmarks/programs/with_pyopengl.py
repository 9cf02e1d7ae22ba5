"""A lit ring of 10,000 triangles in immediate mode: a normal, a colour and a vertex at a time."""

import sys

import common
import numpy as np
from OpenGL import GL, GLU

WIDTH, HEIGHT = 640, 480

common.open_egl(WIDTH, HEIGHT)
positions, normals, _, triangles = common.torus(100, 50)
corners = list(
    zip(*(part[triangles.ravel()].tolist() for part in (positions, normals)), strict=True)
)
for feature in GL.GL_DEPTH_TEST, GL.GL_LIGHTING, GL.GL_LIGHT0, GL.GL_COLOR_MATERIAL:
    GL.glEnable(feature)
GL.glMatrixMode(GL.GL_PROJECTION)
GLU.gluPerspective(45, WIDTH / HEIGHT, 1, 10)
GL.glMatrixMode(GL.GL_MODELVIEW)


def frame(n):
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
    GL.glLoadIdentity()
    GL.glTranslatef(0, 0, -3.5)
    GL.glRotatef(7 * n, 1, 0.3, 0)
    GL.glBegin(GL.GL_TRIANGLES)
    for position, (x, y, z) in corners:
        GL.glNormal3f(x, y, z)
        GL.glColor3f(0.9, 0.5, 0.5 + z / 2)
        GL.glVertex3fv(position)
    GL.glEnd()
    pixels = GL.glReadPixels(0, 0, WIDTH, HEIGHT, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
    return np.frombuffer(pixels, "u1").reshape(HEIGHT, WIDTH, 4)[::-1]


common.save(frame(7)) if "--once" in sys.argv else common.time_frames(frame)
