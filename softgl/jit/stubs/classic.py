"""The machine code for vertices, materials and matrices."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from softgl.jit.stubs import records
from softgl.jit.stubs.builtin import Stub
from softgl.jit.stubs.records import ElementArray
from softgl.jit.stubs.repeating import queue_run, resumed, template_for
from softgl.jit.stubs.rows import ROW_BYTES, copy_rows, load_floats, store_floats
from softgl.jit.stubs.words import DOUBLE, INT, WORD, Fields, Number
from softgl.units.matrices import transform_plane

_MATRIX_BYTES = 4 * ROW_BYTES
_QUADS = 7  # GL_QUADS


def _attribute(stub: Stub) -> None:
    spelling = stub.spelling
    skipped = (spelling.rows != 0).to("zext", WORD)
    stub.require(skipped < stub.count)
    stub.found.store(spelling.row)
    with stub.when(skipped != 0):
        index = stub.integer(stub.arguments.load()) - spelling.first_index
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
    store_floats(registers.rows + row * ROW_BYTES, stub.numbers(4))
    with stub.when(row == 0):
        add_vertex(stub, registers)
    stub.finish()


def add_vertex(stub: Stub, registers: Fields) -> Number:
    """Returns its address."""
    rows, used, width = registers.rows, registers.used, registers.width
    vertex = registers.vertices + used * width * ROW_BYTES
    with stub.repeat(width) as column:
        source = registers.element("layout", column)
        copy_rows(vertex + column * ROW_BYTES, rows + source * ROW_BYTES)
    registers.used = used + 1
    return vertex


def _element(stub: Stub) -> None:
    stub.require(stub.count == 1)
    number = stub.integer(stub.arguments.load())
    registers = stub.registers()
    stub.require((number < registers.elements) & (registers.inside != 0))
    stub.require(registers.settable & registers.array_rows == registers.array_rows)
    stub.require(registers.used < registers.capacity)
    with stub.repeat(registers.array_count) as n:
        array = Fields(ElementArray, registers.arrays + n * ctypes.sizeof(ElementArray))
        element, row = (
            array.address + number * array.stride,
            registers.rows + array.row * ROW_BYTES,
        )
        store_floats(row, (0.0, 0.0, 0.0, 1.0))
        for component in range(4):
            with stub.when(array.size >= component + 1):
                (row + 4 * component).store((element + 4 * component).load(INT), INT)
    add_vertex(stub, registers)
    stub.finish()


def _material(stub: Stub) -> None:
    spelling = stub.spelling
    stub.require(stub.count == 3)
    keys = stub.arguments.load(), (stub.arguments + 8).load()
    masks = [stub.integer(stub.look_up(spelling.choices, key)) for key in keys]
    chosen = masks[0] & masks[1]
    stub.require(chosen != 0)
    stub.read_values(stub.arguments + 16, stub.count - 2)
    (value,) = stub.numbers(1)
    stub.require((spelling.largest == 0.0) | ((value >= 0.0) & (value <= spelling.largest)))
    registers = stub.registers()
    stub.require((registers.templates != 0) & (registers.inside == 0))
    queue_run(stub, registers)
    with stub.repeat(spelling.rows) as n, stub.when((chosen >> n) & 1 != 0):
        row = registers.rows + (spelling.row + n) * ROW_BYTES
        with stub.repeat(spelling.most) as component:
            store_floats(row + component * 4, [(stub.values + component * 8).load(DOUBLE)])
    stub.finish()


def _begin(stub: Stub) -> None:
    stub.require(stub.count == 1)
    mode = stub.integer(stub.arguments.load())
    stub.require(mode < records.MODES)
    _open_block(stub, resumed(stub, stub.arguments.load()), mode)
    stub.finish()


def _open_block(stub: Stub, registers: Fields, mode: Number) -> None:
    stub.require(registers.inside == 0)
    with stub.when(mode != registers.mode):
        template_for(stub, registers, mode)
        queue_run(stub, registers)
        registers.mode = mode
    stub.require(registers.blocks < registers.most_blocks)
    registers.inside = 1


def _end(stub: Stub) -> None:
    registers = stub.registers()
    stub.require((stub.count == 0) & (registers.inside == 1))
    _close_block(stub, registers)
    stub.finish()


def _close_block(stub: Stub, registers: Fields) -> None:
    group = registers.element("groups", registers.mode)
    with stub.when(group != 0):
        registers.used = registers.used - (registers.used - registers.first) % group
    (registers.ends + registers.blocks * 8).store(registers.used)
    registers.blocks, registers.inside = registers.blocks + 1, 0


def _rectangle(stub: Stub) -> None:
    stub.read_values(stub.arguments, stub.count)
    registers = stub.registers()
    stub.require(registers.used + 4 <= registers.capacity)
    _open_block(stub, registers, stub.word(_QUADS))
    x1, y1, x2, y2 = stub.numbers(4)
    for x, y in (x1, y1), (x2, y1), (x2, y2), (x1, y2):
        store_floats(registers.rows, (x, y, 0.0, 1.0))
        add_vertex(stub, registers)
    _close_block(stub, registers)
    stub.finish()


def _current_matrix(stub: Stub) -> tuple[Fields, Number]:
    stub.read_values(stub.arguments, stub.count)
    registers = stub.registers()
    stub.require((registers.matrix != 0) & (registers.inside == 0))
    return registers, registers.rows + registers.matrix * ROW_BYTES


def _push(stub: Stub) -> None:
    registers, matrix = _current_matrix(stub)
    depth = registers.depth.load()
    stub.require(depth < records.STACK_DEPTH - 1)
    copy_rows(registers.stack + depth * _MATRIX_BYTES, matrix, 4)
    registers.depth.store(depth + 1)
    stub.finish()


def _pop(stub: Stub) -> None:
    registers, matrix = _current_matrix(stub)
    depth = registers.depth.load()
    stub.require(depth != 0)
    queue_run(stub, registers)
    copy_rows(matrix, registers.stack + (depth - 1) * _MATRIX_BYTES, 4)
    registers.depth.store(depth - 1)
    stub.finish()


def _change(operation: Callable[..., Sequence[Any]], count: int) -> Callable[[Stub], None]:
    def emit(stub: Stub) -> None:
        registers, matrix = _current_matrix(stub)
        queue_run(stub, registers)
        store_floats(matrix, operation(load_floats(matrix, 16), *stub.numbers(count)))
        stub.finish()

    return emit


def _plane(stub: Stub) -> None:
    """Not a GL call. It takes a row, and a plane to put there in eye space."""
    row = stub.integer(stub.arguments.load())
    stub.read_values(stub.arguments + 8, stub.count - 1)
    registers = stub.registers()
    stub.require(registers.templates != 0)
    modelview = load_floats(registers.rows + records.MODELVIEW * ROW_BYTES, 16)
    store_floats(registers.rows + row * ROW_BYTES, transform_plane(modelview, stub.numbers(4)))
    stub.finish()


EMITTERS = {
    "attribute": _attribute,
    "material": _material,
    "begin": _begin,
    "end": _end,
    "rectangle": _rectangle,
    "element": _element,
    "plane": _plane,
    "push": _push,
    "pop": _pop,
    **{kind: _change(*change) for kind, change in records.MATRIX_CHANGES.items()},
}
