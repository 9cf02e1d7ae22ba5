"""Texture look-ups. No operand, whatever its bits, leads to a read outside the texture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from softgl.lanes import (
    F32,
    I32,
    U32,
    U64,
    Value,
    any_lane,
    ceil,
    clamp,
    floor,
    fma,
    largest,
    minimum,
    select,
)
from softgl.units import codec, memory
from softgl.units.cube import Face
from softgl.units.detail import Detail, Operands, level_of_detail
from softgl.units.filtering import Parts, mixer_for
from softgl.units.footprint import Footprint, Point
from softgl.units.sampling import Filter, Lookup, Operand, Operation, Target
from softgl.units.texture import DESCRIPTOR, Level, Texture, TextureState, stretch


def look_up(state: TextureState, lookup: Lookup, descriptor: Value, row: Operands) -> list[Value]:
    """The four results, for a state and look-up that `TextureState.specialize` returned."""
    if lookup.operation is Operation.SIZE:
        return _size(state, descriptor, row)
    if lookup.operation is Operation.FETCH:
        color = _fetch(state, lookup, descriptor, row)
    else:
        color = _Sample(state, lookup, descriptor, row).color()
    choices = dict(zip("rgba01", [*color, color[0].like(0), color[0].like(1)], strict=True))
    return [choices[letter] for letter in state.swizzle]


def sample(texture: Texture, lookup: Lookup, operands: Mapping[int, Value]) -> list[Value]:
    """`look_up` from values by `Operand` row; the rows that are left out hold 0."""
    lanes = next(iter(operands.values())).lanes

    def row(number: int) -> Value:
        return lanes.spread(operands.get(number, lanes.constant(0, F32)).view(F32))

    results = look_up(*texture.state.specialize(lookup), lanes.constant(texture.address, U64), row)
    return [lanes.spread(result) for result in results]


def _numbered_level(state: TextureState, descriptor: Value, row: Operands) -> tuple[Level, Value]:
    """The level that an integer operand names, and whether there is one."""
    last = descriptor.lanes.field(descriptor, DESCRIPTOR, "last_level").view(U32)
    if not state.has_levels:
        return Level(descriptor), last == last
    number = row(Operand.LOD).view(U32)
    return Level(descriptor, minimum(number, last).view(I32)), number <= last


def _size(state: TextureState, descriptor: Value, row: Operands) -> list[Value]:
    level, exists = _numbered_level(state, descriptor, row)
    sizes = [select(exists, size, 0) for size in level.size[: state.axes + state.layered]]
    return sizes + [sizes[0].like(0)] * (4 - len(sizes))


def _fetch(state: TextureState, lookup: Lookup, descriptor: Value, row: Operands) -> list[Value]:
    """A texel that does not exist has all bits zero."""
    level, exists = _numbered_level(state, descriptor, row)
    count = state.axes + state.layered
    indices = [row(Operand.COORDINATES + axis).view(I32) for axis in range(count)]
    for axis in range(count):
        if lookup.offset and axis < state.axes:
            indices[axis] += row(Operand.OFFSET + axis).view(I32)
        exists &= indices[axis].view(U32) < level.size[axis].view(U32)
    if state.target in (Target.MULTISAMPLE, Target.MULTISAMPLE_ARRAY):
        samples = descriptor.lanes.field(descriptor, DESCRIPTOR, "samples")
        plane = row(Operand.LOD).view(I32)
        exists &= plane.view(U32) < samples.view(U32)
        indices[2:] = [plane + indices[2] * samples if state.layered else plane]
    offset = sum(index * level.step(axis, state.format) for axis, index in enumerate(indices))
    words = memory.gather(level.address, select(exists, offset, 0), state.format.size)
    return codec.decode(state.format, [select(exists, word, 0) for word in words])


class _Sample:
    """A look-up with filters."""

    def __init__(
        self, state: TextureState, lookup: Lookup, descriptor: Value, row: Operands
    ) -> None:
        self._state, self._descriptor, self._lanes = state, descriptor, descriptor.lanes
        self._mixer = mixer_for(state, row(Operand.REFERENCE) if lookup.shadow else None)
        self._detail: Detail | None = None
        if state.needs_lod:
            self._detail = level_of_detail(state, lookup.operation, descriptor, row)
        self._point = self._locate(lookup, row)

    def _locate(self, lookup: Lookup, row: Operands) -> Point:
        state, axes = self._state, range(self._state.axes)
        coordinates = [row(Operand.COORDINATES + axis) for axis in axes]
        offsets = [row(Operand.OFFSET + axis).view(I32) if lookup.offset else None for axis in axes]
        layer = face = snap = None
        if state.target is Target.CUBE:
            direction = [*coordinates, row(Operand.COORDINATES + 2)]
            face = Face.towards(direction)
            coordinates, layer = face.coordinates(direction), face.number
        elif state.layered:
            layers = Level(self._descriptor).extent[state.axes]
            nearest = row(Operand.COORDINATES + state.axes) + 0.5
            layer = clamp(nearest, 0.0, layers - 1.0).astype(I32, True)
        if self._detail and state.min_filter != state.mag_filter:
            lod = stretch(self._lanes.ahead(self._detail.lod, 2))
            snap = lod > 0.0 if state.min_filter is Filter.NEAREST else lod <= 0.0
        return Point(coordinates, offsets, layer, face, snap)

    def color(self) -> list[Value]:
        if self._detail and self._detail.probes is not None:
            return self._anisotropic(stretch(self._detail.probes), self._detail.line)
        return self._mixer.color(self._across_levels(self._point))

    def _in_level(self, point: Point, number: Value | None) -> Parts:
        level = Level(self._descriptor, number)
        return Footprint(self._state, self._mixer, self._descriptor, level, point).sample()

    def _across_levels(self, point: Point) -> Parts:
        if self._detail is None or self._state.mip_filter is None:
            return self._in_level(point, None)
        last = self._lanes.field(self._descriptor, DESCRIPTOR, "last_level")
        lod = clamp(self._detail.lod, 0.0, last.astype(F32))
        if self._state.mip_filter is Filter.NEAREST:
            return self._in_level(point, ceil(lod - 0.5).astype(I32, True))
        number, share = lod.astype(I32, True), self._mixer.share(lod - floor(lod))
        share = self._lanes.ahead(share, 2)
        finer = self._in_level(point, number)

        def with_coarser() -> Parts:
            coarser, shares = (
                self._in_level(point, minimum(number + 1, last)),
                self._lanes.spread(stretch(share)),
            )
            mixed = self._mixer.mix(finer, coarser, shares)
            if self._mixer.finite:
                return mixed
            return [select(shares > 0, new, old) for new, old in zip(mixed, finer, strict=True)]

        return self._lanes.branch(
            self._lanes.ahead(any_lane(share > 0)), with_coarser, lambda: finer
        )

    def _anisotropic(self, probes: Value, line: Sequence[Value]) -> list[Value]:
        """The mean of samples spread evenly along the footprint's longer side."""
        lanes, most = self._lanes, largest(probes.astype(I32, True))
        line, spacing = [stretch(part) for part in line], 1.0 / probes

        def probe(number: Value, *means: Value) -> list[Value]:
            done = number.astype(F32)
            along = fma(done + 0.5, spacing, -0.5)
            places = zip(line, self._point.coordinates, strict=True)
            point = self._point._replace(coordinates=[fma(d, along, s) for d, s in places])
            color = self._mixer.color(self._across_levels(point))
            # A running mean, unlike a sum, is exact where the samples are equal.
            updated = (
                select(done < probes, fma(new - mean, 1.0 / (done + 1.0), mean), mean)
                for new, mean in zip(color, means, strict=True)
            )
            return [number + 1, *updated]

        start = [most.like(0), *[lanes.spread(probes.like(0))] * 4]
        return lanes.loop(start, lambda number, *_: number < most, probe)[1:]
