"""Writing the program's pixels to an image, in the image's format."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from softgl.device.commands import CommandBuffer, run_routine
from softgl.device.memory import BYTES_START, Bytes, Image, address_of
from softgl.device.transfers import Operation, new_operation, pack_sides
from softgl.jit import transfers
from softgl.jit.native import Routine
from softgl.raster.layout import MAX_SIZE
from softgl.units import codec, pixels
from softgl.units.formats import Format

# numpy converts a few small uploads in less time than a native routine takes to load. Each counts
# as some texels more, for numpy's cost to start.
_TEXELS_WORTH_A_ROUTINE, _TEXELS_TO_START = 1 << 12, 1 << 8
_MOST_RECORDED_BYTES = 1 << 16  # beyond this, copying twice costs more than waiting

Place = tuple[int, int, int]  # x, y and layer


class _Conversion:
    def __init__(self, given: Format, stored: Format, clamp: bool) -> None:
        self._formats, self._clamp = (given, stored.without_srgb()), clamp
        self.is_copy = given == self._formats[1] and not clamp
        self._texels_left = _TEXELS_WORTH_A_ROUTINE

    @cached_property
    def routine(self) -> Routine:
        if self.is_copy:
            return transfers.copy_routine()
        return transfers.convert_routine(*self._formats, 1, self._clamp)

    def _is_worth_a_routine(self, texels: Bytes) -> bool:
        if self._texels_left > 0:
            self._texels_left -= texels.size // texels.shape[3] + _TEXELS_TO_START
        return self._texels_left <= 0

    def put(self, image: Image, place: Place, texels: Bytes) -> None:
        """Now, in an image that no recorded work uses."""
        if self.is_copy:
            image.put(*place, texels)
        elif self._is_worth_a_routine(texels):
            if texels.strides[2:] != (texels.shape[3], 1):
                texels = np.ascontiguousarray(texels)
            record = _sides(image, place, texels.shape, address_of(texels), *texels.strides[:2])
            try:
                run_routine(self.routine, id(record) + BYTES_START, 0, 0, *texels.shape[2:0:-1])
            finally:
                image.note_change()
        else:
            image.put(*place, pixels.convert(texels, *self._formats, self._clamp))

    def operation(self, image: Image, place: Place, texels: Bytes) -> Operation | None:
        """The same for later, from a copy. None until that is worth loading a routine for."""
        if not self._is_worth_a_routine(texels):
            return None
        kept, (_, rows, columns, size) = texels.tobytes(), texels.shape
        start, row = id(kept) + BYTES_START, columns * size
        record = _sides(image, place, texels.shape, start, rows * row, row)
        area, arguments = (0, 0, columns, rows), id(record) + BYTES_START
        return new_operation((self.routine, arguments, area, (image,), (record, kept), ()))


def _sides(
    image: Image, place: Place, shape: tuple[int, ...], start: int, slice_bytes: int, row_bytes: int
) -> bytes:
    (x, y, layer), (slices, rows, columns, size) = place, shape
    if not (
        0 <= x < x + columns <= image.width
        and 0 <= y < y + rows <= image.height
        and 0 <= layer < layer + slices <= image.layers
    ):
        raise ValueError(f"{columns} x {rows} x {slices} texels do not fit the image there")
    texel, row, plane = image.format.size, image.row_bytes, image.plane_bytes
    return pack_sides(
        image.address + layer * plane + y * row + x * texel, texel, row, plane,
        start, size, row_bytes, slice_bytes, slices,
    )  # fmt: skip


_conversion = cache(_Conversion)


def fill_new(image: Image, texels: Bytes, given: Format) -> None:
    """As `upload`, for the whole of an image that no recorded work can have used."""
    _conversion(given, image.format, False).put(image, (0, 0, 0), texels)


def converted(texels: Bytes, given: Format, wanted: Format) -> Bytes:
    """(slices, rows, columns, bytes), or the last three, as a new array in another format."""
    result = np.empty((*texels.shape[:-1], wanted.size), np.uint8)
    if texels.ndim == 3:
        texels = texels[None]
    slices, rows, columns, _ = texels.shape
    if not result.size or max(rows, columns) > MAX_SIZE:
        return pixels.convert(texels, given, wanted).reshape(result.shape)
    image = Image.over(result, wanted, columns, rows, slices)
    fill_new(image, texels, given)
    return result


def byte_mover(given: Format, stored: Format) -> Routine | None:
    """The conversion's routine, if it does no arithmetic, and so needs no float mode."""
    conversion = _conversion(given, stored, False)
    moves = conversion.is_copy or codec.byte_moves(given, stored.without_srgb(), False)
    return conversion.routine if moves else None


def upload(
    commands: CommandBuffer,
    image: Image,
    place: Place,
    texels: Bytes,
    given: Format,
    clamp: bool = False,
) -> None:
    """Convert (slices, rows, columns, bytes) into a box of an image, after the work that uses it.

    sRGB values are taken as they are, and `clamp` limits floats to 0..1.
    """
    conversion = _conversion(given, image.format, clamp)
    if commands.uses(image):
        may_follow = texels.size <= _MOST_RECORDED_BYTES and not commands.is_observed
        if may_follow and (operation := conversion.operation(image, place, texels)):
            commands.append_pass(operation)
            commands.retain(texels.size)
            return
        commands.flush()
    conversion.put(image, place, texels)
