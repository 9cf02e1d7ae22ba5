"""From GL's state to the device objects that a draw binds: worked out when the state changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from softgl import device
from softgl.device.inputs import NO_BLOCKS, NO_TEXTURES
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.caches import remember
from softgl.gl.choices import Choice, primitive_kind
from softgl.gl.images.bindings import appearances, texture_table
from softgl.gl.indices import IndexArena
from softgl.gl.settings import KnownSettings, Settings
from softgl.gl.uniform_blocks import uniform_blocks

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.linkage import Executable, Linkage
    from softgl.gl.vertex_input import Inputs

_KEPT = 4096  # of each kind of thing that is worked out

DIALS = dirty.VIEWPORT | dirty.SCISSOR | dirty.AMOUNTS
# What classic GL's situations tell apart. Any other change but of targets ends them all.
KEEPS_SITUATIONS = dirty.VERTICES | dirty.SETTINGS | dirty.BINDINGS | dirty.BATCHED | DIALS
_ENDS_SITUATIONS = (dirty.EVERYTHING | dirty.DEAD_PROGRAM) & ~KEEPS_SITUATIONS

_SETTINGS = dirty.PROGRAM | dirty.PIPELINE | dirty.SETTINGS | dirty.BATCHED
# A texture that is drawn to is read from a copy, so the targets count too.
_TEXTURES = dirty.TEXTURES | dirty.BINDINGS | dirty.BATCHED | dirty.TARGETS | dirty.PROGRAM
_PIPELINE = _SETTINGS | dirty.TARGETS | dirty.LINKAGE
_BEYOND_BLOCKS = _PIPELINE | _TEXTURES | dirty.OUTPUTS
_BLOCKS = dirty.BLOCKS | dirty.RANGES
_NEW_EXECUTABLE = dirty.LINKAGE | dirty.BINDINGS | dirty.RANGES
_SELDOM = dirty.TARGETS | dirty.BLOCKS | dirty.OUTPUTS | dirty.DEAD_PROGRAM


class Drawing:
    """What the next draw uses. `prepare` fills it in."""

    targets: device.Targets
    settings: Settings
    choice: Choice
    inputs: Inputs

    def __init__(self) -> None:
        self.executable = cast("Executable", None)
        self.modes: frozenset[int] = frozenset()  # those that `choice` holds for
        self.textures, self.blocks = NO_TEXTURES, NO_BLOCKS
        self.dials = device.Dials()
        self.counter: device.Storage | None = None
        self.diverted = False  # draws are discarded, captured or counted
        self.unusual = False  # for that reason or another, they must go through `submit`
        self.bound: device.VertexInput | None = None  # if the device has all of this bound
        self.plain: tuple[Any, ...] = ()  # a PLAIN, which holds while nothing is dirty

        self.client_indices = IndexArena()
        self.fixed_function: Linkage | None = None
        self.known_settings = KnownSettings()
        self.choices: dict[tuple[Any, ...], Choice] = {}
        self.known_blocks: dict[tuple[Any, ...], device.UniformBlocks] = {}
        self.known_inputs: dict[tuple[Any, ...], Inputs] = {}
        self.situations: dict[tuple[Any, ...], list[Any]] = {}  # see classic/templates.py
        self.is_validated = False  # the last of those to be chosen, as it was chosen

    def forget(self) -> None:
        for known in self.choices, self.known_blocks, self.situations:
            known.clear()
        for inputs in list(self.known_inputs.values()):
            inputs.drop()

    __del__ = forget  # inputs and their buffers refer to each other

    def bind(self, commands: device.CommandBuffer, vertices: device.VertexInput) -> None:
        if vertices is not self.bound:
            commands.bind(
                self.choice.pipeline, vertices, self.textures, self.blocks, self.counter, self.dials
            )
            self.bound = vertices


def prepare(ctx: Context, mode: int) -> Drawing:
    """Bring all but the vertex input up to date, or raise the error that GL gives the draw.

    It leaves dirty.VERTICES set if there was anything to do: the device needs a new `bind`.
    """
    drawing, changed = ctx.drawing, ctx.dirty
    if mode not in drawing.modes:
        primitive_kind(mode)
        changed = ctx.dirty = changed | dirty.SETTINGS
    elif changed <= dirty.VERTICES:
        return drawing
    drawing.bound = None
    if changed & _ENDS_SITUATIONS:
        if ctx.touched:
            changed = ctx.dirty = changed | ctx.touched
            ctx.touched = 0
        if drawing.situations and changed & _ENDS_SITUATIONS & ~dirty.TARGETS:
            drawing.situations.clear()
        if changed & _SELDOM:
            _find_surroundings(ctx, changed)
    if changed & DIALS:
        turn_dials(ctx, changed)
    if changed & _BEYOND_BLOCKS:
        if changed & _SETTINGS:
            drawing.settings = drawing.known_settings.find(ctx)
        if changed & _PIPELINE or (drawing.settings.units and changed & _TEXTURES):
            changed = _choose(ctx, drawing, mode, changed)
        if changed & _TEXTURES:
            executable = drawing.executable
            drawing.textures = texture_table(ctx, executable) if executable.samples else NO_TEXTURES
        drawing.unusual = drawing.diverted or drawing.textures is ctx.textures.single_use
    if changed & _BLOCKS:
        drawing.blocks = _blocks(ctx, drawing) if drawing.executable.block_bindings else NO_BLOCKS
    ctx.dirty = dirty.VERTICES | ctx.touched
    return drawing


def _choose(ctx: Context, drawing: Drawing, mode: int, changed: int) -> int:
    """Find the choice. Returns `changed`, with all that another program needs."""
    settings = drawing.settings
    key: tuple[Any, ...] = settings, ctx.linkage, mode, drawing.targets.kind
    if settings.units:
        key += appearances(ctx, settings.units)
    choice = drawing.choices.get(key) or remember(drawing.choices, key, Choice(ctx, mode), _KEPT)
    if choice.executable is not drawing.executable:
        changed = ctx.dirty = changed | _NEW_EXECUTABLE
    drawing.choice, drawing.executable, drawing.modes = choice, choice.executable, choice.modes
    return changed


def forget_programs(ctx: Context) -> None:
    """Empty the caches, which would keep a deleted program's code alive."""
    ctx.drawing.forget()
    ctx.classic.forget()
    ctx.dirty &= ~dirty.DEAD_PROGRAM


def _find_surroundings(ctx: Context, changed: int) -> None:
    drawing = ctx.drawing
    if changed & dirty.DEAD_PROGRAM:
        forget_programs(ctx)
    if changed & dirty.TARGETS:
        find_targets(ctx)
    if changed & dirty.BLOCKS:
        drawing.known_blocks.clear()
    if changed & dirty.OUTPUTS:
        drawing.counter = ctx.queries.sample_counter
        drawing.diverted = ctx.discards() or ctx.feedback.active or ctx.queries.counts_primitives


def turn_dials(ctx: Context, changed: int) -> None:
    dials = ctx.drawing.dials
    if changed & dirty.VIEWPORT:
        dials.set_viewport(ctx.viewport.box, ctx.viewport.depth_range, ctx.clipping.depth_clamp)
    if changed & dirty.SCISSOR:
        dials.set_scissor(ctx.scissor.box if ctx.scissor.enabled else None)
    if changed & dirty.AMOUNTS:
        size, width, polygon = ctx.point.size, ctx.line.width, ctx.polygon
        dials.set_amounts(
            (size, width, polygon.offset_factor, polygon.offset_units, ctx.color.constant)
        )
        ctx.classic.table.set_sizes(size, width)


def find_targets(ctx: Context) -> None:
    """Direct the device at the draw framebuffer. The pipeline and textures are yet to be found."""
    drawing = ctx.drawing
    drawing.bound, drawing.targets = None, ctx.framebuffers.draw_targets(ctx.color.srgb)
    ctx.commands.set_targets(drawing.targets)


def _blocks(ctx: Context, drawing: Drawing) -> device.UniformBlocks:
    bound, executable = ctx.buffers.ranges[gl.GL_UNIFORM_BUFFER], drawing.executable
    key: tuple[Any, ...] = (executable,)
    for binding in executable.block_bindings:
        buffer, offset, size = bound[binding]
        if buffer and buffer.mapped:
            buffer.check_unmapped()
        key += buffer, offset, size
    known = drawing.known_blocks
    return known.get(key) or remember(known, key, uniform_blocks(ctx, executable), _KEPT)
