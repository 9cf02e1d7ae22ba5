"""Binds PyOpenGL's GLUT names to softgl's own GLUT. Those that it lacks stay false, and raise."""

from __future__ import annotations

from typing import Any

from softgl.dropin.adapters.pyopengl_names import guarded


def bind_glut(package: Any) -> None:
    from softgl.dropin.glut import fonts, input, loop, menus, queries, windows
    from softgl.kit.shapes import glut as shapes

    for module in windows, loop, input, menus, queries, fonts, shapes:
        for name, function in vars(module).items():
            if name.startswith("glut"):
                bound = guarded(function) if module in (fonts, shapes) else function
                setattr(package, name, bound)
                for part in package.special, package.freeglut:
                    if hasattr(part, name):
                        setattr(part, name, bound)
    package.HAVE_FREEGLUT = True
