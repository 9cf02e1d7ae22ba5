"""glBitmap, glDrawPixels and glCopyPixels, drawn as points or a quad so that all state applies."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl.gl import dirty, render_state
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import drawing, table
from softgl.gl.classic.calls import KINDS, export, spelt
from softgl.gl.classic.geometry import Vertices
from softgl.gl.classic.list_builder import CAPTURES, Command
from softgl.gl.classic.lists import glCallList, glCallLists
from softgl.gl.classic.variants import Rectangle
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidOperation, InvalidValue, check_enum, check_not_negative
from softgl.gl.images import bindings, client_pixels, read_pixels
from softgl.gl.images.client_pixels import Plane
from softgl.gl.images.formats import Aspect, client_format
from softgl.gl.state import Group, variable

if TYPE_CHECKING:
    from softgl.gl.context import Context

_REDONE = dirty.PROGRAM | dirty.PIPELINE
_POINTS_AT_ONCE = 1 << 18
# A position that should be a whole number often comes out of the matrices just under one.
_NUDGE = 1e-4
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


def _window_size(ctx: Context) -> tuple[int, int]:
    """Refuses a framebuffer that is incomplete."""
    return ctx.framebuffers.draw_targets(ctx.color.srgb).layout[:2]


def _is_drawn(ctx: Context) -> bool:
    raster = ctx.classic.raster
    return raster.valid and math.isfinite(sum(raster.position)) and not ctx.discards()


@contextmanager
def _in_window_space(ctx: Context, way: Rectangle) -> Iterator[None]:
    """Set aside the state that applies to primitives and not to pixel rectangles."""
    saved = ctx.viewport, ctx.clipping, ctx.polygon, ctx.point
    viewport = render_state.Viewport()
    viewport.box = 0, 0, *_window_size(ctx)
    ctx.viewport, ctx.clipping = viewport, render_state.Clipping()
    ctx.polygon, ctx.point = render_state.Polygon(), render_state.Point()
    ctx.classic.rectangle = way
    ctx.dirty |= _REDONE
    try:
        yield
    finally:
        ctx.viewport, ctx.clipping, ctx.polygon, ctx.point = saved
        ctx.classic.rectangle = ctx.classic.pixels = None
        ctx.dirty |= _REDONE


def _draw(ctx: Context, mode: int, xs: Any, ys: Any, colors: NDArray[Any] | None = None) -> None:
    """Vertices at window coordinates, and at the raster position's depth."""
    vertices = Vertices(
        (table.POSITION,) if colors is None else (table.POSITION, table.COLOR), len(xs)
    )
    position, (width, height) = vertices.data[:, 0], ctx.viewport.box[2:]
    position[:, 0], position[:, 1] = 2 * xs / width - 1, 2 * ys / height - 1
    position[:, 2:] = 2 * ctx.classic.raster.position[2] - 1, 1
    if colors is not None:
        vertices.data[:, 1] = colors
    plan = drawing.prepare(ctx, mode)
    # Not `plan.draw`: these are no primitives, for queries to count or feedback to record.
    ctx.drawing.bind(ctx.commands, plan.input(vertices))
    ctx.commands.draw(mode, plan.constants(), 0, len(xs))
    ctx.commands.retain(vertices.storage.size)


class Bitmaps:
    """Bitmaps that follow one another, as the letters of a string do, wait to be drawn together."""

    def __init__(self) -> None:
        self._waiting: list[tuple[NDArray[np.bool_], int, int]] = []
        self._pixels = 0

    def add(self, ctx: Context, bits: NDArray[np.bool_], x: int, y: int) -> None:
        self._waiting.append((bits, x, y))
        self._pixels += bits.size
        if self._pixels > _POINTS_AT_ONCE:
            self.finish(ctx)
        elif ctx.intercept is None:
            ctx.intercept = partial(self._intercept, ctx)

    def _intercept(self, ctx: Context, function: Implementation, arguments: tuple[Any, ...]) -> Any:
        if function not in (glBitmap, glCallList, glCallLists):
            self.finish(ctx)
        return function(ctx, *arguments)

    def finish(self, ctx: Context) -> None:
        if not self._waiting:
            return
        bitmaps, lefts, bottoms = zip(*self._waiting, strict=True)
        self._waiting, self._pixels, ctx.intercept = [], 0, None
        rows, columns = zip(*(bits.nonzero() for bits in bitmaps), strict=True)
        counts = [len(each) for each in rows]
        xs = np.concatenate(columns) + np.repeat(np.add(lefts, 0.5), counts)
        ys = np.concatenate(rows) + np.repeat(np.add(bottoms, 0.5), counts)
        with _in_window_space(ctx, Rectangle.BITMAP):
            _draw(ctx, gl.GL_POINTS, xs, ys)


@export
def glBitmap(
    ctx: Context,
    width: int,
    height: int,
    xorig: float,
    yorig: float,
    xmove: float,
    ymove: float,
    bitmap: Array,
) -> None:
    bits, raster = client_pixels.unpack_bitmap(ctx, width, height, bitmap), ctx.classic.raster
    x, y, z, w = raster.position
    right, top = _window_size(ctx)
    left, bottom = x - float(xorig) + _NUDGE, y - float(yorig) + _NUDGE
    if bits.size and -width < left < right and -height < bottom < top and _is_drawn(ctx):
        ctx.classic.bitmaps.add(ctx, bits, math.floor(left), math.floor(bottom))
    if raster.valid:
        raster.position = x + float(xmove), y + float(ymove), z, w


def _covered(start: float, zoom: float, count: int, low: int, high: int) -> NDArray[np.int64]:
    """Along one axis, the window's pixels from `low` to `high` that a zoomed picture covers."""
    first, last = (
        math.ceil(min(max(edge, low), high) - 0.5) for edge in sorted((start, start + zoom * count))
    )
    return np.arange(first, last)


def _draw_planes(ctx: Context, planes: dict[Aspect, Plane], width: int, height: int) -> None:
    classic, targets = ctx.classic, ctx.framebuffers.draw_targets(ctx.color.srgb)
    for aspect, present in ((Aspect.DEPTH, targets.depth), (Aspect.STENCIL, targets.stencil)):
        if aspect in planes and not present:
            raise InvalidOperation(f"the draw framebuffer has no {aspect.name.lower()} buffer")
    if Aspect.COLOR in planes and planes[Aspect.COLOR].format.is_integer:
        raise InvalidOperation("pixels of an integer format cannot be drawn")
    if not (_is_drawn(ctx) and math.isfinite(classic.zoom.x + classic.zoom.y)):
        return
    x, y = classic.raster.position[:2]
    left, bottom, right, top = 0, 0, *targets.layout[:2]
    if ctx.scissor.enabled:
        box = ctx.scissor.box
        left, bottom = max(box[0], 0), max(box[1], 0)
        right, top = min(box[0] + box[2], right), min(box[1] + box[3], top)
    xs = _covered(x, classic.zoom.x, width, left, max(left, right))
    ys = _covered(y, classic.zoom.y, height, bottom, max(bottom, top))
    if not (len(xs) and len(ys)):
        return

    def zoomed(plane: Plane) -> NDArray[Any]:
        rows = ((ys + 0.5 - y) / classic.zoom.y).astype(int).clip(0, height - 1)
        columns = ((xs + 0.5 - x) / classic.zoom.x).astype(int).clip(0, width - 1)
        values: NDArray[Any] = plane.values()[0][rows[:, None], columns]
        return values

    def write_directly(attachment: Any, plane: Plane, dtype: Any, mask: int) -> None:
        ctx.commands.settle(attachment.image)
        samples = attachment.image.samples
        layer = attachment.image.texels[attachment.layer * samples :][:samples]
        stored = layer[:, ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1].view(dtype)[..., 0]
        stored ^= (stored ^ zoomed(plane)[..., 0].view(np.uint32).astype(dtype)) & mask

    if Aspect.STENCIL in planes:  # which makes no fragments, and so passes no tests
        write_directly(
            targets.stencil, planes[Aspect.STENCIL], np.uint8, ctx.stencil.front.write_mask & 0xFF
        )
        if Aspect.DEPTH in planes and ctx.depth_test.write:
            depths = Plane.of(planes[Aspect.DEPTH].values().clip(0, 1))
            write_directly(targets.depth, depths, np.uint32, 0xFFFFFFFF)
    elif Aspect.COLOR in planes and _has_fragment_program(ctx):
        colors, rows = zoomed(planes[Aspect.COLOR]), max(_POINTS_AT_ONCE // len(xs), 1)
        with _in_window_space(ctx, Rectangle.COLORED_POINTS):
            for start in range(0, len(ys), rows):
                across, up = np.meshgrid(xs + 0.5, ys[start : start + rows] + 0.5)
                band = colors[start : start + rows].reshape(-1, 4)
                _draw(ctx, gl.GL_POINTS, across.ravel(), up.ravel(), band)
    else:
        ((aspect, plane),) = planes.items()
        with _in_window_space(ctx, Rectangle.COLOR if aspect is Aspect.COLOR else Rectangle.DEPTH):
            classic.pixels = bindings.temporary(ctx, plane)
            classic.table.set(table.PIXEL_PLACE, (x, y, classic.zoom.x, classic.zoom.y))
            corners = np.meshgrid([xs[0], xs[-1] + 1], [ys[0], ys[-1] + 1])
            _draw(ctx, gl.GL_TRIANGLE_STRIP, *(each.ravel() for each in corners))


def _has_fragment_program(ctx: Context) -> bool:
    """A user's takes its colour from the vertices, so each pixel has to be one."""
    return bool(ctx.linkage and ctx.linkage.linked.fragment) or bool(
        ctx.classic.assembly("fragment")
    )


@export
def glDrawPixels(
    ctx: Context, width: int, height: int, format: int, type: int, pixels: Array
) -> None:
    check_not_negative(width=width, height=height)
    client, size = client_format(format, type), (width, height)
    texels = client_pixels.required(client_pixels.unpack_texels(ctx, client, size, pixels), size)
    texels = texels.reshape(1, height, width, client.size)
    _draw_planes(ctx, client_pixels.unpack_planes(ctx, client, texels), width, height)


@export
def glCopyPixels(ctx: Context, x: int, y: int, width: int, height: int, type: int) -> None:
    check_not_negative(width=width, height=height)
    planes = {
        aspect: Plane.of(read_pixels.read_values(ctx, x, y, width, height, aspect)[None])
        for aspect in _COPIED[check_enum("kind of pixels", type, _COPIED)]
    }
    _draw_planes(ctx, planes, width, height)


def _as_typed(suffix: str, format: int, pixels: Array) -> tuple[Any, ...]:
    """glDrawPixels's arguments for PyOpenGL's glDrawPixelsub and so on, which go by the shape."""
    values = np.ascontiguousarray(pixels, KINDS[suffix].dtype)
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


def _capture_bits(ctx: Context, function: Implementation, *arguments: Any) -> Sequence[Command]:
    size = arguments[:2] if function is glBitmap else (32, 32)
    bits = client_pixels.capture(ctx, gl.GL_STENCIL_INDEX, gl.GL_BITMAP, size, arguments[-1])
    return [(function, (*arguments[:-1], bits))]


CAPTURES.update(
    glDrawPixels=_capture_pixels, glBitmap=_capture_bits, glPolygonStipple=_capture_bits
)
