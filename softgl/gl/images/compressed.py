"""glCompressedTexImage and its relatives. The formats are RGTC's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl.arrays import Array, Bytes, as_bytes, as_offset, writable_bytes
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidEnum, InvalidOperation, InvalidValue, bad_enum, enum_name
from softgl.gl.images import levels, rgtc
from softgl.gl.images.client_pixels import Captured
from softgl.gl.images.formats import InternalFormat, internal_formats
from softgl.gl.images.levels import IMAGE_TARGETS
from softgl.gl.images.mipmaps import after_change
from softgl.gl.images.pixel_buffers import pack_buffer_bytes, unpack_buffer_bytes
from softgl.gl.images.pixel_store import Size, in_3d
from softgl.gl.images.storage import Storage

if TYPE_CHECKING:
    from softgl.gl.context import Context


def check_whole_blocks(storage: Storage, offset: Size, size: Size) -> None:
    """Part of a compressed image starts on a block, and ends on one or at the image's edge."""
    if not storage.format.compressed:
        return
    for axis, start, length, whole in zip("xy", offset, size, storage.size, strict=False):
        if start % rgtc.BLOCK or (length % rgtc.BLOCK and start + length != whole):
            raise InvalidOperation(
                f"{axis} runs from {start} to {start + length}, but a compressed image changes "
                f"in whole blocks of {rgtc.BLOCK} x {rgtc.BLOCK}"
            )


def _compressed_format(enum: int, dimensions: int) -> InternalFormat:
    choices = {key: each for key, each in internal_formats().items() if each.compressed}
    if enum not in choices:
        raise bad_enum("compressed format", enum, choices)
    if dimensions == 1:
        raise InvalidEnum(f"{enum_name(enum)} has blocks of 4 x 4: there is no 1D compression")
    return choices[enum]


def _given_bytes(ctx: Context, *given: Any) -> Bytes | None:
    """From C's `imageSize, data`, or PyOpenGL's `data` alone. None is a null pointer."""
    if len(given) not in (1, 2):
        raise TypeError("the last arguments are the data, or else its size and the data")
    data, size = given[-1], given[0] if len(given) == 2 else None
    if isinstance(data, Captured):
        return data.texels
    if size is not None and size < 0:
        raise InvalidValue(f"imageSize is {size}, and cannot be negative")
    stored = unpack_buffer_bytes(ctx, data, size or 0, np.uint8)
    if stored is not None:
        return stored
    return None if as_offset(data) == 0 else as_bytes(data, size)


def capture_blocks(ctx: Context, *given: Any) -> Captured:
    data = _given_bytes(ctx, *given)
    return Captured(None if data is None else data.copy())


def _as_blocks(data: Bytes, internal: InternalFormat, size: Size) -> Bytes:
    shape = rgtc.blocks_shape(in_3d(size), internal.channel_count)
    needed = int(np.prod(shape))
    if len(data) != needed:
        raise InvalidValue(
            f"{' x '.join(map(str, size))} texels of {enum_name(internal.enum)} take {needed} "
            f"bytes, not {len(data)}"
        )
    return data.reshape(shape)


def _define(
    ctx: Context, target: int, number: int, enum: int, size: Size, border: int, given: Any
) -> None:
    level = levels.select(ctx, target, number, levels.with_proxies(IMAGE_TARGETS[len(size)]))
    internal = levels.texture_format(level.texture.target, _compressed_format(enum, len(size)).enum)
    levels.checked_border(internal, border)
    size = levels.checked_size(level, size)
    if level.is_proxy:
        levels.try_proxy(ctx, target, level, Storage(internal, in_3d(size)))
        return
    levels.check_mutable(level.texture)
    data = _given_bytes(ctx, *given)
    blocks = None if data is None else _as_blocks(data, internal, size)
    storage = levels.storage_for(ctx, level.texture, level.number, internal, size)
    if blocks is not None:
        storage.write_blocks(ctx, (0, 0, level.face), blocks)
    level.texture.define(ctx, level.face, level.number, storage)
    after_change(ctx, level)


def _replace(
    ctx: Context, target: int, number: int, offset: Size, size: Size, enum: int, given: Any
) -> None:
    level = levels.select(ctx, target, number, IMAGE_TARGETS[len(size)])
    internal, offset = _compressed_format(enum, len(size)), levels.whole_numbers(offset)
    storage, place = level.defined(), level.place(offset, size)
    if storage.format.enum != enum:
        raise InvalidOperation(
            f"{level} is {enum_name(storage.format.enum)}, not {enum_name(enum)}"
        )
    check_whole_blocks(storage, offset, size)
    data = _given_bytes(ctx, *given)
    blocks = _as_blocks(np.empty(0, np.uint8) if data is None else data, internal, size)
    storage.write_blocks(ctx, place, blocks)
    after_change(ctx, level)


# fmt: off
@entry_point
def glCompressedTexImage1D(
    ctx: Context, target: int, level: int, internalformat: int, width: int, border: int, *data: Any
) -> None:
    _define(ctx, target, level, internalformat, (width,), border, data)


@entry_point
def glCompressedTexImage2D(
    ctx: Context, target: int, level: int, internalformat: int,
    width: int, height: int, border: int, *data: Any,
) -> None:
    """Ends in `imageSize, data` as in C, or in `data` alone as in PyOpenGL."""
    _define(ctx, target, level, internalformat, (width, height), border, data)


@entry_point
def glCompressedTexImage3D(
    ctx: Context, target: int, level: int, internalformat: int,
    width: int, height: int, depth: int, border: int, *data: Any,
) -> None:
    _define(ctx, target, level, internalformat, (width, height, depth), border, data)


@entry_point
def glCompressedTexSubImage1D(
    ctx: Context, target: int, level: int, xoffset: int, width: int, format: int, *data: Any
) -> None:
    _replace(ctx, target, level, (xoffset,), (width,), format, data)


@entry_point
def glCompressedTexSubImage2D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int,
    width: int, height: int, format: int, *data: Any,
) -> None:
    _replace(ctx, target, level, (xoffset, yoffset), (width, height), format, data)


@entry_point
def glCompressedTexSubImage3D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int, zoffset: int,
    width: int, height: int, depth: int, format: int, *data: Any,
) -> None:
    _replace(ctx, target, level, (xoffset, yoffset, zoffset), (width, height, depth), format, data)
# fmt: on


@entry_point
def glGetCompressedTexImage(ctx: Context, target: int, level: int, img: Array = None) -> Any:
    """Returns the blocks as an array of bytes, unless there is an array or buffer to fill."""
    blocks = levels.select(ctx, target, level, levels.DIMENSIONS).compressed_blocks().reshape(-1)
    stored = pack_buffer_bytes(ctx, img, blocks.nbytes, np.uint8)
    if stored is None and img is None:
        return blocks.copy()
    (writable_bytes(img, blocks.nbytes) if stored is None else stored)[:] = blocks
    return img
