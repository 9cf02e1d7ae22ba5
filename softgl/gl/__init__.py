"""OpenGL's own names, called the way PyOpenGL calls them: `from softgl.gl import *`."""

from typing import TYPE_CHECKING

from softgl.gl.enums import *
from softgl.gl.errors import GLError as GLError
from softgl.gl.errors import GLWarning as GLWarning

if not TYPE_CHECKING:  # type checkers can follow the imports above, but not a computed list
    __all__ = [
        name
        for name in globals()
        if name.startswith(("gl", "GL", "compileShader", "compileProgram")) and name != "gl"
    ]
