"""Fills, copies, resolves, blits and mipmap levels, as operations for a `CommandBuffer`.

An area is (x0, y0, x1, y1). It is cut down to what the images hold, and where nothing is left the
functions return None. Without `srgb`, an sRGB image is treated as plain bytes.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from softgl.device.commands import Operation
from softgl.device.memory import Image, address_of
from softgl.device.targets import Attachment
from softgl.jit import transfers
from softgl.jit.native import Routine
from softgl.units import codec
from softgl.units.formats import Format
from softgl.units.pixels import pack
from softgl.units.sampling import Filter, Sampler, Target, Wrap
from softgl.units.texture import Texture

Area = tuple[int, int, int, int]

_ALL_CHANNELS = True, True, True, True


def _whole(image: Image) -> Area:
    return 0, 0, image.width, image.height


def _common(*areas: Area) -> Area | None:
    lefts, bottoms, rights, tops = zip(*areas, strict=True)
    x0, y0, x1, y1 = area = max(lefts), max(bottoms), min(rights), min(tops)
    return area if x0 < x1 and y0 < y1 else None


def _side(attachment: Attachment, x: int = 0, y: int = 0, flip: bool = False) -> list[int]:
    """A side of a transfer, whose pixel (0, 0) is this image's (x, y)."""
    image, layer = attachment
    if not 0 <= layer < image.layers:
        raise ValueError(f"there is no layer {layer} in an image of {image.layers}")
    size, row, plane = image.format.size, image.row_bytes, image.plane_bytes
    origin = image.address + layer * image.samples * plane + y * row + x * size
    return [origin, size, -row if flip else row, plane]


def _operation(
    routine: Routine, area: Area, images: tuple[Image, ...], owner: object = None, **fields: Any
) -> Operation:
    record = np.zeros(1, transfers.TRANSFER)
    for name, value in fields.items():
        record[name] = value
    return Operation(routine, address_of(record), area, images, (record, owner))


@functools.lru_cache(64)
def _pattern(
    format: Format, color: tuple[float, ...], write_mask: tuple[bool, ...], bit_mask: int
) -> tuple[Any, Any]:
    """The bits that a fill sets, and those that it leaves."""
    changed = np.array(codec.channel_bits(format, write_mask), np.uint32).view(np.uint8)
    changed = np.resize(changed[: format.size] & bit_mask, transfers.PATTERN_BYTES)
    return np.resize(pack(color, format), transfers.PATTERN_BYTES) & changed, ~changed


def fill(
    target: Attachment,
    area: Area,
    color: Sequence[float],
    write_mask: Sequence[bool] = _ALL_CHANNELS,
    bit_mask: int = 0xFF,
    srgb: bool = False,
) -> Operation | None:
    """Set every sample. `color` has four channels; `bit_mask` is a stencil's write mask."""
    image = target.image
    if not (inside := _common(area, _whole(image))):
        return None
    format = image.format if srgb else image.format.without_srgb()
    pattern, kept = _pattern(format, tuple(color), tuple(write_mask), bit_mask & 0xFF)
    return _operation(
        transfers.fill_routine(bool(kept.any())),
        inside,
        (image,),
        destination=tuple(_side(target)),
        planes=image.samples,
        pattern=pattern,
        kept=kept,
    )


def copy(
    source: Attachment,
    area: Area,
    destination: Attachment,
    corner: tuple[int, int] = (0, 0),
    flip: bool = False,
    clamp: bool = False,
    average: bool = True,
    srgb: bool = False,
) -> Operation | None:
    """Copy an area of the source, converting it, to the area with this bottom left `corner`.

    `flip` turns it upside down, and `clamp` limits floats to 0..1. From several samples to one,
    it takes their mean; or the first, for integers and without `average`. The operation's area is
    the source's. The two areas must not share texels.
    """
    old, new = source.image, destination.image
    x = corner[0] - area[0]
    y = corner[1] + area[3] - 1 if flip else corner[1] - area[1]
    bottom = y + 1 - new.height if flip else -y
    if not (inside := _common(area, _whole(old), (-x, bottom, new.width - x, bottom + new.height))):
        return None
    formats = [image.format if srgb else image.format.without_srgb() for image in (old, new)]
    resolves = old.samples > new.samples and average and not old.format.is_integer
    if resolves or formats[0] != formats[1] or clamp:
        routine = transfers.convert_routine(*formats, old.samples if resolves else 1, clamp)
    else:
        routine = transfers.copy_routine()
    *start, plane = _side(source)
    return _operation(
        routine,
        inside,
        (old, new),
        source=(*start, plane if old.samples > 1 else 0),
        destination=tuple(_side(destination, x, y, flip)),
        planes=new.samples,
    )


def _resample(
    texture: Texture,
    source: Image,
    destination: Attachment,
    area: Area,
    planes: int,
    lines: Sequence[tuple[Fraction, Fraction]],
    srgb: bool,
) -> Operation:
    """Along each axis, a pixel's centre `c` is sampled at `scale * c + start`."""
    state, format = texture.state, destination.image.format
    if not srgb:
        state, format = state._replace(format=state.format.without_srgb()), format.without_srgb()
    return _operation(
        transfers.resample_routine(state, format),
        area,
        (source, destination.image),
        texture,
        destination=tuple(_side(destination)),
        planes=planes,
        texture=texture.address,
        scale=[float(scale) for scale, _ in lines],
        start=[float(start + scale / 2) for scale, start in lines],
    )


def _clamped(filter: Filter) -> Sampler:
    return Sampler(filter, filter, wrap=(Wrap.CLAMP_TO_EDGE,) * 3)


def blit(
    source: Attachment,
    source_box: Area,
    destination: Attachment,
    destination_box: Area,
    clip: Area,
    filter: Filter,
    srgb: bool = False,
) -> Operation | None:
    """Stretch one box over another; a box whose corners are swapped is mirrored.

    It writes the pixels within `clip` whose centres come from inside the source. The source has
    one sample, and shares no texel that is read with those that are written.
    """
    lines, ends = [], []
    for axis, size in enumerate((source.image.width, source.image.height)):
        (old, old_end), (new, new_end) = source_box[axis::2], destination_box[axis::2]
        if old == old_end or new == new_end:
            return None
        scale = Fraction(old_end - old, new_end - new)
        start = old - new * scale
        edges = sorted((edge - start) / scale for edge in (0, size))
        low, high = (math.ceil(edge - Fraction(1, 2)) for edge in edges)
        lines.append((scale, start))
        ends.append((max(low, min(new, new_end)), min(high, max(new, new_end))))
    (x0, x1), (y0, y1) = ends
    if not (area := _common((x0, y0, x1, y1), clip, _whole(destination.image))):
        return None
    texture = Texture(Target.RECTANGLE, [source.image], _clamped(filter), source.layer)
    lines.append((Fraction(0), Fraction(0)))
    return _resample(
        texture, source.image, destination, area, destination.image.samples, lines, srgb
    )


def reduce(source: Image, destination: Image, target: Target) -> Operation:
    """Fill a mipmap level from the one before: each texel is a linear sample at its centre."""
    if target is not Target.TEXTURE_3D:
        target = Target.ARRAY_1D if target is Target.ARRAY_1D else Target.ARRAY_2D
    texture = Texture(target, [source], _clamped(Filter.LINEAR))
    lines = [
        (Fraction(1, size), Fraction(0))
        if axis < texture.state.axes
        else (Fraction(1), Fraction(-1, 2))
        for axis, size in enumerate((destination.width, destination.height, destination.layers))
    ]
    whole = _whole(destination)
    return _resample(
        texture, source, Attachment(destination), whole, destination.layers, lines, True
    )
