"""Typed pointers, as in C: `p[i]`, `p + i`, and the fields of a record as `p.name`.

A field that is an array or a record gives a pointer to it.
"""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from softgl.raster.records import i64
from softgl.raster.simd.types import (
    BYTE_POINTER,
    PointerType,
    VectorType,
    convert_value,
    element_of,
    is_float,
    llvm_type,
    primitive,
    scalar_type,
)
from softgl.raster.simd.vectors import define_operator

_INT64 = llvm_type(i64)


def _value_type(stored: Any) -> Any:
    """What a kernel gets when it reads something of this ctypes type."""
    if issubclass(stored, ctypes.Array):
        return PointerType(stored._type_)
    if issubclass(stored, ctypes.Structure):
        return PointerType(stored)
    return PointerType(stored.target) if hasattr(stored, "target") else scalar_type(stored)


def _load(builder: Any, place: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(place, kind.as_pointer()), align=1)


def _store(builder: Any, place: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(place, value.type.as_pointer()), align=1)


def _read(builder: Any, place: Any, stored: Any) -> Any:
    if issubclass(stored, (ctypes.Array, ctypes.Structure)):
        return place
    if hasattr(stored, "target"):
        return _load(builder, place, BYTE_POINTER)
    number = _load(builder, place, llvm_type(stored))
    return number if is_float(stored) else convert_value(builder, number, stored, i64)


def _write(builder: Any, place: Any, stored: Any, value: Any, kind: Any) -> None:
    if not isinstance(kind, PointerType):
        value = convert_value(builder, value, element_of(kind), stored)
    _store(builder, place, value)


def _step(builder: Any, kind: Any, pointer: Any, index: Any) -> Any:
    return builder.gep(pointer, [builder.mul(index, _INT64(ctypes.sizeof(kind.target)))])


def _item(kind: Any, _: Any) -> Any:
    return _value_type(kind.target), lambda b, p, i: _read(b, _step(b, kind, p, i), kind.target)


def _set_item(kind: Any, _: Any, value: Any) -> Any:
    return types.none, lambda b, p, i, v: _write(b, _step(b, kind, p, i), kind.target, v, value)


def _advance(kind: Any, _: Any) -> Any:
    return kind, lambda builder, pointer, index: _step(builder, kind, pointer, index)


define_operator(operator.getitem, [(PointerType, types.Integer)], _item)
define_operator(operator.setitem, [(PointerType, types.Integer, types.Type)], _set_item)
for _form in (operator.add, operator.iadd):
    define_operator(_form, [(PointerType, types.Integer)], _advance)


def _field(builder: Any, kind: Any, pointer: Any, name: str) -> tuple[Any, Any]:
    offset = getattr(kind.target, name).offset
    return builder.gep(pointer, [_INT64(offset)]), dict(kind.target._fields_)[name]


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = PointerType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        stored = dict(getattr(kind.target, "_fields_", ())).get(name)
        return stored and _value_type(stored)


@lower_getattr_generic(PointerType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, kind: Any, pointer: Any, name: str) -> Any:
    return _read(builder, *_field(builder, kind, pointer, name))


@lower_setattr_generic(PointerType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    place, stored = _field(builder, signature.args[0], arguments[0], name)
    _write(builder, place, stored, arguments[1], signature.args[1])


@primitive
def cast(target: Any, source: Any) -> Any:
    """cast(Record, pointer or address)"""
    if isinstance(source, PointerType):
        return PointerType(target.value), lambda builder, _, pointer: pointer
    return PointerType(target.value), lambda builder, _, value: builder.inttoptr(
        value, BYTE_POINTER
    )


@primitive
def address(_: Any) -> Any:
    return types.int64, lambda builder, pointer: builder.ptrtoint(pointer, _INT64)


@primitive
def load(kind: Any, count: Any) -> Any:
    """load(pointer, 8); no alignment is needed."""
    result = VectorType(kind.target, count.literal_value)
    return result, lambda builder, pointer, _: _load(builder, pointer, result.llvm)


@primitive
def store(kind: Any, value: Any) -> Any:
    if kind.target is not value.element:
        raise TypeError(f"cannot store {value} through {kind}")
    return types.none, _store


class _VolatileStore(ir.StoreInstr):  # type: ignore[misc]
    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("store", "store volatile", 1)


@primitive
def store_whole(*_: Any) -> Any:
    """Store a blend of new and old lanes as it is: LLVM would use a masked store, slow on AMD."""

    def emit(builder: Any, place: Any, value: Any) -> None:
        instruction = _VolatileStore(
            builder.block, value, builder.bitcast(place, value.type.as_pointer())
        )
        instruction.align = 1
        builder._insert(instruction)

    return types.none, emit
