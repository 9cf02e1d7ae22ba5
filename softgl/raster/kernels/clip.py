"""Clipping one line or triangle, in clip space and in double precision.

A corner is CLIP_WORDS numbers, all linear along an edge: the position, the weights of the original
vertices, whether the edge that leaves it shows, and its distances from the planes.
"""

from __future__ import annotations

from softgl.raster.kernels.chunk import CLIP_WORDS, MOST_VERTICES, varyings_of
from softgl.raster.kernels.vertices import LEAST_W, plane_distances, project
from softgl.raster.layout import LINEAR, MOST_CLIPPED_CORNERS
from softgl.raster.records import f32, f64
from softgl.raster.simd import (
    Pointer,
    cast,
    fma,
    inline,
    kernel,
    load,
    lowest_bit,
    maximum,
    spread,
    store,
    vector,
)

_W, _WEIGHTS, _SHOWS, _DISTANCES = 3, 4, 7, 8


@kernel
def load_corner(chunk: Pointer, corner: Pointer, number: int, vertex: int, shows: int) -> None:
    store(corner + _WEIGHTS, spread(f64, 4, 0.0))
    corner[_WEIGHTS + number], corner[_SHOWS] = 1.0, shows
    for row in range(12):
        word = row if row < 4 else _DISTANCES + 4 + row
        corner[word] = chunk.clip_rows[row * MOST_VERTICES + vertex]
    x, y, z, w = load(corner, 1), load(corner + 1, 1), load(corner + 2, 1), load(corner + _W, 1)
    distances = plane_distances(chunk, x, y, z, w)
    for plane in range(7):
        corner[_DISTANCES + plane] = distances[plane][0]


@kernel
def cut(source: Pointer, count: int, target: Pointer, plane: int, is_closed: bool) -> int:
    """Copy the part of a polygon or a line that is inside a plane; returns its corners' number."""
    kept = 0
    for index in range(count):
        here = source + index * CLIP_WORDS
        there = source + (index + 1 if index + 1 < count else 0) * CLIP_WORDS
        is_inside = here[_DISTANCES + plane] >= 0.0
        if is_inside and kept < MOST_CLIPPED_CORNERS:
            store(target + kept * CLIP_WORDS, load(here, CLIP_WORDS))
            kept += 1
        crosses = is_inside != (there[_DISTANCES + plane] >= 0.0)
        if crosses and (is_closed or index == 0) and kept < MOST_CLIPPED_CORNERS:
            # Always from the inside out, so that two triangles cut a shared edge alike.
            inner, outer = (here, there) if is_inside else (there, here)
            t = inner[_DISTANCES + plane] / (inner[_DISTANCES + plane] - outer[_DISTANCES + plane])
            start, crossing = load(inner, CLIP_WORDS), target + kept * CLIP_WORDS
            store(crossing, start + (load(outer, CLIP_WORDS) - start) * t)
            crossing[_SHOWS] = 1.0 if is_inside else here[_SHOWS]
            kept += 1
    return kept


@inline
def add_vertex(chunk: Pointer, corner: Pointer, a: int, b: int, c: int) -> int:
    state = chunk.state
    vertex: int = chunk.vertex_count
    chunk.vertex_count += 1
    w = maximum(spread(f32, 8, corner[_W]), LEAST_W)
    x, y, z, q = project(
        chunk, spread(f32, 8, corner[0]), spread(f32, 8, corner[1]), spread(f32, 8, corner[2]), w
    )
    store(cast(f32, chunk.screen + vertex), vector(f32, x[0], y[0], z[0], q[0]))
    sizes = chunk.point_sizes
    growth_b, growth_c = (
        corner[_WEIGHTS + 1] * (sizes[b] - sizes[a]),
        corner[_WEIGHTS + 2] * (sizes[c] - sizes[a]),
    )
    sizes[vertex] = sizes[a] + growth_b + growth_c
    w_row = chunk.clip_rows + _W * MOST_VERTICES
    for register in range(state.varyings):
        weight_b, weight_c = corner[_WEIGHTS + 1], corner[_WEIGHTS + 2]
        if state.ways[register] & LINEAR:
            weight_b, weight_c = weight_b * w_row[b] * q[0], weight_c * w_row[c] * q[0]
        at_a = load(varyings_of(chunk, a) + 4 * register, 4)
        to_b = load(varyings_of(chunk, b) + 4 * register, 4) - at_a
        to_c = load(varyings_of(chunk, c) + 4 * register, 4) - at_a
        store(
            varyings_of(chunk, vertex) + 4 * register,
            fma(to_c, weight_c, fma(to_b, weight_b, at_a)),
        )
    return vertex


@kernel
def clip(chunk: Pointer, vertices: Pointer, count: int, edges: int, planes: int) -> int:
    """Leave what is inside `planes` in `polygon_vertices` and `polygon_edges`; returns how many."""
    source = chunk.polygon
    target = source + CLIP_WORDS * (MOST_CLIPPED_CORNERS + 1)
    for number in range(count):
        load_corner(
            chunk, source + number * CLIP_WORDS, number, vertices[number], edges >> number & 1
        )
    kept = count
    while planes:
        kept = cut(source, kept, target, lowest_bit(planes), count == 3)
        source, target = target, source
        planes &= planes - 1
    for index in range(kept):
        corner, vertex = source + index * CLIP_WORDS, -1
        for number in range(count):
            if corner[_WEIGHTS + number] == 1.0 and not chunk.outside[vertices[number]]:
                vertex = vertices[number]
        if vertex < 0:
            vertex = add_vertex(chunk, corner, vertices[0], vertices[1], vertices[count - 1])
        chunk.polygon_vertices[index], chunk.polygon_edges[index] = vertex, corner[_SHOWS] != 0.0
    return kept
