"""Drawing shapes with the current matrices, colour, material and texture."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from softgl import gl
from softgl.kit.shapes.mesh import Mesh

_MOST_VERTICES_KEPT = 2_000_000


def geometry(mesh: Mesh, wire: bool = False, textured: bool = True) -> gl.GLGeometrySOFTGL:
    mode, indices = (gl.GL_LINES, mesh.edges) if wire else (gl.GL_TRIANGLES, mesh.faces)
    texcoords = mesh.texcoords if textured else None
    return gl.GLGeometrySOFTGL(mode, mesh.vertices, indices, mesh.normals, texcoords)


def draw(mesh: Mesh, wire: bool = False) -> None:
    """Draw a mesh, or its edges. This copies its arrays; a display list keeps the copy."""
    gl.glDrawGeometrySOFTGL(geometry(mesh, wire))


class Retained(dict[tuple[Hashable, ...], gl.GLGeometrySOFTGL]):
    """Geometry by the arguments that `build` makes it from, for shapes drawn frame after frame."""

    def __init__(self, build: Callable[..., gl.GLGeometrySOFTGL]) -> None:
        self._build, self._vertices = build, 0

    def __missing__(self, arguments: tuple[Any, ...]) -> gl.GLGeometrySOFTGL:
        built = self._build(*arguments)
        if self._vertices > _MOST_VERTICES_KEPT:
            self.clear()
            self._vertices = 0
        self[arguments] = built
        self._vertices += built.size + 100  # for the objects themselves
        return built
