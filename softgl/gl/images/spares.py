"""The storage of small images that programs keep letting go of, for the next ones.

Many programs make a texture for each label of each frame, and some a framebuffer to paint it in.
Working out how to sample it and draw to it takes longer than doing so, so that is handed down with
the storage, as are its mipmaps.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from softgl.gl.enums import GL_TEXTURE_2D
from softgl.gl.images.formats import COLOR, InternalFormat
from softgl.gl.images.storage import Storage

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.images.framebuffers import Images
    from softgl.gl.images.renderbuffers import Renderbuffer
    from softgl.gl.images.textures import Texture

_HEAVIEST, _MOST_BYTES = 1 << 18, 1 << 22
_HABIT = 16  # none is kept until a program has let go of this many


class Spares:
    def __init__(self) -> None:
        self._waiting: dict[tuple[Any, ...], deque[Storage]] = {}  # the oldest first
        self.framed: dict[tuple[Any, ...], Images] = {}  # what spares have made together
        self._bytes = self._framed_bytes = self._seen = 0

    def keep(self, ctx: Context, texture: Texture) -> bool:
        """Take all of a texture's storage, if it suits and nothing else can reach it."""
        levels, binding = texture.faces[0], texture.bindings.get(None)
        if not (binding and binding.texture and 0 in levels) or texture.framebuffers:
            return False
        storage = levels[0]
        if texture.target != GL_TEXTURE_2D or COLOR not in storage.images or storage.border:
            return False
        if not self._add(ctx, storage, None, levels.values()):
            return False
        del levels[0]
        storage.handed_down = (texture.sampler, texture.parameters), binding, levels
        texture.faces[0] = {}
        ctx.textures.tables.forget(texture)
        return True

    def keep_renderbuffer(self, ctx: Context, renderbuffer: Renderbuffer) -> None:
        storage = renderbuffer.storage
        is_free = storage and not (renderbuffer.framebuffers and renderbuffer.is_attached())
        if storage and is_free and self._add(ctx, storage, storage.samples, (storage,)):
            renderbuffer.storage = None

    def _add(
        self, ctx: Context, storage: Storage, samples: int | None, levels: Iterable[Storage]
    ) -> bool:
        commands, weight = ctx.commands, 0
        if commands.is_observed or not ctx.shared.has_one_member:
            return False
        for level in levels:
            weight += level.weight
        if weight > _HEAVIEST:
            return False
        self._seen += 1
        if self._seen < _HABIT:
            return False
        if self._bytes > _MOST_BYTES:
            ctx.drawing.situations.clear()  # they keep the spares alive too
            self._waiting, self._bytes = {}, 0
            self.framed, self._framed_bytes = {}, 0
        self._bytes += weight
        storage.spare_bytes, storage.last_job = weight, commands.job
        key = storage.format.enum, storage.size, samples
        (self._waiting.get(key) or self._waiting.setdefault(key, deque())).append(storage)
        return True

    def take(
        self,
        ctx: Context,
        internal: InternalFormat,
        size: tuple[int, ...],
        samples: int | None = None,
    ) -> Storage | None:
        """A texture's, or with `samples` a renderbuffer's. Write all its texels, or erase it."""
        key = internal.enum, size, samples
        waiting, commands = self._waiting.get(key), ctx.commands
        if not waiting or waiting[0].last_job == commands.job or commands.is_observed:
            return None
        if commands.before:
            for image in waiting[0].images.values():
                commands.settle(image)
        if len(waiting) == 1:
            del self._waiting[key]
        self._bytes -= waiting[0].spare_bytes
        return waiting.popleft()

    def add_framed(self, key: tuple[Any, ...], images: Images) -> None:
        if self._framed_bytes > _MOST_BYTES:
            self.framed, self._framed_bytes = {}, 0
        self._framed_bytes += sum(each[0].storage.spare_bytes for each in images.layers.values())
        self.framed[key] = images
