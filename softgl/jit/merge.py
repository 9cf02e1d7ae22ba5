"""Merge routines (`abi.MERGE`). What is not covered goes to a scrap of stack, with no branch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from softgl.jit import abi
from softgl.jit.native import routine
from softgl.jit.unit_function import WIDTH, UnitFunction
from softgl.lanes import F32, I32, U32, U64, Value, any_lane, concatenate, select, shuffle
from softgl.units import codec, memory
from softgl.units.blending import Blend
from softgl.units.formats import Format
from softgl.units.merging import merge


def _part(value: Value, number: int, parts: int) -> Value:
    share = value.count // parts
    return shuffle(value, range(number * share, (number + 1) * share))


class _Merger(UnitFunction):
    def __init__(self, format: Format, blend: Blend, samples: int) -> None:
        super().__init__(abi.MERGE)
        self._format, self._blend, self._samples = format, blend, samples
        surface, self._colors, constant, self._places, self._masks, count = self.arguments
        self.count = count.astype(U64)
        self._constant = [self.load(constant, F32, 1, 4 * c, invariant=True) for c in range(4)]
        self._address = self.field(surface, abi.SURFACE, "address")
        self._row_bytes = self.field(surface, abi.SURFACE, "row_bytes").view(U32)
        self._plane_bytes = self.field(surface, abi.SURFACE, "plane_bytes").view(U64)
        self._scrap = self.scratch(2 * format.size)

    def _offset(self, place: Value) -> Value:
        return ((place >> 16) * self._row_bytes + (place & 0xFFFF) * self._format.size).astype(U64)

    def _plane(self, sample: int) -> Value:
        return self._address + self._plane_bytes * sample

    def _color(self, first_lane: Value, first_row: int) -> list[Value]:
        start = self._colors + first_lane * 4
        return [self.load(start, F32, WIDTH, (first_row + c) * abi.ROW_BYTES) for c in range(4)]

    def _masked(self, covered: Value, new: Sequence[Value], old: Sequence[Value]) -> Value:
        words = [select(covered, n, o) for n, o in zip(new, old, strict=True)]
        return memory.from_words(words, self._format.size, covered.count)

    def _replacement(self, first_lane: Value) -> list[Value]:
        """The new words, for a blend that overwrites."""
        color = self._color(first_lane, 0)
        unread = [self.constant(0, I32)] * codec.word_count(self._format)
        return merge(self._format, self._blend, color, color, color, unread)

    def _update(
        self, item: Value, quads: range, new: Callable[[list[Value]], Sequence[Value]]
    ) -> None:
        """Read some quads from `item` on, and write their covered samples as `new(old words)`."""
        size, lanes = self._format.size, range(4 * len(quads))
        masks = self.load(self._masks + item * 4, I32, len(quads), 4 * quads[0])
        masks = shuffle(masks, [lane // 4 for lane in lanes])
        rows = []
        for quad in quads:
            touched = self.load(self._masks + item * 4, I32, 1, 4 * quad) != 0
            if quad:
                touched &= item + quad < self.count
            offset = self._offset(self.load(self._places + item * 4, U32, 1, 4 * quad))
            rows += [(touched, offset), (touched, offset + self._row_bytes.astype(U64))]
        for sample in range(self._samples):
            plane = self._plane(sample)
            starts = [select(touched, plane + offset, self._scrap) for touched, offset in rows]
            old = memory.to_words(concatenate([memory.load(at, size, 2) for at in starts]), size)
            # The pixel's bit is shifted into the sign, which is all that a vector blend looks at.
            shifts = self.constant([31 - 4 * sample - lane % 4 for lane in lanes], I32)
            run = self._masked(masks << shifts < 0, new(old), old)
            for number, start in enumerate(starts):
                self.store(start, _part(run, number, len(starts)))

    def blend_quads(self, item: Value) -> None:
        colors, second = (self._color(item * 4, row) for row in (0, abi.SECOND_SOURCE_ROW))
        blend = functools.partial(merge, self._format, self._blend, colors, second, self._constant)
        self._update(item, range(2), blend)

    def replace_quads(self, item: Value) -> None:
        """The two may be the same quad, so the second is read after the first is written."""
        words = [self.spread(word) for word in self._replacement(item * 4)]
        first, second = ([_part(word, quad, 2) for word in words] for quad in range(2))
        self._update(item, range(1), lambda _: first)
        self._update(item, range(1, 2), lambda _: second)

    def loose_pixels(self, item: Value) -> None:
        size, new = self._format.size, self._replacement(item)
        run = memory.from_words(new, size, WIDTH)
        places = self.load(self._places + item * 4, U32, WIDTH)
        masks = self.load(self._masks + item * 4, I32, WIDTH)
        masks = select(self.index() < (self.count - item).astype(I32), masks, 0)
        first = self.load(self._places + item * 4, U32)

        def covers(sample: int) -> Value:
            return masks << 31 - 4 * sample < 0

        def in_a_row() -> tuple[()]:
            for sample in range(self._samples):
                start = self._plane(sample) + self._offset(first)
                if self._samples == 1:
                    self.store(start, run)
                else:
                    old = memory.to_words(memory.load(start, size, WIDTH), size)
                    self.store_volatile(start, self._masked(covers(sample), new, old))
            return ()

        def scattered() -> tuple[()]:
            for sample in range(self._samples):
                plane = self._plane(sample)
                offsets = select(covers(sample), self._offset(places), self._scrap - plane)
                self.scatter(plane, offsets, run)
            return ()

        empty = ~covers(0) if self._samples == 1 else masks == 0
        self.branch(
            any_lane((places != first + self.index().view(U32)) | empty), scattered, in_a_row
        )


@routine
def merge_routine(format: Format, blend: Blend, quads: bool, samples: int) -> UnitFunction:
    """Loose pixels need a blend that overwrites."""
    merger = _Merger(format, blend, samples)
    if quads:
        two_quads = merger.replace_quads if blend.overwrites(format) else merger.blend_quads
        merger.each(0, merger.count, WIDTH // 4, two_quads)
    else:
        merger.each(0, merger.count, WIDTH, merger.loose_pixels)
    return merger
