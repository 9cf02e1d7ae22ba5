"""What geometry leaves in the arena for the tiles, and the arithmetic that both do on it."""

from __future__ import annotations

from softgl.raster.records import Record, f32, i16, i32
from softgl.raster.simd import (
    Pointer,
    Static,
    Vector,
    cast,
    fma,
    inline,
    join,
    load,
    shuffle,
    store,
    transpose,
    vector,
)
from softgl.raster.topology import Topology

_POINTS = int(Topology.POINTS)

# How a primitive covers pixels. An entry has this in the low bits of its record's offset.
TRIANGLE, LINE, BOX = range(3)
KIND_BITS = 3

LAYER_SHIFT = 16  # above its draw's number, an entry has the layer that it goes to

RECORD_SHIFT = 6
RECORD_BYTES = 1 << RECORD_SHIFT

Group = tuple[Vector, Vector, Vector, Vector]

LOW_HALF, HIGH_HALF = Static(0, 1, 2, 3), Static(4, 5, 6, 7)


class Primitive(Record):
    """A frame of three corners that interpolates everything; a triangle also covers it.

    The first corner is at (x, y) in subpixels, and the others, counter-clockwise, at the edge
    vectors from it. Each group of four words is loaded as one.
    """

    x = i32
    y = i32
    edge1_x = f32
    edge1_y = f32

    edge2_x = f32
    edge2_y = f32
    weight1 = f32  # the corner's 1 / w, relative to the first corner's
    weight2 = f32

    z = f32
    z_by_x = f32
    z_by_y = f32
    inverse_w = f32  # negative if the primitive faces back

    vertices = i32 * 3  # arena offsets of the corners' varyings
    provoking = i32

    # The rest is there only if the pipeline `has_extras`.
    number = i32
    size = f32  # of a point, in pixels, or else 0
    length = f32  # of a line, in pixels, or else 0
    stipple = f32

    origin_x = i32  # a point's centre, or a line's start
    origin_y = i32
    direction_x = f32  # of a line, with length 1
    direction_y = f32


class Entry(Record):
    """A primitive or an operation in a bin, with the pixels that it may touch."""

    x0 = i16
    y0 = i16
    x1 = i16
    y1 = i16
    primitive = i32
    draw = i32


@inline
def has_spots(draw: Pointer) -> bool:
    has: bool = draw.topology == _POINTS and draw.pipeline.allows_spots != 0
    return has


@inline
def lane_numbers() -> Vector:
    return vector(i32, 0, 1, 2, 3, 4, 5, 6, 7)


@inline
def determinant(ax: Vector, ay: Vector, bx: Vector, by: Vector) -> Vector:
    """`ax * by - ay * bx` with the exact sign: the second fma recovers the product's rounding."""
    product = ay * bx
    return fma(ax, by, -product) + fma(-ay, bx, product)


@inline
def two_groups(base: Pointer, first: int, second: int) -> Vector:
    return join(load(cast(f32, base + first), 4), load(cast(f32, base + second), 4))


@inline
def gather_groups(base: Pointer, places: Pointer, stride: int) -> Group:
    """The four words at `base + places[stride * lane]` for eight lanes, as four vectors."""
    words: Group = transpose(
        two_groups(base, places[0], places[4 * stride]),
        two_groups(base, places[stride], places[5 * stride]),
        two_groups(base, places[2 * stride], places[6 * stride]),
        two_groups(base, places[3 * stride], places[7 * stride]),
    )
    return words


@inline
def store_groups(target: Pointer, stride: int, x: Vector, y: Vector, z: Vector, w: Vector) -> None:
    """Write each of eight lanes' four words together, `stride` words after the last lane's."""
    groups = transpose(x, y, z, w)
    for lane in range(4):
        store(target + lane * stride, shuffle(groups[lane], LOW_HALF))
        store(target + (lane + 4) * stride, shuffle(groups[lane], HIGH_HALF))


@inline
def load_groups(words: Pointer) -> Group:
    """Eight groups of four words, one after the other, as four vectors."""
    groups: Group = transpose(
        join(load(words, 4), load(words + 16, 4)),
        join(load(words + 4, 4), load(words + 20, 4)),
        join(load(words + 8, 4), load(words + 24, 4)),
        join(load(words + 12, 4), load(words + 28, 4)),
    )
    return groups


@inline
def gather_words(words: Pointer, places: Pointer) -> Vector:
    low = vector(i32, words[places[0]], words[places[1]], words[places[2]], words[places[3]])
    high = vector(i32, words[places[4]], words[places[5]], words[places[6]], words[places[7]])
    return join(low, high)


@inline
def depth_along_x(dx: Vector, z_by_x: Vector, z: Vector) -> Vector:
    """Depth is a plane, evaluated first along x and then along y from exact distances.

    It therefore does not depend on where a tile or a strip begins, nor on the shader.
    """
    return fma(dx, z_by_x, z)


@inline
def whole_line_width(draw: Pointer) -> int:
    return max(1, int(draw.line_width + 0.5))
