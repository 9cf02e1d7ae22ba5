"""The part of a bound pixel pack or unpack buffer that a call's `pixels` argument points at."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes, as_offset
from softgl.gl.errors import InvalidOperation, enum_name

if TYPE_CHECKING:
    from softgl.gl.buffer_objects import Buffer
    from softgl.gl.context import Context


def unpack_buffer_bytes(ctx: Context, pixels: Array, size: int, element: DTypeLike) -> Bytes | None:
    """The bytes to read, or None if no buffer is bound."""
    buffer = ctx.buffers.bound[gl.GL_PIXEL_UNPACK_BUFFER]
    if buffer is None:
        return None
    span = _span(buffer, gl.GL_PIXEL_UNPACK_BUFFER, pixels, size, element)
    return buffer.read(ctx)[span]


def pack_buffer_bytes(ctx: Context, pixels: Array, size: int, element: DTypeLike) -> Bytes | None:
    """The bytes to write, or None if no buffer is bound."""
    buffer = ctx.buffers.bound[gl.GL_PIXEL_PACK_BUFFER]
    if buffer is None:
        return None
    span = _span(buffer, gl.GL_PIXEL_PACK_BUFFER, pixels, size, element)
    return buffer.write(ctx, span.start, span.stop)


def _span(buffer: Buffer, target: int, pixels: Array, size: int, element: DTypeLike) -> slice:
    offset = as_offset(pixels)
    if offset is None:
        raise InvalidOperation(
            f"buffer {buffer.name} is bound to {enum_name(target)}, so the pixels argument is a "
            "byte offset into it; to pass an array, bind buffer 0 there first"
        )
    buffer.check_unmapped()
    if offset % (unit := np.dtype(element).itemsize):
        raise InvalidOperation(f"offset {offset} is not a multiple of the type's {unit} bytes")
    if offset < 0 or (size and offset + size > buffer.size):
        raise InvalidOperation(
            f"the pixels take {size} bytes from offset {offset}, but buffer {buffer.name} "
            f"holds {buffer.size}"
        )
    return slice(offset, offset + size)
