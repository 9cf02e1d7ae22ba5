"""The draw calls. While nothing but uniforms changes, their stubs need no Python."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl import device
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import DTYPES, Array, as_bytes, as_offset, as_values
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidValue, check_enum, check_not_negative
from softgl.gl.indices import INDEX_SIZES, Restarts, index_source, index_sources
from softgl.gl.stubbed import stubbed
from softgl.gl.submission import submit
from softgl.gl.validation import prepare
from softgl.gl.vertex_input import find_inputs
from softgl.jit.stubs.records import DRAW_ARGUMENTS

if TYPE_CHECKING:
    from softgl.gl.context import Context

_ALL_SIZES = sum(INDEX_SIZES.values())
_LARGEST = 2**31 - 1
_FEW_DRAWS = 48  # are quicker by the stub than listed as runs


def _ready(ctx: Context, mode: int) -> tuple[Any, ...] | None:
    """Validate. If the draw is a plain one, bind it, and return its PLAIN.

    If that holds for later draws too, it leaves nothing dirty.
    """
    drawing, array = ctx.drawing, ctx.vertices.array
    if ctx.dirty != dirty.VERTICES or mode not in drawing.modes:
        prepare(ctx, mode)
    choice = drawing.choice
    inputs = array.prepared.get((choice.reader, array.enabled))
    if inputs is None or inputs.stale:
        inputs = find_inputs(ctx)
    drawing.inputs, commands, buffer = inputs, ctx.commands, array.elements
    if inputs.vertices is None or drawing.unusual:
        return None
    drawing.bind(commands, inputs.vertices)
    indices, sizes = None, 0
    if buffer is not None and buffer.mapped is None:
        indices, sizes = buffer.indices(), _ALL_SIZES
        if ctx.vertices.restart:
            sizes = buffer.known_restarts().sizes_without(indices, ctx.vertices.restart_index)
    drawing.plain = plain = (
        commands.memory, choice.mode_bits, commands.binding, drawing.blocks.inlined,
        inputs.snapshot, inputs.available, indices, sizes,
    )  # fmt: skip
    ctx.dirty = ctx.touched | inputs.leaves_dirty
    return plain


def _export(function: Callable[..., None], name: str, arguments: str) -> Callable[..., None]:
    """`arguments` are among DRAW_ARGUMENTS."""
    names = arguments.split()
    places = sum(n << 4 * DRAW_ARGUMENTS.index(each) for n, each in enumerate(names, 1))
    call = entry_point(function, name, len(names))
    return stubbed("draw", call, _ready, places=places, most=len(names))


def _size(name: str, value: int) -> int:
    if not 0 <= value <= _LARGEST:
        raise InvalidValue(f"{name} is {value}, and must be from 0 to {_LARGEST}")
    return index(value)


def _submit_arrays(
    ctx: Context, mode: int, first: int, count: int, instances: int, runs: device.Runs | None = None
) -> None:
    """The general way, after `_ready`. With `runs`, `first` is 0 and `count` spans them all."""
    first, count, inputs = _size("first", first), _size("count", count), ctx.drawing.inputs
    end, instances = _size("first + count", first + count), _size("instancecount", instances)
    if not (count and instances) or inputs.is_empty:
        return
    if end > inputs.available:
        ctx.warn_once(
            f"the draw reads {end} vertices, but its buffers hold {inputs.available}; count is a "
            "number of vertices, and glBufferData's size a number of bytes",
            key="vertices past the buffer",
        )
    if inputs.vertices is not None:
        vertices, constants, shift = inputs.vertices, inputs.snapshot(), 0
    else:
        vertices, constants, shift = inputs.with_client_arrays(ctx, first, end, instances)
    submit(ctx, vertices, mode, constants, first - shift, count, instances, None, 0, 0, runs)


def _draw_arrays(ctx: Context, mode: int, first: int, count: int, instancecount: int = 1) -> None:
    drawing = ctx.drawing
    if ctx.dirty or mode not in drawing.modes:
        _ready(ctx, mode)
    inputs = drawing.inputs
    if (
        not ctx.dirty
        and first >= 0
        and 0 < count <= inputs.available - index(first)
        and 0 < instancecount <= _LARGEST
    ):
        ctx.commands.draw(mode, inputs.snapshot(), first, count, instancecount)
    else:
        _submit_arrays(ctx, mode, first, count, instancecount)


glDrawArrays = _export(_draw_arrays, "glDrawArrays", "mode first count")
glDrawArraysInstanced = _export(_draw_arrays, "glDrawArraysInstanced", "mode first count instances")


def _not_negative(name: str, values: Array, drawcount: int) -> list[int]:
    if drawcount < 0:
        check_not_negative(drawcount=drawcount)
    numbers: list[int] = as_values(values, np.int32, drawcount).tolist()
    if numbers and min(numbers) < 0:
        check_not_negative(**{name: min(numbers)})
    return numbers


def _may_use_stub(ctx: Context, mode: int) -> bool:
    """It validates, as `_ready` does."""
    if ctx.dirty or mode not in ctx.drawing.modes:
        _ready(ctx, mode)
    return not (ctx.dirty or ctx.intercept)


@entry_point
def glMultiDrawArrays(ctx: Context, mode: int, first: Array, count: Array, drawcount: int) -> None:
    is_plain = _may_use_stub(ctx, mode)
    counts = _not_negative("count", count, drawcount)
    firsts = _not_negative("first", first, drawcount)
    # Each draw counts its primitives from 0.
    if (is_plain and drawcount <= _FEW_DRAWS) or ctx.drawing.executable.numbers_primitives:
        draw = glDrawArrays if is_plain else partial(_draw_arrays, ctx)
        for start, number in zip(firsts, counts, strict=True):
            draw(mode, start, number)
        return
    runs = device.Runs(device.Topology(mode), firsts, counts)
    _submit_arrays(ctx, mode, 0, runs.end, 1, runs)


def _submit_elements(
    ctx: Context, mode: int, count: int, type: int, indices: Array, instances: int, base: int
) -> None:
    """The general way, after `_ready`."""
    size = INDEX_SIZES.get(type) or check_enum("index type", type, INDEX_SIZES)
    count, instances = _size("count", count), _size("instancecount", instances)
    if base:
        _size("the size of basevertex", abs(base))
    drawing = ctx.drawing
    inputs, restarts, base = drawing.inputs, ctx.vertices.restart, int(base)
    if not (count and instances) or inputs.is_empty:
        return
    storage, offset = index_source(ctx, count, size, indices)
    if inputs.vertices is not None:
        vertices, constants, shift = inputs.vertices, inputs.snapshot(), 0
    else:
        restart = ctx.vertices.restart_index if restarts else None
        extremes = drawing.client_indices.extremes(storage, size, offset, count, restart)
        if extremes is None:
            return
        lowest, end = extremes[0] + base, extremes[1] + base + 1
        vertices, constants, shift = inputs.with_client_arrays(ctx, lowest, end, instances)
    runs = None
    if restarts:
        buffer = ctx.vertices.array.elements
        known = buffer.known_restarts() if buffer else Restarts()
        runs = known.runs(storage, mode, size, offset, count, ctx.vertices.restart_index)
    submit(
        ctx, vertices, mode, constants, offset, count, instances, storage, size, base - shift, runs
    )


def _draw_elements(
    ctx: Context,
    mode: int,
    count: int,
    type: int,
    indices: Array,
    instancecount: int = 1,
    basevertex: int = 0,
) -> None:
    drawing = ctx.drawing
    if ctx.dirty or mode not in drawing.modes:
        _ready(ctx, mode)
    size, offset = INDEX_SIZES.get(type, 0), 0 if indices is None else as_offset(indices)
    storage, sizes = (None, 0) if ctx.dirty else drawing.plain[-2:]
    if (
        storage is not None
        and size & sizes
        and offset is not None
        and offset >= 0
        and not (offset % size and ctx.vertices.restart)
        and 0 < count <= (storage.size - offset) // size
        and 0 < instancecount <= _LARGEST
        and (not basevertex or abs(basevertex) <= _LARGEST)
    ):
        constants = drawing.inputs.snapshot()
        ctx.commands.draw(mode, constants, offset, count, instancecount, storage, size, basevertex)
    else:
        _submit_elements(ctx, mode, count, type, indices, instancecount, basevertex)


def _draw_from_base(
    ctx: Context, mode: int, count: int, type: int, indices: Array, basevertex: int
) -> None:
    _draw_elements(ctx, mode, count, type, indices, 1, basevertex)


_ELEMENTS = "mode count type indices"
glDrawElements = _export(_draw_elements, "glDrawElements", _ELEMENTS)
glDrawElementsInstanced = _export(
    _draw_elements, "glDrawElementsInstanced", f"{_ELEMENTS} instances"
)
glDrawElementsInstancedBaseVertex = _export(
    _draw_elements, "glDrawElementsInstancedBaseVertex", f"{_ELEMENTS} instances base"
)
glDrawElementsBaseVertex = _export(_draw_from_base, "glDrawElementsBaseVertex", f"{_ELEMENTS} base")


def _typed_draw(name: str, type: int) -> Callable[[int, Array], None]:
    def draw(ctx: Context, mode: int, indices: Array) -> None:
        values = as_values(indices, DTYPES[type])
        _draw_elements(ctx, mode, len(values), type, values)

    return entry_point(draw, name)


# PyOpenGL's short forms.
glDrawElementsub = _typed_draw("glDrawElementsub", gl.GL_UNSIGNED_BYTE)
glDrawElementsus = _typed_draw("glDrawElementsus", gl.GL_UNSIGNED_SHORT)
glDrawElementsui = _typed_draw("glDrawElementsui", gl.GL_UNSIGNED_INT)


def _draw_range(
    ctx: Context,
    mode: int,
    start: int,
    end: int,
    count: int,
    type: int,
    indices: Array,
    basevertex: int = 0,
) -> None:
    if end < start:
        raise InvalidValue(f"end is {end}, which is before start, {start}")
    _draw_elements(ctx, mode, count, type, indices, 1, basevertex)


_RANGE = "mode start end count type indices"
glDrawRangeElements = _export(_draw_range, "glDrawRangeElements", _RANGE)
glDrawRangeElementsBaseVertex = _export(
    _draw_range, "glDrawRangeElementsBaseVertex", f"{_RANGE} base"
)


def _pointer_or_array(entry: Array) -> Array:
    address = as_offset(entry)
    if address is None:
        return entry
    check_not_negative(offset=address)
    return ctypes.c_void_p(address)


def _multi_draw_elements(
    ctx: Context,
    mode: int,
    count: Array,
    type: int,
    indices: Array,
    drawcount: int,
    basevertex: Array = None,
) -> None:
    """`indices` has an offset or an array for each draw."""
    size = INDEX_SIZES[check_enum("index type", type, INDEX_SIZES)]
    counts = _not_negative("count", count, drawcount)
    bases = [0] * drawcount
    if basevertex is not None:
        bases = as_values(basevertex, np.int32, drawcount).tolist()
    sources = index_sources(indices, drawcount)
    if ctx.vertices.array.elements is None:  # refuse a short array before anything is drawn
        sources = [
            as_bytes(_pointer_or_array(each), number * size, f"u{size}").data
            for each, number in zip(sources, counts, strict=True)
        ]
    draw = glDrawElementsBaseVertex if _may_use_stub(ctx, mode) else partial(_draw_from_base, ctx)
    for number, source, base in zip(counts, sources, bases, strict=True):
        draw(mode, number, type, source, base)


glMultiDrawElements = entry_point(_multi_draw_elements, "glMultiDrawElements", arguments=5)
glMultiDrawElementsBaseVertex = entry_point(_multi_draw_elements, "glMultiDrawElementsBaseVertex")
