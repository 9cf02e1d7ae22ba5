"""What each version of GLSL, and each extension, has. The rest of the compiler asks by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from softgl.lang.dialect import Dialect

DESKTOP_VERSIONS = (110, 120, 130, 140, 150, 330)
ES_VERSIONS = (100, 300)


class Since(NamedTuple):
    """The first desktop and ES versions that have something (0: none), or extensions that add it.

    `desktop_until` and `es_until` are the first versions that no longer have it.
    """

    desktop: int = 0
    es: int = 0
    extensions: tuple[str, ...] = ()
    desktop_until: int = 1000
    es_until: int = 1000


DESKTOP = Since(110)
ES = Since(es=100)
ES_100 = Since(es=100, es_until=300)
ALWAYS = Since(110, 100)

# Where each extension may be switched on.
EXTENSIONS = {
    "GL_ARB_compatibility": DESKTOP,
    "GL_ARB_draw_buffers": DESKTOP,
    "GL_ARB_draw_instanced": DESKTOP,
    "GL_ARB_explicit_attrib_location": DESKTOP,
    "GL_ARB_fragment_coord_conventions": DESKTOP,
    "GL_ARB_shader_bit_encoding": DESKTOP,
    "GL_ARB_shader_texture_lod": DESKTOP,
    "GL_ARB_texture_multisample": DESKTOP,
    "GL_ARB_texture_rectangle": DESKTOP,
    "GL_ARB_uniform_buffer_object": DESKTOP,
    "GL_EXT_texture_array": DESKTOP,
    "GL_EXT_draw_buffers": ES_100,
    "GL_EXT_frag_depth": ES_100,
    "GL_OES_standard_derivatives": ES_100,
    "GL_OES_texture_3D": ES_100,
}
# This one is older than the #extension directive, so shaders use it without asking.
ENABLED_BY_DEFAULT = ("GL_ARB_texture_rectangle",)

_UNIFORM_BLOCKS = ("GL_ARB_uniform_buffer_object",)
_LOCATIONS = ("GL_ARB_explicit_attrib_location",)
_CONVENTIONS = ("GL_ARB_fragment_coord_conventions",)

# Each key reads as the subject of "... needs #version 130".
FEATURES = {
    "'##'": DESKTOP,
    "#line that numbers the next line": Since(330, 100),
    "a precision qualifier": Since(130, 100),
    "the suffix 'f'": Since(110, 300),
    "an unsigned integer": Since(130, 300),
    "implicit conversion": Since(120),
    "an integer operator": Since(130, 300),
    "an array constructor": Since(120, 300),
    "an array initializer": Since(120, 300),
    "an array as a value": Since(120, 300),
    "an array as an 'out' parameter": Since(120, 100),
    "length()": Since(120, 300),
    "an array without a size": DESKTOP,
    "a matrix made from a matrix": Since(120, 100),
    "a built-in function in a constant expression": Since(120, 100),
    "a comma in a constant expression": Since(110, 100, es_until=300),
    "a uniform initializer": Since(120),
    "a global initializer that is not constant": DESKTOP,
    "a global 'in' or 'out'": Since(130, 300, _LOCATIONS + _CONVENTIONS),
    "an integer input or output": Since(130, 300),
    "an array as a vertex input": Since(150),
    "a struct passed between stages": Since(150, 300),
    "a struct defined inside a struct": Since(110, desktop_until=120),
    "a function declared inside a function": Since(110, desktop_until=120),
    "a function and a variable of one name": Since(110, desktop_until=120),
    "a varying index into samplers": Since(110, 100, desktop_until=130, es_until=300),
    "an invariant fragment input": Since(120, 100, es_until=300),
    "an invariant fragment output": Since(130, 100),
    "'#pragma STDGL invariant(all)' in a fragment shader": Since(110, 100, (), 120, 300),
    "overloading a built-in function": Since(110, 100, es_until=300),
    "redefining a built-in function": DESKTOP,
    "a function that hides the built-in ones of its name": DESKTOP,
    "repeating a prototype": Since(110, 300),
    "redeclaring a built-in variable": DESKTOP,
    "a float without a precision": DESKTOP,
    "an undefined name in #if": DESKTOP,
    "undefining a built-in macro": DESKTOP,
    "an integer vertex output that is not flat": Since(130),
    "a name of more than 1024 characters": Since(110, 100, es_until=300),
    "an integer literal of more than 32 bits": Since(110, 100, desktop_until=130, es_until=300),
    "a layout qualifier in any letter case": DESKTOP,
    "a uniform block": Since(140, 300, _UNIFORM_BLOCKS),
    "an 'in' or 'out' block": Since(150),
    "a block with an instance name": Since(150, 300),
    "an explicit location": Since(330, 300, _LOCATIONS),
    "an output index": Since(330, 0, _LOCATIONS),
    "a convention for gl_FragCoord": Since(150, 0, _CONVENTIONS),
    "a varying index into fragment outputs": Since(110, 100, es_until=300),
    "nesting structs and arrays in a varying": DESKTOP,
    "an interpolation for a built-in colour": Since(130),
    "a struct defined in a return type": Since(110, 100, es_until=300),
    "a profile": Since(150),
    "a geometry shader": Since(150),
}

_ARRAYS = ("GL_EXT_texture_array",)
_OLD, _NEW = Since(110, 100, es_until=300), Since(130, 300)

# Words that are not names: where they are set aside, and where they have a meaning.
WORDS = (
    (
        "const uniform in out inout break continue do for while if else discard return struct "
        "true false void bool int float vec2 vec3 vec4 ivec2 ivec3 ivec4 bvec2 bvec3 bvec4 "
        "mat2 mat3 mat4 sampler2D samplerCube",
        ALWAYS, ALWAYS,
    ),
    ("attribute varying", ALWAYS, _OLD),
    ("invariant", Since(120, 100), Since(120, 100)),
    (
        "centroid mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4",
        Since(120, 300), Since(120, 300),
    ),
    ("lowp mediump highp precision", Since(120, 100), Since(130, 100)),
    ("switch default", ALWAYS, _NEW),
    ("flat", Since(130, 100), _NEW),
    ("noperspective isampler1D usampler1D isampler1DArray usampler1DArray", _NEW, Since(130)),
    (
        "case smooth uint uvec2 uvec3 uvec4 samplerCubeShadow isampler2D isampler3D isamplerCube "
        "isampler2DArray usampler2D usampler3D usamplerCube usampler2DArray",
        _NEW, _NEW,
    ),
    ("layout", Since(140, 300), Since(140, 300, _UNIFORM_BLOCKS + _LOCATIONS + _CONVENTIONS)),
    ("sampler1D sampler1DShadow", ALWAYS, DESKTOP),
    ("sampler3D", ALWAYS, Since(110, 300, ("GL_OES_texture_3D",))),
    ("sampler2DShadow", ALWAYS, Since(110, 300)),
    ("sampler1DArray sampler1DArrayShadow", _NEW, Since(130, 0, _ARRAYS)),
    ("sampler2DArray sampler2DArrayShadow", _NEW, Since(130, 300, _ARRAYS)),
    ("sampler2DRect sampler2DRectShadow", ALWAYS, Since(140, 0, ("GL_ARB_texture_rectangle",))),
    ("samplerBuffer", _NEW, Since(140)),
    ("isampler2DRect usampler2DRect isamplerBuffer usamplerBuffer", Since(140, 300), Since(140)),
    (
        "sampler2DMS isampler2DMS usampler2DMS sampler2DMSArray isampler2DMSArray "
        "usampler2DMSArray",
        Since(150, 300), Since(150, 0, ("GL_ARB_texture_multisample",)),
    ),
    (
        "asm class union enum typedef template this goto inline noinline volatile public static "
        "extern external interface long short double half fixed unsigned input output hvec2 hvec3 "
        "hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler3DRect sizeof cast namespace using",
        ALWAYS, Since(),
    ),
    ("packed", _OLD, Since()),
    ("superp", Since(130, 100), Since()),
    ("row_major", Since(130), Since()),
    (
        "common partition active filter image1DShadow image2DShadow image1DArrayShadow "
        "image2DArrayShadow "
        + " ".join(
            f"{prefix}image{shape}"
            for prefix in ("", "i", "u")
            for shape in ("1D", "2D", "3D", "Cube", "1DArray", "2DArray", "Buffer")
        ),
        _NEW, Since(),
    ),
    (
        "coherent restrict readonly writeonly resource atomic_uint patch sample subroutine",
        Since(es=300), Since(),
    ),
)  # fmt: skip
KEYWORD_SINCE = {word: meaning for words, _, meaning in WORDS for word in words.split()}


class Language(NamedTuple):
    """The version, profile and extensions that one shader is written in, and its stage."""

    stage: str  # "vertex", "geometry" or "fragment"
    version: int = 110
    es: bool = False
    compatibility: bool = True  # whether the fixed-function state and variables are visible
    extensions: frozenset[str] = frozenset(ENABLED_BY_DEFAULT)
    dialect: Dialect | None = None  # if it is not GLSL

    def __str__(self) -> str:
        if self.dialect:
            return self.dialect.name
        return f"GLSL {'ES ' * self.es}{self.version // 100}.{self.version % 100:02}"

    def has(self, since: Since) -> bool:
        first, until = (
            (since.es, since.es_until) if self.es else (since.desktop, since.desktop_until)
        )
        return 0 < first <= self.version < until or not self.extensions.isdisjoint(since.extensions)

    def allows(self, feature: str) -> bool:
        return self.has(FEATURES[feature])

    def refusal(self, what: str, since: Since) -> str:
        """Why this language does not have `what`, and how to get it if there is a way."""
        first = since.es if self.es else since.desktop
        ways = [f"#version {first}{' es' * self.es}"] if first > self.version else []
        ways += [
            f"#extension {name} : enable" for name in since.extensions if self.has(EXTENSIONS[name])
        ]
        advice = f"; it needs {' or '.join(ways)}" if ways else ""
        return f"{what} is not allowed in {self}{advice}"
