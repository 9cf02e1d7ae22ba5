"""A GL context: the state that calls act on, and the default framebuffer."""

from __future__ import annotations

from collections.abc import Hashable

from softgl.gl import dirty, render_state
from softgl.gl.debug_log import DebugLog
from softgl.gl.entry import Intercept, current
from softgl.gl.names import ShareGroup


class Context:
    def __init__(
        self, width: int, height: int, samples: int = 0, share: Context | None = None
    ) -> None:
        self.intercept: Intercept | None = None
        self.dirty = dirty.EVERYTHING
        self.debug = DebugLog()
        self.shared: ShareGroup = share.shared if share else ShareGroup()
        self.shared.contexts.add(self)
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
        self.viewport.box = self.scissor.box = (0, 0, width, height)
        current.context = self

    def warn_once(self, text: str, key: Hashable = None) -> None:
        self.debug.warn_once(text, key)
