"""Vertex fetch routines (`abi.FETCH`)."""

from __future__ import annotations

from softgl.jit import abi
from softgl.jit.native import routine
from softgl.jit.unit_function import WIDTH, UnitFunction
from softgl.lanes import U32, U64, Value, minimum
from softgl.units import codec, memory
from softgl.units.formats import Format


@routine
def fetch_routine(format: Format) -> UnitFunction:
    function = UnitFunction(abi.FETCH)
    stream, elements, rows, count = function.arguments
    address, stride, last = (
        function.field(stream, abi.STREAM, name) for name in ("address", "stride", "last")
    )

    def batch(start: Value) -> None:
        offsets = minimum(function.load(elements + start, U32, WIDTH), last) * stride
        words = memory.gather(address, offsets, format.size)
        for component, value in enumerate(codec.decode(format, words)):
            function.store(rows + start, function.spread(value), component * abi.ROW_BYTES)

    function.each(0, count.astype(U64) * 4, 4 * WIDTH, batch)
    return function
