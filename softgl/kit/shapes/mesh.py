"""A mesh as plain arrays, and the ways to build one from grids and polygons."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softgl.units.angles import sin_cos_degrees

Floats = NDArray[np.floating[Any]]


class Mesh(NamedTuple):
    """A shape's arrays. Triangles wind counter-clockwise seen from outside."""

    vertices: NDArray[np.float32]  # (n, 3)
    faces: NDArray[np.uint32]  # (m, 3)
    normals: NDArray[np.float32]  # (n, 3), of length 1
    texcoords: NDArray[np.float32]  # (n, 2)
    edges: NDArray[np.uint32]  # (k, 2): the wire frame, without the diagonals of faces


def make_mesh(
    vertices: ArrayLike, faces: ArrayLike, normals: ArrayLike, uv: ArrayLike, edges: ArrayLike
) -> Mesh:
    return Mesh(
        np.array(vertices, np.float32).reshape(-1, 3),
        np.array(faces, np.uint32).reshape(-1, 3),
        np.array(normals, np.float32).reshape(-1, 3),
        np.array(uv, np.float32).reshape(-1, 2),
        np.array(edges, np.uint32).reshape(-1, 2),
    )


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1; a zero vector stays zero."""
    length = np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    return vectors / np.where(length > 0, length, 1)


def fractions(count: int, what: str, least: int = 1) -> Floats:
    """`count` equal steps from 0 to 1, both ends included."""
    if count < least:
        raise ValueError(f"{what} must be at least {least}, not {count}")
    return np.arange(count + 1) / count


def lathe(radii: ArrayLike, heights: ArrayLike, degrees: Floats) -> Floats:
    """Turn a profile about the z axis: a row for each of its points, a column for each angle."""
    sine, cosine = sin_cos_degrees(degrees)
    radius, height = np.reshape(radii, (-1, 1)), np.reshape(heights, (-1, 1))
    return np.stack(np.broadcast_arrays(radius * cosine, radius * sine, height), -1)


def grid_uv(rows: int, columns: int) -> Floats:
    """Texture coordinates that stretch one picture over a grid of vertices."""
    return np.stack(np.meshgrid(fractions(columns - 1, "columns"), fractions(rows - 1, "rows")), -1)


def grid_quads(rows: int, columns: int) -> NDArray[np.integer[Any]]:
    """The corners of each cell of a grid of vertices: along the row first, then up."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
    return np.asarray(corner.reshape(-1, 1) + np.array([0, 1, columns + 1, columns]))


def grid_lines(rows: int, columns: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """A grid's segments, as pairs of vertices: those along each row, and those up each column."""
    index = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([index[:, :-1], index[:, 1:]], -1), np.stack([index[:-1].T, index[1:].T], -1)


def surface(points: Floats, normals: Floats) -> Mesh:
    """A grid of points as a mesh. Triangles and edges that collapse, as at a pole, are left out."""
    rows, columns = points.shape[:2]
    vertices = points.reshape(-1, 3)

    def apart(indices: NDArray[Any]) -> NDArray[Any]:
        corners = vertices[indices]
        kept: NDArray[Any] = indices[(corners != np.roll(corners, 1, 1)).any(2).all(1)]
        return kept

    faces = grid_quads(rows, columns)[:, [0, 1, 3, 1, 2, 3]].reshape(-1, 3)
    edges = np.concatenate([lines.reshape(-1, 2) for lines in grid_lines(rows, columns)])
    uv = grid_uv(rows, columns)
    return make_mesh(points, apart(faces), np.broadcast_to(normals, points.shape), uv, apart(edges))


def polygon(corners: Floats, uv: ArrayLike) -> Mesh:
    """A flat convex face."""
    count = len(corners)
    normal = unit(np.cross(corners[1] - corners[0], corners[2] - corners[0]))
    fan = [(0, n, n + 1) for n in range(1, count - 1)]
    return make_mesh(
        corners, fan, [normal] * count, uv, [(n, (n + 1) % count) for n in range(count)]
    )


def join(parts: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    placed = [
        part._replace(faces=part.faces + start, edges=part.edges + start)
        for part, start in zip(parts, starts, strict=True)
    ]
    return make_mesh(*(np.concatenate(arrays) for arrays in zip(*placed, strict=True)))


def scaled(mesh: Mesh, factor: float) -> Mesh:
    return mesh._replace(vertices=mesh.vertices * np.float32(factor))
