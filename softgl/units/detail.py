"""The level of detail. Values here have one lane for each group of lanes that shares one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from softgl.lanes import F32, I32, Value, ceil, clamp, fma, maximum, select, shuffle, sqrt
from softgl.units.cube import Face
from softgl.units.sampling import MAX_LOD_BIAS, Operand, Operation, Target
from softgl.units.texture import DESCRIPTOR, Level, TextureState, stretch
from softgl.units.transcendentals import polynomial

Operands = Callable[[int], Value]  # the F32 lanes of an `Operand` row

_HALF_LOG2 = 0.0, 0.7114327, -0.29104271, 0.07961001  # of 1 + x for x in 0..1, to 0.0005


class Detail(NamedTuple):
    lod: Value
    probes: Value | None = None  # for anisotropy, how many samples to average,
    line: Sequence[Value] = ()  # and the line along which they are spread


def _half_log2(x: Value) -> Value:
    """Finite for any bits, and exact at powers of two."""
    bits = x.view(I32)
    fraction = (bits & 0x7FFFFF).astype(F32) * 2.0**-23
    return fma(((bits >> 23 & 255) - 127).astype(F32), 0.5, polynomial(fraction, _HALF_LOG2))


def _quad_order(count: int) -> Sequence[int]:
    """The order in which eight quads transpose without crossing a vector's 16-byte halves."""
    return (0, 2, 4, 6, 1, 3, 5, 7) if count == 8 else range(count)


def _gradients(state: TextureState, operation: Operation, row: Operands) -> list[list[Value]]:
    """How the filtered coordinates change along the window's x and y."""
    axes = range(3 if state.target is Target.CUBE else state.axes)
    place = [row(Operand.COORDINATES + axis) for axis in axes]
    if operation is Operation.GRADIENT:
        changes = [[row(first + axis) for axis in axes] for first in (Operand.DDX, Operand.DDY)]
    else:
        quads = _quad_order(place[0].count // 4)
        place, *others = ([shuffle(s, [4 * q + n for q in quads]) for s in place] for n in range(3))
        changes = [[b - a for a, b in zip(place, other, strict=True)] for other in others]
    if state.target is Target.CUBE:
        face = Face.towards(place)
        return [face.gradient(place, change) for change in changes]
    return changes


def _length_squared(change: Sequence[Value], scales: Sequence[Value]) -> Value:
    first, *rest = (part * scale for part, scale in zip(change, scales, strict=False))
    total = first * first
    for texels in rest:
        total = fma(texels, texels, total)
    return total


def _footprint(
    state: TextureState, operation: Operation, descriptor: Value, row: Operands
) -> Detail:
    changes = _gradients(state, operation, row)
    scales = Level(descriptor).extent
    if state.target is Target.RECTANGLE:
        scales = [scale.like(1) for scale in scales]
    across, up = (_length_squared(change, scales) for change in changes)
    if operation is not Operation.GRADIENT:
        quads = _quad_order(across.count)
        order = sorted(range(across.count), key=quads.__getitem__)
        across, up = shuffle(across, order), shuffle(up, order)
        changes = [[shuffle(part, order) for part in change] for change in changes]
    wide = across > up
    major = select(wide, across, up)
    if not state.anisotropic:
        return Detail(_half_log2(major))
    most = descriptor.lanes.field(descriptor, DESCRIPTOR, "anisotropy")
    ratio = sqrt(major / maximum(select(wide, up, across), 1.0))
    probes = ceil(clamp(ratio - 1 / 16, 1.0, most))  # a footprint that is almost round is round
    line = [select(wide, x, y) for x, y in zip(*changes, strict=True)]
    return Detail(_half_log2(major / (probes * probes)), probes, line)


def level_of_detail(
    state: TextureState, operation: Operation, descriptor: Value, row: Operands
) -> Detail:
    """Biased and clamped as the sampler says; never NaN."""
    bias, low, high = (
        descriptor.lanes.field(descriptor, DESCRIPTOR, name)
        for name in ("lod_bias", "min_lod", "max_lod")
    )
    if operation is Operation.LOD:
        detail = Detail(row(Operand.LOD))
    else:
        detail = _footprint(state, operation, descriptor, row)
    lod = detail.lod
    if operation is Operation.BIAS:
        lod, bias = stretch(lod), bias + row(Operand.LOD)
    return detail._replace(lod=clamp(lod + clamp(bias, -MAX_LOD_BIAS, MAX_LOD_BIAS), low, high))
