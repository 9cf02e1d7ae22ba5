"""Instructions as a tree of branches and loops, and the components that each one reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from softgl.isa.instruction import AXES, COORDINATES, XYZW, Dst, File, Instruction, Src, immediate
from softgl.isa.interface import MAX_NESTING, MAX_TEMPORARIES, TRUE, W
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


def leaves(block: Block) -> bool:
    """Whether every path through a simplified block ends at a BRK."""
    last = block[-1] if block else None
    if isinstance(last, Branch):
        return leaves(last.then) and leaves(last.otherwise)
    return isinstance(last, Instruction) and last.opcode in ("BRK", "CONT")


def simplified(block: Block, depth: int = 0) -> Block:
    """The same code without CONT, and without what can never be reached."""
    result: Block = []
    for node in block:
        if isinstance(node, Branch):
            sides = (simplified(side, depth) for side in (node.then, node.otherwise))
            node = Branch(node.head, *sides)
        elif isinstance(node, Loop):
            body = simplified(node.body, depth + 1)
            node = Loop(node.head, _without_continue(node.head, body, MAX_TEMPORARIES + depth))
        result.append(node)
        if leaves(result):
            break
    return result


def _continues(node: Instruction | Branch | Loop) -> bool:
    if isinstance(node, Branch):
        return any(map(_continues, node.then + node.otherwise))
    return isinstance(node, Instruction) and node.opcode == "CONT"


def _without_continue(head: Instruction, body: Block, flag: int) -> Block:
    """CONT becomes a BRK from an inner loop that runs once. A real BRK also sets a flag."""
    first = next((n for n, node in enumerate(body) if _continues(node)), None)
    if first is None:
        return body
    leave = Instruction("BRK")
    clear, mark = (Instruction("MOV", Dst(File.TEMP, flag, 1), (immediate(n),)) for n in (0, TRUE))

    def rewritten(block: Block) -> Block:
        result: Block = []
        for node in block:
            if isinstance(node, Branch):
                result.append(Branch(node.head, rewritten(node.then), rewritten(node.otherwise)))
            elif isinstance(node, Instruction) and node.opcode in ("BRK", "CONT"):
                result += [mark, leave] if node.opcode == "BRK" else [leave]
            else:
                result.append(node)
        return result

    once = Loop(head, rewritten(body[first:]) + [leave] * (not leaves(body)))
    marked = Instruction("IF", srcs=(Src(File.TEMP, flag),))
    return [*body[:first], clear, once, Branch(marked, [leave], [])]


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
    return XYZW[: 1 if row.kind is Kind.WRITE and source < 2 else row.width]
