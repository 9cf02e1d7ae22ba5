"""What shaders read besides uniforms: vertex attributes, uniform blocks and textures."""

from __future__ import annotations

import ctypes
import struct
from array import array
from collections.abc import Container, Iterable, Mapping, Sequence

from softgl.device.memory import Image, Storage, writable_address
from softgl.jit.fetch import fetch_routine
from softgl.jit.native import Routine
from softgl.raster.layout import Stream
from softgl.tuples import NamedTuple
from softgl.units.formats import Format
from softgl.units.texture import Texture

_ZEROS = Storage(64)  # stands in for storage that is absent or too short
_pack_stream = struct.Struct("q2iq2iq").pack  # a Stream
_NO_MORE_STREAMS = bytes(ctypes.sizeof(Stream))


class Attribute(NamedTuple):
    """One input register's source. A stride of 0 gives every vertex the same value.

    With no storage, the source is the `size` bytes at `offset` in each draw's constants.
    """

    register: int
    format: Format
    storage: Storage | None
    offset: int
    stride: int
    divisor: int = 0
    size: int = 16


class VertexInput:
    """Name every attribute register that the program reads, and no others: each is fetched.

    An element past the end of its storage reads as the last whole one, or as zero if there is none.
    """

    __slots__ = ("_fetchers", "_streams", "address", "attributes", "storages")

    def __init__(self, attributes: Iterable[Attribute] = ()) -> None:
        listed = self.attributes = list(attributes)
        self.storages = frozenset(attribute.storage for attribute in listed if attribute.storage)
        self._fetchers = [fetch_routine(attribute.format) for attribute in listed]
        self._streams = bytearray().join([*map(_stream, listed, self._fetchers), _NO_MORE_STREAMS])
        self.address = writable_address(self._streams)


def _stream(attribute: Attribute, fetcher: Routine) -> bytes:
    register, format, storage, offset, stride, divisor, size = attribute
    spare = (storage.size - offset if storage else size) - format.size
    if spare < 0 or offset < 0:
        return _pack_stream(_ZEROS.address, 0, 0, fetcher.address, register, divisor, False)
    last = min(spare // stride, 2**31 - 1) if stride > 0 else 0
    start = storage.address + offset if storage else offset
    return _pack_stream(start, stride, last, fetcher.address, register, divisor, storage is None)


class UniformBlocks:
    """Slot by slot, the (storage, offset, size) that a program's blocks read, or None.

    Storage that is `copied` may change between draws: each takes the `inlined` pieces along, in
    front of its constants.
    """

    __slots__ = ("_table", "address", "inlined", "ranges", "storages")

    def __init__(
        self,
        ranges: Sequence[tuple[Storage, int, int] | None] = (),
        copied: Container[Storage] = (),
    ) -> None:
        self.ranges = ranges
        self.storages: list[Storage] = []
        self.inlined: list[bytes | memoryview] = []
        words, before = array("q"), 0
        for each in ranges:
            storage, offset, size = each or (_ZEROS, 0, 0)
            if size > storage.size - offset:
                size = storage.size - offset
            if size <= 0:
                words.extend((_ZEROS.address, 0))
            elif storage in copied:
                piece, padding = storage.bytes.data[offset : offset + size], bytes(-size % 16)
                self.inlined[:0] = (piece, padding) if padding else (piece,)
                before += size + len(padding)
                words.extend((-before, size))
            else:
                self.storages.append(storage)
                words.extend((storage.address + offset, size))
        self._table, self.address = words, words.buffer_info()[0]


class TextureTable(NamedTuple):
    """The sampler slots of one program. `owners` keeps alive all that `address` leads to."""

    address: int = 0
    images: frozenset[Image] = frozenset()
    needs_quads: bool = False  # some fragment read takes its level of detail from derivatives
    owners: object = None
    textures: Mapping[int, Texture] = {}  # by slot


NO_TEXTURES, NO_BLOCKS = TextureTable(), UniformBlocks()
