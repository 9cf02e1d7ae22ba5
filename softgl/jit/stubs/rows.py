"""The machine code that reads and writes classic GL's table of rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from softgl.jit.stubs import records
from softgl.jit.stubs.builtin import BYTES_DATA, SIZE, Stub
from softgl.jit.stubs.records import PLAN_HEADER, PLAN_STEP
from softgl.jit.stubs.words import DOUBLE, FLOAT, INT, SHORT, WORD, Code, Number
from softgl.units import matrices

_ROW = ir.VectorType(INT, 4)
ROW_BYTES = 16


def load_floats(address: Number, count: int) -> list[Number]:
    return [(address + 4 * n).load(FLOAT).to("fpext", DOUBLE) for n in range(count)]


def store_floats(address: Number, values: Sequence[Any]) -> None:
    for n, value in enumerate(values):
        narrow = value.to("fptrunc", FLOAT) if isinstance(value, Number) else value
        (address + 4 * n).store(narrow, FLOAT)


def copy_rows(to: Number, source: Number, count: int = 1) -> None:
    for offset in range(0, count * ROW_BYTES, ROW_BYTES):
        (to + offset).store((source + offset).load(_ROW), _ROW)


def gathered_bytes(plan: Number) -> Number:
    size: Number = (plan + BYTES_DATA + 8).load() * ROW_BYTES
    return size


def _short(address: Number, index: Number | int) -> Number:
    return (address + index * 2).load(SHORT).to("zext", WORD)


def gather(code: Code) -> None:
    """Bring the derived matrices up to date, and copy the rows that a plan lists."""
    plan, to = code.parameters
    rows = (plan + BYTES_DATA).load()
    modelview = load_floats(rows + records.MODELVIEW * ROW_BYTES, 16)
    product = matrices.multiply(load_floats(rows + records.PROJECTION * ROW_BYTES, 16), modelview)
    store_floats(rows + records.MODELVIEW_PROJECTION * ROW_BYTES, product)
    store_floats(rows + records.NORMAL_MATRIX * ROW_BYTES, matrices.normal_matrix(modelview))
    listed, count = plan + BYTES_DATA + PLAN_HEADER.size, gathered_bytes(plan) / ROW_BYTES
    with code.repeat(count) as n:
        copy_rows(to + n * ROW_BYTES, rows + _short(listed, n) * ROW_BYTES)
    steps = ((plan + SIZE).load() - PLAN_HEADER.size - count * 2) / PLAN_STEP.size
    with code.repeat(steps) as n:
        kind, row, *sources = (_short(listed + count * 2 + n * PLAN_STEP.size, k) for k in range(6))
        values = [value for each in sources for value in load_floats(rows + each * ROW_BYTES, 4)]
        for number, derive in enumerate(records.DERIVATIONS.values()):
            with code.when(kind == number):
                store_floats(to + row * ROW_BYTES, derive(values))
    code.builder.ret(to.value)


def snapshot(stub: Stub) -> None:
    """Not a GL call: it takes a plan, and returns the rows as bytes."""
    plan = stub.arguments.load()
    result = stub.call("PyBytes_FromStringAndSize", 0, gathered_bytes(plan))
    stub.require(result != 0)
    stub.call_part("gather", plan, result + BYTES_DATA)
    stub.builder.ret(result.value)
