"""LDU, which reads uniform blocks and Brook's gather arrays. Words out of range are zero."""

from __future__ import annotations

from collections.abc import Sequence

from softgl.jit.shader_memory import ShaderFunction
from softgl.lanes import F32, U32, U64, Value, any_lane, select, shuffle

_GROUP = 8  # lanes that the general loop gathers at a time


def block_words(
    function: ShaderFunction, slot: int, offset: Value, components: Sequence[int]
) -> list[Value]:
    """These components of the result."""
    address, words = function.block_extent(slot)
    word = offset >> 2
    if word.count == 1:
        return [_checked(function, address, words, word + c) for c in components]
    first = min(components)
    parts = max(components) + 1 - first
    values = _varying(function, address, words, word + first, parts)
    return [values[component - first] for component in components]


def _checked(function: ShaderFunction, address: Value, words: Value, word: Value) -> Value:
    place = select(word < words, address + word.astype(U64) * 4, function.zero_word)
    return function.load(place, F32, invariant=True)


def _varying(
    function: ShaderFunction, address: Value, words: Value, word: Value, parts: int
) -> list[Value]:
    """Lanes mostly read neighbouring elements, or all the same one, and need no gather."""
    width, start = word.count, shuffle(word, [0])
    place = address + start.astype(U64) * 4

    def is_spaced(step: int) -> Value:
        expected = start + function.constant([lane * step for lane in range(width)], U32)
        return ~any_lane(word != expected) & (start + (width - 1) * step + parts <= words)

    def adjacent() -> list[Value]:
        run = function.load(place, F32, width * parts)
        return [shuffle(run, range(part, width * parts, parts)) for part in range(parts)]

    def shared() -> list[Value]:
        return [function.spread(function.load(place, F32, 1, 4 * n), width) for n in range(parts)]

    def otherwise() -> list[Value]:
        return function.branch(
            is_spaced(0), shared, lambda: _gathered(function, address, words, word, parts)
        )

    return function.branch(is_spaced(parts), adjacent, otherwise)


def _gathered(
    function: ShaderFunction, address: Value, words: Value, word: Value, parts: int
) -> list[Value]:
    """Loops, through memory, keep the code short however wide the batch is."""
    size = 4 * word.count
    spill = function.scratch((1 + parts) * size)
    function.store(spill, word)

    def put(at: Value, values: Sequence[Value]) -> None:
        for part, value in enumerate(values, 1):
            function.store(at, value, part * size)

    def group(at: Value) -> None:
        offsets = function.load(at, U32, _GROUP) << 2
        pieces = ((0, 2), (8, 1)) if parts == 3 else ((0, parts),)
        put(at, [v for skip, n in pieces for v in function.gather(address + skip, offsets, F32, n)])

    def lane(at: Value) -> None:
        first = function.load(at, U32)
        put(at, [_checked(function, address, words, first + part) for part in range(parts)])

    function.branch(
        any_lane(word + parts > words),
        lambda: function.each(spill, spill + size, 4, lane),
        lambda: function.each(spill, spill + size, 4 * _GROUP, group),
    )
    return [function.load(spill, F32, word.count, part * size) for part in range(1, parts + 1)]
