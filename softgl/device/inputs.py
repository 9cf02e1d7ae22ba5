"""What shaders read besides uniforms: vertex attributes, uniform blocks and textures."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from softgl.device.memory import Image, Storage
from softgl.jit.fetch import fetch_routine
from softgl.raster.layout import Stream
from softgl.units.formats import Format
from softgl.units.texture import Texture

_ZEROS = Storage(64)  # stands in for storage that is absent or too short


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
        streams = map(_stream, listed, (fetcher.address for fetcher in self._fetchers))
        self._streams = (Stream * (len(listed) + 1))(*(Stream(*fields) for fields in streams))
        self.address = ctypes.addressof(self._streams)


def _stream(attribute: Attribute, fetch: int) -> tuple[int, ...]:
    register, format, storage, offset, stride, divisor, size = attribute
    spare = (storage.size - offset if storage else size) - format.size
    if spare < 0 or offset < 0:
        return _ZEROS.address, 0, 0, fetch, register, divisor
    last = spare // stride if stride > 0 else 0
    start = storage.address + offset if storage else offset
    return start, stride, last, fetch, register, divisor, storage is None


class UniformBlocks:
    """Slot by slot, the (storage, offset, size) that a program's blocks read, or None."""

    __slots__ = ("_table", "address", "ranges", "storages")

    def __init__(self, ranges: Sequence[tuple[Storage, int, int] | None] = ()) -> None:
        words, storages = array("Q"), []
        for each in ranges:
            storage, offset, size = each or (_ZEROS, 0, 0)
            if size > storage.size - offset:
                size = storage.size - offset
            words.extend((storage.address + offset, size) if size > 0 else (_ZEROS.address, 0))
            storages.append(storage)
        self.ranges, self.storages = ranges, storages
        self._table, self.address = words, words.buffer_info()[0]


class TextureTable(NamedTuple):
    """The sampler slots of one program. `owners` keeps alive all that `address` leads to."""

    address: int = 0
    images: frozenset[Image] = frozenset()
    needs_quads: bool = False  # some fragment read takes its level of detail from derivatives
    owners: object = None
    textures: Mapping[int, Texture] = {}  # by slot
