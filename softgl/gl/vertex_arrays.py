"""Vertex array objects: where each attribute comes from."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from softgl.device.memory import address_of
from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import DTYPES, Array, Bytes, address, as_bytes, as_offset, deliver
from softgl.gl.buffer_objects import Buffer
from softgl.gl.buffers import name_of
from softgl.gl.entry import current, entry_point
from softgl.gl.errors import (
    InvalidOperation,
    InvalidValue,
    check_enum,
    check_index,
    check_not_negative,
    enum_name,
)
from softgl.gl.getters import converted
from softgl.gl.names import Names
from softgl.gl.state import Group, query, switch, variable
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.vertex_input import Inputs

POSITION = 21  # glVertexPointer's slot, which feeds register 0 unless generic attribute 0 does
PACKED_TYPES = (gl.GL_INT_2_10_10_10_REV, gl.GL_UNSIGNED_INT_2_10_10_10_REV)
_TYPES = dict.fromkeys((*DTYPES, *PACKED_TYPES))
_INTEGER_TYPES = tuple(kind for kind, dtype in DTYPES.items() if dtype.kind in "iu")
_SIZES = (1, 2, 3, 4, gl.GL_BGRA)


class Attribute(NamedTuple):
    """An array in `buffer` at `offset`, or else in `VertexArray.clients`."""

    size: int = 4  # or GL_BGRA
    type: int = gl.GL_FLOAT
    normalized: bool = False
    integer: bool = False
    stride: int = 0
    buffer: Buffer | None = None
    offset: int = 0

    @property
    def element_bytes(self) -> int:
        if self.type in PACKED_TYPES or self.size == gl.GL_BGRA:
            return 4
        return self.size * DTYPES[self.type].itemsize


Layout = tuple[int, int, bool, bool, int]
"""The first five fields of an `Attribute`."""

_attribute = partial(tuple.__new__, Attribute)  # from all its fields, in a third of the time


class RawBytes(tuple[Bytes]):
    """Holds a client array whose bytes are to be taken as they are, whatever its type."""


class VertexArray:
    def __init__(self, name: int = 0) -> None:
        self.name = name
        self.attributes = [Attribute()] * limits.ATTRIBUTE_SLOTS
        self.clients: list[Array] = [None] * limits.ATTRIBUTE_SLOTS  # arrays of bytes, or pointers
        self.divisors = [0] * limits.ATTRIBUTE_SLOTS
        self.enabled = 0  # a bit for each slot
        self.elements: Buffer | None = None
        self.ever_enabled = 0
        self.prepared: dict[tuple[Hashable, int], Inputs] = {}  # by reader and `enabled`

    def pointer(self, slot: int) -> int:
        """What glGetPointerv reports."""
        client = self.clients[slot]
        if isinstance(client, np.ndarray):
            return address_of(client)
        return self.attributes[slot].offset if client is None else address(client)

    def changed(self, ctx: Context) -> None:
        self.prepared.clear()
        ctx.dirty |= dirty.VERTICES

    def detach(self, buffer: Buffer) -> None:
        self.prepared.clear()
        if self.elements is buffer:
            self.elements = None
        for slot in buffer.slots:
            size, type, normalized, integer, stride, source, offset = self.attributes[slot]
            if source is buffer:
                fields = size, type, normalized, integer, stride, None, offset
                self.attributes[slot] = _attribute(fields)


class Vertices(
    Group, path="vertices", attrib=gl.GL_CLIENT_VERTEX_ARRAY_BIT, dirty=dirty.PIPELINE, client=True
):
    restart: bool = switch(gl.GL_PRIMITIVE_RESTART)
    restart_index: int = variable(0, gl.GL_PRIMITIVE_RESTART_INDEX)

    def __init__(self, bound: dict[int, Buffer | None]) -> None:
        super().__init__()
        self.names: Names[VertexArray] = Names("vertex array", "glGenVertexArrays")
        self.array = self.names.objects[0] = VertexArray()
        self._bound = bound

    def save(self, mask: int) -> dict[str, Any]:
        saved, array = super().save(mask), self.array
        if mask & self.attrib:
            lists = array.attributes[:], array.clients[:], array.divisors[:]
            contents = lists, array.enabled, array.elements
            saved["arrays"] = array, contents, self._bound[gl.GL_ARRAY_BUFFER]
        return saved

    def restore(self, ctx: Context, saved: dict[str, Any]) -> None:
        if "arrays" in saved:
            array, contents, self._bound[gl.GL_ARRAY_BUFFER] = saved.pop("arrays")
            if self.names.objects.get(array.name) == array:
                (attributes, array.clients, divisors), array.enabled, array.elements = contents
                self.array = array
                ctx.dirty |= dirty.VERTICES
                if attributes != array.attributes or divisors != array.divisors:
                    array.attributes, array.divisors = attributes, divisors
                    array.changed(ctx)
        super().restore(ctx, saved)


def set_pointer(ctx: Context, slot: int, layout: Layout, pointer: Array) -> None:
    array, buffer = ctx.vertices.array, ctx.buffers.bound[gl.GL_ARRAY_BUFFER]
    offset = 0 if pointer is None else as_offset(pointer)
    if buffer and offset is not None and offset >= 0:
        client = None
        if slot not in buffer.slots:
            buffer.slots += (slot,)
    else:
        offset, client = 0, _client(buffer, pointer, offset, layout[1], layout[4])
    fields = layout + (buffer, offset)  # noqa: RUF005 - unpacking takes twice as long
    if fields != array.attributes[slot]:
        array.attributes[slot] = _attribute(fields)
        array.prepared.clear()
        ctx.dirty |= dirty.VERTICES
    array.clients[slot] = client  # which every draw looks at afresh


def checked_layout(size: int, type: int, normalized: int, integer: bool, stride: int) -> Layout:
    """The caller has checked `size` and `type`, each on its own."""
    if not 0 <= stride <= limits.VERTEX_STRIDE:
        raise InvalidValue(f"stride is {stride}, and must be from 0 to {limits.VERTEX_STRIDE}")
    if size == gl.GL_BGRA and not (normalized and type in (gl.GL_UNSIGNED_BYTE, *PACKED_TYPES)):
        raise InvalidOperation("size GL_BGRA needs normalized GL_UNSIGNED_BYTE or 2_10_10_10 data")
    if type in PACKED_TYPES and size not in (4, gl.GL_BGRA):
        raise InvalidOperation(f"{enum_name(type)} needs size 4 or GL_BGRA, not {size}")
    return index(size), int(type), bool(normalized), integer, index(stride)


def _client(
    buffer: Buffer | None, data: Array, offset: int | None, type: int, stride: int
) -> Array:
    """The user's own memory if its type is right, so that later changes show; or else a copy."""
    if offset is not None:
        if offset <= 0:
            check_not_negative(offset=offset)
            return None
        return ctypes.c_void_p(offset) if hasattr(data, "__index__") else data
    if buffer:
        raise InvalidOperation(
            f"buffer {buffer.name} is bound to GL_ARRAY_BUFFER, so the pointer must be an "
            "offset into it; to draw from an array, call glBindBuffer(GL_ARRAY_BUFFER, 0)"
        )
    if data.__class__ is RawBytes:
        return data[0]
    if stride and isinstance(data, np.ndarray) and _is_interleaved_field(data, type, stride):
        span = (len(data) - 1) * stride + data[0].nbytes
        return np.lib.stride_tricks.as_strided(data[0].view(np.uint8), (span,), (1,))
    return as_bytes(data, None, DTYPES.get(type, np.uint32))


def _is_interleaved_field(data: Array, type: int, stride: int) -> bool:
    """Whether this is some columns of a wider array, with the stride of that array's rows."""
    if data.flags.c_contiguous or data.strides != (stride, data.itemsize):
        return False
    return bool(data.dtype == DTYPES.get(type))


def set_enabled(ctx: Context, slot: int, on: bool) -> None:
    array, bit = ctx.vertices.array, 1 << slot
    if on:
        array.enabled |= bit
        array.ever_enabled |= bit
    else:
        array.enabled &= ~bit
    ctx.dirty |= dirty.VERTICES


def _generic(number: int) -> int:
    if number == -1:
        raise InvalidValue(
            "attribute -1 is what glGetAttribLocation gives for a name that the program lacks or "
            "does not use"
        )
    return check_index("attribute", number, limits.VERTEX_ATTRIBS)


class _GenericSlots(dict[int, int]):
    __missing__ = staticmethod(_generic)


_GENERIC = _GenericSlots({number: number for number in range(limits.VERTEX_ATTRIBS)})


@lru_cache(1024)
def _float_layout(size: int, type: int, normalized: int, stride: int) -> Layout:
    if size not in _SIZES:
        raise InvalidValue(f"size is {size}, and must be 1, 2, 3, 4 or GL_BGRA")
    check_enum("attribute type", type, _TYPES)
    return checked_layout(size, type, normalized, False, stride)


@entry_point
def glVertexAttribPointer(
    ctx: Context, index: int, size: int, type: int, normalized: int, stride: int, pointer: Array
) -> None:
    set_pointer(ctx, _GENERIC[index], _float_layout(size, type, normalized, stride), pointer)


@entry_point
def glVertexAttribIPointer(
    ctx: Context, index: int, size: int, type: int, stride: int, pointer: Array
) -> None:
    if size not in _SIZES[:4]:
        raise InvalidValue(f"size is {size}, and must be 1, 2, 3 or 4")
    check_enum("integer attribute type", type, _INTEGER_TYPES)
    set_pointer(ctx, _generic(index), checked_layout(size, type, False, True, stride), pointer)


@entry_point
def glEnableVertexAttribArray(ctx: Context, index: int) -> None:
    set_enabled(ctx, _GENERIC[index], True)


@entry_point
def glDisableVertexAttribArray(ctx: Context, index: int) -> None:
    set_enabled(ctx, _GENERIC[index], False)


@entry_point
def glVertexAttribDivisor(ctx: Context, number: int, divisor: int) -> None:
    slot, array = _generic(number), ctx.vertices.array
    check_not_negative(divisor=divisor)
    if array.divisors[slot] != divisor:
        array.divisors[slot] = min(index(divisor), 2**31 - 1)
        array.changed(ctx)


@entry_point
def glPrimitiveRestartIndex(ctx: Context, value: int) -> None:
    ctx.vertices.change(ctx, "restart_index", index(value) & 0xFFFFFFFF)


@entry_point
def glGenVertexArrays(ctx: Context, n: int, arrays: Array = None) -> Any:
    return ctx.vertices.names.generate(n, arrays)


@entry_point
def glIsVertexArray(ctx: Context, array: int) -> bool:
    return bool(array) and array in ctx.vertices.names.objects


@entry_point
def glDeleteVertexArrays(ctx: Context, n: Any, arrays: Array = None) -> None:
    if ctx.vertices.array in ctx.vertices.names.delete(n, arrays):
        _bind(ctx, 0)


def _bind(ctx: Context, array: int) -> None:
    ctx.vertices.array = ctx.vertices.names.realize(array, VertexArray, generated_only=True)
    ctx.dirty |= dirty.VERTICES


_checked_bind = entry_point(_bind, "glBindVertexArray")


def glBindVertexArray(array: int) -> None:
    try:
        ctx = current.context
        if ctx.intercept is None:
            vertices = ctx.vertices
            if array != vertices.array.name:
                vertices.array = vertices.names.objects[array]
                ctx.dirty |= dirty.VERTICES
            return
    except (AttributeError, KeyError, TypeError):
        pass
    _checked_bind(array)


def _attribute_getter(name: str, dtype: DTypeLike, raw: bool = False) -> Callable[..., Any]:
    def get(ctx: Context, index: int, pname: int, params: Array = None) -> Any:
        slot, array = _generic(index), ctx.vertices.array
        attribute, value = array.attributes[slot], ctx.classic.current[slot]
        values = {
            gl.GL_VERTEX_ATTRIB_ARRAY_ENABLED: array.enabled >> slot & 1,
            gl.GL_VERTEX_ATTRIB_ARRAY_SIZE: attribute.size,
            gl.GL_VERTEX_ATTRIB_ARRAY_STRIDE: attribute.stride,
            gl.GL_VERTEX_ATTRIB_ARRAY_TYPE: attribute.type,
            gl.GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: attribute.normalized,
            gl.GL_VERTEX_ATTRIB_ARRAY_INTEGER: attribute.integer,
            gl.GL_VERTEX_ATTRIB_ARRAY_DIVISOR: array.divisors[slot],
            gl.GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: name_of(attribute.buffer),
            gl.GL_CURRENT_VERTEX_ATTRIB: value.view(dtype) if raw else value,
        }
        if check_enum("attribute parameter", pname, values) == gl.GL_CURRENT_VERTEX_ATTRIB:
            if not slot:
                raise InvalidOperation("attribute 0 is the vertex itself, and has no current value")
        elif params is None:  # PyOpenGL always returns four values
            return deliver([values[pname], 0, 0, 0], dtype)
        return deliver(converted(values[pname], dtype), dtype, params)

    return entry_point(get, name)


glGetVertexAttribfv = _attribute_getter("glGetVertexAttribfv", np.float32)
glGetVertexAttribdv = _attribute_getter("glGetVertexAttribdv", np.float64)
glGetVertexAttribiv = _attribute_getter("glGetVertexAttribiv", np.int32)
glGetVertexAttribIiv = _attribute_getter("glGetVertexAttribIiv", np.int32, raw=True)
glGetVertexAttribIuiv = _attribute_getter("glGetVertexAttribIuiv", np.uint32, raw=True)


@entry_point
def glGetVertexAttribPointerv(ctx: Context, index: int, pname: int, pointer: Array = None) -> Any:
    check_enum("attribute pointer", pname, (gl.GL_VERTEX_ATTRIB_ARRAY_POINTER,))
    return deliver(ctx.vertices.array.pointer(_generic(index)), np.uintp, pointer)


query(gl.GL_VERTEX_ARRAY_BINDING, lambda ctx: ctx.vertices.array.name)
