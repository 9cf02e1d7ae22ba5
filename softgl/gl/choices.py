"""Choosing what a draw runs: the current program, with fixed function compiled in."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from softgl import device
from softgl.gl import enums as gl
from softgl.gl import geometry
from softgl.gl.errors import InvalidEnum, InvalidOperation, enum_name
from softgl.gl.fixed_stages import make_pipeline
from softgl.gl.linkage import NOTHING, Executable, Linkage
from softgl.lang.link.results import LinkError, Request

if TYPE_CHECKING:
    from softgl.gl.classic.drawing import Plan
    from softgl.gl.context import Context

KINDS = {
    int(mode): (gl.GL_POINTS, gl.GL_LINES, gl.GL_TRIANGLES)[mode.corners - 1]
    for mode in device.Topology
}
_MODES = {kind: frozenset(mode for mode in KINDS if KINDS[mode] == kind) for kind in KINDS.values()}


def primitive_kind(mode: int) -> int:
    kind = KINDS.get(mode)
    if kind is None:
        raise InvalidEnum(
            f"{enum_name(mode)} is not a primitive mode, such as GL_LINES or GL_TRIANGLES"
        )
    return kind


class Choice:
    """What the current state makes of a draw in this mode, or in any other of `modes`."""

    __slots__ = (
        "executable", "kind", "layers", "mode_bits", "modes", "pipeline", "plan",
        "reader", "vertex_materials",
    )  # fmt: skip

    def __init__(self, ctx: Context, mode: int) -> None:
        linkage, classic = ctx.linkage, ctx.classic
        self.kind = primitive_kind(mode)  # what is rasterized: GL_POINTS, GL_LINES or GL_TRIANGLES
        self.modes = _MODES[self.kind]
        if linkage and linkage.linked.geometry and not classic.rectangle:
            declared = geometry.declared(linkage.linked)
            self.modes = geometry.accepted_modes(declared, mode)
            self.kind = KINDS[geometry.OUTPUT_TYPES[declared.output_corners]]
        self.mode_bits = sum(1 << each for each in self.modes)
        self.executable = executable = _executable(ctx, self.kind)
        self.layers, self.vertex_materials = classic.layers, classic.vertex_materials
        self.pipeline = make_pipeline(ctx, executable)
        following = classic.lighting.following()
        # It stands for the executable and for how its built-in uniforms are read.
        self.reader: Hashable = (executable, following) if following else executable
        self.plan: Plan | None = None  # once classic GL has drawn with it


def _executable(ctx: Context, kind: int) -> Executable:
    drawing, linkage = ctx.drawing, ctx.linkage
    variant = ctx.classic.variant(ctx, linkage.linked if linkage else None, kind)
    if linkage is None:
        linkage = drawing.fixed_function = drawing.fixed_function or Linkage(Request(()), NOTHING)
    buffers, linked = len(drawing.targets.colors), linkage.linked
    if buffers > 1 and (linked.fragment is None or "gl_FragColor" in linked.builtins):
        variant = variant._replace(draw_buffers=buffers)
    try:
        return linkage.variant(variant)
    except LinkError as error:
        raise InvalidOperation(
            f"the program cannot be combined with the fixed-function state:\n{error.log}"
        ) from None
