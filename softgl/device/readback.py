"""Running a copy, and a copy out of an image that is prepared once and run every frame."""

from __future__ import annotations

import ctypes

import numpy as np

from softgl.device import transfers
from softgl.device.commands import CommandBuffer, Operation
from softgl.device.memory import Image
from softgl.device.targets import Attachment
from softgl.jit.transfers import TRANSFER
from softgl.units.formats import Format


def run_copy(commands: CommandBuffer, operation: Operation | None) -> None:
    """Finish a `transfers.copy`. One that reads the tiles being drawn finds them still in cache."""
    if operation is None:
        return
    source, *written = operation.images
    targets, (_, _, right, top) = commands.targets, operation.area
    if (
        targets
        and source in targets.images
        and right <= targets.layout.width
        and top <= targets.layout.height
        and not (written and commands.uses(*written))
    ):
        commands.append(operation)
        commands.flush()
    else:
        commands.run(operation)


class Readback:
    """Copies an area that lies inside the source to `size` bytes of packed rows, wherever asked."""

    __slots__ = ("_destination", "_operation", "_start", "size")

    def __init__(
        self, source: Attachment, area: transfers.Area, format: Format, **options: bool
    ) -> None:
        """The options are those of `transfers.copy`."""
        width, height = area[2] - area[0], area[3] - area[1]
        self.size = width * height * format.size
        stand_in = Image.over(np.empty(self.size, np.uint8), format, width, height)
        operation = transfers.copy(source, area, Attachment(stand_in), (0, 0), **options)
        if operation is None or operation.area != area:
            raise ValueError(f"the area {area} is empty, or not inside the source")
        self._operation = operation._replace(images=(source.image,))
        assert TRANSFER.fields
        field = operation.arguments + TRANSFER.fields["destination"][1]
        self._destination = ctypes.c_int64.from_address(field)
        self._start = self._destination.value - stand_in.address

    def run(self, commands: CommandBuffer, address: int) -> None:
        self._destination.value = address + self._start
        run_copy(commands, self._operation)
