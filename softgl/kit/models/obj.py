"""Rewrites the parts of an OBJ file that trimesh would misread without a word."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np

from softgl.kit.extras import import_extra

_RELATIVE_FACE = re.compile(r"\nf [^\n-]*-")
_POLYGON = re.compile(r"\nf((?: +\S+){5,})")


def tidy(text: str) -> str:
    text = "\n" + text.replace("\\\n", " ").replace("\t", " ")
    text = re.sub(r"\n +", "\n", re.sub(r"#(?<!\S#).*", "", text))
    if _RELATIVE_FACE.search(text):
        text = _with_absolute_indices(text)
    if _POLYGON.search(text):
        vertices = re.findall(r"\nv +(\S+) +(\S+) +(\S+)", text)
        text = _POLYGON.sub(lambda face: _triangles(face[1].split(), vertices) or face[0], text)
    return text


def _with_absolute_indices(text: str) -> str:
    """-1 is the last vertex so far, but trimesh takes it for the last of the file."""
    lines = []
    seen: Counter[str] = Counter()

    def absolute(corner: str) -> str:
        numbers = zip(corner.split("/"), ("v", "vt", "vn"), strict=False)
        return "/".join(str(seen[kind] + 1 + int(n)) if n[:1] == "-" else n for n, kind in numbers)

    for line in text.split("\n"):
        keyword, _, rest = line.partition(" ")
        seen[keyword] += 1
        lines.append(" ".join(["f", *map(absolute, rest.split())]) if keyword == "f" else line)
    return "\n".join(lines)


def _triangles(corners: list[str], vertices: list[tuple[str, ...]]) -> str | None:
    """Faces to stand for a concave polygon, which trimesh would cut into a fan like any other."""
    points = np.array([vertices[int(corner.partition("/")[0]) - 1] for corner in corners], float)
    fan = np.cross(points[1:-1] - points[0], points[2:] - points[0])
    flattest = np.abs(fan.sum(0)).argmax()
    if (fan[:, flattest] >= 0).all() or (fan[:, flattest] <= 0).all():
        return None
    earcut = import_extra("mapbox_earcut", "models", "a concave polygon")
    outline = np.ascontiguousarray(np.delete(points, flattest, axis=1))
    order = earcut.triangulate_float64(outline, np.array([len(outline)], np.uint32))
    return "".join(
        f"\nf {corners[a]} {corners[b]} {corners[c]}" for a, b, c in order.reshape(-1, 3)
    )
