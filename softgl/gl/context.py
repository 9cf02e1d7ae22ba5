"""A GL context: the state that calls act on, and the default framebuffer."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Hashable
from operator import index
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.gl import dirty, render_state
from softgl.gl.buffers import BufferBindings
from softgl.gl.debug_log import DebugLog
from softgl.gl.entry import Intercept, current, current_context
from softgl.gl.errors import InvalidOperation, InvalidValue
from softgl.gl.feedback import Feedback
from softgl.gl.linkage import Linkage
from softgl.gl.names import ShareGroup
from softgl.gl.programs import Program, use_program
from softgl.gl.queries import Queries
from softgl.gl.validation import Drawing
from softgl.gl.vertex_arrays import Vertices

if TYPE_CHECKING:
    from PIL import Image


def _checked_size(width: int, height: int) -> tuple[int, int]:
    width, height = index(width), index(height)
    if not (0 < width <= device.MAX_SIZE and 0 < height <= device.MAX_SIZE):
        raise InvalidValue(
            f"a context cannot be {width} x {height}: each side is from 1 to {device.MAX_SIZE}"
        )
    return width, height


class Context:
    """OpenGL 3.3 with an RGBA8, depth 24, stencil 8 framebuffer; current in this thread from now on.

    `samples` is 0, or up to 4 for 4x multisampling. With `share`, it has the same buffers, textures,
    programs and display lists as that context. As a `with` block it closes at the end, and the
    context that was current before it is current again.
    """

    def __init__(
        self, width: int, height: int, samples: int = 0, share: Context | None = None
    ) -> None:
        self.width, self.height = _checked_size(width, height)
        most = len(device.SAMPLE_PLACES)
        if not 0 <= index(samples) <= most:
            raise InvalidValue(f"samples is {samples}; use 0, or {most} for multisampling")
        if share is not None:
            share._check_open()
        self.samples = most if samples > 1 else 0
        self.closed = False
        self.intercept: Intercept | None = None
        self.dirty = dirty.EVERYTHING
        self.commands = device.CommandBuffer()
        self.drawing = Drawing()
        self.debug = DebugLog()
        self.shared: ShareGroup = share.shared if share else ShareGroup()

        self.program: Program | None = None
        self.linkage: Linkage | None = None  # the program's last link that succeeded
        self.uniform_shortcuts: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self.buffers = BufferBindings()
        self.vertices = Vertices(self.buffers.bound)
        self.queries = Queries()
        self.feedback = Feedback()

        self.viewport = render_state.Viewport()
        self.scissor = render_state.Scissor()
        self.clipping = render_state.Clipping()
        self.rasterizer = render_state.Rasterizer()
        self.point = render_state.Point()
        self.line = render_state.Line()
        self.polygon = render_state.Polygon()
        self.multisample = render_state.Multisample()
        self.depth_test = render_state.DepthTest()
        self.stencil = render_state.Stencil()
        self.color = render_state.ColorOutput()
        self.clamping = render_state.Clamping()
        self.hints = render_state.Hints()
        self.viewport.box = self.scissor.box = (0, 0, self.width, self.height)

        #IMAGES
        #CLASSIC

        self.shared.contexts.add(self)
        previous = current_context()
        self._previous = weakref.ref(previous) if previous else None
        self.make_current()

    def __repr__(self) -> str:
        if self.closed:
            return "<closed softgl.Context>"
        return f"<softgl.Context {self.width} x {self.height}, samples={self.samples}>"

    def __enter__(self) -> Self:
        self.make_current()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def make_current(self) -> None:
        """Send this thread's GL calls here. A context is used by one thread at a time."""
        self._check_open()
        previous = current_context()
        if previous is not self:
            if previous is not None and not previous.closed:
                previous.classic.leave()
                previous.commands.flush()
            current.context = self

    def resize(self, width: int, height: int) -> None:
        pass
