"""Where an indexed draw's indices are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, Bytes, as_bytes, as_offset, as_values, is_pointer
from softgl.gl.caches import remember
from softgl.gl.errors import InvalidOperation, InvalidValue, check_not_negative

if TYPE_CHECKING:
    from softgl.gl.context import Context

INDEX_SIZES = {gl.GL_UNSIGNED_BYTE: 1, gl.GL_UNSIGNED_SHORT: 2, gl.GL_UNSIGNED_INT: 4}
_DTYPES = {size: np.dtype(f"u{size}") for size in INDEX_SIZES.values()}
_ARENA_BYTES, _SMALL_BYTES = 1 << 16, 1024


class IndexArena:
    """Copies of the user's index arrays, side by side, since most are too small for a Storage.

    Small ones tend to come again, so each is kept once.
    """

    def __init__(self) -> None:
        self._storage, self._used = device.Storage(0), 0
        self._starts: dict[bytes, int] = {}
        self._extremes: dict[tuple[int, int, int], tuple[int, int] | None] = {}

    def add(self, ctx: Context, indices: Bytes) -> tuple[device.Storage, int]:
        content = indices.tobytes() if len(indices) <= _SMALL_BYTES else None
        if content in self._starts:
            return self._storage, self._starts[content]
        start = self._used + -self._used % 4
        if start + len(indices) > self._storage.size:
            self._storage, start = device.Storage(max(len(indices), _ARENA_BYTES)), 0
            self._starts, self._extremes = {}, {}
            ctx.commands.retain(self._storage.size)
        self._used = start + len(indices)
        self._storage.bytes[start : self._used] = indices
        if content:
            self._starts[content] = start
        return self._storage, start

    def extremes(
        self, indices: device.Storage, size: int, offset: int, count: int, restart: int | None
    ) -> tuple[int, int] | None:
        """The lowest and highest index of a draw, wherever they are; None if it has none."""
        known = self._extremes if indices is self._storage and restart is None else {}
        key = size, offset, count
        if key not in known:
            used = index_values(indices, size, offset, count)
            if restart is not None:
                used = used[used != np.int64(restart)]
            # These are quicker than min() and max().
            known[key] = (used.item(used.argmin()), used.item(used.argmax())) if len(used) else None
        return known[key]


class Restarts:
    """Where some indices have the restart index, for as long as they are not written to."""

    def __init__(self) -> None:
        self.known: dict[tuple[int, ...], Any] = {}
        self._is_rewritten = False

    def forget(self) -> None:
        self.known.clear()
        self._is_rewritten = True

    def runs(
        self, indices: device.Storage, mode: int, size: int, offset: int, count: int, restart: int
    ) -> device.Runs:
        key = mode, size, offset, count, restart
        if key not in self.known:
            values = index_values(indices, size, offset, count)
            runs = device.Runs.between_restarts(device.Topology(mode), values, restart)
            remember(self.known, key, runs, 1024)
        return self.known[key]  # type: ignore[no-any-return]

    def sizes_without(self, indices: device.Storage, restart: int) -> int:
        """The sum of the sizes in which no index is that. Libraries leave restarting enabled."""
        if (restart,) not in self.known:
            may_search = indices.size <= _ARENA_BYTES or not self._is_rewritten
            self.known[(restart,)] = sum(
                size
                for size in _DTYPES
                if restart >> 8 * size
                or (may_search and restart not in index_values(indices, size, 0, indices.size))
            )
        return self.known[(restart,)]  # type: ignore[no-any-return]


def index_values(indices: device.Storage, size: int, offset: int, count: int) -> NDArray[Any]:
    """As many of `count` indices as there are."""
    count = max(min(count, (indices.size - offset) // size), 0)
    return indices.bytes[offset : offset + count * size].view(_DTYPES[size])


def index_source(ctx: Context, count: int, size: int, indices: Array) -> tuple[device.Storage, int]:
    """The storage that holds the indices, and where in it they start."""
    buffer, offset = ctx.vertices.array.elements, as_offset(indices)
    if buffer is None:
        if offset is not None and not (offset and is_pointer(indices)):
            raise InvalidOperation(
                "no buffer is bound to GL_ELEMENT_ARRAY_BUFFER, so indices must be an array, and "
                f"not {indices}; note that each vertex array has a binding of its own"
            )
        return ctx.drawing.client_indices.add(ctx, as_bytes(indices, count * size, _DTYPES[size]))
    if offset is None:
        raise InvalidOperation(
            f"buffer {buffer.name} is bound to GL_ELEMENT_ARRAY_BUFFER, so indices must be an "
            "offset into it, such as None"
        )
    check_not_negative(offset=offset)
    buffer.check_unmapped()
    if offset + count * size > buffer.size:
        ctx.warn_once(
            f"the draw reads {count} indices at offset {offset}, past the {buffer.size} bytes of "
            f"buffer {buffer.name}; count is a number of indices",
            key="indices past the buffer",
        )
    return buffer.indices(), min(offset, buffer.size)


def index_sources(indices: Array, drawcount: int) -> list[Array]:
    """The offset or the array of each draw of a glMultiDrawElements."""
    if is_pointer(indices):
        indices = as_values(indices, np.uintp, drawcount)
    if len(indices) < drawcount:
        raise InvalidValue(f"drawcount is {drawcount}, but indices holds {len(indices)} entries")
    listed = indices[:drawcount]
    return listed.tolist() if isinstance(listed, np.ndarray) and listed.ndim == 1 else list(listed)
