"""The shapes under GLUT's names. As in GLUT, only the teapot has texture coordinates."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, ParamSpec

from softgl.gl import GLGeometrySOFTGL, glDrawGeometrySOFTGL
from softgl.kit.shapes import newell, solids
from softgl.kit.shapes.drawing import Retained, geometry
from softgl.kit.shapes.mesh import Mesh, scaled

P = ParamSpec("P")


def _dodecahedron() -> Mesh:
    """Its radius is the square root of 3."""
    return solids.dodecahedron(math.sqrt(3))


def _teapot(size: float) -> Mesh:
    """GLUT's winds clockwise, and programs that cull faces allow for that."""
    mesh = newell.teapot(size, 8)
    return mesh._replace(faces=mesh.faces[:, ::-1], texcoords=mesh.texcoords[:, ::-1])


# Programs draw these at many sizes, and scaling a mesh is much quicker than making one.
_SCALABLE = {solids.cube, solids.sphere, _teapot}


@functools.lru_cache(16)
def _unit_size(shape: Callable[..., Mesh], *detail: int) -> Mesh:
    return shape(1.0, *detail)


def _build(wire: bool, shape: Callable[..., Mesh], arguments: tuple[Any, ...]) -> GLGeometrySOFTGL:
    if shape in _SCALABLE:
        mesh = scaled(_unit_size(shape, *arguments[1:]), arguments[0])
    else:
        mesh = shape(*arguments)
    return geometry(mesh, wire, textured=shape is _teapot)


_retained = Retained(_build)


def _pair(name: str, shape: Callable[P, Mesh]) -> tuple[Callable[P, None], Callable[P, None]]:
    def drawer(wire: bool) -> Any:
        def draw(*arguments: Any) -> None:
            glDrawGeometrySOFTGL(_retained[wire, shape, arguments])

        draw.__name__ = draw.__qualname__ = f"glut{'Wire' if wire else 'Solid'}{name}"
        draw.__doc__ = shape.__doc__
        return draw

    return drawer(False), drawer(True)


glutSolidCube, glutWireCube = _pair("Cube", solids.cube)
glutSolidSphere, glutWireSphere = _pair("Sphere", solids.sphere)
glutSolidCone, glutWireCone = _pair("Cone", solids.cone)
glutSolidCylinder, glutWireCylinder = _pair("Cylinder", solids.cylinder)
glutSolidTorus, glutWireTorus = _pair("Torus", solids.torus)
glutSolidTeapot, glutWireTeapot = _pair("Teapot", _teapot)
glutSolidTetrahedron, glutWireTetrahedron = _pair("Tetrahedron", solids.tetrahedron)
glutSolidOctahedron, glutWireOctahedron = _pair("Octahedron", solids.octahedron)
glutSolidIcosahedron, glutWireIcosahedron = _pair("Icosahedron", solids.icosahedron)
glutSolidDodecahedron, glutWireDodecahedron = _pair("Dodecahedron", _dodecahedron)
