"""Textures that get their storage without pixels: immutable, multisample and buffer textures."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, check_enum, enum_name
from softgl.gl.images import levels
from softgl.gl.images.formats import Aspect, InternalFormat, internal_formats, is_sized
from softgl.gl.images.pixel_store import Size, in_3d
from softgl.gl.images.renderbuffers import renderable_format, sample_count
from softgl.gl.images.storage import Storage
from softgl.gl.images.textures import CUBE_FACES
from softgl.units.formats import Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context


def _fix_storage(ctx: Context, target: int, count: int, enum: int, size: Size) -> None:
    whole_targets = dict.fromkeys(map(levels.texture_target, levels.IMAGE_TARGETS[len(size)]))
    check_enum("target for this call", target, levels.with_proxies(whole_targets))
    first_image = CUBE_FACES[0] if target == gl.GL_TEXTURE_CUBE_MAP else target
    level = levels.select(ctx, first_image, 0, (first_image,))
    texture = level.texture
    if enum not in internal_formats() or not is_sized(internal_formats()[enum]):
        raise bad_enum("sized internal format, such as GL_RGBA8", enum)
    internal, size = levels.texture_format(texture.target, enum), levels.checked_size(level, size)
    if count < 1 or not all(size):
        raise InvalidValue(f"levels and each size must be at least 1, not {count} and {size}")
    most = max(size[: texture.shape.shrinking], default=1).bit_length()
    if count > most:
        raise InvalidOperation(f"levels is {count}, but this target and size allow {most}")
    base = Storage(internal, (*size, 6) if level.is_face else in_3d(size))
    chain = [Storage(internal, texture.level_size(base, step)) for step in range(count)]
    if level.is_proxy:
        for number, storage in enumerate(chain):
            levels.try_proxy(ctx, target, level._replace(number=number), storage)
        return
    if not texture.name:
        raise InvalidOperation(f"no texture is bound to {enum_name(target)}")
    levels.check_mutable(texture)
    allocated = dict(enumerate(storage.allocate(ctx) for storage in chain))
    texture.faces = [allocated.copy() for _ in texture.faces]
    texture.immutable_levels = count
    texture.changed(ctx)
    texture.storage_changed(ctx)


def _define_multisample(
    ctx: Context, allowed: int, target: int, samples: int, enum: int, size: Size, fixed: bool
) -> None:
    level = levels.select(ctx, target, 0, levels.with_proxies((allowed,)))
    internal, size = renderable_format(enum), levels.checked_size(level, size)
    if samples < 1:
        raise InvalidValue(f"samples is {samples}; a multisample texture needs at least 1")
    storage = Storage(internal, in_3d(size), sample_count(samples), bool(fixed))
    if level.is_proxy:
        levels.try_proxy(ctx, target, level, storage)
    else:
        level.texture.define(ctx, 0, 0, storage.allocate(ctx))


# fmt: off
@entry_point
def glTexStorage1D(ctx: Context, target: int, levels: int, internalformat: int, width: int) -> None:
    _fix_storage(ctx, target, levels, internalformat, (width,))


@entry_point
def glTexStorage2D(
    ctx: Context, target: int, levels: int, internalformat: int, width: int, height: int
) -> None:
    _fix_storage(ctx, target, levels, internalformat, (width, height))


@entry_point
def glTexStorage3D(
    ctx: Context, target: int, levels: int, internalformat: int, width: int, height: int, depth: int
) -> None:
    _fix_storage(ctx, target, levels, internalformat, (width, height, depth))


@entry_point
def glTexImage2DMultisample(
    ctx: Context, target: int, samples: int, internalformat: int,
    width: int, height: int, fixedsamplelocations: bool,
) -> None:
    allowed, size = gl.GL_TEXTURE_2D_MULTISAMPLE, (width, height)
    _define_multisample(ctx, allowed, target, samples, internalformat, size, fixedsamplelocations)


@entry_point
def glTexImage3DMultisample(
    ctx: Context, target: int, samples: int, internalformat: int,
    width: int, height: int, depth: int, fixedsamplelocations: bool,
) -> None:
    allowed, size = gl.GL_TEXTURE_2D_MULTISAMPLE_ARRAY, (width, height, depth)
    _define_multisample(ctx, allowed, target, samples, internalformat, size, fixedsamplelocations)
# fmt: on


def _suits_buffers(internal: InternalFormat) -> bool:
    """Whether its name says exactly how a texel lies in memory, in 1, 2 or 4 like components."""
    stored = internal.parts.get(Aspect.COLOR)
    if stored is None or internal.base == gl.GL_RGB or stored.kind in (Kind.SNORM, Kind.SRGB):
        return False
    widths = set(map(int, re.findall(r"\d+", enum_name(internal.enum))))
    return widths == set(stored.bits) - {0} and widths in ({8}, {16}, {32})


@entry_point
def glTexBuffer(ctx: Context, target: int, internalformat: int, buffer: int) -> None:
    texture = ctx.textures.current(check_enum("target", target, (gl.GL_TEXTURE_BUFFER,)))
    internal = internal_formats().get(internalformat)
    if internal is None or not _suits_buffers(internal):
        raise bad_enum("format for a buffer texture, such as GL_R32F or GL_RGBA8", internalformat)
    texture.buffer = ctx.shared.buffers.existing(buffer) if buffer else None
    texture.buffer_format = internal
    if texture.buffer:
        texture.buffer.dirties |= dirty.TEXTURES
    texture.changed(ctx)
