"""glUniform and glGetUniform.

A call that has once been checked for a location leaves a shortcut in the program, through which
the stubs write from then on.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl.device.memory import address_of
from softgl.gl import dirty, limits
from softgl.gl.arrays import Array, as_values, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, InvalidValue, check_not_negative
from softgl.gl.getters import converted
from softgl.gl.linkage import SLOT_BYTES, Linkage, Location
from softgl.gl.programs import program_named
from softgl.gl.stubbed import stubbed
from softgl.jit.stubs.records import Shortcut, uniform_shape

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DTYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "bool": np.uint32}
_SUFFIXES = {"float": "f", "int": "i", "uint": "ui", "bool": "i", "sampler": "i"}
_INTEGERS = {"mask": 0xFFFFFFFF, "scale": 1, "divisor": 1}  # how a stub is to read them
_IGNORED = bytes(Shortcut())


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


def _mismatch(where: Location) -> InvalidOperation:
    kind = where.type
    right = f"{kind.rows or 1}{_SUFFIXES[kind.base]}"
    if kind.is_matrix:
        right = f"Matrix{kind.name.removeprefix('mat')}fv"
    return InvalidOperation(
        f"in the current program, uniform {where.uniform.name!r} is of type {kind.name}; "
        f"set it with glUniform{right}"
    )


@cache
def _sampler_shortcut(unit: int) -> bytes:
    return bytes(Shortcut(uniform_shape("int", 1, 1), 0, 1, unit))


def _set_samplers(ctx: Context, linkage: Linkage, where: Location, units: list[int]) -> None:
    for unit in units:
        if not 0 <= unit < limits.TEXTURE_UNITS:
            raise InvalidValue(
                f"sampler {where.uniform.name!r} takes the number of a texture unit, from 0 to "
                f"{limits.TEXTURE_UNITS - 1} (n for GL_TEXTUREn), not {unit}"
            )
    linkage.assigned.add(where.uniform.name)
    slots = slice(where.slot, where.slot + len(units))
    if linkage.units[slots] != units:
        linkage.units[slots] = units
        ctx.touch(dirty.BINDINGS)


def _set(
    ctx: Context,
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
    if count < 0:
        check_not_negative(count=count)
    if location == -1:  # what glGetUniformLocation gives for a uniform that is not used
        linkage.shortcuts[-1] = _IGNORED
        return
    where = _locate(linkage, location)
    kind = where.type
    if shape != (("int", 1, 1) if kind.sampling else (kind.base, kind.columns, kind.rows)) and (
        kind.base != "bool" or (columns, rows) != (1, kind.rows)
    ):
        raise _mismatch(where)
    if count > 1 and not where.uniform.length:
        raise InvalidOperation(f"count is {count}, but {where.uniform.name!r} is not an array")
    length = (where.uniform.length or 1) - where.element
    count = min(count, length)
    if kind.sampling:
        is_plain = type(values) is list and len(values) == count == 1 and type(values[0]) is int
        units = values if is_plain else as_values(values, np.int32, count).tolist()
        _set_samplers(ctx, linkage, where, units)
        for n, unit in enumerate(units):
            linkage.shortcuts[location + n] = _sampler_shortcut(unit)
        return
    array = as_values(values, _DTYPES[base], count * columns * rows)
    linkage.assigned.add(where.uniform.name)
    if transpose:
        array = array.reshape(count, rows, columns).transpose(0, 2, 1)
    storage = _storage(linkage, where, count)
    storage[...] = (array if kind.base == base else array != 0).reshape(count, columns, rows)
    if count and (kind.base == base or base != "float"):  # to a shader, any word but 0 is true
        shortcut = Shortcut(uniform_shape(*shape), address_of(storage), length)
        linkage.shortcuts[location] = bytes(shortcut)


def _real(value: Any) -> float:
    """Takes a ctypes number too, and unlike float() no string."""
    return float(getattr(value, "value", value) * 1.0)


def _integer(value: Any) -> int:
    return index(getattr(value, "value", value))


def _export(
    function: Callable[..., None], name: str, shape: tuple[str, int, int], arguments: int = 0
) -> Callable[..., None]:
    """Without a number of `arguments`, it takes a location and then the values one by one."""
    return stubbed(
        "uniform",
        entry_point(function, name, arguments or 1 + shape[2]),
        shape=uniform_shape(*shape),
        least=arguments or 1 + shape[2],
        most=16,
        takes_numbers=not arguments,
        **({} if shape[0] == "float" else _INTEGERS),
    )


def _scalar_setter(base: str, rows: int) -> Callable[..., None]:
    shape, number = (base, 1, rows), _real if base == "float" else _integer

    def set_numbers(
        ctx: Context, location: int, v0: float, v1: float = 0, v2: float = 0, v3: float = 0
    ) -> None:
        _set(ctx, shape, location, 1, [number(value) for value in (v0, v1, v2, v3)[:rows]])

    return _export(set_numbers, f"glUniform{rows}{_SUFFIXES[base]}", shape)


def _vector_setter(base: str, rows: int) -> Callable[[int, int, Array], None]:
    shape = base, 1, rows

    def set_vectors(ctx: Context, location: int, count: int, value: Array) -> None:
        _set(ctx, shape, location, count, value)

    return _export(set_vectors, f"glUniform{rows}{_SUFFIXES[base]}v", shape, 3)


def _matrix_setter(columns: int, rows: int) -> Callable[[int, int, int, Array], None]:
    shape, size = ("float", columns, rows), f"{columns}{f'x{rows}' * (rows != columns)}"

    def set_matrices(ctx: Context, location: int, count: int, transpose: int, value: Array) -> None:
        _set(ctx, shape, location, count, value, transpose)

    return _export(set_matrices, f"glUniformMatrix{size}fv", shape, 4)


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
