"""4 x 4 matrices as GL lists them: 16 numbers, column by column.

Every sum is spelt out in one order, with no BLAS, so all machines get the same bits. The numbers
are Python floats, or doubles of code that is being emitted: nothing here branches on one.
"""

import math
from collections.abc import Sequence
from typing import Any

from softgl.units.angles import sin_cos_degrees

Vector = Sequence[Any]
Matrix = Sequence[Any]

IDENTITY = tuple(float(row == column) for column in range(4) for row in range(4))


def transform(m: Matrix, vector: Vector) -> list[Any]:
    x, y, z, w = vector
    xx, xy, xz, xw, yx, yy, yz, yw, zx, zy, zz, zw, wx, wy, wz, ww = m
    return [
        xx * x + yx * y + zx * z + wx * w,
        xy * x + yy * y + zy * z + wy * w,
        xz * x + yz * y + zz * z + wz * w,
        xw * x + yw * y + zw * z + ww * w,
    ]


def multiply(a: Matrix, b: Matrix) -> list[Any]:
    return [value for n in (0, 4, 8, 12) for value in transform(a, b[n : n + 4])]


def transpose(m: Matrix) -> list[Any]:
    return [value for n in range(4) for value in m[n::4]]


def inverse_transpose(m: Matrix) -> list[Any]:
    return transpose(inverse(m))


def transform_plane(m: Matrix, plane: Vector) -> list[float]:
    """The plane that holds the points of `plane` once `m` has moved them."""
    return transform(inverse_transpose(m), plane)


def translated(m: Matrix, x: Any, y: Any, z: Any) -> list[Any]:
    return [*m[:12], *transform(m, (x, y, z, 1.0))]


def scaled(m: Matrix, x: Any, y: Any, z: Any) -> list[Any]:
    return [*(m[n] * (x, y, z)[n // 4] for n in range(12)), *m[12:]]


def rotated(m: Matrix, degrees: Any, x: Any, y: Any, z: Any) -> list[Any]:
    """A turn about an axis of no length leaves the matrix as it is."""
    s, c = sin_cos_degrees(degrees * (x * x + y * y + z * z != 0.0))
    x, y, z = normalize((x, y, z))
    t = 1.0 - c
    columns = (
        (x * x * t + c, y * x * t + z * s, z * x * t - y * s),
        (x * y * t - z * s, y * y * t + c, z * y * t + x * s),
        (x * z * t + y * s, y * z * t - x * s, z * z * t + c),
    )
    return [*(dot(m[n:12:4], column) for column in columns for n in range(4)), *m[12:]]


def frustum(
    left: float, right: float, bottom: float, top: float, near: float, far: float
) -> list[float]:
    width, height, depth = right - left, top - bottom, near - far
    return [
        *(2 * near / width, 0.0, 0.0, 0.0),
        *(0.0, 2 * near / height, 0.0, 0.0),
        *((right + left) / width, (top + bottom) / height, (far + near) / depth, -1.0),
        *(0.0, 0.0, 2 * far * near / depth, 0.0),
    ]


def ortho(
    left: float, right: float, bottom: float, top: float, near: float, far: float
) -> list[float]:
    width, height, depth = right - left, top - bottom, near - far
    return [
        *(2 / width, 0.0, 0.0, 0.0),
        *(0.0, 2 / height, 0.0, 0.0),
        *(0.0, 0.0, 2 / depth, 0.0),
        *(-(right + left) / width, -(top + bottom) / height, (far + near) / depth, 1.0),
    ]


def perspective(fovy_degrees: float, aspect: float, near: float, far: float) -> list[float]:
    sine, cosine = sin_cos_degrees(fovy_degrees / 2)
    focal, depth = cosine / sine, near - far
    return [
        *(focal / aspect, 0.0, 0.0, 0.0),
        *(0.0, focal, 0.0, 0.0),
        *(0.0, 0.0, (far + near) / depth, -1.0),
        *(0.0, 0.0, 2 * far * near / depth, 0.0),
    ]


def look_at(eye: Vector, target: Vector, up: Vector) -> list[float]:
    back = normalize([e - t for e, t in zip(eye, target, strict=True)])
    right = normalize(cross(up, back))
    rows = [(*axis, -dot(axis, eye)) for axis in (right, cross(back, right), back)]
    return transpose([*rows[0], *rows[1], *rows[2], 0.0, 0.0, 0.0, 1.0])


def normal_matrix(m: Matrix) -> list[Any]:
    """The inverse transpose of the upper left 3 x 3, as three columns padded to four numbers."""
    x, y, z = m[0:3], m[4:7], m[8:11]
    columns = cross(y, z), cross(z, x), cross(x, y)
    scale = _reciprocal(dot(x, columns[0]))
    return [value for a, b, c in columns for value in (a * scale, b * scale, c * scale, 0.0)]


def determinant(m: Matrix) -> float:
    return float(transform(m, _adjugate(m)[:4])[0])


def inverse(m: Matrix) -> list[float]:
    """A singular matrix gives its adjugate, which is finite."""
    adjugate = _adjugate(m)
    scale = _reciprocal(transform(m, adjugate[:4])[0])
    return [value * scale for value in adjugate]


def _adjugate(m: Matrix) -> list[float]:
    """By 2 x 2 minors: those of the left pair of columns, and those of the right."""
    a, b, c, d = m[0:4], m[4:8], m[8:12], m[12:16]

    def minors(p: Vector, q: Vector) -> tuple[Vector, Vector]:
        return cross(p, q), [p[n] * q[3] - q[n] * p[3] for n in range(3)]

    def row(p: Vector, upper: Vector, lower: Vector, sign: float) -> list[float]:
        turned = cross(p, lower)
        return [*(sign * (turned[n] + upper[n] * p[3]) for n in range(3)), -sign * dot(p, upper)]

    left, right = minors(a, b), minors(c, d)
    return transpose(
        [*row(b, *right, 1), *row(a, *right, -1), *row(d, *left, 1), *row(c, *left, -1)]
    )


def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> list[Any]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def divisor_of(vector: Vector) -> Any:
    """The length of its first three numbers, or 1 in place of 0."""
    square = dot(vector, vector)
    return _not_zero(square.sqrt() if hasattr(square, "sqrt") else math.sqrt(square))


def normalize(vector: Vector) -> list[Any]:
    """Three numbers scaled to length 1; a zero vector stays zero."""
    length = divisor_of(vector)
    return [vector[0] / length, vector[1] / length, vector[2] / length]


def _reciprocal(value: Any) -> Any:
    return 1.0 / _not_zero(value)


def _not_zero(value: Any) -> Any:
    return value + (value == 0.0)
