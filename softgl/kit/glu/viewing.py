"""Cameras, and the way between object and window coordinates."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from softgl import gl
from softgl.kit.glu.enums import GLU_INVALID_VALUE
from softgl.kit.glu.errors import GLUError
from softgl.units import matrices


def _warn(text: str) -> None:
    """GLU has no error for these, and a program meets some whenever its window is minimised."""
    warnings.warn(text, gl.GLWarning, stacklevel=3)


def gluOrtho2D(left: float, right: float, bottom: float, top: float) -> None:
    gl.glOrtho(left, right, bottom, top, -1, 1)


def gluPerspective(fovy: float, aspect: float, zNear: float, zFar: float) -> None:
    """`fovy` is the vertical field of view in degrees, and `aspect` the width over the height."""
    if zNear == zFar or aspect == 0 or fovy % 360 == 0:
        _warn(f"gluPerspective({fovy}, {aspect}, {zNear}, {zFar}) has no volume, and is ignored")
        return
    if zNear <= 0:
        _warn(f"gluPerspective: zNear is {zNear}; unless it is above 0, depth tests cannot work")
    gl.glMultMatrixd(matrices.perspective(*map(float, (fovy, aspect, zNear, zFar))))


def gluLookAt(
    eyeX: float,
    eyeY: float,
    eyeZ: float,
    centerX: float,
    centerY: float,
    centerZ: float,
    upX: float,
    upY: float,
    upZ: float,
) -> None:
    values = [*map(float, (eyeX, eyeY, eyeZ, centerX, centerY, centerZ, upX, upY, upZ))]
    view = matrices.look_at(values[:3], values[3:6], values[6:])
    if not any(view[0:12:4]):
        _warn("gluLookAt: the eye is at the centre, or looks along the up vector, so nothing shows")
    gl.glMultMatrixd(view)


def gluPickMatrix(x: float, y: float, delX: float, delY: float, viewport: Any = None) -> None:
    """Narrow the projection that follows to the window rectangle centred on (x, y)."""
    if delX <= 0 or delY <= 0:
        _warn(f"gluPickMatrix: a region of {delX} x {delY} is empty, and is ignored")
        return
    left, bottom, width, height = _values(viewport, gl.GL_VIEWPORT, 4)
    gl.glTranslated((width - 2 * (x - left)) / delX, (height - 2 * (y - bottom)) / delY, 0)
    gl.glScaled(width / delX, height / delY, 1)


def _values(given: Any, pname: int, count: int) -> list[float]:
    """An argument in GL's order, or else the current state."""
    if given is None:
        given = gl.glGetDoublev(pname)
    elif hasattr(given, "to_list"):  # PyGLM's, which numpy would take row by row
        given = given.to_list()
    values: list[float] = np.asarray(given, float).reshape(count).tolist()
    return values


def _model_to_clip(model: Any, proj: Any) -> list[float]:
    projection = _values(proj, gl.GL_PROJECTION_MATRIX, 16)
    return matrices.multiply(projection, _values(model, gl.GL_MODELVIEW_MATRIX, 16))


def _divided(call: str, point: matrices.Vector) -> tuple[float, float, float]:
    x, y, z, w = point
    if w == 0:
        raise GLUError(call, GLU_INVALID_VALUE, "the point maps to infinity (its w is 0)")
    return x / w, y / w, z / w


def gluProject(
    objX: float, objY: float, objZ: float, model: Any = None, proj: Any = None, view: Any = None
) -> tuple[float, float, float]:
    """Window x, y (from the bottom) and depth. Matrices and viewport default to GL's own."""
    clip = matrices.transform(_model_to_clip(model, proj), [*map(float, (objX, objY, objZ)), 1.0])
    x, y, z = (value / 2 + 0.5 for value in _divided("gluProject", clip))
    left, bottom, width, height = _values(view, gl.GL_VIEWPORT, 4)
    return left + x * width, bottom + y * height, z


def _unproject(call: str, window: matrices.Vector, model: Any, proj: Any, view: Any) -> list[float]:
    x, y, z, w = (float(np.asarray(value).item()) for value in window)  # z may be glReadPixels's
    left, bottom, width, height = _values(view, gl.GL_VIEWPORT, 4)
    matrix = _model_to_clip(model, proj)
    if not (width and height and matrices.determinant(matrix)):
        raise GLUError(call, GLU_INVALID_VALUE, "a matrix is singular, or the viewport is empty")
    clip = 2 * (x - left) / width - 1, 2 * (y - bottom) / height - 1, 2 * z - 1, w
    return matrices.transform(matrices.inverse(matrix), clip)


def gluUnProject(
    winX: float, winY: float, winZ: float, model: Any = None, proj: Any = None, view: Any = None
) -> tuple[float, float, float]:
    """The inverse of `gluProject`."""
    point = _unproject("gluUnProject", (winX, winY, winZ, 1), model, proj, view)
    return _divided("gluUnProject", point)


def gluUnProject4(
    winX: float,
    winY: float,
    winZ: float,
    clipW: float,
    model: Any = None,
    proj: Any = None,
    view: Any = None,
    near: float = 0.0,
    far: float = 1.0,
) -> tuple[float, ...]:
    """Like `gluUnProject`, for any depth range, and with the result's w left in."""
    window = winX, winY, (winZ - near) / (far - near), clipW
    return tuple(_unproject("gluUnProject4", window, model, proj, view))
