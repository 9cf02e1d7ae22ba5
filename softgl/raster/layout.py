"""The records that the device hands to the kernels, and the limits that both rely on."""

from __future__ import annotations

from softgl.isa import interface
from softgl.raster.records import Record, f32, i32, i64, pointer, u8
from softgl.raster.topology import Assembly

TILE_SHIFT = 6
TILE = 1 << TILE_SHIFT
SUBPIXEL_BITS = 8
PIXEL = 1 << SUBPIXEL_BITS
HALF_PIXEL = PIXEL // 2
MAX_SIZE = 16384
MAX_SAMPLES = 4
MAX_POINT_SIZE = MAX_LINE_WIDTH = 255.0
MAX_THREADS = 32
MOST_WRITTEN = interface.COLORS + 2  # images, in one pass

# Vertices are clipped to this range of window coordinates. With room for the widest line, an edge
# spans under 2**23 subpixels: float32 holds that exactly, and 64 steps along each axis change an
# edge function by under 2**30.
GUARD_LOW, GUARD_HIGH = -8000, 24000

# Where the four samples lie in a pixel, in subpixels from its lower left corner.
SAMPLE_PLACES = (96, 32), (224, 96), (32, 160), (160, 224)

# Geometry is shared out in chunks of about equal weight: one for a primitive, more for a draw.
CHUNK_WEIGHT = 2048
DRAW_WEIGHT = 32
ROUND_CHUNKS = 1024
MOST_DEALT_TILES = 4096
VERTICES_A_TICKET = 2048

# Each thread has a region of the arena for vertices and another for primitives and bins; all
# those for vertices come first. It takes no more chunks once it has used its budget, so a region
# needs the budget and the largest chunk.
MOST_CLIPPED_CORNERS = 3 + 7 + 8  # each frustum plane and clip distance can add one
MOST_RECORDS = CHUNK_WEIGHT * MOST_CLIPPED_CORNERS * 2  # a smooth outline: two triangles an edge
THREAD_BUDGET = 6 << 20
VERTEX_REGION = THREAD_BUDGET + CHUNK_WEIGHT * MOST_CLIPPED_CORNERS * 16 * interface.VARYINGS
RECORD_REGION = THREAD_BUDGET + MOST_RECORDS * (128 + 4 * 16) + (1 << 20)
SPOT_DEPTH_REGION = VERTEX_REGION // 4  # a float for every 16 bytes there
# A thread's room for the kernels' working records.
CHUNK_SCRATCH, TILE_SCRATCH = 10 << 20, 2 << 20
AMPLIFICATION_AT = 4 << 20  # the part of a chunk's that is for geometry programs
SCRATCH_BYTES = CHUNK_SCRATCH + TILE_SCRATCH


def geometry_weight(max_vertices: int) -> int:
    """The weight of a geometry program's input primitive, which keeps a chunk within those bounds.

    A chunk may end inside its last primitive, so it emits up to MOST_EMITTED vertices, and as many
    primitives. A piece takes room for its lanes in eights: at worst 8 vertices for each that is
    emitted, and with the clipper's 15, still less than 18 * CHUNK_WEIGHT in all.
    """
    return max_vertices + max_vertices // 2 + 1


MOST_EMITTED = max(
    -(-CHUNK_WEIGHT // geometry_weight(most)) * most for most in range(interface.MAX_EMITTED + 1)
)

CULL_FRONT, CULL_BACK = 1, 2
FILL, OUTLINE, CORNERS = range(3)
LINEAR, CENTROID, FLAT = 1, 2, 4  # the ways to interpolate; 0 is perspective-correct at the centre


class Rectangle(Record):
    x0 = i32
    y0 = i32
    x1 = i32
    y1 = i32


class Comparison(Record):
    """`new` passes against `old` if `new - old + bias > threshold`, in wrapping 32-bit integers."""

    bias = i32
    threshold = i32


class StencilChange(Record):
    """The new value is `(old & keep ^ flip) + step`, held to `low`..`high`, modulo 256."""

    keep = i32
    flip = i32
    step = i32
    low = i32
    high = i32


class StencilSide(Record):
    comparison = Comparison
    reference = i32  # already masked
    read_mask = i32
    write_mask = i32
    on_fail = StencilChange
    on_depth_fail = StencilChange
    on_pass = StencilChange


class Merger(Record):
    target = i32
    quads = i64  # routines
    loose = i64


class PipelineState(Record):
    vertex_shader = i64
    fragment_shader = i64
    geometry_shader = i64  # or null
    weight = i64  # of a primitive

    depth_clamp = i32
    clip_distances = i32
    reads_vertex_ids = i32
    writes_point_size = i32
    writes_edge_flag = i32
    provoking_first = i32
    cull = i32
    front_is_clockwise = i32
    fill = i32 * 2  # front, back
    offset_modes = i32  # a bit for each fill mode
    whole_points = i32
    smooth_points = i32
    smooth_lines = i32
    allows_spots = i32  # see kernels/spots.py

    samples = i32
    sample_mask = i32
    sample_reach = i32  # how far a sample lies from its pixel's centre, at most; 0 if none does
    sample_x = i32 * MAX_SAMPLES
    sample_y = i32 * MAX_SAMPLES
    alpha_to_coverage = i32
    alpha_to_one = i32

    tests_depth = i32
    writes_depth = i32
    depth_comparison = Comparison
    tests_stencil = i32
    writes_stencil = i32
    stencil = StencilSide * 2

    shades = i32  # whether the fragment shader runs at all
    deferred = i32
    tests_late = i32  # the shader has a say in coverage or depth
    rejects_early = i32  # even so, what fails the depth test now can be dropped
    kills = i32
    shader_sets_depth = i32
    system_inputs = i32  # the components of v0 to v2 that the shader reads
    has_extras = i32  # primitives carry what `system_inputs` needs beyond position and facing
    counts_stipple = i32
    varyings = i32
    has_flat_varyings = i32
    interpolations = i32  # bit `way` is set for each way that needs weights
    ways = u8 * interface.VARYINGS
    components = u8 * interface.VARYINGS  # up to the last that the shader reads
    merger_count = i32
    mergers = Merger * interface.COLORS

    geometry_textures = i64  # where its table is, from the draw's
    emitted_topology = i32
    emitted_rows = i32
    writes_layer = i32
    passed_count = i32
    passed = u8 * (4 * interface.VERTEX_OUTPUTS)  # the vertex program's rows that it reads


class Stream(Record):
    """Begins as softgl.jit.abi.STREAM does."""

    address = i64
    stride = i32
    last = i32
    fetch = i64
    register = i32
    divisor = i32
    in_constants = i64  # whether `address` is an offset into the draw's constants


class Run(Record):
    """A run of vertices that a draw assembles by itself."""

    first = i32
    count = i32
    primitives_before = i32


class Draw(Record):
    """A draw, or where `pipeline` is null, an operation over a rectangle."""

    pipeline = pointer(PipelineState)
    streams = pointer(Stream)  # ends with one whose `fetch` is null
    textures = i64
    blocks = i64
    counter = pointer(i64)
    needs_quads = i64

    # The dials.
    scissor = i32 * 4  # x, y, width and height
    viewport = i32 * 4
    depth_scale = f32
    depth_offset = f32
    depth_low = f32
    depth_high = f32
    point_size = f32
    line_width = f32
    offset_factor = f32
    offset_depth = f32
    blend_color = f32 * 4

    constants = i64  # an offset into the pass's constants
    indices = i64
    runs = pointer(Run)  # null for the single run `first`, `count`
    topology = i32
    index_size = i32
    first = i32
    count = i32  # with `runs`, how many there are; one more follows, with the total of primitives
    instances = i32
    base_vertex = i32

    # The kernels fill these in.
    primitives = i64  # in one instance
    weight_before = i64
    stipple_at = i64 * 1  # the primitive up to which `stipple_count` is known
    stipple_count = i64


class OperationDraw(Record):
    """What a Draw holds in place of its first fields when it is an operation."""

    pipeline = i64
    routine = i64
    arguments = i64
    area = Rectangle


class Surface(Record):
    """As softgl.jit.abi.SURFACE."""

    address = pointer(u8)
    plane_bytes = i64
    row_bytes = i32
    width = i32
    height = i32
    layers = i32


class TargetState(Record):
    colors = i64 * interface.COLORS
    depth = pointer(Surface)
    stencil = pointer(Surface)
    width = i32
    height = i32
    samples = i32
    layers = i32  # each has one of these records, and they follow one another


class Barrier(Record):
    """What a Draw holds when it opens a pass, which waits for all that comes before it."""

    pipeline = i64
    routine = i64  # null, as the pipeline is
    targets = pointer(TargetState)  # null for a pass of operations
    changes = pointer(i64) * (MOST_WRITTEN + 1)  # the counts of what it writes, and then null


class Bins(Record):
    """A chunk's entries, sorted into squares of `1 << shift` pixels: one tile each, or several."""

    tiles = Rectangle  # all that the chunk touches
    area = Rectangle  # the same, in bins
    shift = i64
    starts = pointer(i32)  # where each bin's entries start, and where the last one's end
    entries = i64
    entry_count = i32  # each once
    thread = i32  # that made them


class Move(Record):
    """Where one of the shader's output rows is to go."""

    row = i64  # or -1 for zeros
    start = pointer(i32)
    step = i64  # in words, from one vertex to the next


class VertexJob(Record):
    """Vertices to shade by themselves, VERTICES_A_TICKET at a time."""

    draw = pointer(Draw)
    constants = i64
    ids = pointer(i32)  # all the vertex ids, then all the instance ids; or null
    first = i64  # without those, the ids count up from this, in instance 0
    count = i64
    moves = pointer(Move)
    move_count = i64


class Watch(Record):
    """A thread's means of noticing Ctrl-C. Begins as softgl.jit.abi.WATCH does."""

    fuel = i32
    look_up = i64
    pool = i64
    caller = i64  # the PyThreadState of the thread that waits for the work; null for the others
    float_mode = i64  # the caller's own
    looked_at = i64  # when it last ran Python's signal handlers
    padding = i64 * 10


class Worker(Record):
    asleep = i64 * 1
    lock = i64  # held; the worker sleeps by acquiring it again
    scratch = i64
    vertices_start = i64  # offsets in the arena
    records_start = i64
    vertices_end = i64
    records_end = i64
    chunk_bytes = i64  # what its last chunks took
    padding = i64 * 8
    share = i64 * 16  # of the phase's chunks or tiles; see kernels/shares.py
    watch = Watch


class Pool(Record):
    """The threads, and the work that they are doing. Arrays of i64 hold one atomic word."""

    tickets = i64 * 1  # the next one, and in the upper half, their number
    idle = i64 * 1
    closing = i64 * 14
    unfinished = i64 * 16  # tickets
    next_chunk = i64 * 1  # of this round, that is in no thread's share
    is_full = i64 * 15  # no more are handed out
    stop = i64 * 1
    task = i64
    task_arguments = i64
    threads = i64
    chunk_task = i64
    tile_task = i64
    arena = i64
    spot_depths = pointer(f32)
    assemblies = pointer(Assembly)

    # CPython's functions.
    acquire = i64
    release = i64
    save_thread = i64
    restore_thread = i64
    check_signals = i64
    give_way = i64  # the system's, to any other thread that wants this core

    targets = pointer(TargetState)
    draws = pointer(Draw)
    draw_count = i64
    end = i64  # the address at which the last pass's draws end
    constants = i64
    chunk_weight = i64
    chunks = i64  # in the whole pass; 0 for other work

    first_chunk = i64  # of this round
    chunk_count = i64
    is_in_order = i64  # each chunk may have to wait for the one before
    longest_run = i64
    tiles = Rectangle
    has_order = i64  # or else the shares are of tiles as they come
    padding = i64 * 3
    workers = Worker * MAX_THREADS
    bins = Bins * ROUND_CHUNKS
    order = i32 * MOST_DEALT_TILES
    owners = i32 * MOST_DEALT_TILES
    leads = i32 * MOST_DEALT_TILES
