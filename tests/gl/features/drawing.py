"""Scenes of primitives, the ways to submit them, and the tests and blending that follow."""

import ctypes

import numpy as np

from tests.gl.features.stage import BLUE, GREEN, PALETTE, RED, TRIANGLE, WHITE, YELLOW, ring, scene

SPOKES = np.stack([ring(12, 0.25), ring(12, 0.9)], 1).reshape(-1, 2)
BLEND_OVER = "SRC_ALPHA", "ONE_MINUS_SRC_ALPHA"


def _blend(s, gl, *factors):
    s.enable("BLEND")
    gl.glBlendFunc(*map(s.enum, factors))


def _crossing(s):
    s.draw("TRIANGLES", np.column_stack([TRIANGLE, [-0.5, 0.5, 0]]), RED)
    s.draw("TRIANGLES", np.column_stack([-TRIANGLE, [-0.4, 0.6, 0.1]]), BLUE)


@scene()
def sized_points(s, gl):
    s.enable("PROGRAM_POINT_SIZE")
    s.program(vertex=("gl_PointSize = 1.0 + gl_VertexID;", ""))
    s.draw("POINTS", ring(12, 0.7))


@scene()
def point_sprites(s, gl):
    s.enable("POINT_SPRITE")
    gl.glPointSize(16)
    s.program("result = vec4(gl_PointCoord, tint.b, 1.0);")
    s.draw("POINTS", ring(6, 0.65))


@scene(levels=128, pixels=0)  # GL does not say how coverage is estimated
def smooth_points(s, gl):
    s.enable("POINT_SMOOTH")
    _blend(s, gl, *BLEND_OVER)
    gl.glUseProgram(0)
    gl.glPointSize(13)
    s.draw("POINTS", ring(6, 0.65))


@scene()
def lines(s, gl):
    s.draw("LINES", SPOKES)


@scene(pixels=24)  # a line may end one fragment sooner or later
def wide_lines(s, gl):
    gl.glLineWidth(4)
    s.draw("LINES", SPOKES)


@scene()
def smooth_lines(s, gl):
    s.enable("LINE_SMOOTH")
    _blend(s, gl, *BLEND_OVER)
    gl.glLineWidth(2)
    s.draw("LINES", SPOKES, WHITE)


@scene()
def polygon_modes(s, gl):
    gl.glPointSize(3)
    for mode in s.cells(("FILL", "LINE", "POINT")):
        gl.glPolygonMode(gl.GL_FRONT_AND_BACK, s.enum(mode))
        s.draw("TRIANGLE_FAN", ring(7))


@scene()
def polygon_offset(s, gl):
    s.enable("DEPTH_TEST", "POLYGON_OFFSET_FILL")
    for units in s.cells((-4, 4, 4, -4)):
        for corners, color, offset in ((TRIANGLE, RED, 0), (-TRIANGLE, GREEN, units)):
            gl.glPolygonOffset(0, offset)
            s.draw("TRIANGLES", corners, color)


@scene()
def culling(s, gl):
    s.enable("CULL_FACE")
    s.program("result = gl_FrontFacing ? tint : vec4(1.0);")
    for face, winding in s.cells([(f, w) for f in ("BACK", "FRONT") for w in ("CCW", "CW")]):
        gl.glCullFace(s.enum(face))
        gl.glFrontFace(s.enum(winding))
        s.draw("TRIANGLES", [*TRIANGLE, *-TRIANGLE[::-1]])


@scene()
def depth_functions(s, gl):
    s.enable("DEPTH_TEST")
    gl.glClearDepth(0.6)
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
    for function in s.cells(("LESS", "GREATER", "ALWAYS", "NEVER")):
        gl.glDepthFunc(s.enum(function))
        _crossing(s)


@scene()
def depth_clamp(s, gl):
    for switch in s.cells((gl.glDisable, gl.glEnable, gl.glEnable, gl.glDisable)):
        switch(gl.GL_DEPTH_CLAMP)
        s.draw("TRIANGLES", np.column_stack([TRIANGLE, [-2.5, 0, 2.5]]))


@scene()
def clip_distances(s, gl):
    s.enable("CLIP_DISTANCE0", "CLIP_DISTANCE1")
    s.program(
        vertex=("gl_ClipDistance[0] = 0.7 - color.r; gl_ClipDistance[1] = 0.4 - position.y;", "")
    )
    s.draw("TRIANGLES", TRIANGLE)


@scene()
def interpolation(s, gl):
    deep = np.column_stack([TRIANGLE, [0, 0, 0], [1, 1, 1]]) * [[1], [1], [4]]
    cases = ("smooth", "LAST"), ("noperspective", "LAST"), ("flat", "LAST"), ("flat", "FIRST")
    for qualifier, vertex in s.cells(cases):
        gl.glProvokingVertex(s.enum(vertex + "_VERTEX_CONVENTION"))
        s.program(qualifier=qualifier)
        s.draw("TRIANGLES", deep)


@scene()
def scissor(s, gl):
    s.enable("SCISSOR_TEST")
    gl.glScissor(12, 20, 45, 25)
    gl.glClearColor(0.4, 0.4, 0.4, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    s.draw("TRIANGLES", TRIANGLE)


@scene()
def stencil(s, gl):
    """A star, filled by the even-odd rule."""
    s.enable("STENCIL_TEST")
    gl.glStencilFunc(gl.GL_NEVER, 0, 1)
    gl.glStencilOp(gl.GL_INVERT, gl.GL_KEEP, gl.GL_KEEP)
    s.draw("TRIANGLE_FAN", ring(5, 0.95)[[0, 2, 4, 1, 3]])
    gl.glStencilFunc(gl.GL_EQUAL, 1, 1)
    gl.glStencilOp(gl.GL_KEEP, gl.GL_KEEP, gl.GL_KEEP)
    s.cover()


@scene()
def blend_equations(s, gl):
    for equation in s.cells(("FUNC_ADD", "FUNC_REVERSE_SUBTRACT", "MIN", "MAX")):
        gl.glDisable(gl.GL_BLEND)
        s.cover()
        _blend(s, gl, "ONE", "ONE")
        gl.glBlendEquation(s.enum(equation))
        s.draw("TRIANGLES", TRIANGLE, (0.4, 0.4, 0.4, 1))


@scene()
def blend_factors(s, gl):
    gl.glBlendColor(0, 1, 1, 0.5)
    pairs = BLEND_OVER, ("DST_COLOR", "ZERO"), ("CONSTANT_COLOR", "ONE_MINUS_CONSTANT_COLOR")
    for factors in s.cells((*pairs, ("ONE_MINUS_DST_COLOR", "ZERO"))):
        gl.glDisable(gl.GL_BLEND)
        s.cover()
        _blend(s, gl, *factors)
        s.draw("TRIANGLES", TRIANGLE, [WHITE, (1, 1, 1, 0), BLUE])


@scene()
def dual_source_blending(s, gl):
    s.cover(WHITE)
    _blend(s, gl, "ZERO", "SRC1_COLOR")
    s.program("filtered = tint;", "layout(location = 0, index = 1) out vec4 filtered;")
    s.draw("TRIANGLES", TRIANGLE)


@scene()
def logic_operations(s, gl):
    s.enable("COLOR_LOGIC_OP")
    for operation in s.cells(("XOR", "AND", "OR", "INVERT")):
        gl.glLogicOp(gl.GL_COPY)
        s.draw("TRIANGLES", TRIANGLE, (1, 1, 0, 1))
        gl.glLogicOp(s.enum(operation))
        s.draw("TRIANGLES", -TRIANGLE, (0, 1, 1, 1))


@scene()
def color_masks(s, gl):
    for channel, centre in enumerate(ring(3, 0.3)):
        gl.glColorMask(*(each == channel for each in range(4)))
        s.draw("TRIANGLE_FAN", ring(20, 0.55) + centre, WHITE)


@scene()
def multisampling(s, gl):
    s.multisampled()
    s.draw(
        "TRIANGLES", np.stack([ring(9, 0.1), ring(9, 0.95), ring(9, 0.95, 0.3)], 1).reshape(-1, 2)
    )
    s.resolve()


@scene()
def multisampling_switched_off(s, gl):
    gl.glDisable(gl.GL_MULTISAMPLE)
    multisampling(s, gl)


@scene(levels=66, pixels=0)  # how alpha becomes a mask is left open
def alpha_to_coverage(s, gl):
    s.multisampled()
    s.enable("SAMPLE_ALPHA_TO_COVERAGE")
    s.cover([(1, 1, 1, 0), WHITE])
    s.resolve()


@scene()
def attribute_types(s, gl):
    colors = PALETTE[:3].astype(np.float64)
    packed = ((colors * [1023, 1023, 1023, 3]).astype("u4") << np.uint32([0, 10, 20, 30])).sum(
        1, "u4"
    )
    for array, type, size in s.cells(
        (
            ((colors * 255).astype("u1"), "UNSIGNED_BYTE", gl.GL_BGRA),
            ((colors * 32767).astype("i2"), "SHORT", 4),
            (colors, "DOUBLE", 4),
            (packed, "UNSIGNED_INT_2_10_10_10_REV", 4),
        )
    ):
        s.attribute(0, TRIANGLE.astype("f2"), "HALF_FLOAT")
        s.attribute(1, array, type, size)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)


@scene()
def instancing(s, gl):
    s.program(
        vertex=("gl_Position.xy += vec2(gl_InstanceID % 3, gl_InstanceID / 3) * 0.6 - 0.6;", "")
    )
    s.vertices(TRIANGLE * 0.3)
    s.attribute(1, np.float32([RED, GREEN, BLUE, YELLOW, WHITE]))
    gl.glVertexAttribDivisor(1, 2)
    gl.glDrawArraysInstanced(gl.GL_TRIANGLES, 0, 3, 9)


def _three_fans(s):
    s.vertices(np.concatenate([ring(5, 0.4) + centre for centre in ring(3, 0.5)]))


@scene()
def base_vertex(s, gl):
    _three_fans(s)
    s.buffer("ELEMENT_ARRAY_BUFFER", np.uint8([0, 1, 2, 3, 4]))
    for count, base in ((3, 0), (4, 5), (5, 10)):
        gl.glDrawElementsBaseVertex(gl.GL_TRIANGLE_FAN, count, gl.GL_UNSIGNED_BYTE, None, base)


@scene()
def multi_draw(s, gl):
    _three_fans(s)
    gl.glMultiDrawArrays(gl.GL_TRIANGLE_FAN, np.int32([0, 5, 10]), np.int32([5, 4, 3]), 3)


@scene()
def primitive_restart(s, gl):
    _three_fans(s)
    s.enable("PRIMITIVE_RESTART")
    gl.glPrimitiveRestartIndex(99)
    s.buffer("ELEMENT_ARRAY_BUFFER", np.insert(np.arange(15, dtype=np.uint16), [5, 10], 99))
    gl.glDrawElements(gl.GL_TRIANGLE_FAN, 17, gl.GL_UNSIGNED_SHORT, None)


@scene()
def mapped_buffers(s, gl):
    s.vertices(TRIANGLE)
    for color in s.cells(np.float32([RED, GREEN, BLUE, YELLOW])):
        address = gl.glMapBufferRange(gl.GL_ARRAY_BUFFER, 32, 16, gl.GL_MAP_WRITE_BIT)
        ctypes.memmove(address, color.tobytes(), 16)
        gl.glUnmapBuffer(gl.GL_ARRAY_BUFFER)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)


@scene()
def uniform_buffers(s, gl):
    block = "layout(std140) uniform Stripes { float count; vec4 colors[4]; };"
    s.program("result = colors[int(uv.x * count) % 4];", block)
    stripes = s.buffer("UNIFORM_BUFFER", np.float32([(8, 0, 0, 0), *PALETTE]))
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, stripes)
    s.draw("TRIANGLES", TRIANGLE)


@scene()
def transform_feedback(s, gl):
    """Each triangle is drawn from what the one before captured."""
    turn = "next = mat2(0.6, 0.25, -0.25, 0.6) * position.xy;", "out vec2 next;"
    s.program(vertex=turn, captured=b"next")
    s.vertices(TRIANGLE)
    for color in PALETTE:
        s.attribute(1, np.tile(color, (3, 1)))
        captured = s.buffer("TRANSFORM_FEEDBACK_BUFFER", np.zeros_like(TRIANGLE))
        gl.glBindBufferBase(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, captured)
        gl.glBeginTransformFeedback(gl.GL_TRIANGLES)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        gl.glEndTransformFeedback()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, captured)
        gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, None)


@scene()
def conditional_rendering(s, gl):
    """Green follows a red triangle only where that was on the screen."""
    query = int(np.ravel(gl.glGenQueries(1))[0])
    for shift in s.cells((0, 5, 5, 0)):
        gl.glBeginQuery(gl.GL_SAMPLES_PASSED, query)
        s.draw("TRIANGLES", TRIANGLE + shift, RED)
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)
        gl.glBeginConditionalRender(query, gl.GL_QUERY_WAIT)
        s.draw("TRIANGLES", TRIANGLE * -0.5, GREEN)
        gl.glEndConditionalRender()
