"""The frozen state of the fixed stages. Every default is that stage doing the least."""

from __future__ import annotations

from enum import IntEnum

from softgl.raster import layout
from softgl.tuples import NamedTuple
from softgl.units.sampling import Compare as Compare

Box = tuple[int, int, int, int]  # x, y, width, height
Area = tuple[int, int, int, int]  # x0, y0, x1, y1


def intersection(area: Area, box: Box) -> Area:
    """All zeros if there is none."""
    # This runs for every scissored clear, and min and max would take three times as long.
    x0, y0, x1, y1 = area
    left, bottom, right, top = box
    right += left
    top += bottom
    x0, y0 = left if left > x0 else x0, bottom if bottom > y0 else y0
    x1, y1 = right if right < x1 else x1, top if top < y1 else y1
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else (0, 0, 0, 0)


class StencilOp(IntEnum):
    KEEP = 0
    ZERO = 1
    REPLACE = 2
    INCREMENT = 3
    DECREMENT = 4
    INVERT = 5
    INCREMENT_WRAP = 6
    DECREMENT_WRAP = 7


class Fill(IntEnum):
    """What is drawn of a polygon."""

    SOLID = layout.FILL
    OUTLINE = layout.OUTLINE
    CORNERS = layout.CORNERS


class Viewport(NamedTuple):
    box: Box
    depth_range: tuple[float, float] = (0.0, 1.0)
    scissor: Box | None = None


class Rasterizer(NamedTuple):
    cull_front: bool = False
    cull_back: bool = False
    front_is_clockwise: bool = False
    fill: tuple[Fill, Fill] = (Fill.SOLID, Fill.SOLID)  # front, back
    offset_fills: tuple[Fill, ...] = ()  # the ones that polygon offset applies to
    offset_factor: float = 0.0
    offset_units: float = 0.0
    point_size: float = 1.0
    size_from_program: bool = False
    point_sprites: bool = False  # otherwise a point is a whole number of pixels wide
    line_width: float = 1.0
    # Smooth points and lines grow by half a pixel all round; the fragment program fades them.
    smooth_points: bool = False
    smooth_lines: bool = False
    provoking_first: bool = False
    clip_distances: int = 0  # a bit for each that is enabled
    depth_clamp: bool = False


class Multisample(NamedTuple):
    """Applies to multisampled targets only, and none of it unless `enabled`."""

    enabled: bool = True
    sample_mask: int = 0xF
    alpha_to_coverage: bool = False
    alpha_to_one: bool = False


class StencilFace(NamedTuple):
    compare: Compare = Compare.ALWAYS
    reference: int = 0
    read_mask: int = 0xFF
    on_fail: StencilOp = StencilOp.KEEP
    on_depth_fail: StencilOp = StencilOp.KEEP
    on_pass: StencilOp = StencilOp.KEEP
    write_mask: int = 0xFF


class DepthStencil(NamedTuple):
    """A test whose target is absent passes, and writes nothing."""

    depth_compare: Compare = Compare.ALWAYS
    depth_write: bool = False
    stencil: tuple[StencilFace, StencilFace] | None = None  # front, back
