"""What the programs share. They are ordinary programs, and know nothing of softgl."""

import ctypes
import os
import statistics
import sys
import time

import numpy as np
from PIL import Image

os.environ.update(PYOPENGL_PLATFORM="egl", EGL_PLATFORM="surfaceless")


def save(picture):
    Image.fromarray(np.ascontiguousarray(picture[..., :3])).save(sys.argv[1], compress_level=1)


def time_frames(frame):
    """Print the median time of `frame(n)` in ms, and save the picture that it returns."""
    for n in range(3):
        frame(n)
    times = []
    while len(times) < 5 or sum(times) < 1:
        start = time.perf_counter()
        frame(len(times) % 16)
        times.append(time.perf_counter() - start)
    save(frame(7))
    print(1000 * statistics.median(times))


def torus(around, across, radius=1.0, tube=0.35):
    """Positions, normals, texture coordinates and triangles."""
    v, u = np.mgrid[: across + 1, : around + 1] / np.array([across, around])[:, None, None]
    ring = np.dstack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u])
    normals = ring * np.cos(2 * np.pi * v)[..., None]
    normals[..., 2] = np.sin(2 * np.pi * v)
    corners = np.arange(u.size).reshape(u.shape)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, 1, around + 2, 0, around + 2, around + 1])
    parts = radius * ring + tube * normals, normals, np.dstack([6 * u, 2 * v])
    return *(part.reshape(u.size, -1).astype("f4") for part in parts), triangles.reshape(-1, 3)


def checks(size=256):
    y, x = np.mgrid[:size, :size] * 4 // size
    return np.where((x + y)[..., None] % 2, (230, 200, 120), (60, 110, 190)).astype("u1")


def open_egl(width, height):
    from OpenGL import EGL

    def attributes(*values):
        return (EGL.EGLint * (len(values) + 1))(*values, EGL.EGL_NONE)

    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    EGL.eglInitialize(display, None, None)
    wanted = attributes(
        *(EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT),
        *(EGL.EGL_RED_SIZE, 8, EGL.EGL_ALPHA_SIZE, 8, EGL.EGL_DEPTH_SIZE, 24),
    )
    config, found = EGL.EGLConfig(), EGL.EGLint()
    EGL.eglChooseConfig(display, wanted, ctypes.pointer(config), 1, ctypes.pointer(found))
    size = attributes(EGL.EGL_WIDTH, width, EGL.EGL_HEIGHT, height)
    surface = EGL.eglCreatePbufferSurface(display, config, size)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    context = EGL.eglCreateContext(display, config, EGL.EGL_NO_CONTEXT, None)
    EGL.eglMakeCurrent(display, surface, surface, context)
