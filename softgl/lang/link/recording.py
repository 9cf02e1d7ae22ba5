"""What the stages share: recording shaders as IR, with storage for their globals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TypeVar

from softgl.ir.builder import Address, Builder, Value
from softgl.ir.code import Scalar, Variable, positions
from softgl.ir.graph import Graph, Operand
from softgl.ir.optimiser import optimise
from softgl.lang import shader
from softgl.lang.builtin_variables import ARRAY_LIMITS
from softgl.lang.link.merging import Global, Unit
from softgl.lang.link.results import Variant
from softgl.lang.link.uniforms import UniformTable
from softgl.lang.link.varyings import wire_name
from softgl.lang.lowering import lower_main
from softgl.lang.types import Type

Key = TypeVar("Key")


class Recorder(ABC):
    """One stage: its own shaders, then any epilogue, which shares their outputs."""

    stage: str

    def __init__(self, uniforms: UniformTable, variant: Variant) -> None:
        self.uniforms = uniforms
        self.variant = variant
        self.builder = Builder(variant.watched)
        # Inputs are found to be needed anywhere in the code, but are read before it starts.
        self.prologue = Builder()
        self.outputs: dict[str, Address] = {}
        self.provided: dict[str, Value] = {}  # the plain globals of an epilogue that start set
        self.places: dict[str, Address] = {}  # of the other globals of the latest unit

    @abstractmethod
    def read_input(self, variable: Global) -> Value:
        """Record, in the prologue, how an input gets its value."""

    def record(self, unit: Unit, generated: bool) -> None:
        """Append a unit's main(). The uniforms of a `generated` one count as GL's state."""
        places = self.places = {}

        def locate(variable: shader.Variable) -> tuple[Address, Type]:
            merged, offset, type = unit.find(variable)
            if merged.storage == "uniform":
                if generated or variable.builtin:
                    return Address(self.uniforms.state_storage(merged.name, type)), type
                storage, whole = self.uniforms.user_storage(merged, self.stage)
                return Address(storage, offset), type if merged.block else whole
            if merged.storage == "out":
                return self.output(wire_name(merged), merged.type.size).member(offset), type
            if merged.key not in places:
                address = places[merged.key] = self.builder.global_variable(merged.type.size)
                if merged.storage == "in":
                    self.prologue.store(address, self.read_input(merged))
            return places[merged.key].member(offset), type

        for name, value in self.provided.items():
            places[name] = self.builder.spill(value)
        lower_main(unit.shaders, self.builder, locate)
        self.builder.span = None

    def output(self, name: str, size: int) -> Address:
        if name not in self.outputs:
            # Two units may give a built-in array two sizes.
            size = max(size, 4 * ARRAY_LIMITS.get(name, 0))
            self.outputs[name] = self.builder.global_variable(size)
        return self.outputs[name]

    def assigned(self, name: str) -> dict[int, Scalar]:
        """The present value of each scalar of an output that the code so far may have written."""
        if name not in self.outputs:
            return {}
        variable = self.outputs[name].storage
        assert isinstance(variable, Variable)
        value = self.builder.load(self.outputs[name], variable.size)
        return {offset: value[offset] for offset in positions(variable.assigned)}

    def optimise(self, results: Mapping[Key, Scalar]) -> tuple[Graph, dict[Key, Operand]]:
        statements = self.prologue.statements + self.builder.statements
        graph = optimise(statements, tuple(results.values()), self.variant.capability)
        return graph, dict(zip(results, graph.results, strict=True))
