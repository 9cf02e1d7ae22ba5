"""pyrender's platforms, lights and flags."""

import sys

import numpy as np
import pyrender
import pytest
import trimesh
from pyrender import RenderFlags

np.infty = np.inf  # pyrender 0.1.45 uses this name, which NumPy 2 dropped


def at(x, y, z):
    return trimesh.transformations.translation_matrix((x, y, z))


def scene(light):
    """A red ball that shades the wall to its left."""
    made = pyrender.Scene(bg_color=(0, 0, 1.0, 0))
    red = pyrender.MetallicRoughnessMaterial(baseColorFactor=(1.0, 0, 0, 1), metallicFactor=0)
    made.add(pyrender.Mesh.from_trimesh(trimesh.creation.icosphere(2, 0.5), red), pose=at(0, 0, 1))
    made.add(pyrender.Mesh.from_trimesh(trimesh.creation.box((3, 3, 0.02)), smooth=False))
    made.add(pyrender.OrthographicCamera(2, 2, 1, 9), pose=at(0, 0, 4))
    made.add(light, pose=trimesh.transformations.euler_matrix(0, 0.8, 0) @ at(0, 0, 5))
    return made


@pytest.fixture
def renderer(request, monkeypatch):
    monkeypatch.delenv("PYOPENGL_PLATFORM", raising=False)
    if platform := getattr(request, "param", "egl"):
        monkeypatch.setenv("PYOPENGL_PLATFORM", platform)
    made = pyrender.OffscreenRenderer(64, 64)
    yield made
    made.delete()


@pytest.mark.parametrize("renderer", ["egl", "osmesa", None], indirect=True)
def test_each_platform(renderer):
    color, depth = renderer.render(scene(pyrender.DirectionalLight()), RenderFlags.FLAT)
    assert color[32, 32].tolist() == [255, 0, 0]
    assert color[0, 0].tolist() == [0, 0, 255]
    assert depth[32, 32] > 0 == depth[0, 0]
    assert "pyglet" not in sys.modules


def test_a_shadow(renderer):
    lit = scene(pyrender.DirectionalLight(intensity=3))
    color, _ = renderer.render(lit, RenderFlags.SHADOWS_DIRECTIONAL | RenderFlags.RGBA)
    assert color[32, 15, 0] == 0
    assert color[32, 49, 0] > 50
    assert color[0, 0, 3] == 0
