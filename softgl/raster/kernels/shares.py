"""Which thread takes which chunk, and which tile.

What one core writes and another reads may cross between chips, at several times the cost. So a
thread takes a run of chunks, which in most meshes lie together on the screen, and then the tiles
that it has filled. A *share* is one atomic word: its next item, and in the upper half, its end. A
thread that has none left takes from the end of another's.
"""

from __future__ import annotations

from softgl.raster.layout import MOST_DEALT_TILES, THREAD_BUDGET, TILE_SHIFT
from softgl.raster.simd import (
    Pointer,
    atomic_add,
    atomic_load,
    atomic_swap,
    compare_and_swap,
    inline,
    kernel,
)

_LOW = 0xFFFFFFFF
_LONGEST_RUN = 64
_ENTRIES_WORTH_A_MOVE = 256  # of a tile's pixels, from the caches of the thread that had them
_MOST_VOTING_BINS = 48  # a chunk that is spread more widely favours no tile


@inline
def take(share: Pointer, is_own: bool) -> int:
    """Returns -1 if it is empty."""
    while True:
        word: int = atomic_load(share)
        start, end = word & _LOW, word >> 32
        if start == end:
            return -1
        if compare_and_swap(share, word, word + (1 if is_own else -1 << 32)):
            return start if is_own else end - 1


@inline
def take_any(pool: Pointer, thread: int) -> int:
    owner = thread
    while True:
        item = take(pool.workers[owner].share, owner == thread)
        owner = owner + 1 if owner + 1 < pool.threads else 0
        if item >= 0 or owner == thread:
            return item


@inline
def begin_run(pool: Pointer, worker: Pointer, used: int) -> int:
    """Take as many chunks as will probably fit the budget. Returns the first, or -1."""
    if used > THREAD_BUDGET:
        atomic_swap(pool.is_full, 1)
    if atomic_load(pool.is_full):
        return -1
    fitting = (THREAD_BUDGET - used) // (worker.chunk_bytes + 1) + 1
    length = min(fitting, pool.longest_run, _LONGEST_RUN)
    start: int = atomic_add(pool.next_chunk, length)
    if start >= pool.chunk_count:
        return -1
    atomic_swap(worker.share, start + 1 | min(start + length, pool.chunk_count) << 32)
    return start


@inline
def claim_chunk(pool: Pointer, thread: int) -> int:
    """Its number in the round; or -1, once the round has no more or this thread no room."""
    worker = pool.workers[thread]
    vertices = worker.vertices_end - worker.vertices_start
    records = worker.records_end - worker.records_start
    if max(vertices, records) > THREAD_BUDGET:
        atomic_swap(pool.is_full, 1)
        return -1
    chunk = take(worker.share, True)
    if chunk < 0:
        chunk = begin_run(pool, worker, vertices + records)
    return chunk if chunk >= 0 else take_any(pool, thread)


@inline
def finished_chunks(pool: Pointer) -> int:
    """Up to the first that no thread had room for. Any after that are done again."""
    count: int = min(pool.next_chunk[0], pool.chunk_count)
    for number in range(pool.threads):
        share = pool.workers[number].share[0]
        if share & _LOW != share >> 32:
            count = min(count, share & _LOW)
    return count


@inline
def vote(pool: Pointer, bins: Pointer) -> None:
    """Each tile keeps the thread that leads in its entries so far, and by how many."""
    area, number = bins.area, 0
    for row in range(area.y0, area.y1):
        for column in range(area.x0, area.x1):
            tile = (row - pool.tiles.y0) * (pool.tiles.x1 - pool.tiles.x0) + column - pool.tiles.x0
            entries = bins.starts[number + 1] - bins.starts[number]
            lead = pool.leads[tile] + (entries if pool.owners[tile] == bins.thread else -entries)
            if lead < 0:
                pool.owners[tile] = bins.thread
            pool.leads[tile] = abs(lead)
            number += 1


@inline
def may_vote(bins: Pointer) -> bool:
    area = bins.area
    is_compact: bool = (area.x1 - area.x0) * (area.y1 - area.y0) <= _MOST_VOTING_BINS
    return bins.entry_count > _ENTRIES_WORTH_A_MOVE and bins.shift == TILE_SHIFT and is_compact


@inline
def list_by_owner(pool: Pointer, count: int) -> None:
    """A thread's own tiles come first in its share, so that others take the indifferent ones."""
    for number in range(pool.threads):
        pool.workers[number].share[0] = 0
    for tile in range(count):
        pool.workers[pool.owners[tile]].share[0] += 1
    end = 0
    for number in range(pool.threads):
        share = pool.workers[number].share
        end += share[0]
        share[0] = end | end << 32
    for is_its_own in range(2):
        for tile in range(count - 1, -1, -1):
            if (pool.leads[tile] > 2 * _ENTRIES_WORTH_A_MOVE) == is_its_own:
                share = pool.workers[pool.owners[tile]].share
                share[0] -= 1
                pool.order[share[0] & _LOW] = tile


@kernel
def deal_tiles(pool: Pointer, count: int) -> None:
    """Each thread has a band, whose pixels stay in its caches from pass to pass.

    It loses a tile to a thread that has put many more primitives there.
    """
    pool.has_order = 0
    if pool.threads > 1 and count <= MOST_DEALT_TILES:
        for chunk in range(pool.chunk_count):
            pool.has_order |= may_vote(pool.bins + chunk)
    for number in range(pool.threads):
        start, end = count * number // pool.threads, count * (number + 1) // pool.threads
        pool.workers[number].share[0] = start | end << 32
        for tile in range(start, end if pool.has_order else start):
            pool.owners[tile], pool.leads[tile] = number, _ENTRIES_WORTH_A_MOVE
    if pool.has_order:
        for chunk in range(pool.chunk_count):
            if may_vote(pool.bins + chunk):
                vote(pool, pool.bins + chunk)
        list_by_owner(pool, count)


@inline
def claim_tile(pool: Pointer, thread: int) -> int:
    """A ticket ensures that there is one."""
    place = -1
    while place < 0:
        place = take_any(pool, thread)
    return pool.order[place] if pool.has_order else place
