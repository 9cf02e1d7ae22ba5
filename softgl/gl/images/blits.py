"""glBlitFramebuffer."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING

from softgl import device
from softgl.device import transfers
from softgl.device.readback import run_copy
from softgl.device.transfers import Area
from softgl.gl import enums as gl
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, check_enum, enum_name
from softgl.gl.images.clears import drawable_area
from softgl.gl.images.formats import Aspect, InternalFormat
from softgl.gl.images.parameters import MAG_FILTERS
from softgl.gl.images.storage import Surface
from softgl.units.sampling import Filter

if TYPE_CHECKING:
    from softgl.gl.context import Context

_BITS = {
    Aspect.COLOR: gl.GL_COLOR_BUFFER_BIT,
    Aspect.DEPTH: gl.GL_DEPTH_BUFFER_BIT,
    Aspect.STENCIL: gl.GL_STENCIL_BUFFER_BIT,
}


def _extent(box: Area) -> tuple[int, int]:
    return abs(box[2] - box[0]), abs(box[3] - box[1])


def _check_formats(
    aspect: Aspect, old: InternalFormat, new: InternalFormat, filter: Filter
) -> None:
    if aspect is Aspect.DEPTH:
        alike = old.depth_bits == new.depth_bits
    else:
        same_type = old.aspect_type(aspect) == new.aspect_type(aspect)
        alike = same_type or not (old.is_integer or new.is_integer)
    if not alike:
        raise InvalidOperation(
            f"{aspect.value} cannot be blitted from {enum_name(old.enum)} to {enum_name(new.enum)}"
        )
    if old.is_integer and filter is Filter.LINEAR:
        raise InvalidOperation(f"{enum_name(old.enum)} holds integers, which need GL_NEAREST")


def _pairs(ctx: Context, mask: int, filter: Filter) -> list[tuple[Aspect, Surface, Surface]]:
    """Each source with its destination. A buffer that either framebuffer lacks is left out."""
    read, draw = ctx.framebuffers.read, ctx.framebuffers.draw
    pairs = []
    for aspect, bit in _BITS.items():
        source = read.source(aspect) if mask & bit else None
        for point in draw.points(aspect) if source else ():
            if source and (destination := draw.images().at(point)):
                _check_formats(aspect, source.storage.format, destination.storage.format, filter)
                pairs.append((aspect, source, destination))
    return pairs


def _private_copy(
    ctx: Context, source: device.Attachment, size: tuple[int, int], samples: int, average: bool
) -> device.Attachment:
    copy = device.Attachment(device.Image(source.format or source.image.format, *size, 1, samples))
    run_copy(ctx.commands, transfers.copy(source, (0, 0, *size), copy, average=average))
    return copy


def _blit(
    ctx: Context,
    aspect: Aspect,
    surface: Surface,
    old: Area,
    to: Surface,
    new: Area,
    filter: Filter,
) -> None:
    source, destination = surface.view(aspect, ctx.color.srgb), to.view(aspect, ctx.color.srgb)
    clip, average = drawable_area(ctx), aspect is Aspect.COLOR
    is_copy = old[2] - old[0] == new[2] - new[0] and _extent(old) == _extent(new)
    samples = source.image.samples if is_copy else 1  # only one sample can be resampled
    if source.image is destination.image or source.image.samples > samples:
        source = _private_copy(ctx, source, surface.size, samples, average)
    if not is_copy:
        if operation := transfers.blit(source, old, destination, new, clip, filter):
            ctx.commands.run(operation)
        return
    (x0, x1), (y0, y1) = sorted(new[0::2]), sorted(new[1::2])
    x0, y0, x1, y1 = max(x0, clip[0]), max(y0, clip[1]), min(x1, clip[2]), min(y1, clip[3])
    flip, right = old[3] - old[1] != new[3] - new[1], old[0] - new[0]
    bottom = old[1] + (new[1] - y1 if flip else y0 - new[1])
    area = x0 + right, bottom, x1 + right, bottom + y1 - y0
    operation = transfers.copy(source, area, destination, (x0, y0), flip, average=average)
    run_copy(ctx.commands, operation)


# fmt: off
@entry_point
def glBlitFramebuffer(
    ctx: Context, srcX0: int, srcY0: int, srcX1: int, srcY1: int,
    dstX0: int, dstY0: int, dstX1: int, dstY1: int, mask: int, filter: int,
) -> None:
    # fmt: on
    old = index(srcX0), index(srcY0), index(srcX1), index(srcY1)
    new = index(dstX0), index(dstY0), index(dstX1), index(dstY1)
    if mask & ~sum(_BITS.values()):
        raise InvalidValue(f"mask {mask:#x} has bits other than the colour, depth and stencil ones")
    chosen = MAG_FILTERS[check_enum("filter", filter, MAG_FILTERS)]
    if chosen is Filter.LINEAR and mask & ~gl.GL_COLOR_BUFFER_BIT:
        raise InvalidOperation("depth and stencil can only be blitted with GL_NEAREST")
    read, draw = ctx.framebuffers.read.images(), ctx.framebuffers.draw.images()
    if (read.samples or draw.samples) and _extent(old) != _extent(new):
        raise InvalidOperation(
            "a multisampled blit cannot scale {} x {} to {} x {}; resolve at the same size "
            "first".format(*_extent(old), *_extent(new))
        )
    pairs = _pairs(ctx, mask, chosen)
    if not ctx.queries.condition_failed:
        for aspect, source, destination in pairs:
            _blit(ctx, aspect, source, old, destination, new, chosen)
