"""From a range of a draw's primitives to the vertices that they need, each once where it can."""

from __future__ import annotations

from softgl.raster.kernels.chunk import PROVOKING, RECENT_VERTICES, RESTARTS_STIPPLE
from softgl.raster.kernels.primitives import lane_numbers
from softgl.raster.records import i32, u8, u16
from softgl.raster.simd import (
    Pointer,
    address,
    cast,
    convert,
    inline,
    kernel,
    largest,
    load,
    maximum,
    minimum,
    smallest,
    spread,
    store,
)
from softgl.raster.topology import BEHIND, HUB


@inline
def read_indices(draw: Pointer, position: int) -> Pointer:
    """The ids of the eight vertices from this position on."""
    if draw.index_size == 4:
        ids = load(cast(i32, draw.indices) + position, 8)
    elif draw.index_size == 2:
        ids = convert(i32, load(cast(u16, draw.indices) + position, 8))
    elif draw.index_size == 1:
        ids = convert(i32, load(cast(u8, draw.indices) + position, 8))
    else:
        ids = lane_numbers() + position
    return ids + draw.base_vertex


@kernel
def assemble_run(chunk: Pointer, first: int, count: int, start: int, end: int, at: int) -> None:
    """Primitives `start` to `end` of a run of `count` vertices become those from `at` on."""
    draw, rule = chunk.draw, chunk.assembly
    size = rule.corners
    corners = chunk.corners + at * size
    if rule.is_list:
        for block in range(((end - start) * size + 7) >> 3):
            store(corners + 8 * block, read_indices(draw, first + start * size + 8 * block))
        for block in range((end - start + 31) >> 5):
            store(chunk.outline + at + 32 * block, spread(u8, 32, 7 | RESTARTS_STIPPLE))
        return
    for number in range(start, end):
        base = (number >> rule.halves) * rule.step
        for corner in range(size):
            offset = rule.offsets[6 * (number & 1) + corner]
            if size == 6:
                offset = 1 if base + offset == BEHIND else offset - (base + offset == count & -2)
            position = 0 if offset == HUB or base + offset == count else base + offset
            corners[corner] = read_indices(draw, first + position)[0]
        corners += size
        restarts = number == 0 or not (rule.connected or number & rule.halves)
        outline = rule.edges[number & 1] | restarts * RESTARTS_STIPPLE
        outline |= (number == 0) * rule.opening_edge | (number == count - 3) * rule.closing_edge
        chunk.outline[at + number - start] = outline


@kernel
def assemble(chunk: Pointer, start: int, end: int) -> None:
    """Fill `corners` with the vertex ids of these primitives of one instance."""
    draw = chunk.draw
    if not address(draw.runs):
        assemble_run(chunk, draw.first, draw.count, start, end, 0)
        return
    low, high = 0, draw.count
    while high - low > 1:
        middle = (low + high) >> 1
        if draw.runs[middle].primitives_before <= start:
            low = middle
        else:
            high = middle
    run, number = draw.runs[low], start
    while number < end:
        before, stop = run.primitives_before, min(end, run[1].primitives_before)
        first = draw.first + run.first
        assemble_run(chunk, first, run.count, number - before, stop - before, number - start)
        run, number = run + 1, stop


@kernel
def number_vertices(chunk: Pointer, count: int) -> int:
    """List the vertices that `count` corners name, and make the corners refer to that list."""
    corners, ids = chunk.corners, chunk.vertex_ids
    blocks = (count + 7) >> 3
    low = high = spread(i32, 8, corners[0])
    store(corners + count, low)
    for block in range(blocks):
        named = load(corners + 8 * block, 8)
        low, high = minimum(low, named), maximum(high, named)
    lowest = smallest(low)
    span: int = largest(high) - lowest + 1
    if span <= (count >> 1 if chunk.draw.index_size else count):
        # Shading the few that are not named costs less than finding them.
        for block in range(blocks):
            store(corners + 8 * block, load(corners + 8 * block, 8) - lowest)
        for block in range((span + 7) >> 3):
            store(ids + 8 * block, lane_numbers() + (lowest + 8 * block))
        return span
    # `recent` is never cleared: a guess is checked, and a wrong one only repeats a vertex.
    recent, listed = chunk.recent, 0
    for corner in range(count):
        vertex = corners[corner]
        key = (vertex ^ vertex >> 12) & (RECENT_VERTICES - 1)
        guess = recent[key]
        is_new = (guess >= listed) | (ids[guess] != vertex)
        ids[listed] = vertex
        corners[corner] = recent[key] = guess + is_new * (listed - guess)
        listed += is_new
    return listed


@inline
def repeat_words(words: Pointer, count: int, copies: int, step: int) -> None:
    """Follow the first `count` words with copies of them, each `step` more than the last."""
    for copy in range(1, copies):
        for block in range((count + 7) >> 3):
            store(words + copy * count + 8 * block, load(words + 8 * block, 8) + copy * step)


@kernel
def gather_piece(chunk: Pointer, start: int, count: int, instance: int, copies: int) -> None:
    """List `count` primitives from `start` on, and their vertices, for `copies` instances."""
    assemble(chunk, start, start + count)
    rule = chunk.assembly
    corner_count = count * rule.corners
    vertex_count = number_vertices(chunk, corner_count)
    for block in range((vertex_count + 7) >> 3):
        store(chunk.instance_ids + 8 * block, spread(i32, 8, instance))
    for block in range((count + 7) >> 3):
        store(chunk.numbers + 8 * block, lane_numbers() + (start + 8 * block) >> rule.number_shift)
    if copies > 1:
        repeat_words(chunk.corners, corner_count, copies, vertex_count)
        repeat_words(chunk.vertex_ids, vertex_count, copies, 0)
        repeat_words(chunk.instance_ids, vertex_count, copies, 1)
        repeat_words(chunk.numbers, count, copies, 0)
    chunk.vertex_count = vertex_count * copies
    if chunk.state.has_flat_varyings:
        provoking = chunk.corners + (0 if chunk.state.provoking_first else rule.corners - 1)
        for index in range(count * copies):
            chunk.numbers[PROVOKING + index] = provoking[rule.corners * (index & ~rule.halves)]
