"""Sharing a pass out among the threads: chunks of geometry, then tiles, in rounds."""

from __future__ import annotations

from softgl.raster.layout import (
    CHUNK_WEIGHT,
    DRAW_WEIGHT,
    ROUND_CHUNKS,
    THREAD_BUDGET,
    VERTEX_REGION,
    Draw,
    Pool,
    TargetState,
)
from softgl.raster.simd import (
    Pointer,
    address,
    atomic_add,
    atomic_load,
    atomic_swap,
    call,
    cast,
    compare_and_swap,
    inline,
    kernel,
    pause,
    swap_float_mode,
)

_SPINS = 8000  # some 200 microseconds: about the time between two small frames
_NAP_MICROSECONDS = 20
_FOREVER = -1
_LEAST_CHUNK_WEIGHT = 256
_CHUNKS_A_THREAD = 4


@inline
def has_tickets(tickets: int) -> bool:
    return tickets & 0xFFFFFFFF < tickets >> 32


@kernel
def take_tickets(pool: Pointer, number: int) -> None:
    """Do tasks until none is left. A task is read after its ticket is taken, so it is current."""
    worker = pool.workers[number]
    while True:
        tickets = atomic_load(pool.tickets)
        if not has_tickets(tickets):
            return
        if not compare_and_swap(pool.tickets, tickets, tickets + 1):
            continue
        task = pool.task
        if not atomic_load(pool.stop) or task == pool.chunk_task:  # chunks wait for one another
            call(task, pool.task_arguments, number, tickets & 0xFFFFFFFF, pool.stop)
        used = worker.vertices_end + worker.records_end - 2 * worker.region - VERTEX_REGION
        while task == pool.chunk_task and used > THREAD_BUDGET:
            # End the round. Tickets go in order, so those taken are the first chunks.
            taken = atomic_load(pool.tickets)
            if compare_and_swap(pool.tickets, taken, (taken & 0xFFFFFFFF) * 0x100000001):
                break
        atomic_add(pool.finished, 1)


@kernel
def wake(pool: Pointer, count: int) -> None:
    for number in range(1, min(pool.threads, count)):
        worker = pool.workers[number]
        if atomic_load(worker.asleep) and atomic_swap(worker.asleep, 0):
            call(pool.release, worker.lock)


@kernel
def share_out(pool: Pointer, task: int, count: int) -> int:
    """Run a task for each ticket, without waiting for a sleeper to wake; returns how many ran."""
    leader = pool.workers[0]
    pool.task = task
    atomic_swap(pool.finished, 0)
    atomic_swap(pool.tickets, count << 32)
    wake(pool, count)
    take_tickets(pool, 0)
    taken: int = atomic_load(pool.tickets) >> 32
    spins = 0
    while atomic_load(pool.finished) < taken:
        spins += 1
        if spins < _SPINS:
            pause()
        else:
            call(pool.acquire, leader.lock, _NAP_MICROSECONDS, 0)
    return taken


@kernel
def weigh_draws(pool: Pointer) -> int:
    weight = 0
    for index in range(pool.draw_count):
        draw = pool.draws[index]
        draw.weight_before = weight
        if address(draw.pipeline):
            rule = pool.assemblies[2 * draw.topology]
            if address(draw.runs):
                draw.primitives = draw.runs[draw.count].primitives_before
            elif draw.count >= rule.corners:
                draw.primitives = max(0, (draw.count - rule.overlap) // rule.step) << rule.halves
            weight += draw.primitives * max(0, draw.instances) * draw.pipeline.weight
        weight += DRAW_WEIGHT + (weight & 1)  # even weights keep the halves of a quad in one chunk
    return weight


@kernel
def run_round(pool: Pointer, chunks: int) -> None:
    for number in range(pool.threads):
        worker = pool.workers[number]
        worker.vertices_end = worker.region
        worker.records_end = worker.region + VERTEX_REGION
    pool.chunk_count = share_out(pool, pool.chunk_task, min(chunks, ROUND_CHUNKS))
    x0, y0, x1, y1 = 1 << 30, 1 << 30, 0, 0
    for chunk in range(pool.chunk_count):
        tiles = pool.bins[chunk].tiles
        if tiles.x0 < tiles.x1:
            x0, y0 = min(x0, tiles.x0), min(y0, tiles.y0)
            x1, y1 = max(x1, tiles.x1), max(y1, tiles.y1)
    if x0 < x1:
        pool.tiles.x0, pool.tiles.y0, pool.tiles.x1, pool.tiles.y1 = x0, y0, x1, y1
        count = (x1 - x0) * (y1 - y0)
        for number in range(pool.threads):
            start, end = count * number // pool.threads, count * (number + 1) // pool.threads
            pool.workers[number].tiles[0] = start | end << 32
        share_out(pool, pool.tile_task, count)


def run_pass(pool_address: int, targets: int, draws: int, draw_count: int, constants: int) -> None:
    pool = cast(Pool, pool_address)
    float_mode = swap_float_mode(0)
    pool.targets, pool.draws = cast(TargetState, targets), cast(Draw, draws)
    pool.draw_count, pool.constants, pool.task_arguments = draw_count, constants, pool_address
    pool.weight = weigh_draws(pool)
    even_share = pool.weight // (pool.threads * _CHUNKS_A_THREAD)
    pool.chunk_weight = min(max(even_share & -2, _LEAST_CHUNK_WEIGHT), CHUNK_WEIGHT)
    chunks = (pool.weight + pool.chunk_weight - 1) // pool.chunk_weight
    pool.first_chunk = 0
    while pool.first_chunk < chunks and not atomic_load(pool.stop):
        run_round(pool, chunks - pool.first_chunk)
        pool.first_chunk += pool.chunk_count
    swap_float_mode(float_mode)


def run_tasks(pool_address: int, task: int, arguments: int, count: int) -> None:
    pool = cast(Pool, pool_address)
    float_mode = swap_float_mode(0)
    pool.task_arguments = arguments
    share_out(pool, task, count)
    swap_float_mode(float_mode)


def serve(pool_address: int, number: int) -> None:
    pool = cast(Pool, pool_address)
    worker = pool.workers[number]
    swap_float_mode(0)
    spins = 0
    while not atomic_load(pool.closing):
        if has_tickets(atomic_load(pool.tickets)):
            take_tickets(pool, number)
            spins = 0
        elif spins < _SPINS:
            pause()
            spins += 1
        else:
            # Whoever clears `asleep` owes the lock a release, unless it is this thread.
            atomic_swap(worker.asleep, 1)
            needed = has_tickets(atomic_load(pool.tickets)) or atomic_load(pool.closing) != 0
            if not (needed and atomic_swap(worker.asleep, 0)):
                call(pool.acquire, worker.lock, _FOREVER, 0)
            spins = 0


def dismiss(pool_address: int) -> None:
    pool = cast(Pool, pool_address)
    atomic_swap(pool.closing, 1)
    wake(pool, pool.threads)
