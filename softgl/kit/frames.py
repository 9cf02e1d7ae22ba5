"""What a loop over a window or a recording gives each time round."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from softgl.gl.context import Context
from softgl.kit.camera import Camera, Orbit


class Input(NamedTuple):
    keys: frozenset[str] = frozenset()
    pressed: frozenset[str] = frozenset()
    buttons: frozenset[str] = frozenset()
    mouse: tuple[float, float] = (0.0, 0.0)
    motion: tuple[float, float] = (0.0, 0.0)
    scroll: float = 0.0


class Frame:
    """The clock, the size and the user's input. Off screen, nobody touches anything."""

    def __init__(
        self, context: Context, orbit: Orbit, index: int, time: float, dt: float, given: Input
    ) -> None:
        #: Frames and seconds before this one, and seconds since the last one.
        self.index, self.time, self.dt = index, time, dt
        self.width: int = context.width
        self.height: int = context.height
        self.aspect = self.width / self.height
        #: Names of the keys that are down ("w", "space", "left"), and of those that just went down.
        self.keys, self.pressed = given.keys, given.pressed
        #: The mouse buttons that are down: "left", "right", "middle".
        self.buttons = given.buttons
        #: In pixels from the top left corner: the pointer, and its move since the last frame.
        self.mouse, self.motion = given.mouse, given.motion
        #: Clicks of the wheel since the last frame; positive is away from the user.
        self.scroll = given.scroll
        self._orbit = orbit
        self._followed = False

    def orbit(
        self,
        distance: float = 5,
        target: Sequence[float] = (0, 0, 0),
        yaw: float = 30,
        pitch: float = 20,
        spin: float = 0,
        fov: float = 40,
    ) -> Camera:
        """A camera that circles `target`: drag to turn, right-drag to pan, scroll to zoom.

        Angles are in degrees. It turns `spin` degrees a second until it is first dragged.
        """
        if not self._followed:
            moved = self.motion[0] / self.height, self.motion[1] / self.height
            self._orbit.follow(self.time, self.buttons, moved, self.scroll)
            self._followed = True
        return self._orbit.camera(distance, target, yaw, pitch, spin, fov, self.aspect)


def fixed_clock(context: Context, count: int, fps: float, start: float = 0) -> Iterator[Frame]:
    """`count` frames, exactly 1 / `fps` apart, however long they take to draw."""
    orbit = Orbit()
    for index in range(count):
        yield Frame(context, orbit, index, start + index / fps, 1 / fps, Input())
