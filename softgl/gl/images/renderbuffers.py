"""Renderbuffer objects."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, check_enum
from softgl.gl.images import limits
from softgl.gl.images.formats import InternalFormat, internal_formats, is_generic_compressed
from softgl.gl.images.storage import Attachable, Storage
from softgl.gl.state import query

if TYPE_CHECKING:
    from softgl.gl.context import Context

SIZED_COMPONENTS = ("RED", "GREEN", "BLUE", "ALPHA", "DEPTH", "STENCIL")
_SIZES = {getattr(gl, f"GL_RENDERBUFFER_{name}_SIZE"): name[0].lower() for name in SIZED_COMPONENTS}


class Renderbuffer(Attachable):
    kind = "renderbuffer"
    storage: Storage | None = None

    def storage_at(self, level: int, face: int) -> Storage | None:
        return self.storage

    def is_attached(self) -> bool:
        for each in tuple(self.framebuffers):
            framebuffer = each()
            if framebuffer and any(at.owner is self for at in framebuffer.attachments.values()):
                return True
        return False


def renderable_format(enum: int) -> InternalFormat:
    internal = internal_formats().get(enum)
    if not internal or enum <= 4 or not internal.is_renderable or is_generic_compressed(internal):
        raise bad_enum("format to render to, such as GL_RGBA8 or GL_DEPTH24_STENCIL8", enum)
    return internal


def sample_count(requested: int) -> int:
    """GL may give more samples than were asked for, and softgl has one pattern."""
    if not 0 <= requested <= limits.SAMPLES:
        raise InvalidValue(f"samples is {requested}; it must be from 0 to {limits.SAMPLES}")
    return limits.SAMPLES if requested else 0


@cache
def check_target(target: int) -> None:
    check_enum("renderbuffer target", target, (gl.GL_RENDERBUFFER,))


def _bound(ctx: Context, target: int) -> Renderbuffer:
    check_target(target)
    if ctx.framebuffers.renderbuffer is None:
        raise InvalidOperation("no renderbuffer is bound; call glBindRenderbuffer first")
    return ctx.framebuffers.renderbuffer


def _bound_name(ctx: Context) -> int:
    return ctx.framebuffers.renderbuffer.name if ctx.framebuffers.renderbuffer else 0


query(gl.GL_RENDERBUFFER_BINDING, _bound_name)


@entry_point
def glGenRenderbuffers(ctx: Context, n: int, renderbuffers: Array = None) -> Any:
    return ctx.framebuffers.renderbuffer_names.generate(n, renderbuffers)


@entry_point
def glBindRenderbuffer(ctx: Context, target: int, renderbuffer: int) -> None:
    check_target(target)
    state, name = ctx.framebuffers, int(renderbuffer)
    state.renderbuffer = state.renderbuffer_names.realize(name, Renderbuffer) if name else None


@entry_point
def glDeleteRenderbuffers(ctx: Context, n: Any, renderbuffers: Array = None) -> None:
    state = ctx.framebuffers
    for renderbuffer in state.renderbuffer_names.delete(n, renderbuffers):
        state.detach(ctx, renderbuffer)
        ctx.textures.spares.keep_renderbuffer(ctx, renderbuffer)
        if state.renderbuffer is renderbuffer:
            state.renderbuffer = None


@entry_point
def glIsRenderbuffer(ctx: Context, renderbuffer: int) -> bool:
    return renderbuffer in ctx.framebuffers.renderbuffer_names.objects


@lru_cache(256)
def _checked(
    samples: int, enum: int, width: int, height: int
) -> tuple[InternalFormat, tuple[int, ...], int]:
    internal = renderable_format(enum)
    if not (0 <= width <= limits.TEXTURE_SIZE and 0 <= height <= limits.TEXTURE_SIZE):
        raise InvalidValue(
            f"the size is {width} x {height}; each must be from 0 to {limits.TEXTURE_SIZE}"
        )
    return internal, (int(width), int(height), 1), sample_count(samples)


def _allocate(ctx: Context, target: int, samples: int, enum: int, width: int, height: int) -> None:
    renderbuffer = _bound(ctx, target)
    internal, size, samples = _checked(samples, enum, width, height)
    if spare := ctx.textures.spares.take(ctx, internal, size, samples):
        spare.erase()
    renderbuffer.storage = spare or Storage(internal, size, samples).allocate(ctx)
    renderbuffer.storage_changed(ctx)


@entry_point
def glRenderbufferStorage(
    ctx: Context, target: int, internalformat: int, width: int, height: int
) -> None:
    _allocate(ctx, target, 0, internalformat, width, height)


@entry_point
def glRenderbufferStorageMultisample(
    ctx: Context, target: int, samples: int, internalformat: int, width: int, height: int
) -> None:
    _allocate(ctx, target, samples, internalformat, width, height)


@entry_point
def glGetRenderbufferParameteriv(
    ctx: Context, target: int, pname: int, params: Array = None
) -> Any:
    storage = _bound(ctx, target).storage
    described = storage or Storage(internal_formats()[gl.GL_RGBA], (0, 0, 1))
    answers = {
        gl.GL_RENDERBUFFER_WIDTH: described.size[0],
        gl.GL_RENDERBUFFER_HEIGHT: described.size[1],
        gl.GL_RENDERBUFFER_INTERNAL_FORMAT: described.format.enum,
        gl.GL_RENDERBUFFER_SAMPLES: described.samples,
    } | {size: storage.format.bits(part) if storage else 0 for size, part in _SIZES.items()}
    return deliver(answers[check_enum("renderbuffer parameter", pname, answers)], np.int32, params)
