"""The variables and constants that a shader has without declaring them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from softgl.ir.constants import integers
from softgl.isa.interface import MAX_TEXEL_OFFSET, MIN_TEXEL_OFFSET
from softgl.lang import limits, types
from softgl.lang.shader import Variable
from softgl.lang.types import BY_NAME, FLOAT, INT, Field, Type
from softgl.lang.versions import ALWAYS, DESKTOP, ES, ES_100, Language, Since

VEC2, VEC3, VEC4, MAT3, MAT4 = (BY_NAME[name] for name in ("vec2", "vec3", "vec4", "mat3", "mat4"))

# The most elements of the arrays that a shader may give a size.
ARRAY_LIMITS = {
    "gl_TexCoord": limits.MAX_TEXTURE_COORDS,
    "gl_ClipDistance": limits.MAX_CLIP_DISTANCES,
}
COLORS = (
    "gl_FrontColor", "gl_BackColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor", "gl_Color",
    "gl_SecondaryColor",
)  # fmt: skip


class Row(NamedTuple):
    """Variables that differ only in name."""

    names: str
    type: Type
    storage: str
    stages: str = ""  # empty for all of them
    since: Since = DESKTOP
    legacy: bool = False  # only in the compatibility profile
    value: int | None = None

    def in_stage(self, language: Language) -> bool:
        return not self.stages or language.stage in self.stages.split()

    def visible(self, language: Language) -> bool:
        return (
            self.in_stage(language)
            and language.has(self.since)
            and (language.compatibility or not self.legacy)
        )


def _struct(name: str, *groups: tuple[Type, str]) -> Type:
    fields = [Field(member, type, "highp") for type, names in groups for member in names.split()]
    return types.struct(name, fields)


def _legacy(names: str, type: Type, storage: str = "uniform", stages: str = "") -> Row:
    return Row(names, type, storage, stages, legacy=True)


def _constant(names: str, value: int, since: Since = DESKTOP, legacy: bool = False) -> Row:
    return Row(names, INT, "global", "", since, legacy, value)


def _forms(matrix: str) -> str:
    return " ".join(matrix + form for form in ("", "Inverse", "Transpose", "InverseTranspose"))


_COORDS, _LIGHTS = limits.MAX_TEXTURE_COORDS, limits.MAX_LIGHTS
_INSTANCING = ("GL_ARB_draw_instanced",)
_BEFORE_ES_300 = Since(110, 100, es_until=300)
_BOTH = "vertex geometry"
_PER_VERTEX = (VEC4, "gl_Position"), (FLOAT, "gl_PointSize"), (FLOAT.array(0), "gl_ClipDistance")
_LEGACY = (
    (VEC4, " ".join(("gl_ClipVertex", *COLORS[:4]))),
    (VEC4.array(0), "gl_TexCoord"),
    (FLOAT, "gl_FogFragCoord"),
)
_PLANES = " ".join(f"gl_{space}Plane{axis}" for space in ("Eye", "Object") for axis in "STRQ")
STRUCTS = {
    made.name: made
    for made in (
        _struct("gl_DepthRangeParameters", (FLOAT, "near far diff")),
        _struct("gl_PointParameters", (FLOAT, "size sizeMin sizeMax fadeThresholdSize"),
                (FLOAT, "distanceConstantAttenuation distanceLinearAttenuation"),
                (FLOAT, "distanceQuadraticAttenuation")),
        _struct("gl_MaterialParameters", (VEC4, "emission ambient diffuse specular"),
                (FLOAT, "shininess")),
        _struct("gl_LightSourceParameters", (VEC4, "ambient diffuse specular position halfVector"),
                (VEC3, "spotDirection"), (FLOAT, "spotExponent spotCutoff spotCosCutoff"),
                (FLOAT, "constantAttenuation linearAttenuation quadraticAttenuation")),
        _struct("gl_LightModelParameters", (VEC4, "ambient")),
        _struct("gl_LightModelProducts", (VEC4, "sceneColor")),
        _struct("gl_LightProducts", (VEC4, "ambient diffuse specular")),
        _struct("gl_FogParameters", (VEC4, "color"), (FLOAT, "density start end scale")),
    )
}  # fmt: skip

ROWS = (
    Row("gl_VertexID", INT, "in", "vertex", Since(130, 300)),
    Row("gl_InstanceID", INT, "in", "vertex", Since(140, 300, _INSTANCING)),
    Row("gl_InstanceIDARB", INT, "in", "vertex", Since(0, 0, _INSTANCING)),
    Row("gl_Position", VEC4, "out", _BOTH, ALWAYS),
    Row("gl_PointSize", FLOAT, "out", _BOTH, ALWAYS),
    Row("gl_ClipDistance", FLOAT.array(0), "out", _BOTH, Since(130)),
    Row("gl_in", _struct("gl_PerVertex", *_PER_VERTEX).array(0), "in", "geometry"),
    Row("gl_PrimitiveIDIn", INT, "in", "geometry"),
    Row("gl_PrimitiveID gl_Layer", INT, "out", "geometry"),
    Row("gl_FragCoord", VEC4, "in", "fragment", ALWAYS),
    Row("gl_FrontFacing", types.BOOL, "in", "fragment", ALWAYS),
    Row("gl_PointCoord", VEC2, "in", "fragment", ALWAYS),
    Row("gl_ClipDistance", FLOAT.array(0), "in", "fragment", Since(130)),
    Row("gl_PrimitiveID", INT, "in", "fragment", Since(150)),
    Row("gl_FragColor", VEC4, "out", "fragment", _BEFORE_ES_300),
    Row("gl_FragData", VEC4.array(limits.MAX_DRAW_BUFFERS), "out", "fragment", _BEFORE_ES_300),
    Row("gl_FragDepth", FLOAT, "out", "fragment", Since(110, 300)),
    Row("gl_FragDepthEXT", FLOAT, "out", "fragment", Since(0, 0, ("GL_EXT_frag_depth",))),
    Row("gl_DepthRange", STRUCTS["gl_DepthRangeParameters"], "uniform", "", ALWAYS),
    _legacy("gl_Vertex gl_Color gl_SecondaryColor", VEC4, "in", "vertex"),
    _legacy(" ".join(f"gl_MultiTexCoord{unit}" for unit in range(8)), VEC4, "in", "vertex"),
    _legacy("gl_Normal", VEC3, "in", "vertex"),
    _legacy("gl_FogCoord", FLOAT, "in", "vertex"),
    _legacy(" ".join(("gl_ClipVertex", *COLORS[:4])), VEC4, "out", _BOTH),
    _legacy("gl_TexCoord", VEC4.array(0), "out", _BOTH),
    _legacy("gl_FogFragCoord", FLOAT, "out", _BOTH),
    _legacy("gl_in", _struct("gl_PerVertex", *_PER_VERTEX, *_LEGACY).array(0), "in", "geometry"),
    _legacy("gl_Color gl_SecondaryColor", VEC4, "in", "fragment"),
    _legacy("gl_TexCoord", VEC4.array(0), "in", "fragment"),
    _legacy("gl_FogFragCoord", FLOAT, "in", "fragment"),
    _legacy(_forms("gl_ModelViewMatrix"), MAT4),
    _legacy(_forms("gl_ProjectionMatrix"), MAT4),
    _legacy(_forms("gl_ModelViewProjectionMatrix"), MAT4),
    _legacy(_forms("gl_TextureMatrix"), MAT4.array(_COORDS)),
    _legacy("gl_NormalMatrix", MAT3),
    _legacy("gl_NormalScale", FLOAT),
    _legacy("gl_ClipPlane", VEC4.array(limits.MAX_CLIP_DISTANCES)),
    _legacy("gl_Point", STRUCTS["gl_PointParameters"]),
    _legacy("gl_FrontMaterial gl_BackMaterial", STRUCTS["gl_MaterialParameters"]),
    _legacy("gl_LightSource", STRUCTS["gl_LightSourceParameters"].array(_LIGHTS)),
    _legacy("gl_LightModel", STRUCTS["gl_LightModelParameters"]),
    _legacy("gl_FrontLightModelProduct gl_BackLightModelProduct", STRUCTS["gl_LightModelProducts"]),
    _legacy("gl_FrontLightProduct gl_BackLightProduct", STRUCTS["gl_LightProducts"].array(_LIGHTS)),
    _legacy("gl_TextureEnvColor", VEC4.array(limits.MAX_TEXTURE_UNITS)),
    _legacy(_PLANES, VEC4.array(_COORDS)),
    _legacy("gl_Fog", STRUCTS["gl_FogParameters"]),
    _constant("gl_MaxVertexAttribs", limits.MAX_VERTEX_ATTRIBS, ALWAYS),
    _constant("gl_MaxTextureImageUnits", limits.MAX_TEXTURE_IMAGE_UNITS, ALWAYS),
    _constant("gl_MaxVertexTextureImageUnits", limits.MAX_TEXTURE_IMAGE_UNITS, ALWAYS),
    _constant("gl_MaxCombinedTextureImageUnits", limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS, ALWAYS),
    _constant("gl_MaxDrawBuffers", limits.MAX_DRAW_BUFFERS, ALWAYS),
    _constant("gl_MaxVertexUniformComponents", limits.MAX_UNIFORM_COMPONENTS),
    _constant("gl_MaxFragmentUniformComponents", limits.MAX_UNIFORM_COMPONENTS),
    _constant("gl_MaxVaryingFloats", limits.MAX_VARYING_COMPONENTS),
    _constant("gl_MaxVaryingComponents", limits.MAX_VARYING_COMPONENTS, Since(130)),
    _constant("gl_MaxClipDistances", limits.MAX_CLIP_DISTANCES, Since(130)),
    _constant("gl_MinProgramTexelOffset", MIN_TEXEL_OFFSET, Since(130, 300)),
    _constant("gl_MaxProgramTexelOffset", MAX_TEXEL_OFFSET, Since(130, 300)),
    _constant("gl_MaxVertexOutputComponents", limits.MAX_VARYING_COMPONENTS, Since(150)),
    _constant("gl_MaxFragmentInputComponents", limits.MAX_VARYING_COMPONENTS, Since(150)),
    *(
        _constant(f"gl_MaxGeometry{name}", limit, Since(150))
        for name, limit in (
            ("InputComponents", limits.MAX_VARYING_COMPONENTS),
            ("OutputComponents", limits.MAX_VARYING_COMPONENTS),
            ("VaryingComponents", limits.MAX_VARYING_COMPONENTS),
            ("TextureImageUnits", limits.MAX_TEXTURE_IMAGE_UNITS),
            ("OutputVertices", limits.MAX_GEOMETRY_OUTPUT_VERTICES),
            ("TotalOutputComponents", limits.MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS),
            ("UniformComponents", limits.MAX_UNIFORM_COMPONENTS),
        )
    ),
    _constant("gl_MaxVertexUniformVectors", limits.MAX_UNIFORM_COMPONENTS // 4, ES),
    _constant("gl_MaxFragmentUniformVectors", limits.MAX_UNIFORM_COMPONENTS // 4, ES),
    _constant("gl_MaxVaryingVectors", limits.MAX_VARYING_COMPONENTS // 4, ES_100),
    _constant("gl_MaxVertexOutputVectors", limits.MAX_VARYING_COMPONENTS // 4, Since(es=300)),
    _constant("gl_MaxFragmentInputVectors", limits.MAX_VARYING_COMPONENTS // 4, Since(es=300)),
    _constant("gl_MaxLights", _LIGHTS, legacy=True),
    _constant("gl_MaxClipPlanes", limits.MAX_CLIP_DISTANCES, legacy=True),
    _constant("gl_MaxTextureUnits", limits.MAX_TEXTURE_UNITS, legacy=True),
    _constant("gl_MaxTextureCoords", _COORDS, legacy=True),
)


@lru_cache(maxsize=64)
def visible(language: Language) -> dict[str, Row]:
    return {name: row for row in ROWS if row.visible(language) for name in row.names.split()}


def create(name: str, language: Language) -> Variable | None:
    """A new built-in variable for one shader, if its language has one of that name."""
    row = visible(language).get(name)
    if row is None:
        return None
    variable = Variable(name, row.type, row.storage)
    variable.builtin = True
    if row.value is not None:
        variable.const, variable.value = True, integers(row.value)
    return variable


def is_per_vertex(variable: Variable) -> bool:
    """Whether it is a member of the output block gl_PerVertex, in a stage that has one."""
    outside = variable.name in ("gl_PrimitiveID", "gl_Layer")
    return variable.builtin and variable.storage == "out" and not outside


def struct(name: str, language: Language) -> Type | None:
    """The type of this name, if one of the language's built-in variables has it."""
    found = STRUCTS.get(name)
    return found if any(r.type.without_array is found for r in visible(language).values()) else None


def refusal(name: str, language: Language) -> str | None:
    """Why a variable that other shaders have is not here."""
    rows = [row for row in ROWS if name in row.names.split()]
    if not rows:
        return None
    row = next((row for row in rows if row.in_stage(language)), rows[0])
    if not row.in_stage(language):
        return f"'{name}' is only in {row.stages.replace(' ', ' and ')} shaders"
    if language.has(row.since):
        return (
            f"'{name}' is not in the core profile; declare your own variable, or write "
            f"'#version {language.version} compatibility'"
        )
    return language.refusal(f"'{name}'", row.since)
