"""The numbers that programs turn freely from draw to draw. Each draw has a copy of them."""

from __future__ import annotations

import struct
from array import array
from math import isfinite

from softgl.device.state import Box, Viewport
from softgl.jit.stubs.records import DIAL_BYTES
from softgl.raster import layout

Amounts = tuple[float, float, float, float, tuple[float, float, float, float]]
"""The point size, the line width, polygon offset's factor and units, and the blend colour."""

_pack_scissor, _pack_viewport = struct.Struct("4i").pack_into, struct.Struct("4i4f").pack_into
_VIEWPORT_AT, _AMOUNTS_AT = 16, 48
_EVERYWHERE = 0, 0, layout.MAX_SIZE, layout.MAX_SIZE
ANYWHERE = Viewport(_EVERYWHERE)
_DEPTH_UNIT = 2.0**-23  # twice the spacing of depths near 1, so that one unit survives rounding


class Dials:
    """`packed` is that part of a layout.Draw, and never moves."""

    __slots__ = ("amounts", "box", "depth_range", "packed", "scissor")

    def __init__(
        self,
        viewport: Viewport = ANYWHERE,
        depth_clamp: bool = False,
        amounts: Amounts = (1, 1, 0, 0, (0, 0, 0, 0)),
    ) -> None:
        self.packed = bytearray(DIAL_BYTES)
        self.set_viewport(viewport.box, viewport.depth_range, depth_clamp)
        self.set_scissor(viewport.scissor)
        self.set_amounts(amounts)

    def set_viewport(self, box: Box, depth_range: tuple[float, float], depth_clamp: bool) -> None:
        self.box, self.depth_range = box, depth_range
        (x, y, width, height), (near, far) = box, depth_range
        if not (0 < far <= 1 and 0 <= near <= 1):
            near, far = (min(max(0.0, depth), 1.0) for depth in depth_range)
        low, high = sorted((near, far)) if depth_clamp else (0.0, 1.0)
        scale, offset = (far - near) / 2, (far + near) / 2
        _pack_viewport(self.packed, _VIEWPORT_AT, x, y, width, height, scale, offset, low, high)

    def set_scissor(self, box: Box | None) -> None:
        self.scissor = box
        x, y, width, height = box or _EVERYWHERE
        _pack_scissor(self.packed, 0, x, y, width, height)

    def set_amounts(self, amounts: Amounts) -> None:
        size, width, factor, units, color = amounts
        if size > layout.MAX_POINT_SIZE or width > layout.MAX_LINE_WIDTH:
            size, width = min(size, layout.MAX_POINT_SIZE), min(width, layout.MAX_LINE_WIDTH)
        if not isfinite(factor + units):
            factor = units = 0.0
        self.amounts = size, width, factor, units, color
        numbers = size, width, factor * layout.PIXEL, units * _DEPTH_UNIT
        self.packed[_AMOUNTS_AT:] = array("f", numbers + color).tobytes()
