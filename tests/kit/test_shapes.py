import math

import numpy as np
import pytest

from softgl import gl, shapes
from tests.gl.classic.scenes import cells, enable, perspective

ROOT_5 = math.sqrt(5)


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        (shapes.cube(2), 8),
        (shapes.sphere(2, 200, 100), 32 * math.pi / 3),
        (shapes.cone(1, 3, 200, 2), math.pi),
        (shapes.cylinder(2, 3, 200, 2), 12 * math.pi),
        (shapes.torus(0.5, 2, 200, 200), math.pi**2),
        (shapes.tetrahedron(), 8 / (9 * math.sqrt(3))),
        (shapes.octahedron(), 4 / 3),
        (shapes.dodecahedron(math.sqrt(3)), 10 + 2 * ROOT_5),
        (shapes.icosahedron(), 2 / 3 * math.sqrt(10 + 2 * ROOT_5)),
    ],
)
def test_solids_face_outwards_and_enclose_their_volume(mesh, volume):
    a, b, c = mesh.vertices[mesh.faces.T].astype(float)
    outwards = np.cross(b - a, c - a)
    assert (a * outwards).sum() / 6 == pytest.approx(volume, rel=1e-3)
    assert ((outwards * mesh.normals[mesh.faces].sum(1)).sum(1) > 0).all()
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1)


def test_the_teapot_has_gluts_extent():
    vertices = shapes.teapot(2, 7).vertices
    assert vertices.min(0) == pytest.approx([-3, -1.575, -2], abs=1e-3)
    assert vertices.max(0) == pytest.approx([3.434, 1.575, 2], abs=1e-3)


def test_too_few_slices_are_refused():
    with pytest.raises(ValueError, match="slices must be at least 2, not 0"):
        shapes.sphere(1, 0, 4)


@pytest.mark.parametrize("style", ["solid", "wire"])
def test_glut_shapes(style, make_context, golden):
    ctx = make_context(256, 192)
    perspective(gl, 5)
    if style == "solid":
        enable(gl, "LIGHTING", "LIGHT0")
        gl.glLightfv(gl.GL_LIGHT0, gl.GL_POSITION, (-0.4, 0.6, 1, 0))
    gl.glRotatef(-40, -0.6, 1, 0)
    arguments = {
        "Cube": (1.8,),
        "Sphere": (1.5, 12, 8),
        "Cone": (1, 1.8, 12, 2),
        "Cylinder": (0.9, 1.4, 12, 2),
        "Torus": (0.4, 1.2, 8, 14),
        "Teapot": (1.1,),
        **dict.fromkeys(["Tetrahedron", "Octahedron", "Dodecahedron", "Icosahedron"], ()),
    }
    for (name, given), _ in zip(arguments.items(), cells(gl, 4, 3), strict=False):
        getattr(shapes, f"glut{style.title()}{name}")(*given)
    golden.check(ctx)


def test_a_list_keeps_a_mesh_as_it_was(ctx):
    mesh = shapes.cube(1)
    gl.glNewList(1, gl.GL_COMPILE)
    shapes.draw(mesh)
    gl.glEndList()
    mesh.vertices[:] = 0
    assert not ctx.pixels().any()
    gl.glCallList(1)
    assert np.count_nonzero(ctx.pixels()[..., 0]) == 32 * 32
