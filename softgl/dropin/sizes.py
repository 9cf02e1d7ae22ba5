"""How many values a call such as glLightfv reads, which gl.xml does not say."""

from softgl.gl import enums as gl

COLORS = (
    *(gl.GL_AMBIENT, gl.GL_DIFFUSE, gl.GL_SPECULAR, gl.GL_EMISSION, gl.GL_AMBIENT_AND_DIFFUSE),
    *(gl.GL_LIGHT_MODEL_AMBIENT, gl.GL_FOG_COLOR, gl.GL_TEXTURE_ENV_COLOR),
    *(gl.GL_TEXTURE_BORDER_COLOR, gl.GL_COLOR),
)
_VECTORS = (gl.GL_POSITION, gl.GL_OBJECT_PLANE, gl.GL_EYE_PLANE, gl.GL_TEXTURE_SWIZZLE_RGBA)
_TRIPLES = (gl.GL_SPOT_DIRECTION, gl.GL_COLOR_INDEXES, gl.GL_POINT_DISTANCE_ATTENUATION)
_COUNTS = dict.fromkeys((*COLORS, *_VECTORS), 4) | dict.fromkeys(_TRIPLES, 3)


def values_of(pname: int) -> int:
    return _COUNTS.get(pname, 1)
