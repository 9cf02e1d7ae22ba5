"""glTexParameter, glGetTexParameter and glGetTexLevelParameter."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidEnum, InvalidOperation, bad_enum, enum_name
from softgl.gl.images import parameters
from softgl.gl.images.formats import Aspect, is_generic_compressed
from softgl.gl.images.levels import ANY_IMAGE_TARGET, Level, select
from softgl.gl.images.parameters import SAMPLER_FIELDS, TEXTURE_FIELDS, Spelling, with_parameter
from softgl.gl.images.storage import Storage
from softgl.gl.images.textures import MULTISAMPLE_TARGETS, Texture
from softgl.gl.state import query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_SWIZZLES = range(gl.GL_TEXTURE_SWIZZLE_R, gl.GL_TEXTURE_SWIZZLE_A + 1)
_NOT_FOR_RECTANGLES = {
    gl.GL_REPEAT,
    gl.GL_MIRRORED_REPEAT,
    *(name for name, (_, between) in parameters.MIN_FILTERS.items() if between is not None),
}


def _texture(ctx: Context, target: int) -> Texture:
    if target == gl.GL_TEXTURE_BUFFER:
        raise InvalidEnum("a GL_TEXTURE_BUFFER has no parameters")
    return ctx.textures.current(target)


def _set(ctx: Context, texture: Texture, pname: int, value: Any) -> None:
    sampler, others = texture.sampler, texture.parameters
    if pname in SAMPLER_FIELDS:
        sampler = with_parameter(sampler, SAMPLER_FIELDS, pname, value)
    elif pname in TEXTURE_FIELDS:
        others = with_parameter(others, TEXTURE_FIELDS, pname, value)
    elif pname == gl.GL_TEXTURE_SWIZZLE_RGBA:
        for channel, source in zip(_SWIZZLES, value, strict=True):
            others = with_parameter(others, TEXTURE_FIELDS, channel, source)
    else:
        raise bad_enum("texture parameter", pname)
    if not texture.shape.shrinking:
        _check_without_mipmaps(texture, pname, value)
    if sampler is not texture.sampler or others is not texture.parameters:
        texture.set_sampling(ctx, sampler, others)


def _check_without_mipmaps(texture: Texture, pname: int, value: Any) -> None:
    target = enum_name(texture.target)
    if pname == gl.GL_TEXTURE_BASE_LEVEL and value:
        raise InvalidOperation(f"the base level is {value}, but a {target} has only level 0")
    if pname in SAMPLER_FIELDS and texture.target in MULTISAMPLE_TARGETS:
        raise InvalidEnum(
            f"a {target} is never filtered or wrapped, so it has no {enum_name(pname)}"
        )
    wraps_or_filters = (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T, gl.GL_TEXTURE_MIN_FILTER)
    if pname in wraps_or_filters and value in _NOT_FOR_RECTANGLES:
        raise InvalidEnum(
            f"a {target} cannot repeat or use mipmaps, as {enum_name(int(value))} does"
        )


def _setter(read: Callable[[int, Any], Any]) -> Callable[[Context, int, int, Array], None]:
    def set_parameter(ctx: Context, target: int, pname: int, param: Array) -> None:
        _set(ctx, _texture(ctx, target), pname, read(pname, param))

    return set_parameter


def _value(texture: Texture, pname: int) -> Any:
    if pname in SAMPLER_FIELDS:
        return getattr(texture.sampler, SAMPLER_FIELDS[pname][0])
    if pname in TEXTURE_FIELDS:
        return getattr(texture.parameters, TEXTURE_FIELDS[pname][0])
    answers = {
        gl.GL_TEXTURE_SWIZZLE_RGBA: texture.parameters.swizzle,
        gl.GL_TEXTURE_RESIDENT: True,
        gl.GL_TEXTURE_IMMUTABLE_FORMAT: texture.immutable_levels > 0,
    }
    if pname not in answers:
        raise bad_enum("texture parameter", pname)
    return answers[pname]


def _getter(spelling: Spelling) -> Callable[..., Any]:
    def get(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
        return spelling.answer(pname, _value(_texture(ctx, target), pname), params)

    return get


glTexParameteri = entry_point(_setter(parameters.scalar), "glTexParameteri")
glTexParameterf = entry_point(_setter(parameters.scalar), "glTexParameterf")
glTexParameteriv = entry_point(_setter(parameters.INTS.read), "glTexParameteriv")
glTexParameterfv = entry_point(_setter(parameters.FLOATS.read), "glTexParameterfv")
glTexParameterIiv = entry_point(_setter(parameters.PURE_INTS.read), "glTexParameterIiv")
glTexParameterIuiv = entry_point(_setter(parameters.PURE_UINTS.read), "glTexParameterIuiv")
glTexParameter = entry_point(_setter(parameters.FLOATS.read), "glTexParameter")  # PyOpenGL's own
glGetTexParameteriv = entry_point(_getter(parameters.INTS), "glGetTexParameteriv")
glGetTexParameterfv = entry_point(_getter(parameters.FLOATS), "glGetTexParameterfv")
glGetTexParameterIiv = entry_point(_getter(parameters.PURE_INTS), "glGetTexParameterIiv")
glGetTexParameterIuiv = entry_point(_getter(parameters.PURE_UINTS), "glGetTexParameterIuiv")

_COMPONENTS = ("RED", "GREEN", "BLUE", "ALPHA", "LUMINANCE", "INTENSITY", "DEPTH")
_SIZES = {getattr(gl, f"GL_TEXTURE_{name}_SIZE"): name[0].lower() for name in _COMPONENTS}
_SIZES |= {gl.GL_TEXTURE_STENCIL_SIZE: "s", gl.GL_TEXTURE_SHARED_SIZE: "e"}
_TYPES = {getattr(gl, f"GL_TEXTURE_{name}_TYPE"): name[0].lower() for name in _COMPONENTS}


def _buffer_name(texture: Texture) -> int:
    return texture.buffer.name if texture.buffer else 0


def _described(level: Level) -> Storage | None:
    """The level's storage; for a buffer texture, one without memory that has its size."""
    buffer, internal = level.texture.buffer, level.texture.buffer_format
    if buffer and internal:
        return Storage(internal, (buffer.size // internal.parts[Aspect.COLOR].size, 1, 1))
    return level.storage


def _level_value(level: Level, pname: int) -> int:
    storage = _described(level)
    if pname in _SIZES:
        return storage.format.bits(_SIZES[pname]) if storage else 0
    if pname in _TYPES:
        return storage.format.component_type(_TYPES[pname]) if storage else gl.GL_NONE
    if pname == gl.GL_TEXTURE_COMPRESSED_IMAGE_SIZE:
        return level.compressed_blocks().nbytes
    internal = gl.GL_RGBA
    if storage:
        generic = is_generic_compressed(storage.format)
        internal = storage.format.base if generic else storage.format.enum
    answers = {
        gl.GL_TEXTURE_WIDTH: level.size_of(storage)[0],
        gl.GL_TEXTURE_HEIGHT: level.size_of(storage)[1],
        gl.GL_TEXTURE_DEPTH: level.size_of(storage)[2],
        gl.GL_TEXTURE_BORDER: storage.border if storage else 0,
        gl.GL_TEXTURE_INTERNAL_FORMAT: internal,
        gl.GL_TEXTURE_COMPRESSED: bool(storage and storage.format.compressed),
        gl.GL_TEXTURE_SAMPLES: storage.samples if storage else 0,
        gl.GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: storage.fixed_locations if storage else True,
        gl.GL_TEXTURE_BUFFER_DATA_STORE_BINDING: _buffer_name(level.texture),
    }
    if pname not in answers:
        raise bad_enum("texture level parameter", pname)
    return answers[pname]


@entry_point
def glGetTexLevelParameteriv(
    ctx: Context, target: int, level: int, pname: int, params: Array = None
) -> Any:
    return deliver(
        _level_value(select(ctx, target, level, ANY_IMAGE_TARGET), pname), np.int32, params
    )


@entry_point
def glGetTexLevelParameterfv(
    ctx: Context, target: int, level: int, pname: int, params: Array = None
) -> Any:
    value = _level_value(select(ctx, target, level, ANY_IMAGE_TARGET), pname)
    return deliver(value, np.float32, params)


query(
    gl.GL_TEXTURE_BUFFER_DATA_STORE_BINDING,
    lambda ctx: _buffer_name(ctx.textures.current(gl.GL_TEXTURE_BUFFER)),
)
