"""Texture objects, and the units that they are bound to."""

from __future__ import annotations

from functools import cache, lru_cache, partial
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_values, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidEnum, InvalidOperation, InvalidValue, bad_enum, enum_name
from softgl.gl.images import limits
from softgl.gl.images.parameters import SamplerParameters, TextureParameters
from softgl.gl.images.spares import Spares
from softgl.gl.images.storage import Attachable, Storage
from softgl.gl.names import Names, listed
from softgl.gl.state import Group, query, variable
from softgl.tuples import NamedTuple
from softgl.units.sampling import Target

if TYPE_CHECKING:
    from softgl import device
    from softgl.gl.buffer_objects import Buffer
    from softgl.gl.context import Context
    from softgl.gl.images.bindings import Binding
    from softgl.gl.images.formats import InternalFormat
    from softgl.gl.images.samplers import SamplerObject


class Shape(NamedTuple):
    """What sets one texture target apart from the others."""

    suffix: str  # of its enums, as in GL_TEXTURE_BINDING_2D
    device: Target
    largest: tuple[int, ...]  # a size for each that glTexImage takes
    shrinking: int  # how many of them halve from one level to the next; 0 without mipmaps

    @property
    def levels(self) -> int:
        return self.largest[0].bit_length() if self.shrinking else 1


_SIDE, _LAYERS = limits.TEXTURE_SIZE, limits.ARRAY_LAYERS
SHAPES: dict[int, Shape] = {
    getattr(gl, f"GL_TEXTURE_{shape.suffix}"): shape
    for shape in (
        Shape("1D", Target.TEXTURE_1D, (_SIDE,), 1),
        Shape("2D", Target.TEXTURE_2D, (_SIDE, _SIDE), 2),
        Shape("3D", Target.TEXTURE_3D, (limits.TEXTURE_3D_SIZE,) * 3, 3),
        Shape("CUBE_MAP", Target.CUBE, (_SIDE, _SIDE), 2),
        Shape("RECTANGLE", Target.RECTANGLE, (_SIDE, _SIDE), 0),
        Shape("1D_ARRAY", Target.ARRAY_1D, (_SIDE, _LAYERS), 1),
        Shape("2D_ARRAY", Target.ARRAY_2D, (_SIDE, _SIDE, _LAYERS), 2),
        Shape("BUFFER", Target.BUFFER, (limits.BUFFER_TEXELS,), 0),
        Shape("2D_MULTISAMPLE", Target.MULTISAMPLE, (_SIDE, _SIDE), 0),
        Shape("2D_MULTISAMPLE_ARRAY", Target.MULTISAMPLE_ARRAY, (_SIDE, _SIDE, _LAYERS), 0),
    )
}
MULTISAMPLE_TARGETS = (gl.GL_TEXTURE_2D_MULTISAMPLE, gl.GL_TEXTURE_2D_MULTISAMPLE_ARRAY)
CUBE_FACES = range(gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X, gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + 6)
PROXIES = {
    getattr(gl, f"GL_PROXY_TEXTURE_{shape.suffix}"): target
    for target, shape in SHAPES.items()
    if target != gl.GL_TEXTURE_BUFFER
}
_MOST_TABLES, _MOST_SHELVED = 4096, 8
_sampling_of = attrgetter("sampler", "parameters")
_SAMPLER = SamplerParameters()
_EDGE = gl.GL_CLAMP_TO_EDGE
_RECTANGLE_SAMPLER = SamplerParameters(gl.GL_LINEAR, gl.GL_LINEAR, _EDGE, _EDGE, _EDGE)
_PARAMETERS = {mode: TextureParameters(depth_mode=mode) for mode in (gl.GL_LUMINANCE, gl.GL_RED)}


class Texture(Attachable):
    """`faces` maps levels to their storage, once for each face of a cube or else just once.

    The faces of a level share one storage of six layers whenever they agree in size and format.
    """

    kind = "texture"
    immutable_levels = 0
    buffer: Buffer | None = None
    buffer_format: InternalFormat | None = None

    def __init__(self, target: int, depth_mode: int, name: int) -> None:
        Attachable.__init__(self, name)
        self.target = int(target)
        self.shape = SHAPES[target]
        self.faces: list[dict[int, Storage]] = [{}]
        if target == gl.GL_TEXTURE_CUBE_MAP:
            self.faces = [{} for _ in CUBE_FACES]
        self.sampler = _RECTANGLE_SAMPLER if target == gl.GL_TEXTURE_RECTANGLE else _SAMPLER
        self.parameters = _PARAMETERS[depth_mode]
        self.bindings: dict[Any, Binding] = {}  # by the sampling state of a unit
        self.shelved: dict[Any, dict[Any, Binding]] = {}  # those of the parameters that it has had
        self.table_keys: set[tuple[Any, ...]] = set()

    def storage_at(self, level: int, face: int) -> Storage | None:
        return self.faces[face].get(level)

    def changed(self, ctx: Context) -> None:
        if self.bindings or self.shelved:  # without one, no draw has worked anything out from it
            ctx.textures.tables.forget(self)
            ctx.drawing.situations.clear()  # now, since they keep its old images alive
            ctx.touch(dirty.TEXTURES)

    def set_sampling(
        self, ctx: Context, sampler: SamplerParameters, parameters: TextureParameters
    ) -> None:
        if len(self.shelved) == _MOST_SHELVED:
            self.changed(ctx)
        if self.bindings or self.shelved:
            self.shelved[self.sampler, self.parameters] = self.bindings
            ctx.touch(dirty.BINDINGS)
            bindings = self.shelved.pop((sampler, parameters), {})
            self.bindings, self.sampler, self.parameters = bindings, sampler, parameters
        else:
            self.sampler, self.parameters = sampler, parameters

    def define(self, ctx: Context, face: int, level: int, storage: Storage) -> None:
        levels = self.faces[face]
        if levels.get(level) is storage:
            return
        if self.bindings or self.shelved:
            if level == 0 and len(levels) == 1 and ctx.textures.spares.keep(ctx, self):
                ctx.dirty |= dirty.BINDINGS
            else:
                self.changed(ctx)
        self.faces[face][level] = storage
        if self.framebuffers:
            self.storage_changed(ctx)

    def level_size(self, base: Storage, steps: int) -> tuple[int, ...]:
        """The width, height and layers of the level that is `steps` below `base`."""
        return _level_size(self.shape.shrinking, base.size, 2 * base.border, steps)

    def level_range(self) -> range:
        """The levels that mipmapping uses. Empty if the base level has no image."""
        first, last = self.parameters.base_level, self.parameters.max_level
        if self.immutable_levels:
            first = min(first, self.immutable_levels - 1)
            last = min(max(first, last), self.immutable_levels - 1)
        base = self.faces[0].get(first)
        if base is None:
            return range(first, first)
        return _level_range(self.target, base.size, base.border, first, last)


@lru_cache(1024)
def _level_range(target: int, size: tuple[int, ...], border: int, first: int, last: int) -> range:
    shape = SHAPES[target]
    sides = [n - 2 * border for n in size[: shape.shrinking]]
    if not (all(size) and all(sides)):
        return range(first, first)
    steps = max(sides, default=1).bit_length() - 1
    return range(first, max(first, min(first + steps, last, shape.levels - 1)) + 1)


@lru_cache(1024)
def _level_size(shrinking: int, size: tuple[int, ...], frame: int, steps: int) -> tuple[int, ...]:
    return *(max(n - frame >> steps, 1) + frame for n in size[:shrinking]), *size[shrinking:]


class Tables:
    """Device texture tables, each kept until one of its textures changes or is deleted.

    A key is a program's sampling plan, followed by a `Binding` for each of its samplers. The
    table of a program with just one is kept by that binding.
    """

    def __init__(self) -> None:
        self.known: dict[tuple[Any, ...], device.TextureTable] = {}

    def add(self, key: tuple[Any, ...], table: device.TextureTable) -> None:
        if len(self.known) >= _MOST_TABLES:
            self._remove(next(iter(self.known)))
        self.known[key] = table
        for binding in key[1:]:
            binding.owner().table_keys.add(key)

    def _remove(self, key: tuple[Any, ...]) -> None:
        self.known.pop(key, None)
        for binding in key[1:]:
            if texture := binding.owner():
                texture.table_keys.discard(key)

    def forget(self, texture: Texture) -> None:
        texture.bindings.clear()
        texture.shelved.clear()
        while texture.table_keys:
            self._remove(texture.table_keys.pop())


class TextureState(Group, path="textures", attrib=gl.GL_TEXTURE_BIT, dirty=dirty.TEXTURES):
    active: int = variable(0)

    def __init__(self, share: TextureState | None) -> None:
        super().__init__()
        self.names: Names[Texture] = share.names if share else Names("texture", "glGenTextures")
        self.sampler_names: Names[SamplerObject] = (
            share.sampler_names if share else Names("sampler", "glGenSamplers")
        )
        self.tables: Tables = share.tables if share else Tables()
        self.spares = Spares()
        self.highest = 0  # of the units that have ever been active
        self.single_use: device.TextureTable | None = None
        self.defaults = {target: Texture(target, gl.GL_LUMINANCE, 0) for target in SHAPES}
        self.depth_mode = gl.GL_LUMINANCE  # of new textures
        self.proxies: dict[tuple[int, int], Storage] = {}  # by target and level
        self.bound = {
            target: [texture] * limits.TEXTURE_UNITS for target, texture in self.defaults.items()
        }
        self.samplers: list[SamplerObject | None] = [None] * limits.TEXTURE_UNITS
        self.lod_biases = [0.0] * limits.TEXTURE_UNITS

    def current(self, target: int) -> Texture:
        """The texture bound to this target of the active unit."""
        if target not in self.bound:
            raise bad_enum("texture target", target, SHAPES)
        return self.bound[target][self.active]

    def save(self, mask: int) -> dict[str, Any]:
        """GL_TEXTURE_BIT covers the bindings, and the parameters of the textures that are bound."""
        if not mask & gl.GL_TEXTURE_BIT:
            return {}
        bound = self._bound_so_far()
        textures = list(set().union(*bound))
        return {
            "active": self.active,
            "state": (bound, textures, list(map(_sampling_of, textures))),
        }

    def _bound_so_far(self) -> list[list[Texture]]:
        """By target. It takes in a unit that has never been active, for the default textures."""
        return list(map(itemgetter(slice(self.highest + 2)), self.bound.values()))

    def restore(self, ctx: Context, saved: dict[str, Any]) -> None:
        if not saved:
            return
        bound, textures, samplings = saved["state"]
        if saved["active"] != self.active:
            self.activate(ctx, saved["active"])
        if bound != self._bound_so_far():
            ctx.dirty |= dirty.BINDINGS
            for (target, units), old in zip(self.bound.items(), bound, strict=True):
                units[:] = old + [self.defaults[target]] * (len(units) - len(old))
            for texture in textures:
                if texture.deleted:
                    self.unbind(texture)
        if samplings != list(map(_sampling_of, textures)):
            for texture, sampling in zip(textures, samplings, strict=True):
                if sampling != _sampling_of(texture) and not texture.deleted:
                    texture.set_sampling(ctx, *sampling)

    def activate(self, ctx: Context, unit: int) -> None:
        self.active = unit
        if unit > self.highest:
            self.highest = unit
        if ctx.classic.transform.mode == gl.GL_TEXTURE:
            ctx.classic.transform.select(ctx, gl.GL_TEXTURE)

    def unbind(self, texture: Texture) -> None:
        units = self.bound[texture.target]
        while texture in units:
            units[units.index(texture)] = self.defaults[texture.target]


def _declare_binding(pname: int, target: int) -> None:
    query(pname, lambda ctx: ctx.textures.current(target).name)


query(gl.GL_ACTIVE_TEXTURE, lambda ctx: gl.GL_TEXTURE0 + ctx.textures.active)
for _target, _shape in SHAPES.items():
    _declare_binding(getattr(gl, f"GL_TEXTURE_BINDING_{_shape.suffix}"), _target)


@cache
def _unit(texture: int) -> int:
    unit = int(texture) - gl.GL_TEXTURE0
    if not 0 <= unit < limits.TEXTURE_UNITS:
        raise InvalidEnum(
            f"{enum_name(texture)} is not a texture unit; use GL_TEXTURE0 + n, with n from 0 to "
            f"{limits.TEXTURE_UNITS - 1}"
        )
    return unit


@entry_point
def glActiveTexture(ctx: Context, texture: int) -> None:
    unit = _unit(texture)
    if unit != ctx.textures.active:
        ctx.textures.activate(ctx, unit)


@entry_point
def glGenTextures(ctx: Context, n: int, textures: Array = None) -> Any:
    return ctx.textures.names.generate(n, textures)


@entry_point
def glBindTexture(ctx: Context, target: int, texture: int) -> None:
    state = ctx.textures
    units = state.bound.get(target)
    if units is None:
        raise bad_enum("texture target", target, SHAPES)
    chosen = state.names.objects.get(texture) if texture else state.defaults[target]
    if chosen is None:
        chosen = state.names.realize(texture, partial(Texture, target, state.depth_mode))
    elif chosen.target != target:
        raise InvalidOperation(
            f"{chosen} was first bound to {enum_name(chosen.target)}, and cannot become a "
            f"{enum_name(target)}"
        )
    if units[state.active] is not chosen:
        units[state.active] = chosen
        ctx.dirty |= dirty.BINDINGS


@entry_point
def glDeleteTextures(ctx: Context, n: Any, textures: Array = None) -> None:
    state = ctx.textures
    for texture in state.names.delete(n, textures):
        state.unbind(texture)
        ctx.framebuffers.detach(ctx, texture)
        if not state.spares.keep(ctx, texture):
            texture.changed(ctx)
            ctx.drawing.situations.clear()  # an heir may be in them before it has been drawn
        ctx.dirty |= dirty.BINDINGS


@entry_point
def glIsTexture(ctx: Context, texture: int) -> bool:
    return texture in ctx.textures.names.objects


@entry_point
def glAreTexturesResident(
    ctx: Context, n: Any, textures: Array = None, residences: Array = None
) -> Any:
    """Every texture is. As in PyOpenGL, the answer is an array unless one is passed to fill."""
    names = listed(n, textures)
    for name in names:
        ctx.textures.names.existing(name, InvalidValue)
    if residences is None:
        return np.ones(len(names), np.uint8)
    deliver(np.ones(len(names)), np.uint8, residences)
    return True


@entry_point
def glPrioritizeTextures(ctx: Context, n: int, textures: Array, priorities: Array) -> None:
    values = np.nan_to_num(as_values(priorities, np.float32, max(n, 0))).clip(0, 1).tolist()
    for name, priority in zip(listed(n, textures), values, strict=True):
        if texture := ctx.textures.names.objects.get(name):
            texture.parameters = texture.parameters._replace(priority=priority)
