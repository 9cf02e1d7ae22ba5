"""The textures that a draw reads, worked out once and then found again cheaply."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from softgl import device
from softgl.device import textures as device_textures
from softgl.device.upload import fill_new
from softgl.gl import enums as gl
from softgl.gl.caches import remember
from softgl.gl.errors import InvalidOperation, enum_name
from softgl.gl.images import sampled
from softgl.gl.images.client_pixels import Plane, widened
from softgl.gl.images.formats import COLOR, DEPTH, InternalFormat, internal_formats
from softgl.gl.images.sampled import Incomplete
from softgl.gl.images.textures import Texture
from softgl.lang import types
from softgl.tuples import NamedTuple
from softgl.units import formats
from softgl.units.formats import Format, Kind
from softgl.units.sampling import Compare, Filter, Sampler, Target
from softgl.units.texture import Texture as DeviceTexture

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.linkage import Executable
    from softgl.lang.link import results

_TARGETS = {
    "1D": gl.GL_TEXTURE_1D,
    "2D": gl.GL_TEXTURE_2D,
    "3D": gl.GL_TEXTURE_3D,
    "Cube": gl.GL_TEXTURE_CUBE_MAP,
    "2DRect": gl.GL_TEXTURE_RECTANGLE,
    "1DArray": gl.GL_TEXTURE_1D_ARRAY,
    "2DArray": gl.GL_TEXTURE_2D_ARRAY,
    "Buffer": gl.GL_TEXTURE_BUFFER,
    "2DMS": gl.GL_TEXTURE_2D_MULTISAMPLE,
    "2DMSArray": gl.GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
}
_PECULIAR = {gl.GL_TEXTURE_CUBE_MAP, gl.GL_TEXTURE_BUFFER}
_FIXED_FUNCTION, _PIXELS = "sgl_Texture", "sgl_Pixels"
_NEAREST = Sampler(Filter.NEAREST, Filter.NEAREST)


class Binding:
    """A texture with the sampling state of a unit. `problem` says why it is incomplete."""

    __slots__ = (
        "appearance",
        "buffer",
        "format",
        "owner",
        "problem",
        "sampler",
        "tables",
        "texture",
    )

    def __init__(self, ctx: Context, owner: Texture, unit: int, scalar: bool) -> None:
        self.owner, self.problem = weakref.ref(owner), ""  # the owner keeps its bindings
        self.tables: dict[_Plan, device.TextureTable] = {}  # of programs that sample nothing else
        self.buffer = owner.buffer.lend() if owner.buffer else None
        self.format: InternalFormat | None = None
        self.sampler = _NEAREST
        self.appearance: tuple[int, bool] | None = None  # `base_format`, and `compares`
        self.texture: DeviceTexture | None = None
        state, own = ctx.textures, owner.parameters
        parameters = (state.samplers[unit] or owner).sampler
        try:
            if owner.target == gl.GL_TEXTURE_BUFFER:
                internal, image = sampled.buffer_image(owner)
                images, framed = [image], False
            else:
                used = sampled.used_levels(owner, parameters)
                internal, framed = used[0].format, used[0].border > 0
                aspect = DEPTH if DEPTH in internal.parts else COLOR
                images = [level.images[aspect] for level in used]
        except Incomplete as reason:
            self.problem = str(reason)
            return
        bias, seamless = state.lod_biases[unit], ctx.rasterizer.seamless_cube_maps
        sampler = sampled.device_sampler(internal.enum, own, parameters, bias, seamless, framed)
        if scalar and sampler.swizzle == "000r":
            sampler = sampler._replace(swizzle="rrrr")
        self.format, self.sampler = internal, sampler
        self.texture = DeviceTexture(owner.shape.device, images, sampler)
        base = own.depth_mode if DEPTH in internal.parts else internal.base
        self.appearance = base, sampler.compare is not None


def binding_of(ctx: Context, unit: int, target: int, scalar: bool = False) -> Binding:
    """From GLSL 1.30 on a shadow look-up is `scalar`, and no depth mode may make that zero."""
    state = ctx.textures
    texture, key = state.bound[target][unit], None
    if state.samplers[unit] or state.lod_biases[unit] or scalar or target in _PECULIAR:
        key = _peculiarities(ctx, texture, unit, scalar)
    found = texture.bindings.get(key)
    if found is None:
        if len(texture.bindings) >= 16:
            state.tables.forget(texture)
        found = (key is None and _inherit(texture)) or Binding(ctx, texture, unit, scalar)
        texture.bindings[key] = found
    return found


def _peculiarities(ctx: Context, texture: Texture, unit: int, scalar: bool) -> Hashable:
    state = ctx.textures
    if texture.buffer:
        if texture.buffer.peek() not in texture.bindings:  # it has been renamed
            state.tables.forget(texture)
        return texture.buffer.peek()
    override, seamless = state.samplers[unit], ctx.rasterizer.seamless_cube_maps
    return override and override.sampler, state.lod_biases[unit], seamless, scalar


def _inherit(texture: Texture) -> Binding | None:
    """Take that of the texture whose storage this one has, if the two are alike."""
    levels = texture.faces[0]
    storage = levels.get(0)
    if not (storage and storage.handed_down):
        return None
    state, binding, mipmaps = storage.handed_down
    storage.handed_down = None
    is_alike = state == (texture.sampler, texture.parameters) and storage.format is binding.format
    if not is_alike or levels != {0: storage, **mipmaps}:
        return None
    binding.owner = weakref.ref(texture)
    return binding


def _incomplete(binding: Binding, unit: int, consequence: str) -> tuple[str, Hashable]:
    """The message, and what it shares with those that need not be given after it."""
    texture = binding.owner()
    assert texture
    place = f"{enum_name(texture.target)} of texture unit {unit}"
    if not texture.name and not any(texture.faces):
        return f"no texture is bound to {place}, so {consequence}", None
    text = f"{texture}, on {place}, is incomplete, so {consequence}: {binding.problem}"
    return text, ("incomplete", binding.problem)


def base_format(ctx: Context, unit: int, target: int) -> int | None:
    """The base format that a texture environment sees, or None if the texture is incomplete."""
    binding = binding_of(ctx, unit, target)
    if binding.appearance is None:
        ctx.warn_once(*_incomplete(binding, unit, "that unit is skipped"))
        return None
    return binding.appearance[0]


def compares(ctx: Context, unit: int, target: int) -> bool:
    return binding_of(ctx, unit, target).sampler.compare is not None


def appearances(ctx: Context, units: list[tuple[int, int]]) -> tuple[Hashable, ...]:
    """All that fixed function's shaders depend on of the textures on these units and targets."""
    found: tuple[Hashable, ...] = ()
    for unit, target in units:
        binding = binding_of(ctx, unit, target)
        found += (binding.appearance or binding.problem,)
    return found


def temporary(ctx: Context, plane: Plane) -> DeviceTexture:
    """A rectangle texture that holds the first slice of these pixels, for drawing them."""
    texels, given = plane
    image = device.Image(_stored_for_drawing(given), texels.shape[2], texels.shape[1])
    fill_new(image, texels[:1], given)
    ctx.commands.retain(image.plane_bytes)
    return DeviceTexture(Target.RECTANGLE, [image], _NEAREST)


def has_plain_bytes(given: Format) -> bool:
    return given.kind is Kind.UNORM and set(given.bits) <= {0, 8}


@cache
def _stored_for_drawing(given: Format) -> Format:
    if has_plain_bytes(given):
        return formats.RGBA8
    return given if given == formats.DEPTH else widened(given)


class _Slot(NamedTuple):
    number: int
    unit: int | None  # None where a uniform chooses it
    target: int
    reads: types.Sampling
    sampler: results.Sampler
    scalar: bool


class _Plan:
    """The sampler slots of a program. Programs that sample alike share one, and so their tables."""

    def __init__(self, samplers: tuple[results.Sampler, ...], _lookups: object) -> None:
        self.slots: list[_Slot] = []
        self.pixels_slot: int | None = None
        for sampler in samplers:
            reads = types.BY_NAME[sampler.type].sampling
            assert reads
            number = sampler.name.removeprefix(_FIXED_FUNCTION)
            if sampler.name == _PIXELS:
                self.pixels_slot = sampler.slot
            else:
                unit = int(number) if number.isdigit() else None
                target = _TARGETS[reads.shape + "Array" * reads.arrayed]
                self.slots.append(
                    _Slot(
                        sampler.slot, unit, target, reads, sampler, reads.shadow and sampler.scalar
                    )
                )
        self.reads = [(slot.number, slot.unit, slot.target, slot.scalar) for slot in self.slots]
        self.single = self.reads[0] if len(self.slots) == 1 and self.pixels_slot is None else None


_shared_plan = lru_cache(256)(_Plan)


def _plan(executable: Executable) -> _Plan:
    stages = executable.vertex, executable.geometry, executable.fragment
    lookups = tuple(stage.usage.lookups if stage else () for stage in stages)
    fragment = executable.fragment
    code = fragment.digest if fragment.usage.often_read else None  # then its table leads to it
    plan = executable.sampling = _shared_plan(tuple(executable.linked.samplers), (lookups, code))
    return plan


def incomplete_textures(ctx: Context, executable: Executable) -> Iterator[str]:
    """What is wrong with each texture that the program samples and cannot use."""
    for slot in (executable.sampling or _plan(executable)).slots:
        unit = executable.units[slot.number] if slot.unit is None else slot.unit
        binding = binding_of(ctx, unit, slot.target, slot.scalar)
        if binding.texture is None:
            yield _incomplete(binding, unit, f"{slot.sampler.name} reads as opaque black")[0]


def _device_texture(ctx: Context, slot: _Slot, unit: int, binding: Binding) -> DeviceTexture:
    if binding.texture is None or binding.format is None:
        ctx.warn_once(*_incomplete(binding, unit, f"{slot.sampler.name} reads as opaque black"))
        return sampled.opaque_black(slot.target, slot.reads.base != "float")
    if misuse := _misuse(slot.sampler.type, binding.format.enum, binding.sampler.compare):
        ctx.warn_once(f"{slot.sampler.type} {slot.sampler.name} {misuse}")
    return binding.texture


@cache
def _misuse(sampler_type: str, enum: int, compare: Compare | None) -> str | None:
    reads = types.BY_NAME[sampler_type].sampling
    assert reads
    kinds = {gl.GL_INT: ("i", "int"), gl.GL_UNSIGNED_INT: ("u", "uint")}
    prefix, base = kinds.get(internal_formats()[enum].aspect_type(COLOR), ("", "float"))
    if base != reads.base:
        return f"reads a {enum_name(enum)} texture, which needs a {prefix}sampler"
    if reads.shadow != (compare is not None):
        return (
            f"reads a texture that {'does not compare' if reads.shadow else 'compares'}: Shadow "
            "samplers, and only they, go with depth textures whose GL_TEXTURE_COMPARE_MODE is "
            "GL_COMPARE_REF_TO_TEXTURE"
        )
    return None


def _snapshot(ctx: Context, binding: Binding, drawn: frozenset[device.Image]) -> DeviceTexture:
    """Threads would race on a texture that is being drawn to, so the draw reads a copy."""
    ctx.warn_once(
        "a draw samples a texture that is attached to its framebuffer, which GL leaves undefined; "
        "softgl reads the texture as it was before the draw, at the cost of a copy each time"
    )
    assert binding.texture
    ctx.commands.flush()
    images: list[Any] = list(binding.texture.levels)
    copies = [image.copy() if image in drawn else image for image in images]
    return DeviceTexture(binding.texture.state.target, copies, binding.sampler)


def _make_table(
    ctx: Context,
    executable: Executable,
    plan: _Plan,
    bindings: tuple[Binding, ...],
    drawn: frozenset[device.Image] = frozenset(),
) -> device.TextureTable:
    textures = {} if plan.pixels_slot is None else {plan.pixels_slot: ctx.classic.pixels}
    buffers: list[Any] = []  # one is renamed if it is written while recorded draws hold its storage
    for number, slot in enumerate(plan.slots):
        binding = bindings[number]
        if binding.buffer:
            buffers.append(binding.buffer)
        unit = executable.units[slot.number] if slot.unit is None else slot.unit
        texture = _device_texture(ctx, slot, unit, binding)
        textures[slot.number] = (
            texture if drawn.isdisjoint(texture.levels) else _snapshot(ctx, binding, drawn)
        )
    table = device_textures.texture_table(
        executable.vertex, executable.fragment, textures, executable.geometry
    )
    return table._replace(images=table.images.union(buffers)) if buffers else table


def texture_table(ctx: Context, executable: Executable) -> device.TextureTable:
    """A table with a snapshot in it becomes `ctx.textures.single_use`: it serves one draw."""
    plan = executable.sampling or _plan(executable)
    if plan.single:
        number, unit, target, scalar = plan.single
        binding = binding_of(
            ctx, executable.units[number] if unit is None else unit, target, scalar
        )
        table = binding.tables.get(plan) or remember(
            binding.tables, plan, _make_table(ctx, executable, plan, (binding,)), 16
        )
    else:
        table = _table_of_several(ctx, executable, plan)
    drawn = ctx.commands.targets.images
    if not drawn.isdisjoint(table.images):
        bindings = _bindings(ctx, executable, plan)
        table = ctx.textures.single_use = _make_table(ctx, executable, plan, bindings, drawn)
    return table


def _bindings(ctx: Context, executable: Executable, plan: _Plan) -> tuple[Binding, ...]:
    found: tuple[Binding, ...] = ()
    units = executable.units
    for number, unit, target, scalar in plan.reads:
        found += (binding_of(ctx, units[number] if unit is None else unit, target, scalar),)
    return found


def _table_of_several(ctx: Context, executable: Executable, plan: _Plan) -> device.TextureTable:
    linkage, tables = ctx.linkage, ctx.textures.tables
    if linkage and linkage.mixes_samplers and (clash := linkage.sampler_clash()):
        raise InvalidOperation(clash)
    bindings = _bindings(ctx, executable, plan)
    table = tables.known.get(key := (plan, *bindings))
    if table is None:
        table = _make_table(ctx, executable, plan, bindings)
        if plan.pixels_slot is None:
            tables.add(key, table)
    return table
