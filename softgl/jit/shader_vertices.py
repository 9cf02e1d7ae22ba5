"""EMIT and CUT: how a geometry routine lays out its vertices (see `abi.EMITTED_ROW`)."""

from __future__ import annotations

from collections.abc import Mapping

from softgl.jit import abi
from softgl.jit.shader_memory import Row, ShaderFunction
from softgl.lanes import F32, I32, U64, Value, select, smallest

EMIT_LANES = 8  # the width of a batch that emits: it never straddles two lists of vertices
_NO_SLOT = 1 << 30


def _counter(function: ShaderFunction, row: int) -> Value:
    return function.load(
        function.outputs + function.batch_offset, I32, EMIT_LANES, row * abi.ROW_BYTES
    )


def cut(function: ShaderFunction, active: Value) -> None:
    length = _counter(function, abi.STRIP_LENGTH_ROW)
    function.store_row(Row(function.outputs, abi.STRIP_LENGTH_ROW), length & ~active)


def emit_vertex(function: ShaderFunction, active: Value, outputs: Mapping[int, Value]) -> None:
    """Store once for each different count among the lanes, which mostly keep in step."""
    program = function.program
    assert program.geometry
    most, list_bytes = program.geometry.max_vertices, abi.emitted_rows(program) * abi.ROW_BYTES
    count, length = (_counter(function, row) for row in (abi.COUNT_ROW, abi.STRIP_LENGTH_ROW))
    emits = (active < 0) & (count < most)
    for row, counter in ((abi.COUNT_ROW, count), (abi.STRIP_LENGTH_ROW, length)):
        function.store_row(Row(function.outputs, row), select(emits, counter + 1, counter))
    words = {**outputs, abi.STRIP_ROW: length.view(F32)}
    pitch = (function.count + EMIT_LANES - 1 & -EMIT_LANES).astype(U64)

    def store_slot(slot: Value, slots: Value) -> list[Value]:
        vertex = slot.astype(U64) * pitch + (function.batch_offset >> 2)
        start = function.outputs + (vertex >> 8) * list_bytes + (vertex & abi.LIST_LANES - 1) * 4
        here = slots == slot
        for row, value in words.items():
            address = start + (abi.EMITTED_ROW + row) * abi.ROW_BYTES
            before = function.load(address, F32, EMIT_LANES)
            function.store_volatile(address, select(here, value, before))
        slots = select(here, _NO_SLOT, slots)
        return [smallest(slots), slots]

    slots = select(emits, count, _NO_SLOT)
    function.loop([smallest(slots), slots], lambda slot, _: slot < _NO_SLOT, store_slot)
