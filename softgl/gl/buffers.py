"""Making, deleting and binding buffers."""

from __future__ import annotations

from functools import lru_cache, partial
from operator import index
from typing import TYPE_CHECKING, Any

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.buffer_objects import Buffer
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidOperation,
    InvalidValue,
    bad_enum,
    check_enum,
    check_index,
    enum_name,
)
from softgl.gl.state import INDEXED_QUERIES, query
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context

# Each target, and the name by which glGet tells what is bound to it.
TARGETS = {
    gl.GL_ARRAY_BUFFER: gl.GL_ARRAY_BUFFER_BINDING,
    gl.GL_ELEMENT_ARRAY_BUFFER: gl.GL_ELEMENT_ARRAY_BUFFER_BINDING,
    gl.GL_UNIFORM_BUFFER: gl.GL_UNIFORM_BUFFER_BINDING,
    gl.GL_TEXTURE_BUFFER: gl.GL_TEXTURE_BUFFER,
    gl.GL_TRANSFORM_FEEDBACK_BUFFER: gl.GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
    gl.GL_PIXEL_PACK_BUFFER: gl.GL_PIXEL_PACK_BUFFER_BINDING,
    gl.GL_PIXEL_UNPACK_BUFFER: gl.GL_PIXEL_UNPACK_BUFFER_BINDING,
    gl.GL_COPY_READ_BUFFER: gl.GL_COPY_READ_BUFFER,
    gl.GL_COPY_WRITE_BUFFER: gl.GL_COPY_WRITE_BUFFER,
}
_BINDINGS = {
    gl.GL_UNIFORM_BUFFER: limits.UNIFORM_BUFFER_BINDINGS,
    gl.GL_TRANSFORM_FEEDBACK_BUFFER: limits.FEEDBACK_BUFFERS,
}


class Range(NamedTuple):
    """What is bound to an indexed target. A size of 0 stands for the whole buffer."""

    buffer: Buffer | None = None
    offset: int = 0
    size: int = 0

    @property
    def available(self) -> int:
        rest = max(self.buffer.size - self.offset, 0) if self.buffer else 0
        return min(self.size or rest, rest)


_range = partial(tuple.__new__, Range)  # from all its fields, in a third of the time


class BufferBindings:
    """The element array binding is not here: it is part of the vertex array."""

    def __init__(self) -> None:
        self.bound: dict[int, Buffer | None] = dict.fromkeys(TARGETS)
        del self.bound[gl.GL_ELEMENT_ARRAY_BUFFER]
        self.ranges = {target: [Range()] * count for target, count in _BINDINGS.items()}

    def unbind(self, buffer: Buffer) -> None:
        for target, each in self.bound.items():
            if each is buffer:
                self.bound[target] = None
        for ranges in self.ranges.values():
            ranges[:] = [Range() if each.buffer is buffer else each for each in ranges]


def _bound(ctx: Context, target: int) -> Buffer | None:
    if target == gl.GL_ELEMENT_ARRAY_BUFFER:
        return ctx.vertices.array.elements
    if target not in TARGETS:
        raise bad_enum("buffer target", target, TARGETS)
    return ctx.buffers.bound[target]


def bound_buffer(ctx: Context, target: int) -> Buffer:
    buffer = ctx.buffers.bound.get(target) or _bound(ctx, target)
    if buffer is None:
        raise InvalidOperation(f"no buffer is bound to {enum_name(target)}; call glBindBuffer")
    return buffer


@entry_point
def glGenBuffers(ctx: Context, n: int, buffers: Array = None) -> Any:
    return ctx.shared.buffers.generate(n, buffers)


@entry_point
def glIsBuffer(ctx: Context, buffer: int) -> bool:
    return buffer in ctx.shared.buffers.objects


@entry_point
def glDeleteBuffers(ctx: Context, n: Any, buffers: Array = None) -> None:
    state = ctx.buffers
    for buffer in ctx.shared.buffers.delete(n, buffers):
        buffer.mapped = None
        ctx.vertices.array.detach(buffer)
        if state.bound[gl.GL_ARRAY_BUFFER] is buffer:
            state.bound[gl.GL_ARRAY_BUFFER] = None
        if buffer.has_had_other_targets:
            state.unbind(buffer)
        buffer.retire(ctx, buffer.own)


@entry_point
def glBindBuffer(ctx: Context, target: int, buffer: int) -> None:
    if target not in TARGETS:
        raise bad_enum("buffer target", target, TARGETS)
    names = ctx.shared.buffers
    found = (names.objects.get(buffer) or names.realize(buffer, Buffer)) if buffer else None
    if target == gl.GL_ARRAY_BUFFER:
        ctx.buffers.bound[target] = found
    elif target != gl.GL_ELEMENT_ARRAY_BUFFER:
        if found:
            found.has_had_other_targets = True
        ctx.buffers.bound[target] = found
    elif found is not ctx.vertices.array.elements:
        ctx.vertices.array.elements = found
        ctx.dirty |= dirty.VERTICES


@lru_cache(4096)
def _checked_range(target: int, number: int, offset: int, size: int) -> tuple[int, int, int]:
    count = _BINDINGS[check_enum("indexed buffer target", target, _BINDINGS)]
    number, uniform = check_index("binding", number, count), target == gl.GL_UNIFORM_BUFFER
    alignment = limits.UNIFORM_BUFFER_ALIGNMENT if uniform else 4
    if offset < 0 or offset % alignment:
        raise InvalidValue(f"offset is {offset}, and must be 0 or a multiple of {alignment}")
    if size % 4 and not uniform:
        raise InvalidValue(f"size is {size}, and must be a multiple of 4")
    return number, index(offset), index(size)


def _bind_range(ctx: Context, target: int, number: int, name: int, offset: int, size: int) -> None:
    if target == gl.GL_TRANSFORM_FEEDBACK_BUFFER and ctx.feedback.active:
        raise InvalidOperation("transform feedback is active; call glEndTransformFeedback first")
    number, offset, size = _checked_range(target, number, offset, size)
    names, state = ctx.shared.buffers, ctx.buffers
    buffer = state.bound[target] = (
        (names.objects.get(name) or names.realize(name, Buffer)) if name else None
    )
    if buffer:
        buffer.has_had_other_targets = True
    fields = buffer, offset, size
    if state.ranges[target][number] != fields:
        state.ranges[target][number] = _range(fields)
        ctx.dirty |= dirty.RANGES


@entry_point
def glBindBufferBase(ctx: Context, target: int, index: int, buffer: int) -> None:
    _bind_range(ctx, target, index, buffer, 0, 0)


@entry_point
def glBindBufferRange(
    ctx: Context, target: int, number: int, buffer: int, offset: int, size: int
) -> None:
    if not buffer:
        offset = size = 0
    elif size <= 0:
        raise InvalidValue(f"size is {size}, and must be more than 0")
    _bind_range(ctx, target, number, buffer, offset, size)


def name_of(buffer: Buffer | None) -> int:
    return buffer.name if buffer else 0


def _declare_binding(target: int) -> None:
    query(TARGETS[target], lambda ctx: name_of(_bound(ctx, target)))


def _declare_ranges(target: int, start: int, size: int) -> None:
    def bound_range(ctx: Context, number: int) -> Range:
        ranges = ctx.buffers.ranges[target]
        return ranges[check_index("binding", number, len(ranges))]

    INDEXED_QUERIES[TARGETS[target]] = lambda ctx, i: name_of(bound_range(ctx, i).buffer)
    INDEXED_QUERIES[start] = lambda ctx, i: bound_range(ctx, i).offset
    INDEXED_QUERIES[size] = lambda ctx, i: bound_range(ctx, i).size


for _target in TARGETS:
    _declare_binding(_target)
_declare_ranges(gl.GL_UNIFORM_BUFFER, gl.GL_UNIFORM_BUFFER_START, gl.GL_UNIFORM_BUFFER_SIZE)
_declare_ranges(
    gl.GL_TRANSFORM_FEEDBACK_BUFFER,
    gl.GL_TRANSFORM_FEEDBACK_BUFFER_START,
    gl.GL_TRANSFORM_FEEDBACK_BUFFER_SIZE,
)
