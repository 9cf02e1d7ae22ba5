"""The command buffer: draws are recorded, and run together as a pass."""

from __future__ import annotations

import ctypes
import struct
from typing import Any, NamedTuple

import numpy as np

from softgl.device import threads
from softgl.device.inputs import TextureTable, UniformBlocks, VertexInput
from softgl.device.memory import Image, Storage, address_of
from softgl.device.pipeline import Pipeline
from softgl.device.targets import Targets
from softgl.jit.abi import SLACK_BYTES
from softgl.jit.native import Routine
from softgl.raster import layout
from softgl.raster.topology import Topology

# A layout.Draw in two parts: what `bind` sets, and what `draw` does.
_pack_binding = struct.Struct("6q").pack
_pack_range = struct.Struct("3q6i32x").pack
_pack_operation = struct.Struct(f"8x2q4i{ctypes.sizeof(layout.Draw) - 40}x").pack

# A pass runs once it holds this much, so that recording needs bounded memory.
_DRAW_BYTES = ctypes.sizeof(layout.Draw)
_DRAW_BYTES_BUDGET = 16384 * _DRAW_BYTES
_CONSTANT_BYTES_BUDGET = 16 << 20
_RETAINED_BYTES_BUDGET = 256 << 20

_NO_TEXTURES, _NO_BLOCKS = TextureTable(), UniformBlocks()


class Operation(NamedTuple):
    """A routine to run over a rectangle (abi.OPERATION). `owners` keeps `arguments` alive."""

    routine: Routine
    arguments: int
    area: tuple[int, int, int, int]  # x0, y0, x1, y1, within 0 to MAX_SIZE
    images: tuple[Image, ...]  # all that it reads or writes
    owners: Any = None
    recipe: tuple[Any, ...] = ()  # the name of the function in `transfers`, and its arguments


class Runs:
    """Several runs of vertices or indices in one draw, each assembled by itself."""

    __slots__ = ("_table", "address", "count", "counts", "end", "firsts", "primitives", "topology")

    def __init__(self, topology: Topology, firsts: Any, counts: Any) -> None:
        firsts, counts = np.asarray(firsts, np.int64), np.asarray(counts, np.int64)
        primitives = topology.primitives(counts)
        used = (primitives > 0) & (firsts >= 0)
        self.topology, self.firsts, self.counts = topology, firsts[used], counts[used]
        self.count, self.primitives = len(self.counts), int(primitives[used].sum())
        self.end = int((self.firsts + self.counts).max(initial=0))
        if max(self.end, self.primitives) >= 2**31:
            raise MemoryError("one draw reaches at most 2**31 vertices and primitives")
        self._table = table = np.zeros((self.count + 1, 3), np.int32)
        table[:-1, 0], table[:-1, 1] = self.firsts, self.counts
        table[1:, 2] = np.cumsum(primitives[used])
        self.address = address_of(table)

    @classmethod
    def between_restarts(
        cls, topology: Topology, indices: np.ndarray[Any, Any], restart: int
    ) -> Runs:
        cuts = np.concatenate([[-1], np.flatnonzero(indices == np.int64(restart)), [len(indices)]])
        return cls(topology, cuts[:-1] + 1, np.diff(cuts) - 1)


class CommandBuffer:
    """One thread's recorded work. Nothing is drawn until it is flushed.

    The order is `set_targets`, `bind`, then any number of `draw`s; both stay set across flushes.
    """

    __slots__ = (
        "_binding", "_bound", "_constants", "_draws", "_held", "_inlined", "_may_not_end",
        "_owners", "_retained_bytes", "targets",
    )  # fmt: skip

    def __init__(self) -> None:
        self.targets: Targets | None = None
        self._bound: tuple[Any, ...] | None = None
        self._binding = b""
        self._inlined = _NO_BLOCKS.inlined
        self._start_pass()

    def _start_pass(self) -> None:
        self._draws, self._constants = bytearray(), bytearray()
        self._held: set[Storage | Image] = set()
        self._owners: list[object] = []
        self._retained_bytes = 0
        self._may_not_end = False
        if self._bound:
            CommandBuffer.bind(self, *self._bound)

    def set_targets(self, targets: Targets) -> None:
        """A change ends the pass, and needs a new `bind`."""
        if targets is not self.targets:
            self._bound, self._binding = None, b""
            self.flush()
            self.targets = targets

    def bind(
        self,
        pipeline: Pipeline,
        vertices: VertexInput,
        textures: TextureTable = _NO_TEXTURES,
        blocks: UniformBlocks = _NO_BLOCKS,
        counter: Storage | None = None,
    ) -> None:
        """Samples that pass the tests are added to the 64-bit integer in `counter`."""
        if self.targets is None or pipeline.targets != self.targets.layout:
            raise ValueError("the pipeline was made for other targets")
        self._bound = bound = pipeline, vertices, textures, blocks, counter
        self._inlined = blocks.inlined
        self._owners.append(bound)
        self._held.update(vertices.storages, textures.images, blocks.storages)
        if counter:
            self._held.add(counter)
        if pipeline.may_not_end:
            self._may_not_end = True
        self._binding = _pack_binding(
            pipeline.address,
            vertices.address,
            textures.address,
            blocks.address,
            counter.address if counter else 0,
            textures.needs_quads or pipeline.fragment.usage.derivatives,
        )

    def draw(
        self,
        topology: int,
        constants: bytes | bytearray,
        first: int,
        count: int,
        instances: int = 1,
        indices: Storage | None = None,
        index_size: int = 0,
        base_vertex: int = 0,
        runs: Runs | None = None,
    ) -> None:
        """Record a draw, with a snapshot of all the `constants` that its programs can read.

        With `indices`, `first` is a byte offset into them, and the draw stops where they do.
        With `runs`, `count` is ignored, and they are counted from `first`.
        """
        if not self._binding or first < 0:
            raise ValueError("a draw needs a bound pipeline, and a start that is not negative")
        index_address = run_address = 0
        if indices is not None:
            self._held.add(indices)
            index_address = indices.address + first
            available = (indices.size - first) // index_size
            first = 0
            if count > available:
                count = available
            if runs is not None and runs.end > available:
                runs = Runs(
                    runs.topology, runs.firsts, np.minimum(runs.counts, available - runs.firsts)
                )
        if runs is not None:
            self._owners.append(runs)
            topology, run_address, count = runs.topology, runs.address, runs.count
        snapshots = self._constants
        for piece in self._inlined:
            snapshots += piece
        start = len(snapshots)
        self._draws += self._binding + _pack_range(
            start, index_address, run_address, topology, index_size, first, count, instances,
            base_vertex,
        )  # fmt: skip
        snapshots += constants
        if start > _CONSTANT_BYTES_BUDGET or len(self._draws) > _DRAW_BYTES_BUDGET:
            self.flush()

    def last_draw(self) -> bytearray:
        """The layout.Draw just recorded, to be copied for `repeat`; empty if it cannot be.

        That is so once its pass has run, and if more than its constants went with it.
        """
        return bytearray() if self._inlined else self._draws[-_DRAW_BYTES:]

    def repeat(self, records: memoryview, constants: memoryview, owners: object = None) -> None:
        """Add copies of draws that are in this pass, with other ranges and these `constants`.

        Each record's `constants` is an offset into those, and is changed in place. `owners`
        keeps alive any vertices that the pass has not met, and which never change.
        """
        start = len(self._constants)
        offsets = np.ndarray(
            len(records) // _DRAW_BYTES,
            np.int64,
            records,
            layout.Draw.constants.offset,
            _DRAW_BYTES,
        )
        offsets += start
        self._owners.append(owners)
        self._draws += records
        self._constants += constants
        if start > _CONSTANT_BYTES_BUDGET or len(self._draws) > _DRAW_BYTES_BUDGET:
            self.flush()

    def retain(self, size: int) -> None:
        """Count memory that only recorded work keeps alive: client arrays and renamed storage."""
        self._retained_bytes += size
        if self._retained_bytes > _RETAINED_BYTES_BUDGET:
            self.flush()

    def append(self, operation: Operation) -> None:
        """Record an operation that runs tile by tile, in order with the draws.

        It may touch the targets only at the pixel that it is working on, and must write no image
        that the pass samples. A clear, a read-back or a resolve then finds the tile in cache.
        """
        self._owners.append(operation)
        self._held.update(operation.images)
        self._draws += _pack_operation(
            operation.routine.address, operation.arguments, *operation.area
        )
        if len(self._draws) > _DRAW_BYTES_BUDGET:
            self.flush()

    def run(self, operation: Operation) -> None:
        """Do any operation now, after the recorded work that shares an image with it."""
        for image in operation.images:
            self.settle(image)
        record = _pack_operation(operation.routine.address, operation.arguments, *operation.area)
        threads.run_pass(0, bytearray(record), bytearray(SLACK_BYTES), False)

    def uses(self, resource: Storage | Image) -> bool:
        """Whether recorded work may read or write it."""
        if not self._draws:
            return False
        return resource in self._held or bool(self.targets and resource in self.targets.images)

    def settle(self, resource: Storage | Image) -> None:
        """Finish the recorded work that uses it."""
        if self.uses(resource):
            self.flush()

    def flush(self) -> None:
        """Run everything that is recorded."""
        try:
            if self._draws:
                targets = self.targets.address if self.targets else 0
                self._constants += bytes(SLACK_BYTES)
                threads.run_pass(targets, self._draws, self._constants, self._may_not_end)
        finally:
            self._start_pass()
