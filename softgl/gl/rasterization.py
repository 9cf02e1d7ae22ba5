"""Calls that set how primitives become fragments."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidValue, check_enum, check_index, check_not_negative
from softgl.gl.render_state import FACES, Box, saturate
from softgl.gl.state import INDEXED_QUERIES

if TYPE_CHECKING:
    from softgl.gl.context import Context

_HINTS = {
    gl.GL_PERSPECTIVE_CORRECTION_HINT: "perspective",
    gl.GL_POINT_SMOOTH_HINT: "point_smooth",
    gl.GL_LINE_SMOOTH_HINT: "line_smooth",
    gl.GL_POLYGON_SMOOTH_HINT: "polygon_smooth",
    gl.GL_FOG_HINT: "fog",
    gl.GL_GENERATE_MIPMAP_HINT: "mipmap",
    gl.GL_TEXTURE_COMPRESSION_HINT: "compression",
    gl.GL_FRAGMENT_SHADER_DERIVATIVE_HINT: "derivative",
}


def _box(x: int, y: int, width: int, height: int, largest: int) -> Box:
    if width < 0 or height < 0:
        check_not_negative(width=width, height=height)
    if not (-(2**31) <= x < 2**31 and -(2**31) <= y < 2**31):
        raise InvalidValue(f"the corner ({x}, {y}) does not fit in 32 bits")
    if width > largest or height > largest:
        width, height = min(width, largest), min(height, largest)
    return index(x), index(y), index(width), index(height)


@entry_point
def glViewport(ctx: Context, x: int, y: int, width: int, height: int) -> None:
    if (x, y, width, height) != ctx.viewport.box:
        ctx.viewport.change(ctx, "box", _box(x, y, width, height, limits.VIEWPORT_SIZE))


@entry_point
def glScissor(ctx: Context, x: int, y: int, width: int, height: int) -> None:
    box = _box(x, y, width, height, 2**31 - 1)
    if box != ctx.scissor.box:
        ctx.scissor.box = box
        ctx.dirty |= dirty.SCISSOR


def _depth_range(ctx: Context, n: float, f: float) -> None:
    ctx.viewport.change(ctx, "depth_range", (saturate(n), saturate(f)))


glDepthRange = entry_point(_depth_range, "glDepthRange")
glDepthRangef = entry_point(_depth_range, "glDepthRangef")


@entry_point
def glCullFace(ctx: Context, mode: int) -> None:
    ctx.polygon.change(ctx, "cull_face", check_enum("face", mode, FACES))


@entry_point
def glFrontFace(ctx: Context, mode: int) -> None:
    ctx.polygon.change(ctx, "front_face", check_enum("winding", mode, (gl.GL_CW, gl.GL_CCW)))


@entry_point
def glPolygonMode(ctx: Context, face: int, mode: int) -> None:
    check_enum("face", face, FACES)
    mode = check_enum("polygon mode", mode, (gl.GL_POINT, gl.GL_LINE, gl.GL_FILL))
    front, back = ctx.polygon.modes
    modes = (front if face == gl.GL_BACK else mode, back if face == gl.GL_FRONT else mode)
    ctx.polygon.change(ctx, "modes", modes)


@entry_point
def glPolygonOffset(ctx: Context, factor: float, units: float) -> None:
    factor, units = float(factor), float(units)
    ctx.polygon.change(ctx, "offset_factor", factor)
    ctx.polygon.change(ctx, "offset_units", units)


def _positive(name: str, value: float) -> float:
    if not value > 0:
        raise InvalidValue(f"{name} is {value}, and must be more than 0")
    return float(value)


@entry_point
def glPointSize(ctx: Context, size: float) -> None:
    ctx.point.change(ctx, "size", _positive("size", size))


@entry_point
def glLineWidth(ctx: Context, width: float) -> None:
    ctx.line.change(ctx, "width", _positive("width", width))


@entry_point
def glProvokingVertex(ctx: Context, mode: int) -> None:
    conventions = (gl.GL_FIRST_VERTEX_CONVENTION, gl.GL_LAST_VERTEX_CONVENTION)
    ctx.rasterizer.change(ctx, "provoking_vertex", check_enum("convention", mode, conventions))


@entry_point
def glSampleCoverage(ctx: Context, value: float, invert: int) -> None:
    ctx.multisample.change(ctx, "coverage_value", saturate(value))
    ctx.multisample.change(ctx, "coverage_invert", bool(invert))


@entry_point
def glSampleMaski(ctx: Context, maskNumber: int, mask: int) -> None:
    check_index("mask word", maskNumber, 1)
    ctx.multisample.change(ctx, "mask", index(mask) & 0xFFFFFFFF)


def _sample_mask(ctx: Context, word: int) -> int:
    check_index("mask word", word, 1)
    return ctx.multisample.mask


INDEXED_QUERIES[gl.GL_SAMPLE_MASK_VALUE] = _sample_mask


@entry_point
def glHint(ctx: Context, target: int, mode: int) -> None:
    check_enum("hint", target, _HINTS)
    mode = check_enum("hint mode", mode, (gl.GL_DONT_CARE, gl.GL_FASTEST, gl.GL_NICEST))
    ctx.hints.change(ctx, _HINTS[target], mode)
