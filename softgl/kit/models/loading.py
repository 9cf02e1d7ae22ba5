"""Model files, read by trimesh."""

from __future__ import annotations

import glob
import io
import json
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from softgl.kit.drawing import check_faces
from softgl.kit.extras import import_extra
from softgl.kit.files import StrPath, read_text
from softgl.kit.models import obj, polygons
from softgl.kit.models.parts import CLAY, Part, bounds
from softgl.kit.pictures import Pixels, to_rgba

FORMATS = ".obj", ".stl", ".ply", ".gltf", ".glb"
_WHITE = 1.0, 1.0, 1.0, 1.0


def load_model(path: StrPath) -> list[Part]:
    """Read a model with its colours, textures and scene graph. Warns of a missing texture."""
    path = Path(path)
    if not path.stat().st_size:
        raise ValueError(f"{path}: the file is empty")
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path}: a model's name ends in {', '.join(FORMATS)}")
    trimesh = import_extra("trimesh", "models", "reading a model")
    kind = path.suffix.lower()[1:]
    data = _contents(path, kind)
    neighbours = _Neighbours(trimesh.resolvers.FilePathResolver(path), path.parent)
    try:
        if kind == "gltf":
            json.loads(data)  # trimesh would hide the line where it goes wrong
        elif kind == "obj":
            data = obj.tidy(data.decode()).encode()
        with _complaints() as complaints:
            scene = trimesh.load_scene(io.BytesIO(data), kind, neighbours, process=False)
        if kind == "ply":
            for mesh in scene.geometry.values():
                polygons.mend_ply(mesh)
        parts = _parts(scene)
    except Exception as error:  # trimesh has no error of its own: a damaged file raises anything
        cause = " ".join(str(error).split())[:200] or "its parts do not agree"
        if isinstance(error, KeyError):
            cause = f"it lacks {cause}"
        raise ValueError(f"{path}: cannot read this as {kind.upper()}: {cause}") from error
    problems = [record.getMessage() for record in complaints.buffer]
    # What trimesh cannot decompress, it fills with zeros.
    if not any(np.any(np.less(*bounds(part.vertices))) for part in parts):
        cause = problems[0] if problems else "it may be cut short, or have only lines"
        raise ValueError(f"{path}: found no triangles or points to draw: {cause}")
    for problem in dict.fromkeys(problems + neighbours.problems):
        warnings.warn(f"{path}: {problem}", stacklevel=2)
    return parts


def _contents(path: Path, kind: str) -> bytes:
    """The file as trimesh expects it: text is UTF-8 with no byte-order mark, in Unix lines."""
    if kind == "obj":
        return read_text(path).encode()
    data = path.read_bytes()
    is_text = {"gltf": True, "stl": b"\0" not in data, "ply": b"format ascii" in data[:1024]}
    if not is_text.get(kind):
        return _tidy_binary(data, kind)
    text = read_text(path)
    if kind == "ply":  # trimesh would draw half a file without a word
        header, _, rows = text.partition("end_header")
        promised = sum(map(int, re.findall(r"(?m)^element\s+\S+\s+(\d+)", header)))
        if (found := rows.rstrip().count("\n")) < promised:
            raise ValueError(f"{path}: it is cut short: {found} of its {promised} rows are there")
    return text.encode()


def _tidy_binary(data: bytes, kind: str) -> bytes:
    if kind == "stl":  # some are padded after their 84 bytes of header and 50 for each triangle
        return data[: 84 + 50 * int.from_bytes(data[80:84], "little")]
    if kind == "ply" and (end := data.find(b"end_header")) > 0:
        return data[:end].decode(errors="replace").encode() + data[end:]
    return data


@contextmanager
def _complaints() -> Iterator[BufferingHandler]:
    """Keeps what trimesh logs of the parts that it passes over."""
    handler = BufferingHandler(sys.maxsize)
    handler.setLevel(logging.WARNING)
    logging.getLogger("trimesh").addHandler(handler)
    try:
        yield handler
    finally:
        logging.getLogger("trimesh").removeHandler(handler)


class _Neighbours:
    """Finds the files that a model names, as Windows or a URL spells them, and notes problems."""

    def __init__(self, resolver: Any, folder: Path) -> None:
        self._resolver, self._folder = resolver, folder
        self.problems: list[str] = []

    def get(self, name: str) -> bytes:
        data = self._read(name)
        suffix = Path(name).suffix.lower()
        if suffix == ".mtl":
            text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()
            return obj.tidy_materials(text).encode()
        if suffix in (*Image.registered_extensions(), ".exr", ".hdr", ".ktx2"):
            try:
                Image.open(io.BytesIO(data))
            except UnidentifiedImageError:  # trimesh would leave the texture out without a word
                self.problems.append(f"{name!r} is not a picture that Pillow reads")
        return data

    __getitem__ = get

    def _read(self, name: str) -> bytes:
        for spelling in self._spellings(name):
            with suppress(OSError, ValueError):
                return bytes(self._resolver.get(spelling))
        self.problems.append(f"{name!r} is not in its folder")
        raise FileNotFoundError(self.problems[-1])

    def _spellings(self, name: str) -> Iterator[str]:
        yield from (name, unquote(name), plain := name.replace("\\", "/"))
        # In either case, and with anything in place of letters that were not UTF-8.
        letters = (f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in glob.escape(plain))
        pattern = re.sub("\ufffd+", "*", "".join(letters))
        found = glob.glob(pattern, root_dir=self._folder)  # noqa: PTH207 (it may be absolute)
        yield from found[: len(found) == 1]


def _parts(scene: Any) -> list[Part]:
    placements: dict[str, list[NDArray[Any]]] = {}
    for node in scene.graph.nodes_geometry:
        placement, name = scene.graph[node]
        placements.setdefault(name, []).append(placement)
    textures: dict[int, Pixels] = {}
    return [
        _part(scene.geometry[name], textures)._replace(placements=where)
        for name, where in placements.items()
        if hasattr(scene.geometry[name], "visual") and len(scene.geometry[name].vertices)
    ]


def _part(geometry: Any, textures: dict[int, Pixels]) -> Part:
    vertices, visual = np.asarray(geometry.vertices), geometry.visual
    faces = np.asarray(getattr(geometry, "faces", ()))
    check_faces(faces, len(vertices))
    part = Part(vertices, faces if faces.size else None, _normals(geometry))
    if visual.kind == "texture":
        return _with_material(part, visual, textures)
    if visual.kind == "face":
        normals = None if part.normals is None else part.normals[faces.ravel()]
        corners = np.arange(faces.size).reshape(-1, 3)
        colors = np.repeat(visual.face_colors, 3, axis=0) / 255
        return Part(vertices[faces.ravel()], corners, normals, colors, tint=_WHITE)
    if visual.kind == "vertex" and len(visual.vertex_colors) == len(vertices):
        return part._replace(colors=np.asarray(visual.vertex_colors) / 255, tint=_WHITE)
    return part


def _normals(geometry: Any) -> NDArray[Any] | None:
    """The file's own. Asking trimesh would have it invent some, which round off every corner."""
    if "vertex_normals" not in geometry._cache:
        return None
    normals = np.asarray(geometry.vertex_normals)
    return normals if (np.abs(normals).sum(1) > 0).mean() > 0.9 else None


def _with_material(part: Part, visual: Any, textures: dict[int, Pixels]) -> Part:
    material = visual.material
    if hasattr(material, "baseColorFactor"):  # glTF, whose colours are linear
        image, factor = material.baseColorTexture, material.baseColorFactor
        cutoff = 0.5 if material.alphaCutoff is None else material.alphaCutoff
        part = part._replace(
            tint=_WHITE if factor is None else _for_screen(factor).tolist(),
            cutoff=cutoff if material.alphaMode == "MASK" else 0,
            blended=material.alphaMode == "BLEND",
        )
        if "color" in visual.vertex_attributes:
            part = part._replace(colors=_for_screen(visual.vertex_attributes["color"]))
    else:
        # trimesh gives a mesh that has coordinates but no material a grey picture of its own.
        image = material.image if material.image and material.image.format else None
        named = "kd" in material.kwargs
        part = part._replace(tint=(*material.diffuse[:3] / 255, 1) if named else CLAY)
        if image and visual.uv is not None:
            part = part._replace(tint=_WHITE, cutoff=0.5 if image.has_transparency_data else 0)
    if image is None or visual.uv is None:
        return part
    if id(image) not in textures:
        textures[id(image)] = to_rgba(image)
    return part._replace(texcoords=np.asarray(visual.uv), texture=textures[id(image)])


def _for_screen(linear: NDArray[Any]) -> NDArray[Any]:
    colors: NDArray[Any] = linear / (np.iinfo(linear.dtype).max if linear.dtype.kind in "iu" else 1)
    colors[..., :3] = np.sqrt(np.maximum(colors[..., :3], 0))
    return colors
