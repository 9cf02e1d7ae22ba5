"""The records and constants that Python and the stubs' machine code share."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable
from ctypes import c_double, c_int32, c_int64, c_uint64
from typing import Any

from softgl.units import matrices

# A stub leaves to Python the draw that ends a stretch, or finds the constants past their budget.
DRAWS_A_STRETCH, CONSTANT_BYTES_BUDGET = 64, 16 << 20

# `Registers.rows` points at rows of four floats: those that a vertex can hold, then matrices.
VERTEX_ROWS = 42
MODELVIEW, PROJECTION, MODELVIEW_PROJECTION, NORMAL_MATRIX, FIRST_FREE_ROW = 42, 46, 50, 54, 57
STACK_DEPTH = 32
MODES = 14  # of glBegin
# Up to this many strips are quicker to draw one by one than to list for a single draw.
FEW_BLOCKS = 24
NO_MODE = -2  # not -1, which is what a failed conversion to an integer gives
MOST_ORDER = 30  # of an evaluator's map
MOST_MAPS = 6  # at once: the position, colour, normal and texture coordinate, and two slopes

# What each call makes of the current matrix, and how many numbers it takes.
MATRIX_CHANGES: dict[str, tuple[Callable[..., matrices.Matrix], int]] = {
    "identity": (lambda _matrix: matrices.IDENTITY, 0),
    "load": (lambda _matrix, *values: values, 16),
    "multiply": (lambda matrix, *values: matrices.multiply(matrix, values), 16),
    "load_transposed": (lambda _matrix, *values: matrices.transpose(values), 16),
    "multiply_transposed": (
        lambda matrix, *values: matrices.multiply(matrix, matrices.transpose(values)),
        16,
    ),
    "translate": (matrices.translated, 3),
    "rotate": (matrices.rotated, 4),
    "scale": (matrices.scaled, 3),
}
# Built-in uniforms that are worked out for each draw, from the sixteen numbers of four rows.
DERIVATIONS: dict[str, Callable[[matrices.Matrix], matrices.Vector]] = {
    "Inverse": matrices.inverse,
    "Transpose": matrices.transpose,
    "InverseTranspose": matrices.inverse_transpose,
    "normal scale": lambda rows: [1.0 / matrices.divisor_of(rows)],
    # Of a light's colour and the material's.
    "product": lambda rows: [*(rows[n] * rows[4 + n] for n in range(3)), rows[7]],
    # Of the light model's ambient colour, and the material's ambient, emissive and diffuse ones.
    "scene": lambda rows: [*(rows[8 + n] + rows[n] * rows[4 + n] for n in range(3)), rows[15]],
}
PLAN_HEADER, PLAN_STEP = struct.Struct("2Q"), struct.Struct("6H")
"""A snapshot's plan is bytes: the rows' address and how many are wanted; 16 bits for each of those;
and a step for each derivation: its number, the row of the snapshot that it starts at, its sources.
"""

KINDS = (
    *("attribute", "material", "begin", "end", "geometry", "snapshot", "push", "pop", "plane"),
    *("rectangle", "element", "coordinate", "uniform", "draw", "intercept", "list", "patch"),
    *("fill", *MATRIX_CHANGES),
)
PYTHON_SYMBOLS = (
    *("PyFloat_Type", "PyTuple_Type", "PyList_Type", "PyLong_Type", "_Py_NoneStruct"),
    *("Py_IncRef", "Py_DecRef", "PyLong_AsDouble", "PyDict_GetItemWithError"),
    *("PyFloat_AsDouble", "PyLong_AsLongLong", "PySequence_Tuple", "PyBytes_FromStringAndSize"),
    *("PyObject_GetBuffer", "PyBuffer_Release", "PyErr_Occurred", "PyErr_Clear"),
    *("PyObject_Vectorcall", "PyThreadState_Get", "PyThreadState_GetID"),
    *("PyObject_GetAttr", "PyList_Append", "PyByteArray_Resize", "PyByteArray_AsString"),
    *("PySequence_InPlaceConcat", "PyLong_FromLongLong", "PyErr_ExceptionMatches"),
    *("PyObject_IsInstance", "PyBytes_Type"),
    *("PyErr_Fetch", "PyErr_NormalizeException"),
)


class Registers(ctypes.Structure):
    """What the stubs read and write. Whoever sets an address keeps its memory in `self`."""

    _fields_ = (
        ("thread", c_int64),
        ("rows", c_int64),  # address
        ("settable", c_int64),  # bit n: row n is part of each vertex
        ("inside", c_int64),  # 1 between glBegin and glEnd; 2 if Python must see the glEnd
        ("mode", c_int64),  # a glBegin of this mode continues the run
        ("groups", c_int64 * MODES),  # vertices a primitive; 0 where primitives share vertices
        ("vertices", c_int64),  # address
        ("first", c_int64),  # the run's first vertex
        ("used", c_int64),
        ("capacity", c_int64),
        ("width", c_int64),  # how many rows make a vertex
        ("layout", c_int64 * VERTEX_ROWS),  # which they are
        ("ends", c_int64),  # address of an int64 for each block of the run: `used` at its glEnd
        ("blocks", c_int64),
        ("most_blocks", c_int64),
        # For glArrayElement: the address of an `ElementArray` for each array, the position's last.
        ("arrays", c_int64),
        ("array_count", c_int64),
        ("array_rows", c_int64),  # a bit for each
        ("elements", c_int64),  # how many they all have, or 0 if only Python may read them
        # For glEvalCoord: the address of a `MapRecord` for each map, the position's first.
        ("maps", c_int64),
        ("map_count", c_int64),
        ("map_slopes", c_int64),  # 2 if the position's follow those, to make the normal of; or 0
        ("map_rows", c_int64),  # a bit for each row that they give
        ("map_axes", c_int64),  # 1 or 2, or 0 if only Python may evaluate them
        ("matrix", c_int64),  # the current matrix's first row, or 0 if only Python may change it
        ("stack", c_int64),  # address of the matrices pushed under it
        ("depth", c_int64),  # address of an int64 that counts them
        ("templates", c_int64),  # a list of a TEMPLATE or None by mode; null in a display list
        ("records", c_int64),  # a dict of those of the vertices, by what a template has `wanted`
        ("memory", c_int64),  # the MEMORY that they are repeated into
        ("dials", c_int64),  # address of those of the draws that are repeated
        ("intercept", c_int64),  # the context's, while a batch is open
        ("no_templates", c_int64),  # what `templates` is when they may be out of date
        ("resume", c_int64),  # resume(context, mode) returns the right ones, and keeps them
    )


class ElementArray(ctypes.Structure):
    """An array of `size` floats an element, and the row that they go to."""

    _fields_ = tuple((name, c_int64) for name in ("address", "stride", "size", "row"))


class MapRecord(ctypes.Structure):
    """A curve has a `v_order` of 1. `points` leads to doubles, by component, then u, then v."""

    _fields_ = (
        *((name, c_int64) for name in ("row", "size", "points", "u_order", "v_order")),
        *((name, c_double) for name in ("u_start", "u_end", "v_start", "v_end")),
    )


def surface_normal(position: list[Any], slopes: list[Any], sqrt: Callable[[Any], Any]) -> list[Any]:
    """GL_AUTO_NORMAL's, in floats, arrays or the numbers of machine code."""
    if len(position) == 4:
        slopes = [[d[n] * position[3] - d[3] * position[n] for n in range(3)] for d in slopes]
    normal = matrices.cross(*slopes)
    squared = matrices.dot(normal, normal)
    length = sqrt(squared + (squared == 0.0))
    return [each / length for each in normal]


class Spelling(ctypes.Structure):
    """What one stub knows about itself. An integer n stands for (n * scale + offset) / divisor."""

    _fields_ = (
        ("links", c_int64),
        ("fallback", c_int64),
        ("row", c_int64),
        ("rows", c_int64),  # if not 0, a first argument, less `first_index`, is added to `row`
        ("first_index", c_int64),
        ("least", c_int64),  # values
        ("most", c_int64),
        ("takes_numbers", c_int64),
        ("takes_array", c_int64),
        ("mask", c_int64),  # all the bits of the integer type, or 0 for floats
        ("bias", c_int64),  # half its range, if it is signed
        ("scale", c_double),
        ("offset", c_double),
        ("divisor", c_double),
        ("choices", c_int64),  # for a material: a dict with a mask of rows for each face and name
        ("helper", c_int64),  # a class, a table or a function that its kind needs
        ("largest", c_double),  # if not 0, its value must be from 0 to this
        ("known", c_int64),
        ("shape", c_int64),  # of a uniform: see `uniform_shape`
        ("places", c_int64),  # four bits for each of DRAW_ARGUMENTS: its place, counting from 1
    )


class Links(ctypes.Structure):
    """The process's addresses, which cached code cannot hold."""

    _fields_ = tuple((name, c_uint64) for name in ("registers", *PYTHON_SYMBOLS))


class Draw(ctypes.Structure):
    """As softgl.raster.layout.Draw."""

    _fields_ = (
        ("pipeline", c_int64),
        ("streams", c_int64),
        ("rest_of_binding", c_int64 * 4),
        ("dials", c_int64 * 10),
        *((name, c_int64) for name in ("constants", "indices", "runs")),
        *((name, c_int32) for name in ("topology", "index_size", "first", "count", "instances")),
        ("base_vertex", c_int32),
        ("zeros", c_int64 * 4),
    )


class OperationDraw(ctypes.Structure):
    """The start of a `Draw` that stands for an operation. The rest is zero."""

    _fields_ = (
        *((name, c_int64) for name in ("pipeline", "routine", "arguments")),
        *((name, c_int32) for name in ("x0", "y0", "x1", "y1")),
    )


DRAW_BYTES, DIAL_BYTES = ctypes.sizeof(Draw), Draw.dials.size


class Shortcut(ctypes.Structure):
    """Where a uniform's location leads, once a call of this `shape` has been checked for it."""

    _fields_ = (
        ("shape", c_int64),  # as `Spelling.shape`
        ("address", c_int64),  # 0 for a sampler
        ("length", c_int64),  # the elements from here on; 0 for the location that is ignored
        ("unit", c_int64),  # of a sampler, which only Python may change
    )


# The items of the tuples that stubs read, in order.
KNOWN = (
    *("current", "context", "intercept", "dirty", "drawing", "plain", "uniform_shortcuts"),
    *("address", "size", "mode", "records", "shared", "lists", "dtype"),
    *("refusals", "as_values", "ndarray", "c_void_p", "float_pointer"),
    *("float32", "float64", "int32", "uint32"),
)
"""`Spelling.known`: the thread-local, names of attributes, functions and types."""

PLAIN = "memory", "modes", "binding", "inlined", "snapshot", "available", "indices", "sizes"
"""What a draw needs while nothing is dirty. `modes` and `sizes` (of indices) are sets of bits."""

MEMORY = "draws", "constants", "kept"
"""A command buffer's."""

TEMPLATE = (
    *("pipeline", "vertices", "textures", "blocks", "counter"),
    *("binding", "uniforms", "plan", "wanted"),
)
"""A draw that a stub can repeat with other matrices, colours and uniforms.

The rest comes from a record that the vertices have for the attributes that are `wanted`.
"""

FILL = "operation", "routine", "arguments", "area"
"""A clear that has been recorded, its routine's address and record, and all that it could cover."""

FILL_COLOR_OFFSET = 72  # in that record

PATCH = (
    *("dtype", "routine", "address", "columns", "rows"),
    *("texel", "stored_texel", "start", "stride", "end"),
)
"""A rectangle of pixels in a program's memory, and what copies it. The last five are in bytes."""

DRAW_ARGUMENTS = "mode", "first", "count", "type", "indices", "instances", "base", "start", "end"

_BASES = "float", "int", "uint"


def uniform_shape(base: str, columns: int, rows: int) -> int:
    return _BASES.index(base) << 8 | columns << 4 | rows


# What a call has to do with a batch. A SETTER follows the blocks that are waiting, and a QUESTION
# need not. What is ITS_OWN looks after them itself, and any OTHER call ends the batch.
ITS_OWN, QUESTION, SETTER, OTHER = range(4)
