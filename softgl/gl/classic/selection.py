"""Selection mode: draws mark the names on a stack as hit, and change no pixel."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, writable_bytes
from softgl.gl.classic.calls import export
from softgl.gl.errors import (
    InvalidOperation,
    StackOverflow,
    StackUnderflow,
    check_enum,
    check_not_negative,
)
from softgl.gl.state import POINTER_QUERIES, constants, query
from softgl.isa import interface

if TYPE_CHECKING:
    from softgl.gl.context import Context

_MOST_NAMES = 64
_DEEPEST = 2**32 - 1


class Hit(NamedTuple):
    """The least and greatest window depth of what was drawn under one stack of names."""

    near: float
    far: float
    names: list[int]


class Selection:
    def __init__(self) -> None:
        self.active = False
        self.buffer: NDArray[np.uint32] | None = None
        self.names: list[int] = []
        self.hits: list[Hit] = []
        self._depths: list[float] = []

    def mark(self, *depths: float) -> None:
        self._depths = [min(*depths, *self._depths, 1.0), max(*depths, *self._depths, 0.0)]

    def take(self, ctx: Context, primitives: NDArray[Any]) -> None:
        """Take a draw's shaded primitives, as (primitives, corners, registers, 4) words."""
        with np.errstate(all="ignore"):
            positions = primitives[:, :, interface.POSITION].view(np.float32).astype(float)
            distances = clip_distances(ctx, primitives)
            kept = np.isfinite(positions).all((1, 2)) & np.all(np.any(distances >= 0, 1), 1)
            if primitives.shape[1] == 3 and ctx.polygon.cull:
                kept &= ~_culled(ctx, positions)
            whole = kept & (distances >= 0).all((1, 2))
            cut = np.concatenate([positions[..., 2:], distances], -1)[kept & ~whole].tolist()
            z_and_w = [corner[:2] for polygon in cut for corner in _clipped(polygon)]
            z, w = np.concatenate(
                [positions[whole][..., 2:].reshape(-1, 2), np.reshape(z_and_w, (-1, 2))]
            ).T
            depths = z[w > 0] / w[w > 0]
        if len(depths):
            ends = float(depths.min()), float(depths.max())
            self.mark(*(window_depth(ctx, end) for end in ends))

    def close_hit(self) -> None:
        """Call before the names change."""
        if self._depths:
            near, far = (min(max(depth, 0.0), 1.0) for depth in self._depths)
            self.hits.append(Hit(near, far, self.names[:]))
            self._depths = []


def clip_distances(ctx: Context, outputs: NDArray[Any]) -> NDArray[np.float64]:
    """For shaded vertices (..., registers, 4): how far each is inside each plane that clips."""
    values = outputs[..., : interface.FIRST_VARYING, :].view(np.float32).astype(float)
    position, w = values[..., interface.POSITION, :], values[..., interface.POSITION, 3:]
    axes = position[..., : 2 if ctx.clipping.depth_clamp else 3]
    user = values[..., interface.CLIP_DISTANCES :, :].reshape(*w.shape[:-1], 8)
    enabled = [n for n in range(8) if ctx.clipping.distances >> n & 1]
    return np.concatenate([w + axes, w - axes, user[..., enabled]], -1)


def window_depth(ctx: Context, z: float) -> float:
    near, far = ctx.viewport.depth_range
    return near + (far - near) * (min(max(z, -1.0), 1.0) + 1) / 2


def _culled(ctx: Context, triangles: NDArray[Any]) -> NDArray[np.bool_]:
    a, b, c = np.moveaxis(triangles[..., [0, 1, 3]], 1, 0)
    front = ((a * np.cross(b, c)).sum(1) > 0) == (ctx.polygon.front_face == gl.GL_CCW)
    face = ctx.polygon.cull_face
    return np.where(front, face != gl.GL_BACK, face != gl.GL_FRONT)


def _clipped(polygon: list[list[float]]) -> Sequence[list[float]]:
    """Each corner is z, w and its distances; a line is a polygon of two corners."""
    for plane in range(2, len(polygon[0])):
        inside = []
        for start, end in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            if start[plane] >= 0:
                inside.append(start)
            if (start[plane] >= 0) != (end[plane] >= 0):
                part = start[plane] / (start[plane] - end[plane])
                inside.append([a + part * (b - a) for a, b in zip(start, end, strict=True)])
        polygon = inside
    return polygon


@export
def glSelectBuffer(ctx: Context, size: int, buffer: Array = None) -> Any:
    check_not_negative(size=size)
    selection = ctx.classic.selection
    if selection.active:
        raise InvalidOperation("the buffer cannot change in GL_SELECT mode")
    buffer = np.zeros(size, np.uint32) if buffer is None else buffer
    selection.buffer = writable_bytes(buffer, 4 * size).view(np.uint32)
    return buffer


@export
def glRenderMode(ctx: Context, mode: int) -> Any:
    """Leaving GL_SELECT fills the buffer and, as in PyOpenGL, returns the hits; otherwise 0."""
    selection = ctx.classic.selection
    check_enum("render mode (feedback is not implemented)", mode, (gl.GL_RENDER, gl.GL_SELECT))
    if selection.buffer is None:
        if mode == gl.GL_SELECT:
            raise InvalidOperation("call glSelectBuffer first")
        return 0
    selection.close_hit()
    was_active, hits, room = selection.active, selection.hits, len(selection.buffer)
    selection.active, selection.hits, selection.names = mode == gl.GL_SELECT, [], []
    ctx.dirty |= dirty.OUTPUTS
    words = [
        word
        for near, far, names in hits
        for word in (len(names), round(near * _DEEPEST), round(far * _DEEPEST), *names)
    ]
    selection.buffer[: len(words)] = words[:room]
    if len(words) > room:
        raise StackOverflow(f"the hits take {len(words)} words, but glSelectBuffer gave {room}")
    return hits if was_active else 0


@export
def glInitNames(ctx: Context) -> None:
    ctx.classic.selection.close_hit()
    ctx.classic.selection.names = []


@export
def glPushName(ctx: Context, name: int) -> None:
    selection, name = ctx.classic.selection, index(name) & _DEEPEST
    if selection.active:
        if len(selection.names) == _MOST_NAMES:
            raise StackOverflow(f"the name stack is full, {_MOST_NAMES} deep")
        selection.close_hit()
        selection.names.append(name)


@export
def glPopName(ctx: Context) -> None:
    selection = ctx.classic.selection
    if selection.active:
        if not selection.names:
            raise StackUnderflow("the name stack is empty")
        selection.close_hit()
        selection.names.pop()


@export
def glLoadName(ctx: Context, name: int) -> None:
    selection, name = ctx.classic.selection, index(name) & _DEEPEST
    if selection.active:
        if not selection.names:
            raise InvalidOperation("the name stack is empty; call glPushName first")
        selection.close_hit()
        selection.names[-1] = name


def _buffer(ctx: Context) -> NDArray[np.uint32]:
    buffer = ctx.classic.selection.buffer
    return np.empty(0, np.uint32) if buffer is None else buffer


query(gl.GL_RENDER_MODE, lambda ctx: gl.GL_SELECT if ctx.classic.selection.active else gl.GL_RENDER)
query(gl.GL_NAME_STACK_DEPTH, lambda ctx: len(ctx.classic.selection.names))
query(gl.GL_SELECTION_BUFFER_SIZE, lambda ctx: len(_buffer(ctx)))
POINTER_QUERIES[gl.GL_SELECTION_BUFFER_POINTER] = lambda ctx: (
    _buffer(ctx).ctypes.data if len(_buffer(ctx)) else 0
)
constants({gl.GL_MAX_NAME_STACK_DEPTH: _MOST_NAMES})
