"""The geometric and matrix functions."""

from __future__ import annotations

from functools import cache

from softgl.lang.library import operators
from softgl.lang.library.exponential import inversesqrt, sqrt
from softgl.lang.library.table import MATRICES, builtin
from softgl.lang.library.terms import Term, join, select
from softgl.lang.types import FLOAT
from softgl.lang.versions import Since


@builtin("float dot(floats, floats)")
def dot(x: Term, y: Term) -> Term:
    return Term(x.builder, FLOAT, operators.dot(x.builder, x.value, y.value))


@builtin("float length(floats)")
def length(x: Term) -> Term:
    return abs(x) if x.type.is_scalar else sqrt(dot(x, x))


@builtin("float distance(floats, floats)")
def distance(x: Term, y: Term) -> Term:
    return length(x - y)


@builtin("vec3 cross(vec3, vec3)")
def cross(x: Term, y: Term) -> Term:
    return x.op("XPD", y)


@builtin("floats normalize(floats)")
def normalize(x: Term) -> Term:
    return x / abs(x) if x.type.is_scalar else x * inversesqrt(dot(x, x))


@builtin("floats faceforward(floats, floats, floats)")
def faceforward(normal: Term, incident: Term, reference: Term) -> Term:
    return dot(reference, incident).op("CMP", normal, -normal)


@builtin("floats reflect(floats, floats)")
def reflect(incident: Term, normal: Term) -> Term:
    return normal * (dot(normal, incident) * -2) + incident


@builtin("floats refract(floats, floats, float)")
def refract(incident: Term, normal: Term, ratio: Term) -> Term:
    cosine = dot(normal, incident)
    k = 1 - ratio * ratio * (1 - cosine * cosine)
    return select(k < 0, k.like(0), incident * ratio - normal * (ratio * cosine + sqrt(k)))


@builtin("square matrixCompMult(square, square)")
@builtin("mat matrixCompMult(mat, mat)", since=MATRICES)
def component_product(x: Term, y: Term) -> Term:
    return x * y


@builtin("mat outerProduct(column, row)", since=MATRICES)
def outer_product(column: Term, row: Term) -> Term:
    return join([column * factor for factor in row.parts()])


@builtin("transposed transpose(mat)", since=MATRICES)
def transpose(m: Term) -> Term:
    return join([join([column[row] for column in m.parts()]) for row in range(m.type.rows)])


@builtin("float determinant(square)", since=MATRICES)  # as drivers have it; GLSL says 1.50
def determinant(m: Term) -> Term:
    return dot(m[0], _cofactors(m)[0])


@builtin("square inverse(square)", since=Since(140, 300))
def inverse(m: Term) -> Term:
    cofactors = _cofactors(m)
    return transpose(cofactors) / dot(m[0], cofactors[0])


def _cofactors(m: Term) -> Term:
    if len(m) == 3:
        return join([cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])])

    @cache
    def minor(columns: tuple[int, ...], rows: tuple[int, ...]) -> Term:
        """The determinant of these columns and rows, expanded along the first of the columns."""
        first = m[columns[0]]
        if len(rows) == 1:
            return first[rows[0]]
        total = first[rows[0]] * minor(columns[1:], rows[1:])
        for n in range(1, len(rows)):
            term = first[rows[n]] * minor(columns[1:], _without(rows, n))
            total = total - term if n % 2 else total + term
        return total

    def cofactor(column: int, row: int) -> Term:
        size = minor(_without(every, column), _without(every, row))
        return -size if (column + row) % 2 else size

    every = tuple(range(len(m)))
    return join([join([cofactor(column, row) for row in every]) for column in every])


def _without(indices: tuple[int, ...], position: int) -> tuple[int, ...]:
    return indices[:position] + indices[position + 1 :]
