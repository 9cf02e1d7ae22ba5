"""Pixels on their way out to the caller's memory or a pixel pack buffer."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device import transfers
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes, as_numpy, as_offset, is_pointer, writable_bytes
from softgl.gl.errors import InvalidOperation
from softgl.gl.images import client_pixels
from softgl.gl.images.formats import ClientFormat
from softgl.gl.images.pixel_buffers import pack_buffer_bytes
from softgl.gl.images.pixel_store import TIGHT, Size
from softgl.gl.images.storage import run_now
from softgl.units import codec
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


class Destination:
    """Where a read goes. Fill `texels`, shaped (slices, rows, columns, bytes), then `finish`.

    With no array and no pack buffer it makes one as PyOpenGL does: tightly packed, shaped width
    first though it lies row by row, and as `bytes` if the type is GL_UNSIGNED_BYTE.
    """

    def __init__(
        self, ctx: Context, client: ClientFormat, size: Size, out: Array, output_type: Any = bytes
    ) -> None:
        self.client, self._size, self.result = client, size, out
        self.is_new = out is None and ctx.buffers.bound[gl.GL_PIXEL_PACK_BUFFER] is None
        self._modes = TIGHT if self.is_new else ctx.pixel_store.pack
        self._is_bitmap = client.type == gl.GL_BITMAP
        self.layout = self._modes.layout(size, client.size, 8 if self._is_bitmap else 1)
        if self.is_new:
            memory = self._new_memory(output_type)
        else:
            memory = self._given_memory(
                ctx, -(-self.layout.end // 8) if self._is_bitmap else self.layout.end
            )
        self._packed = memory
        if self._is_bitmap:
            memory = np.unpackbits(memory, bitorder=client_pixels.bit_order(self._modes))
        self.memory = memory

    @property
    def texels(self) -> Bytes:
        return client_pixels.strided(self.memory, self.layout, self._size, self.client.size)

    def image(self, format: Format) -> device.Image:
        start, row, plane, _ = self.layout
        return device.Image.over(self.memory[start:], format, *(*self._size, 1, 1)[:3], row, plane)

    def _new_memory(self, output_type: Any) -> Bytes:
        client, end = self.client, self.layout.end
        if self._is_bitmap:
            self.result = np.zeros(-(-end // 8), np.uint8)
        elif client.type == gl.GL_UNSIGNED_BYTE and output_type is bytes:
            self.result = _new_bytes(None, end)
            return np.frombuffer(_view(_contents(self.result), end, _WRITABLE), np.uint8)
        else:
            shape = (*self._size, client.count) if client.count > 1 else self._size
            self.result = np.empty(shape, client.element)
        memory: Bytes = self.result.reshape(-1).view(np.uint8)
        return memory

    def _given_memory(self, ctx: Context, needed: int) -> Bytes:
        out, client = self.result, self.client
        stored = pack_buffer_bytes(ctx, out, needed, client.element)
        if stored is not None:
            return stored
        if is_pointer(out):
            return writable_bytes(out, needed)
        if as_offset(out) is not None:
            raise InvalidOperation(f"the array is the offset {out}, but no pack buffer is bound")
        if (
            isinstance(out, np.ndarray | list)
            and client.type != gl.GL_FLOAT_32_UNSIGNED_INT_24_8_REV
        ):
            out = as_numpy(
                out, client.element
            )  # as in PyOpenGL, the result may be a converted copy
            if not (isinstance(self.result, np.ndarray) and np.may_share_memory(out, self.result)):
                self.result = out
                ctx.warn_once(
                    f"the array to fill is not a C-contiguous {client.element} one, so it is left "
                    "as it was: the pixels are in the array that the call returns"
                )
        held = memoryview(out).nbytes
        if held < needed:
            tight = TIGHT.layout(self._size, client.size).end
            raise InvalidOperation(
                f"{client_pixels.describe(self._size, client)} take {needed} bytes, but the array "
                f"holds {held}" + client_pixels.alignment_hint(self._modes, "PACK", tight, held)
            )
        return writable_bytes(out, needed)

    def finish(self) -> Any:
        """What the call returns."""
        if self._is_bitmap:
            order = client_pixels.bit_order(self._modes)
            self._packed[:] = np.packbits(self.memory & 1, bitorder=order)
        elif self._modes.swap_bytes:
            self.texels[:] = client_pixels.swapped(self.texels, self.client)
        return self.result


def pack_bitmap(ctx: Context, bits: NDArray[np.bool_], out: Array) -> Any:
    """Deliver (rows, columns) bits under the pack modes."""
    destination = Destination(ctx, client_pixels.BITMAP, bits.shape[::-1], out)
    destination.texels[0, :, :, 0] = bits
    return destination.finish()


def read_values(
    ctx: Context, source: device.Attachment, area: transfers.Area, average: bool = True
) -> NDArray[Any]:
    """An area as (rows, columns, 4) numbers of 32 bits, with zeros outside the source."""
    x0, y0, x1, y1 = area
    values = np.zeros((y1 - y0, x1 - x0, 4), codec.channel_type(source.image.format))
    texels, format = client_pixels.Plane.of(values)
    image = device.Image.over(texels, format, x1 - x0, y1 - y0)
    run_now(ctx, transfers.copy(source, area, device.Attachment(image), average=average))
    return values
