"""The limits of textures and framebuffers, as glGet reports them."""

from softgl.gl import enums as gl
from softgl.gl.limits import DRAW_BUFFERS
from softgl.gl.state import constants
from softgl.lang.limits import MAX_COMBINED_TEXTURE_IMAGE_UNITS
from softgl.units.sampling import MAX_ANISOTROPY, MAX_LOD_BIAS

TEXTURE_SIZE = 16384  # also of cube maps, rectangles and renderbuffers
TEXTURE_3D_SIZE = 2048
ARRAY_LAYERS = 2048
BUFFER_TEXELS = 1 << 27
IMAGE_BYTES = 2**31 - 1  # of one level, with all its layers and samples
TEXTURE_UNITS = MAX_COMBINED_TEXTURE_IMAGE_UNITS
COLOR_ATTACHMENTS = DRAW_BUFFERS
SAMPLES = 4
PIXEL_MAP_SIZE = 256

constants(
    {
        gl.GL_MAX_TEXTURE_SIZE: TEXTURE_SIZE,
        gl.GL_MAX_CUBE_MAP_TEXTURE_SIZE: TEXTURE_SIZE,
        gl.GL_MAX_RECTANGLE_TEXTURE_SIZE: TEXTURE_SIZE,
        gl.GL_MAX_RENDERBUFFER_SIZE: TEXTURE_SIZE,
        gl.GL_MAX_3D_TEXTURE_SIZE: TEXTURE_3D_SIZE,
        gl.GL_MAX_ARRAY_TEXTURE_LAYERS: ARRAY_LAYERS,
        gl.GL_MAX_TEXTURE_BUFFER_SIZE: BUFFER_TEXELS,
        gl.GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: TEXTURE_UNITS,
        gl.GL_MAX_TEXTURE_LOD_BIAS: MAX_LOD_BIAS,
        gl.GL_MAX_TEXTURE_MAX_ANISOTROPY: float(MAX_ANISOTROPY),
        gl.GL_MAX_COLOR_ATTACHMENTS: COLOR_ATTACHMENTS,
        gl.GL_MAX_DRAW_BUFFERS: DRAW_BUFFERS,
        gl.GL_MAX_SAMPLES: SAMPLES,
        gl.GL_MAX_COLOR_TEXTURE_SAMPLES: SAMPLES,
        gl.GL_MAX_DEPTH_TEXTURE_SAMPLES: SAMPLES,
        gl.GL_MAX_INTEGER_SAMPLES: SAMPLES,
        gl.GL_MAX_PIXEL_MAP_TABLE: PIXEL_MAP_SIZE,
        # This lists general-purpose formats only, and GL says that RGTC is not one.
        gl.GL_NUM_COMPRESSED_TEXTURE_FORMATS: 0,
        gl.GL_COMPRESSED_TEXTURE_FORMATS: (),
    }
)
