"""Pixels on their way in from the caller's memory or a pixel unpack buffer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl.device.upload import converted
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes, as_bytes, as_offset, is_pointer, type_name
from softgl.gl.errors import InvalidValue, check_not_negative, enum_name
from softgl.gl.images.formats import Aspect, ClientFormat, client_format
from softgl.gl.images.pixel_buffers import unpack_buffer_bytes
from softgl.gl.images.pixel_store import TIGHT, Layout, Size, StoreModes, in_3d
from softgl.tuples import NamedTuple
from softgl.units import codec, formats
from softgl.units.formats import Format

if TYPE_CHECKING:
    from softgl.gl.context import Context

BITMAP = client_format(gl.GL_STENCIL_INDEX, gl.GL_BITMAP)
_BYTE = np.dtype(np.uint8)
_FORMAT_OF_VALUES = {"f": formats.RGBA32F, "i": formats.RGBA32I, "u": formats.RGBA32UI}


def widened(format: Format) -> Format:
    """The format of four 32-bit numbers that holds its values."""
    return _FORMAT_OF_VALUES[codec.channel_type(format).kind]


class Plane(NamedTuple):
    """One aspect of some pixels, as (slices, rows, columns, bytes). Rows may have gaps between."""

    texels: Bytes
    format: Format

    @staticmethod
    def of(values: NDArray[Any]) -> Plane:
        """From 32-bit numbers whose last axis is RGBA."""
        return Plane(
            np.ascontiguousarray(values).view(np.uint8), _FORMAT_OF_VALUES[values.dtype.kind]
        )

    def values(self) -> NDArray[Any]:
        kind = codec.channel_type(self.format)
        return converted(self.texels, self.format, widened(self.format)).view(kind)


class Captured(NamedTuple):
    """What a display list keeps for a `pixels` argument: the store modes no longer apply."""

    texels: Bytes | None


def strided(memory: Bytes, layout: Layout, size: Size, pixel_bytes: int) -> Bytes:
    """The (slices, rows, columns, bytes) view of an image in flat memory."""
    shape, strides = _shaped(layout, size, pixel_bytes)
    return np.ndarray(shape, _BYTE, memory if layout.end else None, layout.start, strides)


def _shaped(layout: Layout, size: Size, pixel_bytes: int) -> tuple[Size, Any]:
    shape = (*in_3d(size)[::-1], pixel_bytes)
    return shape, (layout.image, layout.row, pixel_bytes, 1) if layout.end else None


@lru_cache(1024)
def _view_of(modes: StoreModes, size: Size, pixel_bytes: int) -> tuple[Size, Any, int, int]:
    """The shape and strides of `strided`, and where in the memory it starts and ends."""
    layout = modes.layout(size, pixel_bytes)
    return *_shaped(layout, size, pixel_bytes), layout.start, layout.end


def swapped(texels: Bytes, client: ClientFormat) -> Bytes:
    return np.ascontiguousarray(texels).view(client.element).byteswap().view(np.uint8)


def describe(size: Size, client: ClientFormat) -> str:
    shape = " x ".join(map(str, size))
    return f"{shape} pixels of {enum_name(client.format)}, {enum_name(client.type)}"


def alignment_hint(modes: StoreModes, direction: str, tight_bytes: int, held: int) -> str:
    """Explains an array that would be long enough but for the padding of its rows."""
    if held < tight_bytes:
        return ""
    if modes._replace(alignment=1) != TIGHT:
        return f"; check the GL_{direction}_* modes of glPixelStorei"
    return (
        f"; GL pads each row to a multiple of {modes.alignment} bytes until you call "
        f"glPixelStorei(GL_{direction}_ALIGNMENT, 1)"
    )


def _memory(ctx: Context, client: ClientFormat, size: Size, pixels: Array, needed: int) -> Any:
    """Contiguous memory from where `pixels` points, or None for a null pointer."""
    if ctx.buffers.bound[gl.GL_PIXEL_UNPACK_BUFFER]:
        return unpack_buffer_bytes(ctx, pixels, needed, client.element)
    if type(pixels) is np.ndarray:
        if pixels.dtype is client.element and pixels.flags.c_contiguous and pixels.nbytes >= needed:
            return pixels
    elif type(pixels) is bytes and len(pixels) >= needed:
        return pixels
    offset = as_offset(pixels)
    if offset == 0:
        return None
    if is_pointer(pixels):
        return as_bytes(pixels, needed)
    if offset is not None:
        raise InvalidValue(f"pixels is the offset {offset}, but no GL_PIXEL_UNPACK_BUFFER is bound")
    memory = as_bytes(pixels, None, _element_of(ctx, client, pixels))
    if len(memory) < needed:
        tight = TIGHT.layout(size, client.size).end // (8 if client.type == gl.GL_BITMAP else 1)
        raise InvalidValue(
            f"{describe(size, client)} take {needed} bytes, but the array holds {len(memory)}"
            + alignment_hint(ctx.pixel_store.unpack, "UNPACK", tight, len(memory))
        )
    return memory


def _element_of(ctx: Context, client: ClientFormat, pixels: Array) -> np.dtype[Any] | None:
    """The type that an array's numbers are converted to, as PyOpenGL does; None keeps its bits."""
    if isinstance(pixels, np.ndarray):
        if pixels.dtype.kind == "V" or client.type == gl.GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
            return None
        if pixels.dtype.kind == "f" and client.element.kind != "f" and pixels.max(initial=0) <= 1:
            ctx.warn_once(
                f"a {pixels.dtype} array of values up to 1 is passed as {type_name(client.type)} "
                "pixels, so they are cut to whole numbers; pass GL_FLOAT as the type"
            )
    return client.element


def unpack_texels(ctx: Context, client: ClientFormat, size: Size, pixels: Array) -> Bytes | None:
    """The image as (slices, rows, columns, bytes), or None for a null pointer."""
    if isinstance(pixels, Captured):
        return pixels.texels
    modes = ctx.pixel_store.unpack
    if client.type == gl.GL_BITMAP:
        bits = modes.layout(size, 1, units_per_byte=8)
        memory = _memory(ctx, client, size, pixels, -(-bits.end // 8))
        if memory is None:
            return None
        memory = np.frombuffer(memory, _BYTE, -(-bits.end // 8))
        return strided(np.unpackbits(memory, bitorder=bit_order(modes)), bits, size, 1)
    shape, strides, start, end = _view_of(modes, size, client.element.itemsize * client.count)
    memory = _memory(ctx, client, size, pixels, end)
    if memory is None:
        return None
    texels: Bytes = np.ndarray(shape, _BYTE, memory if end else None, start, strides)
    return swapped(texels, client) if modes.swap_bytes else texels


def bit_order(modes: StoreModes) -> Any:
    return "little" if modes.lsb_first else "big"


def unpack_planes(ctx: Context, client: ClientFormat, texels: Bytes) -> dict[Aspect, Plane]:
    """Split pixels into their aspects, and apply the pixel transfer modes."""
    planes = {}
    for aspect, format in client.parts.items():
        planes[aspect] = tuple.__new__(Plane, (texels, format))
    if client.format == gl.GL_COLOR_INDEX:
        return {Aspect.COLOR: Plane.of(ctx.pixel_transfer.look_up(planes[Aspect.COLOR].values()))}
    if not ctx.pixel_transfer.active:
        return planes
    transfer = ctx.pixel_transfer.apply
    return {aspect: Plane.of(transfer(aspect, plane.values())) for aspect, plane in planes.items()}


def required(texels: Bytes | None, size: Size) -> Bytes:
    """For calls that cannot do without pixels."""
    if texels is not None:
        return texels
    if all(size):
        raise InvalidValue(
            "pixels is None, but this call needs an array (or a pixel unpack buffer)"
        )
    return np.empty((*in_3d(size)[::-1], 0), np.uint8)


def unpack_bitmap(ctx: Context, width: int, height: int, bitmap: Array) -> NDArray[np.bool_]:
    """A bit a pixel, as (rows, columns). A null pointer gives no set bits."""
    check_not_negative(width=width, height=height)
    texels = unpack_texels(ctx, BITMAP, (width, height), bitmap)
    return (
        np.zeros((height, width), np.bool_)
        if texels is None
        else texels[0, :, :, 0].astype(np.bool_)
    )


def capture(ctx: Context, format: int, type: int, size: Size, pixels: Array) -> Captured:
    """Copy the pixels of a call that a display list records."""
    check_not_negative(size=min(size))
    client = BITMAP if type == gl.GL_BITMAP else client_format(format, type)
    texels = unpack_texels(ctx, client, size, pixels)
    return Captured(None if texels is None else texels.copy())
