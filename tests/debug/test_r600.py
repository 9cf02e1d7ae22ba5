"""The listing is run as R600 would run it, and must give what the interpreter gives."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from softgl import isa
from softgl.debug.r600 import listing

# Small whole numbers keep the arithmetic exact, whatever is fused.
ALU = {
    "MOV": lambda a: a,
    "ADD": lambda a, b: a + b,
    "MUL_IEEE": lambda a, b: a * b,
    "MULADD_IEEE": lambda a, b, c: a * b + c,
    "MAX": max,
    "SETGT": lambda a, b: float(a > b),
    "CNDGE": lambda a, b, c: b if a >= 0 else c,
    "SQRT_IEEE": lambda a: float(np.sqrt(np.float32(a))),
}
ARITY = {"MOV": 1, "ADD": 2, "SUB": 2, "MUL": 2, "MAD": 3, "MAX": 2, "SLT": 2, "CMP": 3, "LRP": 3}
ARITY |= {"DP3": 2, "DP4": 2, "XPD": 2, "DDX": 1}


def run(text, inputs, constants):
    """The exported colour of a quad whose pixels are all alike."""
    cells = {f"R0.{c}": value for c, value in zip("xyzw", inputs, strict=True)}
    cells |= {f"KC0[0].{c}": value for c, value in zip("xyzw", constants, strict=True)}

    def value(operand):
        if operand[0] == "-" and operand != "-1":
            return -value(operand[1:])
        if operand[0] == "|":
            return abs(value(operand[1:-1]))
        if operand[0] == "P":
            return forwarded[operand]
        literal = operand.split()[-1].strip("f)")
        return cells.get(operand, 0.0) if operand[0] in "RKT" else float(literal)

    for head, body in re.findall(r"(?m)^\d+ (.*)\n((?: .*\n)*)", text):
        forwarded = {}
        if head.startswith("EXP"):
            return [cells.get(f"{head.split()[-1][:-5]}.{c}", 0.0) for c in "xyzw"]
        for register, mask in re.findall(r"GET_GRADIENTS_H (\w+)\.(....)", body):
            cells |= {f"{register}.{c}": 0.0 for c in mask}
        for number, lines in re.findall(r"(?m)^ *(\d+)( \w: .*\n(?: {5}\w: .*\n)*)", body):
            slots = re.findall(r"(\w): (\w+) +(.*)", lines)
            assert len({slot for slot, *_ in slots}) == len(slots)
            assert len(set(re.findall(r"0x\w+", lines))) <= 4
            operands = {slot: [*map(value, rest.split(", ")[1:])] for slot, _, rest in slots}
            forwarded = {}
            for slot, name, rest in slots:
                assert slot == "t" or (name != "SQRT_IEEE" and rest.split(",")[0][-1] in slot + "_")
                if name == "DOT4_IEEE":
                    result = sum(operands[c][0] * operands[c][1] for c in "xyzw")
                else:
                    result = ALU[name](*operands[slot])
                forwarded[f"PS{number}" if slot == "t" else f"PV{number}.{slot}"] = result
                cells[rest.split(",")[0]] = result
    raise AssertionError("nothing is exported")


def random_program(random):
    def source():
        if random.random() < 0.15:
            return f"{random.randint(-3, 3)}.0"
        register = random.choice(["r0", "r1", "r2", "r0", "r1", "v4", "c0"])
        return f"{random.choice(['', '', '-'])}{register}.{''.join(random.choices('xyzw', k=4))}"

    lines = [".fragment", "MOV r0, v4", "MOV r1, c0"]
    for name in random.choices(list(ARITY), k=random.randint(1, 12)):
        mask = "".join(c for c in "xyzw" if random.random() < 0.6) or "x"
        operands = [source() for _ in range(ARITY[name])]
        lines.append(f"{name} r{random.randrange(3)}.{mask}, {', '.join(operands)}")
    lines += "MAD r0, r1, 3.0, r0", "MAD o0, r2, 7.0, r0", "SQRT o0.w, |o0.w|"
    return isa.assemble("\n".join(lines))


@settings(max_examples=4 * settings.default.max_examples)
@given(st.randoms(use_true_random=True))
def test_the_schedule_keeps_every_dependency(random):
    program = random_program(random)
    inputs, constants = [1.0, -2.0, 3.0, -1.0], [2.0, 1.0, -1.0, -3.0]
    expected = isa.run(program, {"v4": [inputs] * 4, "c0": constants})["o0"][0]
    np.testing.assert_allclose(run(listing(program), inputs, constants), expected, rtol=1e-5)


def test_the_style_of_the_listing():
    program = isa.assemble(
        ".fragment\nADD r0.x, v4.x, c0.x\nRCP r0.y, v4.w\nMUL r0.x, r0.x, r0.y\nMUL o0.x, r0.x, 3.0"
    )
    assert listing(program).splitlines() == [
        "00 ALU: ADDR(32) CNT(5) KCACHE0(CB0:0-15)",
        "   0 x: ADD            ____, R0.x, KC0[0].x",
        "     t: RECIP_IEEE     R1.y, R0.w",
        "   1 x: MUL_IEEE       R1.x, PV0.x, PS0",
        "   2 x: MUL_IEEE       R2.x, PV1.x, (0x40400000 3f)",
        "01 EXP_DONE: PIX0, R2.x___",
        "END_OF_PROGRAM",
        "",
        "; 4 operations in 3 bundles: 27% of the slots; 3 of 128 registers",
    ]


def test_a_read_that_needs_another_starts_a_clause_and_branches_end_one():
    text = """.fragment
    TEX r0, v4, s0, 2D
    TEX r1, v5, s0, 2D
    TEX r2, r0, s0, 2D
    IF r2.x
    MOV o0, r1
    ENDIF"""
    clauses = re.findall(r"(?m)^\d\d (\w+)(?:.*CNT\((\d+))?", listing(isa.assemble(text)))
    assert [kind + count for kind, count in clauses] == [
        "TEX2", "TEX1", "ALU_PUSH_BEFORE1", "JUMP", "ALU4", "POP", "EXP_DONE",
    ]  # fmt: skip
