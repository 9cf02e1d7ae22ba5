"""Draws that the stubs record by themselves, as copies of one that Python has recorded.

Programs draw the same list or kind of block again and again, with only matrices, colours and
materials changed between. Those are all in the table, so the rest of the draw's record holds.
They also go back and forth between a few textures and switches, so each combination of those that
a batch meets keeps its own templates. Geometry that has been drawn before can borrow the template
of any other that has the same mode and is read alike.
"""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl import device
from softgl.device.memory import address_of
from softgl.gl import dirty
from softgl.gl.classic import attribute_stacks
from softgl.gl.classic.drawing import Plan, prepare
from softgl.gl.classic.geometry import Geometry, Vertices
from softgl.gl.entry import Implementation
from softgl.gl.submission import Draw, submit
from softgl.jit.stubs import MODES, Registers
from softgl.raster import layout

if TYPE_CHECKING:
    from softgl.gl.context import Context

_QUEUE_BYTES = 1 << 16
_INDEX_SIZE = 4
_NO_RUNS = array("q", [0] * MODES)


# Calls that give one setting, which no other of them touches, a value that their arguments fix.
# Each has that setting's name, and how many of its first arguments are part of the name.
_SETTINGS = {
    "glEnable": ("switch", 1),
    "glDisable": ("switch", 1),
    "glBindTexture": ("texture", 1),
    **dict.fromkeys(("glTexEnvi", "glTexEnvf"), ("environment", 2)),
    **{
        f"gl{name}": (name, 0)
        for name in (
            *("ShadeModel", "LineWidth", "PointSize", "CullFace", "FrontFace", "PolygonOffset"),
            *("BlendFunc", "DepthFunc", "DepthMask", "AlphaFunc", "MatrixMode", "LineStipple"),
        )
    },
}
_MOST_SITUATIONS = 4096

Call = tuple[Implementation, tuple[Any, ...]]


class _Situation:
    """The state that a batch began with, but for some `settings`."""

    __slots__ = ("after", "attributes", "runs", "runs_address", "settings", "templates")

    def __init__(self, settings: dict[Any, Call]) -> None:
        self.settings = settings
        self.templates: dict[Hashable, tuple[bytes, bytes]] = {}
        self.runs = _NO_RUNS[:]  # the addresses of those whose key is a mode
        self.runs_address = self.runs.buffer_info()[0]
        self.attributes: dict[Any, Any] = {}  # what glPushAttrib and glPopAttrib have found here
        self.after: dict[Call, _Situation] = {}


class Queue:
    """A template holds until the batch ends, the vertex storage moves or the pass runs."""

    def __init__(self, registers: Registers) -> None:
        self._registers = registers
        self._situations: dict[frozenset[Any], _Situation] = {}
        self._first = _Situation({})
        self._has_templates = self._has_pushed = False
        self._pushed: list[_Situation] = []  # one for each glPushAttrib of this batch
        self.enter(self._first)
        records, constants = np.empty((2, _QUEUE_BYTES), np.uint8)
        self._records, self._constants = records.data, constants.data
        registers.queue_memory = records
        registers.records, registers.constants = address_of(records), address_of(constants)
        record: Any = layout.Draw
        registers.queue_bytes, registers.record_bytes = _QUEUE_BYTES, ctypes.sizeof(record)
        registers.constants_at, registers.streams_at = (
            record.constants.offset,
            record.streams.offset,
        )
        self._kept: list[object] = []
        registers.kept, registers.kept_list = id(self._kept), self._kept
        registers.first_at, registers.count_at = record.first.offset, record.count.offset

    def enter(self, situation: _Situation) -> None:
        registers = self._registers
        self.situation = registers.situation = situation
        registers.templates, registers.run_templates = (
            id(situation.templates),
            situation.runs_address,
        )

    def following(self, call: Call) -> _Situation | None:
        """Where a call leads if it is not refused, or None if that is not known to be the same."""
        function, arguments = call
        setting = _SETTINGS.get(function.__name__)
        if setting is None or len(self._situations) == _MOST_SITUATIONS:
            return None
        try:
            found = self.situation.after.get(call)
        except TypeError:  # an array for a number
            return None
        if found is None:
            settings = self.situation.settings | {(setting[0], *arguments[: setting[1]]): call}
            found = self._situations.setdefault(frozenset(settings.values()), _Situation(settings))
            self.situation.after[call] = found
        return found

    def push(self, ctx: Context, mask: int) -> None:
        self._has_pushed = True
        attribute_stacks.push(ctx, False, mask, self.situation.attributes)
        self._pushed.append(self.situation)

    def pop(self) -> list[int] | None:
        """The switches set since the last glPushAttrib, or None if that may not be all."""
        if not self._pushed:
            return None
        before, switches = self._pushed.pop(), []
        if before is not self.situation:
            for name, call in self.situation.settings.items():
                if before.settings.get(name) != call:
                    if name[0] != "switch":
                        return None
                    switches.append(name[1])
        return switches

    def close(self, commands: device.CommandBuffer) -> None:
        """Hand over what is queued, and forget the templates."""
        first = self._first
        if self._has_pushed:
            self._has_pushed = False
            self._pushed.clear()
            first.attributes.clear()
        if self._situations:
            self.enter(first)
            for situation in first, *self._situations.values():
                situation.after.clear()  # or they would wait for the collector
            self._situations.clear()
        if self._has_templates:
            self._has_templates, first.runs[:] = False, _NO_RUNS
            first.templates.clear()
            if self._registers.record_end:
                self._drain(commands)

    def _drain(self, commands: device.CommandBuffer) -> None:
        registers = self._registers
        queued = self._records[: registers.record_end], self._constants[: registers.constant_end]
        registers.record_end = registers.constant_end = 0
        owners = self._kept.copy()
        self._kept.clear()
        commands.repeat(*queued, owners)

    def draw(
        self,
        ctx: Context,
        key: Geometry | int | None,
        vertices: Vertices,
        mode: int,
        first: int,
        count: int,
        indices: device.Storage | None,
        runs: device.Runs | None,
    ) -> None:
        """Record a draw, and keep it as the template for `key`: a geometry, or a run's mode."""
        commands, drawing = ctx.commands, ctx.drawing
        if self._registers.record_end:
            try:
                self._drain(commands)
            except BaseException:
                self.close(commands)
                raise
        if vertices.materials:
            plan, source = _prepare_materials(ctx, vertices, mode)
        else:
            plan = prepare(ctx, mode)
            if not vertices.inputs:  # they may be drawn once and dropped
                commands.retain(vertices.storage.size)
            source = vertices.inputs.get(plan.wanted) or plan.input(vertices)
        if self._has_templates and not commands.last_draw():
            self.close(commands)
        size = _INDEX_SIZE if indices else 0
        if drawing.unusual or vertices.materials:
            self.close(commands)
            submit(
                ctx, Draw(source, mode, plan.constants(), first, count, 1, indices, size, 0, runs)
            )
            return
        if drawing.bound is not source:
            drawing.bind(commands, source)
            ctx.dirty |= dirty.VERTICES
        try:
            commands.draw(mode, plan.constants(), first, count, 1, indices, size, 0, runs)
        finally:
            if not (recorded := commands.last_draw()):
                self.close(commands)
        if recorded and key is not None and plan.rows and plan.merges:
            situation, self._has_templates = self.situation, True
            template = situation.templates[key] = bytes(recorded + plan.user), plan.rows
            if key is mode:
                situation.runs[mode] = id(template)
            elif isinstance(key, Geometry):
                likeness = plan.wanted, mode
                situation.templates[likeness] = template
                key.last_record = bytes(recorded), likeness, source, indices, runs


def _prepare_materials(
    ctx: Context, vertices: Vertices, mode: int
) -> tuple[Plan, device.VertexInput]:
    """Fixed function reads them as attributes; a user's shader sees only the last values."""
    classic = ctx.classic
    classic.wanted_materials = vertices.materials
    ctx.dirty |= dirty.PROGRAM
    try:
        plan = prepare(ctx, mode)
    finally:
        classic.wanted_materials = ()
        ctx.dirty |= dirty.PROGRAM
    return plan, plan.input(vertices, bool(classic.vertex_materials))
