"""What a program's geometry stage takes and draws, in GL's terms."""

from __future__ import annotations

from softgl import device
from softgl.gl import enums as gl
from softgl.gl.errors import InvalidOperation
from softgl.isa.program import Geometry
from softgl.lang.link.results import Linked

# By the vertices in a primitive.
INPUT_TYPES = {
    1: gl.GL_POINTS,
    2: gl.GL_LINES,
    3: gl.GL_TRIANGLES,
    4: gl.GL_LINES_ADJACENCY,
    6: gl.GL_TRIANGLES_ADJACENCY,
}
OUTPUT_TYPES = {1: gl.GL_POINTS, 2: gl.GL_LINE_STRIP, 3: gl.GL_TRIANGLE_STRIP}
_MODES = {
    corners: frozenset(int(mode) for mode in device.Topology if mode.input_corners == corners)
    for corners in INPUT_TYPES
}


def declared(linked: Linked) -> Geometry:
    """Refuses a program that has no geometry stage."""
    if not (linked.geometry and linked.geometry.geometry):
        raise InvalidOperation("the program has not been linked with a geometry shader")
    return linked.geometry.geometry


def accepted_modes(geometry: Geometry, mode: int) -> frozenset[int]:
    """The modes that the stage can be drawn in; `mode` is refused unless it is one."""
    modes = _MODES[geometry.input_corners]
    if mode not in modes:
        names = " or ".join(f"GL_{device.Topology(each).name}" for each in sorted(modes))
        raise InvalidOperation(
            f"the geometry shader's input layout takes {names}, not GL_{device.Topology(mode).name}"
        )
    return modes
