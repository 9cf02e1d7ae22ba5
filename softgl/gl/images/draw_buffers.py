"""Choosing which colour buffers are drawn to and read from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidEnum, InvalidOperation, InvalidValue, bad_enum, enum_name
from softgl.gl.images.framebuffers import DEFAULT_COLOR_BUFFERS, Framebuffer, color_point
from softgl.gl.limits import DRAW_BUFFERS
from softgl.gl.names import listed
from softgl.gl.state import query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_STEREO_AND_AUXILIARY = (
    gl.GL_RIGHT,
    gl.GL_FRONT_RIGHT,
    gl.GL_BACK_RIGHT,
    *range(gl.GL_AUX0, gl.GL_AUX3 + 1),
)
_GROUPS = (gl.GL_FRONT, gl.GL_LEFT, gl.GL_RIGHT, gl.GL_FRONT_AND_BACK)


def _checked(framebuffer: Framebuffer, buffer: int) -> int:
    is_attachment = color_point(buffer) is not None
    if buffer == gl.GL_NONE or (
        is_attachment if framebuffer.name else buffer in DEFAULT_COLOR_BUFFERS
    ):
        return int(buffer)
    if not (is_attachment or buffer in DEFAULT_COLOR_BUFFERS or buffer in _STEREO_AND_AUXILIARY):
        raise bad_enum("colour buffer, such as GL_BACK, GL_COLOR_ATTACHMENT0 or GL_NONE", buffer)
    choice = "GL_COLOR_ATTACHMENT0 and up" if framebuffer.name else "GL_BACK or GL_FRONT"
    raise InvalidOperation(f"{framebuffer} has no {enum_name(buffer)}; use {choice}")


@entry_point
def glDrawBuffer(ctx: Context, buf: int) -> None:
    framebuffer = ctx.framebuffers.draw
    framebuffer.choose_buffers(ctx, (_checked(framebuffer, buf),), framebuffer.read_buffer)


@entry_point
def glDrawBuffers(ctx: Context, n: Any, bufs: Array = None) -> None:
    framebuffer, chosen = ctx.framebuffers.draw, listed(n, bufs)
    if len(chosen) > DRAW_BUFFERS:
        raise InvalidValue(f"{len(chosen)} draw buffers are too many; the limit is {DRAW_BUFFERS}")
    for buffer in chosen:
        if buffer in _GROUPS:
            raise InvalidEnum(
                f"{enum_name(buffer)} names several buffers; only glDrawBuffer takes it"
            )
        if _checked(framebuffer, buffer) and chosen.count(buffer) > 1:
            raise InvalidOperation(f"{enum_name(buffer)} is in the list more than once")
    if not framebuffer.name and sum(map(bool, chosen)) > 1:
        raise InvalidOperation("the default framebuffer has one colour buffer, for front and back")
    framebuffer.choose_buffers(ctx, tuple(chosen), framebuffer.read_buffer)


@entry_point
def glReadBuffer(ctx: Context, src: int) -> None:
    framebuffer = ctx.framebuffers.read
    framebuffer.choose_buffers(ctx, framebuffer.draw_buffers, _checked(framebuffer, src))


def _declare_draw_buffer(pname: int, index: int) -> None:
    query(pname, lambda ctx: (*ctx.framebuffers.draw.draw_buffers[index:], gl.GL_NONE)[0])


query(gl.GL_READ_BUFFER, lambda ctx: ctx.framebuffers.read.read_buffer)
_declare_draw_buffer(gl.GL_DRAW_BUFFER, 0)
for _index in range(DRAW_BUFFERS):
    _declare_draw_buffer(gl.GL_DRAW_BUFFER0 + _index, _index)
