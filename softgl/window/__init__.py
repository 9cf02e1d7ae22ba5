"""A context shown on screen."""

from softgl.window.screen import NoDisplayError
from softgl.window.window import Window

__all__ = ["NoDisplayError", "Window"]
