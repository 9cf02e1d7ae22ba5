"""Random programs that the verifier accepts, with every opcode, operand form and control flow."""

import random

import numpy as np

from softgl.isa import (
    Dst,
    File,
    Instruction,
    Program,
    Relative,
    Src,
    Stage,
    Target,
    Texture,
    float_bits,
    immediate,
)
from softgl.isa.opcodes import OPCODES, Kind

TEMPORARIES, INPUTS, OUTPUTS, CONSTANTS = 5, 3, 3, 4
SAMPLERS = (
    Texture(0, Target.TEXTURE_2D),
    Texture(1, Target.TEXTURE_2D, shadow=True),
    Texture(3, Target.TEXTURE_3D),
)
_ODD_WORDS = (0, 1 << 31, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFFFFFFF, 0x7F800001, 0x4F000000)
_ROWS = [row for row in OPCODES.values() if row.result and row.capability < 3]


def word(rng):
    """Mostly everyday floats, with small integers and the awkward patterns among them."""
    roll = rng.random()
    if roll < 0.7:
        return int(np.float32(rng.uniform(-3, 3)).view(np.uint32))
    return rng.randrange(-2, 9) % 2**32 if roll < 0.9 else rng.choice(_ODD_WORDS)


def words(rng, *shape):
    return np.array([word(rng) for _ in range(np.prod(shape))], np.uint32).reshape(shape)


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.stage = rng.choice([Stage.VERTEX, Stage.FRAGMENT, Stage.FRAGMENT])
        self.arrays = (3, 2) if rng.random() < 0.25 else ()
        self.uniform_share = rng.choice([0.1, 0.5, 0.9])
        self.rows = [r for r in _ROWS if self.stage == Stage.FRAGMENT or not r.fragment_only]
        # Values should survive to be compared, and derivatives should meet divergence often.
        self.rows += [OPCODES[name] for name in ("MOV", "ADD", "MAD")] * 8
        self.rows += [row for row in self.rows if row.kind in (Kind.DERIVATIVE, Kind.TEXTURE)] * 2
        self.code = []

    def relative(self):
        rng = self.rng
        return Relative(rng.randrange(TEMPORARIES + 2), 0) if rng.random() < 0.6 else None

    def src(self, letter):
        rng = self.rng
        if rng.random() < 0.55:
            src = Src(
                *rng.choice([(File.TEMP, rng.randrange(TEMPORARIES))] * 5 + [(File.OUTPUT, 1)])
            )
        elif self.arrays and rng.random() < 0.4:
            src = Src(
                File.ARRAY, rng.randrange(2), relative=self.relative(), array=rng.randrange(2)
            )
        elif rng.random() > self.uniform_share:
            src = Src(File.INPUT, rng.randrange(INPUTS))
        elif rng.random() < 0.3:
            return immediate(*(word(rng) for _ in range(4)))
        else:
            relative = self.relative() if rng.random() < 0.2 else None
            src = Src(
                rng.choice([File.CONSTANT] * 3 + [File.TABLE]), rng.randrange(3), relative=relative
            )
        return src._replace(
            swizzle=tuple(rng.randrange(4) for _ in range(4))
            if rng.random() < 0.6
            else (0, 1, 2, 3),
            negate=letter != "b" and rng.random() < 0.15,
            absolute=letter not in "bu" and rng.random() < 0.1,
        )

    def arithmetic(self):
        rng = self.rng
        row = rng.choice(self.rows)
        dst = Dst(File.TEMP, rng.randrange(TEMPORARIES))
        if self.arrays and rng.random() < 0.2:
            dst = Dst(
                File.ARRAY, rng.randrange(2), relative=self.relative(), array=rng.randrange(2)
            )
        elif rng.random() < 0.1:
            dst = Dst(File.OUTPUT, rng.randrange(OUTPUTS))
        dst = dst._replace(
            mask=rng.randrange(1, 16), saturate=row.result in "fx" and rng.random() < 0.1
        )
        texture = None
        if row.kind is Kind.TEXTURE:
            texture = rng.choice(SAMPLERS[::2] if row.name == "TXF" else SAMPLERS)
            if row.name != "TXQ" and rng.random() < 0.3:
                texture = texture._replace(offset=(rng.randrange(-8, 8), 1, 0))
        block = rng.randrange(2) if row.kind is Kind.LOAD else None
        self.code.append(
            Instruction(row.name, dst, tuple(map(self.src, row.operands)), texture, block)
        )

    def emit(self, name, dst=None, *srcs):
        self.code.append(Instruction(name, dst, srcs))

    def branch(self, depth, loops):
        rng, test = self.rng, Src(File.TEMP, TEMPORARIES + 8)
        left = Src(File.CONSTANT, rng.randrange(3)) if rng.random() < 0.3 else self.src("f")
        self.emit(
            "FLT", Dst(File.TEMP, test.register, 1), left, immediate(float_bits(rng.uniform(-1, 1)))
        )
        self.emit("IF", None, test)
        for ending in ["ELSE", "ENDIF"][rng.randrange(2) :]:
            self.block(rng.randrange(4), depth + 1, loops)
            if loops and rng.random() < 0.45:
                self.emit(rng.choice(["BRK", "BRK", "CONT"]))
            self.emit(ending)

    def loop(self, depth, loops):
        counter = TEMPORARIES + loops
        self.emit("MOV", Dst(File.TEMP, counter, 1), immediate(0))
        self.emit("LOOP")
        self.emit("IADD", Dst(File.TEMP, counter, 1), Src(File.TEMP, counter), immediate(1))
        limit = immediate(self.rng.randrange(1, 5))
        self.emit("IGE", Dst(File.TEMP, counter, 2), Src(File.TEMP, counter, (0, 0, 0, 0)), limit)
        self.emit("IF", None, Src(File.TEMP, counter, (1, 1, 1, 1)))
        self.emit("BRK")
        self.emit("ENDIF")
        self.block(self.rng.randrange(1, 6), depth + 1, loops + 1)
        if self.rng.random() < 0.15:
            self.emit("BRK")
        self.emit("ENDLOOP")

    def block(self, length, depth, loops):
        for _ in range(length):
            roll = self.rng.random()
            if roll < 0.22 and depth < 4:
                self.branch(depth, loops)
            elif roll < 0.34 and depth < 3:
                self.loop(depth, loops)
            elif roll < 0.45:
                accumulator = self.rng.randrange(TEMPORARIES)
                self.emit("ADD", Dst(File.TEMP, accumulator), self.src("f"), Src(File.INPUT, 1))
            elif roll > 0.96 and self.stage == Stage.FRAGMENT:
                spare = Src(File.INPUT, 0, (0, 0, 0, 0))
                self.emit(*(["KILL"] if depth else ["KIL", None, spare]))
            else:
                self.arithmetic()


def random_program(seed, length=12):
    rng = random.Random(seed)
    writer = _Writer(rng)
    for register in range(rng.randrange(TEMPORARIES + 1)):
        writer.emit("MOV", Dst(File.TEMP, register), writer.src("x"))
    writer.block(length, 0, 0)
    for register in rng.sample(range(TEMPORARIES), 3):
        # A derivative shows what the inactive lanes of a quad hold.
        opcode = rng.choice(["MOV", "DDX", "DDY"] if writer.stage == Stage.FRAGMENT else ["MOV"])
        writer.emit(opcode, Dst(File.OUTPUT, OUTPUTS + register), Src(File.TEMP, register))
    table = tuple(tuple(word(rng) for _ in range(4)) for _ in range(3))
    return Program(
        writer.stage, tuple(writer.code), arrays=writer.arrays, table=table, constants=CONSTANTS
    )
