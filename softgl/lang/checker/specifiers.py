"""From a type as it is written to a `Type`; this is where structs are defined."""

from __future__ import annotations

from softgl.lang import syntax, types
from softgl.lang.checker.context import AlreadyReported, Context
from softgl.lang.checker.expressions import array_of
from softgl.lang.checker.qualifiers import Qualifiers
from softgl.lang.checker.sizes import check_struct
from softgl.lang.diagnostics import Refusal, suggest
from softgl.lang.lexer import Token
from softgl.lang.types import Field, Type
from softgl.lang.versions import KEYWORD_SINCE


def resolve(context: Context, node: syntax.TypeSpecifier) -> Type:
    if node.members is not None:
        type = _define_struct(context, node.token, node.members)
    elif node.token.kind == "type":
        type = context.types[node.token.text]
    else:
        type = _named(context, node.token)
    return array_of(context, type, node.size)


def _named(context: Context, token: Token) -> Type:
    symbol = context.find(token.text)
    if symbol is types.ERROR:
        raise AlreadyReported
    if isinstance(symbol, Type):
        return symbol
    if symbol is None and token.text in KEYWORD_SINCE and not context.dialect:
        raise Refusal(token, context.language.refusal(str(token), KEYWORD_SINCE[token.text]))
    structs = [n for s in context.scopes for n, found in s.symbols.items() if type(found) is Type]
    raise Refusal(token, f"{token} is not a type{suggest(token.text, [*context.types, *structs])}")


def sized(token: Token, type: Type, role: str) -> Type:
    """The type of something that must have a value of a known size."""
    if type is types.VOID:
        raise Refusal(token, f"{role} cannot be void")
    if type.is_unsized:
        raise Refusal(token, f"{role} that is an array needs a size")
    return type


def check_new_member(context: Context, token: Token, fields: dict[str, Field]) -> None:
    context.check_name(token)
    if token.text in fields:
        raise Refusal(token, f"there is already a member {token}")


def _define_struct(context: Context, token: Token, members: list[syntax.Declaration]) -> Type:
    fields: dict[str, Field] = {}
    for member in members:
        with context.recovery:
            _add_fields(context, member, fields)
        for declarator in member.declarators:
            fields.setdefault(declarator.token.text, Field(declarator.token.text, types.ERROR))
    type = types.struct(token.text if token.kind == "name" else "{...}", list(fields.values()))
    if token.kind == "name":
        context.declare(token, types.ERROR)  # until it is known to be within the limits
    check_struct(token, type)
    if token.kind == "name":
        context.scopes[-1].symbols[token.text] = type
    return type


def _add_fields(context: Context, member: syntax.Declaration, fields: dict[str, Field]) -> None:
    qualifiers = Qualifiers(context, member.qualifiers)
    qualifiers.only("a member of a struct", "precision")
    if member.type.members is not None:
        context.require("a struct defined inside a struct", member.type.token)
    element = resolve(context, member.type)
    for token, size, _ in member.declarators:
        check_new_member(context, token, fields)
        type = sized(token, array_of(context, element, size), "a member")
        fields[token.text] = Field(token.text, type, qualifiers.precision(context, type, token))
