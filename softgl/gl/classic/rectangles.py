"""glDrawPixels and glCopyPixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device.transfers import Area, Blending
from softgl.device.upload import upload
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_numpy
from softgl.gl.caches import remember
from softgl.gl.classic import table
from softgl.gl.classic.calls import KINDS, export, spelt
from softgl.gl.classic.list_builder import CAPTURES, Command
from softgl.gl.classic.variants import Rectangle, sums_colors
from softgl.gl.classic.window_space import (
    POINTS_AT_ONCE,
    draw_points,
    draw_quad,
    in_window_space,
    is_drawn,
)
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidOperation, InvalidValue, check_enum, check_not_negative
from softgl.gl.fixed_stages import blends_of
from softgl.gl.images import bindings, client_pixels, limits
from softgl.gl.images.clears import drawable_area
from softgl.gl.images.client_pixels import Plane
from softgl.gl.images.downloads import read_texels
from softgl.gl.images.formats import COLOR, DEPTH, STENCIL, Aspect, client_format
from softgl.gl.images.read_pixels import read_area, read_source, transferred
from softgl.gl.state import Group, variable
from softgl.tuples import NamedTuple
from softgl.units.formats import Format, Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context

_UNSIGNED = Kind.UNORM, Kind.SRGB
_COPIED = {
    gl.GL_COLOR: (Aspect.COLOR,),
    gl.GL_DEPTH: (Aspect.DEPTH,),
    gl.GL_STENCIL: (Aspect.STENCIL,),
    gl.GL_DEPTH_STENCIL: (Aspect.DEPTH, Aspect.STENCIL),
}


class Zoom(Group, path="classic.zoom", attrib=gl.GL_PIXEL_MODE_BIT):
    x: float = variable(1.0, gl.GL_ZOOM_X)
    y: float = variable(1.0, gl.GL_ZOOM_Y)


@export
def glPixelZoom(ctx: Context, xfactor: float, yfactor: float) -> None:
    ctx.classic.zoom.x, ctx.classic.zoom.y = float(xfactor), float(yfactor)


class _Span(NamedTuple):
    """Along one axis: the window's pixels that a zoomed picture covers, and which of its own."""

    window: range
    start: float
    zoom: float
    length: int  # of the picture

    @property
    def picture(self) -> NDArray[np.int64]:
        centres = np.arange(self.window.start, self.window.stop) + 0.5
        return ((centres - self.start) / self.zoom).astype(int).clip(0, self.length - 1)

    @property
    def unzoomed(self) -> slice:
        """`picture`, for a zoom of 1 or -1."""
        first = min(int((self.window.start + 0.5 - self.start) / self.zoom), self.length - 1)
        return slice(first, None, int(self.zoom))


@lru_cache(4096)  # sprites and labels mostly stay in their rows and columns
def _span(start: float, zoom: float, length: int, low: int, high: int) -> _Span:
    end = start + zoom * length
    first, last = (start, end) if zoom > 0 else (end, start)
    first, last = low if low > first else first, high if high < last else last
    window = range(math.ceil(first - 0.5), math.ceil(last - 0.5))
    return tuple.__new__(_Span, (window, start, zoom, length))


def _draw_planes(ctx: Context, planes: dict[Aspect, Plane], width: int, height: int) -> None:
    zoom, targets = ctx.classic.zoom, ctx.framebuffers.draw_targets(ctx.color.srgb)
    color = planes.get(COLOR)
    if color is None:
        for aspect, present in ((DEPTH, targets.depth), (STENCIL, targets.stencil)):
            if aspect in planes and not present:
                raise InvalidOperation(f"the draw framebuffer has no {aspect.name.lower()} buffer")
    elif color.format.is_integer:
        raise InvalidOperation("pixels of an integer format cannot be drawn")
    if not (is_drawn(ctx) and math.isfinite(zoom.x + zoom.y)):
        return
    (x, y, _, _), (right, top) = ctx.classic.raster.position, targets.layout[:2]
    left = bottom = 0
    if ctx.scissor.enabled:
        left, bottom, right, top = drawable_area(ctx)
    across, up = _span(x, zoom.x, width, left, right), _span(y, zoom.y, height, bottom, top)
    if not (across.window and up.window):
        return
    if color:
        _draw_colors(ctx, targets, color, across, up)
    elif STENCIL in planes:
        _write_stencil(ctx, targets, planes, across, up)
    else:
        _draw_as_quad(ctx, Rectangle.DEPTH, planes[DEPTH], across, up)


def _draw_colors(
    ctx: Context, targets: device.Targets, plane: Plane, across: _Span, up: _Span
) -> None:
    (texels, format), commands, way = plane, ctx.commands, None
    (columns, _, zoom_x, width), (rows, _, zoom_y, height) = across, up
    if zoom_x == 1.0 and zoom_y in (1.0, -1.0) and not ctx.queries.sample_counter:
        known = ctx.framebuffers.draw.images().drawn_pixels
        settings = ctx.drawing.known_settings.find(ctx)
        key = settings, ctx.color.constant, targets, format, commands.is_observed
        way = known.get(key)
        if way is None:
            way = remember(known, key, _way(ctx, targets, format) or False, 64)
    if (ctx.linkage or not way) and _has_fragment_program(ctx):
        _draw_as_points(ctx, plane, across, up)
    elif way:
        if zoom_y < 0.0 or len(columns) < width or len(rows) < height:
            texels = texels[:, up.unzoomed, across.unzoomed][:, : len(rows), : len(columns)]
        if type(way) is Blending:
            pixels = texels.tobytes()
            if targets is not commands.targets:
                ctx.set_targets(targets)
            commands.append(
                way.operation(pixels, columns.start, rows.start, columns.stop, rows.stop)
            )
            commands.retain(len(pixels))
        else:
            upload(commands, way.image, (columns.start, rows.start, way.layer), texels, format)
    else:
        _draw_as_quad(ctx, Rectangle.COLOR, plane, across, up)


def _draw_as_quad(ctx: Context, way: Rectangle, plane: Plane, across: _Span, up: _Span) -> None:
    place = across.start, up.start, across.zoom, up.zoom
    if max(across.length, up.length) > limits.TEXTURE_SIZE:
        plane = Plane.of(_zoomed(plane, across, up)[None])
        place = across.window.start, up.window.start, 1, 1
    with in_window_space(ctx, way):
        ctx.classic.pixels = bindings.temporary(ctx, plane)
        ctx.classic.table.set(table.PIXEL_PLACE, place)
        draw_quad(ctx, across.window, up.window)


def _way(
    ctx: Context, targets: device.Targets, given: Format
) -> device.Attachment | Blending | None:
    """How a picture gets by without fragments: the one target that stores it, or its blend."""
    classic, color = ctx.classic, ctx.color
    stages = classic.texturing, classic.fog, classic.alpha, ctx.depth_test, ctx.stencil
    if (
        (color.srgb or targets.layout.samples > 1 or len(targets.colors) != 1)
        or any(stage.enabled for stage in stages)
        or sums_colors(ctx, classic.lighting.enabled)
        or classic.assembly("fragment")
    ):
        return None
    target = targets.colors[0]
    if not (target and target.row is None and target.image.format.kind in _UNSIGNED):
        return None
    if not (color.blended or color.logic) and all(color.masks[0]):
        return target
    blend = blends_of(color)[0]
    if blend.dual_source or ctx.commands.is_observed or not bindings.has_plain_bytes(given):
        return None
    return Blending(target, given, blend, color.constant)


def _zoomed(plane: Plane, across: _Span, up: _Span) -> NDArray[Any]:
    texels, steps = plane.texels[0], [(up.picture, 0), (across.picture, 1)]
    if len(up.window) * across.length > up.length * len(across.window):
        steps.reverse()  # so that what lies between is no larger than both ends
    for picked, axis in steps:
        texels = texels.take(picked, axis)
    return plane._replace(texels=texels).values()


def _write_stencil(
    ctx: Context, targets: device.Targets, planes: dict[Aspect, Plane], across: _Span, up: _Span
) -> None:
    """Stencil values, and depths that come with them, make no fragments and pass no tests."""

    def write(attachment: Any, values: NDArray[Any], mask: int) -> None:
        image, (left, bottom) = attachment.image, (across.window[0], up.window[0])
        ctx.commands.settle(image)
        samples = image.texels[attachment.layer * image.samples :][: image.samples]
        stored = samples[:, bottom:, left:].view(values.dtype)[:, : len(values), : values.shape[1]]
        stored ^= (stored ^ values) & mask
        image.note_change()

    indices = _zoomed(planes[Aspect.STENCIL], across, up)[..., :1].astype(np.uint8)
    write(targets.stencil, indices, ctx.stencil.front.write_mask & 0xFF)
    if Aspect.DEPTH in planes and ctx.depth_test.write:
        depths = _zoomed(planes[Aspect.DEPTH], across, up)[..., :1].clip(0, 1)
        write(targets.depth, depths.view(np.uint32), 0xFFFFFFFF)


def _draw_as_points(ctx: Context, plane: Plane, across: _Span, up: _Span) -> None:
    colors, rows = _zoomed(plane, across, up), max(POINTS_AT_ONCE // len(across.window), 1)
    depth = ctx.classic.raster.position[2]
    with in_window_space(ctx, Rectangle.POINTS):
        for start in range(0, len(up.window), rows):
            xs, ys = np.meshgrid(across.window, up.window[start : start + rows])
            band = colors[start : start + rows].reshape(-1, 4)
            draw_points(ctx, xs.ravel() + 0.5, ys.ravel() + 0.5, depth, band)


def _has_fragment_program(ctx: Context) -> bool:
    """A user's takes its colour from the vertices, so each pixel has to be one."""
    return bool(ctx.linkage and ctx.linkage.linked.fragment) or bool(
        ctx.classic.assembly("fragment")
    )


@export
def glDrawPixels(
    ctx: Context, width: int, height: int, format: int, type: int, pixels: Array
) -> None:
    width, height = index(width), index(height)
    if width < 0 or height < 0:
        check_not_negative(width=width, height=height)
    client, size = client_format(format, type), (width, height)
    texels = client_pixels.required(client_pixels.unpack_texels(ctx, client, size, pixels), size)
    if not (width and height):
        texels = texels.reshape(1, height, width, client.size)
    _draw_planes(ctx, client_pixels.unpack_planes(ctx, client, texels), width, height)


@export
def glCopyPixels(ctx: Context, x: int, y: int, width: int, height: int, type: int) -> None:
    width, height = index(width), index(height)
    check_not_negative(width=width, height=height)
    area, planes = read_area(x, y, width, height), {}
    for aspect in _COPIED[check_enum("kind of pixels", type, _COPIED)]:
        planes[aspect] = _read_plane(ctx, aspect, area)
    _draw_planes(ctx, planes, width, height)


def _read_plane(ctx: Context, aspect: Aspect, area: Area) -> Plane:
    """As it is stored, unless there is arithmetic to do."""
    source = read_source(ctx, aspect)
    view = source.view(aspect, ctx.color.srgb)
    format = view.format or view.image.format
    is_plain = view.image.samples == 1 and format.kind is not Kind.SRGB and aspect is not STENCIL
    if is_plain and not ctx.pixel_transfer.active:
        return Plane(read_texels(ctx, view, area, format, False)[None], format)
    return Plane.of(transferred(ctx, source, aspect, area, ctx.color.srgb)[None])


def _as_typed(suffix: str, format: int, pixels: Array) -> tuple[Any, ...]:
    """glDrawPixels's arguments for PyOpenGL's glDrawPixelsub and so on, which go by the shape."""
    values = as_numpy(pixels, KINDS[suffix].dtype)
    if values.ndim < 2:
        raise InvalidValue(f"the array's shape is {values.shape}, and gives no width and height")
    return *values.shape[:2], format, KINDS[suffix].gl_type, values


@spelt("glDrawPixels", "b ub s us i ui f")
def _typed_spelling(suffix: str) -> Implementation:
    def call(ctx: Context, format: int, pixels: Array) -> None:
        glDrawPixels(ctx, *_as_typed(suffix, format, pixels))

    def capture(ctx: Context, _function: object, *arguments: Any) -> Sequence[Command]:
        return _capture_pixels(ctx, glDrawPixels, *_as_typed(suffix, *arguments))

    CAPTURES[f"glDrawPixels{suffix}"] = capture
    return call


def _capture_pixels(ctx: Context, function: Implementation, *arguments: Any) -> Sequence[Command]:
    width, height, format, kind, pixels = arguments
    return [
        (
            function,
            (*arguments[:-1], client_pixels.capture(ctx, format, kind, (width, height), pixels)),
        )
    ]


CAPTURES["glDrawPixels"] = _capture_pixels
