"""softgl's limits outside textures, framebuffers and fixed function, as glGet reports them."""

from softgl.gl import enums as gl
from softgl.gl.state import constants

DRAW_BUFFERS = 8
VERTEX_ATTRIBS = 16
ATTRIBUTE_SLOTS = 32  # the generic attributes, then the conventional ones
CLIP_DISTANCES = 8
VIEWPORT_SIZE = 16384
POINT_SIZE = 255.0
LINE_WIDTH = 255.0
UNIFORM_BUFFER_BINDINGS = 36
UNIFORM_BUFFER_ALIGNMENT = 16
FEEDBACK_BUFFERS = 4
BUFFER_SIZE = 2**31 - 1

constants(
    {
        gl.GL_MAX_VERTEX_ATTRIBS: VERTEX_ATTRIBS,
        gl.GL_MAX_CLIP_DISTANCES: CLIP_DISTANCES,
        gl.GL_MAX_VIEWPORT_DIMS: (VIEWPORT_SIZE, VIEWPORT_SIZE),
        gl.GL_MAX_UNIFORM_BUFFER_BINDINGS: UNIFORM_BUFFER_BINDINGS,
        gl.GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT: UNIFORM_BUFFER_ALIGNMENT,
        gl.GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: FEEDBACK_BUFFERS,
    }
)
