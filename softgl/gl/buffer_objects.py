"""A buffer's contents, which may change while recorded draws still need the old ones."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Bytes
from softgl.gl.errors import InvalidOperation, InvalidValue
from softgl.gl.indices import Restarts
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.vertex_input import Inputs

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
            self.first_contents = b""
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

    def write(self, ctx: Context, start: int, end: int, keep: bool = True) -> Bytes:
        """The range that way has been made for."""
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
        self.first_contents = b""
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
