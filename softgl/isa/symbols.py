"""The types that symbols can have, and the rules that tie a symbol to its registers."""

from __future__ import annotations

import re
from typing import NamedTuple

from softgl.isa import interface
from softgl.isa.program import Role, Stage, Symbol
from softgl.units.sampling import Target

# As GLSL spells them, in the order of Target.
TARGET_NAMES = (
    "1D",
    "2D",
    "3D",
    "Cube",
    "2DRect",
    "1DArray",
    "2DArray",
    "Buffer",
    "2DMS",
    "2DMSArray",
)

_NAME = re.compile(r"[A-Za-z_][\w.\[\]]{0,2047}", re.ASCII)
_NUMERIC = re.compile(r"float|u?int|bool|[iub]?vec([2-4])|mat([2-4])(?:x([2-4]))?")
_SAMPLER = re.compile(
    rf"[iu]?sampler({'|'.join(TARGET_NAMES)})|sampler(1D|2D|Cube|2DRect|1DArray|2DArray)Shadow"
)


class Shape(NamedTuple):
    """A number, vector or matrix takes one register for each column."""

    columns: int
    rows: int


def shape(kind: str) -> Shape | None:
    """The shape of a numeric GLSL type, or None for any other text."""
    if not (match := _NUMERIC.fullmatch(kind)):
        return None
    size, columns, rows = match.groups()
    return Shape(int(columns or 1), int(rows or columns or size or 1))


def sampler_kind(kind: str) -> tuple[Target, bool] | None:
    """The target of a GLSL sampler type and whether it compares, or None for any other text."""
    match = _SAMPLER.fullmatch(kind)
    return (Target(TARGET_NAMES.index(match[1] or match[2])), bool(match[2])) if match else None


def registers(symbol: Symbol) -> int:
    """How many registers or slots a symbol takes."""
    return (shape(symbol.type) or Shape(1, 1)).columns * max(symbol.length, 1)


def fault(stage: Stage, symbol: Symbol) -> str | None:
    """What is wrong with a symbol, if anything."""
    role, name, kind, length, numbers = symbol
    if not _NAME.fullmatch(name):
        return "a name has letters, digits, _, . and brackets, and starts with a letter or _"
    known = {Role.SAMPLER: sampler_kind(kind), Role.BLOCK: not kind and not length}
    if not known.get(role, shape(kind)):
        return f"'{kind}' is not a type that this can have"
    if role == (Role.COLOR if stage == Stage.VERTEX else Role.ATTRIBUTE):
        return f"a {stage.name.lower()} program has no {role.name.lower()}s"
    if not 0 <= length <= interface.MAX_CONSTANTS:
        return f"an array has at most {interface.MAX_CONSTANTS} elements"
    size = registers(symbol)
    if role == Role.VARYING:
        scalars = size * (shape(kind) or Shape(1, 1)).rows
        places = range(4 * interface.FIRST_VARYING, 4 * interface.VERTEX_OUTPUTS)
        if len(numbers) != scalars or any(n != -1 and n not in places for n in numbers):
            return (
                f"it needs {scalars} components, of registers {places[0] // 4} to {places[-1] // 4}"
            )
        return None
    limit, counts = {
        Role.ATTRIBUTE: (interface.ATTRIBUTES, (1,)),
        Role.COLOR: (interface.SECOND_COLOR + 1, (1,)),
        Role.UNIFORM: (interface.MAX_CONSTANTS, (1, 1 + 4 * size)),
        Role.SAMPLER: (interface.MAX_SAMPLERS, (1,)),
        Role.BLOCK: (interface.MAX_BLOCKS, (2,)),
        Role.MEMBER: (interface.MAX_BLOCKS, (5,)),
    }[role]
    if len(numbers) not in counts or not all(0 <= n <= interface.TRUE for n in numbers):
        return f"it needs {counts[-1] - 1} 32-bit numbers after its place"
    if numbers[0] + (1 if role == Role.MEMBER else size) > limit:
        return f"it does not fit in the {limit} places of its kind"
    return None
