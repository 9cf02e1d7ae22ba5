"""The limits on the size and depth of types."""

from softgl.lang.bounds import MAX_STRUCT_NESTING, MAX_TYPE_SIZE
from softgl.lang.diagnostics import Refusal
from softgl.lang.lexer import Token
from softgl.lang.types import Type


def check_size(token: Token, scalars: int) -> None:
    if scalars > MAX_TYPE_SIZE:
        raise Refusal(
            token,
            f"this needs {scalars:,} scalars; an array or a struct has at most {MAX_TYPE_SIZE:,}",
        )


def check_struct(token: Token, type: Type) -> None:
    check_size(token, type.size)
    level = {type}
    for _ in range(MAX_STRUCT_NESTING + 1):
        level = {field.type.without_array for outer in level for field in outer.fields}
    if level:
        raise Refusal(token, f"structs nest more than {MAX_STRUCT_NESTING} deep")
