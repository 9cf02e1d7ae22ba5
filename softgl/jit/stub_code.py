"""The machine code of the stubs in `stubs`.

Each has the signature of a METH_FASTCALL builtin. It checks everything before it changes anything,
and a check that fails hands the whole call to the Python function.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from softgl.jit import stubs
from softgl.jit.stub_words import DOUBLE, FLOAT, INT, SHORT, WORD, Code, Fields, Number
from softgl.jit.stubs import ElementArray, Links, Registers, Spelling
from softgl.units import matrices

_ROW = ir.VectorType(INT, 4)
_ROW_BYTES, _MATRIX_BYTES = 16, 64
_QUADS = 7  # GL_QUADS

# Where CPython keeps things in its objects, and in a Py_buffer.
_TYPE, _SIZE, _FLOAT_VALUE = object.__basicsize__ - 8, object.__basicsize__, object.__basicsize__
_TUPLE_ITEMS, _BYTES_DATA = tuple.__basicsize__, bytes.__basicsize__ - 1
_VIEW_LENGTH, _VIEW_FORMAT, _VIEW_BYTES = 16, 40, 80
_CONTIGUOUS_WITH_FORMAT = 0x3C
_TO_DOUBLE = "PyLong_AsDouble", "PyFloat_AsDouble"


class _Stub(Code):
    """One builtin, as it is being emitted."""

    def __init__(self, module: ir.Module, name: str) -> None:
        super().__init__(module, name, 4)
        builder, function = self.builder, self.builder.function
        own, self.arguments, self.count, keywords = self.parameters
        self.spelling = Fields(Spelling, own + _BYTES_DATA)
        self.links = Fields(Links, self.spelling.links)
        self.values, self.view, self.found = map(self._scratch, (16 * 8, _VIEW_BYTES, 8))
        self._fallback = function.append_basic_block()
        with builder.goto_block(self._fallback):
            self.call("PyErr_Clear")
            passed = self.spelling.fallback, self.arguments, self.count, keywords
            builder.ret(self.call("PyObject_Vectorcall", *passed).value)
        self.require(keywords == 0)

    def _scratch(self, size: int) -> Number:
        return Number(self.builder, self.builder.alloca(WORD, size // 8)).to("ptrtoint", WORD)

    def call(self, name: str, *arguments: Any, result: ir.Type = WORD) -> Number:
        signature = ir.FunctionType(result, [WORD] * len(arguments))
        target = getattr(self.links, name).to("inttoptr", signature.as_pointer()).value
        return Number(
            self.builder, self.builder.call(target, list(map(self.count.like, arguments)))
        )

    def gather(self, plan: Number, to: Number) -> None:
        self.builder.call(self.builder.module.get_global("gather"), [plan.value, to.value])

    def require(self, condition: Number) -> None:
        passed = self.builder.append_basic_block()
        self.builder.cbranch(condition.value, passed, self._fallback).set_weights([99, 1])
        self.builder.position_at_end(passed)

    def registers(self) -> Fields:
        """Ask after reading the arguments, which can run Python and so let other threads in."""
        self.require(self.links.registers != 0)
        registers = Fields(Registers, self.links.registers)
        thread = self.call("PyThreadState_GetID", self.call("PyThreadState_Get"))
        self.require(registers.thread == thread)
        return registers

    def finish(self) -> None:
        self.call("Py_IncRef", self.links._Py_NoneStruct)
        self.builder.ret(self.links._Py_NoneStruct.value)

    def read_values(self, items: Number, count: Number) -> None:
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

    def _read_array(self, array: Number) -> None:
        kind, links = (array + _TYPE).load(), self.links
        with self.either((kind == links.PyTuple_Type) | (kind == links.PyList_Type)) as branches:
            with branches[0]:
                items = self.call("PySequence_Tuple", array)  # a list could change as it is read
                self.require(items != 0)
                self._read_numbers(items + _TUPLE_ITEMS, (items + _SIZE).load())
                self.call("Py_DecRef", items)
            with branches[1]:
                self._read_buffer(array)

    def _read_numbers(self, items: Number, count: Number) -> None:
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

    def _convert(self, item: Number, value: Number) -> None:
        spelling = self.spelling
        with self.either(spelling.mask == 0) as (real, whole):
            with real:
                is_int = (item + _TYPE).load() == self.links.PyLong_Type
                with self.either(is_int) as branches:  # the second would make a float of an int
                    for branch, name in zip(branches, _TO_DOUBLE, strict=True):
                        with branch:
                            value.store(self.call(name, item, result=DOUBLE), DOUBLE)
            with whole:
                wrapped = (self.call("PyLong_AsLongLong", item) + spelling.bias) & spelling.mask
                number = (wrapped - spelling.bias).to("sitofp", DOUBLE)
                value.store((number * spelling.scale + spelling.offset) / spelling.divisor, DOUBLE)
        with self.when(self.call("PyErr_Occurred") != 0):
            self.found.store(-1)

    def _read_buffer(self, array: Number) -> None:
        view = self.view
        self.require(self.spelling.mask == 0)
        failed = self.call("PyObject_GetBuffer", array, view, _CONTIGUOUS_WITH_FORMAT, result=INT)
        self.require(failed == 0)
        letters = (view + _VIEW_FORMAT).load().load(SHORT)  # one, and the end of the string
        for letter, kind, size in (("f", FLOAT, 4), ("d", DOUBLE, 8)):
            count = (view + _VIEW_LENGTH).load() / size
            with self.when((letters == ord(letter)) & (count <= self.spelling.most)):
                self.found.store(count)
                with self.repeat(count) as index:
                    value = (view.load() + index * size).load(kind).to("fpext", DOUBLE)
                    (self.values + index * 8).store(value, DOUBLE)
        self.call("PyBuffer_Release", view)

    def numbers(self, count: int) -> list[Number]:
        return [(self.values + n * 8).load(DOUBLE) for n in range(count)]


def _load_floats(address: Number, count: int) -> list[Number]:
    return [(address + 4 * n).load(FLOAT).to("fpext", DOUBLE) for n in range(count)]


def _store_floats(address: Number, values: Sequence[Any]) -> None:
    for n, value in enumerate(values):
        narrow = value.to("fptrunc", FLOAT) if isinstance(value, Number) else value
        (address + 4 * n).store(narrow, FLOAT)


def _copy_rows(to: Number, source: Number, count: int = 1) -> None:
    for offset in range(0, count * _ROW_BYTES, _ROW_BYTES):
        (to + offset).store((source + offset).load(_ROW), _ROW)


def _attribute(stub: _Stub) -> None:
    spelling = stub.spelling
    skipped = (spelling.rows != 0).to("zext", WORD)
    stub.require(skipped < stub.count)
    stub.found.store(spelling.row)
    with stub.when(skipped != 0):
        index = stub.call("PyLong_AsLongLong", stub.arguments.load()) - spelling.first_index
        stub.require(index < spelling.rows)
        stub.found.store(spelling.row + index)
    row = stub.found.load()
    for n, default in enumerate((0.0, 0.0, 0.0, 1.0)):
        (stub.values + n * 8).store(default, DOUBLE)
    stub.read_values(stub.arguments + skipped * 8, stub.count - skipped)
    registers = stub.registers()
    is_idle = (registers.templates != 0) & (registers.blocks | registers.inside == 0)
    stub.require(((registers.settable >> row) & 1 != 0) | is_idle)
    has_room = (registers.inside != 0) & (registers.used < registers.capacity)
    stub.require((row != 0) | has_room)
    _store_floats(registers.rows + row * _ROW_BYTES, stub.numbers(4))
    with stub.when(row == 0):
        _add_vertex(stub, registers)
    stub.finish()


def _add_vertex(stub: _Stub, registers: Fields) -> None:
    rows, used, width = registers.rows, registers.used, registers.width
    vertex = registers.vertices + used * width * _ROW_BYTES
    with stub.repeat(width) as column:
        source = registers.element("layout", column)
        _copy_rows(vertex + column * _ROW_BYTES, rows + source * _ROW_BYTES)
    registers.used = used + 1


def _element(stub: _Stub) -> None:
    stub.require(stub.count == 1)
    number = stub.call("PyLong_AsLongLong", stub.arguments.load())
    registers = stub.registers()
    stub.require((number < registers.elements) & (registers.inside != 0))
    stub.require(registers.settable & registers.array_rows == registers.array_rows)
    stub.require(registers.used < registers.capacity)
    with stub.repeat(registers.array_count) as n:
        array = Fields(ElementArray, registers.arrays + n * ctypes.sizeof(ElementArray))
        element, row = (
            array.address + number * array.stride,
            registers.rows + array.row * _ROW_BYTES,
        )
        _store_floats(row, (0.0, 0.0, 0.0, 1.0))
        for component in range(4):
            with stub.when(array.size >= component + 1):
                (row + 4 * component).store((element + 4 * component).load(INT), INT)
    _add_vertex(stub, registers)
    stub.finish()


def _material(stub: _Stub) -> None:
    spelling = stub.spelling
    stub.require(stub.count == 3)
    masks = []
    for key in stub.arguments.load(), (stub.arguments + 8).load():
        mask = stub.call("PyDict_GetItemWithError", spelling.choices, key)
        stub.require(mask != 0)
        masks.append(stub.call("PyLong_AsLongLong", mask))
    chosen = masks[0] & masks[1]
    stub.require(chosen != 0)
    stub.read_values(stub.arguments + 16, stub.count - 2)
    (value,) = stub.numbers(1)
    stub.require((spelling.largest == 0.0) | ((value >= 0.0) & (value <= spelling.largest)))
    registers = stub.registers()
    stub.require((registers.templates != 0) & (registers.inside == 0))
    _queue_run(stub, registers)
    with stub.repeat(spelling.rows) as n, stub.when((chosen >> n) & 1 != 0):
        row = registers.rows + (spelling.row + n) * _ROW_BYTES
        with stub.repeat(spelling.most) as component:
            _store_floats(row + component * 4, [(stub.values + component * 8).load(DOUBLE)])
    stub.finish()


def _begin(stub: _Stub) -> None:
    stub.require(stub.count == 1)
    mode = stub.call("PyLong_AsLongLong", stub.arguments.load())
    _open_block(stub, stub.registers(), mode)
    stub.finish()


def _open_block(stub: _Stub, registers: Fields, mode: Number) -> None:
    stub.require((mode < stubs.MODES) & (registers.inside == 0))
    with stub.when(mode != registers.mode):
        stub.require(registers.templates != 0)
        stub.require((registers.run_templates + mode * 8).load() != 0)
        _queue_run(stub, registers)
        registers.mode = mode
    stub.require(registers.blocks < registers.most_blocks)
    registers.inside = 1


def _end(stub: _Stub) -> None:
    registers = stub.registers()
    stub.require((stub.count == 0) & (registers.inside == 1))
    _close_block(stub, registers)
    stub.finish()


def _close_block(stub: _Stub, registers: Fields) -> None:
    group = registers.element("groups", registers.mode)
    with stub.when(group != 0):
        registers.used = registers.used - (registers.used - registers.first) % group
    (registers.ends + registers.blocks * 8).store(registers.used)
    registers.blocks, registers.inside = registers.blocks + 1, 0


def _rectangle(stub: _Stub) -> None:
    stub.read_values(stub.arguments, stub.count)
    registers = stub.registers()
    stub.require(registers.used + 4 <= registers.capacity)
    _open_block(stub, registers, Number(stub.builder, WORD(_QUADS)))
    x1, y1, x2, y2 = stub.numbers(4)
    for x, y in (x1, y1), (x2, y1), (x2, y2), (x1, y2):
        _store_floats(registers.rows, (x, y, 0.0, 1.0))
        _add_vertex(stub, registers)
    _close_block(stub, registers)
    stub.finish()


def _emit(stub: _Stub) -> None:
    """Not a GL call."""
    _queue_run(stub, stub.registers())
    stub.finish()


def _geometry(stub: _Stub) -> None:
    stub.require(stub.count == 1)
    templates, geometry = stub.registers().templates, stub.arguments.load()
    stub.require(templates != 0)
    template = stub.call("PyDict_GetItemWithError", templates, geometry)
    registers = stub.registers()
    stub.require(registers.inside == 0)
    with stub.either(template != 0) as (known, new):
        with known:
            _queue_run(stub, registers)
            _queue_record(stub, registers, template, _queue_constants(stub, registers, template, 1))
        with new:
            _queue_like_another(stub, registers, geometry)
    stub.finish()


def _queue_like_another(stub: _Stub, registers: Fields, geometry: Number) -> None:
    """Take the state from other geometry's template, and the rest from this one's last record."""
    stub.require((geometry + _TYPE).load() == stub.spelling.geometry)
    last = stub.call("PyObject_GetAttr", geometry, stub.spelling.last_record)
    stub.require(last != 0)
    stub.call("Py_DecRef", last)  # the geometry still holds it
    stub.require(last != stub.links._Py_NoneStruct)
    likeness = (last + _TUPLE_ITEMS + 8).load()
    template = stub.call("PyDict_GetItemWithError", registers.templates, likeness)
    stub.require(template != 0)
    stub.require(stub.call("PyList_Append", registers.kept, last, result=INT) == 0)
    _queue_run(stub, registers)
    record = _queue_record(stub, registers, last, _queue_constants(stub, registers, template, 1))
    streams = (record + registers.streams_at).load()
    _copy_words(
        stub, record, (template + _TUPLE_ITEMS).load() + _BYTES_DATA, registers.constants_at
    )
    (record + registers.streams_at).store(streams)


def _queue_run(stub: _Stub, registers: Fields) -> None:
    """Queue the complete blocks, if there are any, before the state that they need changes."""
    with stub.when(registers.blocks != 0):
        template = (registers.run_templates + registers.mode * 8).load()
        is_joined = registers.element("groups", registers.mode) != 0
        stub.require((template != 0) & (is_joined | (registers.blocks <= stubs.FEW_BLOCKS)))
        skipped = (registers.blocks - 1) * is_joined.to("zext", WORD)
        constants = _queue_constants(stub, registers, template, stubs.FEW_BLOCKS)
        with stub.repeat(registers.blocks - skipped) as n:
            first, end = registers.first, (registers.ends + (skipped + n) * 8).load()
            record = _queue_record(stub, registers, template, constants)
            (record + registers.first_at).store(first.to("trunc", INT), INT)
            (record + registers.count_at).store((end - first).to("trunc", INT), INT)
            registers.first = end
        registers.blocks = 0


def _queue_constants(stub: _Stub, registers: Fields, template: Number, records: int) -> Number:
    """Make sure of room for `records` too. Returns where the constants start."""
    recorded, plan = ((template + _TUPLE_ITEMS + 8 * n).load() for n in range(2))
    start, user_bytes = registers.constant_end, (recorded + _SIZE).load() - registers.record_bytes
    end = start + user_bytes + _gathered_bytes(plan)
    records_end = registers.record_end + records * registers.record_bytes
    stub.require((end <= registers.queue_bytes) & (records_end <= registers.queue_bytes))
    place = registers.constants + start
    _copy_words(stub, place, recorded + _BYTES_DATA + registers.record_bytes, user_bytes)
    stub.gather(plan, place + user_bytes)
    registers.constant_end = end
    return start


def _queue_record(stub: _Stub, registers: Fields, template: Number, constants: Number) -> Number:
    record, size = registers.records + registers.record_end, registers.record_bytes
    _copy_words(stub, record, (template + _TUPLE_ITEMS).load() + _BYTES_DATA, size)
    (record + registers.constants_at).store(constants)
    registers.record_end = registers.record_end + size
    return record


def _copy_words(code: Code, to: Number, source: Number, size: Number) -> None:
    with code.repeat(size / 8) as n:
        (to + n * 8).store((source + n * 8).load())


def _gathered_bytes(plan: Number) -> Number:
    """A plan is bytes: the address of the rows, then 16 bits for each one that is wanted."""
    return ((plan + _SIZE).load() - 8) / 2 * _ROW_BYTES


def _gather(code: Code) -> None:
    """Bring the derived matrices up to date, and copy the rows that a plan lists."""
    plan, to = code.parameters
    rows = (plan + _BYTES_DATA).load()
    modelview = _load_floats(rows + stubs.MODELVIEW * _ROW_BYTES, 16)
    product = matrices.multiply(_load_floats(rows + stubs.PROJECTION * _ROW_BYTES, 16), modelview)
    _store_floats(rows + stubs.MODELVIEW_PROJECTION * _ROW_BYTES, product)
    _store_floats(rows + stubs.NORMAL_MATRIX * _ROW_BYTES, matrices.normal_matrix(modelview))
    with code.repeat(_gathered_bytes(plan) / _ROW_BYTES) as n:
        row = (plan + _BYTES_DATA + 8 + n * 2).load(SHORT).to("zext", WORD)
        _copy_rows(to + n * _ROW_BYTES, rows + row * _ROW_BYTES)
    code.builder.ret(to.value)


def _snapshot(stub: _Stub) -> None:
    """Not a GL call: it takes a plan, and returns the rows as bytes."""
    plan = stub.arguments.load()
    result = stub.call("PyBytes_FromStringAndSize", 0, _gathered_bytes(plan))
    stub.require(result != 0)
    stub.gather(plan, result + _BYTES_DATA)
    stub.builder.ret(result.value)


def _current_matrix(stub: _Stub) -> tuple[Fields, Number]:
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
    _queue_run(stub, registers)
    _copy_rows(matrix, registers.stack + (depth - 1) * _MATRIX_BYTES, 4)
    registers.depth.store(depth - 1)
    stub.finish()


def _change(operation: Callable[..., Sequence[Any]], count: int) -> Callable[[_Stub], None]:
    def emit(stub: _Stub) -> None:
        registers, matrix = _current_matrix(stub)
        _queue_run(stub, registers)
        _store_floats(matrix, operation(_load_floats(matrix, 16), *stub.numbers(count)))
        stub.finish()

    return emit


def module() -> ir.Module:
    emitters = {
        "attribute": _attribute,
        "material": _material,
        "emit": _emit,
        "geometry": _geometry,
        "begin": _begin,
        "end": _end,
        "rectangle": _rectangle,
        "element": _element,
        "snapshot": _snapshot,
        "push": _push,
        "pop": _pop,
        **{kind: _change(*change) for kind, change in stubs.MATRIX_CHANGES.items()},
    }
    result = ir.Module()
    gather = Code(result, "gather", 2)
    gather.builder.function.attributes.add("noinline")
    _gather(gather)
    for kind in stubs.KINDS:
        emitters[kind](_Stub(result, kind))
    return result
