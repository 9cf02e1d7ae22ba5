import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyglm import glm

from softgl import transforms

numbers = st.floats(-10, 10)
points = st.tuples(numbers, numbers, numbers)


def close(ours, theirs):
    return np.allclose(ours, np.array(theirs), atol=1e-4)


@given(st.floats(-720, 720), points.filter(lambda p: np.abs(p).max() > 0.1), points)
def test_model_matrices_agree_with_glm(degrees, axis, offset):
    ours = transforms.multiply(
        transforms.translate(*offset), transforms.rotate(degrees, axis), transforms.scale(2, 3, 4)
    )
    theirs = (
        glm.translate(glm.vec3(offset))
        * glm.rotate(glm.radians(degrees), glm.vec3(axis))
        * glm.scale(glm.vec3(2, 3, 4))
    )
    assert close(ours, theirs)
    assert close(transforms.inverse(ours), glm.inverse(theirs))
    assert close(transforms.normal_matrix(ours), glm.inverseTranspose(glm.mat3(theirs)))
    assert close(transforms.apply(ours, [axis])[0], theirs * glm.vec3(axis))


def test_cameras_agree_with_glm():
    assert close(transforms.look_at((1, 2, 3)), glm.lookAt((1, 2, 3), (0, 0, 0), (0, 1, 0)))
    assert close(transforms.perspective(50, 2, 1, 9), glm.perspective(glm.radians(50), 2, 1, 9))
    assert close(transforms.frustum(-1, 2, -3, 4, 5, 6), glm.frustum(-1, 2, -3, 4, 5, 6))
    assert close(transforms.ortho(-1, 2, -3, 4, 5, 6), glm.ortho(-1, 2, -3, 4, 5, 6))


@given(points)
def test_a_point_lands_where_the_pinhole_model_puts_it(point):
    intrinsics = np.array([[500, 3, 310], [0, 480, 250], [0, 0, 1]])
    pose = transforms.translate(1, 2, 30) @ transforms.rotate(25, (1, 2, 3))
    u, v, z = intrinsics @ (pose @ [*point, 1])[:3]
    camera = transforms.from_intrinsics(intrinsics, 640, 480, 1, 99) @ transforms.from_pose(
        pose[:3]
    )
    x, y, _ = transforms.apply(camera, point)
    assert np.allclose([(x + 1) * 320 - 0.5, (1 - y) * 240 - 0.5], [u / z, v / z])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("perspective", (45, 1, 0, 10), "0 < near < far"),
        ("perspective", (0, 1, 1, 10), "fov"),
        ("ortho", (0, 0, 0, 1), "must differ"),
        ("look_at", ((0, 5, 0),), "along up"),
        ("rotate", (10, (0, 0, 0)), "axis"),
        ("scale", (1, 2), "3 finite numbers"),
        ("inverse", (np.zeros((4, 4)),), "singular"),
        ("multiply", (np.eye(3), np.eye(4)), "4 x 4"),
        ("from_pose", (transforms.translate(1, 2, 3).T,), "last row"),
        ("from_intrinsics", ([[9, 0, 0], [0, 9, 0], [4, 4, 1]], 8, 8, 1, 2), "intrinsics are"),
    ],
)
def test_what_has_no_matrix_is_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(transforms, function)(*arguments)
