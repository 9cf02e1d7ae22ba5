"""Buffers and images: zeroed, aligned memory with room for the kernels' wide loads."""

from __future__ import annotations

import ctypes
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from softgl.jit.abi import SLACK_BYTES
from softgl.raster.layout import Surface
from softgl.units.formats import Format

Bytes: TypeAlias = "np.ndarray[Any, np.dtype[np.uint8]]"

_pointer_at = ctypes.c_size_t.from_address
_count_at = ctypes.c_uint64.from_address
_CACHE_LINE = 64
_BYTE = np.dtype(np.uint8)
_first_byte = ctypes.c_char.from_buffer
BYTES_START = bytes.__basicsize__ - 1  # from the `id` of some bytes to the first of them
SLACK = bytes(SLACK_BYTES)  # for the end of constants
MAX_BYTES = 1 << 32  # routines reach into a buffer or an image with 32-bit offsets


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def address_of(array: np.ndarray[Any, Any]) -> int:
    # numpy's C interface fixes this place, and its Python ones take several times as long.
    assert isinstance(array, np.ndarray)
    return _pointer_at(id(array) + object.__basicsize__).value


def writable_address(memory: Any) -> int:
    """Quicker than `address_of`, for memory that is contiguous, writable and not empty."""
    return ctypes.addressof(_first_byte(memory))


class Storage:
    """`size` bytes, as the array `bytes` and at `address`. Raises MemoryError.

    A recorded draw reads them later: while `CommandBuffer.uses` a storage, write to a `copy()`.
    """

    __slots__ = ("__weakref__", "address", "bytes", "size")

    def __init__(self, size: int) -> None:
        if size >= MAX_BYTES:
            raise MemoryError(f"{size} bytes is past the limit of 4 GiB for one buffer or image")
        block = np.zeros(size + _CACHE_LINE + SLACK_BYTES, _BYTE)
        start = writable_address(block)
        skipped = -start % _CACHE_LINE
        self.size, self.address = size, start + skipped
        self.bytes: Bytes = block[skipped : skipped + size]

    @classmethod
    def holding(cls, content: Any) -> Storage:
        """A copy of bytes or of a contiguous array."""
        source = np.frombuffer(content, np.uint8)
        storage = cls(source.size)
        storage.bytes[:] = source
        return storage

    @classmethod
    def frozen(cls, content: bytes) -> Storage:
        """The same, for a few bytes that are never written, and need no alignment."""
        storage, kept = cls.__new__(cls), content + SLACK
        storage.size, storage.address = len(content), id(kept) + BYTES_START
        storage.bytes = np.frombuffer(kept, _BYTE, len(content))
        return storage

    def copy(self) -> Storage:
        return Storage.holding(self.bytes)


@lru_cache(1024)
def _padded(texel: int, width: int, height: int, planes: int) -> tuple[int, int, int]:
    """The bytes of a row, of a plane and of the whole."""
    # The rasterizer works on blocks of 8 x 2, and a bilinear filter reads one row too far.
    # Each plane also has a spare column and row, for `softgl.units.aprons`.
    line = round_up(_CACHE_LINE, texel)
    row_bytes = round_up(width, 8) * texel + line * (width % 8 == 0)
    if row_bytes % (4 * _CACHE_LINE) == 0 and row_bytes > 4 * _CACHE_LINE:
        row_bytes += line  # or columns would share cache sets
    plane_bytes = row_bytes * round_up(height + 1, 2)
    return row_bytes, plane_bytes, round_up(plane_bytes * planes + row_bytes, _CACHE_LINE)


class Image:
    """One mip level: `layers * samples` planes of rows, bottom row first. Raises MemoryError.

    Call `CommandBuffer.settle` before Python reads or writes its `texels`.
    """

    __slots__ = (
        "__weakref__", "_changes", "_surfaces", "address", "format", "height", "layers", "memory",
        "plane_bytes", "row_bytes", "samples", "versions", "width",
    )  # fmt: skip
    _changes: Any

    def __init__(
        self, format: Format, width: int, height: int, layers: int = 1, samples: int = 1
    ) -> None:
        self.row_bytes, self.plane_bytes, end = _padded(
            format.size, width, height, layers * samples
        )
        storage = Storage(end + 16)
        self._describe(format, width, height, layers, samples, storage.bytes, storage.address)
        self.versions = storage.address + end
        self._changes = _count_at(self.versions)

    @classmethod
    def over(
        cls,
        memory: Bytes,
        format: Format,
        width: int,
        height: int = 1,
        layers: int = 1,
        row_bytes: int = 0,
        plane_bytes: int = 0,
    ) -> Image:
        """An image in contiguous memory that exists already; it has no slack of its own.

        It can be copied to and from, but not drawn to. Rows and planes default to being packed.
        """
        row_bytes = row_bytes or width * format.size
        plane_bytes = plane_bytes or row_bytes * height
        end = (layers - 1) * plane_bytes + (height - 1) * row_bytes + width * format.size
        if width * height * layers and end > memory.nbytes:
            raise ValueError(f"the image needs {end} bytes, and the memory has {memory.nbytes}")
        image = cls.__new__(cls)
        image._describe(format, width, height, layers, 1, memory, address_of(memory))
        image.row_bytes, image.plane_bytes = row_bytes, plane_bytes
        image.versions, image._changes = 0, ctypes.c_uint64()
        return image

    def _describe(
        self,
        format: Format,
        width: int,
        height: int,
        layers: int,
        samples: int,
        memory: Bytes,
        address: int,
    ) -> None:
        self.format = format
        self.width, self.height, self.layers, self.samples = width, height, layers, samples
        self.memory, self.address = memory, address
        self._surfaces: dict[tuple[int, int], Any] = {}

    @property
    def texels(self) -> Bytes:
        """A view shaped (layers * samples, height, width, bytes a texel).

        Taking it counts as a change, so write through it before the image is next sampled.
        """
        self.note_change()
        shape = self.layers * self.samples, self.height, self.width, self.format.size
        strides = self.plane_bytes, self.row_bytes, self.format.size, 1
        return np.ndarray(shape, _BYTE, self.memory, 0, strides)

    def put(self, x: int, y: int, plane: int, texels: Bytes) -> None:
        """Write a box, shaped as `texels` is, from this corner on."""
        size = self.format.size
        start = plane * self.plane_bytes + y * self.row_bytes + x * size
        strides = self.plane_bytes, self.row_bytes, size, 1
        np.ndarray(texels.shape, _BYTE, self.memory, start, strides)[...] = texels
        self.note_change()

    def erase(self) -> None:
        """Zero an image that has its own memory."""
        self.memory.fill(0)  # its versions too, which then differ
        self.note_change()

    def note_change(self) -> None:
        """Call it once a writer has started, and all earlier readers have finished."""
        self._changes.value += 1

    def surface(self, layer: int = 0, row: int = 0) -> int:
        """The address of a SURFACE record for the layers, and the rows, from these on."""
        if (layer, row) not in self._surfaces:
            start = self.address + layer * self.samples * self.plane_bytes + row * self.row_bytes
            extent = self.width, self.height - row, self.layers - layer
            self._surfaces[layer, row] = Surface(start, self.plane_bytes, self.row_bytes, *extent)
        return ctypes.addressof(self._surfaces[layer, row])

    def copy(self) -> Image:
        twin = Image(self.format, self.width, self.height, self.layers, self.samples)
        twin.texels[:] = self.texels
        return twin
