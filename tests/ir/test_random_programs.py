"""Optimised programs compute what the recorded statements do when they are run one by one.

Values are small whole floats, for which fusing and reordering arithmetic changes nothing.
"""

import functools
import random

import numpy as np
import pytest

from softgl.ir import code, liveness
from softgl.ir.builder import Builder
from softgl.ir.constants import as_float, as_signed, floats, fold_each, fold_vector, vector_results
from softgl.ir.emit import Layout, emit
from softgl.ir.optimiser import optimise
from softgl.isa.program import Stage
from softgl.isa.running import run
from softgl.isa.verifier import verify

ROWS = 8
INPUTS = range(16, 24)  # v4 and v5
SHAPES = [(1, 1), (1, 2), (1, 3), (1, 4), (1, 4), (3, 3), (2, 2), (12, 1), (10, 2)]


class RandomShader:
    def __init__(self, seed, capability):
        self.random, self.flat = random.Random(seed), capability == 1
        b = self.builder = Builder()
        self.inputs = b.input(INPUTS)
        self.variables = []
        for _ in range(4):
            self.declare()
        self.statements(3, [])
        results = [x for a, n, width in self.variables for x in b.load(a, n * width)]
        self.results = tuple(self.random.choices(results, k=4) + results[:28])

    def declare(self):
        length, width = self.random.choice(SHAPES)
        address = self.builder.spill(tuple(x for _ in range(length) for x in self.leaf(width)))
        self.variables.append((address, length, width))

    def place(self):
        address, length, width = self.random.choice(self.variables)
        if length > 1 and not self.flat and self.random.random() < 0.6:
            return address.element(self.builder.op("F2I", self.leaf(1)), width, length), width
        return address.member(width * self.random.randrange(length)), width

    def leaf(self, size):
        pick, kind = self.random.choices, self.random.random()
        if kind < 0.2:
            return floats(*pick([0, 1, -1, 2, 3], k=size))
        if kind < 0.4 or not self.variables:
            return tuple(pick(self.inputs, k=size))
        value = self.builder.load(*self.place())
        return value if len(value) == size and kind < 0.8 else tuple(pick(value, k=size))

    def value(self, size, depth=2):
        op, kind = self.builder.op, self.random.randrange(12)
        if not depth or kind < 2:
            return self.leaf(size)
        x, y = self.value(size, depth - 1), self.value(size, depth - 1)
        if kind < 7:
            return op(self.random.choice(["ADD", "ADD", "SUB", "MUL", "MUL", "MIN"]), x, y)
        if kind == 7:
            return op(self.random.choice(["NEG", "ABS", "SAT"]), x)
        if kind == 8:
            return op("SEL", self.condition(), x, y)
        if kind == 9:
            return tuple(self.random.choices(x + y, k=size))
        if kind == 10 and size == 3:
            return op("XPD", x, y)
        return op(f"DP{size}", x, y) * size if size > 1 else x

    def condition(self):
        op, kind = self.builder.op, self.random.randrange(8)
        if kind == 0:
            return op("NOT", self.condition())
        if kind == 1:
            return op(self.random.choice(["AND", "OR", "XOR"]), self.condition(), self.condition())
        return op(self.random.choice(["FLT", "FGE", "FNE"]), self.leaf(1), self.leaf(1))

    def statements(self, depth, labels):
        b, outer = self.builder, list(self.variables)
        for _ in range(self.random.randint(1, 5)):
            kind = self.random.randrange(14 if depth else 9)
            if kind < 6:
                self.assign()
            elif kind == 6:
                self.declare()
            elif kind < 9:
                with b.when(self.condition()):
                    if self.random.random() < 0.3:
                        self.assign()
                    if labels:
                        b.leave(self.random.choice(labels))
                    elif self.random.random() < 0.2:
                        b.discard()
            elif kind < 11:
                with b.when(self.condition()):
                    self.statements(depth - 1, labels)
                if kind == 10:
                    with b.otherwise():
                        self.statements(depth - 1, labels)
            elif kind == 11:
                with b.block() as label:
                    self.statements(depth - 1, [*labels, label])
            else:
                self.loop(depth, labels)
        self.variables = outer

    def assign(self):
        b, (address, width) = self.builder, self.place()
        if self.random.random() < 0.3:
            value = b.op(self.random.choice(["MOV", "NEG"]), self.leaf(width))
        else:
            value = self.value(width)
            value = b.op(
                "MAD", b.op("ROUND", b.op("MUL", value, floats(1 / 16))), floats(-16), value
            )
        b.store(address, value)

    def loop(self, depth, labels):
        b = self.builder
        counter = b.spill(floats(0))
        bound = floats(self.random.randint(0, 3))
        if self.random.random() < 0.5:
            bound = b.op("MIN", self.leaf(1), bound)
        with b.loop() as done:
            turn = b.load(counter, 1)
            for limit in (floats(3), bound):
                with b.when(b.op("FGE", turn, limit)):
                    b.leave(done)
            with b.block() as next_turn:
                self.statements(depth - 1, [*labels, done, next_turn])
            b.store(counter, b.op("ADD", turn, floats(1)))


class Plain:
    """Runs recorded statements for one fragment."""

    fold_vector = staticmethod(functools.cache(fold_vector))

    def __init__(self, inputs):
        self.inputs, self.values, self.memory, self.alive = inputs, {}, {}, True

    def bits(self, value):
        return tuple(x if isinstance(x, int) else self.values[x] for x in value)

    def offset(self, address):
        """Where an address is, if held to its range, and whether it needed no holding."""
        offset, inside = address.offset, True
        for subscript, stride, length in address.steps:
            index = as_signed(self.bits([subscript])[0])
            offset += stride * min(max(index, 0), length - 1)
            inside &= 0 <= index < length
        return offset, inside

    def run(self, statements):
        """Returns the label that the statements leave, if any."""
        for statement in statements:
            left = self.step(statement)
            if left is not None:
                return left
        return None

    def step(self, statement):
        match statement:
            case code.Input(results, components):
                self.values.update(zip(results, (self.inputs[n] for n in components), strict=True))
            case code.Compute(results, opcode, sources):
                fold = self.fold_vector if vector_results(opcode) else fold_each
                value = fold(opcode, tuple(map(self.bits, sources)))
                self.values.update(zip(results, value, strict=True))
            case code.Load(results, address):
                start, _ = self.offset(address)
                for n, result in enumerate(results):
                    self.values[result] = self.memory[address.storage, start + n]
            case code.Store(address, value):
                start, inside = self.offset(address)
                for n, bits in enumerate(self.bits(value) if inside else ()):
                    self.memory[address.storage, start + n] = bits
            case code.Discard():
                self.alive = False
            case code.If(condition, then, otherwise):
                return self.run(then if self.bits([condition])[0] else otherwise)
            case code.Leave(label):
                return label
            case code.Loop(label, body) | code.Block(label, body):
                left = self.run(body)
                while left is None and isinstance(statement, code.Loop):
                    left = self.run(body)
                return None if left is label else left
        return None


def check(seed, capability):
    shader = RandomShader(seed, capability)
    statements = shader.builder.statements
    graph = optimise(statements, shader.results, capability)
    liveness.mark(graph, graph.results)
    layout = Layout({n: n for n in INPUTS}, dict(enumerate(graph.results)), None)
    program = emit(graph, Stage.FRAGMENT, layout)
    verify(program, capability)

    inputs = np.random.default_rng(seed).integers(-3, 6, (ROWS, 8)).astype(np.float32)
    got = run(program, {"v4": inputs[:, :4], "v5": inputs[:, 4:]})
    for row in range(ROWS):
        plain = Plain(dict(zip(INPUTS, floats(*inputs[row]), strict=True)))
        plain.run(statements)
        assert got.get("alive", [True] * ROWS)[row] == plain.alive
        if plain.alive:
            outputs = [got[f"o{n // 4}"][row, n % 4] for n in range(len(shader.results))]
            assert outputs == list(map(as_float, plain.bits(shader.results)))


@pytest.mark.parametrize("seed", range(200))
def test_optimised_equals_plain(seed):
    check(seed, capability=2)


@pytest.mark.parametrize("seed", range(1000, 1020))
def test_flattened_to_capability_1_equals_plain(seed):
    check(seed, capability=1)
