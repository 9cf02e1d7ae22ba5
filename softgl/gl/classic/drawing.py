"""Recording a draw of `Vertices`, in as few steps as a draw can take."""

from __future__ import annotations

from typing import TYPE_CHECKING

from softgl import device
from softgl.gl import dirty, validation
from softgl.gl.caches import remember
from softgl.gl.classic.calls import export
from softgl.gl.classic.geometry import Geometry, Vertices
from softgl.gl.linkage import Executable
from softgl.gl.submission import Draw, submit
from softgl.gl.validation import KINDS

if TYPE_CHECKING:
    from softgl.gl.context import Context

_VERTICES = dirty.VERTICES


class Plan:
    """How draws of one program are recorded.

    Their constants end with the current value of each attribute that the program reads, so that
    glColor between two draws of the same geometry changes nothing else.
    """

    __slots__ = ("_read_state", "_user", "_wanted", "merges")

    def __init__(self, ctx: Context, executable: Executable) -> None:
        linked = executable.linked
        self._wanted = linked.constants, *executable.registers
        self._user = executable.constants
        self._read_state = ctx.classic.state_reader(ctx, linked, executable.registers)
        self.merges = "gl_PrimitiveID" not in linked.builtins  # it starts again at each glBegin

    def constants(self) -> bytes | bytearray:
        return self._user + self._read_state() if self._user else self._read_state()

    def input(self, vertices: Vertices, fixed_function: bool = False) -> device.VertexInput:
        made = vertices.make_input(self._wanted, fixed_function)
        return made if vertices.materials else remember(vertices.inputs, self._wanted, made, 16)

    def draw(
        self,
        ctx: Context,
        vertices: Vertices,
        mode: int,
        constants: bytes | bytearray,
        first: int,
        count: int,
        indices: device.Storage | None,
        runs: device.Runs | None,
    ) -> None:
        drawing = ctx.drawing
        source = vertices.inputs.get(self._wanted) or self.input(
            vertices, bool(ctx.classic.vertex_materials)
        )
        if drawing.unusual:
            submit(ctx, Draw(source, mode, constants, first, count, 1, indices, 4, 0, runs))
            return
        if drawing.bound is not source:
            drawing.bind(ctx.commands, source)
            ctx.dirty |= _VERTICES
        ctx.commands.draw(mode, constants, first, count, 1, indices, 4 if indices else 0, 0, runs)


def prepare(ctx: Context, mode: int) -> Plan:
    """Bring the device's state up to date, or raise the error that GL gives a draw."""
    classic = ctx.classic
    if ctx.dirty | _VERTICES != _VERTICES or KINDS[mode] != ctx.drawing.kind:
        validation.prepare(ctx, mode).mode = validation.NO_MODE
    return classic.plan or classic.find_plan(ctx)


def draw_geometry(ctx: Context, geometry: Geometry) -> None:
    vertices, mode = geometry.vertices, geometry.mode
    if vertices.materials:
        draw_with_materials(ctx, vertices, mode, 0, geometry.count, geometry.indices, geometry.runs)
    else:
        plan = prepare(ctx, mode)
        plan.draw(
            ctx,
            vertices,
            mode,
            plan.constants(),
            0,
            geometry.count,
            geometry.indices,
            geometry.runs,
        )


def draw_with_materials(
    ctx: Context,
    vertices: Vertices,
    mode: int,
    first: int,
    count: int,
    indices: device.Storage | None,
    runs: device.Runs | None,
) -> None:
    """Fixed function reads these as attributes; a user's shader sees only the last values."""
    classic = ctx.classic
    classic.wanted_materials = vertices.materials
    ctx.dirty |= dirty.PROGRAM
    try:
        plan = prepare(ctx, mode)
        plan.draw(ctx, vertices, mode, plan.constants(), first, count, indices, runs)
    finally:
        classic.wanted_materials = ()
        ctx.dirty |= dirty.PROGRAM


@export
def glDrawGeometrySOFTGL(ctx: Context, geometry: Geometry) -> None:
    """Draw a GLGeometrySOFTGL, as if with glBegin and glEnd. Display lists can hold this call."""
    draw_geometry(ctx, geometry)
