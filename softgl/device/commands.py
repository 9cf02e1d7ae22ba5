"""The command buffer: draws are recorded, and run together.

A *pass* is what is drawn to one set of targets. A *job* is one or more passes, and may be handed
to the threads in *parts*.
"""

from __future__ import annotations

import itertools
import struct
from functools import lru_cache
from time import perf_counter
from typing import Any, ClassVar

import numpy as np

from softgl.device import threads
from softgl.device.dials import Dials
from softgl.device.inputs import NO_BLOCKS, NO_TEXTURES, TextureTable, UniformBlocks, VertexInput
from softgl.device.memory import SLACK, Image, Storage
from softgl.device.pipeline import Pipeline
from softgl.device.runs import Runs
from softgl.device.targets import Targets, barrier
from softgl.device.transfers import Operation
from softgl.device.usage import Usage
from softgl.jit.abi import OPERATION
from softgl.jit.native import Routine
from softgl.jit.stubs.records import CONSTANT_BYTES_BUDGET, DIAL_BYTES, DRAW_BYTES, DRAWS_A_STRETCH

# A layout.Draw in two parts: what `bind` sets, and what `draw` does.
_pack_binding = struct.Struct(f"6q{DIAL_BYTES}s").pack
_pack_range = struct.Struct("3q6i32x").pack
_pack_operation = struct.Struct(f"8x2q4i{DRAW_BYTES - 40}x").pack
_STRETCH_BYTES = DRAWS_A_STRETCH * DRAW_BYTES

# A job ends once it holds this much, so that recording needs bounded memory.
_STRETCHES_BUDGET = 16384 // DRAWS_A_STRETCH
_RETAINED_BYTES_BUDGET = 256 << 20
# It also ends with a pass, if its passes have this many pixels. Fewer do not repay a start.
_PIXELS_WORTH_STARTING = 1 << 18

# A pass that is run in parts shades some pixels that a later part hides. That pays only if
# recording takes at least this much of the time that is then spent waiting.
_RECORDING_WORTH_HIDING = 0.25

_job_numbers = itertools.count()
_NOWHERE = Targets(size=(0, 0))

SMALL_OPERATION = 128 * 128  # pixels, for which waiting would cost more than the work
_ONE_TILE = 64 * 64  # pixels, which no other thread would help with
_DENORMAL, _UNDER_HALF_A_STEP = 2.0**-1070, 2.0**-60
_function_of = lru_cache(64)(lambda routine: routine.callable(OPERATION, keeps_gil=True))


def run_routine(routine: Routine, arguments: int, x0: int, y0: int, x1: int, y1: int) -> None:
    """Do an abi.OPERATION now, on memory that no recorded work uses.

    A small one needs no pass, unless it is to set IEEE's rounding and denormal mode.
    """
    is_ieee = _DENORMAL * 0.5 > 0.0 and 1.0 + _UNDER_HALF_A_STEP == 1.0 - _UNDER_HALF_A_STEP
    if is_ieee and (x1 - x0) * (y1 - y0) <= _ONE_TILE:
        _function_of(routine)(arguments, x0, y0, x1, y1)
    else:
        record = _pack_operation(routine.address, arguments, x0, y0, x1, y1)
        threads.run_job(bytearray(_NOWHERE.opening + record), bytearray(SLACK))


class CommandBuffer:
    """One thread's recorded work. Idle threads may start on it early; `flush` completes it.

    The order is `set_targets`, `bind`, then any number of `draw`s; both stay set across flushes.

    The stubs append to what is in `memory` too, so those objects are never replaced.
    `kept` has what the draws need: targets, operations, runs, indices, and tuples that start as
    `bound`.
    """

    __slots__ = (
        "_has_begun", "_looked_at", "_opening", "_pixels", "_recording_since",
        "_retained_bytes", "_runs_in_parts", "_stretches", "_usage", "before", "binding", "bound",
        "constants", "draws", "job", "kept", "memory", "targets",
    )  # fmt: skip

    is_observed: ClassVar[bool] = False  # if so, only `draw` records draws, and `flush` runs them

    def __init__(self) -> None:
        self.targets = _NOWHERE
        self.bound: tuple[Any, ...] = ()  # the arguments of `bind`, but for the dials
        self.binding = b""
        self.draws, self.constants = bytearray(), bytearray()
        self.kept: list[object] = []
        self.memory = self.draws, self.constants, self.kept
        self.before: Usage | None = None  # of the last job, if that may still be running
        self._runs_in_parts, self._recording_since = True, 0.0
        self._begin_job()

    def _begin_part(self) -> None:
        del self.draws[:], self.constants[:]  # Ctrl-C could land after a call of `clear`
        self.kept[:] = (self.targets, self.bound) if self.bound else (self.targets,)
        self._opening = self.targets.opening  # of the part's first pass
        self._looked_at = 0  # how much of `kept` is in `_usage`

    def _begin_job(self) -> None:
        self._begin_part()
        self._usage = Usage()
        self.job = next(_job_numbers)
        self._retained_bytes = self._stretches = self._pixels = 0
        self._has_begun = False

    def set_targets(self, targets: Targets) -> None:
        """A change ends the pass, and needs a new `bind`."""
        if targets is self.targets:
            return
        self.bound, self.binding = (), b""
        self._pixels += self.targets.pixels
        if self._pixels >= _PIXELS_WORTH_STARTING or self.is_observed:
            self._end_job()
        if self.draws:
            self.kept += (targets,)
            self.draws += targets.opening
            self.targets = targets
            if not len(self.draws) % _STRETCH_BYTES:
                self._end_stretch()
        else:
            self.targets, self._opening, self.kept[:] = targets, targets.opening, (targets,)
            self._looked_at = 0

    def bind(
        self,
        pipeline: Pipeline,
        vertices: VertexInput,
        textures: TextureTable = NO_TEXTURES,
        blocks: UniformBlocks = NO_BLOCKS,
        counter: Storage | None = None,
        dials: Dials | None = None,
    ) -> None:
        """Samples that pass the tests are added to the 64-bit integer in `counter`.

        `dials` take the place of the pipeline's own.
        """
        targets = self.targets
        if pipeline.kind is not targets.kind and pipeline.targets[2:] != targets.layout[2:]:
            raise ValueError("the pipeline was made for other targets")
        binding = _pack_binding(
            pipeline.address, vertices.address, textures.address, blocks.address,
            counter.address if counter else 0, textures.needs_quads or pipeline.takes_derivatives,
            (dials or pipeline.own_dials()).packed,
        )  # fmt: skip
        self.kept.append(bound := (pipeline, vertices, textures, blocks, counter))
        self.bound, self.binding = bound, binding  # at once, or Ctrl-C could part them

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
    ) -> bytes:
        """Record a draw, with a snapshot of all the `constants` that its programs can read.

        With `indices`, `first` is a byte offset into them, and the draw stops where they do.
        With `runs`, `count` is ignored, and they are counted from `first`.

        Returns the layout.Draw.
        """
        if not self.binding or first < 0:
            raise ValueError("a draw needs a bound pipeline, and a start that is not negative")
        index_address = run_address = 0
        if indices is not None:
            self.kept.append(indices)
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
            self.kept.append(runs)
            topology, run_address, count = runs.topology, runs.address, runs.count
        snapshots = self.constants
        for piece in self.bound[3].inlined:
            snapshots += piece
        start = len(snapshots)
        record = self.binding + _pack_range(
            start, index_address, run_address, topology, index_size, first, count, instances,
            base_vertex,
        )  # fmt: skip
        snapshots += constants
        self.draws += record
        if start >= CONSTANT_BYTES_BUDGET:
            self._end_job()
        elif not len(self.draws) % _STRETCH_BYTES:
            self._end_stretch()
        return record

    def retain(self, size: int) -> None:
        """Count memory that recorded work may be the last to keep alive."""
        self._retained_bytes += size
        if self._retained_bytes > _RETAINED_BYTES_BUDGET:
            self.flush()

    def append(self, operation: Operation) -> None:
        """Record an operation that runs tile by tile, in order with the draws.

        It may touch the targets only at the pixel that it is working on, and must write no image
        that the pass samples. A clear, a read-back or a resolve then finds the tile in cache.
        """
        self.kept.append(operation)
        self.draws += _pack_operation(
            operation.routine.address, operation.arguments, *operation.area
        )
        if not len(self.draws) % _STRETCH_BYTES:
            self._end_stretch()

    def append_and_flush(self, operation: Operation) -> None:
        """For one that writes the caller's memory, which may be gone once this returns."""
        try:
            self.append(operation)
            self.flush()
        except BaseException:
            self.abandon()
            raise

    def run(self, operation: Operation) -> None:
        """Do any operation now, after the recorded work that shares an image with it."""
        for image in operation.images:
            self.settle(image)
        self._run_idle(operation)

    def _run_idle(self, operation: Operation) -> None:
        try:
            run_routine(operation.routine, operation.arguments, *operation.area)
        finally:
            operation.images[-1].note_change()

    def submit(self, operation: Operation) -> None:
        """As `run`, for one that keeps alive all that it touches. It does not wait.

        If recorded work is in its way, it is recorded too, as a pass of its own.
        """
        images = operation.images
        if self.is_observed:
            self.run(operation)
        elif self.uses(images[-1]) or self.uses(images[0]):
            self.append_pass(operation)
        else:
            self._run_idle(operation)

    def append_pass(self, operation: Operation) -> None:
        """Record any operation that keeps alive all that it touches, unless this is observed."""
        routine, arguments, (x0, y0, x1, y1), images, _, _ = operation
        record = _pack_operation(routine.address, arguments, x0, y0, x1, y1)
        self.kept.append(operation)
        self.draws += barrier(0, images[-1:]) + record + self.targets.opening
        self._pixels += (x1 - x0) * (y1 - y0)
        if self._pixels >= _PIXELS_WORTH_STARTING:
            self._end_job()
        elif len(self.draws) % _STRETCH_BYTES < 3 * DRAW_BYTES:
            self._end_stretch()

    def uses(self, resource: Storage | Image) -> bool:
        """Whether this job may read or write it. An earlier one that may is first waited for.

        The answer does not depend on how far the other threads have got.
        """
        if self.before is not None and resource in self.before:
            threads.wait()
            self.before = None
        if not (self.draws or self._has_begun):
            return False
        usage = self._usage
        if resource in usage.known:
            return True
        if self._looked_at < len(self.kept):
            usage.unread += self.kept[self._looked_at :]
            self._looked_at = len(self.kept)
        elif not usage.unread:
            return False
        return resource in usage

    def settle(self, resource: Storage | Image) -> None:
        """Finish the recorded work that uses it."""
        if self.uses(resource):
            self.flush()

    def flush(self) -> None:
        """Run everything that is recorded."""
        recorded_until = self._recording_since and perf_counter()
        part = self._copy_part() if self.draws else None
        is_running = self._has_begun or self.before is not None
        try:
            self.before = None
            self._begin_job()
            if part:
                threads.run_job(*part)
            elif is_running:
                threads.wait()
        except BaseException:
            threads.abandon(id(self))
            raise
        if recorded_until:
            hidden = _RECORDING_WORTH_HIDING * (perf_counter() - recorded_until)
            self._runs_in_parts = recorded_until - self._recording_since > hidden
            self._recording_since = 0.0

    def abandon(self) -> None:
        """Drop everything that is recorded, or has been started."""
        self._begin_job()
        threads.abandon(id(self))

    def share_work(self) -> None:
        """Start on what has been recorded, if there are threads to spare and it seems to pay."""
        if not self.is_observed:
            self._recording_since = self._recording_since or perf_counter()
            if self._runs_in_parts and self.draws and threads.has_idle_workers():
                self._start_part()

    def _end_stretch(self) -> None:
        self._stretches += 1
        if self._stretches < _STRETCHES_BUDGET:
            self.share_work()
        else:
            self._end_job()

    def _end_job(self) -> None:
        if self.is_observed:
            self.flush()
            return
        if self.draws:
            self._start_part()
        if self._has_begun:
            self.before = self._usage
        self._begin_job()

    def _copy_part(self) -> tuple[bytearray, bytearray, object]:
        """Even a job that is waited for needs a copy, since a signal handler may record more."""
        return bytearray(self._opening) + self.draws, self.constants + SLACK, self.kept.copy()

    def _start_part(self) -> None:
        part = self._copy_part()
        self._usage.unread += self.kept[self._looked_at :]
        self._has_begun = True
        self._begin_part()
        threads.run_job(*part, id(self))
