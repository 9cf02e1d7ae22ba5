"""The machine code of the stubs in `stubs`.

Each has the signature of a METH_FASTCALL builtin. It checks everything before it changes anything,
and a check that fails hands the whole call to the Python function. Addresses are plain integers.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from llvmlite import ir

from softgl.jit import stubs
from softgl.jit.stubs import Links, Registers, Spelling
from softgl.units import matrices

_WORD, _INT, _SHORT, _FLAG = (ir.IntType(bits) for bits in (64, 32, 16, 1))
_DOUBLE, _FLOAT = ir.DoubleType(), ir.FloatType()
_ROW = ir.VectorType(_INT, 4)
_ROW_BYTES, _MATRIX_BYTES = 16, 64

# Where CPython keeps things in its objects, and in a Py_buffer.
_TYPE, _SIZE, _FLOAT_VALUE = object.__basicsize__ - 8, object.__basicsize__, object.__basicsize__
_TUPLE_ITEMS, _BYTES_DATA = tuple.__basicsize__, bytes.__basicsize__ - 1
_VIEW_LENGTH, _VIEW_FORMAT, _VIEW_BYTES = 16, 40, 80
_CONTIGUOUS_WITH_FORMAT = 0x3C
_TO_DOUBLE = "PyLong_AsDouble", "PyFloat_AsDouble"


def _arithmetic(whole: str, real: str = "", swapped: bool = False) -> Callable[..., _Number]:
    def operator(self: _Number, other: Any) -> _Number:
        operands = self.value, self.like(other)
        emit = getattr(self.builder, real if self.value.type == _DOUBLE else whole)
        return _Number(self.builder, emit(*(operands[::-1] if swapped else operands)))

    return operator


def _comparison(symbol: str) -> Any:
    def operator(self: _Number, other: Any) -> _Number:
        builder = self.builder
        real = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        emit = real if self.value.type == _DOUBLE else builder.icmp_unsigned
        return _Number(builder, emit(symbol, self.value, self.like(other)))

    return operator


class _Number:
    """A word, a double or a flag, with Python's operators. Words compare as unsigned."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def like(self, other: Any) -> ir.Value:
        if not isinstance(other, _Number):
            return self.value.type(other)
        if other.value.type == _FLAG and self.value.type == _DOUBLE:
            return self.builder.uitofp(other.value, _DOUBLE)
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

    def sqrt(self) -> _Number:
        root = self.builder.module.declare_intrinsic("llvm.sqrt", [_DOUBLE])
        return _Number(self.builder, self.builder.call(root, [self.value]))

    def to(self, conversion: str, kind: ir.Type) -> _Number:
        return _Number(self.builder, getattr(self.builder, conversion)(self.value, kind))

    def load(self, kind: ir.Type = _WORD) -> _Number:
        pointer = self.builder.inttoptr(self.value, kind.as_pointer())
        return _Number(self.builder, self.builder.load(pointer, align=1))

    def store(self, value: Any, kind: ir.Type = _WORD) -> None:
        value = value.value if isinstance(value, _Number) else kind(value)
        self.builder.store(value, self.builder.inttoptr(self.value, kind.as_pointer()), align=1)


class _Fields:
    """A ctypes structure at an address: reading or setting an attribute emits a load or a store."""

    def __init__(self, structure: Any, address: _Number) -> None:
        vars(self).update(_structure=structure, _address=address)

    def address_of(self, name: str) -> _Number:
        address: _Number = vars(self)["_address"] + getattr(vars(self)["_structure"], name).offset
        return address

    def __getattr__(self, name: str) -> _Number:
        is_double = dict(vars(self)["_structure"]._fields_)[name]._type_ == "d"
        return self.address_of(name).load(_DOUBLE if is_double else _WORD)

    def __setattr__(self, name: str, value: Any) -> None:
        self.address_of(name).store(value)


class _Stub:
    """One builtin, as it is being emitted."""

    def __init__(self, module: ir.Module, name: str) -> None:
        function = ir.Function(module, ir.FunctionType(_WORD, [_WORD] * 4), name)
        self.builder = builder = ir.IRBuilder(function.append_basic_block())
        own, self.arguments, self.count, keywords = (_Number(builder, a) for a in function.args)
        self.spelling = _Fields(Spelling, own + _BYTES_DATA)
        self.links = _Fields(Links, self.spelling.links)
        self.values, self.view, self.found = map(self._scratch, (16 * 8, _VIEW_BYTES, 8))
        self._fallback = function.append_basic_block()
        with builder.goto_block(self._fallback):
            self.call("PyErr_Clear")
            passed = self.spelling.fallback, self.arguments, self.count, keywords
            builder.ret(self.call("PyObject_Vectorcall", *passed).value)
        self.require(keywords == 0)

    def _scratch(self, size: int) -> _Number:
        return _Number(self.builder, self.builder.alloca(_WORD, size // 8)).to("ptrtoint", _WORD)

    def call(self, name: str, *arguments: Any, result: ir.Type = _WORD) -> _Number:
        signature = ir.FunctionType(result, [_WORD] * len(arguments))
        target = getattr(self.links, name).to("inttoptr", signature.as_pointer()).value
        return _Number(
            self.builder, self.builder.call(target, list(map(self.count.like, arguments)))
        )

    def require(self, condition: _Number) -> None:
        passed = self.builder.append_basic_block()
        self.builder.cbranch(condition.value, passed, self._fallback).set_weights([99, 1])
        self.builder.position_at_end(passed)

    def when(self, condition: _Number) -> Any:
        return self.builder.if_then(condition.value)

    def either(self, condition: _Number) -> Any:
        return self.builder.if_else(condition.value)

    @contextlib.contextmanager
    def repeat(self, count: _Number) -> Iterator[_Number]:
        builder = self.builder
        before = builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        index = _Number(builder, builder.phi(_WORD))
        index.value.add_incoming(_WORD(0), before)
        builder.cbranch((index < count).value, body, after)
        builder.position_at_end(body)
        yield index
        index.value.add_incoming((index + 1).value, builder.block)
        builder.branch(test)
        builder.position_at_end(after)

    def registers(self) -> _Fields:
        """Ask after reading the arguments, which can run Python and so let other threads in."""
        self.require(self.links.registers != 0)
        registers = _Fields(Registers, self.links.registers)
        thread = self.call("PyThreadState_GetID", self.call("PyThreadState_Get"))
        self.require(registers.thread == thread)
        return registers

    def finish(self) -> None:
        self.call("Py_IncRef", self.links._Py_NoneStruct)
        self.builder.ret(self.links._Py_NoneStruct.value)

    def read_values(self, items: _Number, count: _Number) -> None:
        """Fill `values` from the arguments at `items`: numbers, or one array of them."""
        spelling = self.spelling
        self.found.store(-1)
        with self.either((count == 1) & (spelling.takes_array != 0)) as (array, numbers):
            with array:
                self._read_array(items.load())
            with numbers:
                self.require(spelling.takes_numbers != 0)
                self._read_numbers(items, count)
        self.require(self.found.load() - spelling.least <= spelling.most - spelling.least)

    def _read_array(self, array: _Number) -> None:
        kind, links = (array + _TYPE).load(), self.links
        with self.either((kind == links.PyTuple_Type) | (kind == links.PyList_Type)) as branches:
            with branches[0]:
                items = self.call("PySequence_Tuple", array)  # a list could change as it is read
                self.require(items != 0)
                self._read_numbers(items + _TUPLE_ITEMS, (items + _SIZE).load())
                self.call("Py_DecRef", items)
            with branches[1]:
                self._read_buffer(array)

    def _read_numbers(self, items: _Number, count: _Number) -> None:
        spelling = self.spelling
        with self.when(count <= spelling.most):
            self.found.store(count)
            with self.repeat(count) as index:
                item, value = (items + index * 8).load(), self.values + index * 8
                is_float = (item + _TYPE).load() == self.links.PyFloat_Type
                with self.either(is_float & (spelling.mask == 0)) as (plain, other):
                    with plain:
                        value.store((item + _FLOAT_VALUE).load())
                    with other, self.when(self.found.load() == count):
                        self._convert(item, value)

    def _convert(self, item: _Number, value: _Number) -> None:
        spelling = self.spelling
        with self.either(spelling.mask == 0) as (real, whole):
            with real:
                is_int = (item + _TYPE).load() == self.links.PyLong_Type
                with self.either(is_int) as branches:  # the second would make a float of an int
                    for branch, name in zip(branches, _TO_DOUBLE, strict=True):
                        with branch:
                            value.store(self.call(name, item, result=_DOUBLE), _DOUBLE)
            with whole:
                wrapped = (self.call("PyLong_AsLongLong", item) + spelling.bias) & spelling.mask
                number = (wrapped - spelling.bias).to("sitofp", _DOUBLE)
                value.store((number * spelling.scale + spelling.offset) / spelling.divisor, _DOUBLE)
        with self.when(self.call("PyErr_Occurred") != 0):
            self.found.store(-1)

    def _read_buffer(self, array: _Number) -> None:
        view = self.view
        self.require(self.spelling.mask == 0)
        failed = self.call("PyObject_GetBuffer", array, view, _CONTIGUOUS_WITH_FORMAT, result=_INT)
        self.require(failed == 0)
        letters = (view + _VIEW_FORMAT).load().load(_SHORT)  # one, and the end of the string
        for letter, kind, size in (("f", _FLOAT, 4), ("d", _DOUBLE, 8)):
            count = (view + _VIEW_LENGTH).load() / size
            with self.when((letters == ord(letter)) & (count <= self.spelling.most)):
                self.found.store(count)
                with self.repeat(count) as index:
                    value = (view.load() + index * size).load(kind).to("fpext", _DOUBLE)
                    (self.values + index * 8).store(value, _DOUBLE)
        self.call("PyBuffer_Release", view)

    def numbers(self, count: int) -> list[_Number]:
        return [(self.values + n * 8).load(_DOUBLE) for n in range(count)]


def _load_floats(address: _Number, count: int) -> list[_Number]:
    return [(address + 4 * n).load(_FLOAT).to("fpext", _DOUBLE) for n in range(count)]


def _store_floats(address: _Number, values: Sequence[Any]) -> None:
    for n, value in enumerate(values):
        narrow = value.to("fptrunc", _FLOAT) if isinstance(value, _Number) else value
        (address + 4 * n).store(narrow, _FLOAT)


def _copy_rows(to: _Number, source: _Number, count: int = 1) -> None:
    for offset in range(0, count * _ROW_BYTES, _ROW_BYTES):
        (to + offset).store((source + offset).load(_ROW), _ROW)


def _attribute(stub: _Stub) -> None:
    spelling = stub.spelling
    skipped = (spelling.rows != 0).to("zext", _WORD)
    stub.require(skipped < stub.count)
    stub.found.store(spelling.row)
    with stub.when(skipped != 0):
        index = stub.call("PyLong_AsLongLong", stub.arguments.load()) - spelling.first_index
        stub.require(index < spelling.rows)
        stub.found.store(spelling.row + index)
    row = stub.found.load()
    for n, default in enumerate((0.0, 0.0, 0.0, 1.0)):
        (stub.values + n * 8).store(default, _DOUBLE)
    stub.read_values(stub.arguments + skipped * 8, stub.count - skipped)
    registers = stub.registers()
    stub.require((registers.settable >> row) & 1 != 0)
    rows, used, width = registers.rows, registers.used, registers.width
    stub.require((row != 0) | ((registers.inside != 0) & (used < registers.capacity)))
    _store_floats(rows + row * _ROW_BYTES, stub.numbers(4))
    with stub.when(row == 0):
        vertex = registers.vertices + used * width * _ROW_BYTES
        with stub.repeat(width) as column:
            source = (registers.address_of("layout") + column * 8).load()
            _copy_rows(vertex + column * _ROW_BYTES, rows + source * _ROW_BYTES)
        registers.used = used + 1
    stub.finish()


def _begin(stub: _Stub) -> None:
    stub.require(stub.count == 1)
    mode = stub.call("PyLong_AsLongLong", stub.arguments.load())
    registers = stub.registers()
    stub.require((mode == registers.mode) & (mode != stubs.NO_MODE) & (registers.inside == 0))
    stub.require(registers.blocks < registers.most_blocks)
    registers.inside = 1
    stub.finish()


def _end(stub: _Stub) -> None:
    registers = stub.registers()
    stub.require((stub.count == 0) & (registers.inside == 1))
    used = registers.used - (registers.used - registers.first) % registers.group
    (registers.ends + registers.blocks * 8).store(used)
    registers.used, registers.blocks, registers.inside = used, registers.blocks + 1, 0
    stub.finish()


def _snapshot(stub: _Stub) -> None:
    """Not a GL call. It takes bytes: the address of the rows, then 16 bits for each one wanted."""
    plan = stub.arguments.load()
    rows = (plan + _BYTES_DATA).load()
    modelview = _load_floats(rows + stubs.MODELVIEW * _ROW_BYTES, 16)
    product = matrices.multiply(_load_floats(rows + stubs.PROJECTION * _ROW_BYTES, 16), modelview)
    _store_floats(rows + stubs.MODELVIEW_PROJECTION * _ROW_BYTES, product)
    _store_floats(rows + stubs.NORMAL_MATRIX * _ROW_BYTES, matrices.normal_matrix(modelview))
    count = ((plan + _SIZE).load() - 8) / 2
    result = stub.call("PyBytes_FromStringAndSize", 0, count * _ROW_BYTES)
    stub.require(result != 0)
    with stub.repeat(count) as n:
        row = (plan + _BYTES_DATA + 8 + n * 2).load(_SHORT).to("zext", _WORD)
        _copy_rows(result + _BYTES_DATA + n * _ROW_BYTES, rows + row * _ROW_BYTES)
    stub.builder.ret(result.value)


def _current_matrix(stub: _Stub) -> tuple[_Fields, _Number]:
    stub.read_values(stub.arguments, stub.count)
    registers = stub.registers()
    stub.require((registers.matrix != 0) & (registers.inside == 0))
    return registers, registers.rows + registers.matrix * _ROW_BYTES


def _push(stub: _Stub) -> None:
    registers, matrix = _current_matrix(stub)
    depth = registers.depth.load()
    stub.require(depth < stubs.STACK_DEPTH - 1)
    _copy_rows(registers.stack + depth * _MATRIX_BYTES, matrix, 4)
    registers.depth.store(depth + 1)
    stub.finish()


def _pop(stub: _Stub) -> None:
    registers, matrix = _current_matrix(stub)
    depth = registers.depth.load()
    stub.require(depth != 0)
    _copy_rows(matrix, registers.stack + (depth - 1) * _MATRIX_BYTES, 4)
    registers.depth.store(depth - 1)
    registers.mode = stubs.NO_MODE
    stub.finish()


def _change(operation: Callable[..., Sequence[Any]], count: int) -> Callable[[_Stub], None]:
    def emit(stub: _Stub) -> None:
        registers, matrix = _current_matrix(stub)
        _store_floats(matrix, operation(_load_floats(matrix, 16), *stub.numbers(count)))
        registers.mode = stubs.NO_MODE
        stub.finish()

    return emit


def module() -> ir.Module:
    emitters = {
        "attribute": _attribute,
        "begin": _begin,
        "end": _end,
        "snapshot": _snapshot,
        "push": _push,
        "pop": _pop,
        **{kind: _change(*change) for kind, change in stubs.MATRIX_CHANGES.items()},
    }
    result = ir.Module()
    for kind in stubs.KINDS:
        emitters[kind](_Stub(result, kind))
    return result
