import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softgl
from softgl import transforms
from softgl.kit import shapes

QUAD = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
CAMERA = np.array([[60, 2, 30.3], [0, 55, 21.8], [0, 0, 1]])
AHEAD = transforms.translate(0, 0, 4)


def cast_rays(triangles, width, height):
    """The pinhole model by brute force: each pixel's depth, face, and distance from any edge."""
    v, u = np.mgrid[:height, :width]
    rays = np.stack([u, v, np.ones_like(u)], -1) @ np.linalg.inv(CAMERA).T
    weights = np.stack([rays @ np.linalg.inv(corners) for corners in triangles])
    depths = 1 / weights.sum(-1)
    inside = (weights * depths[..., None]).min(-1)
    depths = np.where((inside > 0) & (depths > 0), depths, np.inf)
    hit = np.isfinite(depths).any(0)
    return (
        np.where(hit, depths.min(0), 0),
        np.where(hit, depths.argmin(0), -1),
        np.abs(inside).min(0),
    )


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([1e-3, 1, 1e3]), st.sampled_from([0, 1e6]))
def test_depth_and_ids_are_those_of_the_pinhole_model(seed, unit, far_off):
    rng = np.random.default_rng(seed)
    mesh = shapes.icosahedron()
    pose = transforms.translate(*rng.uniform(-0.5, 0.5, 2) * unit, 3 * unit)
    pose = pose @ transforms.rotate(rng.uniform(0, 360), rng.uniform(0.1, 1, 3))
    vertices = mesh.vertices.astype(float) * unit
    depth, ids, margin = cast_rays(transforms.apply(pose, vertices)[mesh.faces], 63, 47)
    pose = pose @ transforms.translate(-far_off, 0, 0)
    seen = softgl.render_mesh(np.add(vertices, (far_off, 0, 0)), mesh.faces, (63, 47), pose, CAMERA)
    clear = margin > 0.003
    assert (ids[clear] >= 0).sum() > 300
    assert np.array_equal(seen.ids[clear], ids[clear])
    assert np.allclose(seen.depth[clear], depth[clear], rtol=1e-3, atol=0)


def test_a_floor_that_runs_behind_the_camera_has_the_right_depth():
    floor = QUAD[:, [0, 2, 1]] * 50 + (0, 1, 0)
    depth = softgl.render_mesh(floor, HALVES, (63, 47), np.eye(4), CAMERA).depth
    assert np.allclose(depth[30:, 10], 55 / (np.arange(30, 47) - 21.8), rtol=1e-3)
    assert not depth[:21].any()


@pytest.mark.parametrize("red", [(255, 0, 0), (1, 0, 0), [(1.0, 0, 0)] * 4])
def test_labels_stay_whole_where_colour_is_smoothed(red):
    options = {"colors": red, "lit": False, "background": (0, 0, 1), "ids": [7, 2**30 + 1]}
    color, _, ids = softgl.render_mesh(QUAD, HALVES, (63, 47), AHEAD, CAMERA, samples=4, **options)
    assert np.unique(ids).tolist() == [-1, 7, 2**30 + 1]
    assert (color[22, 30].tolist(), color[0, 0].tolist()) == ([255, 0, 0], [0, 0, 255])
    assert ((color[..., 0] > 0) & (color[..., 2] > 0)).any()


def test_it_frames_the_mesh_and_keeps_the_callers_context(ctx, golden):
    mesh = shapes.teapot(500, 6)
    looks = {
        "normals": mesh.normals,
        "texcoords": mesh.texcoords,
        "texture": [[255, 90], [90, 255]],
    }
    color, depth, _ = softgl.render_mesh(mesh.vertices + 9000, mesh.faces, (96, 128), **looks)
    assert softgl.current_context() is ctx
    assert depth.any(0).mean() > 0.6
    assert not depth[:, [0, -1]].any()
    golden.check(color)


def test_nothing_to_see_is_all_background():
    for vertices, faces in (
        (QUAD - (0, 0, 9), HALVES),
        (QUAD[:0], HALVES[:0]),
        (QUAD * np.nan, HALVES),
    ):
        assert (softgl.render_mesh(vertices, faces, (8, 8), AHEAD).ids == -1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"faces": HALVES + 1}, "uses vertex 4, but there are 4"),
        ({"faces": [[0, 1, 2, 3]]}, r"faces must be shaped \(n, 3\)"),
        ({"faces": HALVES / 1}, "integers"),
        ({"colors": np.ones((2, 3))}, r"\(4, 3\) or \(4, 4\)"),
        ({"colors": (200.0, 0, 0)}, "from 0 to 1"),
        ({"texture": [[0]]}, "texcoords"),
        ({"ids": [1]}, "each of the 2 faces"),
        ({"pose": np.eye(3)}, "pose"),
        ({"intrinsics": (0, 1, 2, 3)}, "fx and fy"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        softgl.render_mesh(**{"vertices": QUAD, "faces": HALVES, "size": (8, 8), **options})
