"""The values of GLSL's built-in uniforms, and of those that generated shaders declare."""

from __future__ import annotations

import math
import struct
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING
from weakref import proxy

from softgl.gl.classic import table
from softgl.gl.classic.table import LIGHT, MATERIAL, SIDES, UNIFORMS, Table
from softgl.gl.linkage import split_element
from softgl.gl.stubbed import stubbed
from softgl.lang import types
from softgl.lang.link.results import StateUniform
from softgl.units import matrices

if TYPE_CHECKING:
    from softgl.gl.context import Context

Derivation = Callable[["Context"], Sequence[float]]
_ADDRESS = struct.Struct("Q")


def _normal_scale(ctx: Context) -> Sequence[float]:
    column = ctx.classic.table.get(table.NORMAL_MATRIX + 2)
    return [1 / math.sqrt(matrices.dot(column, column) or 1.0)]


DERIVED: dict[str, Derivation] = {
    "gl_DepthRange.near": lambda ctx: ctx.viewport.depth_range[:1],
    "gl_DepthRange.far": lambda ctx: ctx.viewport.depth_range[1:],
    "gl_DepthRange.diff": lambda ctx: [ctx.viewport.depth_range[1] - ctx.viewport.depth_range[0]],
    "gl_NormalScale": _normal_scale,
    "sgl_FramebufferHeight": lambda ctx: [ctx.drawing.targets.layout.height],
}
"""Uniforms that are worked out for each draw that reads them."""

_FORMS: dict[str, Callable[[matrices.Matrix], matrices.Matrix]] = {
    "Inverse": matrices.inverse,
    "Transpose": matrices.transpose,
    "InverseTranspose": lambda matrix: matrices.transpose(matrices.inverse(matrix)),
}


def _matrix(form: str, row: int, ctx: Context) -> Sequence[float]:
    return _FORMS[form](ctx.classic.table.matrix(row))


def _material(ctx: Context, row: int) -> list[float]:
    return ctx.classic.table.get(table.COLOR if row in ctx.classic.lighting.following() else row)


def _product(light: int, material: int, ctx: Context) -> list[float]:
    (*shed, _), (*taken, alpha) = ctx.classic.table.get(light), _material(ctx, material)
    return [*(a * b for a, b in zip(shed, taken, strict=True)), alpha]


def _scene_color(back: int, ctx: Context) -> Sequence[float]:
    ambient = _product(table.MODEL_AMBIENT, MATERIAL["ambient"] + back, ctx)
    emission, diffuse = (_material(ctx, MATERIAL[name] + back) for name in ("emission", "diffuse"))
    return [*(emission[n] + ambient[n] for n in range(3)), diffuse[3]]


for _name, _row in UNIFORMS.items():
    if "Matrix" in _name and _row != table.NORMAL_MATRIX:
        for _form in _FORMS:
            DERIVED[_name.replace("Matrix", "Matrix" + _form)] = partial(_matrix, _form, _row)
for _back, _side in enumerate(SIDES):
    DERIVED[f"gl_{_side}LightModelProduct.sceneColor"] = partial(_scene_color, _back)
    for _n, _light in enumerate(LIGHT):
        for _name in ("ambient", "diffuse", "specular"):
            _derivation = partial(_product, _light[_name], MATERIAL[_name] + _back)
            DERIVED[f"gl_{_side}LightProduct[{_n}].{_name}"] = _derivation


def _gather_in_python(plan: bytes, rows: Table) -> bytes:
    """Bring the derived matrices up to date, and return the rows that `plan` lists."""
    modelview = rows.matrix(table.MODELVIEW)
    product = matrices.multiply(rows.matrix(table.PROJECTION), modelview)
    rows.set(table.MODELVIEW_PROJECTION, product)
    rows.set(table.NORMAL_MATRIX, matrices.normal_matrix(modelview))
    return rows.rows.take(array("H", plan[_ADDRESS.size :]), 0).tobytes()


_gather = stubbed("snapshot", _gather_in_python)


def _row_of(name: str) -> int:
    stem, element = split_element(name)
    return UNIFORMS[name] if name in UNIFORMS else table.ARRAYS[stem] + (element or 0)


def state_reader(
    ctx: Context, state: Sequence[StateUniform], current: Sequence[int] = ()
) -> Callable[[], bytes]:
    """What gives the constant slots of `state`, then the current values of some attributes.

    It holds until the colour material changes, which makes another `Choice`.
    """
    following = ctx.classic.lighting.following()
    wanted, derived = array("H"), []
    for uniform in state:
        if uniform.name in DERIVED:
            derived.append((4 * len(wanted), DERIVED[uniform.name]))
        first = 0 if uniform.name in DERIVED else _row_of(uniform.name)
        for row in range(first, first + max(types.BY_NAME[uniform.type].columns, 1)):
            wanted.append(table.COLOR if row in following else row)
    wanted.extend(current)
    rows = ctx.classic.table
    gather = partial(_gather, _ADDRESS.pack(rows.address) + wanted.tobytes(), rows)
    if not derived:
        return gather
    context = proxy(ctx)  # which keeps this reader, and should be freed as soon as it is dropped

    def read() -> bytes:
        values = array("f", gather())
        for start, derive in derived:
            found = array("f", derive(context))
            values[start : start + len(found)] = found
        return values.tobytes()

    return read
