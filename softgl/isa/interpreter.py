"""The reference interpreter: plain numpy, and the meaning that the JIT must match bit for bit.

It skips nothing and knows nothing about uniform values. Every lane runs every instruction that any
lane runs, and masks decide which results are kept.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from softgl.isa import evaluate
from softgl.isa.instruction import Dst, File, Instruction, Src
from softgl.isa.interface import VERTEX_OUTPUTS
from softgl.isa.opcodes import OPCODES, Kind
from softgl.isa.program import Program
from softgl.isa.structure import Block, Branch, Loop, simplified, tree
from softgl.isa.usage import lookup
from softgl.lanes import F32, I32, U32, DType, NumpyLanes, Value

if TYPE_CHECKING:
    from softgl.units.texture import Texture

Array: TypeAlias = "np.ndarray[Any, Any]"
Registers: TypeAlias = "dict[tuple[File, int, int], Array]"  # U32 lanes; zero where absent


class Resources(NamedTuple):
    """What a program reads besides its inputs."""

    constants: Array  # (slots, 4) U32
    textures: Mapping[int, Texture]
    blocks: Mapping[int, bytes]


def _whole_quads(mask: Array) -> Array:
    return np.repeat(mask.reshape(-1, 4).any(axis=1), 4)


class Interpreter:
    """Runs a verified program. `inputs` is (registers, 4, lanes) U32, in whole quads."""

    def __init__(self, program: Program, inputs: Array, resources: Resources) -> None:
        self.program, self.inputs, self.resources = program, inputs, resources
        self.lanes = NumpyLanes(inputs.shape[2])
        self.zero = np.zeros(self.lanes.width, U32)
        self.registers: Registers = {}
        self.arrays = [np.zeros((length, 4, self.lanes.width), U32) for length in program.arrays]
        self.active = np.ones(self.lanes.width, bool)
        # By lane, a geometry program's vertices: the place of each in its strip, and its words.
        self.emitted: dict[int, list[tuple[int, Array]]] = {}
        self._in_strip = self.zero.copy()
        # For the innermost loop: the lanes that have left it, and their registers when they did.
        self._left = ~self.active
        self._kept: Registers = {}

    def run(self) -> None:
        """Afterwards, `active` marks the lanes that were not killed."""
        self._block(simplified(tree(self.program.instructions)))

    def output(self, register: int, component: int) -> Array:
        """The U32 lanes of one component of an output."""
        return self.registers.get((File.OUTPUT, register, component), self.zero)

    def _block(self, block: Block) -> None:
        for node in block:
            if isinstance(node, Branch):
                self._branch(node)
            elif isinstance(node, Loop):
                self._loop(node)
            elif node.opcode == "BRK":
                leaving = _whole_quads(self.active) & ~self._left
                self._kept = self._blend(leaving, self.registers, self._kept)
                self._left = self._left | self.active
                self.active = np.zeros_like(self.active)
            elif OPCODES[node.opcode].kind is Kind.KILL:
                self.active = self.active & (
                    evaluate.killed(node, self._read, self.lanes).data == 0
                )
            elif node.opcode == "EMIT":
                self._emit()
            elif node.opcode == "CUT":
                self._in_strip[self.active] = 0
            else:
                self.execute(node)

    def _emit(self) -> None:
        assert self.program.geometry
        words = [self.output(*divmod(row, 4)) for row in range(4 * VERTEX_OUTPUTS)]
        for lane in np.flatnonzero(self.active).tolist():
            if (
                len(vertices := self.emitted.setdefault(lane, []))
                < self.program.geometry.max_vertices
            ):
                vertices.append((int(self._in_strip[lane]), np.array([row[lane] for row in words])))
                self._in_strip[lane] += 1

    def execute(self, instruction: Instruction) -> None:
        """Run an instruction that leaves the active lanes as they are."""
        assert instruction.dst
        self._write(instruction.dst, self._results(instruction, instruction.dst.components))

    def _blend(self, mask: Array, chosen: Registers, others: Registers) -> Registers:
        return {
            key: np.where(mask, chosen.get(key, self.zero), others.get(key, self.zero))
            for key in chosen | others
        }

    def _branch(self, branch: Branch) -> None:
        test = evaluate.operand(self._read, branch.head.srcs[0], 0, "b").data
        start, active = self.registers, self.active
        self.registers, self.active = dict(start), active & test
        self._block(branch.then)
        then, then_active = self.registers, self.active
        self.registers, self.active = dict(start), active & ~test
        self._block(branch.otherwise)
        self.registers = self._blend(_whole_quads(then_active) & ~self.active, then, self.registers)
        self.active = self.active | then_active

    def _loop(self, loop: Loop) -> None:
        outer = self._left, self._kept
        self._left, self._kept = np.zeros_like(self.active), {}
        while self.active.any():
            self._block(loop.body)
        self.active, self.registers = self._left, self._kept
        self._left, self._kept = outer

    def _place(self, operand: Src | Dst) -> Array:
        key = (File.TEMP, *operand.relative) if operand.relative else None
        index = self.registers.get(key, self.zero) if key else self.zero
        return (index + np.uint32(operand.register)).view(I32)

    def _read(self, src: Src, component: int, dtype: DType) -> Value:
        if src.file == File.IMMEDIATE:
            words = self.zero + np.uint32(src.bits[component])
        elif src.file == File.INPUT:
            words = self.inputs[src.register, component]
        elif src.file == File.ARRAY:
            array = self.arrays[src.array]
            elements = self._place(src).clip(0, len(array) - 1)
            words = array[elements, component, np.arange(self.lanes.width)]
        elif src.file == File.TABLE:
            table = np.array(self.program.table, U32)
            words = table[self._place(src).clip(0, len(table) - 1), component]
        elif src.file == File.CONSTANT:
            last = self.program.constants - 1 if src.relative else src.register
            words = self.resources.constants[self._place(src).clip(0, last), component]
        else:
            words = self.registers.get((src.file, src.register, component), self.zero)
        return self.lanes.wrap(words).view(dtype)

    def _write(self, dst: Dst, results: list[Value]) -> None:
        elements = self._place(dst)
        for component, result in zip(dst.components, results, strict=True):
            words = self.lanes.spread(result.view(U32)).data
            if dst.file == File.ARRAY:
                array = self.arrays[dst.array]
                (lanes,) = np.nonzero(self.active & (elements >= 0) & (elements < len(array)))
                array[elements[lanes], component, lanes] = words[lanes]
            else:
                self.registers[dst.file, dst.register, component] = words

    def _results(self, instruction: Instruction, components: tuple[int, ...]) -> list[Value]:
        if instruction.texture:
            vector = self._sample(instruction)
        elif instruction.block is not None:
            block = self.resources.blocks.get(instruction.block, b"")
            words = np.append(np.frombuffer(block, U32, len(block) // 4), np.uint32(0))
            first = evaluate.operand(self._read, instruction.srcs[0], 0, "u").data >> 2
            vector = [self.lanes.wrap(words.take(first + c, mode="clip")) for c in range(4)]
        else:
            return evaluate.compute(instruction, self._read, components)
        return [evaluate.finish(instruction, vector[c], True) for c in components]

    def _sample(self, instruction: Instruction) -> list[Value]:
        from softgl.units.sampler import sample

        stage, letters = self.program.stage, OPCODES[instruction.opcode].operands
        fixed = evaluate.fixed_rows(stage, instruction).items()
        rows = {
            row: self.lanes.spread(self.lanes.constant(word, U32)).view(F32) for row, word in fixed
        }
        for row, (source, position) in evaluate.texture_rows(instruction).items():
            rows[row] = evaluate.operand(
                self._read, instruction.srcs[source], position, letters[source]
            )
        slot, request = lookup(stage, instruction)
        return list(sample(self.resources.textures[slot], request, rows))
