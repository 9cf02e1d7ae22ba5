"""Ten textured rings, 200,000 triangles in all, casting shadows on a floor."""

import sys

import common
import numpy as np
import pyrender
from trimesh.transformations import euler_matrix, translation_matrix

np.infty = np.inf  # pyrender 0.1.45 uses this name, which NumPy 2 dropped


def mesh(positions, normals, uv, triangles):
    texture = pyrender.Texture(source=common.checks(), source_channels="RGB")
    material = pyrender.MetallicRoughnessMaterial(
        baseColorTexture=texture, metallicFactor=0.1, roughnessFactor=0.5
    )
    part = pyrender.Primitive(
        positions, normals, texcoord_0=uv, indices=triangles, material=material
    )
    return pyrender.Mesh([part])


scene = pyrender.Scene(bg_color=(0.5, 0.6, 0.8, 1), ambient_light=(0.1, 0.1, 0.1))
corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], "f4")
scene.add(mesh(8 * corners, [(0, 0, 1)] * 4, corners[:, :2], [(0, 1, 2), (0, 2, 3)]))
rings = [scene.add(mesh(*common.torus(125, 80))) for _ in range(10)]
scene.add(pyrender.DirectionalLight(intensity=3), pose=euler_matrix(0.6, -0.4, 0))
eye = translation_matrix((0, -9, 7)) @ euler_matrix(0.95, 0, 0)
scene.add(pyrender.PerspectiveCamera(yfov=0.8, znear=1, zfar=30), pose=eye)
renderer = pyrender.OffscreenRenderer(640, 480)


def frame(n):
    for i, ring in enumerate(rings):
        place = translation_matrix((2.4 * (i % 5) - 4.8, 3.5 * (i // 5) - 1.5, 1.4))
        scene.set_pose(ring, place @ euler_matrix(0.1 * n + i, i, 0))
    return renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)[0]


common.save(frame(7)) if "--once" in sys.argv else common.time_frames(frame)
