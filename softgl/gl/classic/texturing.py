"""Fixed-function texturing: enabled targets, environments and generated coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import table
from softgl.gl.classic.calls import answer, as_enum, parameter, spelt
from softgl.gl.classic.fragment_shader import FUNCTIONS, MODES, OPERANDS, Environment, Layer
from softgl.gl.classic.table import UNITS, KeepsRows
from softgl.gl.entry import Implementation, current
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, check_enum, enum_name
from softgl.gl.images import bindings
from softgl.gl.state import Group, capability, constants, variable
from softgl.gl.stubbed import stubbed
from softgl.units import matrices

if TYPE_CHECKING:
    from softgl.gl.context import Context

T = TypeVar("T")

# Where a unit has several enabled, the later wins.
_TARGETS = (
    *(gl.GL_TEXTURE_1D, gl.GL_TEXTURE_2D, gl.GL_TEXTURE_RECTANGLE),
    *(gl.GL_TEXTURE_3D, gl.GL_TEXTURE_CUBE_MAP),
)
_AXES = gl.GL_S, gl.GL_T, gl.GL_R, gl.GL_Q
_BITS = 8  # for each unit, in a mask of what is enabled
_SAVED_WITH_ENABLES = gl.GL_TEXTURE_BIT | gl.GL_ENABLE_BIT


class Texturing(
    KeepsRows, Group, path="classic.texturing", attrib=gl.GL_TEXTURE_BIT, dirty=dirty.PROGRAM
):
    enabled: int = variable(0, attrib=_SAVED_WITH_ENABLES)
    generated: int = variable(0, attrib=_SAVED_WITH_ENABLES)
    environments: tuple[Environment, ...] = variable((Environment(),) * UNITS)
    generators: tuple[tuple[int, ...], ...] = variable(((gl.GL_EYE_LINEAR,) * 4,) * UNITS)
    coord_replace: int = variable(0, attrib=gl.GL_POINT_BIT)  # a bit for each unit
    kept_rows = (
        *table.ENVIRONMENT_COLOR,
        *(row for axis in (*table.EYE_PLANE, *table.OBJECT_PLANE) for row in axis),
    )

    def units(self) -> list[tuple[int, int]]:
        """Each unit that is enabled, with the target that takes precedence there."""
        masks = (self.enabled >> _BITS * unit & (1 << _BITS) - 1 for unit in range(UNITS))
        return [(unit, _TARGETS[mask.bit_length() - 1]) for unit, mask in enumerate(masks) if mask]

    def layers(self, ctx: Context) -> tuple[Layer, ...]:
        """A unit whose texture is incomplete is as good as disabled."""
        return tuple(
            Layer(unit, target, base, bindings.compares(ctx, unit, target), self.environments[unit])
            for unit, target in self.units()
            if (base := bindings.base_format(ctx, unit, target))
        )

    def coordinates(self, unit: int) -> tuple[int, ...]:
        """How each of a unit's four coordinates is generated, or 0 where it is not."""
        bits = self.generated >> _BITS * unit
        return tuple([mode * (bits >> n & 1) for n, mode in enumerate(self.generators[unit])])


def active_unit(ctx: Context) -> int:
    unit = ctx.textures.active
    if unit >= UNITS:
        raise InvalidOperation(
            f"GL_TEXTURE{unit} is active, but only units 0 to {UNITS - 1} have classic state"
        )
    return unit


def _replaced(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return *items[:index], item, *items[index + 1 :]


def _declare(cap: int, mask: str, bit: int) -> None:
    def is_on(ctx: Context) -> bool:
        return bool(getattr(ctx.classic.texturing, mask) >> _BITS * ctx.textures.active + bit & 1)

    def turn(ctx: Context, on: bool) -> None:
        # Programs disable every unit there is, whether or not it can have been enabled.
        if on != is_on(ctx):
            texturing, flipped = ctx.classic.texturing, 1 << _BITS * active_unit(ctx) + bit
            texturing.change(ctx, mask, getattr(texturing, mask) ^ flipped)

    capability(cap, is_on, turn)


for _bit, _target in enumerate(_TARGETS):
    _declare(_target, "enabled", _bit)
for _bit in range(len(_AXES)):
    _declare(gl.GL_TEXTURE_GEN_S + _bit, "generated", _bit)
constants({gl.GL_MAX_TEXTURE_UNITS: UNITS, gl.GL_MAX_TEXTURE_COORDS: UNITS})


_SOURCES = (
    *(gl.GL_TEXTURE, gl.GL_CONSTANT, gl.GL_PRIMARY_COLOR, gl.GL_PREVIOUS),
    *range(gl.GL_TEXTURE0, gl.GL_TEXTURE0 + UNITS),
)
_ALPHA_FUNCTIONS = [each for each in FUNCTIONS if each not in (gl.GL_DOT3_RGB, gl.GL_DOT3_RGBA)]
_ALPHA_OPERANDS = gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA
_SCALES = 1.0, 2.0, 4.0
# Where each parameter is in an Environment (a path of fields and indices), and what it may be.
_SETTINGS: dict[int, tuple[tuple[int, ...], Any]] = {
    gl.GL_TEXTURE_ENV_MODE: ((0,), (*MODES, gl.GL_COMBINE)),
    gl.GL_COMBINE_RGB: ((1, 0), FUNCTIONS),
    gl.GL_COMBINE_ALPHA: ((2, 0), _ALPHA_FUNCTIONS),
    **{gl.GL_SRC0_RGB + n: ((1, 1, n), _SOURCES) for n in range(3)},
    **{gl.GL_SRC0_ALPHA + n: ((2, 1, n), _SOURCES) for n in range(3)},
    **{gl.GL_OPERAND0_RGB + n: ((1, 2, n), OPERANDS) for n in range(3)},
    **{gl.GL_OPERAND0_ALPHA + n: ((2, 2, n), _ALPHA_OPERANDS) for n in range(3)},
    gl.GL_RGB_SCALE: ((1, 3), _SCALES),
    gl.GL_ALPHA_SCALE: ((2, 3), _SCALES),
}
_PARAMETERS = {
    gl.GL_TEXTURE_ENV: (gl.GL_TEXTURE_ENV_COLOR, *_SETTINGS),
    gl.GL_TEXTURE_FILTER_CONTROL: (gl.GL_TEXTURE_LOD_BIAS,),
    gl.GL_POINT_SPRITE: (gl.GL_COORD_REPLACE,),
}


def _check_environment(target: int, pname: int) -> None:
    if pname not in _PARAMETERS[check_enum("texture environment", target, _PARAMETERS)]:
        raise bad_enum(f"parameter of {enum_name(target)}", pname, _PARAMETERS[target])


def _with(whole: Any, path: tuple[int, ...], value: float) -> Any:
    """A copy of nested tuples, with `value` at the end of `path`."""
    if not path:
        return value
    parts = _replaced(whole, path[0], _with(whole[path[0]], path[1:], value))
    return whole._make(parts) if hasattr(whole, "_make") else parts


@lru_cache(1024)
def _with_setting(environment: Environment, pname: int, value: float) -> Environment:
    path, choices = _SETTINGS[pname]
    if choices is not _SCALES:
        value = check_enum(f"value for {enum_name(pname)}", as_enum(value), choices)
    elif value in _SCALES:
        value = float(value)
    else:
        raise InvalidValue(f"{enum_name(pname)} is {value}, and must be 1, 2 or 4")
    changed: Environment = _with(environment, path, value)
    return changed


def _set_environment(ctx: Context, pname: int, value: float) -> None:
    texturing, unit = ctx.classic.texturing, active_unit(ctx)
    changed = _with_setting(texturing.environments[unit], pname, value)
    if changed != texturing.environments[unit]:
        texturing.change(ctx, "environments", _replaced(texturing.environments, unit, changed))


@spelt("glTexEnv", "f i fv iv")
def _environment_setter(suffix: str) -> Implementation:
    def call(ctx: Context, target: int, pname: int, params: Array) -> None:
        if target == gl.GL_TEXTURE_ENV and pname in _SETTINGS:
            _set_environment(ctx, pname, *parameter(suffix, pname, params))
            return
        _check_environment(target, pname)
        texturing = ctx.classic.texturing
        if pname == gl.GL_TEXTURE_ENV_COLOR:
            color = parameter(suffix, pname, params, 4, color=True)
            texturing.table.set(table.ENVIRONMENT_COLOR[active_unit(ctx)], color)
            return
        (value,) = parameter(suffix, pname, params)
        if pname == gl.GL_TEXTURE_LOD_BIAS:
            ctx.textures.lod_biases[ctx.textures.active] = float(value)
            ctx.dirty |= dirty.TEXTURES
        elif value in (0, 1):
            bit = 1 << active_unit(ctx)
            others = texturing.coord_replace & ~bit
            texturing.change(ctx, "coord_replace", others | bit * int(value))
        else:
            raise InvalidValue(f"GL_COORD_REPLACE is {value}, and must be GL_TRUE or GL_FALSE")

    return call


@spelt("glGetTexEnv", "fv iv")
def _environment_getter(suffix: str) -> Implementation:
    def call(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
        _check_environment(target, pname)
        texturing = ctx.classic.texturing
        if pname == gl.GL_TEXTURE_LOD_BIAS:
            return answer(suffix, [ctx.textures.lod_biases[ctx.textures.active]], params)
        unit = active_unit(ctx)
        if pname == gl.GL_TEXTURE_ENV_COLOR:
            return answer(suffix, texturing.table.get(table.ENVIRONMENT_COLOR[unit]), params, True)
        if pname == gl.GL_COORD_REPLACE:
            return answer(suffix, [texturing.coord_replace >> unit & 1], params)
        value: Any = texturing.environments[unit]
        for index in _SETTINGS[pname][0]:
            value = value[index]
        return answer(suffix, [value], params)

    return call


_PLANES = {gl.GL_EYE_PLANE: table.EYE_PLANE, gl.GL_OBJECT_PLANE: table.OBJECT_PLANE}
# How many of s, t, r and q each mode can generate.
_GENERATORS = {
    gl.GL_OBJECT_LINEAR: 4,
    gl.GL_EYE_LINEAR: 4,
    gl.GL_SPHERE_MAP: 2,
    gl.GL_REFLECTION_MAP: 3,
    gl.GL_NORMAL_MAP: 3,
}


def _generator_axis(coord: int, pname: int) -> int:
    check_enum("parameter", pname, (gl.GL_TEXTURE_GEN_MODE, *_PLANES))
    return _AXES.index(check_enum("texture coordinate", coord, _AXES))


def _set_eye_plane(row: int, plane: Sequence[float]) -> None:
    rows = current.context.classic.table
    rows.set(row, matrices.transform_plane(rows.matrix(table.MODELVIEW), plane))


set_eye_plane = stubbed("plane", _set_eye_plane, least=4, most=4, takes_array=True)
"""For part of a call, which has checked the row."""


@spelt("glTexGen", "f i d fv iv dv")
def _generator_setter(suffix: str) -> Implementation:
    def call(ctx: Context, coord: int, pname: int, params: Array) -> None:
        axis, unit = _generator_axis(coord, pname), active_unit(ctx)
        texturing = ctx.classic.texturing
        if pname == gl.GL_TEXTURE_GEN_MODE:
            allowed = [mode for mode, axes in _GENERATORS.items() if axis < axes]
            mode = as_enum(parameter(suffix, pname, params)[0])
            check_enum(f"mode for {enum_name(coord)}", mode, allowed)
            texturing.change(ctx, "generators", _with(texturing.generators, (unit, axis), mode))
            return
        plane = parameter(suffix, pname, params, 4)
        if pname == gl.GL_EYE_PLANE:
            set_eye_plane(_PLANES[pname][axis][unit], plane)
        else:
            texturing.table.set(_PLANES[pname][axis][unit], plane)

    return call


@spelt("glGetTexGen", "fv iv dv")
def _generator_getter(suffix: str) -> Implementation:
    def call(ctx: Context, coord: int, pname: int, params: Array = None) -> Any:
        axis, unit = _generator_axis(coord, pname), active_unit(ctx)
        texturing = ctx.classic.texturing
        if pname == gl.GL_TEXTURE_GEN_MODE:
            return answer(suffix, [texturing.generators[unit][axis]], params)
        return answer(suffix, texturing.table.get(_PLANES[pname][axis][unit]), params)

    return call
