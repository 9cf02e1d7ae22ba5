"""Transform feedback: recording what the vertex or geometry shader writes into buffers."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import numpy as np

from softgl import device
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidEnum, InvalidOperation, enum_name

if TYPE_CHECKING:
    from softgl.device.vertices import Stream
    from softgl.gl.buffer_objects import Buffer
    from softgl.gl.context import Context
    from softgl.gl.submission import Draw
    from softgl.lang.link.results import Linked

    _Stream = tuple[Buffer, int, list[int]]  # with its offset, and its words

_KINDS = {gl.GL_POINTS: "GL_POINTS", gl.GL_LINES: "GL_LINES", gl.GL_TRIANGLES: "GL_TRIANGLES"}
CORNERS = {kind: device.Topology(kind).corners for kind in _KINDS}
_TARGET = gl.GL_TRANSFORM_FEEDBACK_BUFFER


class Feedback:
    def __init__(self) -> None:
        self.active = False
        self.kind = gl.GL_POINTS
        self.separate = False
        self.vertices = 0  # how many have been recorded


def _words(linked: Linked, separate: bool) -> list[list[int]]:
    """For each buffer, the output words (4 * register + component) that a vertex puts in it."""
    groups = [list(each.components) for each in linked.captured]
    return groups if separate else [[word for group in groups for word in group]]


def capture(ctx: Context, draw: Draw) -> None:
    """Record as many of the draw's primitives as the buffers have room for."""
    feedback, drawing = ctx.feedback, ctx.drawing
    if drawing.choice.kind != feedback.kind:
        raise InvalidOperation(
            f"transform feedback was begun for {_KINDS[feedback.kind]}, and this draw makes "
            f"{_KINDS[drawing.choice.kind]}"
        )
    groups = _words(drawing.executable.linked, feedback.separate)
    streams: list[_Stream] = []
    room, is_apart = sys.maxsize, not drawing.executable.geometry
    for target, words in zip(ctx.buffers.ranges[_TARGET], groups, strict=False):
        room = min(room, target.available // (4 * len(words)))
        if buffer := target.buffer:
            buffer.check_unmapped()
            if draw.reads(ctx, buffer.peek()) or any(buffer is each[0] for each in streams):
                is_apart = False
            streams.append((buffer, target.offset, words))
    corners = CORNERS[feedback.kind]
    most = max(room - feedback.vertices, 0) // corners
    if most and is_apart:  # so threads may write to the buffers as they go
        for count, stage in draw.stages(ctx, most):
            stage.send_to_streams(_claim(ctx, streams, count, corners))
            stage.run(draw.constants)
        return
    for outputs in draw.shaded(ctx, most):
        rows = outputs.reshape(len(outputs) * corners, -1)
        for space, picked in _claim(ctx, streams, len(outputs), corners):
            columns = space.view(np.uint32).reshape(len(rows), -1).T
            for column, word in zip(columns, picked, strict=True):
                column[:] = rows[:, word]


def _claim(ctx: Context, streams: list[_Stream], primitives: int, corners: int) -> list[Stream]:
    """The next memory in each buffer, which counts as recorded."""
    feedback = ctx.feedback
    claimed: list[Stream] = []
    first, end = feedback.vertices, feedback.vertices + primitives * corners
    for buffer, offset, words in streams:
        size = 4 * len(words)
        claimed.append(
            (buffer.write(ctx, offset + first * size, offset + end * size, False), words)
        )
    feedback.vertices = end
    ctx.queries.add(gl.GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, primitives)
    return claimed


@entry_point
def glBeginTransformFeedback(ctx: Context, primitiveMode: int) -> None:
    feedback, linkage = ctx.feedback, ctx.linkage
    if primitiveMode not in _KINDS:
        raise InvalidEnum(f"{enum_name(primitiveMode)} is not one of {', '.join(_KINDS.values())}")
    if feedback.active:
        raise InvalidOperation("transform feedback is already active")
    if linkage is None or not linkage.linked.captured:
        raise InvalidOperation(
            "no program that captures anything is in use; call glTransformFeedbackVaryings before "
            "glLinkProgram"
        )
    for number in range(len(_words(linkage.linked, linkage.request.separate))):
        if ctx.buffers.ranges[_TARGET][number].buffer is None:
            raise InvalidOperation(
                f"nothing is bound to GL_TRANSFORM_FEEDBACK_BUFFER {number}; call glBindBufferBase"
            )
    feedback.active, feedback.kind = True, int(primitiveMode)
    feedback.separate, feedback.vertices = linkage.request.separate, 0
    ctx.dirty |= dirty.OUTPUTS


@entry_point
def glEndTransformFeedback(ctx: Context) -> None:
    if not ctx.feedback.active:
        raise InvalidOperation("there is no glBeginTransformFeedback to match")
    ctx.feedback.active = False
    ctx.dirty |= dirty.OUTPUTS
