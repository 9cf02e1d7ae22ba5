"""The matrix stacks, and the user's clip planes."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.device.memory import address_of
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.classic import table
from softgl.gl.classic.calls import CALLS, KINDS, answer, export, numbers
from softgl.gl.classic.table import KeepsRows, Table
from softgl.gl.classic.texturing import active_unit, set_eye_plane
from softgl.gl.entry import Implementation
from softgl.gl.errors import (
    Choices,
    InvalidEnum,
    InvalidValue,
    StackOverflow,
    StackUnderflow,
    enum_name,
)
from softgl.gl.state import Group, constants, query, switch, variable
from softgl.jit.stubs.records import MATRIX_CHANGES, STACK_DEPTH, Registers
from softgl.units import matrices

if TYPE_CHECKING:
    from softgl.gl.context import Context

_ROWS = {
    gl.GL_MODELVIEW: table.MODELVIEW,
    gl.GL_PROJECTION: table.PROJECTION,
    **{gl.GL_MATRIX0_ARB + n: row for n, row in enumerate(table.PROGRAM_MATRIX)},
}
_TEXTURE_ROWS = dict(enumerate(table.TEXTURE_MATRIX))
_MODES = Choices("matrix mode", gl.GL_TEXTURE, *_ROWS)
_STACK_OF_ROW = {row: n for n, row in enumerate([*_ROWS.values(), *table.TEXTURE_MATRIX])}


class Transform(KeepsRows, Group, path="classic.transform", attrib=gl.GL_TRANSFORM_BIT):
    mode: int = variable(gl.GL_MODELVIEW, gl.GL_MATRIX_MODE)
    normalize: bool = switch(gl.GL_NORMALIZE, dirty=dirty.PROGRAM)
    rescale: bool = switch(gl.GL_RESCALE_NORMAL, dirty=dirty.PROGRAM)
    kept_rows = table.CLIP_PLANE

    def __init__(self, rows: Table, registers: Registers) -> None:
        super().__init__(rows)
        # The current matrices are in the table; these are the ones pushed under them.
        self.stacks = np.zeros((len(_STACK_OF_ROW), STACK_DEPTH - 1, 16), np.float32)
        self.depths = np.zeros(len(_STACK_OF_ROW), np.int64)
        stacks, depths = address_of(self.stacks), address_of(self.depths)
        self._places = {
            row: (row, stacks + n * self.stacks.strides[0], depths + n * self.depths.strides[0])
            for row, n in _STACK_OF_ROW.items()
        }
        self._registers = registers
        registers.stack_memory = self.stacks, self.depths
        registers.matrix, registers.stack, registers.depth = self._places[table.MODELVIEW]

    def select(self, ctx: Context, mode: int) -> None:
        self.mode, registers = mode, self._registers
        row = _ROWS.get(mode) or _TEXTURE_ROWS.get(ctx.textures.active, 0)
        registers.matrix, registers.stack, registers.depth = self._places.get(row) or (0, 0, 0)

    def restore(self, ctx: Context, saved: dict[str, Any]) -> None:
        super().restore(ctx, saved)
        self.select(ctx, self.mode)


def _row(ctx: Context, mode: int) -> int:
    return _ROWS.get(mode) or table.TEXTURE_MATRIX[active_unit(ctx)]


def _change(ctx: Context, kind: str, *values: float) -> None:
    classic = ctx.classic
    classic.arm()
    row, operation = _row(ctx, classic.transform.mode), MATRIX_CHANGES[kind][0]
    classic.table.set(row, operation(classic.table.matrix(row), *array("d", values)))


def _export_native(function: Implementation, name: str, kind: str) -> None:
    count = MATRIX_CHANGES[kind][1] if kind in MATRIX_CHANGES else 0
    as_array = count == 16
    export(
        function,
        name,
        kind,
        least=count,
        most=count,
        takes_array=as_array,
        takes_numbers=not as_array,
    )


@export
def glMatrixMode(ctx: Context, mode: int) -> None:
    ctx.classic.transform.select(ctx, _MODES[mode])


def _load_identity(ctx: Context) -> None:
    _change(ctx, "identity")


def _push(ctx: Context) -> None:
    ctx.classic.arm()
    transform = ctx.classic.transform
    row = _row(ctx, transform.mode)
    stack = _STACK_OF_ROW[row]
    if transform.depths[stack] == STACK_DEPTH - 1:
        raise StackOverflow(
            f"the {enum_name(transform.mode)} stack is full, with {STACK_DEPTH} matrices; "
            "is there a glPushMatrix without its glPopMatrix?"
        )
    transform.stacks[stack, transform.depths[stack]] = transform.table.matrix(row)
    transform.depths[stack] += 1


def _pop(ctx: Context) -> None:
    transform = ctx.classic.transform
    row = _row(ctx, transform.mode)
    stack = _STACK_OF_ROW[row]
    if not transform.depths[stack]:
        raise StackUnderflow(
            f"nothing has been pushed on the {enum_name(transform.mode)} stack; "
            "glMatrixMode chooses the stack"
        )
    transform.depths[stack] -= 1
    transform.table.set(row, transform.stacks[stack, transform.depths[stack]].tolist())


def _by_vector(kind: str) -> Implementation:
    def call(ctx: Context, x: float, y: float, z: float) -> None:
        _change(ctx, kind, x, y, z)

    return call


def _rotation() -> Implementation:
    def call(ctx: Context, angle: float, x: float, y: float, z: float) -> None:
        _change(ctx, "rotate", angle, x, y, z)

    return call


def _by_matrix(kind: str, suffix: str) -> Implementation:
    def call(ctx: Context, m: Array) -> None:
        _change(ctx, kind, *numbers(m, KINDS[suffix], 16))

    return call


_export_native(_load_identity, "glLoadIdentity", "identity")
_export_native(_push, "glPushMatrix", "push")
_export_native(_pop, "glPopMatrix", "pop")
for _suffix in ("f", "d", ""):  # PyOpenGL has the last
    _export_native(_by_vector("translate"), f"glTranslate{_suffix}", "translate")
    _export_native(_by_vector("scale"), f"glScale{_suffix}", "scale")
    _export_native(_rotation(), f"glRotate{_suffix}", "rotate")
for _suffix in "fd":
    for _verb, _kind in (("Load", "load"), ("Mult", "multiply")):
        for _infix, _form in ("", _kind), ("Transpose", f"{_kind}_transposed"):
            _export_native(_by_matrix(_form, _suffix), f"gl{_verb}{_infix}Matrix{_suffix}", _form)


_multiply = CALLS["glMultMatrixd"]  # for its stub


@lru_cache(256)
def _projection(make: Callable[..., list[float]], *box: float) -> tuple[float, ...]:
    sides = array("d", box)
    for n, names in enumerate(("left and right", "bottom and top", "near and far")):
        if sides[2 * n] == sides[2 * n + 1]:
            raise InvalidValue(f"{names} are both {sides[2 * n]}, and must differ")
    return tuple(make(*sides))


@export
def glOrtho(
    ctx: Context, left: float, right: float, bottom: float, top: float, zNear: float, zFar: float
) -> None:
    _multiply(_projection(matrices.ortho, left, right, bottom, top, zNear, zFar))


@export
def glFrustum(
    ctx: Context, left: float, right: float, bottom: float, top: float, zNear: float, zFar: float
) -> None:
    if zNear <= 0 or zFar <= 0:
        raise InvalidValue(f"near is {zNear} and far is {zFar}; both must be greater than 0")
    _multiply(_projection(matrices.frustum, left, right, bottom, top, zNear, zFar))


def _plane_row(plane: int) -> int:
    if not 0 <= int(plane) - gl.GL_CLIP_PLANE0 < len(table.CLIP_PLANE):
        last = len(table.CLIP_PLANE) - 1
        raise InvalidEnum(f"{enum_name(plane)} is not GL_CLIP_PLANE0 to GL_CLIP_PLANE0 + {last}")
    return table.CLIP_PLANE[plane - gl.GL_CLIP_PLANE0]


@export
def glClipPlane(ctx: Context, plane: int, equation: Array) -> None:
    set_eye_plane(_plane_row(plane), numbers(equation, KINDS["d"], 4))


@export
def glGetClipPlane(ctx: Context, plane: int, equation: Array = None) -> Any:
    return answer("dv", ctx.classic.table.get(_plane_row(plane)), equation)


def _declare_queries(mode: int | None, matrix: int, transposed: int, depth: int) -> None:
    fixed = _ROWS.get(mode or 0)

    def row(ctx: Context) -> int:
        return fixed or _row(ctx, mode or ctx.classic.transform.mode)

    query(matrix, lambda ctx: ctx.classic.table.rows[(first := row(ctx)) : first + 4])
    query(transposed, lambda ctx: ctx.classic.table.rows[row(ctx) :][:4].T)
    query(depth, lambda ctx: int(ctx.classic.transform.depths[_STACK_OF_ROW[row(ctx)]]) + 1)


for _name in ("MODELVIEW", "PROJECTION", "TEXTURE"):
    _patterns = "GL_{}", "GL_{}_MATRIX", "GL_TRANSPOSE_{}_MATRIX", "GL_{}_STACK_DEPTH"
    _declare_queries(*(getattr(gl, pattern.format(_name)) for pattern in _patterns))
    constants({getattr(gl, f"GL_MAX_{_name}_STACK_DEPTH"): STACK_DEPTH})
_declare_queries(
    None,
    gl.GL_CURRENT_MATRIX_ARB,
    gl.GL_TRANSPOSE_CURRENT_MATRIX_ARB,
    gl.GL_CURRENT_MATRIX_STACK_DEPTH_ARB,
)
constants(
    {
        gl.GL_MAX_PROGRAM_MATRICES_ARB: table.PROGRAM_MATRICES,
        gl.GL_MAX_PROGRAM_MATRIX_STACK_DEPTH_ARB: STACK_DEPTH,
    }
)
