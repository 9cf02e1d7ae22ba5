"""Reading and mixing the texels around a point of one level."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

from softgl.lanes import Value, any_lane, select
from softgl.units import codec, memory
from softgl.units.cube import Face
from softgl.units.filtering import FloatMixer, Parts
from softgl.units.sampling import Filter, Target
from softgl.units.texture import Level, TextureState, border_words
from softgl.units.wrapping import Axis, Span, Tap

Words = list[Value]


class Point(NamedTuple):
    """Where each lane samples."""

    coordinates: Sequence[Value]
    offsets: Sequence[Value | None]
    layer: Value | None  # or the number of the face
    face: Face | None
    snap: Value | None  # lanes that want the nearest texel while others filter


class _Row(NamedTuple):
    """Each lane's row of texels."""

    address: Value
    offset: Value | int
    inside: Sequence[Value | None]


class Footprint:
    def __init__(
        self, state: TextureState, mixer: FloatMixer, descriptor: Value, level: Level, point: Point
    ) -> None:
        self._state, self._mixer, self._descriptor = state, mixer, descriptor
        self._level, self._point = level, point
        self._size = state.format.size
        unscaled = state.target is Target.RECTANGLE
        self._axes = [
            Axis(wrap, size, extent, extent.like(1) if unscaled else extent)
            for wrap, size, extent in zip(state.wrap, level.size, level.extent, strict=False)
        ]

    def sample(self) -> Parts:
        state, point, mixer = self._state, self._point, self._mixer
        row = _Row(self._level.address, 0, ())
        if point.layer is not None:
            row = self._move(row, state.axes, Tap(point.layer))
        places = list(zip(self._axes, point.coordinates, point.offsets, strict=True))
        if Filter.LINEAR not in (state.min_filter, state.mag_filter):
            for number, (axis, s, offset) in enumerate(places):
                row = self._move(row, number, axis.nearest(s, offset))
            return mixer.texel(self._bordered(self._read(row), row))

        spans = [
            # A spare row follows a level, but no spare plane.
            axis.linear(s, offset, point.snap, mixer.fixed, mixer.finite and number == 0)
            for number, (axis, s, offset) in enumerate(places)
        ]
        rows = [row]
        for number, span in reversed(list(enumerate(spans))[1:]):
            assert span.second
            rows = [self._move(r, number, tap) for r in rows for tap in (span.first, span.second)]
        texels = self._seamless(rows, spans) if state.seamless else self._pairs(rows, spans[0])
        mixed = [mixer.mix_words(a, b, spans[0].share) for a, b in _in_twos(texels)]
        for span in spans[1:]:
            mixed = [mixer.mix(a, b, span.share) for a, b in _in_twos(mixed)]
        return mixed[0]

    def _move(self, row: _Row, axis: int, tap: Tap) -> _Row:
        offset = tap.index * self._level.step(axis, self._state.format) + row.offset
        return _Row(row.address, offset, (*row.inside, tap.inside))

    def _read(self, texel: _Row) -> Words:
        assert isinstance(texel.offset, Value)
        return memory.gather(texel.address, texel.offset, self._size)

    def _read_pair(self, texel: _Row) -> tuple[Words, Words]:
        assert isinstance(texel.offset, Value)
        return memory.gather_pair(texel.address, texel.offset, self._size)

    def _bordered(self, words: Parts, texel: _Row) -> Words:
        masks = [mask for mask in texel.inside if mask is not None]
        if not masks:
            return list(words)
        inside = functools.reduce(operator.and_, masks)
        border = border_words(self._descriptor, len(words))
        return [select(inside, word, edge) for word, edge in zip(words, border, strict=True)]

    def _pairs(self, rows: Sequence[_Row], span: Span) -> list[Words]:
        """Both texels of each row: adjacent in memory, unless some lane is on a seam."""
        lefts = [self._move(row, 0, span.first) for row in rows]
        rights = [self._move(row, 0, span.second) for row in rows] if span.second else lefts
        firsts, seconds = zip(*map(self._read_pair, lefts), strict=True)
        if span.second:
            apart = span.second.index != span.first.index + 1
            if span.second.inside is not None:
                apart &= span.second.inside
            words = self._descriptor.lanes.branch(
                any_lane(apart),
                lambda: _flat([self._read(right) for right in rights]),
                lambda: _flat(seconds),
            )
            seconds = tuple(self._texels(words))
        return [
            self._bordered(words, texel)
            for pair in zip(firsts, lefts, seconds, rights, strict=True)
            for words, texel in (pair[:2], pair[2:])
        ]

    def _texels(self, words: Words) -> list[Words]:
        count = codec.word_count(self._state.format)
        return [words[start : start + count] for start in range(0, len(words), count)]

    def _seamless(self, rows: Sequence[_Row], spans: Sequence[Span]) -> list[Words]:
        """The four texels, from the next face where they lie past an edge."""
        taps = [(x, y) for y in spans[1][:2] for x in spans[0][:2]]
        inside = functools.reduce(operator.and_, (tap.inside for span in spans for tap in span[:2]))

        def within() -> Words:
            pairs = (self._read_pair(self._move(row, 0, spans[0].first)) for row in rows)
            return _flat([texel for pair in pairs for texel in pair])

        def across() -> Words:
            texels = [self._read_across(x.unwrapped, y.unwrapped) for x, y in taps]
            corners = [~(x.inside | y.inside) for x, y in taps]
            return self._descriptor.lanes.branch(
                any_lane(functools.reduce(operator.or_, corners)),
                lambda: _flat(self._fill_corner(texels, corners)),
                lambda: _flat(texels),
            )

        return self._texels(self._descriptor.lanes.branch(any_lane(~inside), across, within))

    def _read_across(self, column: Value, row: Value) -> Words:
        assert self._point.face
        texel = _Row(self._level.address, 0, ())
        for axis, index in enumerate(self._point.face.cross(column, row, self._level.extent[0])):
            texel = self._move(texel, axis, Tap(index))
        return self._read(texel)

    def _fill_corner(self, texels: Sequence[Words], corners: Sequence[Value]) -> list[Words]:
        """Three faces meet at a corner, so the fourth texel is the mean of the other three."""
        format = self._state.format
        colors = [
            [select(corner, 0.0, channel) for channel in codec.decode(format, words)]
            for words, corner in zip(texels, corners, strict=True)
        ]
        mean = codec.encode(
            format, [(a + b + c + d) / 3.0 for a, b, c, d in zip(*colors, strict=True)]
        )
        return [
            [select(corner, new, old) for new, old in zip(mean, words, strict=True)]
            for words, corner in zip(texels, corners, strict=True)
        ]


def _flat(texels: Sequence[Words]) -> Words:
    return [word for words in texels for word in words]


def _in_twos(items: Sequence[Parts]) -> list[tuple[Parts, Parts]]:
    return list(zip(items[::2], items[1::2], strict=True))
