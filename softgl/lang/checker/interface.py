"""The rules for inputs, outputs and uniforms: which qualifiers and types each may have."""

from __future__ import annotations

from softgl.lang.checker import geometry
from softgl.lang.checker.context import Context
from softgl.lang.checker.conversions import a
from softgl.lang.checker.qualifiers import Qualifiers
from softgl.lang.diagnostics import Refusal
from softgl.lang.lexer import Token
from softgl.lang.shader import Variable
from softgl.lang.types import Type

VARYING_QUALIFIERS = ("invariant", "interpolation", "centroid")
_CONVENTIONS = ("origin", "center")
_VARYINGS = {"vertex": ("out",), "geometry": ("in", "out"), "fragment": ("in",)}


def global_storage(context: Context, qualifiers: Qualifiers) -> str:
    """The `Variable.storage` that these qualifiers give a global."""
    token = qualifiers.tokens.get("storage")
    in_vertex = context.language.stage == "vertex"
    if token is None:
        return "global"
    if token.kind == "inout":
        raise Refusal(token, "'inout' is only for parameters")
    if token.kind in ("attribute", "varying"):
        # The extension that brought the conventions also serves versions that have no 'in'.
        by_extension = "GL_ARB_fragment_coord_conventions" in context.language.extensions
        for group in ("interpolation", "location", *(() if by_extension else _CONVENTIONS)):
            if written := qualifiers.tokens.get(group):
                raise Refusal(written, f"{written} goes with 'in' or 'out', not with {token}")
    if token.kind == "attribute":
        if not in_vertex:
            raise Refusal(token, "only vertex shaders have attributes; pass it on in a varying")
        return "in"
    if token.kind == "varying":
        if context.language.stage == "geometry":
            raise Refusal(token, "a geometry shader has inputs and outputs; write 'in' or 'out'")
        return "out" if in_vertex else "in"
    if token.kind != "uniform":
        context.require("a global 'in' or 'out'", token)
    return token.kind


def is_varying(context: Context, storage: str) -> bool:
    return storage in _VARYINGS.get(context.language.stage, ())


def qualify(context: Context, variable: Variable, token: Token, qualifiers: Qualifiers) -> None:
    """Applies the qualifiers of a global that is not in a block."""
    storage, type = variable.storage, variable.type
    common = ("storage", "precision")
    if storage == "global":
        qualifiers.only("a variable that is no input or output", "const", "precision")
    elif storage == "uniform":
        if "location" in qualifiers:
            written = qualifiers.tokens["location"]
            raise Refusal(written, "a uniform's location needs GLSL 4.30; use glGetUniformLocation")
        qualifiers.only("a uniform outside a block", *common)
    elif is_varying(context, storage):
        if "location" in qualifiers:
            written = qualifiers.tokens["location"]
            raise Refusal(written, "a location between stages needs GLSL 4.10; names match them")
        conventions = _CONVENTIONS if variable.name == "gl_FragCoord" else ()
        qualifiers.only("this variable", *common, *VARYING_QUALIFIERS, *conventions)
        variable.interpolation = qualifiers.word("interpolation")
        variable.centroid = "centroid" in qualifiers
        variable.layout = frozenset(filter(None, map(qualifiers.word, conventions)))
        check_varying(context, token, type, variable.interpolation)
        if storage == "in" and context.language.stage == "geometry":
            if variable.name == "gl_in":
                raise Refusal(token, f"{token} is redeclared as 'in gl_PerVertex {{...}} gl_in[];'")
            geometry.size_input(context, variable, token)
    elif storage == "in":
        qualifiers.only("a vertex input", *common, "location")
        _check_base(context, token, type, "a vertex input")
        if type.is_array:
            context.require("an array as a vertex input", token)
    else:
        qualifiers.only("a fragment output", *common, "invariant", "location", "index")
        _check_base(context, token, type, "a fragment output")
        if type.without_array.is_matrix:
            raise Refusal(token, "a fragment output cannot be a matrix")
        if "index" in qualifiers and (
            qualifiers.numbers["index"] > 1 or "location" not in qualifiers
        ):
            raise Refusal(qualifiers.tokens["index"], "an index is 0 or 1, and needs a location")
    variable.location = qualifiers.numbers.get("location")
    variable.index = qualifiers.numbers.get("index")
    if "invariant" in qualifiers:
        make_invariant(context, variable, token)


def _check_base(context: Context, token: Token, type: Type, role: str) -> None:
    base = type.without_array.base
    if base in ("int", "uint"):
        context.require("an integer input or output", token)
    elif base != "float":
        raise Refusal(token, f"{role} cannot be {a(type)}")


def check_varying(context: Context, token: Token, type: Type, interpolation: str | None) -> None:
    """Checks a value that passes from one stage to the next."""
    inner = type.without_array
    if type.contains("bool", "sampler"):
        raise Refusal(token, f"{a(type)} cannot be passed between stages")
    if inner.fields:
        context.require("a struct passed between stages", token)
        if type.is_array or not all(field.type.rows for field in inner.fields):
            context.require("nesting structs and arrays in a varying", token)
    if type.contains("int", "uint"):
        context.require("an integer input or output", token)
        may_be_smooth = context.language.stage != "fragment" and context.language.allows(
            "an integer vertex output that is not flat"
        )
        if interpolation != "flat" and not may_be_smooth:
            raise Refusal(token, f"integers cannot be interpolated; declare {token} as 'flat'")


def make_invariant(context: Context, variable: Variable, token: Token) -> None:
    if context.language.stage == "fragment" and variable.storage in ("in", "out"):
        side = "input" if variable.storage == "in" else "output"
        context.require(f"an invariant fragment {side}", token)
    elif not is_varying(context, variable.storage):
        raise Refusal(token, f"{token} cannot be invariant: it does not leave the shader")
    if variable.name == "gl_FrontFacing":
        raise Refusal(token, f"{token} cannot be declared invariant")
    if variable.used:
        raise Refusal(token, f"{token} must be made invariant before it is used")
    variable.invariant = True
