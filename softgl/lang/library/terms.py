"""Typed values with GLSL's operators, so that a function's body reads as its formula."""

from __future__ import annotations

from collections.abc import Sequence

from softgl.ir.builder import Builder
from softgl.ir.code import Value
from softgl.ir.constants import encode
from softgl.lang.library.operators import componentwise, unary
from softgl.lang.types import Type, matrix, vector


class Term:
    """A scalar, vector or matrix. Arithmetic and comparisons work on each component."""

    __slots__ = ("builder", "type", "value")

    def __init__(self, builder: Builder, type: Type, value: Value) -> None:
        self.builder = builder
        self.type = type
        self.value = value

    def __len__(self) -> int:
        return self.type.length

    def __getitem__(self, index: int) -> Term:
        """A vector's component or a matrix's column."""
        type = self.type.element
        return Term(self.builder, type, self.value[index * type.size : (index + 1) * type.size])

    def parts(self) -> list[Term]:
        return [self[index] for index in range(len(self))]

    def like(self, other: Term | float) -> Term:
        """A number as a scalar of this term's base type; a term as it is."""
        if isinstance(other, Term):
            return other
        base = self.type.base
        return Term(self.builder, vector(base, 1), encode(base, [other]))

    def op(self, opcode: str, *others: Term | float, base: str | None = None) -> Term:
        """An opcode with this as its first source. The result has this base type, or `base`."""
        value = self.builder.op(opcode, self.value, *(self.like(other).value for other in others))
        return Term(self.builder, vector(base or self.type.base, len(value)), value)

    def apply(self, operator: str, other: Term | float) -> Term:
        """One of GLSL's binary operators, on each component."""
        right = self.like(other)
        type = self.type if self.type.size >= right.type.size else right.type
        if operator in ("<", ">", "<=", ">=", "==", "!="):
            type = type.with_base("bool")
        value = componentwise(
            self.builder, operator, self.type, self.value, right.type, right.value
        )
        return Term(self.builder, type, value)

    def __neg__(self) -> Term:
        return Term(self.builder, self.type, unary(self.builder, "-", self.type, self.value))

    def __abs__(self) -> Term:
        return self.op("ABS") if self.type.base == "float" else self.op("IMAX", -self)

    def __add__(self, other: Term | float) -> Term:
        return self.apply("+", other)

    def __sub__(self, other: Term | float) -> Term:
        return self.apply("-", other)

    def __rsub__(self, other: float) -> Term:
        return self.like(other) - self

    def __mul__(self, other: Term | float) -> Term:
        return self.apply("*", other)

    def __truediv__(self, other: Term | float) -> Term:
        return self.apply("/", other)

    def __lt__(self, other: Term | float) -> Term:
        return self.apply("<", other)

    def __gt__(self, other: Term | float) -> Term:
        return self.apply(">", other)


def select(condition: Term, then: Term, otherwise: Term | float) -> Term:
    return condition.op("SEL", then, then.like(otherwise), base=then.type.base)


def join(parts: Sequence[Term]) -> Term:
    """The vector of these scalars, or the matrix of these columns."""
    first = parts[0].type
    type = vector(first.base, len(parts)) if first.is_scalar else matrix(len(parts), first.rows)
    return Term(parts[0].builder, type, tuple(scalar for part in parts for scalar in part.value))


def polynomial(coefficients: Sequence[float], x: Term) -> Term:
    """By Horner's rule; the constant term comes first."""
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total
