"""Sampler routines: sampler(descriptor, operands, results, count).

`operands` are the rows that `Operand` names and `results` four rows, all whole (see `abi`).
"""

from __future__ import annotations

from softgl.jit import abi
from softgl.jit.native import routine
from softgl.jit.target import target
from softgl.lanes import F32, I32, U64, Value
from softgl.lanes.llvm import Function
from softgl.units.sampler import look_up
from softgl.units.sampling import Lookup
from softgl.units.texture import TextureState

SAMPLER = U64, U64, U64, I32


@routine
def sampler_routine(state: TextureState, lookup: Lookup) -> Function:
    """For a state and look-up that `TextureState.specialize` returned."""
    function = Function(SAMPLER, int(__import__("os").environ.get("W", 16)))
    descriptor, operands, results, count = function.arguments

    def batch(start: Value) -> None:
        def row(number: int) -> Value:
            return function.load(operands + start, F32, function.width, number * abi.ROW_BYTES)

        for number, value in enumerate(look_up(state, lookup, descriptor, row)):
            function.store(results + start, function.spread(value), number * abi.ROW_BYTES)

    function.each(0, count.astype(U64) * 4, 4 * function.width, batch)
    return function
