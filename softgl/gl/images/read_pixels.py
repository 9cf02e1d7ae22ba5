"""glReadPixels, glGetTexImage, and the pictures that a context hands out."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device import transfers
from softgl.device.memory import writable_address
from softgl.device.readback import Readback
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes
from softgl.gl.caches import remember
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, enum_name
from softgl.gl.images import downloads, levels
from softgl.gl.images.client_pixels import widened
from softgl.gl.images.downloads import Destination
from softgl.gl.images.formats import Aspect, ClientFormat, client_format
from softgl.gl.images.levels import DIMENSIONS, whole_number
from softgl.gl.images.storage import Storage, Surface
from softgl.tuples import NamedTuple
from softgl.units import codec
from softgl.units.formats import Format, Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context

_MOST_PIXELS = 1 << 28
_CUT_TYPES = gl.GL_BYTE, gl.GL_BITMAP  # which cannot hold a stencil value
_FEW_PIXELS = 256  # numpy copies these in less time than a pass takes to start


def read_area(x: int, y: int, width: int, height: int) -> transfers.Area:
    if not type(x) is type(y) is type(width) is type(height) is int:
        x, y, width, height = map(whole_number, (x, y, width, height))
    if width < 0 or height < 0 or width * height > _MOST_PIXELS:
        raise InvalidValue(
            f"the size is {width} x {height}; it cannot be negative, or over {_MOST_PIXELS} pixels"
        )
    return x, y, x + width, y + height


def read_source(ctx: Context, aspect: Aspect) -> Surface:
    """The buffer of the read framebuffer that holds an aspect."""
    framebuffer = ctx.framebuffers.read
    source = framebuffer.source(aspect)
    if source is None:
        where = f" at its read buffer, {enum_name(framebuffer.read_buffer)}"
        raise InvalidOperation(
            f"{framebuffer} has no {aspect.value} attachment" + where * (aspect is Aspect.COLOR)
        )
    if framebuffer.name and source.storage.samples:
        raise InvalidOperation(
            f"{framebuffer} is multisampled; resolve it into another with glBlitFramebuffer first"
        )
    return source


def transferred(
    ctx: Context, source: Surface, aspect: Aspect, area: transfers.Area, srgb: bool = False
) -> NDArray[Any]:
    """(rows, columns, 4) numbers, after the pixel transfer modes."""
    view = source.view(aspect, srgb)
    stored = view.image.format
    texels = downloads.read_texels(ctx, view, area, widened(stored), aspect is Aspect.COLOR)
    return ctx.pixel_transfer.apply(aspect, texels.view(codec.channel_type(stored)))


def _check_kinds(client: ClientFormat, source: Surface) -> None:
    internal = source.storage.format
    if client.format == gl.GL_COLOR_INDEX:
        raise InvalidOperation(f"{enum_name(internal.enum)} holds no colour indices to read")
    if client.is_integer != internal.is_integer:
        raise InvalidOperation(
            f"{enum_name(internal.enum)} cannot be read as {enum_name(client.format)}: the formats "
            "that end in _INTEGER are for integer images, and only they are"
        )


def _clamps(ctx: Context, stored: Format, client: ClientFormat) -> bool:
    """Whether colours are limited to 0..1 as they are read."""
    if stored.kind is Kind.FLOAT and client.parts[Aspect.COLOR].is_normalized:
        return True
    mode = ctx.clamping.read
    return stored.is_normalized if mode == gl.GL_FIXED_ONLY else bool(mode)


def _adjusted(
    ctx: Context, client: ClientFormat, source: Surface, aspect: Aspect, area: transfers.Area
) -> NDArray[Any]:
    """Values that are ready to be packed for glReadPixels."""
    values = transferred(ctx, source, aspect, area)
    if client.is_luminance:
        values[..., 0] += values[..., 1]
        values[..., 0] += values[..., 2]
    if aspect is Aspect.STENCIL and client.element.kind != "f":
        values &= min(np.iinfo(client.element).max, 0xFF if len(client.parts) > 1 else 2**32)
    elif values.dtype.kind == "f" and (
        aspect is Aspect.DEPTH or _clamps(ctx, source.storage.format.parts[aspect], client)
    ):
        values.clip(0, 1, values)
    return values


def _seen_as_stored(surface: Surface, aspect: Aspect) -> device.Attachment:
    """Luminance and intensity are read back in red alone."""
    view = surface.view(aspect)
    seen = view.format or view.image.format
    if seen.channels[0] is None or seen.channels[0] != seen.channels[1]:
        return view
    channels = tuple(field if c in seen.written else None for c, field in enumerate(seen.channels))
    return view._replace(format=seen._replace(channels=channels))


@entry_point
def glReadPixels(
    ctx: Context,
    x: int,
    y: int,
    width: int,
    height: int,
    format: int,
    type: int,
    array: Array = None,
    outputType: Any = bytes,
) -> Any:
    """Without an array to fill, GL_UNSIGNED_BYTE pixels come as bytes and others as an array."""
    return _read_pixels(
        ctx, read_area(x, y, width, height), client_format(format, type), array, outputType
    )


class Copy(NamedTuple):
    """How a read is done that needs no arithmetic."""

    readback: Readback
    image: device.Image
    width: int
    height: int
    elements: NDArray[Any] | None  # the image's (rows, columns, elements), if no conversion is due


def _copy_for(ctx: Context, client: ClientFormat) -> Copy | None:
    framebuffer = ctx.framebuffers.read
    known: dict[Any, Copy | None] = framebuffer.images().readbacks
    key = client.format, client.type, framebuffer.read_buffer, ctx.clamping.read
    if ctx.pixel_transfer.active:
        return None
    return known.get(key) or remember(known, key, _make_copy(ctx, client), 64)


def _make_copy(ctx: Context, client: ClientFormat) -> Copy | None:
    aspect = next(iter(client.parts))
    source = read_source(ctx, aspect)
    _check_kinds(client, source)
    if client.is_luminance or (aspect is Aspect.STENCIL and client.type in _CUT_TYPES):
        return None
    stored = source.storage.images[aspect].format
    may_exceed = aspect is Aspect.COLOR and stored.kind in (Kind.SNORM, Kind.FLOAT)
    return _plain_copy(source, client, may_exceed and _clamps(ctx, stored, client))


def _plain_copy(source: Surface, client: ClientFormat, clamp: bool = False) -> Copy | None:
    (aspect, format), *others = client.parts.items()
    if others or not all(source.size):
        return None
    view = _seen_as_stored(source, aspect)
    readback = Readback(view, format, clamp=clamp, average=aspect is Aspect.COLOR)
    elements = None if clamp else _elements(view, format, client)
    return Copy(readback, view.image, *source.size, elements)


def _elements(view: device.Attachment, format: Format, client: ClientFormat) -> Any:
    """A view of the texels, if each begins with the bytes that are asked for."""
    moves = codec.byte_moves(view.format or view.image.format, format, False)
    is_plain = view.image.samples == 1 and view.row is None
    if not is_plain or moves != {byte: byte for byte in range(client.size)}:
        return None
    return view.image.texels[view.layer, ..., : client.size].view(client.element)


def _inside(area: transfers.Area, source: Surface) -> transfers.Area | None:
    width, height = source.size
    x0, y0, x1, y1 = max(area[0], 0), max(area[1], 0), min(area[2], width), min(area[3], height)
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


def _read_packed(
    ctx: Context, copy: Copy, area: transfers.Area, client: ClientFormat, array: Array, kind: Any
) -> Any:
    """The usual case, with no store modes or pack buffer; or None."""
    x, y, right, top = area
    size = right - x, top - y
    if downloads.makes_pixels(ctx, array):
        is_few = size[0] * size[1] <= _FEW_PIXELS and not ctx.commands.is_observed
        if is_few and copy.elements is not None and not ctx.commands.uses(copy.image):
            return downloads.copied(copy.elements[y:top, x:right], client, kind)
        result, address = downloads.new_pixels(client, size, kind)
        copy.readback.run(ctx.commands, area, address)
        return result
    if downloads.takes_packed_pixels(ctx, array, client, size):
        copy.readback.run(ctx.commands, area, writable_address(array))
        return array
    return None


def _read_pixels(
    ctx: Context, area: transfers.Area, client: ClientFormat, array: Array, output_type: Any
) -> Any:
    x, y, right, top = area
    size, copy = (right - x, top - y), _copy_for(ctx, client)
    if copy and 0 <= x < right <= copy.width and 0 <= y < top <= copy.height:
        result = _read_packed(ctx, copy, area, client, array, output_type)
        if result is not None:
            return result
    sources = {aspect: read_source(ctx, aspect) for aspect in client.parts}
    first = next(iter(sources.values()))
    _check_kinds(client, first)
    destination = Destination(ctx, client, size, array, output_type)
    if inside := _inside(area, first):
        x0, y0, x1, y1 = inside
        texels = destination.texels[0, y0 - y : y1 - y, x0 - x : x1 - x]
        if copy:
            downloads.download(ctx, copy.readback, inside, texels)
        elif len(sources) > 1 and not ctx.pixel_transfer.active:
            views = [each.view(part) for part, each in sources.items()]
            downloads.pack(ctx, views, inside, client, texels)
        else:
            values = [_adjusted(ctx, client, each, part, inside) for part, each in sources.items()]
            views = list(map(downloads.image_over, values))
            downloads.pack(ctx, views, (0, 0, x1 - x0, y1 - y0), client, texels)
    return destination.finish()


def _typed_read(type: int) -> Callable[..., Any]:
    def read(
        ctx: Context, x: int, y: int, width: int, height: int, format: int,
        type: int = type, array: Array = None, outputType: Any = bytes,
    ) -> Any:  # fmt: skip
        area = read_area(x, y, width, height)
        return _read_pixels(ctx, area, client_format(format, type), array, outputType)

    return read


glReadPixelsub = entry_point(_typed_read(gl.GL_UNSIGNED_BYTE), "glReadPixelsub")  # PyOpenGL's own
glReadPixelsf = entry_point(_typed_read(gl.GL_FLOAT), "glReadPixelsf")


@entry_point
def glGetTexImage(
    ctx: Context,
    target: int,
    level: int,
    format: int,
    type: int,
    array: Array = None,
    outputType: Any = bytes,
) -> Any:
    """The result is as glReadPixels's."""
    chosen, client = levels.select(ctx, target, level, DIMENSIONS), client_format(format, type)
    if format in (gl.GL_STENCIL_INDEX, gl.GL_COLOR_INDEX):
        raise bad_enum("format for a texture (GL_DEPTH_STENCIL gives its stencil)", format)
    storage = chosen.storage
    if storage:
        if not client.parts.keys() <= storage.images.keys():
            raise InvalidOperation(
                f"{chosen} is {enum_name(storage.format.enum)}, and has no {enum_name(format)}"
            )
        _check_kinds(client, Surface(storage))
    width, height, depth = size = chosen.size_of(storage)
    area, axes = (0, 0, width, height), DIMENSIONS[target]
    copy = _level_copy(storage, chosen.face, client) if storage and axes == 2 else None
    if copy and (result := _read_packed(ctx, copy, area, client, array, outputType)) is not None:
        return result
    destination = Destination(ctx, client, size[:axes], array, outputType)
    for layer in range(depth if width and height else 0):
        surface, texels = Surface(chosen.defined(), chosen.face + layer), destination.texels[layer]
        if each := copy or _plain_copy(surface, client):
            downloads.download(ctx, each.readback, area, texels)
        else:
            views = [_seen_as_stored(surface, aspect) for aspect in client.parts]
            downloads.pack(ctx, views, area, client, texels)
    return destination.finish()


def _level_copy(storage: Storage, face: int, client: ClientFormat) -> Copy | None:
    """Only the last is kept."""
    if storage.last_copy[:2] != (face, client):
        storage.last_copy = face, client, _plain_copy(Surface(storage, face), client)
    return storage.last_copy[2]  # type: ignore[no-any-return]


def picture(ctx: Context, aspect: Aspect) -> Bytes:
    """The default framebuffer's colour or depth as (height, width, 4) bytes, top row first."""
    images = ctx.framebuffers.default.images()
    if aspect not in images.readbacks:
        point = gl.GL_COLOR_ATTACHMENT0 if aspect is Aspect.COLOR else gl.GL_DEPTH_ATTACHMENT
        source = images.layers[point][0].view(aspect)
        average = aspect is Aspect.COLOR
        images.readbacks[aspect] = Readback(
            source, source.image.format.without_srgb(), True, average=average
        )
    texels = np.empty((images.height, images.width, 4), np.uint8)
    downloads.download(ctx, images.readbacks[aspect], images.area, texels)
    return texels
