"""The geometry stage's entry points: one chunk of a pass, or vertices alone."""

from __future__ import annotations

from softgl.jit.abi import LIST_LANES, ROW_WORDS
from softgl.raster.kernels.amplify import amplify_piece
from softgl.raster.kernels.assemble import gather_piece
from softgl.raster.kernels.bins import bin_entries
from softgl.raster.kernels.chunk import Amplification, Chunk
from softgl.raster.kernels.primitives import RECORD_BYTES, has_spots
from softgl.raster.kernels.setup import set_up_piece
from softgl.raster.kernels.shares import claim_chunk
from softgl.raster.kernels.vertices import shade_list, shade_piece
from softgl.raster.kernels.window import find_window
from softgl.raster.layout import (
    AMPLIFICATION_AT,
    VERTICES_A_TICKET,
    OperationDraw,
    Pool,
    VertexJob,
    Watch,
)
from softgl.raster.records import i32
from softgl.raster.simd import (
    Pointer,
    address,
    atomic_load,
    atomic_swap,
    call,
    cast,
    inline,
    kernel,
    pause,
)
from softgl.raster.topology import FOR_GEOMETRY


@kernel
def process_draw(chunk: Pointer, start: int, end: int) -> None:
    """Primitives `start` to `end` of the current draw, counted through all its instances."""
    pool, worker, draw = chunk.pool, chunk.worker, chunk.draw
    chunk.state = state = draw.pipeline
    rule, most = 2 * draw.topology + state.provoking_first, end - start
    if state.geometry_shader:
        rule, most = rule + FOR_GEOMETRY, LIST_LANES
    find_window(chunk, draw)
    chunk.assembly = pool.assemblies + rule
    chunk.vertex_bytes = 16 * max(state.varyings, int(has_spots(draw)))
    chunk.record_bytes = RECORD_BYTES << state.has_extras
    if state.counts_stipple and start:
        # The pattern runs on from the chunk before, which some thread took earlier.
        while atomic_load(draw.stipple_at) != start:
            pause()
        chunk.stipple = draw.stipple_count
    while start < end:
        instance = start // draw.primitives
        first = start - instance * draw.primitives
        left = min(end - start, most)
        count = min(draw.primitives - first, left)
        copies = left // count if count == draw.primitives else 1
        gather_piece(chunk, first, count, instance, copies)
        chunk.vertex_base = worker.vertices_end
        entries_before = chunk.entry_count
        if state.geometry_shader:
            amplify_piece(chunk, count * copies)
        else:
            shade_piece(chunk)
            set_up_piece(chunk, count * copies, count)
        if chunk.entry_count > entries_before:
            worker.vertices_end += chunk.vertex_count * chunk.vertex_bytes
        start += count * copies
    if state.counts_stipple:
        draw.stipple_count = chunk.stipple
        atomic_swap(draw.stipple_at, end)


@kernel
def enter_operation(chunk: Pointer) -> None:
    area, entry = cast(OperationDraw, chunk.draw).area, chunk.entries + chunk.entry_count
    entry.x0, entry.y0, entry.x1, entry.y1 = area.x0, area.y0, area.x1, area.y1
    entry.primitive, entry.draw = 0, chunk.draw_index
    chunk.entry_count += area.x0 < area.x1 and area.y0 < area.y1


@inline
def process_chunk(chunk: Pointer, number: int) -> None:
    pool = chunk.pool
    chunk.entry_count, start = 0, (pool.first_chunk + number) * pool.chunk_weight
    end = start + pool.chunk_weight
    index, beyond = 0, pool.draw_count
    while beyond - index > 1:
        middle = (index + beyond) >> 1
        if pool.draws[middle].weight_before <= start:
            index = middle
        else:
            beyond = middle
    while index < pool.draw_count and pool.draws[index].weight_before < end:
        chunk.draw_index, chunk.draw = index, pool.draws + index
        draw = chunk.draw
        first, last = max(start - draw.weight_before, 0), end - draw.weight_before
        if address(draw.pipeline):
            weight = draw.pipeline.weight
            if weight > 1:
                first, last = (first + weight - 1) // weight, (last + weight - 1) // weight
            last = min(last, draw.primitives * draw.instances)
            if first < last:
                process_draw(chunk, first, last)
        elif not first:
            enter_operation(chunk)
        index += 1
    bin_entries(chunk, pool.bins + number)


def chunk_task(pool_address: int, thread: int, ticket: int, watch: int) -> None:
    pool = cast(Pool, pool_address)
    worker = pool.workers[thread]
    chunk = cast(Chunk, worker.scratch)
    chunk.pool, chunk.worker = pool, worker
    chunk.amplification = cast(Amplification, worker.scratch + AMPLIFICATION_AT)
    number = claim_chunk(pool, thread)
    while number >= 0:
        before = worker.vertices_end + worker.records_end
        process_chunk(chunk, number)
        bins, size = pool.bins + number, worker.vertices_end + worker.records_end - before
        bins.entry_count, bins.thread = chunk.entry_count, thread
        worker.chunk_bytes += size - worker.chunk_bytes >> 2
        call(worker.watch.look_up, worker.watch)
        number = claim_chunk(pool, thread) if worker.watch.fuel else -1


def vertex_task(job_address: int, thread: int, ticket: int, watch: int) -> None:
    job, pool = cast(VertexJob, job_address), cast(Pool, cast(Watch, watch).pool)
    chunk = cast(Chunk, pool.workers[thread].scratch)
    chunk.pool, chunk.worker, chunk.draw = pool, pool.workers[thread], job.draw
    start = ticket * VERTICES_A_TICKET
    for first in range(start, min(start + VERTICES_A_TICKET, job.count), LIST_LANES):
        lanes = min(LIST_LANES, job.count - first)
        for lane in range(lanes):
            is_listed, at = address(job.ids) != 0, first + lane
            chunk.vertex_ids[lane] = job.ids[at] if is_listed else job.first + at
            chunk.instance_ids[lane] = job.ids[job.count + at] if is_listed else 0
        shade_list(chunk, job.constants, chunk.vertex_ids, chunk.instance_ids, lanes)
        for number in range(job.move_count):
            move = job.moves + number
            row, step = move.row, move.step
            shaded, kept = cast(i32, chunk.outputs) + row * ROW_WORDS, move.start + first * step
            for lane in range(lanes):
                kept[lane * step] = shaded[lane] if row >= 0 else 0
