"""trimesh cuts every polygon into a fan from its first corner, which would fill a notch."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softgl.kit.drawing import check_faces
from softgl.kit.extras import import_extra


def concave(
    vertices: NDArray[Any], numbers: NDArray[Any], counts: NDArray[Any]
) -> Iterator[tuple[int, NDArray[Any]]]:
    """Each polygon that a fan gets wrong, and faces to stand for it, as rows of its own corners.

    `numbers` has the vertex numbers of one polygon after another, and `counts` how many each has.
    """
    check_faces(numbers, len(vertices))
    starts = counts.cumsum() - counts
    for count in np.unique(counts[counts > 3]):
        (chosen,) = np.nonzero(counts == count)
        points = vertices[numbers[starts[chosen, None] + np.arange(count)]]
        fans = np.cross(points[:, 1:-1] - points[:, :1], points[:, 2:] - points[:, :1])
        axes = np.abs(fans.sum(1)).argmax(1)  # along which each is seen most nearly face on
        areas = fans[np.arange(len(fans)), :, axes]
        for n in np.flatnonzero((areas > 0).any(1) & (areas < 0).any(1)):
            yield chosen[n], _cut(np.delete(points[n], axes[n], axis=1))


def _cut(outline: NDArray[np.float64]) -> NDArray[Any]:
    if len(outline) == 4:  # its other diagonal lies inside
        return np.array([[1, 2, 3, 0]])
    earcut = import_extra("mapbox_earcut", "models", "a concave polygon")
    order = earcut.triangulate_float64(outline.copy("C"), np.array([len(outline)], np.uint32))
    return np.asarray(order, int).reshape(-1, 3)


def mend_ply(mesh: Any) -> None:
    """A polygon's new triangles take the places of its fan's, and so keep their colours."""
    from trimesh.geometry import triangulate_quads

    if not len(getattr(mesh, "faces", ())):
        return
    polygons = _ply_polygons(mesh.metadata["_ply_raw"]["face"]["data"])
    if len(polygons) == len(mesh.faces):
        return
    counts = np.fromiter(map(len, polygons), int)
    starts, corners = counts.cumsum() - counts, np.arange(counts.sum())
    is_even = polygons.ndim == 2
    fans = triangulate_quads(
        corners.reshape(polygons.shape) if is_even else np.split(corners, starts[1:])
    )
    faces, numbers = np.array(mesh.faces), np.zeros_like(corners)
    numbers[fans] = faces  # not the file's, where texture coordinates have split a vertex
    lowest = fans.min(1)
    by_polygon = np.argsort(lowest, kind="stable")
    firsts = np.searchsorted(lowest[by_polygon], starts)
    for n, pieces in concave(np.asarray(mesh.vertices), numbers, counts):
        triangles = np.resize(triangulate_quads(pieces), (counts[n] - 2, 3))
        triangles[len(pieces) * (pieces.shape[1] - 2) :] = 0  # it had corners in a line
        faces[by_polygon[firsts[n] :][: len(triangles)]] = numbers[starts[n] + triangles]
    with mesh._cache:  # which has the file's normals
        mesh.faces = faces


def _ply_polygons(rows: Any) -> NDArray[Any]:
    """From the faces of a file in text, which are a dict, or in binary."""
    names = list(rows) if isinstance(rows, dict) else rows.dtype.names
    name = next((each for each in names if each.startswith("vertex_ind")), names[0])
    return np.asarray(rows[name] if isinstance(rows, dict) else rows[name]["f1"])
