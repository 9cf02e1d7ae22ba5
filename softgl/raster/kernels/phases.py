"""The phases of a job: pass after pass, each in rounds of chunks of geometry and then tiles."""

from __future__ import annotations

from softgl.raster.kernels.shares import deal_tiles, finished_chunks
from softgl.raster.layout import (
    CHUNK_WEIGHT,
    DRAW_WEIGHT,
    ROUND_CHUNKS,
    Barrier,
)
from softgl.raster.simd import Pointer, address, atomic_load, cast, inline, kernel

_LEAST_CHUNK_WEIGHT = 256
_CHUNKS_A_THREAD = 4
_ENDLESS_WEIGHT = 1 << 47  # days of work; a whole pass of such draws still fits in 64 bits


@inline
def weigh_draws(pool: Pointer) -> int:
    weight = pool.is_in_order = 0
    for index in range(pool.draw_count):
        draw = pool.draws[index]
        draw.weight_before = weight
        if address(draw.pipeline):
            rule = pool.assemblies[2 * draw.topology]
            if address(draw.runs):
                draw.primitives = draw.runs[draw.count].primitives_before
            elif draw.count >= rule.corners:
                draw.primitives = max(0, (draw.count - rule.overlap) // rule.step) << rule.halves
            pool.is_in_order |= draw.pipeline.counts_stipple
            each = draw.primitives * draw.pipeline.weight
            if draw.instances > 1 and each:
                draw.instances = min(draw.instances, _ENDLESS_WEIGHT // each + 1)
            weight += each * max(0, draw.instances)
        weight += DRAW_WEIGHT + (weight & 1)  # even weights keep the halves of a quad in one chunk
    return weight


@kernel
def begin_round(pool: Pointer) -> int:
    """Returns the number of tickets, each of which is for as many chunks as there are to take."""
    for number in range(pool.threads):
        worker = pool.workers[number]
        worker.vertices_end, worker.records_end = worker.vertices_start, worker.records_start
        worker.share[0] = 0
    pool.task, pool.chunk_count = pool.chunk_task, min(pool.chunks - pool.first_chunk, ROUND_CHUNKS)
    pool.next_chunk[0] = pool.is_full[0] = 0
    count: int = min(pool.chunk_count, pool.threads)
    return count


@inline
def is_inside_pass(pool: Pointer, draw: Pointer) -> bool:
    if address(draw) == pool.end:
        return False
    is_work: bool = address(draw.pipeline) != 0 or cast(Barrier, draw).routine != 0
    return is_work


@kernel
def next_pass(pool: Pointer) -> int:
    """Cut the draws behind the next barrier into chunks. Returns the tickets; 0 at the end."""
    while True:
        barrier = cast(Barrier, pool.draws + pool.draw_count)
        if address(barrier) == pool.end:
            return 0
        pool.draws, pool.draw_count = pool.draws + (pool.draw_count + 1), 0
        while is_inside_pass(pool, pool.draws + pool.draw_count):
            pool.draw_count += 1
        if pool.draw_count:
            break
    pool.targets, written = barrier.targets, 0
    while address(barrier.changes[written]):
        barrier.changes[written][0] += 1
        written += 1
    weight = weigh_draws(pool)
    even_share = weight // (pool.threads * _CHUNKS_A_THREAD)
    pool.chunk_weight = min(max(even_share & -2, _LEAST_CHUNK_WEIGHT), CHUNK_WEIGHT)
    pool.chunks, pool.first_chunk = (weight + pool.chunk_weight - 1) // pool.chunk_weight, 0
    pool.longest_run = 1 if pool.is_in_order else (pool.chunks + pool.threads - 1) // pool.threads
    return begin_round(pool)


@inline
def begin_tiles(pool: Pointer) -> int:
    x0, y0, x1, y1 = 1 << 30, 1 << 30, 0, 0
    for chunk in range(pool.chunk_count):
        tiles = pool.bins[chunk].tiles
        if tiles.x0 < tiles.x1:
            x0, y0 = min(x0, tiles.x0), min(y0, tiles.y0)
            x1, y1 = max(x1, tiles.x1), max(y1, tiles.y1)
    pool.tiles.x0, pool.tiles.y0, pool.tiles.x1, pool.tiles.y1 = x0, y0, x1, y1
    count = (x1 - x0) * (y1 - y0) if x0 < x1 else 0
    deal_tiles(pool, count)
    pool.task = pool.tile_task
    return count


@kernel
def next_phase(pool: Pointer) -> int:
    """Set up the phase that follows. Returns how many tickets it has; 0 at the end."""
    if not pool.chunks or atomic_load(pool.stop):
        return 0
    if pool.task == pool.chunk_task:
        pool.chunk_count = finished_chunks(pool)
        tiles = begin_tiles(pool)
        if tiles:
            return tiles
    pool.first_chunk += pool.chunk_count
    return begin_round(pool) or next_pass(pool)
