"""The integer expressions of #if, #elif and #line, in 64 bits."""

from __future__ import annotations

import operator
from collections.abc import Callable

from softgl.lang.bounds import MAX_NESTING
from softgl.lang.diagnostics import Refusal
from softgl.lang.lexer import Token
from softgl.lang.literals import integer_value, wrap
from softgl.lang.syntax import PRECEDENCE
from softgl.lang.versions import Language


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {
    "+": operator.pos, "-": operator.neg, "~": operator.invert, "!": operator.not_,
}  # fmt: skip
_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda a, b: bool(a or b), "&&": lambda a, b: bool(a and b),
    "|": operator.or_, "^": operator.xor, "&": operator.and_,
    "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
    "<<": lambda a, b: a << (b & 63), ">>": lambda a, b: a >> (b & 63),
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": _divide, "%": lambda a, b: a - b * _divide(a, b),
}  # fmt: skip


def evaluate(directive: Token, tokens: list[Token], language: Language, most: int) -> list[int]:
    """The values of the one to `most` expressions in `tokens`, whose macros are expanded."""
    reader = _Reader([*tokens, (tokens[-1] if tokens else directive).after()], language)
    values = [reader.binary(0, True, 0)]
    while len(values) < most and reader.pending[-1].kind != "end":
        values.append(reader.binary(0, True, 0))
    if reader.pending[-1].kind != "end":
        raise Refusal(reader.pending[-1], f"#{directive.text} cannot use {reader.pending[-1]} here")
    return values


class _Reader:
    """Reads and computes at once. What && and || skip is read, but is not `live`."""

    def __init__(self, tokens: list[Token], language: Language) -> None:
        self.pending = tokens[::-1]
        self.language = language

    def binary(self, above: int, live: bool, depth: int) -> int:
        left = self._unary(live, depth)
        while (kind := self.pending[-1].kind) in _BINARY and PRECEDENCE[kind] > above:
            token = self.pending.pop()
            skipped = (kind == "&&" and not left) or (kind == "||" and left != 0)
            right = self.binary(PRECEDENCE[kind], live and not skipped, depth + 1)
            if right or kind not in ("/", "%"):
                left = wrap(_BINARY[kind](left, right), 64)
            elif live:
                raise Refusal(token, "division by zero")
        return left

    def _unary(self, live: bool, depth: int) -> int:
        token = self.pending.pop()
        if depth > MAX_NESTING:
            raise Refusal(token, f"the expression nests more than {MAX_NESTING:,} deep")
        if token.kind in _UNARY:
            return wrap(_UNARY[token.kind](self._unary(live, depth + 1)), 64)
        if token.kind == "(":
            inner = self.binary(0, live, depth + 1)
            if self.pending[-1].kind != ")":
                raise Refusal(self.pending[-1], f"expected ')', not {self.pending[-1]}")
            self.pending.pop()
            return inner
        if token.kind == "name":
            if live and not self.language.allows("an undefined name in #if"):
                raise Refusal(token, f"{token} is not defined; test it with defined({token.text})")
            return 0
        value = integer_value(token)
        if value is None:
            raise Refusal(token, f"expected an integer, not {token}")
        return wrap(value, 64)
