"""Drawing pixel rectangles as points or a quad, so that all of the fragment stages apply."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty, render_state
from softgl.gl import enums as gl
from softgl.gl.classic import drawing, table
from softgl.gl.classic.geometry import Vertices
from softgl.gl.classic.variants import Rectangle

if TYPE_CHECKING:
    from softgl.gl.context import Context

POINTS_AT_ONCE = 1 << 18
_REDONE = dirty.SETTINGS | dirty.BINDINGS | dirty.VIEWPORT | dirty.AMOUNTS
_STEP = "window space"  # in `Context.changed`: the way in, or the settings to come back to
_PLAIN_STATE = render_state.Clipping(), render_state.Polygon(), render_state.Point()
_WHOLE_VIEWPORT = Vertices.holding(
    (table.POSITION,), np.array([[(x, y, 0, 1)] for y in (-1, 1) for x in (-1, 1)])
)


def window_size(ctx: Context) -> tuple[int, int]:
    """Refuses a framebuffer that is incomplete."""
    return ctx.framebuffers.draw_targets(ctx.color.srgb).layout[:2]


def is_drawn(ctx: Context) -> bool:
    raster = ctx.classic.raster
    return raster.valid and math.isfinite(sum(raster.position)) and not ctx.discards()


class in_window_space:
    """Sets aside the state that applies to primitives and not to pixel rectangles."""

    __slots__ = ("_ctx", "_saved", "_settings", "_way")

    def __init__(self, ctx: Context, way: Rectangle) -> None:
        self._ctx, self._way = ctx, way

    def __enter__(self) -> None:
        ctx = self._ctx
        viewport = render_state.Viewport()
        viewport.box = 0, 0, *window_size(ctx)
        self._settings = ctx.drawing.known_settings.find(ctx)
        self._saved = ctx.viewport, ctx.clipping, ctx.polygon, ctx.point
        ctx.viewport, (ctx.clipping, ctx.polygon, ctx.point) = viewport, _PLAIN_STATE
        ctx.classic.rectangle = ctx.changed[_STEP] = self._way
        ctx.dirty |= _REDONE

    def __exit__(self, *_: object) -> None:
        ctx = self._ctx
        ctx.viewport, ctx.clipping, ctx.polygon, ctx.point = self._saved
        ctx.classic.rectangle = ctx.classic.pixels = None
        ctx.changed[_STEP] = self._settings
        ctx.dirty |= _REDONE


def draw_points(ctx: Context, xs: Any, ys: Any, depths: Any, colors: Any) -> None:
    """At window coordinates."""
    vertices = Vertices((table.POSITION, table.COLOR), len(xs))
    position, (width, height) = vertices.data[:, 0], ctx.viewport.box[2:]
    position[:, 0], position[:, 1], position[:, 3] = xs * (2 / width) - 1, ys * (2 / height) - 1, 1
    position[:, 2], vertices.data[:, 1] = 2 * depths - 1, colors
    _draw(ctx, gl.GL_POINTS, vertices)
    ctx.commands.retain(vertices.storage.size)


def draw_quad(ctx: Context, columns: range, rows: range) -> None:
    """The viewport places it, so that its vertices never change."""
    ctx.viewport.box = columns.start, rows.start, len(columns), len(rows)
    if ctx.classic.rectangle is not Rectangle.DEPTH:
        depth = ctx.classic.raster.position[2]
        ctx.viewport.depth_range = depth, depth
    _draw(ctx, gl.GL_TRIANGLE_STRIP, _WHOLE_VIEWPORT)


def _draw(ctx: Context, mode: int, vertices: Vertices) -> None:
    """These are no primitives, for queries to count or feedback to record."""
    plan = drawing.prepare(ctx, mode)
    ctx.drawing.bind(ctx.commands, vertices.inputs.get(plan.wanted) or plan.input(vertices))
    ctx.commands.draw(mode, plan.constants(), 0, len(vertices.data))
