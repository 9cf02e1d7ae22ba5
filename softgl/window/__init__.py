"""A context shown on screen."""

from softgl.window.system import NoDisplayError
from softgl.window.window import Window

__all__ = ["NoDisplayError", "Window"]
