"""The geometry stage's side of the interface: a primitive's vertices in, and vertices out."""

from __future__ import annotations

from collections.abc import Iterator

from softgl.ir.code import Value
from softgl.ir.graph import Graph
from softgl.isa import interface
from softgl.isa.program import Geometry
from softgl.lang import limits
from softgl.lang.diagnostics import Log
from softgl.lang.link.merging import Global, Unit
from softgl.lang.link.recording import Recorder
from softgl.lang.link.results import Variant
from softgl.lang.link.uniforms import UniformTable
from softgl.lang.link.varyings import Packing, Wire, wire_name
from softgl.lang.link.vertex import final_values, vertex_outputs
from softgl.lang.shader import INPUT_PRIMITIVES, OUTPUT_PRIMITIVES

_PRIMITIVE_ID = -1  # as the number of an input; the others are places in `_inputs`


def declared_geometry(unit: Unit) -> Geometry:
    layout = unit.layout
    return Geometry(
        INPUT_PRIMITIVES[str(layout["input primitive"])],
        OUTPUT_PRIMITIVES[str(layout["output primitive"])],
        int(layout["max_vertices"]),
    )


def _wires(variable: Global) -> Iterator[Wire]:
    """The vertex stage's output for each scalar of an input's element."""
    element = variable.type.element
    if variable.name == "gl_in":
        for field in element.fields:
            yield from (Wire(field.name, n) for n in range(field.type.size))
    else:
        yield from (Wire(wire_name(variable), n) for n in range(element.size))


class GeometryRecorder(Recorder):
    stage = "geometry"

    def __init__(self, uniforms: UniformTable, variant: Variant) -> None:
        super().__init__(uniforms, variant)
        self._inputs: list[tuple[int, Wire]] = []  # a vertex, and one of its outputs

    def read_input(self, variable: Global) -> Value:
        if variable.name == "gl_PrimitiveIDIn":
            return self.prologue.input([_PRIMITIVE_ID])
        start = len(self._inputs)
        self._inputs += [(n, w) for n in range(variable.type.length) for w in _wires(variable)]
        return self.prologue.input(range(start, len(self._inputs)))

    def finish(self, epilogue: Unit | None, packing: Packing) -> Graph:
        """The graph, in which each EmitVertex gives out what `packing` has room for."""
        builder, has_clip_vertex = self.builder, bool(self.assigned("gl_ClipVertex"))
        for gap in builder.gaps:
            with builder.filling(gap):
                written = final_values(self, epilogue, has_clip_vertex)
                outputs = vertex_outputs(written, packing)
                builder.perform("EMIT", tuple(outputs), tuple(outputs.values()))
        return self.optimise({})[0]

    def live_wires(self, live: set[int]) -> list[list[Wire]]:
        """What the vertex stage has to give, besides its position, as vectors of one."""
        wires = dict.fromkeys(self._inputs[n][1] for n in sorted(live - {_PRIMITIVE_ID}))
        return [[wire] for wire in wires if wire.variable != "gl_Position"]

    def input_components(self, packing: Packing) -> dict[int, int]:
        components = {
            number: 4 * (interface.FIRST_CORNER + interface.VERTEX_OUTPUTS * vertex)
            + packing.component(wire)
            for number, (vertex, wire) in enumerate(self._inputs)
        }
        return components | {_PRIMITIVE_ID: 4 * interface.PRIMITIVE_NUMBER}


def check_total(geometry: Geometry, packing: Packing, log: Log) -> None:
    components, limit = packing.own_components, limits.MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS
    if geometry.max_vertices * components > limit:
        raise log.fatal(
            None,
            f"the geometry shader may emit {geometry.max_vertices} vertices of {components} "
            f"components; the limit is {limit} in all",
        )
