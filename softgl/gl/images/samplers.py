"""Sampler objects, which override the filtering and wrapping of the textures on a unit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.entry import entry_point
from softgl.gl.errors import check_enum, check_index
from softgl.gl.images import limits, parameters
from softgl.gl.images.parameters import SAMPLER_FIELDS, SamplerParameters, Spelling
from softgl.gl.state import query

if TYPE_CHECKING:
    from softgl.gl.context import Context


class SamplerObject:
    def __init__(self, name: int) -> None:
        self.name = name
        self.sampler = SamplerParameters()


def _named(ctx: Context, name: int) -> SamplerObject:
    """Unlike a texture, a sampler can be used as soon as its name is generated."""
    return ctx.textures.sampler_names.realize(name, SamplerObject, generated_only=True)


@entry_point
def glGenSamplers(ctx: Context, count: int, samplers: Array = None) -> Any:
    return ctx.textures.sampler_names.generate(count, samplers)


@entry_point
def glDeleteSamplers(ctx: Context, count: Any, samplers: Array = None) -> None:
    deleted = ctx.textures.sampler_names.delete(count, samplers)
    ctx.textures.samplers = [None if each in deleted else each for each in ctx.textures.samplers]
    ctx.dirty |= dirty.TEXTURES


@entry_point
def glIsSampler(ctx: Context, sampler: int) -> bool:
    names = ctx.textures.sampler_names
    return sampler in names.objects or sampler in names.reserved


@entry_point
def glBindSampler(ctx: Context, unit: int, sampler: int) -> None:
    unit = check_index("texture unit (a number, not GL_TEXTUREn)", unit, limits.TEXTURE_UNITS)
    ctx.textures.samplers[unit] = _named(ctx, sampler) if sampler else None
    ctx.dirty |= dirty.TEXTURES


def _set(ctx: Context, name: int, pname: int, read: Callable[[int, Any], Any], given: Any) -> None:
    chosen = _named(ctx, name)
    value = read(check_enum("sampler parameter", pname, SAMPLER_FIELDS), given)
    chosen.sampler = parameters.with_parameter(chosen.sampler, SAMPLER_FIELDS, pname, value)
    ctx.touch(dirty.TEXTURES)


def _setter(read: Callable[[int, Any], Any]) -> Callable[[Context, int, int, Array], None]:
    return lambda ctx, sampler, pname, param: _set(ctx, sampler, pname, read, param)


def _getter(spelling: Spelling) -> Callable[..., Any]:
    def get(ctx: Context, sampler: int, pname: int, params: Array = None) -> Any:
        chosen = _named(ctx, sampler)
        field, _ = SAMPLER_FIELDS[check_enum("sampler parameter", pname, SAMPLER_FIELDS)]
        return spelling.answer(pname, getattr(chosen.sampler, field), params)

    return get


def _bound_name(ctx: Context) -> int:
    bound = ctx.textures.samplers[ctx.textures.active]
    return bound.name if bound else 0


query(gl.GL_SAMPLER_BINDING, _bound_name)

glSamplerParameteri = entry_point(_setter(parameters.scalar), "glSamplerParameteri")
glSamplerParameterf = entry_point(_setter(parameters.scalar), "glSamplerParameterf")
glSamplerParameteriv = entry_point(_setter(parameters.INTS.read), "glSamplerParameteriv")
glSamplerParameterfv = entry_point(_setter(parameters.FLOATS.read), "glSamplerParameterfv")
glSamplerParameterIiv = entry_point(_setter(parameters.PURE_INTS.read), "glSamplerParameterIiv")
glSamplerParameterIuiv = entry_point(_setter(parameters.PURE_UINTS.read), "glSamplerParameterIuiv")
glGetSamplerParameteriv = entry_point(_getter(parameters.INTS), "glGetSamplerParameteriv")
glGetSamplerParameterfv = entry_point(_getter(parameters.FLOATS), "glGetSamplerParameterfv")
glGetSamplerParameterIiv = entry_point(_getter(parameters.PURE_INTS), "glGetSamplerParameterIiv")
glGetSamplerParameterIuiv = entry_point(_getter(parameters.PURE_UINTS), "glGetSamplerParameterIuiv")
