"""A thread's working memory for a chunk of geometry.

A chunk is worked through in *pieces*: primitives of one instance of a draw, or whole instances.
"""

from __future__ import annotations

from softgl.isa.interface import FIRST_CORNER, MAX_EMITTED, VERTEX_INPUTS, VERTEX_OUTPUTS
from softgl.jit.abi import EMITTED_ROW, LIST_LANES, ROW_WORDS
from softgl.raster.kernels.primitives import Entry, Primitive
from softgl.raster.layout import (
    CHUNK_WEIGHT,
    MOST_CLIPPED_CORNERS,
    MOST_EMITTED,
    MOST_RECORDS,
    Draw,
    PipelineState,
    Pool,
    Rectangle,
    Stream,
    Worker,
)
from softgl.raster.records import Record, f32, f64, i32, i64, pointer, u8
from softgl.raster.simd import Pointer, cast, inline, prefetch_to_write
from softgl.raster.topology import Assembly

MOST_VERTICES = 3 * CHUNK_WEIGHT + LIST_LANES + 16
PROVOKING = MOST_VERTICES
MOST_CORNERS = 6 * LIST_LANES + 16  # of the primitives that a geometry program takes at once
_EMITTED_LISTS = -(-(MOST_EMITTED + 7 * MAX_EMITTED) // LIST_LANES)
RECENT_VERTICES = 4096
CLIP_WORDS = 24  # a corner in the clipper: position, weights, and distances from 16 planes

# Besides three bits for the edges that show, a primitive's `outline` may have this one.
RESTARTS_STIPPLE = 8


class ScreenVertex(Record):
    x = i32
    y = i32
    z = f32
    inverse_w = f32


class Emitted(Record):
    """A primitive that a geometry program has made."""

    first = i32  # its earliest vertex
    in_strip = i32  # the primitives before it there
    number = i32  # of the primitive that it was made for
    layer = i32


class Amplification(Record):
    """What only draws with a geometry program touch."""

    inputs = i32 * (4 * (FIRST_CORNER + 6 * VERTEX_OUTPUTS) * ROW_WORDS)
    outputs = i32 * ((EMITTED_ROW + 4 * VERTEX_OUTPUTS * _EMITTED_LISTS) * ROW_WORDS)
    shaded = i32 * (4 * VERTEX_OUTPUTS * MOST_CORNERS)
    primitives = Emitted * (MOST_EMITTED + 1)


class Chunk(Record):
    inputs = f32 * (4 * VERTEX_INPUTS * ROW_WORDS)
    outputs = f32 * (4 * VERTEX_OUTPUTS * ROW_WORDS)
    elements = i32 * LIST_LANES
    groups = f32 * (5 * 4 * 8)  # eight primitives and their entries on the way out

    # By primitive.
    corners = i32 * MOST_VERTICES  # vertex ids at first, then numbers in this piece
    numbers = i32 * (2 * MOST_VERTICES)  # then, PROVOKING words on, the provoking vertices
    outline = u8 * MOST_VERTICES

    # By vertex. The clipper adds to `screen` and `point_sizes`, and to the varyings in the arena.
    vertex_ids = i32 * MOST_VERTICES
    instance_ids = i32 * MOST_VERTICES
    outside = i32 * MOST_VERTICES  # a bit for each plane
    point_sizes = f32 * (MOST_VERTICES + CHUNK_WEIGHT * MOST_CLIPPED_CORNERS)
    edge_flags = f32 * MOST_VERTICES
    clip_rows = f32 * (12 * MOST_VERTICES)  # position, then the clip distances
    screen = ScreenVertex * (MOST_VERTICES + CHUNK_WEIGHT * MOST_CLIPPED_CORNERS)
    recent = i32 * RECENT_VERTICES

    # The polygon in the clipper, before and after a plane, and what becomes of it.
    polygon = f64 * (2 * CLIP_WORDS * (MOST_CLIPPED_CORNERS + 2))
    polygon_vertices = i32 * 32
    polygon_edges = i32 * 32
    triangles = i32 * 96
    outline_ends = i32 * 64
    template = Primitive  # what the points and lines of one primitive have in common

    entries = Entry * (MOST_RECORDS + 8)
    entry_bins = i32 * (MOST_RECORDS + 8)
    entry_count = i64

    # From the draw's viewport and scissor box.
    scale = f32 * 3  # from clip space to subpixels and depth
    offset = f32 * 3
    guard = f32 * 4  # the guard band in normalised coordinates: left, right, bottom, top
    viewport = Rectangle  # in subpixels
    bounds = Rectangle  # the pixels that lines and triangles may touch
    point_bounds = Rectangle

    stream = Stream
    pool = pointer(Pool)
    worker = pointer(Worker)
    draw = pointer(Draw)
    state = pointer(PipelineState)
    assembly = pointer(Assembly)
    draw_index = i64
    record_bytes = i64
    vertex_base = i64  # the arena offset of this piece's varyings
    vertex_bytes = i64
    vertex_count = i64
    period = i64  # the primitives in each of its instances
    any_outside = i64
    stipple = i64
    amplification = pointer(Amplification)


@inline
def varyings_of(chunk: Pointer, vertex: int) -> Pointer:
    return cast(f32, chunk.pool.arena + chunk.vertex_base + vertex * chunk.vertex_bytes)


@inline
def prepare_to_write(start: int, size: int) -> None:
    for line in range(size + 63 >> 6):
        prefetch_to_write(cast(u8, start + 64 * line))
