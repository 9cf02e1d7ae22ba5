"""Instructions as a tree of branches and loops, and the components that each one reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from softgl.isa.instruction import AXES, COORDINATES, XYZW, Instruction
from softgl.isa.interface import MAX_NESTING, W
from softgl.isa.opcodes import OPCODES, Kind
from softgl.isa.span import ProgramError


class Branch(NamedTuple):
    """IF ... ELSE ... ENDIF."""

    head: Instruction
    then: Block
    otherwise: Block


class Loop(NamedTuple):
    """LOOP ... ENDLOOP."""

    head: Instruction
    body: Block


Block = list[Instruction | Branch | Loop]


def tree(instructions: Iterable[Instruction]) -> Block:
    """Nest the instructions. Raises ProgramError if the control flow is not well formed."""
    top: Block = []
    block = top
    stack: list[tuple[Branch | Loop, Block]] = []  # each open construct, and the block it is in
    for instruction in instructions:
        name, span = instruction.opcode, instruction.span
        inner = stack[-1][0] if stack else None
        if name in ("IF", "LOOP"):
            if len(stack) == MAX_NESTING:
                raise ProgramError(f"control flow is nested over {MAX_NESTING} deep", span)
            node = Branch(instruction, [], []) if name == "IF" else Loop(instruction, [])
            block.append(node)
            stack.append((node, block))
            block = node[1]
        elif name == "ELSE":
            if not isinstance(inner, Branch) or block is inner.otherwise:
                raise ProgramError("this ELSE has no IF to belong to", span)
            block = inner.otherwise
        elif name in ("ENDIF", "ENDLOOP"):
            if inner is None or f"END{inner.head.opcode}" != name:
                waiting = f"; END{inner.head.opcode} must come first" if inner else ""
                raise ProgramError(f"this {name} has no {name[3:]} to end{waiting}", span)
            block = stack.pop()[1]
        elif name in ("BRK", "CONT") and not any(isinstance(node, Loop) for node, _ in stack):
            raise ProgramError(f"{name} must be between LOOP and ENDLOOP", span)
        else:
            block.append(instruction)
    if stack:
        head = stack[-1][0].head
        raise ProgramError(f"this {head.opcode} has no END{head.opcode}", head.span)
    return top


def positions(instruction: Instruction, source: int) -> tuple[int, ...]:
    """The positions in a source's swizzle that the instruction reads."""
    row = OPCODES[instruction.opcode]
    if instruction.dst and row.kind in (Kind.EACH, Kind.DERIVATIVE):
        return instruction.dst.components
    if texture := instruction.texture:
        if source == 0 and row.name != "TXQ":
            return XYZW[: COORDINATES[texture.target]] + (W,) * texture.shadow
        if row.name == "TXD":
            return XYZW[: AXES[texture.target]]
    return XYZW[: row.width]
