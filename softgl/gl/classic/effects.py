"""Fog, the alpha test, stipple, point sprites and point parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import table
from softgl.gl.classic.calls import as_enum, check_range, export, parameter, spelt
from softgl.gl.classic.fragment_shader import ALPHA_TESTS, FOG_FACTORS
from softgl.gl.classic.table import KeepsRows
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidValue, check_enum, enum_name
from softgl.gl.images import client_pixels, downloads
from softgl.gl.state import Group, query, switch, variable

if TYPE_CHECKING:
    from softgl.gl.context import Context

_FOG_NUMBERS = {
    gl.GL_FOG_DENSITY: table.FOG_DENSITY,
    gl.GL_FOG_START: table.FOG_START,
    gl.GL_FOG_END: table.FOG_END,
}
_FOG_CHOICES = {
    gl.GL_FOG_MODE: ("mode", tuple(FOG_FACTORS)),
    gl.GL_FOG_COORD_SRC: ("source", (gl.GL_FRAGMENT_DEPTH, gl.GL_FOG_COORD)),
}
_POINT_NUMBERS = {
    gl.GL_POINT_SIZE_MIN: table.POINT_SIZE_MIN,
    gl.GL_POINT_SIZE_MAX: table.POINT_SIZE_MAX,
    gl.GL_POINT_FADE_THRESHOLD_SIZE: table.POINT_FADE,
}
_POINT_PARAMETERS = (
    *_POINT_NUMBERS,
    gl.GL_POINT_DISTANCE_ATTENUATION,
    gl.GL_POINT_SPRITE_COORD_ORIGIN,
)
_POINT_ROWS = *_POINT_NUMBERS.values(), *table.POINT_ATTENUATION
_PLAIN_POINTS = table.Table().rows[list(_POINT_ROWS)]
_STIPPLE_SIZE = 32
_BIT_VALUES = 1 << np.arange(16)


class Fog(KeepsRows, Group, path="classic.fog", attrib=gl.GL_FOG_BIT, dirty=dirty.PROGRAM):
    enabled: bool = switch(gl.GL_FOG)
    color_sum: bool = switch(gl.GL_COLOR_SUM)
    mode: int = variable(gl.GL_EXP, gl.GL_FOG_MODE)
    source: int = variable(gl.GL_FRAGMENT_DEPTH, gl.GL_FOG_COORD_SRC)
    kept_rows = table.FOG_COLOR, table.FOG_SCALE, *_FOG_NUMBERS.values()


class AlphaTest(
    KeepsRows, Group, path="classic.alpha", attrib=gl.GL_COLOR_BUFFER_BIT, dirty=dirty.PROGRAM
):
    enabled: bool = switch(gl.GL_ALPHA_TEST)
    func: int = variable(gl.GL_ALWAYS, gl.GL_ALPHA_TEST_FUNC)
    kept_rows = (table.ALPHA_REFERENCE,)


class LineStipple(
    KeepsRows, Group, path="classic.line_stipple", attrib=gl.GL_LINE_BIT, dirty=dirty.PROGRAM
):
    enabled: bool = switch(gl.GL_LINE_STIPPLE)
    kept_rows = (table.LINE_STIPPLE,)


class PolygonStipple(
    KeepsRows,
    Group,
    path="classic.polygon_stipple",
    attrib=gl.GL_POLYGON_STIPPLE_BIT,
    dirty=dirty.PROGRAM,
):
    enabled: bool = switch(gl.GL_POLYGON_STIPPLE, attrib=gl.GL_POLYGON_BIT)
    kept_rows = table.POLYGON_STIPPLE


class Points(KeepsRows, Group, path="classic.points", attrib=gl.GL_POINT_BIT, dirty=dirty.PROGRAM):
    sprite: bool = switch(gl.GL_POINT_SPRITE, dirty=dirty.PIPELINE)
    origin: int = variable(gl.GL_UPPER_LEFT, gl.GL_POINT_SPRITE_COORD_ORIGIN)
    derived: bool = variable(False)  # whether the parameters can change a point's size
    kept_rows = _POINT_ROWS


def _query_number(pname: int, row: int, component: int = 0, normalized: bool = False) -> None:
    query(pname, lambda ctx: ctx.classic.table.get(row)[component], normalized)


for _pname, _row in (_FOG_NUMBERS | _POINT_NUMBERS).items():
    _query_number(_pname, _row)
_query_number(gl.GL_ALPHA_TEST_REF, table.ALPHA_REFERENCE, normalized=True)
_query_number(gl.GL_LINE_STIPPLE_PATTERN, table.LINE_STIPPLE)
_query_number(gl.GL_LINE_STIPPLE_REPEAT, table.LINE_STIPPLE, 1)
query(gl.GL_FOG_COLOR, lambda ctx: ctx.classic.table.get(table.FOG_COLOR), normalized=True)
query(
    gl.GL_POINT_DISTANCE_ATTENUATION,
    lambda ctx: [ctx.classic.table.get(row)[0] for row in table.POINT_ATTENUATION],
)


@spelt("glFog", "f i fv iv")
def _fog_setter(suffix: str) -> Implementation:
    def call(ctx: Context, pname: int, params: Array) -> None:
        rows = ctx.classic.table
        check_enum("fog parameter", pname, (gl.GL_FOG_COLOR, *_FOG_CHOICES, *_FOG_NUMBERS))
        if pname == gl.GL_FOG_COLOR:
            rows.set(table.FOG_COLOR, parameter(suffix, pname, params, 4, color=True))
            return
        (value,) = parameter(suffix, pname, params)
        if pname in _FOG_CHOICES:
            name, choices = _FOG_CHOICES[pname]
            ctx.classic.fog.change(ctx, name, check_enum(f"fog {name}", as_enum(value), choices))
            return
        if pname == gl.GL_FOG_DENSITY:
            check_range(pname, value, 0)
        rows.set(_FOG_NUMBERS[pname], [value])
        depth = rows.get(table.FOG_END)[0] - rows.get(table.FOG_START)[0]
        rows.set(table.FOG_SCALE, [1 / depth if depth else 1])

    return call


@export
def glAlphaFunc(ctx: Context, func: int, ref: float) -> None:
    func = check_enum("comparison", func, ALPHA_TESTS)
    ctx.classic.table.set(table.ALPHA_REFERENCE, [min(max(ref, 0.0), 1.0)])
    ctx.classic.alpha.change(ctx, "func", func)


@export
def glLineStipple(ctx: Context, factor: int, pattern: int) -> None:
    ctx.classic.table.set(
        table.LINE_STIPPLE, [int(pattern) & 0xFFFF, min(max(int(factor), 1), 256)]
    )


@export
def glPolygonStipple(ctx: Context, mask: Array) -> None:
    bits = client_pixels.unpack_bitmap(ctx, _STIPPLE_SIZE, _STIPPLE_SIZE, mask)
    halves = (bits.reshape(-1, 16) * _BIT_VALUES).sum(1)
    ctx.classic.table.set(table.POLYGON_STIPPLE[0], halves.tolist())


@export
def glGetPolygonStipple(ctx: Context, mask: Array = None) -> Any:
    halves = ctx.classic.table.rows[table.POLYGON_STIPPLE].astype(int).reshape(-1, 1)
    return downloads.pack_bitmap(ctx, (halves & _BIT_VALUES).reshape(_STIPPLE_SIZE, -1) > 0, mask)


@spelt("glPointParameter", "f i fv iv")
def _point_setter(suffix: str) -> Implementation:
    def call(ctx: Context, pname: int, params: Array) -> None:
        rows, points = ctx.classic.table, ctx.classic.points
        if check_enum("point parameter", pname, _POINT_PARAMETERS) in _POINT_NUMBERS:
            values = parameter(suffix, pname, params)
            check_range(pname, values[0], 0)
            rows.set(_POINT_NUMBERS[pname], values)
        elif pname == gl.GL_POINT_DISTANCE_ATTENUATION:
            terms = parameter(suffix, pname, params, 3)
            for row, term in zip(table.POINT_ATTENUATION, terms, strict=True):
                rows.set(row, [term])
        else:
            origin = as_enum(parameter(suffix, pname, params)[0])
            if origin not in (gl.GL_LOWER_LEFT, gl.GL_UPPER_LEFT):
                raise InvalidValue(f"{enum_name(origin)} is not GL_LOWER_LEFT or GL_UPPER_LEFT")
            points.change(ctx, "origin", origin)
        points.change(
            ctx, "derived", not np.array_equal(rows.rows[list(_POINT_ROWS)], _PLAIN_POINTS)
        )

    return call
