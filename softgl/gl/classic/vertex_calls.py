"""Every spelling of the calls that give a vertex or one of its attributes, made from a table."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from operator import index
from typing import TYPE_CHECKING, Any

from softgl.gl import enums as gl
from softgl.gl import limits
from softgl.gl.classic import table
from softgl.gl.classic.calls import KINDS, Kind, export, numbers, recording
from softgl.gl.entry import Implementation
from softgl.gl.errors import InvalidEnum, InvalidValue, check_enum, check_index, enum_name
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context

DEFAULTS = 0.0, 0.0, 0.0, 1.0
_PACKED_TYPES = gl.GL_INT_2_10_10_10_REV, gl.GL_UNSIGNED_INT_2_10_10_10_REV


class Target(NamedTuple):
    """A row of the table; with `rows`, the call's first argument chooses among that many."""

    row: int
    rows: int = 0
    first_index: int = 0

    def split(self, arguments: tuple[Any, ...]) -> tuple[int, tuple[Any, ...]]:
        """The row that a call sets, and its other arguments."""
        if not (self.rows and arguments):
            return self.row, arguments
        chosen = index(arguments[0]) - self.first_index
        if self.first_index and not 0 <= chosen < self.rows:
            last = self.rows - 1
            raise InvalidEnum(f"{enum_name(arguments[0])} is not GL_TEXTURE0 to GL_TEXTURE{last}")
        return self.row + check_index("attribute", chosen, self.rows), arguments[1:]


class Form(NamedTuple):
    """How one spelling takes its values."""

    name: str
    least: int
    most: int
    kind: Kind
    takes_numbers: bool
    takes_array: bool
    normalized: bool = False

    def read(self, arguments: Sequence[Any]) -> Sequence[Any]:
        """Four numbers, with those that the call does not give made up from 0, 0, 0, 1."""
        kind = self.kind
        if self.takes_array and len(arguments) == 1:
            exact = self.most if self.least == self.most else None
            arguments = numbers(arguments[0], kind, exact)
            if not self.least <= len(arguments) <= self.most:
                raise InvalidValue(
                    f"the array holds {len(arguments)} values, not {self.least} to {self.most}"
                )
        elif not (self.takes_numbers and self.least <= len(arguments) <= self.most):
            count = f"{self.least} to " * (self.least < self.most) + f"{self.most} numbers"
            wanted = count if self.takes_numbers else f"one array of {count}"
            raise TypeError(f"{self.name} takes {wanted}, and was given {len(arguments)} values")
        if not kind.mask:
            return (*array("d", arguments), *DEFAULTS[len(arguments) :])
        whole = list(map(kind.wrap, map(index, arguments)))
        return (
            *(map(kind.normalize, whole) if self.normalized else whole),
            *(0, 0, 0, 1)[len(whole) :],
        )


def forms(stem: str, counts: str, suffixes: str, normalized: bool = False) -> Iterator[Form]:
    """`stem` has {} for the count. A suffix that ends in v has no spelling without it."""
    for count in map(int, counts):
        for suffix in suffixes.split():
            kind = KINDS[suffix.removesuffix("v")]
            for ending in [suffix] if suffix[-1] == "v" else [suffix, suffix + "v"]:
                vector = ending[-1] == "v"
                name = stem.format(count) + ending
                yield Form(name, count, count, kind, not vector, vector, normalized)


def any_count(name: str, least: int, most: int) -> Form:
    """PyOpenGL's own spellings, such as glVertex, which take numbers or an array."""
    return Form(name, least, most, KINDS["d"], True, True)


def _export(
    target: Target, form: Form, convert: Callable[[Any], Any] | None = None
) -> Implementation:
    """Only calls that need no `convert` get a stub."""

    @recording
    def call(ctx: Context, *values: Any) -> None:
        row, given = target.split(values)
        read = form.read(given)
        ctx.classic.arm()
        ctx.classic.recorder.set(ctx, row, convert(read) if convert else read)

    kind, scales = form.kind, form.normalized and form.kind.mask
    return export(
        call,
        form.name,
        "" if convert else "attribute",
        **target._asdict(),
        least=form.least,
        most=form.most,
        takes_numbers=form.takes_numbers,
        takes_array=form.takes_array,
        mask=kind.mask,
        bias=kind.bias,
        scale=2 if scales and kind.bias else 1,
        offset=1 if scales and kind.bias else 0,
        divisor=kind.mask if scales else 1,
    )


def _as_bits(values: Sequence[int]) -> array[float]:
    return array("f", array("I", [value & 0xFFFFFFFF for value in values]).tobytes())


def _export_packed(target: Target, name: str, count: int, normalized: bool | None) -> None:
    """With `normalized` None, the call has an argument for it."""

    @recording
    def call(ctx: Context, *values: Any) -> None:
        row, given = target.split(values)
        if len(given) != 2 + (normalized is None):
            raise TypeError(f"{name} was given {len(values)} arguments, which is the wrong number")
        kind, scaled, packed = given[0], given[1] if normalized is None else normalized, given[-1]
        signed = check_enum("packed type", kind, _PACKED_TYPES) == gl.GL_INT_2_10_10_10_REV
        word = numbers(packed, KINDS["ui"], 1)[0]
        unpacked: list[float] = []
        for shift, mask in ((0, 1023), (10, 1023), (20, 1023), (30, 3))[:count]:
            field = KINDS["i"]._replace(mask=mask, bias=signed * (mask + 1) // 2)
            value = field.wrap(word >> shift)
            unpacked.append(field.normalize(value) if scaled else value)
        ctx.classic.recorder.set(ctx, row, (*unpacked, *DEFAULTS[count:]))

    export(call, name)


_VERTEX, _NORMAL, _COLOR = Target(table.POSITION), Target(table.NORMAL), Target(table.COLOR)
_SECONDARY, _TEXCOORD = Target(table.SECONDARY_COLOR), Target(table.TEXCOORD)
_UNIT = Target(table.TEXCOORD, table.UNITS, gl.GL_TEXTURE0)
_GENERIC = Target(0, limits.VERTEX_ATTRIBS)
_ALL = "b s i ub us ui f d"

# Name, target, counts, types, and whether integers stand for fractions.
_PACKABLE = (
    ("glVertex{}", _VERTEX, "234", "s i f d", False),
    ("glTexCoord{}", _TEXCOORD, "1234", "s i f d", False),
    ("glMultiTexCoord{}", _UNIT, "1234", "s i f d", False),
    ("glNormal{}", _NORMAL, "3", "b s i f d", True),
    ("glColor{}", _COLOR, "34", _ALL, True),
    ("glSecondaryColor{}", _SECONDARY, "3", _ALL, True),
    ("glVertexAttrib{}", _GENERIC, "1234", "s f d", False),
)
_OTHERS = (
    ("glFogCoord", Target(table.FOG_COORD), "1", "f d", False),
    ("glVertexAttrib{}", _GENERIC, "4", "bv iv ubv usv uiv", False),
    ("glVertexAttrib{}N", _GENERIC, "4", "bv sv iv ub usv uiv", True),
)
for _stem, _target, _counts, _suffixes, _normalized in _PACKABLE + _OTHERS:
    for _form in forms(_stem, _counts, _suffixes, _normalized):
        _export(_target, _form)
for _stem, _target, _counts, _, _normalized in _PACKABLE:
    for _name, _count in ((_stem.format(f"P{n}ui{v}"), int(n)) for n in _counts for v in ("", "v")):
        _export_packed(_target, _name, _count, None if _target is _GENERIC else _normalized)
for _counts, _suffixes in (("1234", "i ui"), ("4", "bv sv ubv usv")):
    for _form in forms("glVertexAttribI{}", _counts, _suffixes):
        _export(_GENERIC, _form, _as_bits)
for _name in ("glEdgeFlag", "glEdgeFlagv"):
    _form = Form(_name, 1, 1, KINDS["ub"], _name[-1] != "v", _name[-1] == "v")
    _export(Target(table.EDGE_FLAG), _form, lambda values: (float(values[0] != 0), *values[1:]))
_export(_VERTEX, any_count("glVertex", 2, 4))
_export(_COLOR, any_count("glColor", 3, 4))
_export(_NORMAL, any_count("glNormal", 3, 3))
_export(_TEXCOORD, any_count("glTexCoord", 1, 4))
set_row = _export(Target(0, table.FIRST_MATERIAL), any_count("_set_row", 4, 4))
