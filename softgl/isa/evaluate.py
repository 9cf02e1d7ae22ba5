"""What one instruction computes, on numpy or on LLVM lanes: modifiers, formula and saturation."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

import numpy as np

from softgl.isa.instruction import XYZW, File, Instruction, Src
from softgl.isa.opcodes import OPCODES, Kind, Opcode
from softgl.isa.program import Stage
from softgl.isa.structure import positions
from softgl.lanes import (
    BOOL,
    F32,
    I32,
    U32,
    DType,
    Lanes,
    NumpyLanes,
    Value,
    clamp,
    select,
    shuffle,
)
from softgl.units.sampling import Operand

Read = Callable[[Src, int, DType], Value]
"""The bits, seen as some type, of one component of a source's register, before any modifier."""

NAN = 0x7FC00000  # what every float operation gives for "not a number"
_DTYPES = {"f": F32, "x": F32, "i": I32, "u": U32, "b": I32}


def as_mask(truth: Value) -> Value:
    """BOOL lanes as the ISA's booleans."""
    return select(truth, truth.lanes.constant(-1, I32), 0)


def canonical(value: Value) -> Value:
    """Processors disagree about the bits of a NaN, so a program only ever sees one."""
    return select(value != value, NAN, value.view(I32))


def across_quad(value: Value, flip: int) -> Value:
    """Each lane's neighbour in its quad: `flip` is 1 for the same row, 2 for the same column."""
    return shuffle(value, [lane ^ flip for lane in range(value.count)])


def any_in_quad(mask: Value) -> Value:
    """A mask of whole quads."""
    pairs = mask | across_quad(mask, 1)
    return pairs | across_quad(pairs, 2)


def _derivative(value: Value, axis: int) -> Value:
    if value.count > 1:
        lanes = range(value.count)
        return shuffle(value, [n | axis for n in lanes]) - shuffle(
            value, [n & ~axis for n in lanes]
        )
    return value - value


def operand(read: Read, src: Src, position: int, letter: str, exact: bool = False) -> Value:
    """One component of a source, after its swizzle and modifiers."""
    value = read(src, src.swizzle[position], _DTYPES[letter])
    if src.absolute:
        value = abs(value)
    if src.negate:
        value = -value
    if exact and letter == "x" and (src.absolute or src.negate):
        value = canonical(value).view(F32)
    return value.lanes.truth(value) if letter == "b" else value


def finish(instruction: Instruction, value: Value, exact: bool) -> Value:
    """A formula's result as it is written. Unless `exact`, a NaN may have any NaN's bits."""
    if instruction.dst and instruction.dst.saturate:
        return clamp(value.view(F32), 0.0, 1.0)
    if value.dtype == BOOL:
        return as_mask(value)
    return canonical(value) if exact and OPCODES[instruction.opcode].result == "f" else value


def compute(
    instruction: Instruction, read: Read, components: Sequence[int], exact: Container[int] = XYZW
) -> list[Value]:
    """Some components of an arithmetic instruction's result."""
    row = OPCODES[instruction.opcode]
    sources = list(zip(instruction.srcs, row.operands, strict=True))
    if row.kind is Kind.VECTOR:
        assert row.formula
        vectors = ([operand(read, s, p, kind) for p in range(row.width)] for s, kind in sources)
        result = row.formula(*vectors)
        results = [result if isinstance(result, Value) else result[c] for c in components]
    else:
        results = [
            _each(row, [operand(read, src, c, kind, c in exact) for src, kind in sources])
            for c in components
        ]
    return [finish(instruction, v, c in exact) for c, v in zip(components, results, strict=True)]


def _each(row: Opcode, values: list[Value]) -> Value:
    if row.formula:
        result: Value = row.formula(*values)
        return result
    return _derivative(values[0], 1 if row.name == "DDX" else 2)


def killed(instruction: Instruction, read: Read, lanes: Lanes) -> Value:
    """The mask of the lanes that a KIL or KILL would discard."""
    mask = lanes.constant(0 if instruction.srcs else -1, I32)
    for src in instruction.srcs:
        for position in XYZW:
            mask |= as_mask(operand(read, src, position, "f") < 0.0)
    return mask


def units_accessed(instruction: Instruction) -> int:
    """How many adjacent words, halves or bytes an instruction reaches in memory."""
    if instruction.opcode == "LD" and instruction.dst:
        return instruction.dst.mask.bit_length()
    return OPCODES[instruction.opcode].width


def updated(row: Opcode, old: Value, sources: Sequence[Value]) -> Value:
    """The U32 word that an atomic leaves in memory."""
    assert row.formula
    new: Value = row.formula(old.view(_DTYPES[row.result]), *sources)
    return (canonical(new) if row.result == "f" else new).view(U32)


def texture_rows(instruction: Instruction) -> dict[int, tuple[int, int]]:
    """Where a texture instruction's sources go: {operand row: (source, position)}."""
    firsts = {"TXQ": [Operand.LOD], "TXD": [Operand.COORDINATES, Operand.DDX, Operand.DDY]}
    rows = firsts.get(instruction.opcode, [Operand.COORDINATES, Operand.LOD])
    return {
        rows[source] + position: (source, position)
        for source in range(len(instruction.srcs))
        for position in positions(instruction, source)
    }


def fixed_rows(stage: Stage, instruction: Instruction) -> dict[int, int]:
    """The words of the operand rows that the instruction itself gives."""
    assert instruction.texture
    rows = {}
    if any(offset := instruction.texture.offset):
        rows = {Operand.OFFSET + axis: step & 0xFFFFFFFF for axis, step in enumerate(offset)}
    if instruction.opcode == "TEX" and stage != Stage.FRAGMENT:
        rows[Operand.LOD] = 0
    return rows


def fold(opcode: str, sources: Sequence[Sequence[int]]) -> list[int]:
    """An arithmetic opcode's result on constants, as words.

    Each source has a word per component. The result has as many, or four for a VECTOR opcode.
    """
    lanes = NumpyLanes()
    words = [np.array(source, U32) for source in sources]
    srcs = tuple(Src(File.CONSTANT, number) for number in range(len(words)))
    components = XYZW if OPCODES[opcode].kind is Kind.VECTOR else XYZW[: len(words[0])]

    def read(src: Src, component: int, dtype: DType) -> Value:
        return lanes.wrap(words[src.register][component : component + 1].view(dtype))

    results = compute(Instruction(opcode, None, srcs), read, components)
    return [int(value.view(U32).data[0]) for value in results]
