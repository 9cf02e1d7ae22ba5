"""Calls that set what happens to a fragment: depth, stencil, blending and masks."""

from __future__ import annotations

from operator import attrgetter, index
from typing import TYPE_CHECKING

from softgl.gl import enums as gl
from softgl.gl import limits
from softgl.gl.entry import entry_point
from softgl.gl.errors import check_enum, check_index
from softgl.gl.render_state import FACES, Mask, StencilFace
from softgl.gl.state import INDEXED_QUERIES, query
from softgl.units.blending import Equation, Factor, LogicOp

if TYPE_CHECKING:
    from softgl.gl.context import Context

COMPARISONS = range(gl.GL_NEVER, gl.GL_ALWAYS + 1)
STENCIL_OPS = frozenset({
    gl.GL_KEEP, gl.GL_ZERO, gl.GL_REPLACE, gl.GL_INCR, gl.GL_DECR, gl.GL_INVERT, gl.GL_INCR_WRAP,
    gl.GL_DECR_WRAP,
})  # fmt: skip
_SIDES = {gl.GL_FRONT: ("front",), gl.GL_BACK: ("back",), gl.GL_FRONT_AND_BACK: ("front", "back")}
_TEST, _OPERATIONS, _WRITE_MASK = slice(0, 3), slice(3, 6), slice(6, 7)  # of a StencilFace
FACTORS: dict[int, Factor] = {getattr(gl, f"GL_{each.name}"): each for each in Factor}
_FACTOR_NAMES = frozenset(FACTORS)
LOGIC_OPS: dict[int, LogicOp] = {getattr(gl, f"GL_{each.name}"): each for each in LogicOp}
EQUATIONS = {
    gl.GL_FUNC_ADD: Equation.ADD,
    gl.GL_FUNC_SUBTRACT: Equation.SUBTRACT,
    gl.GL_FUNC_REVERSE_SUBTRACT: Equation.REVERSE_SUBTRACT,
    gl.GL_MIN: Equation.MIN,
    gl.GL_MAX: Equation.MAX,
}
_CLAMP_TARGETS = {
    gl.GL_CLAMP_VERTEX_COLOR: "vertex",
    gl.GL_CLAMP_FRAGMENT_COLOR: "fragment",
    gl.GL_CLAMP_READ_COLOR: "read",
}


@entry_point
def glDepthFunc(ctx: Context, func: int) -> None:
    ctx.depth_test.change(ctx, "func", check_enum("depth function", func, COMPARISONS))


@entry_point
def glDepthMask(ctx: Context, flag: int) -> None:
    ctx.depth_test.change(ctx, "write", bool(flag))


def _change_stencil(ctx: Context, face: int, fields: slice, values: tuple[int, ...]) -> None:
    stencil = ctx.stencil
    for side in _SIDES.get(face) or _SIDES[check_enum("face", face, FACES)]:
        old = getattr(stencil, side)
        if old[fields] != values:
            new = old[: fields.start] + values + old[fields.stop :]
            stencil.change(ctx, side, tuple.__new__(StencilFace, new))


def _stencil_func(ctx: Context, face: int, func: int, ref: int, mask: int) -> None:
    func = check_enum("stencil function", func, COMPARISONS)
    ref = min(max(index(ref), 0), 255)  # GL clamps it when it is used and when it is queried
    _change_stencil(ctx, face, _TEST, (func, ref, index(mask) & 0xFFFFFFFF))


def _stencil_op(ctx: Context, face: int, sfail: int, dpfail: int, dppass: int) -> None:
    operations = sfail, dpfail, dppass
    if not STENCIL_OPS.issuperset(operations):
        for each in operations:
            check_enum("stencil operation", each, STENCIL_OPS)
    _change_stencil(ctx, face, _OPERATIONS, operations)


def _stencil_mask(ctx: Context, face: int, mask: int) -> None:
    _change_stencil(ctx, face, _WRITE_MASK, (index(mask) & 0xFFFFFFFF,))


glStencilFuncSeparate = entry_point(_stencil_func, "glStencilFuncSeparate")
glStencilOpSeparate = entry_point(_stencil_op, "glStencilOpSeparate")
glStencilMaskSeparate = entry_point(_stencil_mask, "glStencilMaskSeparate")


@entry_point
def glStencilFunc(ctx: Context, func: int, ref: int, mask: int) -> None:
    _stencil_func(ctx, gl.GL_FRONT_AND_BACK, func, ref, mask)


@entry_point
def glStencilOp(ctx: Context, fail: int, zfail: int, zpass: int) -> None:
    _stencil_op(ctx, gl.GL_FRONT_AND_BACK, fail, zfail, zpass)


@entry_point
def glStencilMask(ctx: Context, mask: int) -> None:
    _stencil_mask(ctx, gl.GL_FRONT_AND_BACK, mask)


for _suffix, _field in {
    "FUNC": "func",
    "REF": "ref",
    "VALUE_MASK": "value_mask",
    "FAIL": "fail",
    "PASS_DEPTH_FAIL": "depth_fail",
    "PASS_DEPTH_PASS": "depth_pass",
    "WRITEMASK": "write_mask",
}.items():
    query(getattr(gl, f"GL_STENCIL_{_suffix}"), attrgetter(f"stencil.front.{_field}"))
    query(getattr(gl, f"GL_STENCIL_BACK_{_suffix}"), attrgetter(f"stencil.back.{_field}"))


def _blend_func(ctx: Context, srcRGB: int, dstRGB: int, srcAlpha: int, dstAlpha: int) -> None:
    color, factors = ctx.color, (srcRGB, dstRGB, srcAlpha, dstAlpha)
    if factors != color.factors:
        if not _FACTOR_NAMES.issuperset(factors):
            for factor in factors:
                check_enum("blend factor", factor, FACTORS)
        color.change(ctx, "factors", factors)


glBlendFuncSeparate = entry_point(_blend_func, "glBlendFuncSeparate")


@entry_point
def glBlendFunc(ctx: Context, sfactor: int, dfactor: int) -> None:
    if (sfactor, dfactor, sfactor, dfactor) != ctx.color.factors:
        _blend_func(ctx, sfactor, dfactor, sfactor, dfactor)


def _blend_equation(ctx: Context, modeRGB: int, modeAlpha: int) -> None:
    modes = tuple(check_enum("blend equation", mode, EQUATIONS) for mode in (modeRGB, modeAlpha))
    ctx.color.change(ctx, "equations", modes)


glBlendEquationSeparate = entry_point(_blend_equation, "glBlendEquationSeparate")


@entry_point
def glBlendEquation(ctx: Context, mode: int) -> None:
    _blend_equation(ctx, mode, mode)


@entry_point
def glBlendColor(ctx: Context, red: float, green: float, blue: float, alpha: float) -> None:
    ctx.color.change(ctx, "constant", (float(red), float(green), float(blue), float(alpha)))


@entry_point
def glLogicOp(ctx: Context, opcode: int) -> None:
    ctx.color.change(ctx, "logic_op", check_enum("logic operation", opcode, LOGIC_OPS))


@entry_point
def glColorMask(ctx: Context, red: int, green: int, blue: int, alpha: int) -> None:
    mask = (bool(red), bool(green), bool(blue), bool(alpha))
    ctx.color.change(ctx, "masks", (mask,) * limits.DRAW_BUFFERS)


@entry_point
def glColorMaski(ctx: Context, index: int, r: int, g: int, b: int, a: int) -> None:
    masks = list(ctx.color.masks)
    masks[check_index("draw buffer", index, len(masks))] = (bool(r), bool(g), bool(b), bool(a))
    ctx.color.change(ctx, "masks", tuple(masks))


@entry_point
def glClampColor(ctx: Context, target: int, clamp: int) -> None:
    check_enum("colour to clamp", target, _CLAMP_TARGETS)
    clamp = check_enum("clamp mode", clamp, (gl.GL_FALSE, gl.GL_TRUE, gl.GL_FIXED_ONLY))
    ctx.clamping.change(ctx, _CLAMP_TARGETS[target], clamp)


def _color_mask(ctx: Context, buffer: int = 0) -> Mask:
    return ctx.color.masks[check_index("draw buffer", buffer, limits.DRAW_BUFFERS)]


query(gl.GL_COLOR_WRITEMASK, _color_mask)
INDEXED_QUERIES[gl.GL_COLOR_WRITEMASK] = _color_mask
query(gl.GL_BLEND_SRC, lambda ctx: ctx.color.factors[0])
query(gl.GL_BLEND_DST, lambda ctx: ctx.color.factors[1])
query(gl.GL_BLEND_SRC_RGB, lambda ctx: ctx.color.factors[0])
query(gl.GL_BLEND_DST_RGB, lambda ctx: ctx.color.factors[1])
query(gl.GL_BLEND_SRC_ALPHA, lambda ctx: ctx.color.factors[2])
query(gl.GL_BLEND_DST_ALPHA, lambda ctx: ctx.color.factors[3])
query(gl.GL_BLEND_EQUATION_RGB, lambda ctx: ctx.color.equations[0])
query(gl.GL_BLEND_EQUATION_ALPHA, lambda ctx: ctx.color.equations[1])
