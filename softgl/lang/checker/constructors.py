"""Constructors of scalars, vectors, matrices, structs and arrays."""

from __future__ import annotations

from softgl.lang import tree
from softgl.lang.checker.context import AlreadyReported, Context
from softgl.lang.checker.conversions import a, coerce, folded
from softgl.lang.diagnostics import Refusal, count
from softgl.lang.lexer import Token
from softgl.lang.tree import Expression
from softgl.lang.types import Type


def construct(
    context: Context, token: Token, type: Type, arguments: list[Expression]
) -> Expression:
    if type.contains("error"):
        raise AlreadyReported
    if type.contains("void", "sampler"):
        raise Refusal(token, f"{a(type)} cannot be constructed")
    if not arguments:
        raise Refusal(token, f"the constructor of {a(type)} needs arguments")
    if type.rows:
        _check_components(context, token, type, arguments)
    else:
        parts = type.parts()
        if len(parts) != len(arguments):
            wanted = count(len(parts), "argument")
            raise Refusal(token, f"{a(type)} is made from {wanted}, not {len(arguments)}")
        arguments = [
            coerce(context, argument, part, f"argument {number} of {type}(...)")
            for number, (argument, part) in enumerate(zip(arguments, parts, strict=True), 1)
        ]
    return folded(context, tree.Construct(token, type, arguments, not context.dialect), arguments)


def _check_components(
    context: Context, token: Token, type: Type, arguments: list[Expression]
) -> None:
    given = 0
    for argument in arguments:
        if not argument.type.rows:
            raise Refusal(argument.token, f"{a(type)} cannot be made from {a(argument.type)}")
        if type.is_matrix and argument.type.is_matrix:
            context.require("a matrix made from a matrix", token)
            if len(arguments) > 1:
                raise Refusal(argument.token, "a matrix made from a matrix takes no other argument")
            return
        if given >= type.size:
            has = count(type.size, "component")
            raise Refusal(argument.token, f"this argument is one too many: {a(type)} has {has}")
        given += argument.type.size
    if 1 < given < type.size:
        raise Refusal(token, f"{a(type)} needs {type.size} components, but these are {given}")
