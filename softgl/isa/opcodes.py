"""The opcode table. The assembler, verifier, folder, interpreter, JIT and manual all read it.

Operand and result types are letters: `f` float, `i` signed and `u` unsigned integer, `b` boolean
(any bit set is true; a result is 0 or all bits) and `x` bits that are only moved. Formulas are
written against softgl.lanes, so one formula both computes on numpy and emits machine code.
Codes are stored in binaries: never change or reuse one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from softgl import lanes
from softgl.lanes import F32, I32, U32, Value, fma, select
from softgl.units import transcendentals

Vector = Sequence[Value]
Formula = TypeVar("Formula", bound=Callable[..., Any])


class Kind(Enum):
    """How an opcode's operands reach its formula."""

    EACH = auto()  # once per component written, on that component of each source
    VECTOR = auto()  # once, on `width` components of each source; a lone result fills all four
    DERIVATIVE = auto()  # as EACH, across the 2 x 2 quad
    TEXTURE = auto()
    LOAD = auto()
    KILL = auto()
    CONTROL = auto()
    EMISSION = auto()  # of a geometry program's vertices
    READ = auto()  # of a kernel's memory
    WRITE = auto()
    ATOMIC = auto()  # the formula makes the new word from the old one, which is the result
    WARP = auto()
    EFFECT = auto()


class Opcode(NamedTuple):
    """One row of the table."""

    name: str
    code: int
    operands: str  # a type letter for each source
    result: str  # a type letter, or "" for no destination
    kind: Kind
    doc: str
    formula: Callable[..., Any] | None = None  # for EACH and VECTOR
    width: int = 1  # components of each source read by VECTOR, KILL and CONTROL; or stored
    capability: int = 1
    commutes: bool = False  # the first two sources can be swapped, bit for bit
    fragment_only: bool = False
    size: int = 4  # the bytes in memory of each component


OPCODES: dict[str, Opcode] = {}


def declare(name: str, code: int, types: str, kind: Kind, doc: str, **traits: Any) -> None:
    """Add a row. Codes from 0x40 need capability 2.0, and those from 0xC0 need 3.0."""
    operands, _, result = types.partition(">")
    capability = 1 + (code >= 0x40) + (code >= 0xC0)
    OPCODES[name] = Opcode(name, code, operands, result, kind, doc, capability=capability, **traits)


def opcode(name: str, code: int, types: str, **traits: Any) -> Callable[[Formula], Formula]:
    """Add a row whose meaning is the decorated formula, and whose description is its docstring."""

    def add(formula: Formula) -> Formula:
        kind = traits.pop("kind", Kind.VECTOR if "width" in traits else Kind.EACH)
        declare(name, code, types, kind, formula.__doc__ or "", formula=formula, **traits)
        return formula

    return add


# Capability 1.0: floats.


@opcode("MOV", 0x01, "x>x")
def mov(a: Value) -> Value:
    """Copy. Any bits pass unchanged; with a modifier the operand counts as a float."""
    return a


@opcode("ADD", 0x02, "ff>f", commutes=True)
def add(a: Value, b: Value) -> Value:
    """Add."""
    return a + b


@opcode("SUB", 0x03, "ff>f")
def sub(a: Value, b: Value) -> Value:
    """Subtract."""
    return a - b


@opcode("MUL", 0x04, "ff>f", commutes=True)
def mul(a: Value, b: Value) -> Value:
    """Multiply."""
    return a * b


@opcode("MAD", 0x05, "fff>f", commutes=True)
def mad(a: Value, b: Value, c: Value) -> Value:
    """Multiply and add, fused: the result is rounded once."""
    return fma(a, b, c)


@opcode("DIV", 0x06, "ff>f")
def div(a: Value, b: Value) -> Value:
    """Divide, correctly rounded."""
    return a / b


@opcode("RCP", 0x07, "f>f")
def rcp(a: Value) -> Value:
    """Reciprocal, correctly rounded."""
    return 1.0 / a


@opcode("SQRT", 0x08, "f>f")
def sqrt(a: Value) -> Value:
    """Square root, correctly rounded; NaN for a negative number."""
    return lanes.sqrt(a)


@opcode("RSQ", 0x09, "f>f")
def rsq(a: Value) -> Value:
    """Reciprocal square root; NaN for a negative number."""
    return 1.0 / lanes.sqrt(a)


@opcode("MIN", 0x0A, "ff>f")
def minimum(a: Value, b: Value) -> Value:
    """The lesser; `b` if they are equal. A NaN loses to a number."""
    return select(b != b, a, lanes.minimum(a, b))


@opcode("MAX", 0x0B, "ff>f")
def maximum(a: Value, b: Value) -> Value:
    """The greater; `b` if they are equal. A NaN loses to a number."""
    return select(b != b, a, lanes.maximum(a, b))


@opcode("FLR", 0x0C, "f>f")
def floor(a: Value) -> Value:
    """Round down."""
    return lanes.floor(a)


@opcode("CEIL", 0x0D, "f>f")
def ceil(a: Value) -> Value:
    """Round up."""
    return lanes.ceil(a)


@opcode("TRUNC", 0x0E, "f>f")
def trunc(a: Value) -> Value:
    """Round towards zero."""
    return lanes.trunc(a)


@opcode("ROUND", 0x0F, "f>f")
def round_even(a: Value) -> Value:
    """Round to the nearest whole number, halves to even."""
    return lanes.rint(a)


@opcode("FRC", 0x10, "f>f")
def fraction(a: Value) -> Value:
    """The fractional part. A tiny negative number gives 1."""
    return a - lanes.floor(a)


@opcode("LRP", 0x11, "fff>f")
def lrp(t: Value, a: Value, b: Value) -> Value:
    """Blend: exactly `a` where `t` is 1, and exactly `b` where `t` is 0."""
    return fma(t, a, fma(-t, b, b))


@opcode("CMP", 0x12, "fff>f")
def cmp(a: Value, b: Value, c: Value) -> Value:
    """`b` where `a` is negative, otherwise `c`."""
    return select(a < 0.0, b, c)


@opcode("SLT", 0x13, "ff>f")
def set_less(a: Value, b: Value) -> Value:
    """1.0 if less, otherwise 0.0."""
    return select(a < b, a.like(1.0), 0.0)


@opcode("SGE", 0x14, "ff>f")
def set_at_least(a: Value, b: Value) -> Value:
    """1.0 if greater or equal, otherwise 0.0."""
    return select(a >= b, a.like(1.0), 0.0)


@opcode("SEQ", 0x15, "ff>f", commutes=True)
def set_equal(a: Value, b: Value) -> Value:
    """1.0 if equal, otherwise 0.0."""
    return select(a == b, a.like(1.0), 0.0)


@opcode("SNE", 0x16, "ff>f", commutes=True)
def set_unequal(a: Value, b: Value) -> Value:
    """1.0 if unequal or either is NaN, otherwise 0.0."""
    return select(a != b, a.like(1.0), 0.0)


@opcode("EX2", 0x17, "f>f")
def exp2(a: Value) -> Value:
    """Two to the power `a`."""
    return transcendentals.exp2(a)


@opcode("LG2", 0x18, "f>f")
def log2(a: Value) -> Value:
    """Logarithm to base two: minus infinity for zero, NaN for a negative number."""
    return transcendentals.log2(a)


@opcode("POW", 0x19, "ff>f")
def power(a: Value, b: Value) -> Value:
    """`a` to the power `b`. A base that is negative or NaN counts as 0, and `b` = 0 gives 1."""
    return transcendentals.power(a, b)


@opcode("SIN", 0x1A, "f>f")
def sin(a: Value) -> Value:
    """Sine of an angle in radians."""
    return transcendentals.sin(a)


@opcode("COS", 0x1B, "f>f")
def cos(a: Value) -> Value:
    """Cosine of an angle in radians."""
    return transcendentals.cos(a)


@opcode("DP2", 0x20, "ff>f", width=2, commutes=True)
def dp2(a: Vector, b: Vector) -> Value:
    """Dot product of x and y."""
    return fma(a[1], b[1], a[0] * b[0])


@opcode("DP3", 0x21, "ff>f", width=3, commutes=True)
def dp3(a: Vector, b: Vector) -> Value:
    """Dot product of x, y and z."""
    return fma(a[2], b[2], dp2(a, b))


@opcode("DP4", 0x22, "ff>f", width=4, commutes=True)
def dp4(a: Vector, b: Vector) -> Value:
    """Dot product of all four components."""
    return fma(a[3], b[3], dp3(a, b))


@opcode("XPD", 0x23, "ff>f", width=3)
def cross(a: Vector, b: Vector) -> Vector:
    """Cross product, with 0 in w. It is not fused, so a vector crossed with itself is zero."""
    x, y, z = (a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1)))
    return x, y, z, x.like(0.0)


_QUAD = "Each {} of a 2 x 2 quad has its own difference."
declare("DDX", 0x28, "f>f", Kind.DERIVATIVE,
        f"The right pixel's value minus the left one's. {_QUAD.format('row')}",
        fragment_only=True)  # fmt: skip
declare("DDY", 0x29, "f>f", Kind.DERIVATIVE,
        f"The upper pixel's value minus the lower one's. {_QUAD.format('column')}",
        fragment_only=True)  # fmt: skip
declare("KIL", 0x2A, "f", Kind.KILL,
        "Discard the fragment if any component is negative.",
        width=4, fragment_only=True)  # fmt: skip
declare("KILL", 0x2B, "", Kind.KILL, "Discard the fragment.", fragment_only=True)
declare("TEX", 0x30, "f>x", Kind.TEXTURE,
        "Sample at the level of detail that the quad's coordinates imply; "
        "in a vertex program, at level 0.")  # fmt: skip
declare("TXB", 0x31, "ff>x", Kind.TEXTURE,
        "As TEX, with the second source's x added to the level of detail.")  # fmt: skip
declare("TXL", 0x32, "ff>x", Kind.TEXTURE,
        "Sample at the level of detail in the second source's x.")  # fmt: skip
declare("TXD", 0x33, "fff>x", Kind.TEXTURE,
        "Sample with the coordinates' derivatives in x and y given by the second and third "
        "sources.")  # fmt: skip


# Capability 2.0: integers, booleans and control flow.


@opcode("IADD", 0x40, "ii>i", commutes=True)
def iadd(a: Value, b: Value) -> Value:
    """Add, modulo 2**32."""
    return a + b


@opcode("ISUB", 0x41, "ii>i")
def isub(a: Value, b: Value) -> Value:
    """Subtract, modulo 2**32."""
    return a - b


@opcode("IMUL", 0x42, "ii>i", commutes=True)
def imul(a: Value, b: Value) -> Value:
    """Multiply, modulo 2**32."""
    return a * b


@opcode("UDIV", 0x43, "uu>u")
def udiv(a: Value, b: Value) -> Value:
    """Unsigned quotient; all bits set for a zero divisor."""
    return lanes.quotient(a, b)


@opcode("UMOD", 0x44, "uu>u")
def umod(a: Value, b: Value) -> Value:
    """Unsigned remainder; `a` for a zero divisor."""
    return lanes.remainder(a, b)


@opcode("IDIV", 0x45, "ii>i")
def idiv(a: Value, b: Value) -> Value:
    """Signed quotient, rounded towards zero and modulo 2**32; -1 for a zero divisor."""
    return lanes.quotient(a, b)


@opcode("IMOD", 0x46, "ii>i")
def imod(a: Value, b: Value) -> Value:
    """Signed remainder, with the sign of `a`; `a` for a zero divisor."""
    return lanes.remainder(a, b)


@opcode("IMIN", 0x47, "ii>i", commutes=True)
def imin(a: Value, b: Value) -> Value:
    """The lesser, signed."""
    return lanes.minimum(a, b)


@opcode("IMAX", 0x48, "ii>i", commutes=True)
def imax(a: Value, b: Value) -> Value:
    """The greater, signed."""
    return lanes.maximum(a, b)


@opcode("UMIN", 0x49, "uu>u", commutes=True)
def umin(a: Value, b: Value) -> Value:
    """The lesser, unsigned."""
    return lanes.minimum(a, b)


@opcode("UMAX", 0x4A, "uu>u", commutes=True)
def umax(a: Value, b: Value) -> Value:
    """The greater, unsigned."""
    return lanes.maximum(a, b)


@opcode("AND", 0x50, "uu>u", commutes=True)
def bit_and(a: Value, b: Value) -> Value:
    """Bitwise and."""
    return a & b


@opcode("OR", 0x51, "uu>u", commutes=True)
def bit_or(a: Value, b: Value) -> Value:
    """Bitwise or."""
    return a | b


@opcode("XOR", 0x52, "uu>u", commutes=True)
def bit_xor(a: Value, b: Value) -> Value:
    """Bitwise exclusive or."""
    return a ^ b


@opcode("NOT", 0x53, "u>u")
def bit_not(a: Value) -> Value:
    """Invert every bit."""
    return ~a


@opcode("SHL", 0x54, "uu>u")
def shift_left(a: Value, b: Value) -> Value:
    """Shift left by the low five bits of `b`."""
    return a << b


@opcode("ISHR", 0x55, "ii>i")
def shift_right_signed(a: Value, b: Value) -> Value:
    """Shift right by the low five bits of `b`, copying the sign."""
    return a >> b


@opcode("USHR", 0x56, "uu>u")
def shift_right(a: Value, b: Value) -> Value:
    """Shift right by the low five bits of `b`, bringing in zeros."""
    return a >> b


@opcode("FLT", 0x60, "ff>b")
def float_less(a: Value, b: Value) -> Value:
    """Less, as floats; false if either is NaN."""
    return a < b


@opcode("FGE", 0x61, "ff>b")
def float_at_least(a: Value, b: Value) -> Value:
    """Greater or equal, as floats; false if either is NaN."""
    return a >= b


@opcode("FEQ", 0x62, "ff>b", commutes=True)
def float_equal(a: Value, b: Value) -> Value:
    """Equal, as floats; false if either is NaN."""
    return a == b


@opcode("FNE", 0x63, "ff>b", commutes=True)
def float_unequal(a: Value, b: Value) -> Value:
    """Unequal, as floats; true if either is NaN."""
    return a != b


@opcode("ILT", 0x64, "ii>b")
def signed_less(a: Value, b: Value) -> Value:
    """Less, signed."""
    return a < b


@opcode("IGE", 0x65, "ii>b")
def signed_at_least(a: Value, b: Value) -> Value:
    """Greater or equal, signed."""
    return a >= b


@opcode("ULT", 0x66, "uu>b")
def unsigned_less(a: Value, b: Value) -> Value:
    """Less, unsigned."""
    return a < b


@opcode("UGE", 0x67, "uu>b")
def unsigned_at_least(a: Value, b: Value) -> Value:
    """Greater or equal, unsigned."""
    return a >= b


@opcode("IEQ", 0x68, "ii>b", commutes=True)
def bits_equal(a: Value, b: Value) -> Value:
    """The same bits."""
    return a == b


@opcode("INE", 0x69, "ii>b", commutes=True)
def bits_unequal(a: Value, b: Value) -> Value:
    """Different bits."""
    return a != b


@opcode("SEL", 0x6A, "bxx>x")
def choose(a: Value, b: Value, c: Value) -> Value:
    """`b` where `a` is true, otherwise `c`. With a modifier, `b` and `c` count as floats."""
    return select(a, b, c)


@opcode("F2I", 0x70, "f>i")
def float_to_signed(a: Value) -> Value:
    """To a signed integer, towards zero, within -2**31 to 2**31 - 128. NaN gives the lowest."""
    return a.astype(I32)


@opcode("F2U", 0x71, "f>u")
def float_to_unsigned(a: Value) -> Value:
    """To an unsigned integer, towards zero, within 0 to 2**32 - 256. NaN gives 0."""
    return a.astype(U32)


@opcode("I2F", 0x72, "i>f")
def signed_to_float(a: Value) -> Value:
    """The float nearest to a signed integer."""
    return a.astype(F32)


@opcode("U2F", 0x73, "u>f")
def unsigned_to_float(a: Value) -> Value:
    """The float nearest to an unsigned integer."""
    return a.astype(F32)


declare("TXF", 0x78, "ii>x", Kind.TEXTURE,
        "Fetch one texel at whole coordinates, from the level or sample in the second source's x. "
        "Out of range gives zero.")  # fmt: skip
declare("TXQ", 0x79, "i>i", Kind.TEXTURE,
        "The size of the level in the source's x, as GLSL's textureSize gives it.")  # fmt: skip
declare("LDU", 0x7A, "u>x", Kind.LOAD,
        "Load from a uniform block: component n is the word at the byte offset in the source's x, "
        "plus 4n. The offset's low two bits are ignored. Out of range gives zero.")  # fmt: skip
declare("IF", 0x80, "b", Kind.CONTROL,
        "Run up to the matching ELSE or ENDIF if the source's x is true.")  # fmt: skip
declare("ELSE", 0x81, "", Kind.CONTROL, "Run up to the matching ENDIF if the IF's test failed.")
declare("ENDIF", 0x82, "", Kind.CONTROL, "End an IF.")
declare("LOOP", 0x83, "", Kind.CONTROL, "Repeat up to the matching ENDLOOP until a BRK.")
declare("ENDLOOP", 0x84, "", Kind.CONTROL, "Go back to the matching LOOP.")
declare("BRK", 0x85, "", Kind.CONTROL, "Leave the innermost loop.")
declare("CONT", 0x86, "", Kind.CONTROL, "Go back to the start of the innermost loop.")
declare("EMIT", 0x90, "", Kind.EMISSION,
        "In a geometry program, add the outputs as they now are to the strip as a vertex, unless "
        "the most vertices have been emitted.")  # fmt: skip
declare("CUT", 0x91, "", Kind.EMISSION, "In a geometry program, start a new strip.")


# Capability 3.0: memory, barriers and warps. An address is a buffer's number and a byte offset.

_AT = "at offset `b` of buffer `a`"
declare("LD", 0xC0, "uu>x", Kind.READ, f"Component n is word n of those {_AT}.")
declare("LDB", 0xC1, "uu>u", Kind.READ, f"The byte {_AT}.", size=1)
declare("LDH", 0xC2, "uu>u", Kind.READ, f"The 16 bits {_AT}.", size=2)
declare("ST", 0xC4, "uux", Kind.WRITE, f"Store `c` {_AT}.")
for _width in (2, 3, 4):
    declare(f"ST{_width}", 0xC3 + _width, "uux", Kind.WRITE,
            f"Store {_width} components of `c` {_AT}.", width=_width)  # fmt: skip
declare("STB", 0xC8, "uuu", Kind.WRITE, f"Store the low byte of `c` {_AT}.", size=1)
declare("STH", 0xC9, "uuu", Kind.WRITE, f"Store the low 16 bits of `c` {_AT}.", size=2)

for _code, _name in enumerate(("IADD", "IMIN", "IMAX", "UMIN", "UMAX", "AND", "OR", "XOR", "ADD")):
    _row = OPCODES[_name]
    declare(f"AT{_name}", 0xD0 + _code, f"uu{_row.result}>{_row.result}", Kind.ATOMIC,
            f"Atomic {_name}.", formula=_row.formula)  # fmt: skip


@opcode("ATXCHG", 0xD9, "uux>x", kind=Kind.ATOMIC)
def exchange(old: Value, new: Value) -> Value:
    """Atomic exchange."""
    return new


@opcode("ATINC", 0xDA, "uuu>u", kind=Kind.ATOMIC)
def count_up(old: Value, last: Value) -> Value:
    """Atomic increment, from `last` round to 0."""
    return select(old >= last, 0, old + 1)


@opcode("ATDEC", 0xDB, "uuu>u", kind=Kind.ATOMIC)
def count_down(old: Value, last: Value) -> Value:
    """Atomic decrement, from 0 round to `last`."""
    return select((old == 0) | (old > last), last, old - 1)


@opcode("ATCAS", 0xDC, "uuuu>u", kind=Kind.ATOMIC)
def compare_and_swap(old: Value, expected: Value, new: Value) -> Value:
    """Atomic compare and swap."""
    return select(old == expected, new, old)


declare("BAR", 0xE0, "", Kind.EFFECT,
        "Wait for the whole block. It is a fault if only some of its threads arrive.")  # fmt: skip
declare("WBAR", 0xE1, "", Kind.EFFECT,
        "Mark a warp's earlier accesses as ordered, for the race check.")  # fmt: skip
declare("SHFL", 0xE2, "xu>x", Kind.WARP,
        "`a` in lane `b` of this warp, modulo 32; zero if that lane is not running.")  # fmt: skip
declare("BALLOT", 0xE3, "b>u", Kind.WARP, "A bit for each running lane where `a` is true.")
declare("CHK", 0xE4, "iiu", Kind.EFFECT,
        "Fault unless the index `a` is one of the `c` numbers from `b` up.")  # fmt: skip
declare("TRAP", 0xE5, "", Kind.EFFECT, "Fault.")
