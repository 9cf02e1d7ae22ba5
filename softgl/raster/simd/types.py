"""The numba types of vectors, pointers and compile-time constants."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import intrinsic, register_model, typeof_impl

from softgl.raster.records import f32, f64, i32, i64

# For annotating kernels, whose real types numba infers.
Vector: TypeAlias = Any
Pointer: TypeAlias = Any

BYTE_POINTER = ir.IntType(8).as_pointer()


def primitive(define: Callable[..., Any], literals: bool = True) -> Any:
    """An intrinsic. `define` gets the argument types, and returns the result type and a function
    of the builder and the argument values that emits it."""

    def typer(typing_context: Any, *kinds: Any) -> Any:
        result, emit = define(*kinds)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            packed = arguments[0]
            value = emit(builder, *(builder.extract_value(packed, n) for n in range(len(kinds))))
            if isinstance(value, list):
                return context.make_tuple(builder, result, value)
            return context.get_dummy_value() if result is types.none else value

        return result(types.StarArgTuple.from_types(kinds)), generate

    typer.__name__ = typer.__qualname__ = define.__name__
    return intrinsic(prefer_literal=literals)(typer)


def is_float(element: Any) -> bool:
    return element in (f32, f64)


def is_signed(element: Any) -> bool:
    return bool(element(-1).value < 0)


def llvm_type(element: Any) -> Any:
    if is_float(element):
        return ir.FloatType() if element is f32 else ir.DoubleType()
    return ir.IntType(8 * ctypes.sizeof(element))


def scalar_type(element: Any) -> Any:
    """Integers are all int64 in kernels, which keeps numba from mixing them into floats."""
    return {f32: types.float32, f64: types.float64}.get(element, types.int64)


def element_of(scalar: Any) -> Any:
    return {types.float32: f32, types.float64: f64}.get(scalar, i64)


def convert_value(builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Convert a number or a vector. Floats truncate, and must be in the target's range."""
    kind = llvm_type(target)
    if isinstance(value.type, ir.VectorType):
        kind = ir.VectorType(kind, value.type.count)
    if value.type == kind:
        return value
    if value.type == ir.IntType(1):
        return convert_value(builder, builder.zext(value, llvm_type(i32)), i32, target)
    if is_float(source):
        resize = builder.fpext if target is f64 else builder.fptrunc
        return (resize if is_float(target) else builder.fptosi)(value, kind)
    if is_float(target):
        return builder.sitofp(value, kind)
    if ctypes.sizeof(target) < ctypes.sizeof(source):
        return builder.trunc(value, kind)
    return (builder.sext if is_signed(source) else builder.zext)(value, kind)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments)


class VectorType(types.Type):  # type: ignore[misc]
    """A comparison gives i32 lanes of all ones or zero; whatever takes a mask reads the sign."""

    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{element.__name__}x{count}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(llvm_type(self.element), self.count)


class PointerType(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"{target.__name__}_at")


class Static:
    """A global that is known at compile time, such as the lane order of a shuffle."""

    def __init__(self, *value: int) -> None:
        self.value = value


class StaticType(types.Dummy):  # type: ignore[misc]
    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(f"static_{getattr(value, '__name__', value)}")


register_model(StaticType)(models.OpaqueModel)
register_model(VectorType)(lambda table, kind: models.PrimitiveModel(table, kind, kind.llvm))
register_model(PointerType)(lambda table, kind: models.PrimitiveModel(table, kind, BYTE_POINTER))
lower_constant(StaticType)(lambda context, *_: context.get_dummy_value())
typeof_impl.register(Static)(lambda static, _: StaticType(static.value))
for _ctypes_class in (i32, ctypes.Structure):
    typeof_impl.register(type(_ctypes_class))(lambda kind, _: StaticType(kind))
