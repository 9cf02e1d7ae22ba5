"""Strings and printf, which appends a record to the kernel's PRINT buffer."""

from __future__ import annotations

import re

from softgl.ir.builder import Builder, Value
from softgl.isa.printing import BYTES, CONVERSION, ROOM
from softgl.lang import tree
from softgl.lang.checker.context import Context
from softgl.lang.checker.conversions import coerce
from softgl.lang.cuda import pointers
from softgl.lang.cuda.types import STRING, Pointer
from softgl.lang.diagnostics import Refusal, count
from softgl.lang.lexer import Token
from softgl.lang.shader import Variable
from softgl.lang.tree import Constant, Expression
from softgl.lang.types import FLOAT, INT, UINT

_MOST_ARGUMENTS = 32
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def unescaped(token: Token) -> str:
    """What a string or a character literal stands for."""

    def meaning(match: re.Match[str]) -> str:
        octal, hexadecimal, other = match.groups()
        if other:
            return _ESCAPES.get(other, other)
        return chr(int(octal, 8) if octal else int(hexadecimal, 16))

    return re.sub(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", meaning, token.text[1:-1])


def _strings(context: Context) -> list[Variable]:
    return [variable for variable in context.globals.values() if variable.storage == "string"]


def string(context: Context, token: Token) -> Expression:
    variable = context.globals.setdefault(token.text, Variable(unescaped(token), STRING, "string"))
    return Constant(token, STRING, (_strings(context).index(variable),))


def printf(context: Context, token: Token, arguments: list[Expression]) -> Expression:
    if not (arguments and isinstance(arguments[0], Constant) and arguments[0].type is STRING):
        raise Refusal(token, "printf's first argument must be a string literal")
    text = _strings(context)[arguments[0].bits[0]].name
    letters = ""
    for match in CONVERSION.finditer(text):
        if not match["letter"]:
            raise Refusal(arguments[0].token, f"printf has no '{text[match.start() :][:3]}'")
        letters += "d" * match["flags"].count("*") + match["letter"].strip("%")
    if not len(letters) <= len(arguments) - 1 <= _MOST_ARGUMENTS:
        wanted = f"{count(len(letters), 'value')} (at most {_MOST_ARGUMENTS})"
        raise Refusal(token, f"this format takes {wanted}, not {len(arguments) - 1}")
    values = [_converted(context, *pair) for pair in zip(arguments[1:], letters, strict=False)]
    log = context.globals.setdefault("%print", Variable("printed", UINT.array(BYTES // 4), "print"))
    start = pointers.decayed(tree.Reference(token, log.type, log))
    return pointers.operation(token, INT, _append, start, arguments[0], *values)


def _converted(context: Context, node: Expression, letter: str) -> Expression:
    node = pointers.decayed(node)
    if letter == "p" and isinstance(node.type, Pointer):
        return pointers.operation(node.token, UINT, lambda _, pointer: pointer[1:], node)
    wanted = STRING if letter == "s" else FLOAT if letter in "eEfFgG" else INT
    return coerce(context, node, wanted, f"the value for %{letter}")


def _append(builder: Builder, log: Value, *words: Value) -> Value:
    start = builder.perform("ATIADD", log[:1], (0,), (4 * len(words),))
    with builder.when(builder.op("ULT", start, (ROOM,))):
        for number, word in enumerate(words, 1):
            builder.perform("ST", log[:1], builder.op("IADD", start, (4 * number,)), word)
    return (len(words) - 1,)
