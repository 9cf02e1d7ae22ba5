"""Fills, copies, resolves, blits and mipmap levels, as operations for a `CommandBuffer`.

An area is (x0, y0, x1, y1). It is cut down to what the images hold, and where nothing is left the
functions return None. sRGB is converted unless an attachment views its image as plain bytes.
"""

from __future__ import annotations

import functools
import math
import struct
from array import array
from collections.abc import Sequence
from typing import Any

from softgl.device.memory import BYTES_START, Image
from softgl.device.state import Area as Area
from softgl.device.state import Box, intersection
from softgl.device.targets import Attachment
from softgl.jit import transfers
from softgl.jit.native import Routine
from softgl.tuples import NamedTuple
from softgl.units import codec
from softgl.units.blending import Blend
from softgl.units.formats import Format
from softgl.units.pixels import as_channels
from softgl.units.sampling import Filter, Sampler, Target, Wrap
from softgl.units.texture import Texture

_ALL_CHANNELS = True, True, True, True
pack_sides = struct.Struct("9q").pack  # a TRANSFER up to its planes, which is all that copies read
_pack_side, _pack_source = struct.Struct("4q").pack, struct.Struct("5q").pack  # its two parts


class Operation(NamedTuple):
    """A routine to run over a rectangle (abi.OPERATION). `owners` keeps `arguments` alive."""

    routine: Routine
    arguments: int
    area: tuple[int, int, int, int]  # x0, y0, x1, y1, within 0 to MAX_SIZE
    images: tuple[Image, ...]  # all that it reads, and then any that it writes
    owners: Any = None
    recipe: tuple[Any, ...] = ()  # the name of the function in `transfers`, and its arguments


new_operation = functools.partial(tuple.__new__, Operation)  # from all its fields, and quicker


class _View:
    """The texels that an attachment names, laid out as an image of one layer."""

    layers, versions = 1, 0

    def __init__(self, attachment: Attachment) -> None:
        image, layer, format, row = attachment
        self.image, self.format = image, format or image.format
        if not (0 <= layer < image.layers and (row is None or 0 <= row < image.height)):
            raise ValueError(f"the image has no layer {layer} or no row {row}")
        if self.format.size != image.format.size:
            raise ValueError("an image can only be viewed in a format of its own size")
        self.width, self.height = image.width, image.height if row is None else 1
        self.samples = image.samples
        self.row_bytes, self.plane_bytes = image.row_bytes, image.plane_bytes
        start = layer * image.samples * image.plane_bytes + (row or 0) * image.row_bytes
        self.address = image.address + start
        self.area = 0, 0, self.width, self.height

    def side(self, x: int = 0, y: int = 0, flip: bool = False) -> tuple[int, ...]:
        """One side of a transfer whose pixel (0, 0) is at (x, y)."""
        size, row = self.format.size, self.row_bytes
        return self.address + y * row + x * size, size, -row if flip else row, self.plane_bytes


def _common(area: Area, *others: Area) -> Area | None:
    x0, y0, x1, y1 = area
    for left, bottom, right, top in others:  # min and max would take three times as long
        x0, y0 = left if left > x0 else x0, bottom if bottom > y0 else y0
        x1, y1 = right if right < x1 else x1, top if top < y1 else y1
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


def _operation(
    recipe: tuple[Any, ...], routine: Routine, area: Area, images: tuple[Image, ...], *sides: int
) -> Operation:
    """`sides` are the destination's, the source's and the number of planes."""
    record = pack_sides(*sides)
    return new_operation((routine, id(record) + BYTES_START, area, images, record, recipe))


@functools.lru_cache(256)
def _masking(format: Format, write_mask: tuple[bool, ...], bit_mask: int) -> tuple[Routine, bytes]:
    """A fill's routine, and the bits that it leaves."""
    changed = [*codec.channel_bits(format, write_mask), -1, -1, -1][:4]
    changed[0] &= bit_mask | ~0xFF
    kept = array("I", [~word & 0xFFFFFFFF for word in changed])
    return transfers.fill_routine(format, any(kept)), kept.tobytes()


class Filling:
    """Sets every sample of an area. `bit_mask` is a stencil's write mask."""

    __slots__ = (
        "_after", "_area", "_before", "_format", "_images", "_last", "_masks",
        "_routine", "_target", "again", "box", "color", "is_integer",
    )  # fmt: skip

    def __init__(
        self,
        target: Attachment,
        area: Area,
        write_mask: Sequence[bool] = _ALL_CHANNELS,
        bit_mask: int = 0xFF,
    ) -> None:
        view = _View(target)
        self._target, self._masks, self._images = target, (write_mask, bit_mask), (view.image,)
        self._format, self._area = view.format, _common(area, view.area) or (0, 0, 0, 0)
        self.is_integer = view.format.is_integer
        self._routine, self._after = _masking(view.format, tuple(write_mask), bit_mask & 0xFF)
        self._before = pack_sides(*view.side(), 0, 0, 0, 0, view.samples)
        x0, y0, x1, y1 = self._area
        self.box = x0, y0, x1 - x0, y1 - y0  # a scissor that cuts nothing
        self.color: Sequence[float] | None = None  # of the last operation
        self._last: tuple[Any, ...] = None, None
        self.again: tuple[Any, ...] | None = None  # the stubs' FILL, once it has had to change

    def operation(self, color: Sequence[float], scissor: Box | None = None) -> Operation | None:
        """`color` has four channels."""
        record, whole = self._last
        changes = scissor or record is not None
        if color != self.color:
            channels = as_channels(color, self._format) if self.is_integer else array("f", color)
            record, whole = b"".join((self._before, channels, self._after)), None  # type: ignore[arg-type]
        elif whole and not scissor:
            return whole  # type: ignore[no-any-return]
        area = intersection(self._area, scissor) if scissor else self._area
        recipe = ("fill", self._target, area, color, *self._masks)
        fields = self._routine, id(record) + BYTES_START, area, self._images, record, recipe
        made = new_operation(fields) if area[2] else None
        again = (made, self._routine.address, record, self._area) if changes and made else None
        self.color, self._last, self.again = color, (record, whole if scissor else made), again
        return made


def fill(
    target: Attachment,
    area: Area,
    color: Sequence[float],
    write_mask: Sequence[bool] = _ALL_CHANNELS,
    bit_mask: int = 0xFF,
) -> Operation | None:
    return Filling(target, area, write_mask, bit_mask).operation(tuple(color))


class Blending:
    """Merges the program's pixels into a target of one sample. Captures cannot hold it."""

    def __init__(
        self, target: Attachment, given: Format, blend: Blend, constant: Sequence[float]
    ) -> None:
        self._view = view = _View(target)
        self._routine = transfers.blend_routine(given, view.format, blend.for_format(view.format))
        self._before, self._constant = _pack_side(*view.side()), array("f", constant).tobytes()
        self._texel, self._images = given.size, (view.image,)

    def operation(self, pixels: bytes, x0: int, y0: int, x1: int, y1: int) -> Operation:
        """`pixels` has the packed rows of an area that lies inside the target."""
        view, texel = self._view, self._texel
        row = (x1 - x0) * texel
        fits = 0 <= x0 < x1 <= view.width and 0 <= y0 < y1 <= view.height
        if not fits or len(pixels) != row * (y1 - y0):
            raise ValueError("the pixels do not fit their area, or that the target")
        origin = id(pixels) + BYTES_START - y0 * row - x0 * texel
        record = self._before + _pack_source(origin, texel, row, 0, 1) + self._constant
        arguments, area = id(record) + BYTES_START, (x0, y0, x1, y1)
        return new_operation((self._routine, arguments, area, self._images, (record, pixels), ()))


class Copying:
    """Copies areas of the source, converting them. `clamp` limits floats to 0..1.

    From several samples to one, it takes their mean; or the first, for integers and without
    `average`.
    """

    __slots__ = ("_images", "_new", "_old", "_options", "_routine", "_sides", "_source_side")

    def __init__(
        self, source: Attachment, destination: Attachment, clamp: bool = False, average: bool = True
    ) -> None:
        self._old, self._new = old, new = _View(source), _View(destination)
        self._sides, self._options = (source, destination), (clamp, average)
        self._images = old.image, new.image
        resolves = old.samples > new.samples and average and not old.format.is_integer
        if resolves or old.format != new.format or clamp:
            samples = old.samples if resolves else 1
            self._routine = transfers.convert_routine(old.format, new.format, samples, clamp)
        else:
            self._routine = transfers.copy_routine()
        plane = old.plane_bytes if old.samples > 1 else 0
        self._source_side = old.address, old.format.size, old.row_bytes, plane, new.samples

    def operation(
        self, area: Area, corner: tuple[int, int] = (0, 0), flip: bool = False
    ) -> Operation | None:
        """To the area with this bottom left `corner`, which shares no texel with the source's.

        `flip` turns it upside down. The operation's area is the source's.
        """
        new, (source, destination) = self._new, self._sides
        x = corner[0] - area[0]
        y = corner[1] + area[3] - 1 if flip else corner[1] - area[1]
        bottom = y + 1 - new.height if flip else -y
        inside = _common(area, self._old.area, (-x, bottom, new.width - x, bottom + new.height))
        if not inside:
            return None
        recipe = "copy", source, area, destination, corner, flip, *self._options
        sides = new.side(x, y, flip) + self._source_side
        return _operation(recipe, self._routine, inside, self._images, *sides)


def copy(
    source: Attachment,
    area: Area,
    destination: Attachment,
    corner: tuple[int, int] = (0, 0),
    flip: bool = False,
    clamp: bool = False,
    average: bool = True,
) -> Operation | None:
    return Copying(source, destination, clamp, average).operation(area, corner, flip)


class _Resampling:
    def __init__(self, texture: Texture, source: Image, destination: _View, planes: int) -> None:
        self._texture, self._images = texture, (source, destination.image)
        self._routine = transfers.resample_routine(texture.state, destination.format)
        self._start = *destination.side(), 0, 0, 0, 0, planes, b"", 0, 0, 0, 0, texture.address

    def operation(
        self, recipe: tuple[Any, ...], area: Area, lines: Sequence[tuple[float, float]]
    ) -> Operation:
        """Along each axis, a pixel's centre `c` is sampled at `scale * c + start`."""
        (across, x), (up, y), (inward, z) = lines
        record = transfers.PACKED_TRANSFER.pack(
            *self._start, across, up, inward, x + across / 2, y + up / 2, z + inward / 2
        )
        arguments, owners = id(record) + BYTES_START, (record, self._texture)
        return Operation(self._routine, arguments, area, self._images, owners, recipe)


@functools.cache
def _clamped(filter: Filter) -> Sampler:
    return Sampler(filter, filter, wrap=(Wrap.CLAMP_TO_EDGE,) * 3)


@functools.lru_cache(1024)
def _stretch(
    old: int, old_end: int, new: int, new_end: int, size: int
) -> tuple[tuple[float, float], int, int]:
    """Along one axis: the line, and the pixels whose centres come from inside the source."""
    scale = (old_end - old) / (new_end - new)
    edges = (new + (edge - old) * (new_end - new) / (old_end - old) for edge in (0, size))
    low, high = sorted(math.ceil(edge - 0.5) for edge in edges)
    return (scale, old - new * scale), max(low, min(new, new_end)), min(high, max(new, new_end))


class Blitting:
    """Stretches boxes. The source has one sample."""

    def __init__(self, source: Attachment, destination: Attachment, filter: Filter) -> None:
        self._sides, self._filter = (source, destination), filter
        self._read, self._written = read, written = _View(source), _View(destination)
        texture = Texture(Target.RECTANGLE, [read], _clamped(filter))
        self._resampling = _Resampling(texture, read.image, written, written.samples)

    def operation(self, old: Area, new: Area, clip: Area) -> Operation | None:
        """A box whose corners are swapped is mirrored. No texel may be both read and written.

        It writes the pixels within `clip` whose centres come from inside the source.
        """
        if old[0] == old[2] or old[1] == old[3] or new[0] == new[2] or new[1] == new[3]:
            return None
        across, x0, x1 = _stretch(old[0], old[2], new[0], new[2], self._read.width)
        up, y0, y1 = _stretch(old[1], old[3], new[1], new[3], self._read.height)
        if not (area := _common((x0, y0, x1, y1), clip, self._written.area)):
            return None
        source, destination = self._sides
        recipe = "blit", source, old, destination, new, area, self._filter
        return self._resampling.operation(recipe, area, (across, up, (0.0, 0.0)))


def blit(
    source: Attachment,
    source_box: Area,
    destination: Attachment,
    destination_box: Area,
    clip: Area,
    filter: Filter,
) -> Operation | None:
    return Blitting(source, destination, filter).operation(source_box, destination_box, clip)


def reduce(source: Image, destination: Image, target: Target) -> Operation:
    """Fill a mipmap level from the one before: each texel is a linear sample at its centre."""
    recipe = "reduce", source, destination, target
    width, height, layers = destination.width, destination.height, destination.layers
    if source.width == 2 * width and source.height == 2 * height and source.layers == layers:
        texel = source.format.size
        return _operation(
            recipe, transfers.halve_routine(source.format), (0, 0, width, height),
            (source, destination),
            destination.address, texel, destination.row_bytes, destination.plane_bytes,
            source.address, 2 * texel, 2 * source.row_bytes, source.plane_bytes, layers,
        )  # fmt: skip
    written = _View(Attachment(destination))
    if target is not Target.TEXTURE_3D:
        target = Target.ARRAY_1D if target is Target.ARRAY_1D else Target.ARRAY_2D
    texture = Texture(target, [source], _clamped(Filter.LINEAR))
    lines = [
        (1 / size, 0.0) if axis < texture.state.axes else (1.0, -0.5)
        for axis, size in enumerate((width, height, layers))
    ]
    return _Resampling(texture, source, written, layers).operation(recipe, written.area, lines)
