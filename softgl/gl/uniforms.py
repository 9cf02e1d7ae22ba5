"""glUniform and glGetUniform.

A call that has once been checked for a location leaves a shortcut in the program: a view of the
bytes that it sets. From then on it writes straight through that, and goes back to the checked
call only when something is unusual.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from operator import index
from struct import Struct
from struct import error as PackingError
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl.gl import dirty, limits
from softgl.gl.arrays import Array, as_values, deliver
from softgl.gl.entry import current, entry_point
from softgl.gl.errors import GLError, InvalidOperation, InvalidValue, check_not_negative
from softgl.gl.getters import converted
from softgl.gl.linkage import SLOT_BYTES, Linkage, Location
from softgl.gl.programs import program_named

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DTYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "bool": np.uint32}
_SUFFIXES = {"float": "f", "int": "i", "uint": "ui", "bool": "i", "sampler": "i"}
_CODES = {"float": "f", "int": "i", "uint": "I"}
_pack_unit = Struct("i").pack
_FLOAT_POINTER = ctypes.POINTER(ctypes.c_float)  # what glm.value_ptr gives
_UNUSUAL = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    OverflowError,
    PackingError,
    GLError,
)


def _locate(linkage: Linkage, location: int) -> Location:
    if not 0 <= location < len(linkage.locations):
        raise InvalidOperation(
            f"the program has no uniform at location {location}; locations come from "
            "glGetUniformLocation, and each belongs to one program"
        )
    return linkage.locations[location]


def _storage(linkage: Linkage, where: Location, count: int) -> NDArray[Any]:
    """A (count, columns, rows) view of the program's constants."""
    kind = where.type
    shape, start = (count, kind.columns, 4), where.slot * SLOT_BYTES
    return np.ndarray(shape, _DTYPES[kind.base], linkage.constants, start)[..., : kind.rows]


def _target(constants: bytearray, slot: int, columns: int, rows: int) -> Any:
    """The bytes of one element; or for a matrix with gaps between its columns, its floats."""
    start = slot * SLOT_BYTES
    if columns == 1 or rows == 4:
        return memoryview(constants)[start : start + 4 * columns * rows]
    return np.ndarray((columns, 4), np.float32, constants, start)[:, :rows]


class _SameUnit:
    """A sampler's shortcut, which takes only the unit that it has already."""

    def __init__(self, units: list[int], slot: int) -> None:
        self._units, self._slot = units, slot

    def __setitem__(self, _everything: slice, packed: bytes) -> None:
        if packed != _pack_unit(self._units[self._slot]):
            raise ValueError


def _mismatch(where: Location) -> InvalidOperation:
    kind = where.type
    right = f"{kind.rows or 1}{_SUFFIXES[kind.base]}"
    if kind.is_matrix:
        right = f"Matrix{kind.name.removeprefix('mat')}fv"
    return InvalidOperation(
        f"in the current program, uniform {where.uniform.name!r} is of type {kind.name}; "
        f"set it with glUniform{right}"
    )


def _set_samplers(ctx: Context, linkage: Linkage, where: Location, units: list[int]) -> None:
    for unit in units:
        if not 0 <= unit < limits.TEXTURE_UNITS:
            raise InvalidValue(
                f"sampler {where.uniform.name!r} takes the number of a texture unit, from 0 to "
                f"{limits.TEXTURE_UNITS - 1} (n for GL_TEXTUREn), not {unit}"
            )
    slots = slice(where.slot, where.slot + len(units))
    if linkage.units[slots] != units:
        linkage.units[slots] = units
        ctx.shared.touch(dirty.TEXTURES)


def _set(
    ctx: Context,
    shortcut: str,
    shape: tuple[str, int, int],
    location: int,
    count: int,
    values: Array,
    transpose: int = False,
) -> None:
    """Set `count` elements of the type whose base, columns and rows are `shape`."""
    linkage, (base, columns, rows) = ctx.linkage, shape
    if linkage is None:
        raise InvalidOperation("no program is in use; call glUseProgram first")
    check_not_negative(count=count)
    if location == -1:  # what glGetUniformLocation gives for a uniform that is not used
        linkage.shortcuts[shortcut][-1] = _target(bytearray(SLOT_BYTES * columns), 0, columns, rows)
        return
    where = _locate(linkage, location)
    kind = where.type
    if shape != (("int", 1, 1) if kind.sampling else (kind.base, kind.columns, kind.rows)) and (
        kind.base != "bool" or (columns, rows) != (1, kind.rows)
    ):
        raise _mismatch(where)
    if count > 1 and not where.uniform.length:
        raise InvalidOperation(f"count is {count}, but {where.uniform.name!r} is not an array")
    count = min(count, (where.uniform.length or 1) - where.element)
    array = as_values(values, _DTYPES[base], count * columns * rows)
    linkage.assigned.add(where.uniform.name)
    if kind.sampling:
        _set_samplers(ctx, linkage, where, array.tolist())
        linkage.shortcuts[shortcut][location] = _SameUnit(linkage.units, where.slot)
        return
    if transpose:
        array = array.reshape(count, rows, columns).transpose(0, 2, 1)
    storage = _storage(linkage, where, count)
    storage[...] = (array if kind.base == base else array != 0).reshape(count, columns, rows)
    if kind.base == base or base != "float":  # to a shader, any word but 0 is true
        target = _target(linkage.constants, where.slot, columns, rows)
        linkage.shortcuts[shortcut][location] = target


def _real(value: Any) -> float:
    """Takes a ctypes number too, and unlike float() no string."""
    return float(getattr(value, "value", value) * 1.0)


def _integer(value: Any) -> int:
    return index(getattr(value, "value", value))


def _named(function: Callable[..., None], name: str) -> Callable[..., None]:
    function.__name__ = function.__qualname__ = name
    return function


def _scalar_setter(base: str, rows: int) -> Callable[..., None]:
    name, pack = f"glUniform{rows}{_SUFFIXES[base]}", Struct(_CODES[base] * rows).pack

    number = _real if base == "float" else _integer

    def check_and_set(ctx: Context, location: int, *values: float) -> None:
        numbers = [number(value) for value in values]
        _set(ctx, name, (base, 1, rows), location, 1, numbers)

    checked = entry_point(check_and_set, name)

    # One function for each number of arguments: *values would double the cost of the call.
    def set1(location: int, v0: float) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None:
                ctx.uniform_shortcuts[name][location][:] = pack(v0)
                return
        except _UNUSUAL:
            pass
        checked(location, v0)

    def set2(location: int, v0: float, v1: float) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None:
                ctx.uniform_shortcuts[name][location][:] = pack(v0, v1)
                return
        except _UNUSUAL:
            pass
        checked(location, v0, v1)

    def set3(location: int, v0: float, v1: float, v2: float) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None:
                ctx.uniform_shortcuts[name][location][:] = pack(v0, v1, v2)
                return
        except _UNUSUAL:
            pass
        checked(location, v0, v1, v2)

    def set4(location: int, v0: float, v1: float, v2: float, v3: float) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None:
                ctx.uniform_shortcuts[name][location][:] = pack(v0, v1, v2, v3)
                return
        except _UNUSUAL:
            pass
        checked(location, v0, v1, v2, v3)

    setters: tuple[Callable[..., None], ...] = (set1, set2, set3, set4)
    return _named(setters[rows - 1], name)


def _vector_setter(base: str, rows: int) -> Callable[[int, int, Array], None]:
    name, pack = f"glUniform{rows}{_SUFFIXES[base]}v", Struct(_CODES[base] * rows).pack
    dtype = np.dtype(_DTYPES[base])

    def check_and_set(ctx: Context, location: int, count: int, value: Array) -> None:
        _set(ctx, name, (base, 1, rows), location, count, value)

    checked = entry_point(check_and_set, name)

    def set_vector(location: int, count: int, value: Array) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None and count == 1:
                target = ctx.uniform_shortcuts[name][location]
                if type(value) is np.ndarray and value.dtype is dtype:
                    target[:] = value.tobytes()
                elif type(value) in (tuple, list):
                    target[:] = pack(*value)
                elif type(value) is _FLOAT_POINTER and value and base == "float":
                    target[:] = pack(*value[:rows])
                else:
                    target[:] = as_values(value, dtype, rows).tobytes()
                return
        except _UNUSUAL:
            pass
        checked(location, count, value)

    return _named(set_vector, name)


def _matrix_setter(columns: int, rows: int) -> Callable[[int, int, int, Array], None]:
    name = f"glUniformMatrix{columns}{f'x{rows}' * (rows != columns)}fv"
    pack, single = Struct("f" * rows * columns).pack, np.dtype(np.float32)

    def check_and_set(
        ctx: Context, location: int, count: int, transpose: int, value: Array
    ) -> None:
        _set(ctx, name, ("float", columns, rows), location, count, value, transpose)

    checked = entry_point(check_and_set, name)

    def set_matrix(location: int, count: int, transpose: int, value: Array) -> None:
        try:
            ctx = current.context
            if ctx.intercept is None and count == 1:
                target = ctx.uniform_shortcuts[name][location]
                if rows == 4 and type(value) is _FLOAT_POINTER and value and not transpose:
                    target[:] = pack(*value[: rows * columns])
                    return
                shape = (rows, columns) if transpose else (columns, rows)
                if type(value) is not np.ndarray or value.shape != shape:
                    value = as_values(value, np.float32, rows * columns).reshape(shape)
                by_column = value.T if transpose else value
                if rows == 4:
                    target[:] = np.asarray(by_column, single).tobytes()
                else:
                    target[...] = by_column
                return
        except _UNUSUAL:
            pass
        checked(location, count, transpose, value)

    return _named(set_matrix, name)


glUniform1f, glUniform2f, glUniform3f, glUniform4f = (
    _scalar_setter("float", n) for n in (1, 2, 3, 4)
)
glUniform1i, glUniform2i, glUniform3i, glUniform4i = (
    _scalar_setter("int", n) for n in (1, 2, 3, 4)
)
glUniform1ui, glUniform2ui, glUniform3ui, glUniform4ui = (
    _scalar_setter("uint", n) for n in (1, 2, 3, 4)
)
glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv = (
    _vector_setter("float", n) for n in (1, 2, 3, 4)
)
glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv = (
    _vector_setter("int", n) for n in (1, 2, 3, 4)
)
glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv = (
    _vector_setter("uint", n) for n in (1, 2, 3, 4)
)
glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv = (
    _matrix_setter(2, n) for n in (2, 3, 4)
)
glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv = (
    _matrix_setter(3, n) for n in (2, 3, 4)
)
glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv = (
    _matrix_setter(4, n) for n in (2, 3, 4)
)


def _uniform_getter(base: str) -> Callable[..., Any]:
    def get(ctx: Context, program: int, location: int, params: Array = None) -> Any:
        linkage = program_named(ctx, program).linked()
        where = _locate(linkage, location)
        value = linkage.units[where.slot] if where.type.sampling else _storage(linkage, where, 1)
        if where.type.base == "bool":
            value = value != 0
        return deliver(converted(np.ravel(value), _DTYPES[base]), _DTYPES[base], params)

    return entry_point(get, f"glGetUniform{_SUFFIXES[base]}v")


glGetUniformfv = _uniform_getter("float")
glGetUniformiv = _uniform_getter("int")
glGetUniformuiv = _uniform_getter("uint")
