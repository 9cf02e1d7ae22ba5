"""glBegin and glEnd, outside display lists. A run is drawn when some other call needs it to be."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import drawing
from softgl.gl.classic.calls import CALLS, IN_BLOCKS, KINDS, export, numbers, recording, spelt
from softgl.gl.classic.recorder import GROUPS, INSIDE, SEPARATE, WATCHED, Recorder, check_mode
from softgl.gl.classic.table import FIRST_MATERIAL, Table
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidOperation
from softgl.jit.stubs import NO_MODE
from softgl.raster.topology import Topology

if TYPE_CHECKING:
    from softgl.gl.context import Context

_EVERY_ROW = -1
# Up to this many strips are quicker to record one by one than to list for a single draw.
_FEW_BLOCKS = 24


class Immediate(Recorder):
    """While a run is open, `ctx.intercept` draws it before any call that could affect it."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.registers.settable = _EVERY_ROW
        # The stubs change matrices between blocks, so uniforms are taken when a run opens.
        self._plan: drawing.Plan | None = None
        self._constants: bytes | bytearray = b""

    def begin(self, ctx: Context, mode: int) -> None:
        registers = self.registers
        if registers.inside:
            raise self.unfinished()
        if mode == registers.mode and registers.blocks < registers.most_blocks:
            registers.inside = INSIDE
            return
        if mode not in GROUPS:
            check_mode(mode)
        if registers.blocks:
            self.emit(ctx)
        elif ctx.intercept is not None:
            ctx.classic.settle(ctx)
        if self.vertices.materials:
            self.move_to(tuple(row for row in self.vertices.layout if row < FIRST_MATERIAL), 0)
        registers.mode = NO_MODE  # in case the next line refuses
        plan = self._plan = drawing.prepare(ctx, mode)
        self._constants = plan.constants()
        self.mode, registers.group = mode, GROUPS[mode]
        registers.settable, registers.inside = self.mask, INSIDE
        if plan.merges:
            registers.mode = mode
        if ctx.intercept is None:
            ctx.intercept = partial(self._intercept, ctx)

    def end(self, ctx: Context) -> None:
        inside = self.registers.inside
        if not inside:
            raise InvalidOperation("there has been no glBegin")
        self.close_block()
        if inside == WATCHED:
            self.finish(ctx)

    def _intercept(self, ctx: Context, function: Implementation, arguments: tuple[Any, ...]) -> Any:
        if function not in IN_BLOCKS:
            if self.registers.inside:
                raise self.unfinished()
            self.finish(ctx)
        return function(ctx, *arguments)

    def unfinished(self) -> InvalidOperation:
        return InvalidOperation(
            f"glBegin(GL_{Topology(self.mode).name}) has had no glEnd; until it does, only calls "
            "that give vertices, their attributes or materials are allowed"
        )

    def finish(self, ctx: Context) -> None:
        """Draw the run, if one is open, and close it. Not for use inside a block."""
        if self._plan is not None:
            registers = self.registers
            if registers.blocks:
                self.emit(ctx)
            registers.mode, registers.settable = NO_MODE, _EVERY_ROW
            ctx.intercept = self._plan = None

    def emit(self, ctx: Context) -> None:
        registers, vertices, plan, mode = self.registers, self.vertices, self._plan, self.mode
        assert plan is not None
        first, blocks = registers.first, registers.blocks
        runs = self.block_runs() if blocks > _FEW_BLOCKS and mode not in SEPARATE else None
        end = registers.first = self.ends[blocks - 1]
        registers.blocks = 0
        if vertices.materials:
            drawing.draw_with_materials(ctx, vertices, mode, first, end - first, None, None)
        elif blocks == 1 or runs or mode in SEPARATE:
            plan.draw(ctx, vertices, mode, self._constants, first, end - first, None, runs)
        else:
            for end in self.ends[:blocks]:
                plan.draw(ctx, vertices, mode, self._constants, first, end - first, None, None)
                first = end

    def move_on(self, ctx: Context, layout: tuple[int, ...], extra: int) -> None:
        ctx.commands.retain(self.vertices.storage.size)
        super().move_on(ctx, layout, extra)

    def accepts_vertex(self, ctx: Context) -> bool:
        return False

    def set_material(self, ctx: Context, rows: tuple[int, ...], values: Sequence[float]) -> None:
        registers = self.registers
        if registers.inside == INSIDE and self._is_between_primitives():
            self.end(ctx)
            self.set_material(ctx, rows, values)
            self.begin(ctx, self.mode)
        elif registers.inside:
            # Such a block needs a shader of its own, so it is drawn alone, as soon as it ends.
            registers.inside = WATCHED
            for row in rows:
                self.set(ctx, row, values)
        else:
            if ctx.intercept is not None:
                ctx.classic.settle(ctx)
            for row in rows:
                self.table.set(row, values)

    def _is_between_primitives(self) -> bool:
        count = len(self.open_block())
        return count % SEPARATE[self.mode] == 0 if self.mode in SEPARATE else count == 0

    def extend(self, ctx: Context, layout: tuple[int, ...], data: NDArray[Any]) -> None:
        """Add vertices that a display list holds. What they lack takes its current value."""
        registers = self.registers
        if not registers.inside:
            return
        for row in layout:
            if not self.mask >> row & 1:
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


export(begin, "glBegin", "begin")
export(end, "glEnd", "end")


def _rectangle(ctx: Context, corners: Sequence[float]) -> None:
    if ctx.classic.recorder is ctx.classic.immediate and ctx.classic.immediate.registers.inside:
        raise ctx.classic.immediate.unfinished()
    x1, y1, x2, y2 = corners
    vertex = CALLS["glVertex2d"]
    CALLS["glBegin"](gl.GL_QUADS)
    vertex(x1, y1)
    vertex(x2, y1)
    vertex(x2, y2)
    vertex(x1, y2)
    CALLS["glEnd"]()


@spelt("glRect", "s i f d")
def _rectangle_of_numbers(_suffix: str) -> Implementation:
    @recording
    def call(ctx: Context, x1: float, y1: float, x2: float, y2: float) -> None:
        _rectangle(ctx, array("d", (x1, y1, x2, y2)))

    return call


@spelt("glRect", "sv iv fv dv")
def _rectangle_of_arrays(suffix: str) -> Implementation:
    @recording
    def call(ctx: Context, v1: Array, v2: Array) -> None:
        _rectangle(ctx, [*numbers(v1, KINDS[suffix[0]], 2), *numbers(v2, KINDS[suffix[0]], 2)])

    return call
