"""What each ARB instruction computes, as a GLSL vec4 expression of its operands a, b and c."""

from typing import NamedTuple


class Operation(NamedTuple):
    operands: str  # v for each vector, s for each scalar
    glsl: str


_FLOOR_LOG = "floor(log2(abs(a)))"
_BOTH = {
    "ABS": Operation("v", "abs(a)"),
    "ADD": Operation("vv", "a + b"),
    "DP3": Operation("vv", "vec4(dot(a.xyz, b.xyz))"),
    "DP4": Operation("vv", "vec4(dot(a, b))"),
    "DPH": Operation("vv", "vec4(dot(a.xyz, b.xyz) + b.w)"),
    "DST": Operation("vv", "vec4(1.0, a.y * b.y, a.z, b.w)"),
    "EX2": Operation("s", "vec4(exp2(a))"),
    "FLR": Operation("v", "floor(a)"),
    "FRC": Operation("v", "fract(a)"),
    "LG2": Operation("s", "vec4(log2(a))"),
    "LIT": Operation(
        "v",
        "vec4(1.0, max(a.x, 0.0), "
        "a.x > 0.0 ? pow(max(a.y, 0.0), clamp(a.w, -128.0, 128.0)) : 0.0, 1.0)",
    ),
    "MAD": Operation("vvv", "a * b + c"),
    "MAX": Operation("vv", "max(a, b)"),
    "MIN": Operation("vv", "min(a, b)"),
    "MOV": Operation("v", "a"),
    "MUL": Operation("vv", "a * b"),
    "POW": Operation("ss", "vec4(pow(a, b))"),
    "RCP": Operation("s", "vec4(1.0 / a)"),
    "RSQ": Operation("s", "vec4(inversesqrt(abs(a)))"),
    "SGE": Operation("vv", "vec4(greaterThanEqual(a, b))"),
    "SLT": Operation("vv", "vec4(lessThan(a, b))"),
    "SUB": Operation("vv", "a - b"),
    "XPD": Operation("vv", "vec4(cross(a.xyz, b.xyz), 0.0)"),
}
VERTEX = _BOTH | {
    "EXP": Operation("s", "vec4(exp2(floor(a)), fract(a), exp2(a), 1.0)"),
    "LOG": Operation("s", f"vec4({_FLOOR_LOG}, abs(a) / exp2({_FLOOR_LOG}), log2(abs(a)), 1.0)"),
}
FRAGMENT = _BOTH | {
    "CMP": Operation("vvv", "mix(c, b, lessThan(a, vec4(0.0)))"),
    "COS": Operation("s", "vec4(cos(a))"),
    "LRP": Operation("vvv", "mix(c, b, a)"),
    "SCS": Operation("s", "vec4(cos(a), sin(a), 0.0, 0.0)"),
    "SIN": Operation("s", "vec4(sin(a))"),
}

# Each texture target's sampler type, look-up function and coordinates.
TARGETS = {
    "1D": ("sampler1D", "texture", "x"),
    "2D": ("sampler2D", "texture", "xy"),
    "3D": ("sampler3D", "texture", "xyz"),
    "CUBE": ("samplerCube", "texture", "xyz"),
    "RECT": ("sampler2DRect", "texture", "xy"),
    "SHADOW1D": ("sampler1DShadow", "shadow1D", "xyz"),
    "SHADOW2D": ("sampler2DShadow", "shadow2D", "xyz"),
    "SHADOWRECT": ("sampler2DRectShadow", "shadow2DRect", "xyz"),
}

# The share of the fragment's own colour that each fog option leaves.
FOG = {
    "ARB_fog_linear": "(gl_Fog.end - depth) * gl_Fog.scale",
    "ARB_fog_exp": "exp(-gl_Fog.density * depth)",
    "ARB_fog_exp2": "exp(-(gl_Fog.density * depth) * (gl_Fog.density * depth))",
}
