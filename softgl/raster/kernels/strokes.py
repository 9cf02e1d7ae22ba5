"""What the set-up of points and of lines share.

Those that are *inherited*, from a polygon or a clipped line, take their facing, number, provoking
vertex and depth offset from `chunk.template`.
"""

from __future__ import annotations

import math

from softgl.raster.kernels.chunk import PROVOKING
from softgl.raster.kernels.primitives import Primitive, store_groups
from softgl.raster.kernels.triangles import emit_groups, set_up_triangles
from softgl.raster.records import f32, i32
from softgl.raster.simd import Pointer, Vector, as_bits, cast, inline, kernel, load, spread, store


@inline
def begin_primitive(chunk: Pointer, numbers: Pointer) -> None:
    template = chunk.template
    template.z, template.inverse_w, template.number = 0.0, 1.0, numbers[0]
    template.provoking = chunk.vertex_base + numbers[PROVOKING] * chunk.vertex_bytes


@inline
def store_stroke(
    chunk: Pointer,
    depth: tuple[Vector, Vector, Vector, Vector],
    start: Vector,
    end: Vector,
    numbers: Pointer,
    inherited: bool,
) -> None:
    """The depth and vertex groups of primitives whose values run from one vertex to another."""
    z, z_by_x, z_by_y, inverse_w = depth
    start, end = (
        start * chunk.vertex_bytes + chunk.vertex_base,
        end * chunk.vertex_bytes + chunk.vertex_base,
    )
    provoking = load(numbers + PROVOKING, 8) * chunk.vertex_bytes + chunk.vertex_base
    if inherited:
        template = chunk.template
        z, inverse_w = z + template.z, inverse_w * template.inverse_w
        provoking = spread(i32, 8, template.provoking)
    store_groups(chunk.groups + 64, 4, z, z_by_x, z_by_y, inverse_w)
    first, second = as_bits(f32, start), as_bits(f32, end)
    store_groups(chunk.groups + 96, 4, first, second, first, as_bits(f32, provoking))


@inline
def copy_extras(chunk: Pointer, primitive: Pointer) -> None:
    store(cast(i32, primitive) + 16, load(cast(i32, chunk.template) + 16, 8))


@kernel
def emit_with_extras(chunk: Pointer, kind: int, lane: int) -> None:
    """Emit one lane of `chunk.groups`, with the template's extras."""
    primitive = cast(Primitive, chunk.pool.arena + chunk.worker.records_end)
    emit_groups(chunk, kind, 1 << lane, chunk.numbers)
    copy_extras(chunk, primitive)


@kernel
def emit_rectangle(
    chunk: Pointer, start: int, end: int, along_x: int, along_y: int, across_x: int, across_y: int
) -> None:
    """Two triangles that reach `along` past two vertices, and `across` to both sides.

    Setting them up overwrites `chunk.groups`.
    """
    spare = chunk.vertex_count
    for corner in range(4):
        ahead, left = (corner & 2) - 1, 2 * (corner & 1) - 1
        placed = chunk.screen + (spare + corner)
        store(cast(f32, placed), load(cast(f32, chunk.screen + (end if ahead > 0 else start)), 4))
        placed.x += ahead * along_x + left * across_x
        placed.y += ahead * along_y + left * across_y
    store(chunk.triangles, spread(i32, 24, spare))
    for corner in range(3):
        chunk.triangles[corner], chunk.triangles[3 + corner] = spare + corner, spare + 1 + corner
    first = chunk.entry_count
    set_up_triangles(chunk, chunk.triangles, chunk.numbers, 2, False)
    for index in range(first, chunk.entry_count):
        primitive = cast(Primitive, chunk.pool.arena + chunk.entries[index].primitive)
        for corner in range(3):
            at_start = (
                primitive.vertices[corner] < chunk.vertex_base + (spare + 2) * chunk.vertex_bytes
            )
            primitive.vertices[corner] = (
                chunk.vertex_base + (start if at_start else end) * chunk.vertex_bytes
            )
        primitive.z += chunk.template.z
        primitive.inverse_w = math.copysign(primitive.inverse_w, chunk.template.inverse_w)
        primitive.provoking = chunk.template.provoking
        if chunk.state.has_extras:
            copy_extras(chunk, primitive)
