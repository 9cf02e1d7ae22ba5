"""Ready-made shapes, as arrays and as one-line draws."""

from softgl.kit.shapes.mesh import Mesh
from softgl.kit.shapes.newell import teapot
from softgl.kit.shapes.solids import (
    cone,
    cube,
    cylinder,
    dodecahedron,
    icosahedron,
    octahedron,
    sphere,
    tetrahedron,
    torus,
)

__all__ = [
    "Mesh",
    "cone",
    "cube",
    "cylinder",
    "dodecahedron",
    "icosahedron",
    "octahedron",
    "sphere",
    "teapot",
    "tetrahedron",
    "torus",
]
