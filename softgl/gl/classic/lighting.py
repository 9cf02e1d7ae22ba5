"""Lights, materials and the shading model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import table
from softgl.gl.classic.calls import (
    answer,
    as_enum,
    check_range,
    export,
    parameter,
    recording,
    spelt,
)
from softgl.gl.classic.table import LIGHT, LIGHTS, MATERIAL, KeepsRows
from softgl.gl.classic.vertex_shader import LightKind, Lit
from softgl.gl.entry import Implementation
from softgl.gl.errors import bad_enum, check_enum
from softgl.gl.state import Group, capability, constants, query, switch, variable
from softgl.units import matrices
from softgl.units.angles import sin_cos_degrees

if TYPE_CHECKING:
    from softgl.gl.context import Context

_LIGHTS = range(gl.GL_LIGHT0, gl.GL_LIGHT0 + LIGHTS)
_COLORS = gl.GL_AMBIENT, gl.GL_DIFFUSE, gl.GL_SPECULAR
_LIGHT_FIELDS = {
    gl.GL_AMBIENT: ("ambient", 4),
    gl.GL_DIFFUSE: ("diffuse", 4),
    gl.GL_SPECULAR: ("specular", 4),
    gl.GL_POSITION: ("position", 4),
    gl.GL_SPOT_DIRECTION: ("spotDirection", 3),
    gl.GL_SPOT_EXPONENT: ("spotExponent", 1),
    gl.GL_SPOT_CUTOFF: ("spotCutoff", 1),
    gl.GL_CONSTANT_ATTENUATION: ("constantAttenuation", 1),
    gl.GL_LINEAR_ATTENUATION: ("linearAttenuation", 1),
    gl.GL_QUADRATIC_ATTENUATION: ("quadraticAttenuation", 1),
}
_FACES = {gl.GL_FRONT: (0,), gl.GL_BACK: (1,), gl.GL_FRONT_AND_BACK: (0, 1)}
_MATERIAL_COLORS = {
    gl.GL_EMISSION: ("emission",),
    gl.GL_AMBIENT: ("ambient",),
    gl.GL_DIFFUSE: ("diffuse",),
    gl.GL_SPECULAR: ("specular",),
    gl.GL_AMBIENT_AND_DIFFUSE: ("ambient", "diffuse"),
}
_MATERIAL_FIELDS = {**_MATERIAL_COLORS, gl.GL_SHININESS: ("shininess",)}
_MATERIAL_ROWS = {
    (face, pname): tuple(MATERIAL[name] + back for name in names for back in backs)
    for face, backs in _FACES.items()
    for pname, names in _MATERIAL_FIELDS.items()
}
_COLOR_FLOATS = slice(4 * table.COLOR, 4 * table.COLOR + 4)
_MATERIAL_FLOATS = {
    key: [slice(4 * row, 4 * row + 4) for row in rows] for key, rows in _MATERIAL_ROWS.items()
}
_MOST_EXPONENT = 128


class Lighting(
    KeepsRows, Group, path="classic.lighting", attrib=gl.GL_LIGHTING_BIT, dirty=dirty.PROGRAM
):
    enabled: bool = switch(gl.GL_LIGHTING)
    lights: int = variable(0, attrib=gl.GL_LIGHTING_BIT | gl.GL_ENABLE_BIT)  # a bit for each
    kinds: tuple[LightKind, ...] = variable((LightKind(),) * LIGHTS)
    shade_model: int = variable(gl.GL_SMOOTH, gl.GL_SHADE_MODEL)
    local_viewer: bool = variable(False, gl.GL_LIGHT_MODEL_LOCAL_VIEWER)
    two_sided: bool = variable(False, gl.GL_LIGHT_MODEL_TWO_SIDE)
    color_control: int = variable(gl.GL_SINGLE_COLOR, gl.GL_LIGHT_MODEL_COLOR_CONTROL)
    follows_color: bool = variable(False, attrib=gl.GL_LIGHTING_BIT | gl.GL_ENABLE_BIT)
    color_face: int = variable(gl.GL_FRONT_AND_BACK, gl.GL_COLOR_MATERIAL_FACE)
    color_field: int = variable(gl.GL_AMBIENT_AND_DIFFUSE, gl.GL_COLOR_MATERIAL_PARAMETER)
    program_two_sided: bool = switch(gl.GL_VERTEX_PROGRAM_TWO_SIDE, attrib=0)
    kept_rows = (
        *(row + back for row in MATERIAL.values() for back in (0, 1)),
        *(row for light in LIGHT for row in light.values()),
        table.MODEL_AMBIENT,
    )

    def following(self) -> tuple[int, ...]:
        """The material rows that take the current colour."""
        return _MATERIAL_ROWS[self.color_face, self.color_field] if self.follows_color else ()

    def catch_up(self) -> None:
        """Call before the material is read, or stops following: glColor does not update it."""
        if self.follows_color:
            floats = self.table.floats
            color = floats[_COLOR_FLOATS]
            for span in _MATERIAL_FLOATS[self.color_face, self.color_field]:
                floats[span] = color

    def key(self, from_vertex: tuple[int, ...]) -> Lit | None:
        if not self.enabled:
            return None
        return Lit(
            tuple([(n, kind) for n, kind in enumerate(self.kinds) if self.lights >> n & 1]),
            self.two_sided,
            self.local_viewer,
            self.color_control == gl.GL_SEPARATE_SPECULAR_COLOR,
            self.following(),
            from_vertex,
        )


def _follow_color(ctx: Context, on: bool) -> None:
    ctx.classic.lighting.catch_up()
    ctx.classic.lighting.change(ctx, "follows_color", on)


def _declare_light(n: int) -> None:
    def turn(ctx: Context, on: bool) -> None:
        lighting = ctx.classic.lighting
        lighting.change(ctx, "lights", lighting.lights & ~(1 << n) | on << n)

    capability(_LIGHTS[n], lambda ctx: bool(ctx.classic.lighting.lights >> n & 1), turn)


for _n in range(LIGHTS):
    _declare_light(_n)
capability(gl.GL_COLOR_MATERIAL, lambda ctx: ctx.classic.lighting.follows_color, _follow_color)
query(gl.GL_LIGHT_MODEL_AMBIENT, lambda ctx: ctx.classic.table.get(table.MODEL_AMBIENT), True)
constants({gl.GL_MAX_LIGHTS: LIGHTS})


@export
def glShadeModel(ctx: Context, mode: int) -> None:
    mode = check_enum("shading model", mode, (gl.GL_FLAT, gl.GL_SMOOTH))
    ctx.classic.lighting.change(ctx, "shade_model", mode)


@export
def glColorMaterial(ctx: Context, face: int, mode: int) -> None:
    face, mode = check_enum("face", face, _FACES), check_enum("mode", mode, _MATERIAL_COLORS)
    ctx.classic.lighting.catch_up()
    ctx.classic.lighting.change(ctx, "color_face", face)
    ctx.classic.lighting.change(ctx, "color_field", mode)


@cache
def _light_field(light: int, pname: int) -> tuple[int, str, int]:
    check_enum("light", light, _LIGHTS)
    check_enum("light parameter", pname, _LIGHT_FIELDS)
    return _LIGHTS.index(light), *_LIGHT_FIELDS[pname]


@spelt("glLight", "f i fv iv")
def _light_setter(suffix: str) -> Implementation:
    def call(ctx: Context, light: int, pname: int, params: Array) -> None:
        n, field, count = _light_field(light, pname)
        values = parameter(suffix, pname, params, count, pname in _COLORS)
        if pname in _COLORS:
            ctx.classic.table.set(LIGHT[n][field], values)
        else:
            _shape_light(ctx, n, pname, values)

    return call


def _shape_light(ctx: Context, n: int, pname: int, values: Sequence[float]) -> None:
    """Set what says where a light shines, in eye space, and what follows from that."""
    rows, light, lighting = ctx.classic.table, LIGHT[n], ctx.classic.lighting
    if pname == gl.GL_POSITION:
        values = matrices.transform(rows.matrix(table.MODELVIEW), values)
        x, y, z = matrices.normalize(values)
        rows.set(light["halfVector"], matrices.normalize((x, y, z + 1.0)))
    elif pname == gl.GL_SPOT_DIRECTION:
        values = matrices.transform(rows.matrix(table.MODELVIEW), (*values, 0.0))[:3]
    elif pname == gl.GL_SPOT_CUTOFF:
        if values[0] != 180:
            check_range(pname, values[0], 0, 90)
        rows.set(light["spotCosCutoff"], sin_cos_degrees(values[0])[1:])
    elif pname == gl.GL_SPOT_EXPONENT:
        check_range(pname, values[0], 0, _MOST_EXPONENT)
    else:
        check_range(pname, values[0], 0)
    rows.set(light[_LIGHT_FIELDS[pname][0]], values)
    floats = rows.floats
    kind = (
        floats[4 * light["position"] + 3] != 0,
        floats[4 * light["spotCutoff"]] != 180,
        floats[4 * light["constantAttenuation"]] != 1
        or floats[4 * light["linearAttenuation"]] != 0
        or floats[4 * light["quadraticAttenuation"]] != 0,
    )
    if kind != lighting.kinds[n]:
        lighting.change(
            ctx, "kinds", (*lighting.kinds[:n], LightKind(*kind), *lighting.kinds[n + 1 :])
        )


@spelt("glGetLight", "fv iv")
def _light_getter(suffix: str) -> Implementation:
    def call(ctx: Context, light: int, pname: int, params: Array = None) -> Any:
        n, field, count = _light_field(light, pname)
        return answer(
            suffix, ctx.classic.table.get(LIGHT[n][field], count), params, pname in _COLORS
        )

    return call


def _material_setter(suffix: str) -> Implementation:
    @recording
    def call(ctx: Context, face: int, pname: int, params: Array) -> None:
        rows = _MATERIAL_ROWS.get((face, pname))
        if rows is None:
            check_enum("face", face, _FACES)
            raise bad_enum("material parameter", pname, _MATERIAL_FIELDS)
        if pname == gl.GL_SHININESS:
            values = parameter(suffix, pname, params)
            check_range(pname, values[0], 0, _MOST_EXPONENT)
        else:
            values = parameter(suffix, pname, params, 4, color=True)
        ctx.classic.arm()
        ctx.classic.recorder.set_material(ctx, rows, values)

    return call


@spelt("glGetMaterial", "fv iv")
def _material_getter(suffix: str) -> Implementation:
    def call(ctx: Context, face: int, pname: int, params: Array = None) -> Any:
        check_enum("face", face, (gl.GL_FRONT, gl.GL_BACK))
        check_enum(
            "parameter", pname, [p for p in _MATERIAL_FIELDS if len(_MATERIAL_FIELDS[p]) == 1]
        )
        ctx.classic.lighting.catch_up()
        is_color = pname != gl.GL_SHININESS
        values = ctx.classic.table.get(_MATERIAL_ROWS[face, pname][0], 4 if is_color else 1)
        return answer(suffix, values, params, is_color)

    return call


def _row_masks(pnames: Collection[int]) -> dict[int, int]:
    """For the stub: the rows that a call sets are those that its face and its name share."""
    masks: dict[int, int] = defaultdict(int)
    for (face, pname), rows in _MATERIAL_ROWS.items():
        for key in (face, pname) if pname in pnames else ():
            masks[key] |= sum(1 << row - table.FIRST_MATERIAL for row in rows)
    return dict(masks)


_COLOR_MASKS, _SHININESS_MASKS = _row_masks(_MATERIAL_COLORS), _row_masks([gl.GL_SHININESS])
_ALL_ROWS = {"row": table.FIRST_MATERIAL, "rows": 2 * len(MATERIAL)}
_A_COLOR = {"choices": id(_COLOR_MASKS), "least": 4, "most": 4, "takes_array": 1}
_A_SHININESS = {
    "choices": id(_SHININESS_MASKS),
    "least": 1,
    "most": 1,
    "takes_numbers": 1,
    "largest": _MOST_EXPONENT,
}
export(_material_setter("f"), "glMaterialf", "material", **_ALL_ROWS, **_A_SHININESS)
export(_material_setter("fv"), "glMaterialfv", "material", **_ALL_ROWS, **_A_COLOR)
export(_material_setter("i"), "glMateriali")
export(_material_setter("iv"), "glMaterialiv")
# PyOpenGL's own spellings, which take a number or an array.
export(_material_setter("fv"), "glMaterial", "material", **_ALL_ROWS, **_A_COLOR)
export(_light_setter("fv"), "glLight")

_MODEL_FLAGS = {
    gl.GL_LIGHT_MODEL_LOCAL_VIEWER: "local_viewer",
    gl.GL_LIGHT_MODEL_TWO_SIDE: "two_sided",
}
_MODEL_PARAMETERS = gl.GL_LIGHT_MODEL_AMBIENT, *_MODEL_FLAGS, gl.GL_LIGHT_MODEL_COLOR_CONTROL


@spelt("glLightModel", "f i fv iv")
def _model_setter(suffix: str) -> Implementation:
    def call(ctx: Context, pname: int, params: Array) -> None:
        classic = ctx.classic
        if check_enum("light model parameter", pname, _MODEL_PARAMETERS) in _MODEL_FLAGS:
            on = parameter(suffix, pname, params)[0] != 0
            classic.lighting.change(ctx, _MODEL_FLAGS[pname], on)
        elif pname == gl.GL_LIGHT_MODEL_AMBIENT:
            classic.table.set(table.MODEL_AMBIENT, parameter(suffix, pname, params, 4, color=True))
        else:
            control = as_enum(parameter(suffix, pname, params)[0])
            check_enum(
                "colour control", control, (gl.GL_SINGLE_COLOR, gl.GL_SEPARATE_SPECULAR_COLOR)
            )
            classic.lighting.change(ctx, "color_control", control)

    return call
