"""Pixels on their way out to the caller's memory or a pixel pack buffer."""

from __future__ import annotations

import ctypes
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device import transfers
from softgl.device.memory import address_of
from softgl.device.readback import Readback, run_copy
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes, as_numpy, as_offset, is_pointer, writable_bytes
from softgl.gl.errors import InvalidOperation
from softgl.gl.images.client_pixels import (
    BITMAP,
    Plane,
    alignment_hint,
    bit_order,
    describe,
    strided,
    swapped,
)
from softgl.gl.images.formats import ClientFormat
from softgl.gl.images.pixel_buffers import pack_buffer_bytes
from softgl.gl.images.pixel_store import TIGHT, Layout, Size, StoreModes
from softgl.units.formats import Format

if TYPE_CHECKING:
    from softgl.gl.context import Context

# Python lets the maker of a bytes object fill it, which saves copying every picture that is read.
_new_bytes = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)
_contents = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(
    ("PyBytes_AsString", ctypes.pythonapi)
)
_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_WRITABLE = 0x200  # PyBUF_WRITE
_UNPADDED = StoreModes(), TIGHT  # PyOpenGL never pads the rows of a read


def new_pixels(client: ClientFormat, size: Size, output_type: Any) -> tuple[Any, int]:
    """Unset pixels and their address, in the form that PyOpenGL returns.

    They are packed, shaped width first though they lie row by row, and `bytes` if they can be.
    """
    if client.type == gl.GL_UNSIGNED_BYTE and output_type is bytes:
        result = _new_bytes(None, math.prod(size) * client.count)
        return result, _contents(result)
    result = np.empty((*size, client.count) if client.count > 1 else size, client.element)
    return result, address_of(result)


def copied(elements: NDArray[Any], client: ClientFormat, output_type: Any) -> Any:
    """(rows, columns, elements) in the form of `new_pixels`."""
    if client.type == gl.GL_UNSIGNED_BYTE and output_type is bytes:
        return elements.tobytes()
    height, width, count = elements.shape
    return elements.copy().reshape((width, height, count) if count > 1 else (width, height))


def makes_pixels(ctx: Context, out: Array) -> bool:
    """Whether a read has no array or buffer to fill, and returns new pixels."""
    return out is None and ctx.buffers.bound[gl.GL_PIXEL_PACK_BUFFER] is None


def takes_packed_pixels(ctx: Context, out: Array, client: ClientFormat, size: Size) -> bool:
    """Whether the read fills all of an array, just as it would fill new pixels."""
    return (
        type(out) is np.ndarray
        and out.dtype == client.element
        and out.nbytes == size[0] * size[1] * client.size
        and out.flags.carray
        and ctx.pixel_store.pack in _UNPADDED
        and ctx.buffers.bound[gl.GL_PIXEL_PACK_BUFFER] is None
    )


class Destination:
    """Where a read goes. Fill `texels`, shaped (slices, rows, columns, bytes), then `finish`."""

    def __init__(
        self, ctx: Context, client: ClientFormat, size: Size, out: Array, output_type: Any = bytes
    ) -> None:
        self._client, self._size, self.result = client, size, out
        self._is_bitmap = client.type == gl.GL_BITMAP
        if makes_pixels(ctx, out):
            self._modes = TIGHT
            self._memory = self._new_memory(output_type)
        else:
            self._modes = ctx.pixel_store.pack
            self._memory = self._given_memory(ctx)
        self._unpacked = self._memory
        if self._is_bitmap:
            self._unpacked = np.unpackbits(self._memory, bitorder=bit_order(self._modes))
        self.texels = strided(self._unpacked, self._layout(self._modes), size, client.size)

    def _layout(self, modes: StoreModes) -> Layout:
        return modes.layout(self._size, self._client.size, 8 if self._is_bitmap else 1)

    def _bytes_needed(self, modes: StoreModes) -> int:
        end = self._layout(modes).end
        return -(-end // 8) if self._is_bitmap else end

    def _new_memory(self, output_type: Any) -> Bytes:
        needed = self._bytes_needed(TIGHT)
        size = (needed,) if self._is_bitmap else self._size
        self.result, address = new_pixels(self._client, size, output_type)
        memory = np.frombuffer(_view(address, needed, _WRITABLE), np.uint8)
        memory[:] = 0
        return memory

    def _given_memory(self, ctx: Context) -> Bytes:
        out, client, needed = self.result, self._client, self._bytes_needed(self._modes)
        stored = pack_buffer_bytes(ctx, out, needed, client.element)
        if stored is not None:
            return stored
        if is_pointer(out):
            return writable_bytes(out, needed)
        if as_offset(out) is not None:
            raise InvalidOperation(f"the array is the offset {out}, but no pack buffer is bound")
        if isinstance(out, np.ndarray | list):
            out = self.result = _converted(ctx, out, client)
        held, tight = memoryview(out).nbytes, self._bytes_needed(TIGHT)
        if held == tight and self._modes in _UNPADDED:
            self._modes, needed = TIGHT, tight
        if held < needed:
            raise InvalidOperation(
                f"{describe(self._size, client)} take {needed} bytes, but the array holds {held}"
                + alignment_hint(self._modes, "PACK", tight, held)
            )
        return writable_bytes(out, needed)

    def finish(self) -> Any:
        """What the call returns."""
        if self._is_bitmap:
            self._memory[:] = np.packbits(self._unpacked & 1, bitorder=bit_order(self._modes))
        elif self._modes.swap_bytes:
            self.texels[:] = swapped(self.texels, self._client)
        return self.result


def _converted(ctx: Context, out: Array, client: ClientFormat) -> NDArray[Any]:
    """The array itself if it suits; or else, as in PyOpenGL, a copy that does."""
    mixed = client.type == gl.GL_FLOAT_32_UNSIGNED_INT_24_8_REV
    if (
        isinstance(out, np.ndarray)
        and out.flags.c_contiguous
        and (mixed or out.dtype == client.element)
    ):
        return out
    ctx.warn_once(
        f"the array to fill is not a C-contiguous {client.element} one, so it is left as it was: "
        "the pixels are in the array that the call returns"
    )
    return as_numpy(out, client.element)


def download(ctx: Context, readback: Readback, area: transfers.Area, texels: Bytes) -> None:
    """Fill (rows, columns, bytes), which may have gaps between the rows."""
    if texels.flags.c_contiguous:
        readback.run(ctx.commands, area, address_of(texels))
    else:
        packed = np.empty(texels.shape, np.uint8)
        readback.run(ctx.commands, area, address_of(packed))
        texels[:] = packed


def image_over(values: NDArray[Any]) -> device.Attachment:
    texels, format = Plane.of(values)
    return device.Attachment(device.Image.over(texels, format, values.shape[1], values.shape[0]))


def pack(
    ctx: Context,
    aspects: list[device.Attachment],
    area: transfers.Area,
    client: ClientFormat,
    texels: Bytes,
) -> None:
    """Fill (rows, columns, bytes) from an area of each aspect's image."""
    (view, format), *others = zip(aspects, client.parts.values(), strict=True)
    download(ctx, Readback(view, format, average=False), area, texels)
    for view, format in others:
        part = np.empty(texels.shape, np.uint8)
        download(ctx, Readback(view, format, average=False), area, part)
        texels |= part


def pack_bitmap(ctx: Context, bits: NDArray[np.bool_], out: Array) -> Any:
    """Deliver (rows, columns) bits under the pack modes."""
    destination = Destination(ctx, BITMAP, bits.shape[::-1], out)
    destination.texels[0, :, :, 0] = bits
    return destination.finish()


def read_texels(
    ctx: Context, source: device.Attachment, area: transfers.Area, format: Format, average: bool
) -> Bytes:
    """An area as (rows, columns, bytes) in a format, with zeros outside the source."""
    x0, y0, x1, y1 = area
    texels = np.zeros((y1 - y0, x1 - x0, format.size), np.uint8)
    image = device.Attachment(device.Image.over(texels, format, x1 - x0, y1 - y0))
    run_copy(ctx.commands, transfers.copy(source, area, image, average=average))
    return texels
