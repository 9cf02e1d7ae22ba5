"""Running a copy, and a copy out of an image that is prepared once and run every frame."""

from __future__ import annotations

import struct

import numpy as np

from softgl.device import transfers
from softgl.device.commands import SMALL_OPERATION, CommandBuffer
from softgl.device.memory import BYTES_START, Image
from softgl.device.targets import Attachment
from softgl.device.transfers import Operation
from softgl.units.formats import Format

_DESTINATION = struct.Struct("3q")  # a TRANSFER's first fields: origin, texel, row


def run_copy(commands: CommandBuffer, operation: Operation | None) -> None:
    """Finish a `transfers.copy`. One that reads the tiles being drawn finds them still in cache."""
    if operation is None:
        return
    source, *written = operation.images
    targets, (_, _, right, top) = commands.targets, operation.area
    if (
        source in targets.images
        and commands.uses(source)
        and right <= targets.layout.width
        and top <= targets.layout.height
        and not (written and commands.uses(*written))
    ):
        try:
            commands.append_and_flush(operation)
        finally:
            for image in written:
                image.note_change()
    else:
        commands.run(operation)


def submit_copy(commands: CommandBuffer, operation: Operation | None) -> None:
    """The same, between the device's own images. A small one is not waited for."""
    if operation:
        x0, y0, x1, y1 = operation.area
        if (x1 - x0) * (y1 - y0) > SMALL_OPERATION:
            run_copy(commands, operation)
        else:
            commands.submit(operation)


class Readback:
    """Copies any area that lies inside the source to packed rows, wherever asked."""

    __slots__ = ("_flip", "_operation", "_texel")

    def __init__(
        self, source: Attachment, format: Format, flip: bool = False, **options: bool
    ) -> None:
        """The options are those of `transfers.copy`."""
        stand_in = Attachment(Image.over(np.empty(format.size, np.uint8), format, 1))
        self._operation = transfers.copy(source, (0, 0, 1, 1), stand_in, (0, 0), flip, **options)
        self._flip, self._texel = flip, format.size

    def run(self, commands: CommandBuffer, area: transfers.Area, address: int) -> None:
        assert self._operation
        routine, _, _, images, record, recipe = self._operation
        left, bottom, right, top = area
        first, row = bottom, (right - left) * self._texel
        if self._flip:
            first, row = top - 1, -row
        origin = address - first * row - left * self._texel
        record = _DESTINATION.pack(origin, self._texel, row) + record[_DESTINATION.size :]
        arguments = id(record) + BYTES_START
        recipe = *recipe[:2], area, *recipe[3:]
        run_copy(commands, Operation(routine, arguments, area, images[:1], record, recipe))
