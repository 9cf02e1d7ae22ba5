"""A geometry shader's layouts, and its inputs, which have an element for each vertex."""

from __future__ import annotations

from softgl.lang import limits, types
from softgl.lang.builtin_variables import ARRAY_LIMITS
from softgl.lang.checker.context import Context
from softgl.lang.checker.conversions import a
from softgl.lang.checker.qualifiers import Qualifiers
from softgl.lang.diagnostics import Refusal
from softgl.lang.lexer import Token
from softgl.lang.shader import INPUT_PRIMITIVES, OUTPUT_PRIMITIVES, Block, Variable, input_misfit

_SETTINGS = {
    "in": ("input primitive", INPUT_PRIMITIVES),
    "out": ("output primitive", OUTPUT_PRIMITIVES),
}


def declare_layout(context: Context, qualifiers: Qualifiers, storage: str) -> None:
    """`layout(...) in;` or `layout(...) out;`"""
    groups = ["primitive"] if storage == "in" else ["primitive", "max_vertices"]
    qualifiers.only(f"a geometry shader's '{storage}'", "storage", *groups)
    if token := qualifiers.tokens.get("max_vertices"):
        count, limit = qualifiers.numbers["max_vertices"], limits.MAX_GEOMETRY_OUTPUT_VERTICES
        if count > limit:
            raise Refusal(token, f"max_vertices is {count}; the limit is {limit}")
        _set(context, token, "max_vertices", count)
    if token := qualifiers.tokens.get("primitive"):
        setting, choices = _SETTINGS[storage]
        if token.kind not in choices:
            raise Refusal(token, f"{token} is no {setting}; use one of {', '.join(choices)}")
        _set(context, token, setting, token.kind)
        if storage == "in":
            for variable in _inputs(context):
                _fit(context, variable, token)


def _set(context: Context, token: Token, setting: str, value: str | int) -> None:
    if (earlier := context.layout.setdefault(setting, value)) != value:
        raise Refusal(token, f"this shader's {setting} is already {earlier}")


def _inputs(context: Context) -> list[Variable]:
    return [v for v in context.globals.values() if v.storage == "in" and v.type.is_array]


def _fit(context: Context, variable: Variable, token: Token) -> None:
    primitive = str(context.layout["input primitive"])
    if problem := input_misfit(variable, primitive):
        raise Refusal(token, problem)
    variable.type = variable.type.element.array(INPUT_PRIMITIVES[primitive])


def size_input(context: Context, variable: Variable, token: Token) -> None:
    """Checks a new input against the layout and the other inputs, and gives it their size."""
    if not variable.type.is_array:
        raise Refusal(token, f"{token} has a value for each vertex: declare it as {token.text}[]")
    if "input primitive" in context.layout:
        _fit(context, variable, token)
    for other in _inputs(context):
        if 0 != other.type.length != variable.type.length != 0:
            raise Refusal(
                token, f"{token} must have {other.type.length} elements, as '{other.name}' has"
            )


def redeclare_inputs(context: Context, block: Block, whole: types.Type, names: list[Token]) -> None:
    """Leaves gl_in with only the members that the block names."""
    variable = context.variable(block.token.derive("name", "gl_in"))
    if variable.used:
        raise Refusal(block.token, f"{block.token} must come before 'gl_in' is used")
    members = {field.name: field.type for field in variable.type.element.fields}
    for token, field in zip(names, block.type.fields, strict=True):
        if token.text not in members:
            raise Refusal(token, f"{token} is not a member of {block.token}")
        usual, limit = members[token.text], ARRAY_LIMITS.get(token.text, 0)
        sizes = usual.is_array and field.type.is_array and field.type.element is usual.element
        if not (field.type is usual or sizes):
            raise Refusal(token, f"{token} is already declared as {a(usual)}")
        if sizes and field.type.length > limit:
            raise Refusal(token, f"{token} has at most {limit} elements")
    variable.type, variable.token, variable.redeclared = whole, block.token, True
    size_input(context, variable, block.token.derive("name", "gl_in"))
