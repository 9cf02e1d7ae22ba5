"""Draws that the stubs record by themselves, as copies of one that Python has recorded.

Programs draw lists and blocks again and again, with only matrices, colours and materials changed
between. Those are all in the table, so the rest of a draw's record holds. It has two parts: a
template has the state, and each store of vertices has a record of its own.

Programs also go back and forth between textures, switches and kinds of target. So each
combination of those is a situation that keeps its templates, one for each mode, until anything
else changes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import ref

from softgl import device
from softgl.device.memory import writable_address
from softgl.gl import dirty
from softgl.gl.caches import remember
from softgl.gl.classic.drawing import Plan, prepare
from softgl.gl.classic.geometry import Vertices
from softgl.gl.images.bindings import binding_of
from softgl.gl.submission import submit
from softgl.gl.validation import DIALS, KEEPS_SITUATIONS, find_targets, turn_dials
from softgl.jit.stubs.records import MODES, Registers
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.images.textures import Texture

_INDEX_SIZE = 4
_MOST_SITUATIONS = 4096
_NO_TEMPLATES: list[Any] = [None] * MODES
_NO_VERTICES = device.VertexInput()


class _Record(NamedTuple):
    """A draw of some vertices, and what keeps its addresses good."""

    draw: bytes
    owners: tuple[object, ...]


def attach(registers: Registers) -> None:
    registers.templates = registers.no_templates = id(_NO_TEMPLATES)
    registers.resume = id(_situation)


def find(ctx: Context, registers: Registers, mode: int) -> bool:
    """Whether the stubs have a template for the mode. It raises the error that GL gives a draw."""
    if registers.templates == registers.no_templates:
        registers.templates = id(_situation(ctx, mode))
    situation = registers.situation
    if 0 <= mode < MODES and situation[mode]:
        return True
    drawing, commands = ctx.drawing, ctx.commands
    if drawing.is_validated and ctx.dirty == dirty.BATCHED:
        ctx.dirty = dirty.VERTICES | ctx.touched
    plan = prepare(ctx, mode)
    is_special = drawing.unusual or drawing.blocks.inlined or commands.is_observed
    if is_special or not (plan.rows and plan.merges):
        return False
    drawing.bind(commands, _NO_VERTICES)
    ctx.dirty |= dirty.VERTICES
    registers.command_memory, registers.memory = commands.memory, id(commands.memory)
    registers.dial_memory = drawing.dials.packed
    registers.dials = writable_address(drawing.dials.packed)
    situation[mode] = *commands.bound, commands.binding, plan.user, plan.rows, plan.wanted
    return True


def _situation(ctx: Context, mode: int) -> list[Any]:
    """Under fixed function it is found with no validation: a template shows that there was some."""
    changed, drawing, registers = ctx.dirty, ctx.drawing, ctx.classic.immediate.registers
    if changed & DIALS:
        turn_dials(ctx, changed)
        drawing.bound = None
        changed = ctx.dirty = changed & ~DIALS or dirty.VERTICES
    if changed != dirty.BATCHED:
        drawing.is_validated = False
        if others := changed & ~KEEPS_SITUATIONS:
            if others == dirty.TEXTURES:
                drawing.situations.clear()
            elif others != dirty.TARGETS or mode not in drawing.modes:
                prepare(ctx, mode)
                drawing.is_validated = True
            else:
                find_targets(ctx)
        settings = drawing.known_settings.find(ctx)
        key: tuple[Any, ...] = settings, drawing.targets.kind
        if ctx.linkage or settings.has_assembly:
            prepare(ctx, mode)
            key += (drawing.textures.address,)
        else:
            for unit, target in settings.units:
                texture = ctx.textures.bound[target][unit]
                key += (texture.bindings.get(None) or binding_of(ctx, unit, target),)
                if texture.framebuffers and ref(ctx.framebuffers.draw) in texture.framebuffers:
                    key += _attached(ctx, texture)
        known = drawing.situations
        registers.situation = known.get(key) or remember(
            known, key, _NO_TEMPLATES[:], _MOST_SITUATIONS
        )
        ctx.dirty = dirty.BATCHED | ctx.touched
    return registers.situation  # type: ignore[no-any-return]


def _attached(ctx: Context, texture: Texture) -> tuple[Any, ...]:
    """Where it is drawn to, if it is. There it is read from a copy, which no template can do."""
    framebuffer = ctx.framebuffers.draw
    return tuple(
        (point, each.level, framebuffer.draw_buffers)
        for point, each in framebuffer.attachments.items()
        if each.owner is texture
    )


def draw(
    ctx: Context,
    records: dict[tuple[int, ...], Any] | None,
    vertices: Vertices,
    mode: int,
    first: int,
    count: int,
    indices: device.Storage | None,
    runs: device.Runs | None,
) -> None:
    """Record a draw in Python, and add it to `records` for the stubs."""
    commands, drawing = ctx.commands, ctx.drawing
    if vertices.materials:
        plan, source = _prepare_materials(ctx, vertices, mode)
    else:
        plan = prepare(ctx, mode)
        if not vertices.inputs:  # they may be drawn once and dropped
            commands.retain(vertices.storage.size)
        source = vertices.inputs.get(plan.wanted) or plan.input(vertices)
    size = _INDEX_SIZE if indices else 0
    if drawing.unusual or vertices.materials:
        submit(ctx, source, mode, plan.constants(), first, count, 1, indices, size, 0, runs)
        return
    drawing.bind(commands, source)
    ctx.dirty |= dirty.VERTICES
    record = commands.draw(mode, plan.constants(), first, count, 1, indices, size, 0, runs)
    if records is not None and plan.wanted not in records:
        remember(records, plan.wanted, _Record(record, (source, indices, runs)), 16)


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
    return plan, plan.input(vertices, bool(ctx.drawing.choice.vertex_materials))
