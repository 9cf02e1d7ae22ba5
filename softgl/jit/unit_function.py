"""The base of the routines that are made from `softgl.units`."""

from __future__ import annotations

from collections.abc import Sequence

from softgl.jit.target import target
from softgl.lanes import DType
from softgl.lanes.llvm import Function

WIDTH = 8  # the lanes of a batch, where there is no reason for another number


class UnitFunction(Function):
    def __init__(self, parameters: Sequence[DType]) -> None:
        super().__init__(parameters, WIDTH)
        triple, cpu, features, vector_lanes, _ = target()
        named_with_f16c = not features and vector_lanes >= 8 and cpu != "sandybridge"
        self.converts_halves = (
            named_with_f16c or "+f16c" in features or triple.startswith(("aarch64", "arm64"))
        )
