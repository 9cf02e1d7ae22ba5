"""PyOpenGL: whichever platform a program chooses, it gets the one on softgl's table."""

from typing import Any


def choose_platform(opengl: Any) -> None:
    """Imports no more, for a program may yet set `OpenGL.ERROR_CHECKING` and its like."""
    for plugin in opengl.plugins.PlatformPlugin.all():
        plugin.import_path = "softgl.dropin.adapters.pyopengl_platform.Platform"
