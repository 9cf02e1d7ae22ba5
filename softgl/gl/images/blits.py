"""glBlitFramebuffer."""

from __future__ import annotations

from functools import cache, cached_property
from operator import index
from typing import TYPE_CHECKING

from softgl import device
from softgl.device.readback import submit_copy
from softgl.device.transfers import Area, Blitting, Copying
from softgl.gl import enums as gl
from softgl.gl.caches import remember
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


class _Pair:
    """A source with its destination. It is kept for as long as both are attached."""

    def __init__(
        self, aspect: Aspect, source: Surface, destination: Surface, srgb: bool, filter: Filter
    ) -> None:
        _check_formats(aspect, source.storage.format, destination.storage.format, filter)
        self._source, self._destination = source.view(aspect, srgb), destination.view(aspect, srgb)
        self._size, self._filter, self._average = source.size, filter, aspect is Aspect.COLOR
        self._overlaps = self._source.image is self._destination.image

    @cached_property
    def _copying(self) -> Copying:
        return Copying(self._source, self._destination, average=self._average)

    @cached_property
    def _blitting(self) -> Blitting:
        return Blitting(self._source, self._destination, self._filter)

    def _private_copy(self, ctx: Context, samples: int) -> device.Attachment:
        source, size = self._source, self._size
        image = device.Image(source.format or source.image.format, *size, 1, samples)
        copying = Copying(source, copy := device.Attachment(image), average=self._average)
        submit_copy(ctx.commands, copying.operation((0, 0, *size)))
        ctx.commands.retain(image.memory.size)
        return copy

    def stretch(self, ctx: Context, old: Area, new: Area, clip: Area) -> None:
        if self._overlaps or self._source.image.samples > 1:  # only one sample can be resampled
            blitting = Blitting(self._private_copy(ctx, 1), self._destination, self._filter)
        else:
            blitting = self._blitting
        if operation := blitting.operation(old, new, clip):
            ctx.commands.submit(operation)

    def copy(self, ctx: Context, old: Area, new: Area, clip: Area) -> None:
        """The boxes are of one size, and one may be upside down."""
        if self._overlaps:
            source = self._private_copy(ctx, self._source.image.samples)
            copying = Copying(source, self._destination, average=self._average)
        else:
            copying = self._copying
        x0, y0, x1, y1 = new
        if not (clip[0] <= x0 < x1 <= clip[2] and clip[1] <= y0 < y1 <= clip[3]):
            (x0, x1), (y0, y1) = sorted(new[0::2]), sorted(new[1::2])
            x0, y0, x1, y1 = max(x0, clip[0]), max(y0, clip[1]), min(x1, clip[2]), min(y1, clip[3])
        flip, right = old[3] - old[1] != new[3] - new[1], old[0] - new[0]
        bottom = old[1] + (new[1] - y1 if flip else y0 - new[1])
        area = x0 + right, bottom, x1 + right, bottom + y1 - y0
        submit_copy(ctx.commands, copying.operation(area, (x0, y0), flip))


def _pairs(ctx: Context, mask: int, filter: int) -> list[_Pair]:
    """A buffer that either framebuffer lacks is left out."""
    read, draw = ctx.framebuffers.read, ctx.framebuffers.draw
    pairs = []
    for aspect, bit in _BITS.items():
        source = read.source(aspect) if mask & bit else None
        for point in draw.points(aspect) if source else ():
            if source and (to := draw.images().at(point)):
                pairs.append(_Pair(aspect, source, to, ctx.color.srgb, MAG_FILTERS[filter]))
    return pairs


@cache
def _check_choices(mask: int, filter: int) -> None:
    if mask & ~sum(_BITS.values()):
        raise InvalidValue(f"mask {mask:#x} has bits other than the colour, depth and stencil ones")
    chosen = MAG_FILTERS[check_enum("filter", filter, MAG_FILTERS)]
    if chosen is Filter.LINEAR and mask & ~gl.GL_COLOR_BUFFER_BIT:
        raise InvalidOperation("depth and stencil can only be blitted with GL_NEAREST")


# fmt: off
@entry_point
def glBlitFramebuffer(
    ctx: Context, srcX0: int, srcY0: int, srcX1: int, srcY1: int,
    dstX0: int, dstY0: int, dstX1: int, dstY1: int, mask: int, filter: int,
) -> None:
    # fmt: on
    old = index(srcX0), index(srcY0), index(srcX1), index(srcY1)
    new = index(dstX0), index(dstY0), index(dstX1), index(dstY1)
    _check_choices(mask, filter)
    read, draw = ctx.framebuffers.read, ctx.framebuffers.draw
    sources, destinations = read.images(), draw.images()
    if (sources.samples or destinations.samples) and _extent(old) != _extent(new):
        raise InvalidOperation(
            "a multisampled blit cannot scale {} x {} to {} x {}; resolve at the same size "
            "first".format(*_extent(old), *_extent(new))
        )
    known = destinations.blits_from(sources)
    key = mask, filter, ctx.color.srgb, read.read_buffer, draw.draw_buffers
    pairs = known.get(key) or remember(known, key, _pairs(ctx, mask, filter), 16)
    if not ctx.queries.condition_failed:
        is_copy = old[2] - old[0] == new[2] - new[0]
        is_copy = is_copy and abs(old[3] - old[1]) == abs(new[3] - new[1])
        for pair in pairs:
            (pair.copy if is_copy else pair.stretch)(ctx, old, new, drawable_area(ctx))
