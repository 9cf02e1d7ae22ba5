"""Arithmetic on vectors. A number beside a vector is converted and spread over its lanes."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from softgl.raster.records import i32, i64
from softgl.raster.simd.types import (
    VectorType,
    call_llvm,
    convert_value,
    element_of,
    is_float,
    llvm_type,
    primitive,
    scalar_type,
)


def define_operator(
    function: Any, patterns: Sequence[tuple[Any, ...]], define: Callable[..., Any]
) -> None:
    """Like `primitive`, for an operator whose argument types are instances of one of `patterns`."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, _: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in arguments]
            if any(all(map(isinstance, kinds, pattern)) for pattern in patterns):
                return define(*kinds)[0](*kinds)
            return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = define(*signature.args)[1](builder, *arguments)
        return context.get_dummy_value() if signature.return_type is types.none else value

    infer_global(function)(Typing)
    for pattern in patterns:
        lower_builtin(function, *pattern)(generate)


def _permute(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    return builder.shuffle_vector(first, second, lanes)


def _as_vector(builder: Any, value: Any, kind: Any, wanted: VectorType) -> Any:
    if isinstance(kind, VectorType):
        if kind != wanted:
            raise TypeError(f"{kind} and {wanted} do not mix")
        return value
    number = convert_value(builder, value, element_of(kind), wanted.element)
    first = builder.insert_element(ir.Constant(wanted.llvm, None), number, ir.IntType(32)(0))
    return _permute(builder, first, first, [0] * wanted.count)


def _lanewise(emit: Callable[..., Any], gives_mask: bool = False) -> Callable[..., Any]:
    def define(*kinds: Any) -> Any:
        shared = next(kind for kind in kinds if isinstance(kind, VectorType))

        def generate(builder: Any, *values: Any) -> Any:
            vectors = [
                _as_vector(builder, *pair, shared) for pair in zip(values, kinds, strict=True)
            ]
            return emit(builder, is_float(shared.element), *vectors)

        return VectorType(i32, shared.count) if gives_mask else shared, generate

    return define


def _truth(builder: Any, floats: bool, symbol: str, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if floats else builder.icmp_signed)(symbol, a, b)


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, floats: bool, a: Any, b: Any) -> Any:
        truth = _truth(builder, floats, symbol, a, b)
        return builder.sext(truth, VectorType(i32, a.type.count).llvm)

    return _lanewise(emit, gives_mask=True)


def _instruction(for_floats: str, for_integers: str) -> Callable[..., Any]:
    return _lanewise(
        lambda b, floats, *values: getattr(b, for_floats if floats else for_integers)(*values)
    )


def _suffix(kind: Any) -> str:
    return f"v{kind.count}{kind.element.intrinsic_name}"


def _float_function(name: str) -> Callable[..., Any]:
    return _lanewise(
        lambda b, _, *v: call_llvm(b, f"llvm.{name}.{_suffix(v[0].type)}", v[0].type, *v)
    )


def _extreme(symbol: str) -> Any:
    """The second operand unless the first wins, so the second if either is NaN."""
    return primitive(
        _lanewise(lambda b, floats, x, y: b.select(_truth(b, floats, symbol, x, y), x, y))
    )


_PAIRS = (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)
for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "xor": ("", "xor"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr"),
}.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        define_operator(getattr(operator, _form), _PAIRS, _instruction(*_instructions))
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    define_operator(getattr(operator, _name), _PAIRS, _comparison(_symbol))
define_operator(operator.neg, [(VectorType,)], _instruction("fneg", "neg"))
define_operator(operator.invert, [(VectorType,)], _instruction("", "not_"))
define_operator(abs, [(VectorType,)], _float_function("fabs"))

fma, floor, rint = (primitive(_float_function(name)) for name in ("fma", "floor", "rint"))
minimum, maximum = _extreme("<"), _extreme(">")


def _widen(builder: Any, number: Any, element: Any) -> Any:
    return number if is_float(element) else convert_value(builder, number, element, i64)


def _lane(kind: Any, _: Any) -> Any:
    return scalar_type(kind.element), lambda b, v, n: _widen(
        b, b.extract_element(v, n), kind.element
    )


define_operator(operator.getitem, [(VectorType, types.Integer)], _lane)


def _signs(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, ir.Constant(mask.type, None))


@primitive
def select(mask: Any, *choices: Any) -> Any:
    """select(mask, chosen, otherwise); between two numbers, the result is i32."""
    shared = next((kind for kind in choices if isinstance(kind, VectorType)), mask)

    def emit(builder: Any, lanes: Any, *values: Any) -> Any:
        vectors = (_as_vector(builder, *pair, shared) for pair in zip(values, choices, strict=True))
        return builder.select(_signs(builder, lanes), *vectors)

    return shared, emit


@primitive
def mask_bits(mask: Any) -> Any:
    """A bit for each lane, the first lane lowest."""
    bits = ir.IntType(mask.count)
    return types.int64, lambda b, lanes: b.zext(b.bitcast(_signs(b, lanes), bits), llvm_type(i64))


def _reduction(name: str) -> Any:
    def define(kind: Any) -> Any:
        full_name, number = f"llvm.vector.reduce.{name}.{_suffix(kind.llvm)}", kind.llvm.element
        return types.int64, lambda b, v: _widen(b, call_llvm(b, full_name, number, v), kind.element)

    return primitive(define)


smallest, largest = _reduction("smin"), _reduction("smax")


@primitive
def spread(element: Any, count: Any, number: Any) -> Any:
    """spread(i32, 8, number)"""
    result = VectorType(element.value, count.literal_value)
    return result, lambda builder, _, __, value: _as_vector(builder, value, number, result)


@primitive
def vector(element: Any, *numbers: Any) -> Any:
    """vector(i32, first, second, ...)"""
    result = VectorType(element.value, len(numbers))

    def emit(builder: Any, _: Any, *values: Any) -> Any:
        lanes = ir.Constant(result.llvm, None)
        for lane, (value, kind) in enumerate(zip(values, numbers, strict=True)):
            number = convert_value(builder, value, element_of(kind), result.element)
            lanes = builder.insert_element(lanes, number, ir.IntType(32)(lane))
        return lanes

    return result, emit


@primitive
def convert(element: Any, kind: Any) -> Any:
    """convert(f32, vector)"""
    result = VectorType(element.value, kind.count)
    return result, lambda b, _, value: convert_value(b, value, kind.element, result.element)


@primitive
def as_bits(element: Any, kind: Any) -> Any:
    """as_bits(i32, vector): the same bits as lanes of another type."""
    count = kind.count * ctypes.sizeof(kind.element) // ctypes.sizeof(element.value)
    result = VectorType(element.value, count)
    return result, lambda builder, _, value: builder.bitcast(value, result.llvm)


@primitive
def shuffle(kind: Any, order: Any) -> Any:
    """shuffle(vector, ORDER), where ORDER is a global `Static`."""
    result = VectorType(kind.element, len(order.value))
    return result, lambda builder, value, _: _permute(builder, value, value, order.value)


@primitive
def join(kind: Any, _: Any) -> Any:
    """Two vectors end to end."""
    lanes = range(2 * kind.count)
    return VectorType(kind.element, len(lanes)), lambda b, x, y: _permute(b, x, y, lanes)


@primitive
def transpose(kind: Any, *_: Any) -> Any:
    """Four vectors as the rows of 4 x 4 matrices side by side; returns each one's columns."""

    def emit(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
        def mix(first: Any, second: Any, picks: tuple[int, ...]) -> Any:
            starts = range(0, kind.count, 4)
            order = [
                start + pick % 4 + pick // 4 * kind.count for start in starts for pick in picks
            ]
            return _permute(builder, first, second, order)

        pairs = [(mix(a, b, picks), mix(c, d, picks)) for picks in ((0, 4, 1, 5), (2, 6, 3, 7))]
        return [mix(*pair, picks) for pair in pairs for picks in ((0, 1, 4, 5), (2, 3, 6, 7))]

    return types.UniTuple(kind, 4), emit
