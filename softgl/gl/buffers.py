"""Buffer objects and where they are bound."""

from __future__ import annotations

from functools import lru_cache, partial
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidOperation,
    InvalidValue,
    bad_enum,
    check_enum,
    check_index,
    enum_name,
)
from softgl.gl.indices import Restarts
from softgl.gl.state import INDEXED_QUERIES, query
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.vertex_input import Inputs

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
_EMPTY = device.Storage(0)
_MOST_INLINED_BYTES = 2048
_FIRST_DRAWS, _MOST_PASSING_BYTES = 2, 1 << 15
_MOST_COPIED_BYTES = 1 << 19  # beyond this it is quicker to finish the draws than to rename


class Mapping(NamedTuple):
    offset: int
    length: int
    access: int  # GL_MAP_*_BIT


class Buffer:
    """Recorded draws keep storage alive, so a write gives the buffer new storage if need be."""

    # These stand here until they change, since many buffers last for one draw.
    has_had_other_targets = False  # than those of vertices and indices
    slots: tuple[int, ...] = ()  # of vertex arrays, that have ever pointed into it
    readers: set[Inputs] | None = None  # that have cached the storage
    first_contents = b""  # which stand in for storage until something asks for that
    usage, access = gl.GL_STATIC_DRAW, gl.GL_READ_WRITE
    filled_from: np.dtype[Any] | None = None  # for warning of a misread array
    dirties = dirty.VERTICES  # and the bits for the other uses that it has been put to
    restarts: Restarts | None = None
    cursor = -1, 0  # a job, and where the last mapping to write in it ended
    _frozen: device.Storage | None = None
    _is_lent = False  # recorded draws may hold the storage

    def __init__(self, name: int) -> None:
        self.name = name
        self.size = 0
        self.own: device.Storage | None = None
        self.filled = 0  # nothing past this has been written since glBufferData
        self.inlined = 0  # so many bytes travel with each draw, as uniforms do
        self.first_draws = 0  # so many more take a copy, since its contents may not outlive them
        self.extent = 0  # of those copies
        self.mapped: Mapping | None = None

    def peek(self) -> device.Storage:
        """The storage, for one who reads it only at once."""
        if self.own is None:
            self.own = device.Storage.holding(self.first_contents) if self.size else _EMPTY
        return self.own

    def lend(self) -> device.Storage:
        """The storage, for draws to be recorded with."""
        self._is_lent = True
        return self.own or self.peek()

    def indices(self) -> device.Storage:
        """The same, or a copy that is quicker to make."""
        if self.own:
            self._is_lent = True
            return self.own
        if self._frozen is None:
            self._frozen = device.Storage.frozen(self.first_contents)
        return self._frozen

    def fill(self, ctx: Context, contents: NDArray[Any]) -> None:
        """Take a new size and contents. A small buffer may change again before it needs storage."""
        size = contents.nbytes
        is_rewritten = size == self.size and (self.own or self.slots)
        if is_rewritten or not 0 < size <= _MOST_PASSING_BYTES:
            self.allocate(ctx, size)
            self.put(ctx, 0, contents)
            return
        if self.size or self.own or self._frozen:
            self._let_go(ctx)
        self.first_contents, self.first_draws = contents.tobytes(), _FIRST_DRAWS
        self.size = self.filled = self.extent = size
        self.invalidate(ctx)

    def _let_go(self, ctx: Context) -> None:
        if self.restarts:
            self._forget_restarts(ctx)
        if self.own:
            self.retire(ctx, self.own)
        self.own, self.inlined, self._frozen, self._is_lent = None, 0, None, False

    def read(self, ctx: Context) -> Bytes:
        return self.peek().bytes

    def make_way(self, ctx: Context, start: int, end: int, keep: bool, waits: bool = True) -> Bytes:
        """Let a range be changed at once. Without `keep`, what it holds may be anything."""
        filled, storage = self.filled, self.own or self.peek()
        if end > filled:
            self.filled = end
            if end > self.inlined > 0:
                self.inlined = 0
                self.invalidate(ctx)
        if self.restarts:
            self._forget_restarts(ctx)
        if self._frozen:
            self._frozen = None
            ctx.touch(dirty.VERTICES)
        if self._is_lent and start < filled and waits and ctx.commands.uses(storage):
            storage = self._make_idle(ctx, filled if keep or start or end < filled else 0)
        if not (self.readers or self.inlined):
            self._expect_draws(ctx)
        return storage.bytes

    def _expect_draws(self, ctx: Context) -> None:
        """Of contents that no inputs have been made for."""
        self.extent = min(self.size, 1 << (self.filled - 1).bit_length())  # few kinds, for caches
        if self.first_draws == _FIRST_DRAWS - 1 and self.extent <= _MOST_INLINED_BYTES:
            self.inlined, self.first_draws = self.extent, 0  # the last ones served a single draw
            self.invalidate(ctx)
        else:
            self.first_draws = _FIRST_DRAWS if self.extent <= _MOST_PASSING_BYTES else 0

    def write(
        self, ctx: Context, start: int = 0, end: int | None = None, keep: bool = True
    ) -> Bytes:
        """The range that way has been made for."""
        end = self.size if end is None else end
        return self.make_way(ctx, start, end, keep)[start:end]

    def put(self, ctx: Context, start: int, contents: NDArray[Any]) -> None:
        """Write a contiguous array."""
        end = start + contents.nbytes
        memory = self.make_way(ctx, start, end, False)
        if end - start <= _MOST_INLINED_BYTES:  # numpy is slow to start
            memory.data[start:end] = contents.tobytes()
        else:
            memory[start:end] = np.frombuffer(contents, np.uint8)

    def _make_idle(self, ctx: Context, kept: int) -> device.Storage:
        if kept > _MOST_COPIED_BYTES:
            ctx.commands.flush()
            return self.peek()
        fresh = device.Storage(self.size)
        fresh.bytes[:kept] = self.peek().bytes[:kept]
        # What is rewritten between draws will be again. If it is small, stop renaming it.
        self.inlined = min(self.size, 2 * self.filled) if self.filled <= _MOST_INLINED_BYTES else 0
        self._replace(ctx, fresh)
        return fresh

    def allocate(self, ctx: Context, size: int) -> None:
        """Let go of the contents."""
        rewritten = size == self.size
        if not rewritten or self.mapped or (self._is_lent and ctx.commands.uses(self.peek())):
            fresh = device.Storage(size)
            self.inlined = size if rewritten and size <= _MOST_INLINED_BYTES else 0
            self.first_draws = 0
            self._replace(ctx, fresh)
        self.filled = 0
        if self.restarts:
            self._forget_restarts(ctx)

    def _forget_restarts(self, ctx: Context) -> None:
        if self.restarts and self.restarts.known:
            self.restarts.forget()
            ctx.touch(dirty.VERTICES)

    def known_restarts(self) -> Restarts:
        self.restarts = self.restarts or Restarts()
        return self.restarts

    def _replace(self, ctx: Context, storage: device.Storage) -> None:
        old, self.own, self.size, self._frozen = self.own, storage, storage.size, None
        self.retire(ctx, old)
        self._is_lent = False

    def retire(self, ctx: Context, storage: device.Storage | None) -> None:
        self.invalidate(ctx)
        # A small one is quicker to count than to ask about.
        if storage and (storage.size <= _MOST_INLINED_BYTES or ctx.commands.uses(storage)):
            ctx.commands.retain(storage.size)

    def invalidate(self, ctx: Context) -> None:
        """Make the next draws look at this buffer again."""
        while self.readers:
            self.readers.pop().drop()
        ctx.touch(self.dirties)

    def suspend_readers(self, ctx: Context) -> None:
        """Make the next draws see whether it is mapped."""
        for inputs in self.readers or ():
            inputs.stale = True
        ctx.touch(dirty.VERTICES | (dirty.RANGES if self.dirties & dirty.BLOCKS else 0))

    def add_reader(self, inputs: Inputs) -> None:
        self.readers = self.readers or set()
        self.readers.add(inputs)

    def remove_reader(self, inputs: Inputs) -> None:
        if self.readers:
            self.readers.discard(inputs)

    def check_unmapped(self) -> None:
        if self.mapped:
            raise InvalidOperation(f"buffer {self.name} is mapped; call glUnmapBuffer first")

    def check_range(self, verb: str, offset: int, size: int) -> slice:
        start = index(offset)
        end = start + index(size)
        if not 0 <= start <= end <= self.size:
            raise InvalidValue(
                f"cannot {verb} {size} bytes at offset {offset}: buffer {self.name} holds "
                f"{self.size} bytes (glBufferData sets the size)"
            )
        return slice(start, end)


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
        if buffer.own:
            buffer.retire(ctx, buffer.own)
        else:
            buffer.invalidate(ctx)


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
