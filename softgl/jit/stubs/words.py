"""Scalar code for llvmlite that reads like Python, for the stubs. Addresses are plain words."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir

WORD, INT, SHORT, _FLAG = (ir.IntType(bits) for bits in (64, 32, 16, 1))
DOUBLE, FLOAT = ir.DoubleType(), ir.FloatType()


def _arithmetic(whole: str, real: str = "", swapped: bool = False) -> Callable[..., Number]:
    def operator(self: Number, other: Any) -> Number:
        operands = self.value, self.like(other)
        emit = getattr(self.builder, real if self.value.type == DOUBLE else whole)
        return Number(self.builder, emit(*(operands[::-1] if swapped else operands)))

    return operator


def _comparison(symbol: str) -> Any:
    def operator(self: Number, other: Any) -> Number:
        builder = self.builder
        real = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        emit = real if self.value.type == DOUBLE else builder.icmp_unsigned
        return Number(builder, emit(symbol, self.value, self.like(other)))

    return operator


class Number:
    """A word, a double or a flag, with Python's operators. Words compare as unsigned."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def like(self, other: Any) -> ir.Value:
        if not isinstance(other, Number):
            return self.value.type(other)
        if other.value.type == _FLAG and self.value.type == DOUBLE:
            return self.builder.uitofp(other.value, DOUBLE)
        return other.value

    __add__ = __radd__ = _arithmetic("add", "fadd")
    __mul__ = __rmul__ = _arithmetic("mul", "fmul")
    __sub__ = _arithmetic("sub", "fsub")
    __rsub__ = _arithmetic("sub", "fsub", swapped=True)
    __truediv__ = _arithmetic("udiv", "fdiv")
    __rtruediv__ = _arithmetic("udiv", "fdiv", swapped=True)
    __mod__ = _arithmetic("urem")
    __rshift__ = _arithmetic("lshr")
    __and__ = _arithmetic("and_")
    __or__ = _arithmetic("or_")
    __eq__: Any = _comparison("==")
    __ne__: Any = _comparison("!=")
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __ge__ = _comparison(">=")

    def choose(self, chosen: Number, otherwise: Any) -> Number:
        """`chosen if self else otherwise`"""
        value = self.builder.select(self.value, chosen.value, chosen.like(otherwise))
        return Number(self.builder, value)

    def sqrt(self) -> Number:
        root = self.builder.module.declare_intrinsic("llvm.sqrt", [DOUBLE])
        return Number(self.builder, self.builder.call(root, [self.value]))

    def to(self, conversion: str, kind: ir.Type) -> Number:
        return Number(self.builder, getattr(self.builder, conversion)(self.value, kind))

    def load(self, kind: ir.Type = WORD) -> Number:
        pointer = self.builder.inttoptr(self.value, kind.as_pointer())
        return Number(self.builder, self.builder.load(pointer, align=1))

    def store(self, value: Any, kind: ir.Type = WORD) -> None:
        value = value.value if isinstance(value, Number) else kind(value)
        self.builder.store(value, self.builder.inttoptr(self.value, kind.as_pointer()), align=1)


class Fields:
    """A ctypes structure at an address: reading or setting an attribute emits a load or a store."""

    def __init__(self, structure: Any, address: Number) -> None:
        vars(self).update(_structure=structure, _address=address)

    def address_of(self, name: str) -> Number:
        address: Number = vars(self)["_address"] + getattr(vars(self)["_structure"], name).offset
        return address

    def element(self, name: str, index: Number) -> Number:
        return (self.address_of(name) + index * 8).load()

    def __getattr__(self, name: str) -> Number:
        is_double = dict(vars(self)["_structure"]._fields_)[name]._type_ == "d"
        return self.address_of(name).load(DOUBLE if is_double else WORD)

    def __setattr__(self, name: str, value: Any) -> None:
        if dict(vars(self)["_structure"]._fields_)[name] is ctypes.c_int32:
            self.address_of(name).store(value.to("trunc", INT), INT)
        else:
            self.address_of(name).store(value)


class Code:
    """A function of words, as it is being emitted."""

    def __init__(self, module: ir.Module, name: str, parameters: int) -> None:
        function = ir.Function(module, ir.FunctionType(WORD, [WORD] * parameters), name)
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.parameters = [Number(self.builder, each) for each in function.args]

    def word(self, number: int) -> Number:
        return Number(self.builder, WORD(number))

    def copy_words(self, to: Number, source: Number, size: Number) -> None:
        with self.repeat(size / 8) as n:
            (to + n * 8).store((source + n * 8).load())

    def when(self, condition: Number) -> Any:
        return self.builder.if_then(condition.value)

    def either(self, condition: Number) -> Any:
        return self.builder.if_else(condition.value)

    @contextlib.contextmanager
    def repeat(self, count: Number) -> Iterator[Number]:
        builder = self.builder
        before = builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        index = Number(builder, builder.phi(WORD))
        index.value.add_incoming(WORD(0), before)
        builder.cbranch((index < count).value, body, after)
        builder.position_at_end(body)
        yield index
        index.value.add_incoming((index + 1).value, builder.block)
        builder.branch(test)
        builder.position_at_end(after)
