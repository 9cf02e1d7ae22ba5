"""The general way to the device, for a draw that is counted, captured or discarded."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl import device
from softgl.device.vertices import VertexStage
from softgl.gl import dirty, feedback
from softgl.gl import enums as gl
from softgl.gl.indices import index_values
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.isa import Program

_PRIMITIVES_AT_ONCE = 1 << 13


def _settle(ctx: Context) -> bool:
    """Finish the images that shaders read. Returns whether a first vertex is the provoking one."""
    for image in ctx.drawing.textures.images:
        ctx.commands.settle(image)
    return ctx.rasterizer.provoking_vertex == gl.GL_FIRST_VERTEX_CONVENTION


class Draw(NamedTuple):
    """A vertex input, and the arguments of `CommandBuffer.draw`."""

    vertices: device.VertexInput
    mode: int
    constants: bytes | bytearray
    first: int
    number: int
    instances: int = 1
    indices: device.Storage | None = None
    index_size: int = 0
    base_vertex: int = 0
    runs: device.Runs | None = None

    def _runs(self) -> Iterator[NDArray[np.int64]]:
        """The vertex numbers of each run."""
        runs = self.runs
        spans = zip(runs.firsts, runs.counts, strict=True) if runs else [(0, self.number)]
        for start, count in spans:
            if self.indices is None:
                yield np.arange(self.first + start, self.first + start + count)
            else:
                offset = self.first + start * self.index_size
                values = index_values(self.indices, self.index_size, offset, count)
                yield values.astype(np.int64) + self.base_vertex

    def primitives(self, ctx: Context) -> int:
        """How many are generated."""
        if ctx.drawing.executable.geometry:
            return sum(map(len, self.shaded(ctx)))
        count = self.number
        if self.indices is not None:
            count = len(index_values(self.indices, self.index_size, self.first, count))
        each = self.runs.primitives if self.runs else device.Topology(self.mode).primitives(count)
        return int(each) * self.instances

    def shaded(self, ctx: Context, most: int = sys.maxsize) -> Iterator[NDArray[np.uint32]]:
        """The first `most` primitives' vertex outputs, in (primitives, corners, registers, 4)s."""
        for part in self._settled_batches(ctx) if most else ():
            yield part[:most]
            most -= len(part)
            if most <= 0:
                break

    def _settled_batches(self, ctx: Context) -> Iterator[NDArray[np.uint32]]:
        drawing = ctx.drawing
        programs = drawing.executable.vertex, drawing.executable.geometry
        return self.batches(*programs, _settle(ctx), drawing.textures, drawing.blocks)

    def corners(self, provoking_first: bool, neighbours: bool) -> NDArray[Any]:
        """The vertex numbers of one instance's primitives, a row each."""
        topology = device.Topology(self.mode)
        assembled = [
            run[device.assemble(topology, len(run), provoking_first, neighbours=neighbours)]
            for run in self._runs()
        ]
        return np.concatenate(assembled or [[]])

    def _ids(self, first: bool, neighbours: bool) -> Iterator[tuple[NDArray[Any], ...]]:
        """In batches: each primitive's vertex ids, its instance, and its number in that."""
        corners = self.corners(first, neighbours)
        total = len(corners) * self.instances
        for start in range(0, total, _PRIMITIVES_AT_ONCE):
            numbers = np.arange(start, min(start + _PRIMITIVES_AT_ONCE, total))
            instance, primitive = np.divmod(numbers, len(corners))
            yield corners[primitive], instance[:, None], primitive

    def stages(self, ctx: Context, most: int) -> Iterator[tuple[int, VertexStage]]:
        """Without a geometry shader, the first `most` primitives: how many, and their stage."""
        drawing, first, size = ctx.drawing, _settle(ctx), feedback.CORNERS.get(self.mode)
        sources = drawing.executable.vertex, self.vertices, drawing.textures, drawing.blocks
        if size and self.instances == 1 and not (self.indices or self.runs):
            count = min(self.number // size, most)
            yield count, VertexStage(*sources, range(self.first, self.first + count * size))
            return
        for ids, instance, _ in self._ids(first, False):
            if most <= 0:
                return
            yield min(len(ids), most), VertexStage(*sources, ids[:most], instance[:most])
            most -= len(ids)

    def reads(self, ctx: Context, storage: device.Storage) -> bool:
        drawing = ctx.drawing
        others = *drawing.blocks.storages, *drawing.textures.images, self.indices
        return storage in self.vertices.storages or storage in others

    def batches(
        self,
        vertex: Program,
        geometry: Program | None,
        first: bool,
        textures: device.TextureTable,
        blocks: device.UniformBlocks,
    ) -> Iterator[NDArray[np.uint32]]:
        """What `shaded` gives, from the device's objects alone. `first` is the provoking vertex."""
        shared = textures, blocks, self.constants
        for ids, instance, primitive in self._ids(first, bool(geometry)):
            outputs = device.shade_vertices(vertex, self.vertices, *shared, ids, instance)
            outputs = outputs.reshape(*ids.shape, -1, 4)
            if geometry:
                emitted = device.shade_primitives(
                    vertex, geometry, *shared, outputs, primitive, first
                )
                yield from filter(len, emitted)
            else:
                yield outputs


def submit(ctx: Context, vertices: device.VertexInput, *arguments: Any) -> None:
    """Do all that a draw does, once `prepare` has passed it. The arguments are a `Draw`'s."""
    drawing = ctx.drawing
    ctx.dirty |= dirty.VERTICES
    if not drawing.unusual or _divert(ctx, Draw(vertices, *arguments)):
        drawing.bind(ctx.commands, vertices)
        ctx.commands.draw(*arguments)


def _divert(ctx: Context, draw: Draw) -> bool:
    """Returns whether it is to be drawn too."""
    if ctx.drawing.textures is ctx.textures.single_use:
        ctx.dirty |= dirty.TEXTURES
    if ctx.queries.condition_failed:
        return False
    if ctx.feedback.active:
        feedback.capture(ctx, draw)
    if ctx.queries.counts_primitives:
        ctx.queries.add(gl.GL_PRIMITIVES_GENERATED, draw.primitives(ctx))
    if ctx.classic.selection.active and not ctx.rasterizer.discard:
        for part in draw.shaded(ctx):
            ctx.classic.selection.take(ctx, part)
    return not ctx.discards()
