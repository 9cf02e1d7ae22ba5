"""glBegin and glEnd, outside display lists. A run is drawn when some other call needs it to be."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import drawing, templates
from softgl.gl.classic.calls import (
    CALLS,
    IN_BLOCKS,
    KINDS,
    STUBS,
    as_call,
    export,
    numbers,
    recording,
    spelt,
)
from softgl.gl.classic.geometry import Geometry
from softgl.gl.classic.recorder import INSIDE, SEPARATE, WATCHED, Recorder
from softgl.gl.classic.table import FIRST_MATERIAL, Table
from softgl.gl.entry import Implementation, current
from softgl.gl.errors import InvalidOperation
from softgl.gl.stubbed import stubbed
from softgl.jit.stubs.records import FEW_BLOCKS, ITS_OWN, NO_MODE, OTHER, QUESTION, SETTER
from softgl.raster.topology import Topology

if TYPE_CHECKING:
    from softgl.gl.context import Context

# Calls that neither depend on what is waiting to be drawn, nor affect it.
_QUESTIONS = (
    *("glGetBooleanv", "glGetIntegerv", "glGetFloatv", "glGetDoublev", "glGetError", "glIsEnabled"),
    *("glGetUniformLocation", "glGetAttribLocation", "glGenTextures", "glPixelStorei"),
    *("glMatrixMode", "glActiveTexture", "glPushAttrib", "glPushClientAttrib"),
    *("glOrtho", "glFrustum"),  # by way of glMultMatrix
)
# Calls that only set state, or the contents of images.
_SETTERS = (
    *("glEnable", "glDisable", "glBindTexture", "glTexParameter", "glTexEnv"),
    *("glLight", "glFog", "glAlphaFunc", "glBlend", "glDepth", "glStencil", "glShadeModel"),
    *("glLine", "glPoint", "glPolygon", "glCullFace", "glFrontFace", "glColorMa", "glScissor"),
    *("glPopAttrib", "glUseProgram"),
    *("glTexImage", "glTexSubImage", "glDeleteTextures"),
    *("glClear", "glViewport", "glBindFramebuffer", "glFramebufferTexture", "glCopyTex"),
    *("glClipPlane", "glTexGen", "glPopClientAttrib"),
)


class _Kinds(dict[Implementation, int]):
    def __missing__(self, function: Implementation) -> int:
        name = function.__name__
        is_setter = function in STUBS or name.startswith(_SETTERS)
        kind = QUESTION if name in _QUESTIONS else SETTER if is_setter else OTHER
        return self.setdefault(function, ITS_OWN if function in IN_BLOCKS else kind)


_KIND_OF = _Kinds()
_STRETCH = 4096  # vertices


def _intercept(function: Implementation, arguments: tuple[Any, ...]) -> Any:
    ctx, kind = current.context, _KIND_OF[function]
    immediate = ctx.classic.immediate
    if kind != ITS_OWN and immediate.registers.inside:
        raise immediate.unfinished()
    if kind == SETTER:
        immediate.suspend(ctx)
    elif kind == OTHER:
        immediate.finish(ctx)
    return function(ctx, *arguments)


_INTERCEPT = stubbed("intercept", _intercept, _KIND_OF)


class Immediate(Recorder):
    """A batch lasts from a draw of classic's until a call that does more than set or ask for state.

    During one, `ctx.intercept` records what is waiting before any call that could affect it.
    """

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        templates.attach(self.registers)

    def _open(self, ctx: Context) -> None:
        if ctx.intercept is not None:
            ctx.classic.settle(ctx)
        ctx.intercept, self.registers.intercept = _INTERCEPT, id(_INTERCEPT)

    def unfinished(self) -> InvalidOperation:
        return InvalidOperation(
            f"glBegin(GL_{Topology(self.registers.mode).name}) has had no glEnd; until it does, "
            "only calls that give vertices, their attributes or materials are allowed"
        )

    def suspend(self, ctx: Context) -> None:
        """Record what is waiting, before the state changes. Not for use inside a block."""
        registers = self.registers
        if registers.blocks:
            self.emit(ctx)
        registers.templates, registers.mode = registers.no_templates, NO_MODE
        registers.elements = registers.map_axes = 0

    def finish(self, ctx: Context) -> None:
        """The same, and end the batch."""
        if self.registers.intercept:
            self.suspend(ctx)
            self.registers.intercept, ctx.intercept = 0, None

    def begin(self, ctx: Context, mode: int) -> None:
        registers = self.registers
        if registers.inside:
            raise self.unfinished()
        if NO_MODE != mode == registers.mode and registers.blocks < registers.most_blocks:
            registers.inside = INSIDE
            return
        if registers.blocks:
            self.emit(ctx)
        elif not self.registers.intercept:
            self._open(ctx)
        if self.vertices.materials:
            self.move_to(tuple(row for row in self.vertices.layout if row < FIRST_MATERIAL), 0)
        # Transform feedback can refuse a block, and should do so at its own glEnd.
        merges = templates.find(ctx, registers, mode) or (
            drawing.prepare(ctx, mode).merges and not ctx.feedback.active
        )
        registers.inside = INSIDE if merges else WATCHED
        registers.mode = mode

    def end(self, ctx: Context) -> None:
        inside = self.registers.inside
        if not inside:
            raise InvalidOperation("there has been no glBegin")
        self.close_block()
        if inside == WATCHED:
            try:
                self.emit(ctx)
            finally:
                self.finish(ctx)

    def emit(self, ctx: Context) -> None:
        registers, vertices = self.registers, self.vertices
        mode, first, blocks = registers.mode, registers.first, registers.blocks
        runs, ends = None, self.ends[blocks - 1 : blocks]
        if blocks > 1 and mode not in SEPARATE:
            if blocks > FEW_BLOCKS:
                runs = self.block_runs()
            else:
                ends = self.ends[:blocks]
        registers.first, registers.blocks = ends[-1], 0
        records = None if runs else vertices.records
        for end in ends:
            templates.draw(ctx, records, vertices, mode, first, end - first, None, runs)
            first = end

    def draw(self, ctx: Context, geometry: Geometry) -> None:
        if not self.registers.intercept:
            self._open(ctx)
        if geometry.records and templates.find(ctx, self.registers, geometry.mode):
            _repeat_geometry(geometry)
        else:
            _record_geometry(ctx, geometry)

    def make_room(self, ctx: Context, count: int) -> None:
        """The stubs get storage a stretch at a time, so that drawing can begin meanwhile."""
        registers = self.registers
        if registers.used + count > len(self.vertices.data):
            super().make_room(ctx, count)
        elif registers.blocks:
            self.emit(ctx)
        ctx.commands.share_work()
        registers.capacity = min(registers.used + count + _STRETCH, len(self.vertices.data))

    def is_idle(self) -> bool:
        return not (self.registers.blocks or self.registers.inside)

    def accepts_vertex(self, ctx: Context) -> bool:
        if not ctx.linkage:  # a program may want attribute 0 to have a current value
            ctx.warn_once("a vertex was given outside glBegin and glEnd, so it is not drawn")
        return False

    def set_material(self, ctx: Context, rows: tuple[int, ...], values: Sequence[float]) -> None:
        registers = self.registers
        if registers.inside == INSIDE and self._is_between_primitives():
            self.close_block()
            self.set_material(ctx, rows, values)
            registers.inside = INSIDE
            return
        if registers.inside:
            # Such a block needs a shader of its own, so it is drawn alone, as soon as it ends.
            registers.inside = WATCHED
        elif registers.blocks:
            self.emit(ctx)
        super().set_material(ctx, rows, values)

    def _is_between_primitives(self) -> bool:
        count, group = len(self.open_block()), SEPARATE.get(self.registers.mode)
        return count % group == 0 if group else count == 0

    def extend(self, ctx: Context, layout: tuple[int, ...], data: NDArray[Any]) -> None:
        """Add vertices that a display list holds. What they lack takes its current value."""
        registers = self.registers
        if not registers.inside:
            return
        for row in layout:
            if not registers.settable >> row & 1:
                self.widen(ctx, row)
        if self.vertices.materials:
            registers.inside = WATCHED
        added = self.reserve(ctx, len(data))
        added[:] = self.table.rows.take(self.vertices.layout, 0)
        added[:, [self.vertices.layout.index(row) for row in layout]] = data


@recording
def begin(ctx: Context, mode: int) -> None:
    classic = ctx.classic
    classic.arm()
    classic.recorder.begin(ctx, mode)


@recording
def end(ctx: Context) -> None:
    ctx.classic.recorder.end(ctx)


def draw_geometry(ctx: Context, geometry: Geometry) -> None:
    """Draw a GLGeometrySOFTGL, as if with glBegin and glEnd. Display lists can hold this call."""
    if not isinstance(geometry, Geometry):
        raise TypeError(f"expected a GLGeometrySOFTGL, and got {type(geometry).__name__}")
    classic = ctx.classic
    classic.arm()
    classic.immediate.draw(ctx, geometry)


def _record_geometry(ctx: Context, geometry: Geometry) -> None:
    arrays = geometry.vertices, geometry.mode, 0, geometry.count, geometry.indices, geometry.runs
    templates.draw(ctx, geometry.records, *arrays)


_repeat_geometry = as_call(export(_record_geometry, stub="geometry", helper=Geometry))
export(draw_geometry, "glDrawGeometrySOFTGL", "geometry", helper=Geometry)
export(begin, "glBegin", "begin")
export(end, "glEnd", "end")


def _rectangle(x1: float, y1: float, x2: float, y2: float) -> None:
    """Made of the public calls, which do all the checking and have stubs."""
    x1, y1, x2, y2 = array("d", (x1, y1, x2, y2))
    vertex = CALLS["glVertex2d"]
    CALLS["glBegin"](gl.GL_QUADS)
    vertex(x1, y1)
    vertex(x2, y1)
    vertex(x2, y2)
    vertex(x1, y2)
    CALLS["glEnd"]()


def _rectangle_of_numbers() -> Implementation:
    @recording
    def call(_ctx: Context, x1: float, y1: float, x2: float, y2: float) -> None:
        _rectangle(x1, y1, x2, y2)

    return call


for _suffix in "sifd":
    export(
        _rectangle_of_numbers(), f"glRect{_suffix}", "rectangle", least=4, most=4, takes_numbers=1
    )


@spelt("glRect", "sv iv fv dv")
def _rectangle_of_arrays(suffix: str) -> Implementation:
    @recording
    def call(_ctx: Context, v1: Array, v2: Array) -> None:
        _rectangle(*numbers(v1, KINDS[suffix[0]], 2), *numbers(v2, KINDS[suffix[0]], 2))

    return call
