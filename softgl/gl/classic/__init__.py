"""Classic GL: immediate mode, display lists and fixed function.

Most of its calls are made from tables, so `__init__.pyi` spells them out for editors and mypy.
"""

from softgl.gl.classic import array_elements, state  # noqa: F401 (they register)
from softgl.gl.classic.calls import CALLS
from softgl.gl.classic.geometry import GLGeometrySOFTGL

globals().update(CALLS)
__all__ = ["GLGeometrySOFTGL"]
__all__ += CALLS
