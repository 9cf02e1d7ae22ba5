"""Evaluators: Bézier curves and surfaces, whose points become immediate-mode vertices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_numpy, as_values
from softgl.gl.classic import table
from softgl.gl.classic.calls import CALLS, KINDS, answer, as_call, export, in_blocks, numbers, spelt
from softgl.gl.classic.list_builder import CAPTURES, Command
from softgl.gl.classic.vertex_calls import DEFAULTS, set_row
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidValue, check_enum
from softgl.gl.state import Group, capability, constants, switch, variable

if TYPE_CHECKING:
    from softgl.gl.context import Context

Floats = NDArray[np.float64]
_MOST_ORDER = 30
_MOST_MESH_POINTS = 1 << 22
_FIRST = {1: gl.GL_MAP1_COLOR_4, 2: gl.GL_MAP2_COLOR_4}
# Each map's row and first value, in the order of their enums. A later one for a row wins.
_KINDS: tuple[tuple[int | None, tuple[float, ...]], ...] = (
    (table.COLOR, (1, 1, 1, 1)),
    (None, (1,)),  # the colour index
    (table.NORMAL, (0, 0, 1)),
    *((table.TEXCOORD, DEFAULTS[:count]) for count in (1, 2, 3, 4)),
    *((table.POSITION, DEFAULTS[:count]) for count in (3, 4)),
)
_TARGETS = {axes: range(first, first + len(_KINDS)) for axes, first in _FIRST.items()}


class Map(NamedTuple):
    domain: tuple[tuple[float, float], ...]  # for u, and perhaps v
    points: Floats  # an axis for each of those, and one for the components

    def at(self, places: Floats, along: int | None = None) -> Floats:
        """A row for each row of `places`: the value, or a multiple of its derivative."""
        points = self.points[None]
        for axis, (start, end) in enumerate(self.domain):
            share = (places[:, axis] - start) / (end - start)
            share = share.reshape(-1, *[1] * (points.ndim - 1))
            if axis == along:
                points = (
                    np.diff(points, axis=1) / (end - start) if points.shape[1] > 1 else 0 * points
                )
            while points.shape[1] > 1:
                points = (1 - share) * points[:, :-1] + share * points[:, 1:]
            points = points[:, 0]
        return np.broadcast_to(points, (len(places), points.shape[-1]))


class Evaluators(Group, path="classic.evaluators", attrib=gl.GL_EVAL_BIT):
    auto_normal: bool = switch(gl.GL_AUTO_NORMAL)
    enabled: frozenset[int] = variable(frozenset(), attrib=gl.GL_EVAL_BIT | gl.GL_ENABLE_BIT)
    segments1: tuple[int, ...] = variable((1,), gl.GL_MAP1_GRID_SEGMENTS)
    segments2: tuple[int, ...] = variable((1, 1), gl.GL_MAP2_GRID_SEGMENTS)
    domain1: tuple[float, ...] = variable((0.0, 1.0), gl.GL_MAP1_GRID_DOMAIN)
    domain2: tuple[float, ...] = variable((0.0, 1.0, 0.0, 1.0), gl.GL_MAP2_GRID_DOMAIN)

    def __init__(self) -> None:
        super().__init__()
        self.maps: dict[int, Map] = {}

    def map(self, axes: int, target: int) -> Map:
        first = _KINDS[target - _FIRST[axes]][1]
        return self.maps.get(target) or Map(
            ((0, 1),) * axes, np.array(first, float, ndmin=axes + 1)
        )

    def on_grid(self, steps: Sequence[Sequence[int]]) -> Floats:
        """The places of grid points. The last one is exactly the end of the domain."""
        is_curve = len(steps[0]) == 1
        shares = np.array(steps) / (self.segments1 if is_curve else self.segments2)
        domain = np.array(self.domain1 if is_curve else self.domain2)
        places: Floats = (1 - shares) * domain[::2] + shares * domain[1::2]
        return places


def _declare(target: int) -> None:
    def set_enabled(ctx: Context, on: bool) -> None:
        state = ctx.classic.evaluators
        state.enabled = state.enabled | {target} if on else state.enabled - {target}

    capability(target, lambda ctx: target in ctx.classic.evaluators.enabled, set_enabled)


for _target in (*_TARGETS[1], *_TARGETS[2]):
    _declare(_target)
constants({gl.GL_MAX_EVAL_ORDER: _MOST_ORDER})


def _read_map(axes: int, suffix: str, target: int, *arguments: Any) -> tuple[int, Map]:
    """From C's (u1, u2, stride, order, ..., points), or PyOpenGL's (u1, u2, ..., points)."""
    target = check_enum("map", target, _TARGETS[axes])
    size, dtype = len(_KINDS[target - _FIRST[axes]][1]), KINDS[suffix].dtype
    *given, data = arguments
    if len(given) == 2 * axes:
        data = as_numpy(data, dtype)
        if data.ndim != axes + 1:
            raise InvalidValue(f"the points need {axes + 1} dimensions, and have {data.ndim}")
        layout = [
            (step // data.itemsize, n) for step, n in zip(data.strides, data.shape, strict=True)
        ]
        given = [x for i in range(axes) for x in (*given[2 * i : 2 * i + 2], *layout[i])]
    elif len(given) != 4 * axes:
        raise TypeError(f"it takes {2 * axes + 2} or {4 * axes + 2} arguments")
    domain = tuple((float(given[i]), float(given[i + 1])) for i in range(0, len(given), 4))
    strides, orders = [*map(index, given[2::4])], [*map(index, given[3::4])]
    if any(start == end for start, end in domain):
        raise InvalidValue(f"the domain is {domain}, and cannot be empty")
    if min(strides) < size or not 0 < min(orders) <= max(orders) <= _MOST_ORDER:
        raise InvalidValue(
            f"the strides are {strides} and the orders {orders}; a point has {size} values, and an "
            f"order is from 1 to {_MOST_ORDER}"
        )
    steps = np.ix_(
        *(np.arange(n) * step for n, step in zip([*orders, size], [*strides, 1], strict=True))
    )
    where = np.asarray(sum(steps))
    return target, Map(domain, as_values(data, dtype, int(where.max()) + 1)[where].astype(float))


def _set_map(ctx: Context, target: int, new: Map) -> None:
    ctx.classic.evaluators.maps[target] = new


def _vertices(ctx: Context, places: Floats) -> list[list[list[float]]]:
    """For each place, the rows to set and their four values, with the position last."""
    state, axes = ctx.classic.evaluators, places.shape[1]
    targets = [target for target in _TARGETS[axes] if target in state.enabled]
    maps = {_KINDS[target - _FIRST[axes]][0]: state.map(axes, target) for target in targets}
    shape = maps.pop(table.POSITION, None)
    if shape is None:
        return [[]] * len(places)
    rows = {row: each.at(places) for row, each in maps.items() if row is not None}
    position = shape.at(places)
    if axes == 2 and state.auto_normal:
        du, dv = shape.at(places, along=0), shape.at(places, along=1)
        if position.shape[1] == 4:
            du, dv = (d[:, :3] * position[:, 3:] - d[:, 3:] * position[:, :3] for d in (du, dv))
        normal = np.cross(du, dv)
        length = np.sqrt((normal * normal).sum(1, keepdims=True))
        rows[table.NORMAL] = normal / np.where(length > 0, length, 1)
    columns = [
        [[row, *values, *DEFAULTS[len(values) :]] for values in each.tolist()]
        for row, each in (*rows.items(), (table.POSITION, position))
    ]
    return list(map(list, zip(*columns, strict=True)))


def _give(ctx: Context, vertices: Sequence[list[list[float]]]) -> None:
    """What is evaluated does not become current."""
    before = [[row, *ctx.classic.table.get(int(row))] for row, *_ in vertices[0][:-1]]
    call = as_call(set_row)
    for vertex in (*vertices, before):
        for setting in vertex:
            call(*setting)


def _draw(ctx: Context, mode: int, strips: Iterable[Sequence[list[list[float]]]]) -> None:
    for strip in strips:
        CALLS["glBegin"](mode)
        _give(ctx, strip)
        CALLS["glEnd"]()


def _check_mesh_size(points: int) -> None:
    if points > _MOST_MESH_POINTS:
        raise InvalidValue(f"the mesh has {points} points; the limit is {_MOST_MESH_POINTS}")


@export
def glEvalMesh1(ctx: Context, mode: int, i1: int, i2: int) -> None:
    check_enum("mesh mode", mode, (gl.GL_POINT, gl.GL_LINE))
    _check_mesh_size(index(i2) - index(i1) + 1)
    if steps := [(i,) for i in range(i1, i2 + 1)]:
        vertices = _vertices(ctx, ctx.classic.evaluators.on_grid(steps))
        _draw(ctx, gl.GL_POINTS if mode == gl.GL_POINT else gl.GL_LINE_STRIP, [vertices])


@export
def glEvalMesh2(ctx: Context, mode: int, i1: int, i2: int, j1: int, j2: int) -> None:
    check_enum("mesh mode", mode, (gl.GL_POINT, gl.GL_LINE, gl.GL_FILL))
    if i2 < i1 or j2 < j1:
        return
    _check_mesh_size((index(i2) - index(i1) + 1) * (index(j2) - index(j1) + 1))
    grid, across = ctx.classic.evaluators.on_grid, range(i1, i2 + 1)
    rows = [_vertices(ctx, grid([(i, j) for i in across])) for j in range(j1, j2 + 1)]
    if mode == gl.GL_FILL:
        pairs = (zip(*rows[j : j + 2], strict=True) for j in range(j2 - j1))
        _draw(ctx, gl.GL_TRIANGLE_STRIP, ([v for pair in each for v in pair] for each in pairs))
    elif mode == gl.GL_LINE:
        _draw(ctx, gl.GL_LINE_STRIP, [*rows, *zip(*rows, strict=True)])
    else:
        _draw(ctx, gl.GL_POINTS, rows)


@export
@in_blocks
def glEvalPoint1(ctx: Context, i: int) -> None:
    _give(ctx, _vertices(ctx, ctx.classic.evaluators.on_grid([(index(i),)])))


@export
@in_blocks
def glEvalPoint2(ctx: Context, i: int, j: int) -> None:
    _give(ctx, _vertices(ctx, ctx.classic.evaluators.on_grid([(index(i), index(j))])))


def _export_for(axes: int) -> None:
    @spelt(f"glMap{axes}", "f d")
    def _map(suffix: str) -> Implementation:
        def call(ctx: Context, target: int, *arguments: Any) -> None:
            _set_map(ctx, *_read_map(axes, suffix, target, *arguments))

        def capture(_ctx: Context, _call: object, *arguments: Any) -> Sequence[Command]:
            return [(_set_map, _read_map(axes, suffix, *arguments))]

        CAPTURES[f"glMap{axes}{suffix}"] = capture
        return call

    @spelt(f"glMapGrid{axes}", "f d")
    def _grid(_suffix: str) -> Implementation:
        def call(ctx: Context, *values: Any) -> None:
            """Takes the number of segments, the start and the end, for u and perhaps v."""
            if len(values) != 3 * axes:
                raise TypeError(f"it takes {3 * axes} arguments, not {len(values)}")
            segments = tuple(map(index, values[::3]))
            if min(segments) < 1:
                raise InvalidValue(f"a grid needs a segment each way, and was given {segments}")
            domain = tuple(float(value) for i, value in enumerate(values) if i % 3)
            setattr(ctx.classic.evaluators, f"segments{axes}", segments)
            setattr(ctx.classic.evaluators, f"domain{axes}", domain)

        return call

    @spelt(f"glEvalCoord{axes}", "f d fv dv")
    def _coordinate(suffix: str) -> Implementation:
        @in_blocks
        def call(ctx: Context, *values: Any) -> None:
            place = numbers(values[0] if suffix[1:] else values, KINDS[suffix[0]], axes)
            _give(ctx, _vertices(ctx, np.array([place], float)))

        return call


_export_for(1)
_export_for(2)


@spelt("glGetMap", "fv dv iv")
def _get_map(suffix: str) -> Implementation:
    def call(ctx: Context, target: int, query: int, v: Array = None) -> Any:
        axes = 1 if target in _TARGETS[1] else 2
        found = ctx.classic.evaluators.map(axes, check_enum("map", target, _TARGETS[axes]))
        parts: dict[int, Any] = {
            gl.GL_COEFF: found.points,
            gl.GL_ORDER: found.points.shape[:-1],
            gl.GL_DOMAIN: found.domain,
        }
        return answer(suffix, np.ravel(parts[check_enum("map query", query, parts)]).tolist(), v)

    return call
