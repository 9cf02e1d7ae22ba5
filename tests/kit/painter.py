"""What workers draw. They import it by name, so it is a module of its own."""

import os
import uuid

from softgl import gl


def setup():
    return uuid.uuid4()


def paint(frame, _scene=None):
    if frame == "bad":
        raise ValueError("no such frame")
    gl.glColor3ub(frame, 0, 255)
    gl.glRectf(-1, -1, 0, 1)


def identify(_frame, scene):
    return os.getpid(), scene
