"""glClear and glClearBuffer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from softgl import device
from softgl.device.transfers import Area, Filling
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_values
from softgl.gl.caches import remember
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidValue, check_enum, check_index
from softgl.gl.images.formats import COLOR, DEPTH, STENCIL, Aspect
from softgl.gl.limits import DRAW_BUFFERS
from softgl.gl.render_state import Box, saturate
from softgl.gl.state import Group, variable
from softgl.gl.stubbed import shortcut

if TYPE_CHECKING:
    from softgl.gl.context import Context

Fillings = tuple[list[Filling], list[Filling], list[Filling]]
"""Those of colour, of depth and of stencil."""

# The default framebuffer has no accumulation buffer, and GL ignores the bit of a missing buffer.
_BITS = (
    gl.GL_COLOR_BUFFER_BIT
    | gl.GL_DEPTH_BUFFER_BIT
    | gl.GL_STENCIL_BUFFER_BIT
    | gl.GL_ACCUM_BUFFER_BIT
)
_fill = shortcut("fill", most=4)


class ClearValues(Group, path="clear_values"):
    color: tuple[float, ...] = variable(
        (0.0, 0.0, 0.0, 0.0),
        gl.GL_COLOR_CLEAR_VALUE,
        attrib=gl.GL_COLOR_BUFFER_BIT,
        normalized=True,
    )
    depth: float = variable(
        1.0, gl.GL_DEPTH_CLEAR_VALUE, attrib=gl.GL_DEPTH_BUFFER_BIT, normalized=True
    )
    stencil: int = variable(0, gl.GL_STENCIL_CLEAR_VALUE, attrib=gl.GL_STENCIL_BUFFER_BIT)


@entry_point
def glClearColor(ctx: Context, red: float, green: float, blue: float, alpha: float) -> None:
    ctx.clear_values.color = float(red), float(green), float(blue), float(alpha)


@entry_point
def glClearDepth(ctx: Context, depth: float) -> None:
    ctx.clear_values.depth = saturate(depth)


@entry_point
def glClearDepthf(ctx: Context, d: float) -> None:
    ctx.clear_values.depth = saturate(d)


@entry_point
def glClearStencil(ctx: Context, s: int) -> None:
    ctx.clear_values.stencil = int(s)


def drawable_area(ctx: Context) -> Area:
    """The part of the draw framebuffer that is inside the scissor."""
    images = ctx.framebuffers.draw.images()
    if not ctx.scissor.enabled:
        return images.area
    x, y, width, height = ctx.scissor.box
    return max(x, 0), max(y, 0), min(x + width, images.width), min(y + height, images.height)


def _fillings(ctx: Context, aspect: Aspect, index: int) -> list[Filling]:
    """For every layer of one draw buffer, under the write masks."""
    framebuffer, srgb = ctx.framebuffers.draw, ctx.color.srgb
    channels = ctx.color.masks[index] if aspect is COLOR else (True,) * 4
    bits = ctx.stencil.front.write_mask if aspect is STENCIL else 0xFF
    if not any(channels) or (aspect is DEPTH and not ctx.depth_test.write):
        return []
    images = framebuffer.images()
    return [
        Filling(surface.view(aspect, srgb), images.area, channels, bits)
        for point in framebuffer.points(aspect)[index : index + 1]
        for surface in images.layers.get(point, ())
    ]


def _prepare(ctx: Context, mask: int, only: int | None) -> tuple[device.Targets, Fillings]:
    buffers = range(len(ctx.framebuffers.draw.draw_buffers)) if only is None else (only,)
    colors = buffers if mask & gl.GL_COLOR_BUFFER_BIT else ()
    return ctx.framebuffers.draw_targets(ctx.color.srgb), (
        [each for index in colors for each in _fillings(ctx, COLOR, index)],
        _fillings(ctx, DEPTH, 0) if mask & gl.GL_DEPTH_BUFFER_BIT else [],
        _fillings(ctx, STENCIL, 0) if mask & gl.GL_STENCIL_BUFFER_BIT else [],
    )


def _clear(
    ctx: Context,
    mask: int,
    only: int | None,
    color: tuple[float, ...],
    depth: float = 0,
    stencil: int = 0,
) -> None:
    """Of the draw buffers, it clears all, or `only` one."""
    framebuffer, output = ctx.framebuffers.draw, ctx.color
    key = (
        mask, only, framebuffer.draw_buffers, output.masks, output.srgb, ctx.depth_test.write,
        ctx.stencil.front.write_mask,
    )  # fmt: skip
    known = framebuffer.images().clears
    targets, fillings = known.get(key) or remember(known, key, _prepare(ctx, mask, only), 64)
    if ctx.discards():
        return
    commands, scissor = ctx.commands, ctx.scissor.box if ctx.scissor.enabled else None
    if targets is not commands.targets:
        ctx.set_targets(targets)
    colors, depths, stencils = fillings
    for each in colors:
        _append(commands, each, color, scissor)
    for each in depths:
        _append(commands, each, (depth, 0, 0, 0), scissor)
    for each in stencils:
        _append(commands, each, (stencil & 0xFF, 0, 0, 0), scissor)


def _append(
    commands: device.CommandBuffer, filling: Filling, value: tuple[float, ...], scissor: Box | None
) -> None:
    if filling.again and not commands.is_observed:
        if value == filling.color:
            if scissor and _fill(commands.memory, filling.again, None, scissor):
                return
        elif not filling.is_integer and _fill(
            commands.memory, filling.again, value, scissor or filling.box
        ):
            return
    if operation := filling.operation(value, scissor):
        commands.append(operation)


@entry_point
def glClear(ctx: Context, mask: int) -> None:
    if mask & ~_BITS:
        raise InvalidValue(
            f"mask {mask:#x} has bits other than GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT and "
            "GL_STENCIL_BUFFER_BIT"
        )
    values = ctx.clear_values
    _clear(ctx, mask, None, values.color, values.depth, values.stencil)


def _clear_depth_and_stencil(ctx: Context, mask: int, depth: float = 0, stencil: int = 0) -> None:
    _clear(ctx, mask, None, (), saturate(depth), int(stencil))


def _clear_buffer(
    ctx: Context, buffer: int, index: int, value: Array, dtype: DTypeLike, *others: int
) -> None:
    if check_enum("buffer for this call", buffer, (gl.GL_COLOR, *others)) == gl.GL_COLOR:
        index = check_index("draw buffer (a number, not GL_DRAW_BUFFERn)", index, DRAW_BUFFERS)
        _clear(ctx, gl.GL_COLOR_BUFFER_BIT, index, tuple(as_values(value, dtype, 4).tolist()))
        return
    check_index("drawbuffer", index, 1)
    number = as_values(value, dtype, 1).item()
    if buffer == gl.GL_DEPTH:
        _clear_depth_and_stencil(ctx, gl.GL_DEPTH_BUFFER_BIT, depth=number)
    else:
        _clear_depth_and_stencil(ctx, gl.GL_STENCIL_BUFFER_BIT, stencil=number)


@entry_point
def glClearBufferfv(ctx: Context, buffer: int, drawbuffer: int, value: Array) -> None:
    _clear_buffer(ctx, buffer, drawbuffer, value, np.float32, gl.GL_DEPTH)


@entry_point
def glClearBufferiv(ctx: Context, buffer: int, drawbuffer: int, value: Array) -> None:
    _clear_buffer(ctx, buffer, drawbuffer, value, np.int32, gl.GL_STENCIL)


@entry_point
def glClearBufferuiv(ctx: Context, buffer: int, drawbuffer: int, value: Array) -> None:
    _clear_buffer(ctx, buffer, drawbuffer, value, np.uint32)


@entry_point
def glClearBufferfi(ctx: Context, buffer: int, drawbuffer: int, depth: float, stencil: int) -> None:
    check_enum("buffer for this call", buffer, (gl.GL_DEPTH_STENCIL,))
    check_index("drawbuffer", drawbuffer, 1)
    mask = gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT
    _clear_depth_and_stencil(ctx, mask, depth, stencil)
