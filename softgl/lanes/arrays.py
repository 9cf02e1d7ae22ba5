"""Lanes as numpy arrays: formulas compute at once."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from softgl.lanes.value import F32, F64, I64, U8, U64, DType, Lanes, Value, as_array

Array: TypeAlias = "np.ndarray[Any, Any]"


def _fused_multiply_add(a: Array, b: Array, c: Array) -> Array:
    # The product is exact in float64. Rounding the sum to odd makes the second rounding harmless.
    if a.dtype != F32:
        raise TypeError(f"fma takes float32 lanes, not {a.dtype.name}")
    product, addend = a.astype(F64) * b, c.astype(F64)
    total = product + addend
    absorbed = total - product
    error = (product - (total - absorbed)) + (addend - absorbed)
    inexact_and_even = (np.abs(error) > 0) & (total.view(I64) & 1 == 0)
    odd = np.nextafter(total, np.copysign(np.inf, error))
    return np.where(inexact_and_even, odd, total).astype(F32)


_OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "quotient": lambda a, b: (a - np.fmod(a, b)) // b,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shift_left": np.left_shift,
    "shift_right": np.right_shift,
    "less": np.less,
    "less_equal": np.less_equal,
    "equal": np.equal,
    "not_equal": np.not_equal,
    "negate": np.negative,
    "absolute": np.absolute,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
    "fma": _fused_multiply_add,
    "minimum": lambda a, b: np.asarray(np.where(a < b, a, b)),
    "maximum": lambda a, b: np.asarray(np.where(a > b, a, b)),
    "select": np.where,
}


def _memory(address: Value, size: int, offset: int = 0) -> Array:
    start = int(address.data[0]) + offset
    return np.frombuffer(memoryview((ctypes.c_uint8 * size).from_address(start)), U8)


def _byte_places(address: Value, offsets: Value, size: int) -> tuple[Array, Array]:
    """The memory that the lanes reach, and the index in it of each lane's `size` bytes."""
    starts = address.data.repeat(offsets.count // address.count) + offsets.data.astype(U64)
    first = starts.min(keepdims=True)
    places = (starts - first).astype(I64)[:, None] + np.arange(size)
    return _memory(from_numpy(first), int(places.max()) + 1), places


class NumpyLanes(Lanes):
    """A value's `data` is a 1-D array."""

    def __init__(self, width: int = 1) -> None:
        self.width = width

    def wrap(self, array: Array) -> Value:
        return Value(self, array.dtype, array.size, array.reshape(-1))

    def constant(self, numbers: float | Sequence[float], dtype: DType) -> Value:
        return self.wrap(as_array(numbers, dtype))

    def spread(self, value: Value, count: int | None = None) -> Value:
        count = count or self.width
        return (
            value if count == value.count else self.wrap(np.tile(value.data, count // value.count))
        )

    def apply(self, operation: str, values: Sequence[Value], result: DType) -> Value:
        count = max(value.count for value in values)
        arrays = [(v if v.count <= 1 else self.spread(v, count)).data for v in values]
        with np.errstate(all="ignore"):
            return self.wrap(_OPERATIONS[operation](*arrays))

    def convert(self, value: Value, dtype: DType) -> Value:
        with np.errstate(all="ignore"):
            return self.wrap(value.data.astype(dtype))

    def reinterpret(self, value: Value, dtype: DType) -> Value:
        return self.wrap(np.ascontiguousarray(value.data).view(dtype))

    def reduce(self, operation: str, value: Value) -> Value:
        if operation == "bits":
            return self.constant(sum(1 << int(lane) for lane in np.flatnonzero(value.data)), U64)
        return self.wrap(getattr(value.data, operation)(keepdims=True))

    def shuffle(self, value: Value, order: Sequence[int]) -> Value:
        return self.wrap(value.data[list(order)])

    def concatenate(self, values: Sequence[Value]) -> Value:
        return self.wrap(np.concatenate([value.data for value in values]))

    def load(
        self, address: Value, dtype: DType, count: int = 1, offset: int = 0, invariant: bool = False
    ) -> Value:
        return self.wrap(_memory(address, count * dtype.itemsize, offset).view(dtype).copy())

    def store(self, address: Value, value: Value, offset: int = 0) -> None:
        _memory(address, value.data.nbytes, offset).view(value.dtype)[:] = value.data

    def gather(self, address: Value, offsets: Value, dtype: DType, parts: int = 1) -> list[Value]:
        memory, places = _byte_places(address, offsets, parts * dtype.itemsize)
        return [self.wrap(column.copy()) for column in memory[places].view(dtype).T]

    def scatter(self, address: Value, offsets: Value, value: Value) -> None:
        memory, places = _byte_places(address, offsets, value.data.nbytes // offsets.count)
        memory[places] = np.ascontiguousarray(value.data).view(U8).reshape(places.shape)

    def branch(
        self,
        condition: Value,
        then: Callable[[], Sequence[Value]],
        otherwise: Callable[[], Sequence[Value]] = tuple,
    ) -> list[Value]:
        return list(then() if condition.data.item() else otherwise())

    def loop(
        self,
        state: Sequence[Value],
        condition: Callable[..., Value],
        body: Callable[..., Sequence[Value]],
    ) -> list[Value]:
        while condition(*state).data.item():
            state = [self.spread(n, o.count) for n, o in zip(body(*state), state, strict=True)]
        return list(state)


def from_numpy(array: Array) -> Value:
    """An array's elements as the lanes of a batch of their own."""
    return NumpyLanes(array.size).wrap(array)
