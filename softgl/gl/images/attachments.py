"""Attaching textures and renderbuffers to a framebuffer object, and asking what is attached."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, bad_enum, check_enum, check_index, enum_name
from softgl.gl.images import levels, renderbuffers
from softgl.gl.images.completeness import Attachment, aspect_at
from softgl.gl.images.formats import Aspect
from softgl.gl.images.framebuffers import DEFAULT_COLOR_BUFFERS, Framebuffer, color_point
from softgl.gl.images.textures import CUBE_FACES, SHAPES, Texture
from softgl.units.formats import Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context

_LAYERED = (
    gl.GL_TEXTURE_3D,
    gl.GL_TEXTURE_1D_ARRAY,
    gl.GL_TEXTURE_2D_ARRAY,
    gl.GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
    gl.GL_TEXTURE_CUBE_MAP,
)
_FLAT = (gl.GL_TEXTURE_2D, gl.GL_TEXTURE_RECTANGLE, gl.GL_TEXTURE_2D_MULTISAMPLE, *CUBE_FACES)
_BOUND_AS = {target: levels.texture_target(target) for target in (*SHAPES, *CUBE_FACES)}
_SIZES = {
    getattr(gl, f"GL_FRAMEBUFFER_ATTACHMENT_{name}_SIZE"): name[0].lower()
    for name in renderbuffers.SIZED_COMPONENTS
}


@cache
def _points(attachment: int) -> tuple[int, ...]:
    if attachment == gl.GL_DEPTH_STENCIL_ATTACHMENT:
        return gl.GL_DEPTH_ATTACHMENT, gl.GL_STENCIL_ATTACHMENT
    if attachment in (gl.GL_DEPTH_ATTACHMENT, gl.GL_STENCIL_ATTACHMENT):
        return (int(attachment),)
    point = color_point(attachment)
    if point is None:
        raise bad_enum(
            "attachment, such as GL_COLOR_ATTACHMENT0 or GL_DEPTH_ATTACHMENT", attachment
        )
    return (point,)


def _attach(ctx: Context, target: int, attachment: int, what: Attachment | None) -> None:
    framebuffer = ctx.framebuffers.bound(target)
    if not framebuffer.name:
        raise InvalidOperation(
            "the default framebuffer takes no attachments; bind one from glGenFramebuffers first"
        )
    framebuffer.attach(ctx, _points(attachment), what)


def _texture(ctx: Context, name: int, level: int, targets: Collection[int]) -> Texture:
    texture = ctx.textures.names.existing(name)
    if texture.target not in targets:
        raise InvalidOperation(
            f"{texture} is a {enum_name(texture.target)}, but this call attaches "
            + " or ".join(map(enum_name, targets))
        )
    levels.check_level(texture.target, level)
    return texture


def _image(
    ctx: Context, textarget: int, allowed: Collection[int], name: int, level: int, layer: int = 0
) -> Attachment | None:
    if not name:
        return None
    if textarget not in allowed:
        check_enum("texture target", textarget, (*SHAPES, *CUBE_FACES))
        choices = ", ".join(map(enum_name, allowed))
        raise InvalidOperation(f"textarget is {enum_name(textarget)}; this call takes {choices}")
    texture, bound_as = ctx.textures.names.objects.get(name), _BOUND_AS[textarget]
    if texture is None or texture.target != bound_as:
        texture = _texture(ctx, name, level, (bound_as,))
    return tuple.__new__(Attachment, (texture, *_place(textarget, level, layer)))


@lru_cache(1024)
def _place(textarget: int, level: int, layer: int) -> tuple[int, int, int, bool]:
    """An `Attachment` but for its owner."""
    bound_as, face, level = levels.named(textarget, level)
    return level, face, check_index("layer", layer, SHAPES[bound_as].largest[-1]), False


@entry_point
def glFramebufferTexture1D(
    ctx: Context, target: int, attachment: int, textarget: int, texture: int, level: int
) -> None:
    _attach(ctx, target, attachment, _image(ctx, textarget, (gl.GL_TEXTURE_1D,), texture, level))


@entry_point
def glFramebufferTexture2D(
    ctx: Context, target: int, attachment: int, textarget: int, texture: int, level: int
) -> None:
    _attach(ctx, target, attachment, _image(ctx, textarget, _FLAT, texture, level))


@entry_point
def glFramebufferTexture3D(
    ctx: Context, target: int, attachment: int, textarget: int, texture: int, level: int, layer: int
) -> None:
    image = _image(ctx, textarget, (gl.GL_TEXTURE_3D,), texture, level, layer)
    _attach(ctx, target, attachment, image)


@entry_point
def glFramebufferTextureLayer(
    ctx: Context, target: int, attachment: int, texture: int, level: int, layer: int
) -> None:
    image = None
    if texture:
        chosen = _texture(ctx, texture, level, _LAYERED)
        if chosen.target == gl.GL_TEXTURE_CUBE_MAP:
            image = Attachment(chosen, int(level), face=check_index("face", layer, 6))
        else:
            image = _image(ctx, chosen.target, _LAYERED, texture, level, layer)
    _attach(ctx, target, attachment, image)


@entry_point
def glFramebufferTexture(
    ctx: Context, target: int, attachment: int, texture: int, level: int
) -> None:
    image = None
    if texture:
        chosen = _texture(ctx, texture, level, SHAPES.keys() - {gl.GL_TEXTURE_BUFFER})
        image = Attachment(chosen, int(level), layered=chosen.target in _LAYERED)
    _attach(ctx, target, attachment, image)


@entry_point
def glFramebufferRenderbuffer(
    ctx: Context, target: int, attachment: int, renderbuffertarget: int, renderbuffer: int
) -> None:
    renderbuffers.check_target(renderbuffertarget)
    names = ctx.framebuffers.renderbuffer_names
    _attach(
        ctx, target, attachment, Attachment(names.existing(renderbuffer)) if renderbuffer else None
    )


def _asked_points(framebuffer: Framebuffer, attachment: int) -> tuple[int, ...]:
    if framebuffer.name:
        return _points(attachment)
    points = {
        gl.GL_DEPTH: gl.GL_DEPTH_ATTACHMENT,
        gl.GL_STENCIL: gl.GL_STENCIL_ATTACHMENT,
        gl.GL_FRONT_RIGHT: gl.GL_NONE,
        gl.GL_BACK_RIGHT: gl.GL_NONE,
    } | dict.fromkeys(DEFAULT_COLOR_BUFFERS, gl.GL_COLOR_ATTACHMENT0)
    return (points[check_enum("buffer of the default framebuffer", attachment, points)],)


def _facts(framebuffer: Framebuffer, point: int, attached: Attachment) -> dict[int, int]:
    owner = attached.owner
    kind = gl.GL_TEXTURE if owner.target else gl.GL_RENDERBUFFER
    kind = kind if framebuffer.name else gl.GL_FRAMEBUFFER_DEFAULT
    storage = owner.storage_at(attached.level, attached.face)
    stored = storage.format.parts.get(Aspect.COLOR) if storage else None
    facts = {
        gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE: kind,
        gl.GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING: (
            gl.GL_SRGB if stored and stored.kind is Kind.SRGB else gl.GL_LINEAR
        ),
        gl.GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE: (
            storage.format.aspect_type(aspect_at(point)) if storage else gl.GL_NONE
        ),
    } | {pname: storage.format.bits(part) if storage else 0 for pname, part in _SIZES.items()}
    if framebuffer.name:
        facts[gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME] = owner.name
    if owner.target:
        is_face = owner.target == gl.GL_TEXTURE_CUBE_MAP and not attached.layered
        facts |= {
            gl.GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: attached.level,
            gl.GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE: CUBE_FACES[attached.face] * is_face,
            gl.GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: attached.layer,
            gl.GL_FRAMEBUFFER_ATTACHMENT_LAYERED: attached.layered,
        }
    return facts


@entry_point
def glGetFramebufferAttachmentParameteriv(
    ctx: Context, target: int, attachment: int, pname: int, params: Array = None
) -> Any:
    framebuffer = ctx.framebuffers.bound(target)
    first, *others = _asked_points(framebuffer, attachment)
    attached = framebuffer.attachments.get(first)
    if others and framebuffer.attachments.get(others[0]) != attached:
        raise InvalidOperation(
            "depth and stencil have different attachments; ask about one of them"
        )
    if others and pname == gl.GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE:
        raise InvalidOperation("depth and stencil have different types; ask about one of them")
    if attached:
        facts = _facts(framebuffer, first, attached)
        return deliver(
            facts[check_enum("parameter of this attachment", pname, facts)], np.int32, params
        )
    if pname not in (
        gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
        gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME,
    ):
        raise InvalidOperation(f"nothing is attached to {enum_name(attachment)}")
    return deliver(gl.GL_NONE, np.int32, params)
