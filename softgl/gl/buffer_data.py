"""Filling, reading, copying and mapping buffers."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_bytes, as_offset, deliver, is_ready, writable_bytes
from softgl.gl.buffer_objects import Buffer, Mapping
from softgl.gl.buffers import bound_buffer
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    Choices,
    InvalidOperation,
    InvalidValue,
    OutOfMemory,
    check_enum,
    check_not_negative,
)

if TYPE_CHECKING:
    from softgl.gl.context import Context

_USAGES = Choices(
    "usage",
    gl.GL_STATIC_DRAW, gl.GL_STATIC_READ, gl.GL_STATIC_COPY,
    gl.GL_DYNAMIC_DRAW, gl.GL_DYNAMIC_READ, gl.GL_DYNAMIC_COPY,
    gl.GL_STREAM_DRAW, gl.GL_STREAM_READ, gl.GL_STREAM_COPY,
)  # fmt: skip
_READ, _WRITE = gl.GL_MAP_READ_BIT, gl.GL_MAP_WRITE_BIT
_ACCESS_BITS = {gl.GL_READ_ONLY: _READ, gl.GL_WRITE_ONLY: _WRITE, gl.GL_READ_WRITE: _READ | _WRITE}
_ACCESS_NAMES = {bits: name for name, bits in _ACCESS_BITS.items()}
_WRITE_ONLY_BITS = (
    gl.GL_MAP_INVALIDATE_RANGE_BIT | gl.GL_MAP_INVALIDATE_BUFFER_BIT | gl.GL_MAP_UNSYNCHRONIZED_BIT
)
_ALL_BITS = _READ | _WRITE | _WRITE_ONLY_BITS | gl.GL_MAP_FLUSH_EXPLICIT_BIT


@entry_point
def glBufferData(
    ctx: Context, target: int, size: Any, data: Array, usage: int | None = None
) -> None:
    """Takes (target, data, usage) as well. A size of None is the size of the data."""
    if usage is None:
        size, data, usage = None, size, data
    buffer = ctx.buffers.bound.get(target) or bound_buffer(ctx, target)
    usage = _USAGES[usage]
    if is_ready(data, None) and size in (data.nbytes, None):
        contents = data
    else:
        if size is not None:
            check_not_negative(size=size)
        contents = None if size is not None and as_offset(data) == 0 else as_bytes(data, size)
    size = index(size) if contents is None else contents.nbytes
    if size > limits.BUFFER_SIZE:
        raise OutOfMemory(f"a buffer holds at most {limits.BUFFER_SIZE} bytes, not {size}")
    if contents is None:
        buffer.allocate(ctx, size)
    else:
        buffer.fill(ctx, contents)
    buffer.usage, buffer.access, buffer.mapped = usage, gl.GL_READ_WRITE, None
    buffer.filled_from = data.dtype if isinstance(data, np.ndarray) else None


@entry_point
def glBufferSubData(ctx: Context, target: int, offset: int, size: Any, data: Array = None) -> None:
    """Takes (target, offset, data) as well. A size of None is the size of the data."""
    if data is None:
        size, data = None, size
    buffer, start = ctx.buffers.bound.get(target) or bound_buffer(ctx, target), index(offset)
    if is_ready(data, None) and size in (data.nbytes, None):
        contents = data
    else:
        if size is not None:
            buffer.check_range("write", offset, size)
        contents = as_bytes(data, size)
    size = contents.nbytes
    if buffer.mapped or not 0 <= start <= buffer.size - size:
        buffer.check_range("write", offset, size)
        buffer.check_unmapped()
    if size:
        buffer.put(ctx, start, contents)
        if not start:
            buffer.filled_from = data.dtype if type(data) is np.ndarray else None


@entry_point
def glGetBufferSubData(
    ctx: Context, target: int, offset: int, size: int, data: Array = None
) -> Any:
    """Returns an array of bytes, or fills the array that it is given."""
    buffer = bound_buffer(ctx, target)
    span = buffer.check_range("read", offset, size)
    buffer.check_unmapped()
    if data is None:
        return buffer.read(ctx)[span].copy()
    writable_bytes(data, size)[:] = buffer.read(ctx)[span]
    return data


@entry_point
def glCopyBufferSubData(
    ctx: Context, readTarget: int, writeTarget: int, readOffset: int, writeOffset: int, size: int
) -> None:
    source, destination = bound_buffer(ctx, readTarget), bound_buffer(ctx, writeTarget)
    read = source.check_range("read", readOffset, size)
    written = destination.check_range("write", writeOffset, size)
    if source is destination and read.start < written.stop and written.start < read.stop:
        raise InvalidValue(f"the {size} bytes at {readOffset} overlap those at {writeOffset}")
    source.check_unmapped()
    destination.check_unmapped()
    destination.write(ctx, written.start, written.stop, keep=False)[:] = source.read(ctx)[read]


def map_range(ctx: Context, buffer: Buffer, mapping: Mapping) -> int:
    buffer.check_unmapped()
    start, length, access = mapping
    if access & gl.GL_MAP_INVALIDATE_BUFFER_BIT:
        buffer.allocate(ctx, buffer.size)
    if access & _WRITE:
        waits = not (access & gl.GL_MAP_UNSYNCHRONIZED_BIT and _goes_on(ctx, buffer, start))
        keep = not access & gl.GL_MAP_INVALIDATE_RANGE_BIT
        buffer.make_way(ctx, start, start + length, keep, waits)
        buffer.cursor = ctx.commands.job, start + length
    buffer.mapped, buffer.access = mapping, _ACCESS_NAMES[access & (_READ | _WRITE)]
    buffer.suspend_readers(ctx)
    return buffer.peek().address + start


def _goes_on(ctx: Context, buffer: Buffer, start: int) -> bool:
    """Whether a ring has not come round. If it has, its program trusts draws to be over by now."""
    job, end = buffer.cursor
    return job == ctx.commands.job and start >= end and not ctx.commands.is_observed


def _mapped_address(buffer: Buffer) -> int:
    return buffer.peek().address + buffer.mapped.offset if buffer.mapped else 0


@entry_point
def glMapBuffer(ctx: Context, target: int, access: int) -> int:
    """Returns the address of the contents."""
    buffer = bound_buffer(ctx, target)
    bits = _ACCESS_BITS[check_enum("access", access, _ACCESS_BITS)]
    return map_range(ctx, buffer, Mapping(0, buffer.size, bits))


@entry_point
def glMapBufferRange(ctx: Context, target: int, offset: int, length: int, access: int) -> int:
    """Returns the address of the range."""
    buffer = bound_buffer(ctx, target)
    buffer.check_range("map", offset, length)
    if index(access) & ~_ALL_BITS:
        raise InvalidValue(f"access 0x{access:X} has bits other than the GL_MAP_*_BIT ones")
    if not length:
        raise InvalidOperation("length is 0, so there is nothing to map")
    if not access & (_READ | _WRITE):
        raise InvalidOperation(f"access 0x{access:X} needs GL_MAP_READ_BIT or GL_MAP_WRITE_BIT")
    if access & _READ and access & _WRITE_ONLY_BITS:
        raise InvalidOperation(
            f"access 0x{access:X} reads, so it can neither invalidate nor be unsynchronized"
        )
    if access & gl.GL_MAP_FLUSH_EXPLICIT_BIT and not access & _WRITE:
        raise InvalidOperation("GL_MAP_FLUSH_EXPLICIT_BIT needs GL_MAP_WRITE_BIT")
    return map_range(ctx, buffer, Mapping(index(offset), index(length), index(access)))


def _mapping(buffer: Buffer) -> Mapping:
    if buffer.mapped is None:
        raise InvalidOperation(f"buffer {buffer.name} is not mapped")
    return buffer.mapped


@entry_point
def glFlushMappedBufferRange(ctx: Context, target: int, offset: int, length: int) -> None:
    """Only checks its arguments: what is mapped is the buffer's own memory."""
    mapping = _mapping(bound_buffer(ctx, target))
    if not mapping.access & gl.GL_MAP_FLUSH_EXPLICIT_BIT:
        raise InvalidOperation("the buffer was mapped without GL_MAP_FLUSH_EXPLICIT_BIT")
    if offset < 0 or length < 0 or offset + length > mapping.length:
        raise InvalidValue(
            f"cannot flush {length} bytes at offset {offset}: {mapping.length} bytes are mapped"
        )


@entry_point
def glUnmapBuffer(ctx: Context, target: int) -> bool:
    buffer = bound_buffer(ctx, target)
    if _mapping(buffer).access & _WRITE:
        buffer.filled_from = None
    buffer.mapped = None
    ctx.touch(dirty.VERTICES)  # indices in it can be plain again
    return True


def _parameter(ctx: Context, target: int, pname: int) -> int:
    buffer = bound_buffer(ctx, target)
    mapping = buffer.mapped or Mapping(0, 0, 0)
    values = {
        gl.GL_BUFFER_SIZE: buffer.size,
        gl.GL_BUFFER_USAGE: buffer.usage,
        gl.GL_BUFFER_ACCESS: buffer.access,
        gl.GL_BUFFER_ACCESS_FLAGS: mapping.access,
        gl.GL_BUFFER_MAPPED: buffer.mapped is not None,
        gl.GL_BUFFER_MAP_OFFSET: mapping.offset,
        gl.GL_BUFFER_MAP_LENGTH: mapping.length,
    }
    return values[check_enum("buffer parameter", pname, values)]


@entry_point
def glGetBufferParameteriv(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
    return deliver(_parameter(ctx, target, pname), np.int32, params)


@entry_point
def glGetBufferParameteri64v(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
    return deliver(_parameter(ctx, target, pname), np.int64, params)


@entry_point
def glGetBufferPointerv(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
    check_enum("buffer pointer", pname, (gl.GL_BUFFER_MAP_POINTER,))
    return deliver(_mapped_address(bound_buffer(ctx, target)), np.uintp, params)
