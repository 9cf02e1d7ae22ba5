"""GL's rasterization, test and blend state, as the device's."""

from __future__ import annotations

from typing import TYPE_CHECKING

from softgl import device
from softgl.device.dials import ANYWHERE
from softgl.gl import enums as gl
from softgl.gl import render_state
from softgl.gl.errors import InvalidOperation
from softgl.gl.fragment_ops import EQUATIONS, FACTORS, LOGIC_OPS
from softgl.lang.limits import MAX_DUAL_SOURCE_DRAW_BUFFERS
from softgl.units.blending import Blend, Function

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.linkage import Executable

_FILLS = {
    gl.GL_FILL: device.Fill.SOLID,
    gl.GL_LINE: device.Fill.OUTLINE,
    gl.GL_POINT: device.Fill.CORNERS,
}
_STENCIL_OPS = {
    gl.GL_KEEP: device.StencilOp.KEEP,
    gl.GL_ZERO: device.StencilOp.ZERO,
    gl.GL_REPLACE: device.StencilOp.REPLACE,
    gl.GL_INCR: device.StencilOp.INCREMENT,
    gl.GL_DECR: device.StencilOp.DECREMENT,
    gl.GL_INVERT: device.StencilOp.INVERT,
    gl.GL_INCR_WRAP: device.StencilOp.INCREMENT_WRAP,
    gl.GL_DECR_WRAP: device.StencilOp.DECREMENT_WRAP,
}
_SAMPLES = len(device.SAMPLE_PLACES)


def make_pipeline(ctx: Context, executable: Executable) -> device.Pipeline:
    """For any size of target, and to be bound with dials."""
    targets = ctx.drawing.targets.layout._replace(width=0, height=0)
    if ctx.polygon.smooth:
        ctx.warn_once("softgl ignores GL_POLYGON_SMOOTH; for smooth edges use samples=4")
    blends, beyond = blends_of(ctx.color), targets.colors[MAX_DUAL_SOURCE_DRAW_BUFFERS:]
    if any(beyond) and any(blend.dual_source for blend in blends):
        raise InvalidOperation("the GL_SRC1_* blend factors work with one draw buffer only")
    return device.pipeline(
        executable.vertex,
        executable.fragment,
        targets,
        ANYWHERE,
        _rasterizer(ctx),
        _tests(ctx.depth_test, ctx.stencil),
        _multisample(ctx.multisample),
        blends,
        geometry=executable.geometry,
    )


def _rasterizer(ctx: Context) -> device.Rasterizer:
    polygon = ctx.polygon
    smooth_points, smooth_lines = ctx.classic.smooths(ctx)
    offsets = polygon.offset_fill, polygon.offset_line, polygon.offset_point
    return device.Rasterizer(
        cull_front=polygon.cull and polygon.cull_face != gl.GL_BACK,
        cull_back=polygon.cull and polygon.cull_face != gl.GL_FRONT,
        front_is_clockwise=polygon.front_face == gl.GL_CW,
        fill=(_FILLS[polygon.modes[0]], _FILLS[polygon.modes[1]]),
        offset_fills=tuple(fill for fill, on in zip(_FILLS.values(), offsets, strict=True) if on),
        size_from_program=ctx.classic.sizes_points or ctx.point.size_from_program,
        point_sprites=ctx.classic.points.sprite,
        smooth_points=smooth_points,
        smooth_lines=smooth_lines,
        provoking_first=ctx.rasterizer.provoking_vertex == gl.GL_FIRST_VERTEX_CONVENTION,
        clip_distances=ctx.clipping.distances,
        depth_clamp=ctx.clipping.depth_clamp,
    )


def _stencil_face(face: render_state.StencilFace) -> device.StencilFace:
    return device.StencilFace(
        device.Compare(face.func - gl.GL_NEVER),
        face.ref,
        face.value_mask & 0xFF,
        _STENCIL_OPS[face.fail],
        _STENCIL_OPS[face.depth_fail],
        _STENCIL_OPS[face.depth_pass],
        face.write_mask & 0xFF,
    )


def _tests(depth: render_state.DepthTest, stencil: render_state.Stencil) -> device.DepthStencil:
    return device.DepthStencil(
        device.Compare(depth.func - gl.GL_NEVER) if depth.enabled else device.Compare.ALWAYS,
        depth.enabled and depth.write,
        (_stencil_face(stencil.front), _stencil_face(stencil.back)) if stencil.enabled else None,
    )


def _multisample(state: render_state.Multisample) -> device.Multisample:
    mask = (1 << _SAMPLES) - 1
    if state.coverage:
        covered = (1 << int(state.coverage_value * _SAMPLES + 0.5)) - 1
        mask &= ~covered if state.coverage_invert else covered
    if state.masked:
        mask &= state.mask
    return device.Multisample(state.enabled, mask, state.alpha_to_coverage, state.alpha_to_one)


def blends_of(state: render_state.ColorOutput) -> tuple[Blend, ...]:
    factors = [FACTORS[factor] for factor in state.factors]
    plain = Blend(logic_op=LOGIC_OPS[state.logic_op] if state.logic else None, srgb=state.srgb)
    blended = plain._replace(
        color=Function(EQUATIONS[state.equations[0]], factors[0], factors[1]),
        alpha=Function(EQUATIONS[state.equations[1]], factors[2], factors[3]),
    )
    return tuple(
        (blended if state.blended >> number & 1 else plain)._replace(write_mask=mask)
        for number, mask in enumerate(state.masks)
    )
