"""Drawing pixel rectangles as points or a quad, so that all of the fragment stages apply."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from softgl.gl import dirty, render_state
from softgl.gl.classic import drawing, table
from softgl.gl.classic.geometry import Vertices
from softgl.gl.classic.variants import Rectangle

if TYPE_CHECKING:
    from softgl.gl.context import Context

POINTS_AT_ONCE = 1 << 18
_REDONE = dirty.PROGRAM | dirty.PIPELINE


def window_size(ctx: Context) -> tuple[int, int]:
    """Refuses a framebuffer that is incomplete."""
    return ctx.framebuffers.draw_targets(ctx.color.srgb).layout[:2]


def is_drawn(ctx: Context) -> bool:
    raster = ctx.classic.raster
    return raster.valid and math.isfinite(sum(raster.position)) and not ctx.discards()


@contextmanager
def in_window_space(ctx: Context, way: Rectangle) -> Iterator[None]:
    """Set aside the state that applies to primitives and not to pixel rectangles."""
    saved = ctx.viewport, ctx.clipping, ctx.polygon, ctx.point
    viewport = render_state.Viewport()
    viewport.box = 0, 0, *window_size(ctx)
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


def draw_at(
    ctx: Context, mode: int, xs: Any, ys: Any, depths: Any = None, colors: Any = None
) -> None:
    """Vertices at window coordinates; by default, at the raster position's depth."""
    layout = (table.POSITION,) if colors is None else (table.POSITION, table.COLOR)
    vertices = Vertices(layout, len(xs))
    position, (width, height) = vertices.data[:, 0], ctx.viewport.box[2:]
    position[:, 0], position[:, 1], position[:, 3] = xs * (2 / width) - 1, ys * (2 / height) - 1, 1
    position[:, 2] = 2 * (ctx.classic.raster.position[2] if depths is None else depths) - 1
    if colors is not None:
        vertices.data[:, 1] = colors
    plan = drawing.prepare(ctx, mode)
    # These are no primitives, for queries to count or feedback to record.
    ctx.drawing.bind(ctx.commands, plan.input(vertices))
    ctx.commands.draw(mode, plan.constants(), 0, len(xs))
    ctx.commands.retain(vertices.storage.size)
