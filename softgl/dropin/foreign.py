"""Warnings for libraries that call OpenGL from native code, where softgl cannot stand in."""

import sys
import warnings

LIBRARIES = {
    "vtkmodules.vtkRenderingOpenGL2": "VTK",
    "open3d": "Open3D",
    "mujoco": "MuJoCo",
    "panda3d.core": "Panda3D",
    "wx.glcanvas": "wxPython",
    **dict.fromkeys(
        ("PyQt5.QtOpenGL", "PyQt6.QtOpenGLWidgets", "PySide2.QtOpenGL", "PySide6.QtOpenGLWidgets"),
        "Qt",
    ),
}
"""The modules that draw, and their libraries' names."""

# libGL and libEGL are linked by much that never draws; these load only for a display or a context.
_DRIVERS = ("libGLX_mesa", "libEGL_mesa", "libGLX_nvidia", "libEGL_nvidia", "libOSMesa", "_dri.so")
_named: set[str] = set()


class NativeGLWarning(UserWarning):
    """A library draws with the system's OpenGL, and not with softgl."""


def warn_of_library(module: str) -> None:
    if (library := LIBRARIES[module]) not in _named:
        _named.add(library)
        _warn(f"{library} calls OpenGL from native code, so what it draws goes past softgl")


def warn_of_drivers() -> None:
    """At exit, catch the libraries that `LIBRARIES` does not know. Only Linux lists its own."""
    if _named or sys.platform != "linux":
        return
    with open("/proc/self/maps", errors="replace") as maps:  # noqa: PTH123
        files = {line.rpartition("/")[2].strip() for line in maps}
    if loaded := sorted(file for file in files if any(part in file for part in _DRIVERS)):
        _warn(f"native code loaded {loaded[0]}, so some drawing may have gone past softgl")


def _warn(text: str) -> None:
    message = f"{text} to the system's OpenGL"
    warnings.warn_explicit(message, NativeGLWarning, "softgl", 0, module="softgl")
