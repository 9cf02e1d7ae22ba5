"""The functions that compare vectors, component by component."""

from __future__ import annotations

from softgl.lang.library.operators import across
from softgl.lang.library.table import INTEGERS, builtin
from softgl.lang.library.terms import Term
from softgl.lang.types import BOOL


def _declare_comparison(name: str, operator: str, *families: str) -> None:
    @builtin(*(f"bvec {name}({family}, {family})" for family in ("vec", "ivec", *families)))
    @builtin(f"bvec {name}(uvec, uvec)", since=INTEGERS)
    def compare(x: Term, y: Term) -> Term:
        return x.apply(operator, y)


_declare_comparison("lessThan", "<")
_declare_comparison("lessThanEqual", "<=")
_declare_comparison("greaterThan", ">")
_declare_comparison("greaterThanEqual", ">=")
_declare_comparison("equal", "==", "bvec")
_declare_comparison("notEqual", "!=", "bvec")


@builtin("bool any(bvec)")
def any_true(x: Term) -> Term:
    return Term(x.builder, BOOL, across(x.builder, "OR", x.value))


@builtin("bool all(bvec)")
def all_true(x: Term) -> Term:
    return Term(x.builder, BOOL, across(x.builder, "AND", x.value))


@builtin("bvec not(bvec)")
def complement(x: Term) -> Term:
    return x.op("NOT")
