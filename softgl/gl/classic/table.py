"""Classic GL's numbers, in one table of four-float rows that the stubs and the shaders share.

A draw's built-in uniforms are a gather of its rows, so a change of value marks nothing as dirty.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from softgl.gl import limits
from softgl.jit.stubs.records import (
    FIRST_FREE_ROW,
    MODELVIEW,
    MODELVIEW_PROJECTION,
    NORMAL_MATRIX,
    PROJECTION,
)
from softgl.lang.arb import PROGRAM_MATRICES
from softgl.lang.limits import MAX_TEXTURE_COORDS as UNITS
from softgl.units.matrices import IDENTITY

__all__ = [
    "MODELVIEW",
    "MODELVIEW_PROJECTION",
    "NORMAL_MATRIX",
    "PROGRAM_MATRICES",
    "PROJECTION",
    "UNITS",
]

LIGHTS = 8
BLACK, WHITE = (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0, 1.0)

UNIFORMS: dict[str, int] = {}
"""The first row of each built-in uniform that is kept as it is read."""

ARRAYS: dict[str, int] = {}
"""The same for long arrays of vectors, whose elements are not listed."""

_initial = array("f", BLACK * FIRST_FREE_ROW)


def _place(row: int, name: str, *values: float) -> int:
    UNIFORMS[name] = row
    padded = array("f", [*values, *[0.0] * (-len(values) % 4)])
    _initial[4 * row : 4 * row + len(padded)] = padded
    return row


def _add(name: str, *values: float) -> int:
    return _place(len(_initial) // 4, name, *values)


def _add_each(name: str, count: int, *values: float) -> list[int]:
    return [_add(name.format(n), *values) for n in range(count)]


def add_array(name: str, length: int) -> int:
    """Give tables made from now on this many more rows of zeros; returns the first."""
    ARRAYS[name] = len(_initial) // 4
    _initial.frombytes(bytes(16 * length))
    return ARRAYS[name]


# The current vertex. These rows are the vertex shader's input registers.
POSITION, NORMAL, COLOR, SECONDARY_COLOR, FOG_COORD, EDGE_FLAG, TEXCOORD = 0, *range(16, 21), 24
_initial[4 * NORMAL : 4 * SECONDARY_COLOR] = array("f", (0.0, 0.0, 1.0, 1.0, *WHITE))
_initial[4 * EDGE_FLAG] = 1.0

# glMaterial is allowed between vertices, so a vertex can hold these too: front, then back.
FIRST_MATERIAL = limits.ATTRIBUTE_SLOTS
MATERIAL_DEFAULTS = {
    "emission": BLACK,
    "ambient": (0.2, 0.2, 0.2, 1.0),
    "diffuse": (0.8, 0.8, 0.8, 1.0),
    "specular": BLACK,
    "shininess": (0.0,),
}
SIDES = "Front", "Back"
MATERIAL = {name: FIRST_MATERIAL + 2 * n for n, name in enumerate(MATERIAL_DEFAULTS)}
for _name, _row in MATERIAL.items():
    for _back, _side in enumerate(SIDES):
        _place(_row + _back, f"gl_{_side}Material.{_name}", *MATERIAL_DEFAULTS[_name])

_place(MODELVIEW, "gl_ModelViewMatrix", *IDENTITY)
_place(PROJECTION, "gl_ProjectionMatrix", *IDENTITY)
_place(MODELVIEW_PROJECTION, "gl_ModelViewProjectionMatrix", *IDENTITY)
_place(NORMAL_MATRIX, "gl_NormalMatrix", *IDENTITY[:12])
TEXTURE_MATRIX = _add_each("gl_TextureMatrix[{}]", UNITS, *IDENTITY)
PROGRAM_MATRIX = _add_each("sgl_ProgramMatrix[{}]", PROGRAM_MATRICES, *IDENTITY)


def _add_light(n: int) -> dict[str, int]:
    bright = BLACK if n else WHITE
    defaults = {
        "ambient": BLACK,
        "diffuse": bright,
        "specular": bright,
        "position": (0, 0, 1, 0),
        "halfVector": (0, 0, 1, 1),
        "spotDirection": (0, 0, -1),
        "spotExponent": (0,),
        "spotCutoff": (180,),
        "spotCosCutoff": (-1,),
        "constantAttenuation": (1,),
        "linearAttenuation": (0,),
        "quadraticAttenuation": (0,),
    }
    return {name: _add(f"gl_LightSource[{n}].{name}", *value) for name, value in defaults.items()}


LIGHT = [_add_light(n) for n in range(LIGHTS)]
MODEL_AMBIENT = _add("gl_LightModel.ambient", 0.2, 0.2, 0.2, 1.0)
CLIP_PLANE = _add_each("gl_ClipPlane[{}]", limits.CLIP_DISTANCES, 0.0)

FOG_COLOR = _add("gl_Fog.color", 0.0)
FOG_DENSITY = _add("gl_Fog.density", 1.0)
FOG_START = _add("gl_Fog.start", 0.0)
FOG_END = _add("gl_Fog.end", 1.0)
FOG_SCALE = _add("gl_Fog.scale", 1.0)

ENVIRONMENT_COLOR = _add_each("gl_TextureEnvColor[{}]", UNITS, 0.0)
_PLANES = {"S": (1, 0), "T": (0, 1), "R": (0,), "Q": (0,)}
EYE_PLANE, OBJECT_PLANE = (
    [_add_each(f"gl_{space}Plane{axis}[{{}}]", UNITS, *plane) for axis, plane in _PLANES.items()]
    for space in ("Eye", "Object")
)

_POINT_SIZE, _LINE_WIDTH = 4 * _add("gl_Point.size", 1.0), 4 * _add("sgl_LineWidth", 1.0)
POINT_SIZE_MIN = _add("gl_Point.sizeMin", 0.0)
POINT_SIZE_MAX = _add("gl_Point.sizeMax", limits.POINT_SIZE)
POINT_FADE = _add("gl_Point.fadeThresholdSize", 1.0)
POINT_ATTENUATION = [
    _add(f"gl_Point.distance{term}Attenuation", float(term == "Constant"))
    for term in ("Constant", "Linear", "Quadratic")
]

ALPHA_REFERENCE = _add("sgl_AlphaReference", 0.0)
# Whole numbers of 16 bits, which floats hold exactly: a pattern and its factor; 32 rows in halves.
LINE_STIPPLE = _add("sgl_LineStipple", 0xFFFF, 1)
POLYGON_STIPPLE = _add_each("sgl_PolygonStipple[{}]", 16, *[0xFFFF] * 4)

RASTER_COLOR = _add("sgl_RasterColor", *WHITE)
RASTER_SECONDARY_COLOR = _add("sgl_RasterSecondaryColor", *BLACK)
RASTER_DISTANCE = _add("sgl_RasterDistance", 0.0)
RASTER_TEXCOORD = _add_each("sgl_RasterTexCoord[{}]", UNITS, *BLACK)
PIXEL_PLACE = _add("sgl_PixelPlace", 0.0)


class Table:
    """`floats` and `rows` are the same memory, which never moves."""

    __slots__ = ("address", "floats", "rows")

    def __init__(self, rows: int | None = None) -> None:
        self.floats = _initial[: rows and 4 * rows]
        self.rows = np.frombuffer(self.floats, np.float32).reshape(-1, 4)
        self.address = self.floats.buffer_info()[0]

    def get(self, row: int, count: int = 4) -> list[float]:
        return self.floats[4 * row : 4 * row + count].tolist()

    def set(self, row: int, values: Sequence[float]) -> None:
        self.floats[4 * row : 4 * row + len(values)] = array("f", values)

    def set_sizes(self, point: float, line: float) -> None:
        """Copies, for shaders to read."""
        self.floats[_POINT_SIZE], self.floats[_LINE_WIDTH] = point, line

    def matrix(self, row: int) -> list[float]:
        return self.get(row, 16)


class KeepsRows:
    """Mixed into a state `Group`, so that its attribute bit saves `kept_rows` as well."""

    attrib: ClassVar[int]
    kept_rows: ClassVar[Iterable[int]]

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
