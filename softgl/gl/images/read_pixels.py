"""glReadPixels, glGetTexImage, and the pictures that a context hands out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device import transfers
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, enum_name
from softgl.gl.images import downloads, levels
from softgl.gl.images.client_pixels import Plane
from softgl.gl.images.downloads import Destination
from softgl.gl.images.formats import Aspect, ClientFormat, client_format
from softgl.gl.images.levels import whole_number
from softgl.gl.images.storage import Surface, run_now
from softgl.units import pixels
from softgl.units.formats import Format, Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context

_MOST_PIXELS = 1 << 28


def read_area(x: int, y: int, width: int, height: int) -> transfers.Area:
    x, y, width, height = (
        whole_number(x),
        whole_number(y),
        whole_number(width),
        whole_number(height),
    )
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
    ctx: Context, source: Surface, aspect: Aspect, area: transfers.Area
) -> NDArray[Any]:
    values = downloads.read_values(ctx, source.view(aspect), area, aspect is Aspect.COLOR)
    return ctx.pixel_transfer.apply(aspect, values)


def read_values(
    ctx: Context, x: int, y: int, width: int, height: int, aspect: Aspect
) -> NDArray[Any]:
    """(rows, columns, 4) numbers from the read framebuffer, after the pixel transfer modes."""
    return transferred(ctx, read_source(ctx, aspect), aspect, read_area(x, y, width, height))


def _check_kinds(client: ClientFormat, source: Surface) -> None:
    internal = source.storage.format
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


def _combined(client: ClientFormat, aspects: Iterable[NDArray[Any]]) -> Bytes:
    """Pixels from the values of each of their aspects."""
    parts = zip(aspects, client.parts.values(), strict=True)
    packed: Bytes = np.bitwise_or.reduce([pixels.convert(*Plane.of(v), to) for v, to in parts])
    return packed


def _adjusted(
    ctx: Context, client: ClientFormat, source: Surface, aspect: Aspect, area: transfers.Area
) -> NDArray[Any]:
    """Values that are ready to be packed for glReadPixels."""
    values = transferred(ctx, source, aspect, area)
    if client.is_luminance:
        values[..., 0] += values[..., 1]
        values[..., 0] += values[..., 2]
    if aspect is Aspect.STENCIL and client.element.kind != "f":
        return values & min(np.iinfo(client.element).max, 0xFF if len(client.parts) > 1 else 2**32)
    if values.dtype.kind == "f" and (
        aspect is Aspect.DEPTH or _clamps(ctx, source.storage.format.parts[aspect], client)
    ):
        return values.clip(0, 1)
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


def _read_pixels(
    ctx: Context, area: transfers.Area, client: ClientFormat, array: Array, output_type: Any
) -> Any:
    sources = {aspect: read_source(ctx, aspect) for aspect in client.parts}
    aspect, source = next(iter(sources.items()))
    _check_kinds(client, source)
    x0, y0, x1, y1 = area
    destination = Destination(ctx, client, (x1 - x0, y1 - y0), array, output_type)
    width, height = source.size
    inside = max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)
    if destination.is_new and inside != area:
        destination.memory[:] = 0
    if inside[0] >= inside[2] or inside[1] >= inside[3]:
        return destination.finish()
    if Aspect.STENCIL in sources or client.is_luminance or ctx.pixel_transfer.active:
        values = [_adjusted(ctx, client, each, part, inside) for part, each in sources.items()]
        rows, columns = slice(inside[1] - y0, inside[3] - y0), slice(inside[0] - x0, inside[2] - x0)
        destination.texels[0, rows, columns] = _combined(client, values)
    else:
        view = _seen_as_stored(source, aspect)
        stored, is_color = view.image.format, aspect is Aspect.COLOR
        clamp = is_color and stored.kind in (Kind.SNORM, Kind.FLOAT) and _clamps(ctx, stored, client)
        target = device.Attachment(destination.image(client.parts[aspect]))
        run_now(ctx, transfers.copy(view, area, target, clamp=clamp, average=is_color))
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
    dimensions = {each: n for n, targets in levels.IMAGE_TARGETS.items() for each in targets}
    chosen, client = levels.select(ctx, target, level, dimensions), client_format(format, type)
    if format == gl.GL_STENCIL_INDEX:
        raise bad_enum("format for a texture (GL_DEPTH_STENCIL gives its stencil)", format)
    storage = chosen.storage
    if storage:
        if not client.parts.keys() <= storage.images.keys():
            raise InvalidOperation(
                f"{chosen} is {enum_name(storage.format.enum)}, and has no {enum_name(format)}"
            )
        _check_kinds(client, Surface(storage))
    width, height, depth = size = chosen.size_of(storage)
    destination = Destination(ctx, client, size[: dimensions[target]], array, outputType)
    for layer in range(depth if width and height else 0):
        surface, area = Surface(chosen.defined(), chosen.face + layer), (0, 0, width, height)
        views = [_seen_as_stored(surface, aspect) for aspect in client.parts]
        if len(views) > 1:
            values = [downloads.read_values(ctx, view, area) for view in views]
            destination.texels[layer] = _combined(client, values)
        else:
            image = destination.image(*client.parts.values())
            run_now(ctx, transfers.copy(views[0], area, device.Attachment(image, layer)))
    return destination.finish()


def picture(ctx: Context, aspect: Aspect) -> Bytes:
    """The default framebuffer's colour or depth as (height, width, 4) bytes, top row first."""
    point = gl.GL_COLOR_ATTACHMENT0 if aspect is Aspect.COLOR else gl.GL_DEPTH_ATTACHMENT
    source = ctx.framebuffers.default.images().layers[point][0].view(aspect)
    width, height, stored = source.image.width, source.image.height, source.image.format
    texels = np.empty((height, width, stored.size), np.uint8)
    target = device.Attachment(device.Image.over(texels, stored, width, height))
    area, average = (0, 0, width, height), aspect is Aspect.COLOR
    run_now(ctx, transfers.copy(source, area, target, flip=True, average=average))
    return texels
