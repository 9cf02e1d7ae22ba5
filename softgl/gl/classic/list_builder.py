"""Compiling a display list: vertices merge into retained geometry, and other calls are kept."""

from __future__ import annotations

import copy
import re
from array import array
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from softgl.gl import enums as gl
from softgl.gl.arrays import is_pointer
from softgl.gl.choices import primitive_kind
from softgl.gl.classic import immediate, table
from softgl.gl.classic.calls import RECORDING, as_call, in_blocks
from softgl.gl.classic.geometry import Geometry, Vertices
from softgl.gl.classic.recorder import (
    INSIDE,
    OUTSIDE,
    SEPARATE,
    WATCHED,
    Recorder,
)
from softgl.gl.classic.vertex_calls import set_row
from softgl.gl.entry import Implementation, Intercept, current_context
from softgl.gl.errors import GLError, InvalidValue
from softgl.gl.images.uploads import capture_arguments
from softgl.jit.stubs.records import VERTEX_ROWS

if TYPE_CHECKING:
    from softgl.gl.context import Context

Command = tuple[Implementation, tuple[Any, ...]]

CAPTURES: dict[str, Callable[..., Sequence[Command]]] = {}
"""By name, what a list keeps of a call that reads more than its arguments' own values."""

_IMAGE_CALLS = "glTexImage", "glTexSubImage", "glCompressedTex"
_PROXIES = {value for name, value in vars(gl).items() if name.startswith("GL_PROXY_TEXTURE")}
_AT_ONCE = r"""
    gl(Gen|Delete|Create|Get|Is|Are|Check|Debug|Object|(Push|Pop)(DebugGroup|ClientAttrib)
    |(New|End)List|RenderMode|SelectBuffer|Finish|Flush|FenceSync|ClientWaitSync
    |\w+Pointer|Client|\w+ClientState|\w+VertexAttribArray|Interleaved|PrimitiveRestartIndex
    |Bind(Buffer|VertexArray|Framebuffer|Renderbuffer|AttribLocation|FragDataLocation)
    |Buffer|MapBuffer|UnmapBuffer|CopyBuffer|TexBuffer|PixelStore|ReadPixels
    |Framebuffer|Renderbuffer|BlitFramebuffer|TexImage.DMultisample|TransformFeedbackVaryings
    |Shader|CompileShader|(At|De)tachShader|(Link|Validate)Program|ProgramBinary|ProgramParameteri)
"""


@cache
def _runs_at_once(name: str) -> bool:
    """Whether GL keeps this call out of display lists."""
    return bool(re.match(_AT_ONCE, name, re.VERBOSE))


@in_blocks
def _set_bits(ctx: Context, row: int, values: array[float]) -> None:
    """For what a float would not carry exactly, and for materials."""
    if row < table.FIRST_MATERIAL:
        ctx.classic.immediate.set(ctx, row, values)
    else:
        ctx.classic.immediate.set_material(ctx, (row,), values)


@in_blocks
def _add_vertices(ctx: Context, layout: tuple[int, ...], data: NDArray[Any]) -> None:
    ctx.classic.immediate.extend(ctx, layout, data)


def copied(argument: Any) -> Any:
    if is_pointer(argument):
        raise InvalidValue(
            "a display list copies its arguments, and a pointer does not say how much it points "
            "at; pass the array itself"
        )
    return bytes(argument) if isinstance(argument, memoryview) else copy.deepcopy(argument)


class ListBuilder(Recorder):
    """Its layout holds the rows that have been set since the last call that was kept.

    The other rows are not known until the list runs. A block that cannot be retained whole, because
    it sets a row late or another call interrupts it, is WATCHED: it is kept in pieces, which go
    through `Immediate` when the list runs.
    """

    def __init__(self, name: int, executes: bool) -> None:
        super().__init__(table.Table(VERTEX_ROWS))
        self.name, self.executes = name, executes
        self.calls: list[Callable[[], object]] = []
        self.nests = False
        self._refusal: GLError | None = None
        self.waiting: Intercept | None = None  # what `ctx.intercept` would be without this list

    def intercept(self, ctx: Context, function: Implementation, arguments: tuple[Any, ...]) -> Any:
        """A call that is refused as it runs is still in the list, as are those after it."""
        result = self._take(ctx, function, arguments)
        refusal, self._refusal = self._refusal, None
        if refusal:
            raise refusal
        return result

    def _take(self, ctx: Context, function: Implementation, arguments: tuple[Any, ...]) -> Any:
        name = function.__name__
        if function in RECORDING and (self.registers.inside or not name.startswith("glMaterial")):
            return function(ctx, *arguments)
        if _runs_at_once(name) or (name.startswith(_IMAGE_CALLS) and arguments[0] in _PROXIES):
            if name == "glEndList":
                self.close_segment(ctx)
            return self.run_at_once(ctx, function, *arguments)
        self.nests |= name.startswith("glCallList")
        if name in CAPTURES:
            commands = CAPTURES[name](ctx, function, *arguments)
        elif name.startswith(_IMAGE_CALLS):
            commands = [(function, capture_arguments(ctx, name, arguments))]
        else:
            commands = [(function, tuple(map(copied, arguments)))]
        for function, arguments in commands:
            self.close_segment(ctx)
            self._keep(ctx, function, *arguments)
        return None

    def run_at_once(self, ctx: Context, function: Implementation, *arguments: Any) -> Any:
        if self.executes:
            self.close_segment(ctx)
        return self._execute(ctx, function, arguments)

    def _keep(self, ctx: Context, function: Implementation, *arguments: Any) -> None:
        self.calls.append(partial(as_call(function), *arguments))
        if self.executes:
            try:
                self._execute(ctx, function, arguments)
            except GLError as error:
                self._refusal = self._refusal or error

    def _execute(self, ctx: Context, function: Implementation, arguments: tuple[Any, ...]) -> Any:
        """Make a call as though no list were being compiled."""
        classic, own = ctx.classic, ctx.intercept
        classic.use(classic.immediate)
        ctx.intercept = self.waiting
        try:
            if self.waiting is None or current_context() is not ctx:
                return function(ctx, *arguments)
            return self.waiting(function, arguments)
        finally:
            if classic.builder is self:
                self.waiting, ctx.intercept = ctx.intercept, own
                classic.use(self)

    def close_segment(self, ctx: Context) -> None:
        """Keep all that has been recorded. What comes next may change any current value."""
        self._break_off(ctx)
        rows = self.vertices.layout[1:]
        if rows:
            self.move_to((table.POSITION,), 0)
        for row in rows:
            if table.NORMAL <= row < table.FIRST_MATERIAL:
                self._keep(ctx, set_row, row, *self.table.get(row))
            else:
                self._keep(ctx, _set_bits, row, self.table.floats[4 * row : 4 * row + 4])

    def _break_off(self, ctx: Context) -> None:
        """Keep the complete blocks, and what there is of the open one."""
        registers = self.registers
        if registers.blocks:
            self.emit(ctx)
        if registers.inside == INSIDE:
            registers.inside = WATCHED
            self._keep(ctx, immediate.begin, registers.mode)
        if len(block := self.open_block()):
            registers.first = registers.used = 0
            self._keep(ctx, _add_vertices, self.vertices.layout, block.copy())

    def emit(self, ctx: Context) -> None:
        registers = self.registers
        runs = (
            self.block_runs() if registers.blocks > 1 and registers.mode not in SEPARATE else None
        )
        end = self.ends[registers.blocks - 1]
        vertices = Vertices.holding(self.vertices.layout, self.vertices.data[registers.first : end])
        registers.first, registers.blocks = end, 0
        self._keep(ctx, immediate.draw_geometry, Geometry(vertices, registers.mode, runs=runs))

    def widen(self, ctx: Context, row: int) -> None:
        if len(self.open_block()):
            self._break_off(ctx)
        self.move_on(ctx, (*self.vertices.layout, row), int(bool(self.registers.inside)))

    def accepts_vertex(self, ctx: Context) -> bool:
        """The list may be called inside a block."""
        if self.registers.blocks:
            self.emit(ctx)
        self.registers.inside = WATCHED
        return True

    def begin(self, ctx: Context, mode: int) -> None:
        primitive_kind(mode)
        registers = self.registers
        if registers.inside or mode != registers.mode or registers.blocks == registers.most_blocks:
            self._break_off(ctx)
        registers.mode, registers.inside = mode, INSIDE

    def end(self, ctx: Context) -> None:
        if self.registers.inside == INSIDE:
            self.close_block()
        else:
            self._break_off(ctx)
            self.registers.inside = OUTSIDE
            self._keep(ctx, immediate.end)
