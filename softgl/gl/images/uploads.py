"""glTexImage and glTexSubImage."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from softgl.device.upload import upload
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes
from softgl.gl.entry import entry_point
from softgl.gl.images import levels
from softgl.gl.images.client_pixels import capture, required, unpack_planes, unpack_texels
from softgl.gl.images.compressed import capture_blocks, check_whole_blocks
from softgl.gl.images.formats import (
    COLOR,
    ClientFormat,
    InternalFormat,
    check_compatible,
    client_format,
)
from softgl.gl.images.levels import IMAGE_TARGETS
from softgl.gl.images.mipmaps import after_change
from softgl.gl.images.patches import try_patch
from softgl.gl.images.pixel_store import Size, in_3d
from softgl.gl.images.storage import Storage

if TYPE_CHECKING:
    from softgl.gl.context import Context

_TARGETS_AND_PROXIES = {n: levels.with_proxies(targets) for n, targets in IMAGE_TARGETS.items()}


def _write(
    ctx: Context, storage: Storage, place: tuple[int, int, int], client: ClientFormat, texels: Bytes
) -> None:
    is_indirect = client.format == gl.GL_COLOR_INDEX or storage.format.compressed
    if is_indirect or COLOR not in client.parts or ctx.pixel_transfer.active:
        storage.write(ctx, place, unpack_planes(ctx, client, texels))
    elif texels.size:
        upload(ctx.commands, storage.images[COLOR], place, texels, client.parts[COLOR])


@lru_cache(1024)
def _checked(
    bound_as: int,
    number: int,
    is_proxy: bool,
    internalformat: int,
    size: Size,
    border: int,
    format: int,
    type: int,
) -> tuple[InternalFormat, Size, int]:
    """All the checks of a definition that depend only on its arguments."""
    internal = levels.texture_format(bound_as, internalformat)
    size = levels.size_for(bound_as, number, is_proxy, size, border)
    border = levels.checked_border(internal, border)
    check_compatible(format, type, internal.enum)
    return internal, size, border


def _define(
    ctx: Context,
    target: int,
    number: int,
    internalformat: int,
    size: Size,
    border: int,
    client: ClientFormat,
    pixels: Array,
) -> None:
    level = levels.select(ctx, target, number, _TARGETS_AND_PROXIES[len(size)])
    texture, face, number, own, is_proxy = level
    internal, size, border = _checked(
        texture.target, number, is_proxy, internalformat, size, border, client.format, client.type
    )
    if is_proxy:
        levels.try_proxy(ctx, target, level, Storage(internal, in_3d(size), border=border))
        return
    if texture.immutable_levels:
        levels.check_mutable(texture)
    storage = texels = None
    if pixels is not None or ctx.buffers.bound[gl.GL_PIXEL_UNPACK_BUFFER]:
        texels = unpack_texels(ctx, client, size, pixels)
    if target == gl.GL_TEXTURE_2D and not (number or border or (own and own.size[:2] == size)):
        storage = ctx.textures.spares.take(ctx, internal, (*size, 1))
        if storage and texels is None:
            storage.erase()
    storage = storage or levels.storage_for(ctx, texture, number, internal, size, border)
    if texels is not None:
        _write(ctx, storage, (0, 0, face), client, texels)
    texture.define(ctx, face, number, storage)
    after_change(ctx, level)


def _replace(
    ctx: Context,
    target: int,
    number: int,
    offset: Size,
    size: Size,
    client: ClientFormat,
    pixels: Array,
) -> None:
    level = levels.select(ctx, target, number, IMAGE_TARGETS[len(size)])
    size = levels.whole_numbers(size)
    if len(size) > 1 and try_patch(ctx, level, offset, size, client, pixels):
        after_change(ctx, level)
        return
    offset = levels.whole_numbers(offset)
    storage, place = level.defined(), level.place(offset, size)
    check_compatible(client.format, client.type, storage.format.enum)
    check_whole_blocks(storage, offset, size)
    texels = unpack_texels(ctx, client, size, pixels)
    if all(size):
        _write(ctx, storage, place, client, required(texels, size))
        after_change(ctx, level)


# fmt: off
@entry_point
def glTexImage1D(
    ctx: Context, target: int, level: int, internalformat: int, width: int,
    border: int, format: int, type: int, pixels: Array,
) -> None:
    client = client_format(format, type)
    _define(ctx, target, level, internalformat, (width,), border, client, pixels)


@entry_point
def glTexImage2D(
    ctx: Context, target: int, level: int, internalformat: int, width: int, height: int,
    border: int, format: int, type: int, pixels: Array,
) -> None:
    client = client_format(format, type)
    _define(ctx, target, level, internalformat, (width, height), border, client, pixels)


@entry_point
def glTexImage3D(
    ctx: Context, target: int, level: int, internalformat: int, width: int, height: int, depth: int,
    border: int, format: int, type: int, pixels: Array,
) -> None:
    client = client_format(format, type)
    _define(ctx, target, level, internalformat, (width, height, depth), border, client, pixels)


@entry_point
def glTexSubImage1D(
    ctx: Context, target: int, level: int, xoffset: int,
    width: int, format: int, type: int, pixels: Array,
) -> None:
    _replace(ctx, target, level, (xoffset,), (width,), client_format(format, type), pixels)


@entry_point
def glTexSubImage2D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int,
    width: int, height: int, format: int, type: int, pixels: Array,
) -> None:
    client = client_format(format, type)
    _replace(ctx, target, level, (xoffset, yoffset), (width, height), client, pixels)


@entry_point
def glTexSubImage3D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int, zoffset: int,
    width: int, height: int, depth: int, format: int, type: int, pixels: Array,
) -> None:
    offset, size = (xoffset, yoffset, zoffset), (width, height, depth)
    _replace(ctx, target, level, offset, size, client_format(format, type), pixels)
# fmt: on


def capture_arguments(ctx: Context, name: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """What a display list keeps of a gl(Compressed)Tex(Sub)Image call: a copy of its pixels."""
    dimensions = int(name[-2])
    if name.startswith("glCompressed"):
        fixed = 2 * dimensions + 3 if "Sub" in name else dimensions + 4
        return (*arguments[:fixed], capture_blocks(ctx, *arguments[fixed:]))
    first = 2 + dimensions if "Sub" in name else 3
    size = levels.whole_numbers(arguments[first : first + dimensions])
    format, type, pixels = arguments[-3:]
    return (*arguments[:-1], capture(ctx, format, type, size, pixels))
