"""From directions to the faces of a cube map, and across the edges between faces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from softgl.lanes import F32, I32, Value, clamp, fma, maximum, select


class Face(NamedTuple):
    on_x: Value
    on_y: Value
    sign: Value  # I32 lanes with only the sign bit of the major axis

    @staticmethod
    def towards(direction: Sequence[Value]) -> Face:
        x, y, z = direction
        on_z = abs(z) >= maximum(abs(x), abs(y))
        on_y = ~on_z & (abs(y) >= abs(x))
        on_x = ~(on_z | on_y)
        return Face(on_x, on_y, select(on_x, x, select(on_y, y, z)).view(I32) & 1 << 31)

    @property
    def number(self) -> Value:
        return select(self.on_x, 0, select(self.on_y, self.sign.like(2), 4)) - (self.sign >> 31)

    def _signed(self, value: Value) -> Value:
        return (value.view(I32) ^ self.sign).view(F32)

    def project(self, vector: Sequence[Value]) -> list[Value]:
        """A vector's parts along the face's s and t, and out of it."""
        x, y, z = vector
        return [
            select(self.on_x, self._signed(-z), select(self.on_y, x, self._signed(x))),
            select(self.on_y, self._signed(z), -y),
            self._signed(select(self.on_x, x, select(self.on_y, y, z))),
        ]

    def unproject(self, s: Value, t: Value, out: Value) -> list[Value]:
        return [
            select(self.on_x, self._signed(out), select(self.on_y, s, self._signed(s))),
            select(self.on_y, self._signed(out), -t),
            self._signed(select(self.on_x, -s, select(self.on_y, t, out))),
        ]

    def coordinates(self, direction: Sequence[Value]) -> list[Value]:
        s, t, out = self.project(direction)
        scale = 0.5 / out
        return [fma(s, scale, 0.5), fma(t, scale, 0.5)]

    def gradient(self, direction: Sequence[Value], change: Sequence[Value]) -> list[Value]:
        """How `coordinates` changes with the direction."""
        (*place, out), (*moves, outwards) = self.project(direction), self.project(change)
        inverse = 1.0 / out
        return [
            fma(at * inverse, -outwards, move) * (0.5 * inverse)
            for at, move in zip(place, moves, strict=True)
        ]

    def cross(self, column: Value, row: Value, extent: Value) -> list[Value]:
        """The column, row and face of a texel that may lie one step past an edge of this face."""
        # In half texels from the cube's centre every number is whole, so nothing is rounded.
        s, t = (fma(index.astype(F32), 2.0, 1.0 - extent) for index in (column, row))
        direction = self.unproject(s, t, extent)
        face = Face.towards(direction)
        indices = (0.5 * (at + extent - 1.0) for at in face.project(direction)[:2])
        return [*(clamp(i, 0.0, extent - 1.0).astype(I32, True) for i in indices), face.number]
