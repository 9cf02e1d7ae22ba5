"""Pixels straight to an X server, which takes no OpenGL."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import CDLL, c_int, c_ulong, c_void_p
from functools import cache

import numpy as np

from softgl.kit.pictures import Pixels

_DEPTH, _Z_PIXMAP, _LSB_FIRST = 24, 2, 0


@cache
def _xlib() -> CDLL:
    xlib = CDLL("libX11.so.6")  # glfw has loaded it
    xlib.XDefaultVisual.restype = xlib.XDefaultGC.restype = xlib.XCreateImage.restype = c_void_p
    xlib.XCreateImage.argtypes = [c_void_p, c_void_p, *[c_int] * 3, c_void_p, *[c_int] * 4]
    xlib.XPutImage.argtypes = [c_void_p, c_ulong, c_void_p, c_void_p, *[c_int] * 6]
    return xlib


def suits(display: int) -> bool:
    """Whether its pixels are the usual blue, green, red and a spare byte."""
    xlib, server = _xlib(), c_void_p(display)
    depth = xlib.XDefaultDepth(server, xlib.XDefaultScreen(server))
    return bool(depth == _DEPTH and xlib.XImageByteOrder(server) == _LSB_FIRST)


def presenter(display: int, window: int) -> Callable[[Pixels], None]:
    xlib, server = _xlib(), c_void_p(display)
    screen = xlib.XDefaultScreen(server)
    visual, pen = xlib.XDefaultVisual(server, screen), xlib.XDefaultGC(server, screen)

    def present(pixels: Pixels) -> None:
        height, width, _ = pixels.shape
        words = pixels.view(">u4").astype(np.uint32)
        words >>= 8
        image = xlib.XCreateImage(
            server, visual, _DEPTH, _Z_PIXMAP, 0, words.ctypes.data, width, height, 32, 0
        )
        xlib.XPutImage(server, window, pen, image, 0, 0, 0, 0, width, height)
        xlib.XFree(c_void_p(image))  # XDestroyImage would free numpy's memory too
        xlib.XSync(server, False)

    return present
