"""Feed vertices to GL: rectangles, and the table in a [vertex data] section."""

from __future__ import annotations

from types import ModuleType

import numpy as np

from conformance import literals
from conformance.workers import Failure

POSITION, TEXCOORD = 0, 1
ATTRIBUTES = {"piglit_vertex": POSITION, "piglit_texcoord": TEXCOORD}


def set_attribute(gl: ModuleType, location: int, rows: np.ndarray) -> None:
    """Put one row per vertex in a new buffer, and enable it as a generic attribute."""
    rows = np.ascontiguousarray(rows)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows, gl.GL_STATIC_DRAW)
    if rows.dtype.kind == "f":
        gl.glVertexAttribPointer(location, rows.shape[1], gl.GL_FLOAT, gl.GL_FALSE, 0, None)
    else:
        kind = gl.GL_INT if rows.dtype.kind == "i" else gl.GL_UNSIGNED_INT
        gl.glVertexAttribIPointer(location, rows.shape[1], kind, 0, None)
    gl.glEnableVertexAttribArray(location)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, 0)


def load_table(gl: ModuleType, program: int, text: str) -> None:
    """Load a table whose first line names its columns as `name/type/size`."""
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    header, *rows = (words for words in lines if words)
    start = 0
    for column in header:
        name, type_name, size = column.split("/")
        location = gl.glGetAttribLocation(program, name)
        if location < 0:
            raise Failure(f"attribute {name} has no location")
        end = start + int(size)
        values = [literals.array(type_name, row[start:end]) for row in rows]
        set_attribute(gl, location, np.stack(values))
        start = end


def corners(x: float, y: float, width: float, height: float) -> np.ndarray:
    """A rectangle as the four (x, y, 0, 1) vertices of a triangle strip."""
    points = [(x + i * width, y + j * height, 0, 1) for j in (0, 1) for i in (0, 1)]
    return np.array(points, np.float32)


def draw_rect(
    gl: ModuleType,
    generic: bool,
    rect: list[float],
    texture_rect: list[float] | None = None,
    instances: int | None = None,
) -> None:
    """Draw through the generic ATTRIBUTES, or else through gl_Vertex and gl_MultiTexCoord0."""
    positions = corners(*rect)
    coordinates = corners(*texture_rect)[:, :2].copy() if texture_rect else None
    if generic:
        gl.glBindVertexArray(gl.glGenVertexArrays(1))  # spares the arrays of [vertex data]
        set_attribute(gl, POSITION, positions)
        if coordinates is not None:
            set_attribute(gl, TEXCOORD, coordinates)
    else:
        gl.glVertexPointer(4, gl.GL_FLOAT, 0, positions)
        gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
        if coordinates is not None:
            gl.glTexCoordPointer(2, gl.GL_FLOAT, 0, coordinates)
            gl.glEnableClientState(gl.GL_TEXTURE_COORD_ARRAY)

    if instances is None:
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    else:
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, instances)

    if generic:
        gl.glBindVertexArray(0)
    else:
        gl.glDisableClientState(gl.GL_VERTEX_ARRAY)
        gl.glDisableClientState(gl.GL_TEXTURE_COORD_ARRAY)
