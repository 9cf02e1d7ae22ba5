"""The vertex stage's side of the interface: attributes in, position and varyings out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from softgl.ir.code import Scalar, Value
from softgl.ir.constants import ONE
from softgl.ir.graph import Graph, Operand
from softgl.isa import interface
from softgl.lang.link.agreement import COLOR_SOURCES
from softgl.lang.link.merging import Global, Unit
from softgl.lang.link.recording import Recorder
from softgl.lang.link.results import CONVENTIONAL_ATTRIBUTES, EDGE_FLAG_ATTRIBUTE, Variant
from softgl.lang.link.uniforms import UniformTable
from softgl.lang.link.varyings import Packing, Wire

Word = TypeVar("Word")

_FIXED_INPUTS = {
    **{name: 4 * register for name, register in CONVENTIONAL_ATTRIBUTES.items()},
    "gl_VertexID": 4 * interface.VERTEX_IDS,
    "gl_InstanceID": 4 * interface.VERTEX_IDS + 1,
}
_EDGE_FLAG = "the edge flag"
_FIXED_OUTPUTS = {
    "gl_Position": 4 * interface.POSITION,
    "gl_PointSize": 4 * interface.POINT_AND_EDGE,
    _EDGE_FLAG: 4 * interface.POINT_AND_EDGE + 1,
    "gl_Layer": 4 * interface.POINT_AND_EDGE + interface.LAYER,
    "gl_ClipDistance": 4 * interface.CLIP_DISTANCES,
}
_COLORS = [name for sides in COLOR_SOURCES.values() for name in sides]


class VertexRecorder(Recorder):
    stage = "vertex"

    def __init__(self, uniforms: UniformTable, variant: Variant) -> None:
        super().__init__(uniforms, variant)
        self.attributes: set[str] = set()  # the active ones
        self._inputs: list[tuple[str, int]] = []  # an attribute, and a component from its start

    def read_input(self, variable: Global) -> Value:
        self.attributes.add(variable.name)
        type = variable.type
        rows = type.without_array.rows
        return self._read(variable.name, [4 * (n // rows) + n % rows for n in range(type.size)])

    def _read(self, name: str, components: list[int]) -> Value:
        start = len(self._inputs)
        self._inputs += [(name, component) for component in components]
        return self.prologue.input(range(start, len(self._inputs)))

    def input_components(self, locations: dict[str, int]) -> dict[int, int]:
        starts = {name: 4 * location for name, location in locations.items()}
        starts |= {**_FIXED_INPUTS, _EDGE_FLAG: 4 * EDGE_FLAG_ATTRIBUTE}
        return {n: starts[name] + component for n, (name, component) in enumerate(self._inputs)}

    def finish(self, epilogue: Unit | None, is_last: bool) -> tuple[Graph, dict[Wire, Operand]]:
        """The graph, and the value of every scalar that the stage writes."""
        if not is_last:
            return self.optimise(_by_wire({name: self.assigned(name) for name in self.outputs}))
        results = final_values(self, epilogue, bool(self.assigned("gl_ClipVertex")))
        if self.variant.edge_flags:
            (results[Wire(_EDGE_FLAG, 0)],) = self._read(_EDGE_FLAG, [0])
        return self.optimise(results)


def _by_wire(written: dict[str, dict[int, Scalar]]) -> dict[Wire, Scalar]:
    return {Wire(name, n): x for name, scalars in written.items() for n, x in scalars.items()}


def final_values(
    stage: Recorder, epilogue: Unit | None, has_clip_vertex: bool
) -> dict[Wire, Scalar]:
    """Record what becomes of a vertex between the last stage that writes it and the rasterizer."""
    builder, variant = stage.builder, stage.variant
    if epilogue:
        if not has_clip_vertex:
            position = builder.load(stage.output("gl_Position", 4), 4)
            builder.store(stage.output("gl_ClipVertex", 4), position)
        stage.record(epilogue, generated=True)
    written = {name: stage.assigned(name) for name in stage.outputs}
    for name in _COLORS if variant.clamp_vertex_colors else ():
        if color := written.get(name):
            clamped = builder.op("SAT", tuple(color.values()))
            written[name] = dict(zip(color, clamped, strict=True))
    for front, back in COLOR_SOURCES.values() if variant.two_sided else ():
        written[back] = written.get(back) or written.get(front, {})
    return _by_wire(written)


def vertex_outputs(written: Mapping[Wire, Word], packing: Packing) -> dict[int, Word | int]:
    """The value of each output component. What is read but never written is (0, 0, 0, 1)."""
    outputs: dict[int, Word | int] = dict.fromkeys(range(4 * interface.POSITION, 4), 0)
    for wire, value in written.items():
        if wire.variable in _FIXED_OUTPUTS:
            outputs[_FIXED_OUTPUTS[wire.variable] + wire.offset] = value
    for wire, component in packing.components.items():
        is_w = wire.offset % 4 == 3 and wire.variable in ("gl_TexCoord", *_COLORS)
        outputs[component] = written.get(wire, ONE if is_w else 0)
    return outputs
