"""A GL context: the state that calls act on, and the default framebuffer."""

from __future__ import annotations

import functools
import io
import os
import weakref
from collections.abc import Callable, Hashable
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.gl import dirty, render_state
from softgl.gl.arb import AssemblyState
from softgl.gl.buffers import BufferBindings
from softgl.gl.classic.state import ClassicState
from softgl.gl.debug_log import DebugLog
from softgl.gl.entry import Intercept, current, current_context
from softgl.gl.errors import InvalidOperation, InvalidValue, NoContext, OutOfMemory
from softgl.gl.feedback import Feedback
from softgl.gl.images.clears import ClearValues
from softgl.gl.images.formats import Aspect
from softgl.gl.images.framebuffers import FramebufferState
from softgl.gl.images.pixel_store import PixelStore
from softgl.gl.images.pixel_transfer import PixelTransfer
from softgl.gl.images.read_pixels import picture
from softgl.gl.images.textures import TextureState
from softgl.gl.linkage import Linkage
from softgl.gl.names import ShareGroup
from softgl.gl.programs import Program, use_program
from softgl.gl.queries import Queries
from softgl.gl.validation import Drawing
from softgl.gl.vertex_arrays import Vertices

if TYPE_CHECKING:
    from PIL import Image

F = TypeVar("F", bound=Callable[..., Any])

OBSERVERS: list[Callable[[Context], None]] = []
"""Each is told of every new context."""


def _checked_size(width: int, height: int) -> tuple[int, int]:
    width, height = index(width), index(height)
    if not (0 < width <= device.MAX_SIZE and 0 < height <= device.MAX_SIZE):
        raise InvalidValue(
            f"a context cannot be {width} x {height}: each side is from 1 to {device.MAX_SIZE}"
        )
    return width, height


def _within_memory(method: F) -> F:
    """A context's own methods run out of memory as GL's calls do."""

    @functools.wraps(method)
    def checked(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except MemoryError as error:
            raise OutOfMemory(str(error) or "out of memory") from None

    return cast(F, checked)


class Context:
    """OpenGL 3.3 with an RGBA8, depth 24, stencil 8 framebuffer, made current in this thread.

    `samples` is 0, or 4 for multisampling. With `share`, it has the same buffers, textures,
    programs and display lists as that context. As a `with` block it closes at the end, and the
    context that was current before it is current again.
    """

    @_within_memory
    def __init__(
        self, width: int, height: int, samples: int = 0, share: Context | None = None
    ) -> None:
        self.width, self.height = _checked_size(width, height)
        most = len(device.SAMPLE_PLACES)
        if not 0 <= index(samples) <= most:
            raise InvalidValue(f"samples is {samples}; use 0, or {most} for multisampling")
        if share is not None and share.closed:  # it may be busy in another thread, so is left alone
            raise InvalidOperation("the context to share with is closed")
        self.samples = most if samples > 1 else 0
        self.closed: bool = False
        self.intercept: Intercept | None = None
        self.dirty = dirty.EVERYTHING
        self.touched = 0  # what other contexts have added to `dirty`, perhaps while it was cleared
        self.changed: dict[str, object] = {}  # settings since the last draw, by their paths
        self.commands: device.CommandBuffer = device.CommandBuffer()
        self.drawing: Drawing = Drawing()
        self.debug: DebugLog = DebugLog()
        self.shared: ShareGroup = share.shared if share else ShareGroup()

        self.program: Program | None = None
        self.linkage: Linkage | None = None  # the program's last link that succeeded
        self.uniform_shortcuts: dict[int, bytes] = {}
        self.buffers: BufferBindings = BufferBindings()
        self.vertices: Vertices = Vertices(self.buffers.bound)
        self.queries: Queries = Queries()
        self.feedback: Feedback = Feedback()

        self.viewport: render_state.Viewport = render_state.Viewport()
        self.scissor: render_state.Scissor = render_state.Scissor()
        self.clipping: render_state.Clipping = render_state.Clipping()
        self.rasterizer: render_state.Rasterizer = render_state.Rasterizer()
        self.point: render_state.Point = render_state.Point()
        self.line: render_state.Line = render_state.Line()
        self.polygon: render_state.Polygon = render_state.Polygon()
        self.multisample: render_state.Multisample = render_state.Multisample()
        self.depth_test: render_state.DepthTest = render_state.DepthTest()
        self.stencil: render_state.Stencil = render_state.Stencil()
        self.color: render_state.ColorOutput = render_state.ColorOutput()
        self.clamping: render_state.Clamping = render_state.Clamping()
        self.hints: render_state.Hints = render_state.Hints()
        self.viewport.box = self.scissor.box = (0, 0, self.width, self.height)

        self.textures: TextureState = TextureState(share.textures if share else None)
        self.framebuffers: FramebufferState = FramebufferState(
            self.width, self.height, self.samples, share.framebuffers if share else None
        )
        self.pixel_store: PixelStore = PixelStore()
        self.pixel_transfer: PixelTransfer = PixelTransfer()
        self.clear_values: ClearValues = ClearValues()

        self.classic: ClassicState = ClassicState()
        self.arb: AssemblyState = AssemblyState(self.classic.table.rows)
        self.classic.assembly = self.arb.stage_text

        self.shared.join(self)
        self._take_over()
        for observer in OBSERVERS:
            observer(self)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed softgl.Context>"
        return f"<softgl.Context {self.width} x {self.height}, samples={self.samples}>"

    def __enter__(self) -> Self:
        if current_context() is not self:
            self._take_over()
        return self

    def __exit__(self, *_exception: object) -> None:
        previous = self._previous() if self._previous else None
        self.close()
        if previous is not None and not previous.closed:
            previous.make_current()

    def _take_over(self) -> None:
        previous = current_context()
        self.make_current()
        self._previous = weakref.ref(previous) if previous else None

    def make_current(self) -> None:
        """Send this thread's GL calls here. A context is used by one thread at a time."""
        self._settle()
        previous = current_context()
        if previous is not None and previous is not self and not previous.closed:
            previous.flush()
        current.context = self

    @_within_memory
    def flush(self) -> None:
        """Finish all drawing, so that other contexts and threads see it."""
        self._settle()
        self.commands.flush()

    def close(self) -> None:
        """Free everything that no other context shares. Closing twice is harmless."""
        if self.closed:
            return
        self._settle()
        self.shared.leave(self)
        if self.shared.contexts:
            self.commands.flush()
            use_program(self, None)
        else:
            self.commands.abandon()
        if current_context() is self:
            del current.context
        for name, value in list(vars(self).items()):
            if type(value).__module__.startswith(("softgl.gl", "softgl.device")):
                delattr(self, name)
        self.closed, self.debug, self.intercept = True, DebugLog(), _refuse_closed

    def resize(self, width: int, height: int) -> None:
        """The contents are lost. A viewport or scissor box that covered it all still does."""
        size = _checked_size(width, height)
        self._settle(reading=True)
        self.framebuffers.resize(*size)
        for group in self.viewport, self.scissor:
            if group.box == (0, 0, self.width, self.height):
                group.box = (0, 0, *size)
        self.width, self.height = size
        self.dirty = dirty.EVERYTHING

    def end_frame(self) -> None:
        """Say that the picture is complete, as a buffer swap does. A capture goes by this."""
        self._settle(reading=True)

    @_within_memory
    def pixels(self) -> NDArray[np.uint8]:
        """A new (height, width, 4) array of the colours, top row first."""
        self._settle(reading=True)
        return picture(self, Aspect.COLOR)

    @_within_memory
    def depth(self) -> NDArray[np.float32]:
        """A new (height, width) array of the depths, from 0 to 1, top row first."""
        self._settle(reading=True)
        return picture(self, Aspect.DEPTH).view(np.float32)[..., 0]

    @_within_memory
    def image(self, alpha: bool = False) -> Image.Image:
        """The picture for Pillow. It is opaque, as a window is, unless `alpha` is asked for."""
        from PIL import Image

        picture = Image.fromarray(self.pixels())
        return picture if alpha else picture.convert("RGB")

    @_within_memory
    def save(self, path: str | os.PathLike[str], alpha: bool = False) -> None:
        """Write `image(alpha)` in the format that the extension names."""
        encoded = io.BytesIO()  # so that a format that refuses the picture ruins no file
        encoded.name = os.fspath(path)
        self.image(alpha).save(encoded)
        Path(path).write_bytes(encoded.getbuffer())

    def _repr_png_(self) -> bytes | None:
        if self.closed:
            return None
        self.image().save(file := io.BytesIO(), "png")
        return file.getvalue()

    def _settle(self, reading: bool = False) -> None:
        if self.closed:
            raise InvalidOperation("the context is closed")
        self.classic.leave(self, reading)

    # The rest is for softgl.gl itself.

    def warn_once(self, text: str, key: Hashable = None) -> None:
        self.debug.warn_once(text, key)

    def touch(self, bits: int) -> None:
        """A shared object has changed: any context of the group may have it bound."""
        self.dirty |= bits
        if not self.shared.has_one_member:
            self.shared.touch(bits)

    def discards(self) -> bool:
        """Whether draws and clears are to leave the framebuffer alone."""
        return (
            self.rasterizer.discard
            or self.queries.condition_failed
            or self.classic.selection.active
        )

    def set_targets(self, targets: device.Targets) -> None:
        """Direct the device at these, which need not be the draw framebuffer's."""
        if targets is not self.commands.targets:
            self.dirty |= dirty.TARGETS
            self.commands.set_targets(targets)


def _refuse_closed(_function: object, _arguments: object) -> None:
    raise NoContext("this thread's context has been closed by another thread")
