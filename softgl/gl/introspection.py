"""What a linked program says of itself: its attributes, outputs, uniforms and blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_text, as_texts, as_values, deliver, deliver_text
from softgl.gl.binaries import program_binary
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidValue, check_enum, check_index, check_not_negative
from softgl.gl.geometry import INPUT_TYPES, OUTPUT_TYPES, declared
from softgl.gl.linkage import NOTHING, ActiveUniform, split_element
from softgl.gl.programs import program_named
from softgl.gl.shaders import c_length
from softgl.lang import types
from softgl.lang.link.results import Attribute, Captured, Linked, Output

if TYPE_CHECKING:
    from softgl.gl.context import Context

_Item = TypeVar("_Item")
_Variable = TypeVar("_Variable", Attribute, Output)
_BASE_NAMES = {"float": "FLOAT", "int": "INT", "uint": "UNSIGNED_INT", "bool": "BOOL"}
_SHAPE_NAMES = {"2DRect": "2D_RECT", "2DMS": "2D_MULTISAMPLE"}


def type_enum(name: str) -> int:
    """GL_FLOAT_VEC3 for "vec3"."""
    kind = types.BY_NAME[name]
    if sampling := kind.sampling:
        words = [
            "" if sampling.base == "float" else f"{_BASE_NAMES[sampling.base]}_",
            f"SAMPLER_{_SHAPE_NAMES.get(sampling.shape, sampling.shape.upper())}",
            "_ARRAY" * sampling.arrayed + "_SHADOW" * sampling.shadow,
        ]
    elif kind.is_matrix:
        words = ["FLOAT_MAT", kind.name.removeprefix("mat")]
    else:
        words = [_BASE_NAMES[kind.base], f"_VEC{kind.rows}" * kind.is_vector]
    return int(getattr(gl, "GL_" + "".join(words)))


def _uniforms(ctx: Context, program: int) -> list[ActiveUniform]:
    linkage = program_named(ctx, program).linkage
    return linkage.active_uniforms if linkage else []


def _linked(ctx: Context, program: int) -> Linked:
    """A program that is not linked has nothing active."""
    linkage = program_named(ctx, program).linkage
    return linkage.linked if linkage else NOTHING


def _at(items: Sequence[_Item], index: int, what: str) -> _Item:
    if not 0 <= index < len(items):
        raise InvalidValue(f"there is no active {what} {index}: the program has {len(items)}")
    return items[index]


def _longest(items: Iterable[Any]) -> int:
    return max((c_length(item.name) for item in items), default=0)


@entry_point
def glGetProgramiv(ctx: Context, program: int, pname: int, params: Array = None) -> Any:
    found, linked = program_named(ctx, program), _linked(ctx, program)
    separate = found.linkage.request.separate if found.linkage else False
    answers: dict[int, Callable[[], int]] = {
        gl.GL_DELETE_STATUS: lambda: found.doomed,
        gl.GL_LINK_STATUS: lambda: found.linkage is not None,
        gl.GL_VALIDATE_STATUS: lambda: found.validated,
        gl.GL_INFO_LOG_LENGTH: lambda: c_length(found.log),
        gl.GL_PROGRAM_BINARY_LENGTH: lambda: len(program_binary(found)) if found.linkage else 0,
        gl.GL_PROGRAM_BINARY_RETRIEVABLE_HINT: lambda: found.retrievable,
        gl.GL_ATTACHED_SHADERS: lambda: len(found.shaders),
        gl.GL_ACTIVE_ATTRIBUTES: lambda: len(linked.attributes),
        gl.GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: lambda: _longest(linked.attributes),
        gl.GL_ACTIVE_UNIFORMS: lambda: len(_uniforms(ctx, program)),
        gl.GL_ACTIVE_UNIFORM_MAX_LENGTH: lambda: _longest(_uniforms(ctx, program)),
        gl.GL_ACTIVE_UNIFORM_BLOCKS: lambda: len(linked.blocks),
        gl.GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: lambda: _longest(linked.blocks),
        gl.GL_GEOMETRY_VERTICES_OUT: lambda: declared(linked).max_vertices,
        gl.GL_GEOMETRY_INPUT_TYPE: lambda: INPUT_TYPES[declared(linked).input_corners],
        gl.GL_GEOMETRY_OUTPUT_TYPE: lambda: OUTPUT_TYPES[declared(linked).output_corners],
        gl.GL_TRANSFORM_FEEDBACK_VARYINGS: lambda: len(linked.captured),
        gl.GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: lambda: _longest(linked.captured),
        gl.GL_TRANSFORM_FEEDBACK_BUFFER_MODE: lambda: (
            gl.GL_SEPARATE_ATTRIBS if separate else gl.GL_INTERLEAVED_ATTRIBS
        ),
    }
    return deliver(answers[check_enum("program parameter", pname, answers)](), np.int32, params)


def _describe(
    item: Attribute | ActiveUniform | Captured,
    capacity: int | None = None,
    length: Array = None,
    size: Array = None,
    kind: Array = None,
    name: Array = None,
) -> tuple[bytes, int, int]:
    """(name, size, type); C's output arguments are filled too, where they are given."""
    return (
        deliver_text(item.name, capacity, length, name),
        deliver(item.length or 1, np.int32, size),
        deliver(type_enum(item.type), np.uint32, kind),
    )


@entry_point
def glGetActiveAttrib(ctx: Context, program: int, index: int, *out: Any) -> tuple[bytes, int, int]:
    return _describe(_at(_linked(ctx, program).attributes, index, "attribute"), *out)


@entry_point
def glGetActiveUniform(ctx: Context, program: int, index: int, *out: Any) -> tuple[bytes, int, int]:
    return _describe(_at(_uniforms(ctx, program), index, "uniform"), *out)


@entry_point
def glGetTransformFeedbackVarying(
    ctx: Context, program: int, index: int, *out: Any
) -> tuple[bytes, int, int]:
    return _describe(_at(_linked(ctx, program).captured, index, "captured varying"), *out)


def _find(variables: Iterable[_Variable], name: str | bytes) -> tuple[_Variable | None, int]:
    """The variable that a name or one of its elements means, and that element's location."""
    stem, element = split_element(as_text(name))
    for each in variables:
        if each.name == stem and each.location >= 0 and (element is None or element < each.length):
            return each, each.location + (element or 0) * types.BY_NAME[each.type].columns
    return None, -1


@entry_point
def glGetAttribLocation(ctx: Context, program: int, name: str | bytes) -> int:
    return _find(program_named(ctx, program).linked().linked.attributes, name)[1]


@entry_point
def glGetFragDataLocation(ctx: Context, program: int, name: str | bytes) -> int:
    return _find(program_named(ctx, program).linked().linked.outputs, name)[1]


@entry_point
def glGetFragDataIndex(ctx: Context, program: int, name: str | bytes) -> int:
    output, _ = _find(program_named(ctx, program).linked().linked.outputs, name)
    return output.source if output else -1


@entry_point
def glGetUniformLocation(ctx: Context, program: int, name: str | bytes) -> int:
    text = name if isinstance(name, str) else as_text(name)
    return program_named(ctx, program).linked().location(text)


def _index_of(name: str, items: Iterable[Any]) -> int:
    matches = (i for i, item in enumerate(items) if item.name in (name, f"{name}[0]"))
    return next(matches, gl.GL_INVALID_INDEX)


@entry_point
def glGetUniformIndices(
    ctx: Context, program: int, count: Any, names: Any = None, out: Array = None
) -> Any:
    """Takes (program, names), or C's (program, count, names, out)."""
    uniforms = _uniforms(ctx, program)
    texts = as_texts(count) if names is None else as_texts(names, count)
    indices = np.array([_index_of(text, uniforms) for text in texts], np.uint32)
    deliver(indices, np.uint32, out)
    return indices


@entry_point
def glGetActiveUniformName(
    ctx: Context,
    program: int,
    index: int,
    bufSize: int | None = None,
    length: Array = None,
    out: Array = None,
) -> bytes:
    uniform = _at(_uniforms(ctx, program), index, "uniform")
    return deliver_text(uniform.name, bufSize, length, out)


_UNIFORM_PARAMETERS: dict[int, Callable[[ActiveUniform], int]] = {
    gl.GL_UNIFORM_TYPE: lambda uniform: type_enum(uniform.type),
    gl.GL_UNIFORM_SIZE: lambda uniform: uniform.length or 1,
    gl.GL_UNIFORM_NAME_LENGTH: lambda uniform: c_length(uniform.name),
    gl.GL_UNIFORM_BLOCK_INDEX: lambda uniform: uniform.block,
    gl.GL_UNIFORM_OFFSET: lambda uniform: uniform.offset,
    gl.GL_UNIFORM_ARRAY_STRIDE: lambda uniform: uniform.array_stride,
    gl.GL_UNIFORM_MATRIX_STRIDE: lambda uniform: uniform.matrix_stride,
    gl.GL_UNIFORM_IS_ROW_MAJOR: lambda uniform: uniform.row_major,
}


@entry_point
def glGetActiveUniformsiv(
    ctx: Context, program: int, count: int, indices: Array, pname: int, params: Array = None
) -> Any:
    uniforms = _uniforms(ctx, program)
    check_not_negative(count=count)
    get = _UNIFORM_PARAMETERS[check_enum("uniform parameter", pname, _UNIFORM_PARAMETERS)]
    values = [get(_at(uniforms, i, "uniform")) for i in as_values(indices, np.uint32, count)]
    return deliver(values, np.int32, params)


@entry_point
def glGetUniformBlockIndex(ctx: Context, program: int, name: str | bytes) -> int:
    return _index_of(as_text(name), _linked(ctx, program).blocks)


@entry_point
def glGetActiveUniformBlockName(
    ctx: Context,
    program: int,
    index: int,
    bufSize: int | None = None,
    length: Array = None,
    out: Array = None,
) -> bytes:
    block = _at(_linked(ctx, program).blocks, index, "uniform block")
    return deliver_text(block.name, bufSize, length, out)


@entry_point
def glGetActiveUniformBlockiv(
    ctx: Context, program: int, index: int, pname: int, params: Array = None
) -> Any:
    block = _at(_linked(ctx, program).blocks, index, "uniform block")
    linkage = program_named(ctx, program).linked()
    uniforms = linkage.active_uniforms
    values = {
        gl.GL_UNIFORM_BLOCK_BINDING: linkage.block_bindings[index],
        gl.GL_UNIFORM_BLOCK_DATA_SIZE: block.size,
        gl.GL_UNIFORM_BLOCK_NAME_LENGTH: c_length(block.name),
        gl.GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS: len(block.members),
        gl.GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES: [
            _index_of(member.name, uniforms) for member in block.members
        ],
        gl.GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER: "vertex" in block.stages,
        gl.GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER: "geometry" in block.stages,
        gl.GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER: "fragment" in block.stages,
    }
    return deliver(values[check_enum("uniform block parameter", pname, values)], np.int32, params)


@entry_point
def glUniformBlockBinding(ctx: Context, program: int, index: int, binding: int) -> None:
    _at(_linked(ctx, program).blocks, index, "uniform block")
    binding = check_index("binding", binding, limits.UNIFORM_BUFFER_BINDINGS)
    program_named(ctx, program).linked().block_bindings[index] = binding
    ctx.touch(dirty.BLOCKS)
