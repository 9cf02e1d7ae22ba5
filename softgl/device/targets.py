"""The images that a pass draws to."""

from __future__ import annotations

import functools
import struct
from array import array
from collections.abc import Collection, Sequence

from softgl.device.memory import Image
from softgl.isa.interface import COLORS
from softgl.jit.stubs.records import DRAW_BYTES
from softgl.raster.layout import MAX_SIZE
from softgl.tuples import NamedTuple
from softgl.units.formats import DEPTH, STENCIL, Format

_pack_state = struct.Struct(f"{COLORS + 2}q4i").pack  # a TargetState
_pack_barrier = struct.Struct(f"16x{DRAW_BYTES // 8 - 2}q").pack
_NO_MORE = (0,) * (DRAW_BYTES // 8 - 3)


def barrier(targets: int, written: Collection[Image]) -> bytes:
    """The layout.Barrier that opens a pass."""
    changes = [image.versions for image in written if image.versions]
    return _pack_barrier(targets, *changes, *_NO_MORE[len(changes) :])


class Attachment(NamedTuple):
    """A layer of an image, or one row of it, perhaps seen as another format of the same size."""

    image: Image
    layer: int = 0
    format: Format | None = None
    row: int | None = None

    def place(self, onward: int) -> tuple[int, int]:
        """The layer and the first row of the one that is this many layers, or rows, further on."""
        return (self.layer + onward, 0) if self.row is None else (self.layer, self.row + onward)


class TargetLayout(NamedTuple):
    """A pipeline is made for all of this but the size."""

    width: int
    height: int
    samples: int
    colors: tuple[Format | None, ...]
    has_depth: bool
    has_stencil: bool


@functools.lru_cache(256)
def kind_of(_layout_but_for_size: tuple[object, ...]) -> object:
    return object()


class Targets:
    """Fragment output `n` goes to `colors[n]`. Drawing covers the area that all images have.

    Targets with the same `kind`, which is quick to hash, differ only in the size of their `layout`.
    """

    __slots__ = (
        "_state", "colors", "depth", "images", "kind", "layers", "layout", "opening", "pixels",
        "stencil",
    )  # fmt: skip

    def __init__(
        self,
        colors: Sequence[Attachment | None] = (),
        depth: Attachment | None = None,
        stencil: Attachment | None = None,
        size: tuple[int, int] = (MAX_SIZE, MAX_SIZE),
        layers: int = 1,
    ) -> None:
        """`size` narrows the area further. A geometry program chooses among `layers`."""
        self.layers = layers
        self.colors, self.depth, self.stencil = tuple(colors), depth, stencil
        width, height = size
        images, formats, samples = [], [], 0
        for each in *colors, depth, stencil:
            formats.append(each and (each.format or each.image.format))
            if each:
                image, layer, _, row = each
                last, last_row = each.place(layers - 1)
                exists = 0 <= layer <= last < image.layers and last_row < max(image.height, 1)
                if not exists or samples not in (0, image.samples):
                    raise ValueError("targets need one sample count, and layers that exist")
                width, samples = min(width, image.width), image.samples
                height = min(height, image.height if row is None else 1)
                images.append(image)
        if (depth and depth.image.format != DEPTH) or (stencil and stencil.image.format != STENCIL):
            raise ValueError("depth and stencil targets need the DEPTH and STENCIL formats")
        self.images, samples = frozenset(images), samples or 1
        self.layout = TargetLayout(
            width, height, samples, tuple(formats[:-2]), depth is not None, stencil is not None
        )
        self.kind = kind_of(self.layout[2:])
        self._state = array("q")
        places = *colors, *(None,) * (COLORS - len(colors)), depth, stencil
        for n in range(layers):
            surfaces = [each.image.surface(*each.place(n)) if each else 0 for each in places]
            self._state.frombytes(_pack_state(*surfaces, width, height, samples, layers))
        self.opening = barrier(self._state.buffer_info()[0], self.images)
        self.pixels = width * height * layers
