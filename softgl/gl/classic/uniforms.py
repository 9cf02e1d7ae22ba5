"""The values of GLSL's built-in uniforms, and of those that generated shaders declare."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING
from weakref import proxy

from softgl.gl.classic import table
from softgl.gl.classic.table import LIGHT, MATERIAL, SIDES, UNIFORMS, Table
from softgl.gl.linkage import split_element
from softgl.gl.stubbed import stubbed
from softgl.jit.stubs.records import DERIVATIONS, PLAN_HEADER, PLAN_STEP
from softgl.lang import types
from softgl.lang.link.results import StateUniform
from softgl.units import matrices

if TYPE_CHECKING:
    from softgl.gl.context import Context

_FROM_STATE: dict[str, Callable[[Context], float]] = {
    "gl_DepthRange.near": lambda ctx: ctx.viewport.depth_range[0],
    "gl_DepthRange.far": lambda ctx: ctx.viewport.depth_range[1],
    "gl_DepthRange.diff": lambda ctx: ctx.viewport.depth_range[1] - ctx.viewport.depth_range[0],
    "sgl_FramebufferHeight": lambda ctx: ctx.drawing.targets.layout.height,
}
"""Uniforms that are not in the table, so that Python must fill them in for each draw."""

_DERIVED: dict[str, tuple[str, Sequence[int]]] = {
    "gl_NormalScale": ("normal scale", [table.NORMAL_MATRIX + 2] * 4)
}
"""Those that are one of the DERIVATIONS, and the rows that it is of."""

for _name, _row in UNIFORMS.items():
    if "Matrix" in _name and _row != table.NORMAL_MATRIX:
        for _form in "Inverse", "Transpose", "InverseTranspose":
            _DERIVED[_name.replace("Matrix", "Matrix" + _form)] = _form, range(_row, _row + 4)
for _back, _side in enumerate(SIDES):
    _rows = [MATERIAL[name] + _back for name in ("ambient", "emission", "diffuse")]
    _DERIVED[f"gl_{_side}LightModelProduct.sceneColor"] = "scene", [table.MODEL_AMBIENT, *_rows]
    for _n, _light in enumerate(LIGHT):
        for _name in ("ambient", "diffuse", "specular"):
            _rows = [_light[_name], MATERIAL[_name] + _back] * 2
            _DERIVED[f"gl_{_side}LightProduct[{_n}].{_name}"] = "product", _rows


def _gather_in_python(plan: bytes, rows: Table) -> bytes:
    """Bring the derived matrices up to date, and return the rows that `plan` lists."""
    modelview = rows.matrix(table.MODELVIEW)
    product = matrices.multiply(rows.matrix(table.PROJECTION), modelview)
    rows.set(table.MODELVIEW_PROJECTION, product)
    rows.set(table.NORMAL_MATRIX, matrices.normal_matrix(modelview))
    end = PLAN_HEADER.size + 2 * PLAN_HEADER.unpack_from(plan)[1]
    gathered = array("f", rows.rows.take(array("H", plan[PLAN_HEADER.size : end]), 0).tobytes())
    for kind, row, *sources in PLAN_STEP.iter_unpack(plan[end:]):
        derive = list(DERIVATIONS.values())[kind]
        values = array("f", derive([value for each in sources for value in rows.get(each)]))
        gathered[4 * row : 4 * row + len(values)] = values
    return gathered.tobytes()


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
    following = dict.fromkeys(ctx.classic.lighting.following(), table.COLOR)
    wanted, steps, filled_in = array("H"), b"", []
    for name, kind, _ in state:
        first = 0
        if name in _FROM_STATE:
            filled_in.append((4 * len(wanted), _FROM_STATE[name]))
        elif name in _DERIVED:
            derivation, sources = _DERIVED[name]
            number = list(DERIVATIONS).index(derivation)
            steps += PLAN_STEP.pack(number, len(wanted), *map(following.get, sources, sources))
        else:
            first = _row_of(name)
        own = range(first, first + max(types.BY_NAME[kind].columns, 1))
        wanted.extend(map(following.get, own, own))
    wanted.extend(current)
    rows = ctx.classic.table
    plan = PLAN_HEADER.pack(rows.address, len(wanted)) + wanted.tobytes() + steps
    gather = partial(_gather, plan, rows)
    if not filled_in:
        return gather
    context = proxy(ctx)  # which keeps this reader, and should be freed as soon as it is dropped

    def read() -> bytes:
        values = array("f", gather())
        for at, find in filled_in:
            values[at] = find(context)
        return values.tobytes()

    return read
