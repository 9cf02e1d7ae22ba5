"""The state of the fixed stages: viewport, rasterization, tests and blending."""

from __future__ import annotations

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.state import Group, switch, variable
from softgl.tuples import NamedTuple

Box = tuple[int, int, int, int]
Color = tuple[float, float, float, float]
Mask = tuple[bool, bool, bool, bool]

ALL_DRAW_BUFFERS = (1 << limits.DRAW_BUFFERS) - 1
_FIXED_AND_VARIANT = dirty.PIPELINE | dirty.PROGRAM
FACES = (gl.GL_FRONT, gl.GL_BACK, gl.GL_FRONT_AND_BACK)


def saturate(value: float) -> float:
    """Clamp to 0..1; NaN becomes 0."""
    return min(float(value), 1.0) if value > 0 else 0.0


class Viewport(Group, path="viewport", attrib=gl.GL_VIEWPORT_BIT, dirty=dirty.VIEWPORT):
    box: Box = variable((0, 0, 0, 0), gl.GL_VIEWPORT)
    depth_range: tuple[float, float] = variable((0.0, 1.0), gl.GL_DEPTH_RANGE, normalized=True)


class Scissor(Group, path="scissor", attrib=gl.GL_SCISSOR_BIT, dirty=dirty.SCISSOR):
    enabled: bool = switch(gl.GL_SCISSOR_TEST)
    box: Box = variable((0, 0, 0, 0), gl.GL_SCISSOR_BOX)


class Clipping(Group, path="clipping", attrib=gl.GL_TRANSFORM_BIT, dirty=_FIXED_AND_VARIANT):
    distances: int = variable(0, attrib=gl.GL_TRANSFORM_BIT | gl.GL_ENABLE_BIT)  # a bit for each
    depth_clamp: bool = switch(gl.GL_DEPTH_CLAMP, dirty=dirty.VIEWPORT)


class Rasterizer(Group, path="rasterizer", dirty=dirty.PIPELINE):
    discard: bool = switch(gl.GL_RASTERIZER_DISCARD, dirty=dirty.OUTPUTS)
    provoking_vertex: int = variable(
        gl.GL_LAST_VERTEX_CONVENTION, gl.GL_PROVOKING_VERTEX, attrib=gl.GL_LIGHTING_BIT
    )
    seamless_cube_maps: bool = switch(gl.GL_TEXTURE_CUBE_MAP_SEAMLESS, dirty=dirty.TEXTURES)


class Point(Group, path="point", attrib=gl.GL_POINT_BIT, dirty=dirty.PIPELINE):
    size: float = variable(1.0, gl.GL_POINT_SIZE, dirty=dirty.AMOUNTS)
    smooth: bool = switch(gl.GL_POINT_SMOOTH, dirty=dirty.PROGRAM)
    size_from_program: bool = switch(gl.GL_PROGRAM_POINT_SIZE, attrib=0)


class Line(Group, path="line", attrib=gl.GL_LINE_BIT, dirty=dirty.PIPELINE):
    width: float = variable(1.0, gl.GL_LINE_WIDTH, dirty=dirty.AMOUNTS)
    smooth: bool = switch(gl.GL_LINE_SMOOTH, dirty=dirty.PROGRAM)


class Polygon(Group, path="polygon", attrib=gl.GL_POLYGON_BIT, dirty=dirty.PIPELINE):
    cull: bool = switch(gl.GL_CULL_FACE)
    cull_face: int = variable(gl.GL_BACK, gl.GL_CULL_FACE_MODE)
    front_face: int = variable(gl.GL_CCW, gl.GL_FRONT_FACE)
    # For the front, then the back.
    modes: tuple[int, int] = variable((gl.GL_FILL,) * 2, gl.GL_POLYGON_MODE, dirty=dirty.PROGRAM)
    smooth: bool = switch(gl.GL_POLYGON_SMOOTH)
    offset_point: bool = switch(gl.GL_POLYGON_OFFSET_POINT)
    offset_line: bool = switch(gl.GL_POLYGON_OFFSET_LINE)
    offset_fill: bool = switch(gl.GL_POLYGON_OFFSET_FILL)
    offset_factor: float = variable(0.0, gl.GL_POLYGON_OFFSET_FACTOR, dirty=dirty.AMOUNTS)
    offset_units: float = variable(0.0, gl.GL_POLYGON_OFFSET_UNITS, dirty=dirty.AMOUNTS)


class Multisample(Group, path="multisample", attrib=gl.GL_MULTISAMPLE_BIT, dirty=dirty.PIPELINE):
    enabled: bool = switch(gl.GL_MULTISAMPLE, True, dirty=dirty.PROGRAM)
    alpha_to_coverage: bool = switch(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
    alpha_to_one: bool = switch(gl.GL_SAMPLE_ALPHA_TO_ONE, dirty=dirty.PROGRAM)
    coverage: bool = switch(gl.GL_SAMPLE_COVERAGE)
    coverage_value: float = variable(1.0, gl.GL_SAMPLE_COVERAGE_VALUE)
    coverage_invert: bool = variable(False, gl.GL_SAMPLE_COVERAGE_INVERT)
    masked: bool = switch(gl.GL_SAMPLE_MASK)
    mask: int = variable(0xFFFFFFFF)


class DepthTest(Group, path="depth_test", attrib=gl.GL_DEPTH_BUFFER_BIT, dirty=dirty.PIPELINE):
    enabled: bool = switch(gl.GL_DEPTH_TEST)
    func: int = variable(gl.GL_LESS, gl.GL_DEPTH_FUNC)
    write: bool = variable(True, gl.GL_DEPTH_WRITEMASK)


class StencilFace(NamedTuple):
    func: int = gl.GL_ALWAYS
    ref: int = 0
    value_mask: int = 0xFFFFFFFF
    fail: int = gl.GL_KEEP
    depth_fail: int = gl.GL_KEEP
    depth_pass: int = gl.GL_KEEP
    write_mask: int = 0xFFFFFFFF


class Stencil(Group, path="stencil", attrib=gl.GL_STENCIL_BUFFER_BIT, dirty=dirty.PIPELINE):
    enabled: bool = switch(gl.GL_STENCIL_TEST)
    front: StencilFace = variable(StencilFace())
    back: StencilFace = variable(StencilFace())


class ColorOutput(Group, path="color", attrib=gl.GL_COLOR_BUFFER_BIT, dirty=dirty.PIPELINE):
    # A bit for each draw buffer.
    blended: int = variable(0, attrib=gl.GL_COLOR_BUFFER_BIT | gl.GL_ENABLE_BIT)
    # The source and destination factors for colour, then for alpha.
    factors: tuple[int, int, int, int] = variable((gl.GL_ONE, gl.GL_ZERO, gl.GL_ONE, gl.GL_ZERO))
    equations: tuple[int, int] = variable((gl.GL_FUNC_ADD, gl.GL_FUNC_ADD))
    constant: Color = variable(
        (0.0, 0.0, 0.0, 0.0), gl.GL_BLEND_COLOR, normalized=True, dirty=dirty.AMOUNTS
    )
    logic: bool = switch(gl.GL_COLOR_LOGIC_OP)
    logic_op: int = variable(gl.GL_COPY, gl.GL_LOGIC_OP_MODE)
    masks: tuple[Mask, ...] = variable(((True, True, True, True),) * limits.DRAW_BUFFERS)
    srgb: bool = switch(gl.GL_FRAMEBUFFER_SRGB, dirty=dirty.TARGETS)
    # GL leaves the dither pattern to the implementation, and softgl's is to round to nearest.
    dither: bool = switch(gl.GL_DITHER, True)


class Clamping(Group, path="clamping", attrib=gl.GL_COLOR_BUFFER_BIT, dirty=_FIXED_AND_VARIANT):
    """Each is GL_TRUE, GL_FALSE or GL_FIXED_ONLY."""

    vertex: int = variable(gl.GL_TRUE, gl.GL_CLAMP_VERTEX_COLOR, attrib=gl.GL_LIGHTING_BIT)
    fragment: int = variable(gl.GL_FIXED_ONLY, gl.GL_CLAMP_FRAGMENT_COLOR)
    read: int = variable(gl.GL_FIXED_ONLY, gl.GL_CLAMP_READ_COLOR)


class Hints(Group, path="hints", attrib=gl.GL_HINT_BIT):
    """GL lets an implementation ignore these; softgl has one way to do each thing."""

    perspective: int = variable(gl.GL_DONT_CARE, gl.GL_PERSPECTIVE_CORRECTION_HINT)
    point_smooth: int = variable(gl.GL_DONT_CARE, gl.GL_POINT_SMOOTH_HINT)
    line_smooth: int = variable(gl.GL_DONT_CARE, gl.GL_LINE_SMOOTH_HINT)
    polygon_smooth: int = variable(gl.GL_DONT_CARE, gl.GL_POLYGON_SMOOTH_HINT)
    fog: int = variable(gl.GL_DONT_CARE, gl.GL_FOG_HINT)
    mipmap: int = variable(gl.GL_DONT_CARE, gl.GL_GENERATE_MIPMAP_HINT)
    compression: int = variable(gl.GL_DONT_CARE, gl.GL_TEXTURE_COMPRESSION_HINT)
    derivative: int = variable(gl.GL_DONT_CARE, gl.GL_FRAGMENT_SHADER_DERIVATIVE_HINT)
