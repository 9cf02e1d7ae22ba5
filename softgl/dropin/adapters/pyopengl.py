"""PyOpenGL: whichever platform a program chooses, it gets the one on softgl's table."""

from typing import Any


def choose_platform(opengl: Any) -> None:
    """Imports no more, for a program may yet set `OpenGL.ERROR_CHECKING` and its like."""
    for plugin in opengl.plugins.PlatformPlugin.all():
        plugin.import_path = "softgl.dropin.adapters.pyopengl_platform.Platform"
    # PyOpenGL 3.1.0, which pyrender pins, knows ctypes.byref's type by its name before Python 3.12.
    for handler in opengl.plugins.FormatHandler.all():
        if handler.name == "ctypesparameter":
            handler.check = [*handler.check, "_ctypes.CArgObject"]
