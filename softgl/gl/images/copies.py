"""glCopyTexImage and glCopyTexSubImage: from the read framebuffer into a texture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from softgl.device import transfers
from softgl.device.readback import submit_copy
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, bad_enum, enum_name
from softgl.gl.images import levels
from softgl.gl.images.client_pixels import Plane
from softgl.gl.images.compressed import check_whole_blocks
from softgl.gl.images.formats import Aspect, InternalFormat, internal_formats
from softgl.gl.images.levels import IMAGE_TARGETS
from softgl.gl.images.mipmaps import after_change
from softgl.gl.images.pixel_store import Size, in_3d
from softgl.gl.images.read_pixels import read_area, read_source, transferred
from softgl.gl.images.storage import Storage, Surface

if TYPE_CHECKING:
    from softgl.gl.context import Context


def _sources(ctx: Context, internal: InternalFormat) -> dict[Aspect, Surface]:
    sources = {aspect: read_source(ctx, aspect) for aspect in internal.parts}
    read = next(iter(sources.values())).storage.format
    same_type = read.aspect_type(Aspect.COLOR) == internal.aspect_type(Aspect.COLOR)
    if (read.is_integer or internal.is_integer) and not same_type:
        raise InvalidOperation(
            f"{enum_name(read.enum)} cannot be copied to {enum_name(internal.enum)}: integers go "
            "only to integers of the same signedness"
        )
    return sources


def _copy(
    ctx: Context,
    sources: dict[Aspect, Surface],
    area: transfers.Area,
    storage: Storage,
    place: tuple[int, int, int],
) -> None:
    for aspect, source in sources.items():
        if ctx.pixel_transfer.active or storage.format.compressed or source.storage is storage:
            values = transferred(ctx, source, aspect, area)
            storage.write(ctx, place, {aspect: Plane.of(values[None])})
        elif all(storage.size):
            target, average = Surface(storage, place[2]).view(aspect), aspect is Aspect.COLOR
            submit_copy(
                ctx.commands,
                transfers.copy(source.view(aspect), area, target, place[:2], average=average),
            )


def _define(
    ctx: Context, target: int, number: int, enum: int, x: int, y: int, size: Size, border: int
) -> None:
    level = levels.select(ctx, target, number, IMAGE_TARGETS[len(size)])
    if enum not in internal_formats() or enum <= 4:
        raise bad_enum("internal format", enum)
    internal = levels.texture_format(level.texture.target, enum)
    size, border = levels.checked_size(level, size, border), levels.checked_border(internal, border)
    levels.check_mutable(level.texture)
    sources, area = _sources(ctx, internal), read_area(x, y, *in_3d(size)[:2])
    storage = levels.storage_for(ctx, level.texture, level.number, internal, size, border)
    _copy(ctx, sources, area, storage, (0, 0, level.face))
    level.texture.define(ctx, level.face, level.number, storage)
    after_change(ctx, level)


def _replace(
    ctx: Context, target: int, number: int, offset: Size, x: int, y: int, size: Size
) -> None:
    level = levels.select(ctx, target, number, IMAGE_TARGETS[len(size)])
    offset = levels.whole_numbers(offset)
    storage, place = level.defined(), level.place(offset, size)
    check_whole_blocks(storage, offset, size)
    _copy(ctx, _sources(ctx, storage.format), read_area(x, y, *in_3d(size)[:2]), storage, place)
    after_change(ctx, level)


# fmt: off
@entry_point
def glCopyTexImage1D(
    ctx: Context, target: int, level: int, internalformat: int,
    x: int, y: int, width: int, border: int,
) -> None:
    _define(ctx, target, level, internalformat, x, y, (width,), border)


@entry_point
def glCopyTexImage2D(
    ctx: Context, target: int, level: int, internalformat: int,
    x: int, y: int, width: int, height: int, border: int,
) -> None:
    _define(ctx, target, level, internalformat, x, y, (width, height), border)


@entry_point
def glCopyTexSubImage1D(
    ctx: Context, target: int, level: int, xoffset: int, x: int, y: int, width: int
) -> None:
    _replace(ctx, target, level, (xoffset,), x, y, (width,))


@entry_point
def glCopyTexSubImage2D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int,
    x: int, y: int, width: int, height: int,
) -> None:
    _replace(ctx, target, level, (xoffset, yoffset), x, y, (width, height))


@entry_point
def glCopyTexSubImage3D(
    ctx: Context, target: int, level: int, xoffset: int, yoffset: int, zoffset: int,
    x: int, y: int, width: int, height: int,
) -> None:
    _replace(ctx, target, level, (xoffset, yoffset, zoffset), x, y, (width, height, 1))
# fmt: on
