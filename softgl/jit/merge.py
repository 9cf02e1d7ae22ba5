"""Merge routines (`abi.MERGE`). What is not covered goes to a scrap of stack, with no branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from softgl.jit import abi
from softgl.jit.native import routine
from softgl.jit.passes import ListFunction
from softgl.jit.unit_function import WIDTH
from softgl.lanes import F32, F64, I32, U32, U64, Value, any_lane, concatenate, select, shuffle
from softgl.units import codec, memory
from softgl.units.blending import Blend
from softgl.units.formats import Format
from softgl.units.merging import merge
from softgl.units.texture import stretch


def _part(value: Value, number: int, parts: int) -> Value:
    share = value.count // parts
    return shuffle(value, range(number * share, (number + 1) * share))


class _Merger(ListFunction):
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

    def _color(self, first_row: int) -> list[Value]:
        start = self.place(self._colors)
        return [
            self.load(start, F32, self.width, (first_row + c) * abi.ROW_BYTES) for c in range(4)
        ]

    def _items(self, first: Value, count: int) -> tuple[Value, Value]:
        """The places and masks of some items; past the last, masks are empty."""
        masks = self.load(self._masks + first * 4, I32, count)
        listed = self.constant(range(count), I32) < (self.count - first).astype(I32)
        return self.load(self._places + first * 4, U32, count), select(listed, masks, 0)

    def _masked(self, covered: Value, new: Sequence[Value], old: Sequence[Value]) -> Value:
        words = [select(covered, n, o) for n, o in zip(new, old, strict=True)]
        return memory.from_words(words, self._format.size, covered.count)

    def _replacement(self) -> list[Value]:
        """The new words, for a blend that overwrites."""
        color = self._color(0)
        unread = [self.constant(0, I32)] * codec.word_count(self._format)
        return merge(self._format, self._blend, color, color, color, unread)

    def _quads(self) -> Iterator[tuple[list[Value], Value]]:
        """For each sample, where the rows of the batch's quads start, and the lanes it covers."""
        quads, lanes = self.width // 4, range(self.width)
        places, masks = self._items(self.first_lane >> 2, quads)
        offsets = self._offset(places), self._offset(places + (1 << 16))
        lane_masks = stretch(self.ahead(masks, 2))
        for sample in range(self._samples):
            starts = (select(masks != 0, self._plane(sample) + at, self._scrap) for at in offsets)
            rows = [self.ahead(row, 2) for row in starts]
            # The pixel's bit is shifted into the sign, which is all that a vector blend looks at.
            shifts = self.constant([31 - 4 * sample - lane % 4 for lane in lanes], I32)
            yield (
                [shuffle(row, [q]) for q in range(quads) for row in rows],
                lane_masks << shifts < 0,
            )

    def _read(self, rows: Sequence[Value]) -> list[Value]:
        size = self._format.size
        return memory.to_words(concatenate([memory.load(row, size, 2) for row in rows]), size)

    def _write(self, rows: Sequence[Value], run: Value) -> None:
        if self._format.size == 4:
            run = run.view(F64)  # x86 stores a double, but no integer, from a register's upper half
        for number, row in enumerate(rows):
            self.store(row, _part(run, number, len(rows)))

    def blend_quads(self) -> None:
        colors = self._color(0), self._color(abi.SECOND_SOURCE_ROW), self._constant
        for rows, covered in self._quads():
            old = self._read(rows)
            self._write(
                rows, self._masked(covered, merge(self._format, self._blend, *colors, old), old)
            )

    def replace_quads(self) -> None:
        """The same quad may come twice running, so each is read after the one before is written."""
        words = [self.ahead(self.spread(word)) for word in self._replacement()]
        for rows, covered in self._quads():
            count = len(rows) // 2
            for quad in range(count):
                mine, new = rows[2 * quad : 2 * quad + 2], [_part(w, quad, count) for w in words]
                self._write(mine, self._masked(_part(covered, quad, count), new, self._read(mine)))

    def loose_pixels(self) -> None:
        size, new = self._format.size, self._replacement()
        run = memory.from_words(new, size, WIDTH)
        places, masks = self._items(self.first_lane, WIDTH)
        first = self.load(self.place(self._places), U32)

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
def merge_routine(format: Format, blend: Blend, quads: bool, samples: int) -> ListFunction:
    """Loose pixels need a blend that overwrites."""
    merger = _Merger(format, blend, samples)
    if quads:
        formula = merger.replace_quads if blend.overwrites(format) else merger.blend_quads
        # Addresses, then colours, then the targets, two quads at a time as the ABI allows.
        merger.run(merger.count * 4, [4 * WIDTH, WIDTH, WIDTH], formula)
    else:
        merger.run(merger.count, [WIDTH], merger.loose_pixels)
    return merger
