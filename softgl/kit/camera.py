"""The orbit camera."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from softgl import gl
from softgl.kit import transforms
from softgl.kit.transforms import Matrix
from softgl.units.angles import sin_cos_degrees

_DEGREES_PER_HEIGHT = 220
_ZOOM_PER_CLICK = 0.9
_MOST_CLICKS = 60
# The near and far planes, as multiples of the distance to the target.
_NEAR, _FAR = 0.02, 50


class Camera(NamedTuple):
    eye: Matrix
    view: Matrix
    projection: Matrix

    @property
    def matrix(self) -> Matrix:
        """From the world to clip space."""
        return transforms.multiply(self.projection, self.view)

    def load(self) -> None:
        """Load the classic projection and model-view matrices, and leave the latter selected."""
        for mode, matrix in (gl.GL_PROJECTION, self.projection), (gl.GL_MODELVIEW, self.view):
            gl.glMatrixMode(mode)
            gl.glLoadTransposeMatrixd(matrix)


class Orbit:
    """How far the user has moved a camera from where the program puts it."""

    def __init__(self) -> None:
        self._turn = self._tilt = self._clicks = self._spun_for = 0.0
        self._dragged = False
        self._shift = np.zeros(3)
        self._pan = 0.0, 0.0

    def follow(
        self, time: float, buttons: Set[str], moved: tuple[float, float], scroll: float
    ) -> None:
        """Take one frame's input; `moved` is in heights of the window."""
        self._dragged |= bool(buttons)
        if not self._dragged:
            self._spun_for = time
        if "left" in buttons:
            self._turn -= _DEGREES_PER_HEIGHT * moved[0]
            self._tilt += _DEGREES_PER_HEIGHT * moved[1]
        elif buttons:
            self._pan = moved
        self._clicks = min(max(self._clicks + scroll, -_MOST_CLICKS), _MOST_CLICKS)

    def camera(
        self,
        distance: float,
        target: Sequence[float],
        yaw: float,
        pitch: float,
        spin: float,
        fov: float,
        aspect: float,
    ) -> Camera:
        if not distance > 0:
            raise ValueError(f"the camera's distance must be above 0, not {distance}")
        self._tilt = min(max(self._tilt, -90 - pitch), 90 - pitch)
        reach = distance * _ZOOM_PER_CLICK**self._clicks
        yaw_sine, yaw_cosine = sin_cos_degrees(yaw + spin * self._spun_for + self._turn)
        sine, cosine = sin_cos_degrees(pitch + self._tilt)
        back = np.array([yaw_sine * cosine, sine, yaw_cosine * cosine])
        up = np.array([-yaw_sine * sine, cosine, -yaw_cosine * sine])
        projection = transforms.perspective(fov, aspect, _NEAR * reach, _FAR * max(reach, distance))
        # What lies as far away as the target stays under the pointer.
        seen = 2 * reach / projection[1, 1]
        self._shift += seen * (self._pan[1] * up - self._pan[0] * np.cross(up, back))
        self._pan = 0.0, 0.0
        centre = np.add(target, self._shift)
        eye = centre + reach * back
        return Camera(eye, transforms.look_at(eye, centre, up), projection)
