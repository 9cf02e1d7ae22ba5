"""Binds PyOpenGL's GLUT names to softgl's own GLUT. Those that it lacks stay false, and raise."""

from __future__ import annotations

import warnings
from functools import partial, wraps
from importlib import import_module
from typing import Any

from softgl.dropin.adapters.pyopengl_names import Function, guarded
from softgl.gl.errors import GLWarning


def _lenient(shape: Function) -> Function:
    """GLUT draws nothing for a shape with too few slices, and carries on."""

    @wraps(shape)
    def draw(*arguments: Any) -> None:
        try:
            shape(*arguments)
        except ValueError as error:
            warnings.warn(f"{shape.__name__}: {error}", GLWarning, stacklevel=3)

    return draw


def bind_glut(package: Any) -> None:
    from softgl.dropin.glut import fonts, input, loop, menus, queries, windows
    from softgl.kit.shapes import glut as shapes

    for module in windows, loop, input, menus, queries, fonts, shapes:
        for name, function in vars(module).items():
            if name.startswith("glut"):
                bound = _lenient(function) if module is shapes else function
                bound = guarded(bound) if module in (fonts, shapes) else bound
                setattr(package, name, bound)
                for part in package.special, package.freeglut:
                    if hasattr(part, name):
                        setattr(part, name, bound)
    package.HAVE_FREEGLUT = True


def forward_raw_glut(module: Any) -> None:
    """Editors suggest imports from here. Each function has a class to itself."""
    for name, raw in vars(module).items():
        if name.startswith("glut") and type(raw).__name__ == name:
            forward = partial(_forward, raw, type(raw).__call__)
            type(raw).__call__ = staticmethod(forward)


def _forward(raw: Any, refuse: Any, *arguments: Any) -> Any:
    bound = getattr(import_module("OpenGL.GLUT"), raw.__name__)
    return refuse(raw, *arguments) if type(bound).__name__ == raw.__name__ else bound(*arguments)
