"""Sampler routines: sampler(descriptor, operands, results, count).

`operands` are the rows that `Operand` names and `results` four rows, all whole (see `abi`).
"""

from __future__ import annotations

from softgl.jit import abi
from softgl.jit.native import routine
from softgl.jit.passes import ListFunction
from softgl.jit.unit_function import WIDTH
from softgl.lanes import F32, I32, U64, Value
from softgl.units.sampling import Lookup, Operation
from softgl.units.texture import TextureState

SAMPLER = U64, U64, U64, I32


@routine
def sampler_routine(state: TextureState, lookup: Lookup) -> ListFunction:
    """For a state and look-up that `TextureState.specialize` returned."""
    from softgl.units.sampler import look_up  # a warm process never needs it

    function = ListFunction(SAMPLER)
    descriptor, operands, results, count = function.arguments

    def batch() -> None:
        def row(number: int) -> Value:
            return function.load(
                function.place(operands), F32, function.width, number * abi.ROW_BYTES
            )

        for number, value in enumerate(look_up(state, lookup, descriptor, row)):
            function.store(function.place(results), function.spread(value), number * abi.ROW_BYTES)

    if state.anisotropic or lookup.operation is Operation.SIZE:
        widths = [WIDTH]
    elif state.needs_lod or state.mipmapped:
        widths = [4 * WIDTH, WIDTH, WIDTH]  # the level of detail has one lane a quad
    else:
        widths = [WIDTH, WIDTH]
    function.run(count, widths, batch)
    return function
