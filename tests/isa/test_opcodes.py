"""Each opcode against answers worked out without it."""

import math
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl import isa
from softgl.isa.evaluate import fold
from softgl.isa.opcodes import OPCODES
from tools import make_isa_manual

NAN, INF = math.nan, math.inf


def _truncated(a, b):
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _remainder(a, b):
    return a - _truncated(a, b) * b


FLOATS = {
    "MOV": lambda a: a, "ADD": operator.add, "SUB": operator.sub, "MUL": operator.mul,
    "MAD": lambda a, b, c: a * b + c, "DIV": operator.truediv, "RCP": lambda a: 1 / a,
    "SQRT": math.sqrt, "RSQ": lambda a: a**-0.5, "MIN": min, "MAX": max, "FLR": math.floor,
    "CEIL": math.ceil, "TRUNC": math.trunc, "ROUND": round, "FRC": lambda a: a % 1,
    "LRP": lambda t, a, b: t * a + (1 - t) * b, "CMP": lambda a, b, c: b if a < 0 else c,
    "SLT": operator.lt, "SGE": operator.ge, "SEQ": operator.eq, "SNE": operator.ne,
    "EX2": lambda a: 2**a, "LG2": math.log2, "POW": pow, "SIN": math.sin, "COS": math.cos,
    "FLT": operator.lt, "FGE": operator.ge, "FEQ": operator.eq, "FNE": operator.ne,
    "F2I": int, "F2U": int,
}  # fmt: skip
INTEGERS = {
    "IADD": operator.add, "ISUB": operator.sub, "IMUL": operator.mul, "IDIV": _truncated,
    "UDIV": _truncated, "IMOD": _remainder, "UMOD": _remainder, "IMIN": min, "IMAX": max,
    "UMIN": min, "UMAX": max, "AND": operator.and_, "OR": operator.or_, "XOR": operator.xor,
    "NOT": operator.invert, "SHL": lambda a, b: a << b % 32, "ISHR": lambda a, b: a >> b % 32,
    "USHR": lambda a, b: a >> b % 32, "ILT": operator.lt, "IGE": operator.ge, "ULT": operator.lt,
    "UGE": operator.ge, "IEQ": operator.eq, "INE": operator.ne, "I2F": float, "U2F": float,
    "SEL": lambda a, b, c: b if a else c,
}  # fmt: skip
VECTORS = {"DP2": np.dot, "DP3": np.dot, "DP4": np.dot, "XPD": lambda a, b: [*np.cross(a, b), 0]}
POSITIVE = "SQRT", "RSQ", "LG2", "POW", "F2U"
eighths = st.integers(-32, 32).filter(bool).map(lambda n: n / 8)
words = st.integers(0, 2**32 - 1) | st.sampled_from([0, 1, 33, 2**31, 2**32 - 1])


def as_floats(bits):
    return np.array(bits, np.uint32).view(np.float32).tolist()


def check(name, operands, expected, result):
    (word,) = fold(name, [[operand] for operand in operands])
    if result == "f":
        assert as_floats(word) == pytest.approx(float(expected), rel=1e-5, abs=2e-6), name
    else:
        assert word == (-expected if result == "b" else expected) % 2**32, name


def test_every_formula_has_an_independent_answer():
    assert {*FLOATS, *INTEGERS, *VECTORS} == {
        name for name, row in OPCODES.items() if row.formula and row.capability < 3
    }


@given(st.tuples(eighths, eighths, eighths))
def test_float_opcodes(numbers):
    for name, answer in FLOATS.items():
        row = OPCODES[name]
        operands = [abs(n) if name in POSITIVE else n for n in numbers[: len(row.operands)]]
        check(name, map(isa.float_bits, operands), answer(*operands), row.result.replace("x", "f"))


@given(st.tuples(words, words, words))
def test_integer_opcodes(bits):
    for name, answer in INTEGERS.items():
        row = OPCODES[name]
        signed = row.operands[0] == "i"
        operands = [(w + 2**31) % 2**32 - 2**31 if signed else w for w in bits[: len(row.operands)]]
        check(name, bits[: len(operands)], answer(*operands), row.result)


@given(st.lists(eighths, min_size=8, max_size=8))
def test_vector_opcodes(numbers):
    for name, answer in VECTORS.items():
        a, b = numbers[: OPCODES[name].width], numbers[4:][: OPCODES[name].width]
        result = fold(name, [[*map(isa.float_bits, vector)] for vector in (a, b)])
        assert as_floats(result) == np.broadcast_to(answer(a, b), 4).tolist()


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("MAD", (1 + 2**-12, 1 + 2**-12, -1 - 2**-11), isa.float_bits(2**-24)),
        ("MIN", (NAN, 1), isa.float_bits(1)),
        ("MAX", (1, NAN), isa.float_bits(1)),
        ("SUB", (INF, INF), 0x7FC00000),
        ("SQRT", (-1,), 0x7FC00000),
        ("LRP", (1, 0.1, 1e9), isa.float_bits(0.1)),
        ("POW", (0, 0), isa.float_bits(1)),
        ("F2I", (INF,), 2**31 - 128),
        ("F2I", (NAN,), 2**31),
        ("F2U", (1e20,), 2**32 - 256),
        ("F2U", (NAN,), 0),
    ],
)
def test_edge_cases_in_the_manual(name, operands, expected):
    assert fold(name, [[isa.float_bits(operand)] for operand in operands]) == [expected]


def test_codes_are_distinct():
    assert len({row.code for row in OPCODES.values()}) == len(OPCODES)


def test_the_manual_is_current():
    stored = make_isa_manual.PAGE.read_text("utf-8")
    assert stored == make_isa_manual.page(), "run: python -m tools.make_isa_manual"
