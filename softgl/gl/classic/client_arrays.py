"""The conventional vertex arrays: glVertexPointer, glEnableClientState and their kin."""

from __future__ import annotations

import ctypes
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import DTYPES, Array, as_bytes, as_numpy, as_offset
from softgl.gl.buffers import name_of
from softgl.gl.classic import table
from softgl.gl.classic.calls import KINDS, export
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidValue, bad_enum, check_enum, check_not_negative
from softgl.gl.state import POINTER_QUERIES, Group, capability, query, variable
from softgl.gl.vertex_arrays import (
    PACKED_TYPES,
    POSITION,
    Attribute,
    Layout,
    RawBytes,
    checked_layout,
    set_enabled,
    set_pointer,
)

if TYPE_CHECKING:
    from softgl.gl.context import Context


class ClientArrays(Group, path="classic.arrays", attrib=gl.GL_CLIENT_VERTEX_ARRAY_BIT, client=True):
    active: int = variable(gl.GL_TEXTURE0, gl.GL_CLIENT_ACTIVE_TEXTURE)
    has_had_edge_flags: bool = variable(False, attrib=0, dirty=dirty.PROGRAM)  # in any array


class _Conventional:
    def __init__(
        self,
        stem: str,
        first_slot: int,
        sizes: tuple[int, ...],
        types: Collection[int],
        normalized: bool = False,
    ) -> None:
        self.stem, self.first_slot = stem, first_slot  # the first is that of its enums
        self.sizes, self.types, self._normalized = sizes, types, normalized
        self.fixed_slot = None if first_slot == table.TEXCOORD else first_slot  # never 0
        self.layout = lru_cache(256)(self._layout)

    def slot(self, ctx: Context) -> int:
        return self.fixed_slot or table.TEXCOORD + ctx.classic.arrays.active - gl.GL_TEXTURE0

    def _layout(self, size: int, type: int, stride: int) -> Layout:
        check_enum("type for this array", type, self.types)
        if type in PACKED_TYPES and self.sizes == (3,):
            size = 4
        elif size not in self.sizes:
            allowed = ", ".join("GL_BGRA" if n == gl.GL_BGRA else str(n) for n in self.sizes)
            raise InvalidValue(f"size is {size}, and must be one of {allowed}")
        return checked_layout(size, type, self._normalized, False, stride)

    def point(self, ctx: Context, size: int, type: int, stride: int, pointer: Array) -> None:
        set_pointer(ctx, self.slot(ctx), self.layout(size, type, stride), pointer)

    def attribute(self, ctx: Context) -> Attribute:
        """An array that has never been set reports the largest size that it can have."""
        found = ctx.vertices.array.attributes[self.slot(ctx)]
        return (
            found._replace(size=min(found.size, 3))
            if self is _SECONDARY and found.size == 4
            else found
        )


_FLOATS = gl.GL_HALF_FLOAT, gl.GL_FLOAT, gl.GL_DOUBLE
_COORDINATES = gl.GL_SHORT, gl.GL_INT, *_FLOATS, *PACKED_TYPES
_ANY = *DTYPES, *PACKED_TYPES
_VERTEX = _Conventional("VERTEX", POSITION, (2, 3, 4), _COORDINATES)
_NORMAL = _Conventional("NORMAL", table.NORMAL, (3,), (gl.GL_BYTE, *_COORDINATES), True)
_COLOR = _Conventional("COLOR", table.COLOR, (3, 4, gl.GL_BGRA), _ANY, True)
_SECONDARY = _Conventional("SECONDARY_COLOR", table.SECONDARY_COLOR, (3, 4, gl.GL_BGRA), _ANY, True)
_FOG = _Conventional("FOG_COORD", table.FOG_COORD, (1,), _FLOATS)
_EDGE = _Conventional("EDGE_FLAG", table.EDGE_FLAG, (1,), (gl.GL_UNSIGNED_BYTE,))
_TEXCOORD = _Conventional("TEXTURE_COORD", table.TEXCOORD, (1, 2, 3, 4), _COORDINATES)
_ARRAYS = {
    getattr(gl, f"GL_{array.stem}_ARRAY"): array
    for array in (_VERTEX, _NORMAL, _COLOR, _SECONDARY, _FOG, _EDGE, _TEXCOORD)
}


def _declare(cap: int, array: _Conventional) -> None:
    capability(
        cap,
        lambda ctx: bool(ctx.vertices.array.enabled >> array.slot(ctx) & 1),
        lambda ctx, on: _SWITCHES[on](ctx, cap),
    )
    getters = {
        "SIZE": lambda ctx: array.attribute(ctx).size,
        "TYPE": lambda ctx: array.attribute(ctx).type,
        "STRIDE": lambda ctx: array.attribute(ctx).stride,
        "BUFFER_BINDING": lambda ctx: name_of(array.attribute(ctx).buffer),
    }
    for suffix, get in getters.items():
        if pname := getattr(gl, f"GL_{array.stem}_ARRAY_{suffix}", None):
            query(pname, get)
    pointer = getattr(gl, f"GL_{array.stem}_ARRAY_POINTER")
    POINTER_QUERIES[pointer] = lambda ctx: ctx.vertices.array.pointer(array.slot(ctx))


for _cap, _array in _ARRAYS.items():
    _declare(_cap, _array)


def _switch(on: bool) -> Implementation:
    def call(ctx: Context, array: int) -> None:
        chosen = _ARRAYS.get(array)
        if chosen is None:
            raise bad_enum("client array", array, _ARRAYS)
        set_enabled(ctx, chosen.fixed_slot or chosen.slot(ctx), on)
        if chosen is _EDGE and on:
            ctx.classic.arrays.change(ctx, "has_had_edge_flags", True)

    return call


_SWITCHES = [
    export(_switch(False), "glDisableClientState"),
    export(_switch(True), "glEnableClientState"),
]


@export
def glClientActiveTexture(ctx: Context, texture: int) -> None:
    units = range(gl.GL_TEXTURE0, gl.GL_TEXTURE0 + table.UNITS)
    ctx.classic.arrays.active = check_enum("set of texture coordinates", texture, units)


def _export_sized(name: str, array: _Conventional) -> None:
    def call(ctx: Context, size: int, type: int, stride: int, pointer: Array) -> None:
        slot = array.fixed_slot or array.slot(ctx)
        set_pointer(ctx, slot, array.layout(size, type, stride), pointer)

    export(call, name)


_export_sized("glVertexPointer", _VERTEX)
_export_sized("glColorPointer", _COLOR)
_export_sized("glSecondaryColorPointer", _SECONDARY)
_export_sized("glTexCoordPointer", _TEXCOORD)


@export
def glNormalPointer(ctx: Context, type: int, stride: int, pointer: Array) -> None:
    set_pointer(ctx, table.NORMAL, _NORMAL.layout(3, type, stride), pointer)


@export
def glFogCoordPointer(ctx: Context, type: int, stride: int, pointer: Array) -> None:
    _FOG.point(ctx, 1, type, stride, pointer)


@export
def glEdgeFlagPointer(ctx: Context, stride: int, pointer: Array) -> None:
    _EDGE.point(ctx, 1, gl.GL_UNSIGNED_BYTE, stride, pointer)


def _export_typed(name: str, array: _Conventional, kind: int) -> None:
    """PyOpenGL's glVertexPointerf and so on, which take the size from the array's last axis."""

    def call(ctx: Context, pointer: Array) -> Any:
        values = as_numpy(pointer, DTYPES[kind])
        array.point(ctx, values.shape[-1] if array.sizes[1:] else array.sizes[0], kind, 0, values)
        return values

    export(call, name)


for _name, _array in {
    "Vertex": _VERTEX,
    "Normal": _NORMAL,
    "Color": _COLOR,
    "TexCoord": _TEXCOORD,
}.items():
    for _suffix, _kind in KINDS.items():
        if _kind.gl_type in _array.types:
            _export_typed(f"gl{_name}Pointer{_suffix}", _array, _kind.gl_type)


# Each name spells its arrays in order, as in GL_T2F_C4UB_V3F.
_INTERLEAVED = {
    getattr(gl, f"GL_{name}"): name.split("_")
    for name in (
        *("V2F", "V3F", "C4UB_V2F", "C4UB_V3F", "C3F_V3F", "N3F_V3F", "C4F_N3F_V3F"),
        *("T2F_V3F", "T4F_V4F", "T2F_C4UB_V3F", "T2F_C3F_V3F", "T2F_N3F_V3F"),
        *("T2F_C4F_N3F_V3F", "T4F_C4F_N3F_V4F"),
    )
}
_LETTERS = {"T": _TEXCOORD, "C": _COLOR, "N": _NORMAL, "V": _VERTEX}


@lru_cache(64)
def _interleaving(format: int, stride: int) -> list[tuple[_Conventional, Layout, int]]:
    """Each array, and where it starts."""
    check_not_negative(stride=stride)
    parts = [
        (_LETTERS[part[0]], int(part[1]), KINDS[part[2:].lower()].gl_type)
        for part in _INTERLEAVED[check_enum("interleaved format", format, _INTERLEAVED)]
    ]
    *starts, end = accumulate((size * DTYPES[kind].itemsize for _, size, kind in parts), initial=0)
    return [
        (array, array.layout(size, kind, stride or end), start)
        for (array, size, kind), start in zip(parts, starts, strict=True)
    ]


_FIXED_SLOTS = sum(1 << each.fixed_slot for each in _ARRAYS.values() if each.fixed_slot)


@export
def glInterleavedArrays(ctx: Context, format: int, stride: int, pointer: Array) -> None:
    parts, vertices = _interleaving(format, stride), ctx.vertices.array
    offset = as_offset(pointer)
    if offset is None:
        has_bytes = isinstance(pointer, np.ndarray) and pointer.dtype.kind in "uV"
        memory = as_bytes(pointer, None, None if has_bytes else np.float32)
    else:
        check_not_negative(offset=offset)  # as a pointer it would wrap round to a wild address
    enabled = 0
    for array, layout, start in parts:
        slot = array.slot(ctx)
        place = RawBytes((memory[start:],)) if offset is None else ctypes.c_void_p(offset + start)
        set_pointer(ctx, slot, layout, place)
        enabled |= 1 << slot
    vertices.enabled = vertices.enabled & ~(_FIXED_SLOTS | 1 << _TEXCOORD.slot(ctx)) | enabled
    vertices.ever_enabled |= enabled
    ctx.dirty |= dirty.VERTICES
