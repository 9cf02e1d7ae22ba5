"""The raster position, where bitmaps and pixels are drawn, and the queries of current values."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl import device
from softgl.device.vertices import VertexStage
from softgl.gl import enums as gl
from softgl.gl import validation
from softgl.gl.caches import remember
from softgl.gl.classic import table, variants
from softgl.gl.classic.bitmaps import JOINS_BITMAPS
from softgl.gl.classic.calls import export
from softgl.gl.classic.drawing import Plan
from softgl.gl.classic.geometry import Vertices
from softgl.gl.classic.table import KeepsRows
from softgl.gl.classic.texturing import active_unit
from softgl.gl.classic.vertex_calls import Form, any_count, forms
from softgl.gl.classic.vertex_shader import shader
from softgl.gl.classic.view_volume import Volume, window_depth
from softgl.gl.geometry import INPUT_TYPES, declared
from softgl.gl.images.bindings import texture_table
from softgl.gl.linkage import NOTHING, Executable, Linkage
from softgl.gl.state import Group, query, variable
from softgl.lang.link.results import Linked, Request, Variant
from softgl.units import matrices

if TYPE_CHECKING:
    from softgl.gl.context import Context

_ASSOCIATED = (
    *(table.RASTER_COLOR, table.RASTER_SECONDARY_COLOR, table.RASTER_DISTANCE),
    *table.RASTER_TEXCOORD,
)
_ASSOCIATED_FLOATS = slice(4 * _ASSOCIATED[0], 4 * _ASSOCIATED[-1] + 4)
_COLORS_AND_FOG = slice(4 * table.COLOR, 4 * table.FOG_COORD + 4)
_TEXCOORDS = slice(4 * table.TEXCOORD, 4 * (table.TEXCOORD + table.UNITS))
_DISTANCE = 8  # among the associated floats, which start with two colours
_OUTPUTS = (
    *("gl_FrontColor", "gl_FrontSecondaryColor", "gl_FogFragCoord"),
    *(f"gl_TexCoord[{unit}]" for unit in range(table.UNITS)),
)
_TEXTURE_MATRICES = slice(4 * table.TEXTURE_MATRIX[0], 4 * table.TEXTURE_MATRIX[-1] + 16)
_IDENTITIES = array("f", matrices.IDENTITY * table.UNITS)


class Current(KeepsRows, Group, path="classic.raster", attrib=gl.GL_CURRENT_BIT):
    position: tuple[float, ...] = variable((0.0, 0.0, 0.0, 1.0), gl.GL_CURRENT_RASTER_POSITION)
    valid: bool = variable(True, gl.GL_CURRENT_RASTER_POSITION_VALID)
    kept_rows = (*range(1, table.FIRST_MATERIAL), *_ASSOCIATED)

    def __init__(self, rows: table.Table) -> None:
        super().__init__(rows)
        self.stages: dict[Hashable, _Stage] = {}  # those that need no GLSL program


@lru_cache(256)
def _is_clamped(colors: bytes) -> bool:
    channels = array("f", colors)
    return min(channels) >= 0 and max(channels) <= 1


def _place(ctx: Context, window: tuple[float, ...], associated: array[float]) -> None:
    classic = ctx.classic
    if classic.bitmaps.waiting:
        classic.bitmaps.before_moving(ctx)
    classic.raster.position, classic.raster.valid = window, True
    if ctx.clamping.vertex and not _is_clamped(associated[:_DISTANCE].tobytes()):
        for n in range(_DISTANCE):
            associated[n] = min(max(associated[n], 0.0), 1.0)
    classic.table.floats[_ASSOCIATED_FLOATS] = associated
    if classic.selection.active:
        classic.selection.mark(window[2])


def _current(ctx: Context, distance: float) -> array[float]:
    """The associated rows, where no shader changes them."""
    floats = ctx.classic.table.floats
    associated = floats[_COLORS_AND_FOG] + floats[_TEXCOORDS]
    if ctx.classic.fog.source != gl.GL_FOG_COORD:
        associated[_DISTANCE] = distance
    return associated


class _Stage:
    """The vertex stage, for one vertex."""

    def __init__(self, ctx: Context) -> None:
        linkage = ctx.linkage or Linkage(Request(()), NOTHING)
        base = linkage.linked
        stage = variants.user_stages(ctx, base)[0]
        variant = Variant(
            variants.fixed_vertex_stage(ctx, variants.EVERY_UNIT) if stage is None else stage,
            shader([], []),
            vertex_epilogue=variants.clipping(ctx, base),
            clamp_vertex_colors=bool(ctx.clamping.vertex),
            skips_geometry=bool(base.geometry),
        )
        written = _OUTPUTS if stage != "" else _written(base)
        request = linkage.request._replace(captured=written, separate=False)
        executable = Executable(linkage, request, variant)
        self._plan = Plan(ctx, executable)
        textures, blocks = device.TextureTable(), device.UniformBlocks()
        if stage == "":
            ctx.classic.bitmaps.finish(ctx)
            mode = INPUT_TYPES[declared(base).input_corners] if base.geometry else gl.GL_POINTS
            blocks = validation.prepare(ctx, mode).blocks
            textures = texture_table(ctx, executable)
            ctx.commands.flush()
        vertices = Vertices((table.POSITION,), 1)
        self._position = vertices.data.reshape(4).data
        source = self._plan.input(vertices)
        self._stage = VertexStage(executable.vertex, source, textures, blocks, range(1))
        self._outputs = self._stage.send_to_new_array()
        self._floats = self._outputs.reshape(-1).view(np.float32).data
        # Behind the outputs come the associated rows as they are where no shader changes them.
        sources = [len(self._floats) + n for n in range(4 * len(_ASSOCIATED))]
        for name, _, _, components in executable.linked.captured:
            for n, word in enumerate(components):
                sources[4 * _OUTPUTS.index(name) + n] = word
        self._pick = itemgetter(*sources)

    def run(self, ctx: Context, vertex: Sequence[float]) -> tuple[list[float], array[float]]:
        """Its position, and the associated rows."""
        self._position[:] = array("f", vertex)
        self._stage.run(self._plan.constants())
        values = self._floats.tolist() + _current(ctx, 0).tolist()
        return values[:4], array("f", self._pick(values))

    def is_cut(self, ctx: Context) -> bool:
        """Whether the last vertex lay outside a clip plane."""
        return not (Volume.of(ctx).distances(self._outputs[0]) >= 0).all()


def _stage(ctx: Context) -> _Stage:
    if ctx.linkage:
        return _Stage(ctx)
    known = ctx.classic.raster.stages
    key = ctx.drawing.known_settings.find(ctx), ctx.classic.vertex_materials
    return known.get(key) or remember(known, key, _Stage(ctx), 16)


def _written(base: Linked) -> tuple[str, ...]:
    return tuple(name for name in _OUTPUTS if name.partition("[")[0] in base.builtins)


def _needs_shader(ctx: Context) -> bool:
    classic = ctx.classic
    return bool(
        classic.lighting.enabled
        or classic.texturing.generated
        or ctx.clipping.distances
        or ctx.linkage
        or classic.assembly("vertex")
        or classic.table.floats[_TEXTURE_MATRICES] != _IDENTITIES
    )


def _set_position(ctx: Context, vertex: Sequence[float]) -> None:
    rows = ctx.classic.table
    if _needs_shader(ctx):
        stage = _stage(ctx)
        (x, y, z, w), associated = stage.run(ctx, vertex)
        is_cut = ctx.clipping.distances and stage.is_cut(ctx)
    else:
        eye = matrices.transform(rows.matrix(table.MODELVIEW), vertex)
        # Rounded as a shader's would be, or a point on the window's edge could fall outside.
        x, y, z, w = array("f", matrices.transform(rows.matrix(table.PROJECTION), eye))
        associated, is_cut = _current(ctx, abs(eye[2])), False
    inside = abs(x) <= w and abs(y) <= w and (ctx.clipping.depth_clamp or abs(z) <= w)
    if is_cut or not (inside and 0 < w < math.inf):
        ctx.classic.raster.valid = False
        return
    left, bottom, width, height = ctx.viewport.box
    window = left + (x / w + 1) * width / 2, bottom + (y / w + 1) * height / 2
    _place(ctx, (*window, window_depth(ctx.viewport.depth_range, z / w), w), associated)


def _set_window_position(ctx: Context, vertex: Sequence[float]) -> None:
    depth = window_depth(ctx.viewport.depth_range, 2 * vertex[2] - 1)
    _place(ctx, (float(vertex[0]), float(vertex[1]), depth, 1.0), _current(ctx, 0))


def _export(form: Form, act: Callable[[Context, Sequence[float]], None]) -> None:
    def call(ctx: Context, *values: Any) -> None:
        act(ctx, form.read(values))

    JOINS_BITMAPS.add(export(call, form.name))


for _form in (*forms("glRasterPos{}", "234", "s i f d"), any_count("glRasterPos", 2, 4)):
    _export(_form, _set_position)
for _form in forms("glWindowPos{}", "23", "s i f d"):
    _export(_form, _set_window_position)


def _query_row(pname: int, row: int, count: int, normalized: bool = False) -> None:
    query(pname, lambda ctx: ctx.classic.table.get(row, count), normalized)


_query_row(gl.GL_CURRENT_COLOR, table.COLOR, 4, True)
_query_row(gl.GL_CURRENT_SECONDARY_COLOR, table.SECONDARY_COLOR, 4, True)
_query_row(gl.GL_CURRENT_NORMAL, table.NORMAL, 3, True)
_query_row(gl.GL_CURRENT_FOG_COORD, table.FOG_COORD, 1)
_query_row(gl.GL_EDGE_FLAG, table.EDGE_FLAG, 1)
_query_row(gl.GL_CURRENT_RASTER_COLOR, table.RASTER_COLOR, 4, True)
_query_row(gl.GL_CURRENT_RASTER_SECONDARY_COLOR, table.RASTER_SECONDARY_COLOR, 4, True)
_query_row(gl.GL_CURRENT_RASTER_DISTANCE, table.RASTER_DISTANCE, 1)
query(
    gl.GL_CURRENT_TEXTURE_COORDS,
    lambda ctx: ctx.classic.table.get(table.TEXCOORD + active_unit(ctx)),
)
query(
    gl.GL_CURRENT_RASTER_TEXTURE_COORDS,
    lambda ctx: ctx.classic.table.get(table.RASTER_TEXCOORD[active_unit(ctx)]),
)
