"""Rewrites the parts of OBJ and MTL files that trimesh would misread without a word."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np

from softgl.kit.models.polygons import concave

_RELATIVE_FACE = re.compile(r"\nf [^\n-]*-")
_POLYGON = re.compile(r"\nf((?: +\S+){4,})")
_TEXTURE = re.compile(r'(?im)\nmap_Kd(?: -\w+(?: (?:[-+.\de]+|on|off|[rgbmlz]))+(?= ))* "?(.*?)"?$')


def tidy_materials(text: str) -> str:
    """A texture's name loses its quotes, and the options before it."""
    return _TEXTURE.sub(r"\nmap_Kd \1", _plain_lines(text))


def _plain_lines(text: str) -> str:
    """Each line starts with a line end and its keyword, and has single spaces and no comment."""
    text = "\n" + text.replace("\\\n", " ").replace("\t", " ")

    def kept(comment: re.Match[str]) -> str:
        """A material's name may look like one, as in 3ds Max's "Material #25"."""
        line = text[text.rfind("\n", 0, comment.start()) : comment.end()]
        return comment[0] * bool(re.match(r"\s*(use|new)mtl [^#]*#\w", line))

    text = re.sub(r"#(?<!\S#).*", kept, text)
    return re.sub("  +", " ", text).replace("\n ", "\n").replace(" \n", "\n")


def tidy(text: str) -> str:
    text = _plain_lines(text)
    if _RELATIVE_FACE.search(text):
        text = _with_absolute_indices(text)
    return _without_concave_faces(text)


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


def _without_concave_faces(text: str) -> str:
    pieces = _POLYGON.split(text)
    polygons = pieces[1::2]
    if not polygons:
        return text
    vertices = np.array(re.findall(r"\nv +(\S+) +(\S+) +(\S+)", text), float).reshape(-1, 3)
    counts = np.array([len(polygon.split()) for polygon in polygons])
    numbers = np.array(re.sub(r"/\S*", "", "".join(polygons)).split(), int) - 1
    pieces[1::2] = ["\nf" + polygon for polygon in polygons]
    for n, faces in concave(vertices, numbers, counts):
        corners = np.array(polygons[n].split())
        pieces[2 * n + 1] = "".join("\nf " + " ".join(face) for face in corners[faces])
    return "".join(pieces)
