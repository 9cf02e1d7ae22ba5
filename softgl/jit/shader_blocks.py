"""LDU, which reads uniform blocks and Brook's gather arrays. Words out of range are zero."""

from __future__ import annotations

from collections.abc import Sequence

from softgl.jit.shader_memory import ShaderFunction
from softgl.lanes import F32, U32, U64, Value, any_lane, select, shuffle
from softgl.lanes.llvm import Function

_GROUP = 8  # lanes that the general loop gathers at a time


def block_words(
    function: ShaderFunction, slot: int, offset: Value, components: Sequence[int]
) -> list[Value]:
    """These components of the result."""
    address, words = function.block_extent(slot)
    word = offset >> 2
    if word.count == 1:
        return [_checked(address, words, word + c, function.zero_word) for c in components]
    first = min(components)
    parts = max(components) + 1 - first
    values = _varying(function, address, words, word + first, parts)
    return [values[component - first] for component in components]


def _checked(address: Value, words: Value, word: Value, zero: Value) -> Value:
    place = select(word < words, address + word.astype(U64) * 4, zero)
    return word.lanes.load(place, F32, invariant=True)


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
    """All reads of one size share a function, since a filter may have dozens of them."""
    size = 4 * word.count
    spill = function.scratch((1 + parts) * size)
    function.store(spill, word)
    gather = function.helper(f"gather{parts}x{word.count}", lambda: _gatherer(parts, size))
    function.call(gather, address, words, spill, function.zero_word)
    return [function.load(spill, F32, word.count, part * size) for part in range(1, parts + 1)]


def _gatherer(parts: int, size: int) -> Function:
    """Takes `size` bytes of word numbers, and puts as many after them for each part."""
    function = Function((U64, U32, U64, U64), _GROUP)
    address, words, spill, zero = function.arguments

    def put(at: Value, values: Sequence[Value]) -> None:
        for part, value in enumerate(values, 1):
            function.store(at, value, part * size)

    def group(at: Value) -> None:
        offsets = function.load(at, U32, _GROUP) << 2
        pieces = ((0, 2), (8, 1)) if parts == 3 else ((0, parts),)
        put(at, [v for skip, n in pieces for v in function.gather(address + skip, offsets, F32, n)])

    def lane(at: Value) -> None:
        first = function.load(at, U32)
        put(at, [_checked(address, words, first + part, zero) for part in range(parts)])

    function.branch(
        any_lane(function.load(spill, U32, size // 4) + parts > words),
        lambda: function.each(spill, spill + size, 4, lane),
        lambda: function.each(spill, spill + size, 4 * _GROUP, group),
    )
    return function
