"""Framebuffers: which images are drawn to and read from."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from softgl import device
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, deliver
from softgl.gl.caches import remember
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidFramebufferOperation,
    InvalidOperation,
    OutOfMemory,
    bad_enum,
    check_enum,
    check_index,
    enum_name,
)
from softgl.gl.images import limits
from softgl.gl.images.completeness import Attachment, find_problem, surfaces_of
from softgl.gl.images.formats import COLOR, DEPTH, STENCIL, Aspect, internal_formats
from softgl.gl.images.renderbuffers import Renderbuffer
from softgl.gl.images.storage import Attachable, Storage, Surface
from softgl.gl.names import Names
from softgl.gl.state import Group, constants, query

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.images.spares import Spares

DEFAULT_COLOR_BUFFERS = (
    gl.GL_BACK,
    gl.GL_FRONT,
    gl.GL_BACK_LEFT,
    gl.GL_FRONT_LEFT,
    gl.GL_LEFT,
    gl.GL_FRONT_AND_BACK,
)
"""The default framebuffer has one colour buffer, which answers to all of these."""

_TARGETS = (gl.GL_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER)
_POINTS = {Aspect.DEPTH: gl.GL_DEPTH_ATTACHMENT, Aspect.STENCIL: gl.GL_STENCIL_ATTACHMENT}


def color_point(buffer: int) -> int | None:
    """The same enum as a plain int if it is a colour attachment, or else None."""
    if not gl.GL_COLOR_ATTACHMENT0 <= buffer <= gl.GL_COLOR_ATTACHMENT31:
        return None
    if buffer >= gl.GL_COLOR_ATTACHMENT0 + limits.COLOR_ATTACHMENTS:
        raise InvalidOperation(
            f"there is no {enum_name(buffer)}: the limit is {limits.COLOR_ATTACHMENTS} attachments"
        )
    return int(buffer)


class Images:
    """What the attachments of a complete framebuffer lead to, until one of them changes."""

    def __init__(self, layers: dict[int, list[Surface]]) -> None:
        self.layers = layers
        firsts = [surfaces[0] for surfaces in layers.values()]
        self.width, self.height = firsts[0].size
        for surface in firsts[1:]:
            self.width, self.height = map(min, (self.width, self.height), surface.size)
        self.area = 0, 0, self.width, self.height
        self.samples = firsts[0].storage.samples
        self.targets: dict[tuple[tuple[int, ...], bool], device.Targets] = {}
        self.readbacks: dict[Any, Any] = {}  # what `read_pixels` has prepared
        self.drawn_pixels: dict[Any, Any] = {}  # what `classic.rectangles` has
        self.clears: dict[Any, tuple[device.Targets, Any]] = {}  # and what `clears` has

    @cached_property
    def _blits(self) -> WeakKeyDictionary[Images, dict[Any, Any]]:
        return WeakKeyDictionary()

    def blits_from(self, source: Images) -> dict[Any, Any]:
        """What `blits` has prepared. It lasts no longer than either side."""
        return self._blits.get(source) or self._blits.setdefault(source, {})

    def at(self, point: int) -> Surface | None:
        return self.layers[point][0] if point in self.layers else None

    def _view(self, point: int, aspect: Aspect, srgb: bool) -> device.Attachment | None:
        return self.layers[point][0].view(aspect, srgb) if point in self.layers else None

    def make_targets(self, points: Iterable[int], srgb: bool) -> device.Targets:
        colors = [self._view(point, COLOR, srgb) for point in points]
        while colors and colors[-1] is None:
            colors.pop()
        depth = self._view(gl.GL_DEPTH_ATTACHMENT, DEPTH, srgb)
        stencil = self._view(gl.GL_STENCIL_ATTACHMENT, STENCIL, srgb)
        layers = min(map(len, self.layers.values()))
        return device.Targets(colors, depth, stencil, (self.width, self.height), layers)


class Framebuffer:
    def __init__(self, spares: Spares | None, name: int) -> None:
        self.name, self._spares = name, spares
        self.attachments: dict[int, Attachment] = {}
        self.read_buffer = gl.GL_COLOR_ATTACHMENT0 if name else gl.GL_BACK
        self.draw_buffers: tuple[int, ...] = (self.read_buffer,)
        self._images: Images | None = None
        self._known: dict[Hashable, Images] = {}  # for programs that attach textures by turns

    def __str__(self) -> str:
        return f"framebuffer {self.name}" if self.name else "the default framebuffer"

    def forget_images(self) -> None:
        self._images = None
        self._known.clear()

    def attach(self, ctx: Context, points: Iterable[int], what: Attachment | None) -> None:
        for point in points:
            if self.attachments.get(point) == what:
                continue
            if what is None:
                del self.attachments[point]
            else:
                self.attachments[point] = what
                what.owner.attached_to(self)
            self._images = None
            ctx.dirty |= dirty.TARGETS

    def choose_buffers(self, ctx: Context, draw: tuple[int, ...], read: int) -> None:
        if draw != self.draw_buffers:
            ctx.dirty |= dirty.TARGETS
        self.draw_buffers, self.read_buffer = draw, read

    def point(self, buffer: int) -> int:
        """The attachment point that a draw or read buffer names."""
        return buffer if self.name or not buffer else gl.GL_COLOR_ATTACHMENT0

    def points(self, aspect: Aspect) -> list[int]:
        """Where this aspect is drawn."""
        return [_POINTS[aspect]] if aspect in _POINTS else list(map(self.point, self.draw_buffers))

    def status(self) -> int:
        attached = self.attachments
        problem = None if self._images else find_problem(attached, surfaces_of(attached))
        return problem.status if problem else gl.GL_FRAMEBUFFER_COMPLETE

    def images(self) -> Images:
        """Refuses an incomplete framebuffer, with the reason."""
        if self._images is None:
            key = tuple(self.attachments.items())
            self._images = self._known.get(key) or self._find_images(key)
        return self._images

    def _find_images(self, key: Hashable) -> Images:
        spares, recycled = self._spares, self._recycled_storages()
        images = spares.framed.get(recycled) if spares else None
        if images is None:
            images = self._make_images()
            if spares and recycled:
                spares.add_framed(recycled, images)
        for each in self.attachments.values():
            if each.owner.deleted:
                return images
        return remember(self._known, key, images, 256)

    def _recycled_storages(self) -> tuple[Any, ...]:
        """What is at each point, if earlier framebuffers may have had it all; or else nothing."""
        found: tuple[Any, ...] = ()
        for point, (owner, level, face, _, _) in self.attachments.items():
            storage = owner.storage_at(level, face)
            if not (storage and storage.spare_bytes):
                return ()
            found += point, storage, storage.format.enum
        return found

    def _make_images(self) -> Images:
        surfaces = surfaces_of(self.attachments)
        if problem := find_problem(self.attachments, surfaces):
            raise InvalidFramebufferOperation(
                f"{self} is incomplete: {problem.reason} [{enum_name(problem.status)}]"
            )
        return Images(surfaces)

    def source(self, aspect: Aspect) -> Surface | None:
        """Where this aspect is read from."""
        return self.images().at(_POINTS.get(aspect) or self.point(self.read_buffer))


class FramebufferState(Group, path="framebuffers", dirty=dirty.TARGETS):
    def __init__(
        self, width: int, height: int, samples: int, share: FramebufferState | None
    ) -> None:
        super().__init__()
        self.names: Names[Framebuffer] = Names("framebuffer", "glGenFramebuffers")
        self.renderbuffer_names: Names[Renderbuffer] = (
            share.renderbuffer_names if share else Names("renderbuffer", "glGenRenderbuffers")
        )
        self.renderbuffer: Renderbuffer | None = None
        self.default = self.draw = self.read = Framebuffer(None, 0)
        self.default_format = gl.GL_RGBA8  # or its sRGB twin, from the next `resize`
        self._samples = limits.SAMPLES if samples else 0
        self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        """Give the default framebuffer new images: transparent black, at the far plane."""

        def attachment(enum: int) -> Attachment:
            owner = Renderbuffer(0)
            owner.storage = Storage(internal_formats()[enum], (width, height, 1), self._samples)
            if depth := owner.storage.allocate().images.get(Aspect.DEPTH):
                depth.texels.view(np.float32)[:] = 1
            return Attachment(owner)

        try:
            color, depth_and_stencil = map(
                attachment, (self.default_format, gl.GL_DEPTH24_STENCIL8)
            )
        except MemoryError as error:  # no GL call is under way to word it
            raise OutOfMemory(f"a context of {width} x {height} does not fit: {error}") from None
        self.default.attachments = dict.fromkeys(_POINTS.values(), depth_and_stencil)
        self.default.attachments[gl.GL_COLOR_ATTACHMENT0] = color
        self.default.forget_images()

    def bound(self, target: int) -> Framebuffer:
        if target not in _TARGETS:
            raise bad_enum("framebuffer target", target, _TARGETS)
        return self.read if target == gl.GL_READ_FRAMEBUFFER else self.draw

    def draw_targets(self, srgb: bool) -> device.Targets:
        """The same object for as long as it stays right. Refuses an incomplete framebuffer."""
        framebuffer = self.draw
        images, key = framebuffer.images(), (framebuffer.draw_buffers, srgb)
        targets = images.targets.get(key)
        if targets is None:
            targets = images.targets[key] = images.make_targets(
                framebuffer.points(Aspect.COLOR), srgb
            )
        return targets

    def detach(self, ctx: Context, owner: Attachable) -> None:
        """A deleted object leaves the bound framebuffers, and lives on in any others."""
        owner.deleted = True
        if owner.framebuffers:
            owner.storage_changed(ctx)  # so that no framebuffer's memory keeps it alive
            for framebuffer in (self.draw, self.read):
                points = [
                    point for point, at in framebuffer.attachments.items() if at.owner is owner
                ]
                framebuffer.attach(ctx, points, None)

    def save(self, mask: int) -> dict[str, Any]:
        saved: dict[str, Any] = {}
        if mask & gl.GL_COLOR_BUFFER_BIT:
            saved["draw"] = self.draw, self.draw.draw_buffers
        if mask & gl.GL_PIXEL_MODE_BIT:
            saved["read"] = self.read, self.read.read_buffer
        return saved

    def restore(self, ctx: Context, saved: dict[str, Any]) -> None:
        if "draw" in saved:
            framebuffer, buffers = saved["draw"]
            framebuffer.choose_buffers(ctx, buffers, framebuffer.read_buffer)
        if "read" in saved:
            framebuffer, framebuffer.read_buffer = saved["read"]


@entry_point
def glGenFramebuffers(ctx: Context, n: int, framebuffers: Array = None) -> Any:
    return ctx.framebuffers.names.generate(n, framebuffers)


@entry_point
def glBindFramebuffer(ctx: Context, target: int, framebuffer: int) -> None:
    if target not in _TARGETS:
        raise bad_enum("framebuffer target", target, _TARGETS)
    state, name = ctx.framebuffers, int(framebuffer)
    chosen = state.names.objects.get(name) if name else state.default
    if chosen is None:
        chosen = state.names.realize(name, partial(Framebuffer, ctx.textures.spares))
    if target != gl.GL_DRAW_FRAMEBUFFER:
        state.read = chosen
    if target != gl.GL_READ_FRAMEBUFFER and state.draw is not chosen:
        state.draw = chosen
        ctx.dirty |= dirty.TARGETS


@entry_point
def glDeleteFramebuffers(ctx: Context, n: Any, framebuffers: Array = None) -> None:
    state = ctx.framebuffers
    for framebuffer in state.names.delete(n, framebuffers):
        if state.read is framebuffer:
            state.read = state.default
        if state.draw is framebuffer:
            state.draw = state.default
            ctx.dirty |= dirty.TARGETS


@entry_point
def glIsFramebuffer(ctx: Context, framebuffer: int) -> bool:
    return framebuffer in ctx.framebuffers.names.objects


@entry_point
def glCheckFramebufferStatus(ctx: Context, target: int) -> int:
    """Where the answer is not GL_FRAMEBUFFER_COMPLETE, a warning gives the reason."""
    framebuffer = ctx.framebuffers.bound(target)
    try:
        framebuffer.images()
    except InvalidFramebufferOperation as error:
        ctx.warn_once(error.description)
        return framebuffer.status()
    return gl.GL_FRAMEBUFFER_COMPLETE


def _complete_images(ctx: Context) -> Images | None:
    framebuffer = ctx.framebuffers.draw
    return framebuffer.images() if framebuffer.status() == gl.GL_FRAMEBUFFER_COMPLETE else None


def _samples(ctx: Context) -> int:
    images = _complete_images(ctx)
    return images.samples if images else 0


def _bits(aspect: Aspect, component: str) -> Callable[[Context], int]:
    def get(ctx: Context) -> int:
        images, points = _complete_images(ctx), ctx.framebuffers.draw.points(aspect)
        surface = images.at(points[0]) if images and points else None
        return surface.storage.format.bits(component) if surface else 0

    return get


@entry_point
def glGetMultisamplefv(ctx: Context, pname: int, index: int, val: Array = None) -> Any:
    check_enum("multisample parameter", pname, (gl.GL_SAMPLE_POSITION,))
    place = device.SAMPLE_PLACES[check_index("sample", index, _samples(ctx))]
    return deliver(np.divide(place, 256), np.float32, val)


query(gl.GL_DRAW_FRAMEBUFFER_BINDING, lambda ctx: ctx.framebuffers.draw.name)
query(gl.GL_READ_FRAMEBUFFER_BINDING, lambda ctx: ctx.framebuffers.read.name)
query(gl.GL_SAMPLES, _samples)
query(gl.GL_SAMPLE_BUFFERS, lambda ctx: int(_samples(ctx) > 0))
query(gl.GL_RED_BITS, _bits(Aspect.COLOR, "r"))
query(gl.GL_GREEN_BITS, _bits(Aspect.COLOR, "g"))
query(gl.GL_BLUE_BITS, _bits(Aspect.COLOR, "b"))
query(gl.GL_ALPHA_BITS, _bits(Aspect.COLOR, "a"))
query(gl.GL_DEPTH_BITS, _bits(Aspect.DEPTH, "d"))
query(gl.GL_STENCIL_BITS, _bits(Aspect.STENCIL, "s"))
constants({gl.GL_DOUBLEBUFFER: False, gl.GL_STEREO: False, gl.GL_AUX_BUFFERS: 0})
