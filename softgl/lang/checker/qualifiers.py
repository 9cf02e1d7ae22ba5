"""Reading a list of qualifiers: their order, and what each says."""

from __future__ import annotations

from softgl.lang import syntax
from softgl.lang.checker.context import Context
from softgl.lang.diagnostics import Refusal, suggest
from softgl.lang.lexer import Token
from softgl.lang.literals import integer_value
from softgl.lang.shader import INPUT_PRIMITIVES, OUTPUT_PRIMITIVES
from softgl.lang.types import Type

# The groups of qualifiers, in the order that they are written. One of each may be given.
_ORDER = {
    "invariant": ("invariant",),
    "interpolation": ("smooth", "flat", "noperspective"),
    "layout": ("layout",),
    "centroid": ("centroid",),
    "const": ("const",),
    "storage": ("attribute", "varying", "uniform", "in", "out", "inout"),
    "precision": ("lowp", "mediump", "highp"),
}
_GROUPS = {word: (rank, group) for rank, (group, ws) in enumerate(_ORDER.items()) for word in ws}
# Each layout qualifier's group, in which the last one written counts, and the feature it needs.
_LAYOUTS = {
    "location": ("location", "an explicit location"),
    "index": ("index", "an output index"),
    "shared": ("packing", "a uniform block"),
    "packed": ("packing", "a uniform block"),
    "std140": ("packing", "a uniform block"),
    "row_major": ("order", "a uniform block"),
    "column_major": ("order", "a uniform block"),
    "origin_upper_left": ("origin", "a convention for gl_FragCoord"),
    "pixel_center_integer": ("center", "a convention for gl_FragCoord"),
    "max_vertices": ("max_vertices", "a geometry shader"),
    **dict.fromkeys(INPUT_PRIMITIVES | OUTPUT_PRIMITIVES, ("primitive", "a geometry shader")),
}
_NUMBERED = ("location", "index", "max_vertices")


class Qualifiers:
    """The token given for each group, a layout's among them, and the numbers after '='."""

    __slots__ = ("numbers", "tokens")

    def __init__(self, context: Context, node: syntax.Qualifiers) -> None:
        self.tokens: dict[str, Token] = {}
        self.numbers: dict[str, int] = {}
        previous, highest = None, -1
        for token in node.words:
            rank, group = _GROUPS[token.kind]
            if group in self.tokens:
                raise Refusal(token, f"{token} cannot be added to {self.tokens[group]}")
            if rank < highest and getattr(previous, "kind", "") != "layout":
                raise Refusal(token, f"{token} must come before {previous}")
            if rank >= highest:
                previous, highest = token, rank
            self.tokens[group] = token
        self.tokens.pop("layout", None)
        for name, number in node.layout:
            self._read_layout(context, name, number)

    def _read_layout(self, context: Context, name: Token, number: Token | None) -> None:
        any_case = context.language.allows("a layout qualifier in any letter case")
        word = name.text.lower() if any_case else name.text
        if word == "binding":
            raise Refusal(name, f"{name} needs GLSL 4.20; use glUniform1i or glUniformBlockBinding")
        if word in ("invocations", "stream"):
            raise Refusal(name, f"{name} needs GLSL 4.00")
        if word not in _LAYOUTS:
            raise Refusal(name, f"there is no layout qualifier {name}{suggest(word, _LAYOUTS)}")
        group, feature = _LAYOUTS[word]
        context.require(feature, name)
        if group == "primitive" and group in self.tokens:
            raise Refusal(name, f"{name} cannot be added to {self.tokens[group]}")
        self.tokens[group] = name.derive(word, name.text)
        if word in self.numbers:
            raise Refusal(name, f"{name} is given twice")
        if word in _NUMBERED:
            value = integer_value(number) if number else None
            if value is None or value >> 31:
                raise Refusal(number or name, f"write '{word} = N', with a whole number N")
            self.numbers[word] = value
        elif number:
            raise Refusal(number, f"{name} takes no number")

    def __contains__(self, group: str) -> bool:
        return group in self.tokens

    def word(self, group: str) -> str | None:
        token = self.tokens.get(group)
        return token.kind if token else None

    def only(self, place: str, *groups: str) -> None:
        """Refuses any qualifier outside these groups."""
        for group, token in self.tokens.items():
            if group not in groups:
                raise Refusal(token, f"{token} cannot qualify {place}")

    def precision(self, context: Context, type: Type, name: Token) -> str | None:
        """The precision of something of this type: the one written, or in ES the default."""
        inner = type.without_array
        written = self.tokens.get("precision")
        if inner.base not in ("float", "int", "uint", "sampler"):
            if written and inner.base != "error":
                raise Refusal(written, f"only numbers and samplers have a precision, not {inner}")
            return None
        if written:
            return written.kind
        if context.language.allows("a float without a precision"):
            return None
        key = inner.name if inner.sampling else inner.base.removeprefix("u")
        default = context.scopes[-1].precisions.get(key)
        if default is None:
            raise Refusal(name, f"{name} has no precision; add 'precision mediump {key};' above")
        return default
