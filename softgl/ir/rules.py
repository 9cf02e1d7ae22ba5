"""Rewrites of one scalar operation, as data. The first rule that matches is taken.

A pattern is (opcode, source, ...); a source is a pattern, a `Name`, a float or an integer. Sources
that commute are tried both ways round.

A rule may look at the operation's own operands only, never at who else uses them: the same
expression then gives the same bits in every shader, which `invariant` and multi-pass depth need.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from softgl.ir.constants import as_float, fold_scalar
from softgl.ir.graph import Node, Operand, is_boolean, is_varying
from softgl.isa.interface import TRUE

Pattern = Any


class Name(NamedTuple):
    """Stands for any operand that passes `test`; for the same one, if it appears twice."""

    name: str
    test: Callable[[Operand], bool] | None = None


class Rule(NamedTuple):
    """`replacement` is a pattern, or a function from the named operands to one.

    None keeps the operation as it is. In a replacement, QUOTIENT is a DIV that no rule touches.
    """

    match: Pattern
    replacement: Pattern


def _is_constant(x: Operand) -> bool:
    return isinstance(x, int)


def _is_uniform(x: Operand) -> bool:
    return isinstance(x, Node) and x.uniform


def _is_power_of_two(x: Operand) -> bool:
    return isinstance(x, int) and x.bit_count() == 1


def _is_moderate(x: Operand) -> bool:
    """A constant that can be multiplied by another such, or inverted, and stay in range."""
    return isinstance(x, int) and 2.0**-60 < abs(as_float(x)) < 2.0**60


def _inverts_well(x: Operand) -> bool:
    """Whether multiplying by a constant's reciprocal may stand in for dividing by it.

    People count on 82.0 / 41.0 being 2.0. Whole quotients survive if the reciprocal is within
    2**-25 of the truth; and a divisor of many digits, such as pi or 0.1, has hardly any.
    """
    if not isinstance(x, int) or not _is_moderate(x):
        return False
    error = abs(as_float(x) * as_float(fold_scalar("RCP", x)) - 1)
    return error <= 2.0**-25 or x & 0x7F != 0


def _is_small_exponent(x: Operand) -> bool:
    return isinstance(x, int) and as_float(x).is_integer() and abs(as_float(x)) <= 256


def _is_positive(x: Operand) -> bool:
    return isinstance(x, int) and _is_moderate(x) and as_float(x) > 0


a, b, c = map(Name, "abc")
constant, other = Name("constant", _is_moderate), Name("other", _is_moderate)
known = Name("known", _is_constant)
divisor = Name("divisor", _inverts_well)
exponent = Name("exponent", _is_small_exponent)
positive = Name("positive", _is_positive)
power_of_two = Name("power_of_two", _is_power_of_two)
uniform, varying = Name("uniform", _is_uniform), Name("varying", is_varying)
p, q = Name("p", is_boolean), Name("q", is_boolean)


def _by_squaring(a: Operand, exponent: int) -> Pattern:
    n = as_float(exponent)
    if n < 0:
        return ("RCP", ("POW", a, -n))
    if n < 2:
        return a if n else 1.0
    if n % 2:
        return ("MUL", ("POW", a, n - 1), a)
    return ("MUL", ("POW", a, n / 2), ("POW", a, n / 2))


# These keep every bit of the result, except that a denormal may pass where it would be flushed.
EXACT = [
    Rule(("MOV", a), a),
    Rule(("SUB", a, b), ("ADD", a, ("NEG", b))),
    Rule(("ADD", a, ("NEG", ("FLR", a))), ("FRC", a)),
    Rule(("NEG", ("NEG", a)), a),
    Rule(("ABS", ("NEG", a)), ("ABS", a)),
    Rule(("ABS", ("ABS", a)), ("ABS", a)),
    Rule(("SAT", ("SAT", a)), ("SAT", a)),
    Rule(("MIN", ("MAX", a, 0.0), 1.0), ("SAT", a)),
    Rule(("MUL", a, 1.0), a),
    Rule(("MUL", a, -1.0), ("NEG", a)),
    Rule(("MUL", ("NEG", a), ("NEG", b)), ("MUL", a, b)),
    Rule(("MAD", a, 1.0, b), ("ADD", a, b)),
    Rule(("MAD", a, -1.0, b), ("SUB", b, a)),
    Rule(("DIV", 1.0, a), ("RCP", a)),
    Rule(("RCP", ("SQRT", a)), ("RSQ", a)),
    Rule(("CMP", a, b, b), b),
    Rule(("CMP", known, a, b), ("SEL", ("FLT", known, 0.0), a, b)),
    Rule(("IADD", a, 0), a),
    Rule(("IADD", ("IADD", a, Name("first", _is_constant)), known),
         ("IADD", a, ("IADD", Name("first"), known))),
    Rule(("ISUB", a, 0), a),
    Rule(("ISUB", a, a), 0),
    Rule(("IMUL", a, 0), 0),
    Rule(("IMUL", a, 1), a),
    Rule(("IDIV", a, 1), a),
    Rule(("UDIV", a, power_of_two),
         lambda a, power_of_two: ("USHR", a, power_of_two.bit_length() - 1)),
    Rule(("UMOD", a, power_of_two), ("AND", a, ("ISUB", power_of_two, 1))),
    *(Rule((shift, a, 0), a) for shift in ("SHL", "ISHR", "USHR")),
    Rule(("AND", a, 0), 0),
    Rule(("AND", a, TRUE), a),
    Rule(("AND", a, a), a),
    Rule(("OR", a, 0), a),
    Rule(("OR", a, TRUE), TRUE),
    Rule(("OR", a, a), a),
    Rule(("XOR", a, 0), a),
    Rule(("XOR", a, TRUE), ("NOT", a)),
    Rule(("XOR", a, a), 0),
    Rule(("NOT", ("NOT", a)), a),
    *(
        Rule(("NOT", (test, a, b)), (opposite, a, b))
        for pair in (("FEQ", "FNE"), ("IEQ", "INE"), ("ILT", "IGE"), ("ULT", "UGE"))
        for test, opposite in (pair, pair[::-1])
    ),
    Rule(("INE", p, 0), p),
    Rule(("IEQ", p, q), ("NOT", ("XOR", p, q))),
    Rule(("I2F", ("SEL", c, 1, 0)), ("SEL", c, 1.0, 0.0)),
    Rule(("SEL", 0, a, b), b),
    Rule(("SEL", known, a, b), a),
    Rule(("SEL", c, a, a), a),
    Rule(("SEL", ("NOT", c), a, b), ("SEL", c, b, a)),
    Rule(("SEL", c, p, 0), ("AND", c, p)),
    Rule(("SEL", c, p, c), ("AND", c, p)),
    Rule(("SEL", c, TRUE, p), ("OR", c, p)),
    Rule(("SEL", c, c, p), ("OR", c, p)),
    Rule(("SEL", c, 0, TRUE), ("NOT", c)),
    *(
        Rule(("SEL", (test, a, b), 1.0, 0.0), (as_float_test, a, b))
        for test, as_float_test in (("FLT", "SLT"), ("FGE", "SGE"), ("FEQ", "SEQ"), ("FNE", "SNE"))
    ),
]  # fmt: skip

_PRODUCT, _NEGATED = ("MUL", varying, b), ("NEG", ("MUL", varying, b))

# These change rounding, the sign of a zero, or what an infinity or NaN gives, as GLSL allows.
INEXACT = [
    *(
        rule
        for zero in (0.0, -0.0)
        for rule in (
            Rule(("ADD", a, zero), a),
            Rule(("MUL", a, zero), 0.0),
            Rule(("MAD", a, zero, b), b),
            Rule(("MAD", a, b, zero), ("MUL", a, b)),
        )
    ),
    Rule(("MUL", ("MUL", a, constant), other), ("MUL", a, ("MUL", constant, other))),
    Rule(("MAD", constant, other, a), ("ADD", a, ("MUL", constant, other))),
    # Fused, a product minus its equal would not be zero: a cross product of parallel vectors would
    # have a sign, and sqrt(x * x - y * y) could be NaN.
    Rule(("ADD", _PRODUCT, ("NEG", Name("subtrahend", is_varying))), None),
    # A product of uniforms is left for the JIT to compute once a draw.
    Rule(("ADD", c, _PRODUCT), ("MAD", varying, b, c)),
    Rule(("ADD", c, _NEGATED), ("MAD", ("NEG", varying), b, c)),
    Rule(("DIV", a, divisor), ("MUL", a, ("RCP", divisor))),
    Rule(("DIV", varying, uniform), ("MUL", varying, ("RCP", uniform))),
    # Rounding turns a last-bit error into a whole step, so there the division is put back.
    *(
        Rule((rounding, ("MUL", a, ("RCP", b))), (rounding, ("QUOTIENT", a, b)))
        for rounding in ("FLR", "CEIL", "TRUNC", "FRC", "F2I", "F2U")
    ),
    Rule(("POW", a, exponent), _by_squaring),
    Rule(("POW", a, 0.5), ("SQRT", a)),
    Rule(("POW", positive, a), ("EX2", ("MUL", a, ("LG2", positive)))),
    Rule(("LRP", 0.0, a, b), b),
    Rule(("LRP", 1.0, a, b), a),
    Rule(("LRP", c, a, a), a),
    Rule(("LRP", c, a, 0.0), ("MUL", c, a)),
    Rule(("LRP", known, a, b), ("MAD", a, known, ("MUL", b, ("SUB", 1.0, known)))),
]


# C allows a product and a sum to be fused, as nvcc does, and nothing else that is inexact.
KERNELS = [
    Rule(("ADD", c, _PRODUCT), ("MAD", varying, b, c)),
    Rule(("ADD", c, _NEGATED), ("MAD", ("NEG", varying), b, c)),
    Rule(("POW", a, exponent), _by_squaring),
]


def _as_float(truth: Pattern) -> Pattern:
    return ("SEL", truth, 1.0, 0.0)


# For capability 1.0, which has no booleans: a choice tests a float that is 1.0 or 0.0.
FLOATS_ONLY = [
    Rule(("SEL", c, p, q), ("OR", ("AND", c, p), ("AND", ("NOT", c), q))),
    Rule(_as_float(("AND", a, b)), ("MUL", _as_float(a), _as_float(b))),
    Rule(_as_float(("OR", a, b)), ("MAX", _as_float(a), _as_float(b))),
    Rule(_as_float(("XOR", a, b)), ("SNE", _as_float(a), _as_float(b))),
    Rule(_as_float(c), None),
    Rule(("SEL", c, a, b), ("CMP", ("NEG", _as_float(c)), a, b)),
    Rule(("I2F", ("F2I", a)), ("TRUNC", a)),
]
