"""The numbers that programs turn freely from draw to draw. Each draw has a copy of them."""

from __future__ import annotations

import struct
from array import array
from math import isfinite

from softgl.device.state import Box
from softgl.jit.stubs.records import DIAL_BYTES
from softgl.raster import layout

Amounts = tuple[float, float, float, float, tuple[float, float, float, float]]
"""The point size, the line width, polygon offset's factor and units, and the blend colour."""

_pack_scissor = struct.Struct("4i").pack_into
_NO_SCISSOR = 0, 0, layout.MAX_SIZE, layout.MAX_SIZE
_DEPTH_UNIT = 2.0**-23  # twice the spacing of depths near 1, so that one unit survives rounding


class Dials:
    """`packed` is that part of a layout.Draw, and never moves."""

    __slots__ = ("amounts", "packed", "scissor")

    def __init__(
        self, scissor: Box | None = None, amounts: Amounts = (1, 1, 0, 0, (0, 0, 0, 0))
    ) -> None:
        self.packed = bytearray(DIAL_BYTES)
        self.set_scissor(scissor)
        self.set_amounts(amounts)

    def set_scissor(self, box: Box | None) -> None:
        self.scissor = box
        x, y, width, height = box or _NO_SCISSOR
        _pack_scissor(self.packed, 0, x, y, width, height)

    def set_amounts(self, amounts: Amounts) -> None:
        size, width, factor, units, color = amounts
        if size > layout.MAX_POINT_SIZE or width > layout.MAX_LINE_WIDTH:
            size, width = min(size, layout.MAX_POINT_SIZE), min(width, layout.MAX_LINE_WIDTH)
        if not isfinite(factor + units):
            factor = units = 0.0
        self.amounts = size, width, factor, units, color
        numbers = size, width, factor * layout.PIXEL, units * _DEPTH_UNIT
        self.packed[16:] = array("f", numbers + color).tobytes()
