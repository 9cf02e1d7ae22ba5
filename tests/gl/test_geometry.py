"""Geometry shaders, through GL."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl import gl
from tests.gl.helpers import (
    BLUE,
    GREEN,
    NOTHING,
    PLAIN_FRAGMENT,
    RED,
    colors,
    columns,
    feed,
    make_buffer,
    refused,
    use_program,
)

NUMBERED = """#version 150
out int id, instance;
void main() { id = gl_VertexID; instance = gl_InstanceID; }
"""
# `stripe` draws from the bottom of the picture to its top.
STRIPE = """
out vec4 shade;
void stripe(float left, float right, vec4 color, int layer) {
    for (int i = 0; i < 4; i++) {
        gl_Position = vec4(i % 2 == 0 ? left : right, i < 2 ? -1 : 1, 0, 1);
        shade = color;
        gl_Layer = layer;
        EmitVertex();
    }
    EndPrimitive();
}
"""


def use(taken, drawn, most, body, top="", vertex=NUMBERED, fragment=PLAIN_FRAGMENT, captured=()):
    geometry = f"""#version 330 compatibility
        layout({taken}) in; layout({drawn}, max_vertices = {most}) out;
        {top}
        void main() {{ {body} }}"""
    program = use_program(
        vertex,
        "#version 330\nvoid main() {}" if captured else fragment,
        captured,
        geometry=geometry,
    )
    assert gl.glGetProgramiv(program, gl.GL_LINK_STATUS), gl.glGetProgramInfoLog(program)
    return program


def capture(kind, draw, words=1 << 12):
    """The integers that a draw records, and how many primitives it generates."""
    buffer = make_buffer(np.full(words, -1, np.int32), gl.GL_TRANSFORM_FEEDBACK_BUFFER)
    gl.glBindBufferBase(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer)
    (query,) = gl.glGenQueries(1)
    gl.glBeginQuery(gl.GL_PRIMITIVES_GENERATED, query)
    gl.glBeginTransformFeedback(kind)
    draw()
    gl.glEndTransformFeedback()
    gl.glEndQuery(gl.GL_PRIMITIVES_GENERATED)
    data = gl.glGetBufferSubData(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, 4 * words)
    recorded = np.frombuffer(data, np.int32)
    return recorded[recorded >= 0].tolist(), gl.glGetQueryObjectuiv(query, gl.GL_QUERY_RESULT)


# From the specification's description of each mode, and its table 2.4.
TAKEN = [
    ("points", gl.GL_POINTS, 3, "0 1 2"),
    ("lines", gl.GL_LINES, 5, "01 23"),
    ("lines", gl.GL_LINE_STRIP, 3, "01 12"),
    ("lines", gl.GL_LINE_LOOP, 3, "01 12 20"),
    ("triangles", gl.GL_TRIANGLES, 7, "012 345"),
    ("triangles", gl.GL_TRIANGLE_STRIP, 5, "012 213 234"),
    ("triangles", gl.GL_TRIANGLE_FAN, 5, "012 023 034"),
    ("lines_adjacency", gl.GL_LINES_ADJACENCY, 9, "0123 4567"),
    ("lines_adjacency", gl.GL_LINE_STRIP_ADJACENCY, 5, "0123 1234"),
    ("triangles_adjacency", gl.GL_TRIANGLES_ADJACENCY, 13, "012345 6789ab"),
    ("triangles_adjacency", gl.GL_TRIANGLE_STRIP_ADJACENCY, 7, "012543"),
    ("triangles_adjacency", gl.GL_TRIANGLE_STRIP_ADJACENCY, 8, "012643 402567"),
    ("triangles_adjacency", gl.GL_TRIANGLE_STRIP_ADJACENCY, 11, "012643 402568 426987"),
]


@pytest.mark.parametrize(("taken", "mode", "count", "expected"), TAKEN)
def test_each_mode_gives_its_vertices_to_feedback_and_to_the_picture(
    ctx, taken, mode, count, expected
):
    body = """for (int i = 0; i < id.length(); i++) {
        seen = id[i];
        gl_Position = vec4((vec2(i, gl_PrimitiveIDIn) + 0.5) / 32.0 - 1.0, 0, 1);
        shade = vec4(id[i] / 255.0, 0, 0, 1);
        EmitVertex();
    }"""
    top = "in int id[]; flat out int seen; out vec4 shade;"
    primitives = [[int(digit, 16) for digit in each] for each in expected.split()]
    use(taken, "points", 6, body, top)
    gl.glDrawArrays(mode, 0, count)
    drawn = [row[row[:, 3] > 0, 0].tolist() for row in ctx.pixels()[::-1]]
    assert list(filter(None, drawn)) == primitives
    use(taken, "points", 6, body, top, captured=["seen"])
    vertices = [vertex for each in primitives for vertex in each]
    assert capture(gl.GL_POINTS, lambda: gl.glDrawArrays(mode, 0, count)) == (
        vertices,
        len(vertices),
    )


def test_strips_are_cut_and_end_at_max_vertices(ctx):
    body = """for (int k = 0; k < 20; k++) {
        n = k; EmitVertex(); if (k == 4 || k == 6) EndPrimitive();
    }"""
    use("points", "triangle_strip", 11, body, "flat out int n;", captured=["n"])

    def draw():
        gl.glDrawArrays(gl.GL_POINTS, 0, 1)

    assert capture(gl.GL_TRIANGLES, draw) == ([0, 1, 2, 2, 1, 3, 2, 3, 4, 7, 8, 9, 9, 8, 10], 5)
    assert capture(gl.GL_TRIANGLES, draw, words=7) == ([0, 1, 2, 2, 1, 3], 5)
    gl.glProvokingVertex(gl.GL_FIRST_VERTEX_CONVENTION)
    assert capture(gl.GL_TRIANGLES, draw)[0][:6] == [0, 1, 2, 1, 3, 2]
    with refused(gl.GL_INVALID_OPERATION, "makes GL_TRIANGLES"):
        capture(gl.GL_POINTS, draw)


def test_primitives_are_numbered_through_restarts_and_afresh_for_each_instance_and_draw(ctx):
    use(
        "lines",
        "points",
        1,
        "gl_PrimitiveID = gl_PrimitiveIDIn; EmitVertex();",
        captured=["gl_PrimitiveID"],
    )
    gl.glEnable(gl.GL_PRIMITIVE_RESTART)
    gl.glPrimitiveRestartIndex(9)

    def draw():
        indices = np.uint8([0, 1, 2, 9, 3, 4])
        gl.glDrawElementsInstanced(gl.GL_LINE_STRIP, 6, gl.GL_UNSIGNED_BYTE, indices, 2)
        gl.glMultiDrawArrays(gl.GL_LINES, [0, 4], [4, 4], 2)

    assert capture(gl.GL_POINTS, draw)[0] == [0, 1, 2, 0, 1, 2, 0, 1, 0, 1]


@given(st.integers(1, 3000), st.integers(1, 3), st.sampled_from([7, 50, 256]), st.integers(1, 3))
def test_lanes_that_emit_unequally_are_drawn_once_each_and_in_order(
    count, instances, most, threads
):
    softgl.set_threads(threads)
    try:
        with softgl.Context(64, 64) as ctx:
            body = """for (int i = 0; i < id[0] * 5 % 7; i++) {
                int place = (id[0] * 3 + i) % 4096;
                gl_Position = vec4((vec2(place % 64, place / 64) + 0.5) / 32.0 - 1.0, 0, 1);
                shade = vec4(id[0] % 256, i, instance[0], 1) / 255.0;
                EmitVertex();
            }"""
            use("points", "points", most, body, "in int id[], instance[]; out vec4 shade;")
            gl.glEnable(gl.GL_BLEND)
            gl.glBlendFuncSeparate(gl.GL_ONE, gl.GL_ZERO, gl.GL_ONE, gl.GL_ONE)
            gl.glDrawArraysInstanced(gl.GL_POINTS, 0, count, instances)
            picture = ctx.pixels()[::-1].reshape(-1, 4)
    finally:
        softgl.set_threads(None)
    expected = np.zeros((4096, 4), int)
    for vertex in range(count):
        for i in range(vertex * 5 % 7):
            pixel = expected[(vertex * 3 + i) % 4096]
            pixel[:] = vertex % 256, i, instances - 1, pixel[3] + instances
    assert (picture == expected).all()


def layered(target, layers):
    texture = gl.glGenTextures(1)
    gl.glBindTexture(target, texture)
    data = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None
    if target == gl.GL_TEXTURE_CUBE_MAP:
        for face in range(6):
            gl.glTexImage2D(
                gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, gl.GL_RGBA8, 4, 4, 0, *data
            )
    elif target == gl.GL_TEXTURE_1D_ARRAY:
        gl.glTexImage2D(target, 0, gl.GL_RGBA8, 4, layers, 0, *data)
    else:
        gl.glTexImage3D(target, 0, gl.GL_RGBA8, 4, 4, layers, 0, *data)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, texture, 0)
    gl.glViewport(0, 0, 4, 4)


def layer_colors(target, layers):
    faces = range(gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X, gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + 6)
    parts = faces if target == gl.GL_TEXTURE_CUBE_MAP else [target]
    data = b"".join(
        bytes(gl.glGetTexImage(part, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)) for part in parts
    )
    texels = np.frombuffer(data, np.uint8).reshape(layers, -1, 4)
    return [set(map(tuple, layer.tolist())) for layer in texels]


@pytest.mark.parametrize(
    "target",
    [gl.GL_TEXTURE_2D_ARRAY, gl.GL_TEXTURE_3D, gl.GL_TEXTURE_CUBE_MAP, gl.GL_TEXTURE_1D_ARRAY],
)
def test_gl_layer_chooses_the_layer_and_clears_reach_all(ctx, target):
    layered(target, 6)
    body = """stripe(-1, 1, vec4(1, 0, 0, 1), 4); stripe(-1, 1, vec4(1, 0, 0, 1), 1);
        stripe(-1, 1, vec4(0, 1, 0, 1), 4); stripe(-1, 1, vec4(1, 0, 0, 1), 1000);"""
    use("points", "triangle_strip", 16, body, STRIPE)
    gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    gl.glClearColor(0, 0, 1, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    assert layer_colors(target, 6) == [{BLUE}] * 6
    gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    assert layer_colors(target, 6) == [{BLUE}, {RED}, {BLUE}, {BLUE}, {GREEN}, {RED}]


def test_each_layer_has_its_own_depth(ctx):
    depth = gl.glGenTextures(1)
    gl.glBindTexture(gl.GL_TEXTURE_2D_ARRAY, depth)
    gl.glTexImage3D(
        gl.GL_TEXTURE_2D_ARRAY,
        0,
        gl.GL_DEPTH_COMPONENT24,
        4,
        4,
        3,
        0,
        gl.GL_DEPTH_COMPONENT,
        gl.GL_FLOAT,
        None,
    )
    layered(gl.GL_TEXTURE_2D_ARRAY, 4)
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, depth, 0)
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
    gl.glEnable(gl.GL_DEPTH_TEST)
    use(
        "points",
        "triangle_strip",
        4,
        "stripe(-1, 1, vec4(id[0] < 3, id[0] >= 3, 0, 1), id[0] % 3);",
        STRIPE + "in int id[];",
    )
    gl.glDrawArrays(gl.GL_POINTS, 1, 5)
    assert layer_colors(gl.GL_TEXTURE_2D_ARRAY, 4) == [{GREEN}, {RED}, {RED}, {NOTHING}]


def test_every_stage_has_its_textures_uniforms_and_blocks(ctx):
    for unit, color in enumerate((RED, GREEN, BLUE)):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, gl.glGenTextures(1))
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, 1, 1, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, bytes(color)
        )
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, make_buffer(np.float32([-0.5, 0, 0, 0])))
    program = use(
        "points", "triangle_strip", 12,
        """stripe(-1, edge, got[0].color, 0); stripe(edge, 0, texture(s1, vec2(edge)), 3);
        stripe(0, right, vec4(0), 0);""",
        STRIPE + """in V { vec4 color; } got[];
        uniform sampler2D s1; uniform B { float edge; }; uniform float right;""",
        """#version 150
        out V { vec4 color; }; uniform sampler2D s0;
        void main() { color = texture(s0, vec2(0)); }""",
        """#version 150
        in vec4 shade; out vec4 result; uniform sampler2D s2;
        void main() { result = shade.a > 0.0 ? shade : texture(s2, shade.xy); }""",
    )  # fmt: skip
    for unit in range(3):
        gl.glUniform1i(gl.glGetUniformLocation(program, f"s{unit}"), unit)
    gl.glUniform1f(gl.glGetUniformLocation(program, "right"), 0.5)
    gl.glDrawArrays(gl.GL_POINTS, 0, 1)
    assert columns(ctx, 4) == [RED, GREEN, BLUE, NOTHING]
    answer = np.zeros(1, np.int32)
    gl.glGetActiveUniformBlockiv(
        program, 0, gl.GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, answer
    )
    assert answer[0]


def test_the_fragment_stage_gets_the_primitive_id_and_clipping_that_are_written(ctx):
    fragment = "#version 150\nout vec4 c; void main() { c = vec4(gl_PrimitiveID == 7, 0, 0, 1); }"
    body = """for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position; gl_PrimitiveID = 7;
        gl_ClipDistance[0] = -gl_in[i].gl_ClipDistance[1]; EmitVertex();
    }"""
    vertex = "#version 150\nin vec4 p; void main() { gl_Position = p; gl_ClipDistance[1] = p.x; }"
    use("triangles", "triangle_strip", 3, body, "", vertex, fragment)
    gl.glEnable(gl.GL_CLIP_DISTANCE0)
    feed(0, [(-1, -1), (3, -1), (-1, 3)])
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
    assert columns(ctx, 2) == [RED, NOTHING]


def test_classic_drawing_works_around_it(ctx):
    vertex = "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; }"
    geometry = """#version 150 compatibility
        layout(lines) in; layout(triangle_strip, max_vertices = 4) out;
        void main() {
            for (int i = 0; i < 4; i++) {
                gl_Position = gl_ClipVertex = vec4(gl_in[i / 2].gl_Position.x, i % 2 * 2 - 1, 0, 1);
                gl_FrontColor = gl_in[0].gl_FrontColor.grba * 3.0;
                EmitVertex();
            }
        }"""
    stages = (vertex, gl.GL_VERTEX_SHADER), (geometry, gl.GL_GEOMETRY_SHADER)
    gl.glUseProgram(gl.compileProgram(*(gl.compileShader(*stage) for stage in stages)))
    gl.glClipPlane(gl.GL_CLIP_PLANE0, [-1, 0, 0, 0.5])
    gl.glEnable(gl.GL_CLIP_PLANE0)
    for left, color in (-1, RED), (0, GREEN):
        gl.glColor4ub(*color)
        gl.glBegin(gl.GL_LINES)
        gl.glVertex2f(left, 0)
        gl.glVertex2f(left + 1, 0)
        gl.glEnd()
    assert columns(ctx, 4) == [GREEN, GREEN, RED, NOTHING]
    with refused(gl.GL_INVALID_OPERATION, "not GL_QUADS"):
        gl.glBegin(gl.GL_QUADS)
    # Pixel rectangles and the raster position do not pass through the stage.
    gl.glColor4ub(*BLUE)
    gl.glRasterPos2f(-1, -1)
    gl.glBitmap(64, 64, 0, 0, 0, 0, bytes([255] * 512))
    assert colors(ctx) == {BLUE}


def test_a_mode_that_the_layout_does_not_take_is_refused(ctx):
    use("triangles", "triangle_strip", 4, "stripe(-1, 1, vec4(1, 0, 0, 1), 0);", STRIPE)
    for _ in range(2):
        for mode in gl.GL_POINTS, gl.GL_QUADS, gl.GL_POLYGON, gl.GL_TRIANGLES_ADJACENCY:
            with refused(gl.GL_INVALID_OPERATION, "takes GL_TRIANGLES or GL_TRIANGLE_STRIP or"):
                gl.glDrawArrays(mode, 0, 6)
        gl.glDrawArrays(gl.GL_TRIANGLE_FAN, 0, 3)
    assert colors(ctx) == {RED}


def test_the_layout_is_reported_and_survives_a_binary(ctx):
    names = gl.GL_GEOMETRY_INPUT_TYPE, gl.GL_GEOMETRY_OUTPUT_TYPE, gl.GL_GEOMETRY_VERTICES_OUT
    binary, format, length = gl.glGetProgramBinary(
        use("lines_adjacency", "line_strip", 0, "EmitVertex();", STRIPE)
    )
    copy = gl.glCreateProgram()
    gl.glProgramBinary(copy, format, binary, length)
    assert [gl.glGetProgramiv(copy, name) for name in names] == [
        gl.GL_LINES_ADJACENCY,
        gl.GL_LINE_STRIP,
        0,
    ]
    gl.glDrawArrays(gl.GL_LINES_ADJACENCY, 0, 400)
    assert colors(ctx) == {NOTHING}
    with refused(gl.GL_INVALID_OPERATION, "geometry shader"):
        gl.glGetProgramiv(use_program(), names[0])


@pytest.mark.parametrize("most", [32, 256])
def test_the_limits_can_be_reached_with_everything_clipped(ctx, most):
    assert gl.glGetIntegerv(gl.GL_MAX_GEOMETRY_OUTPUT_VERTICES) == 256
    size = gl.glGetIntegerv(gl.GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS) // most // 4
    body = f"""for (int i = 0; i < {most}; i++) {{
        gl_Position = vec4(i % 3 == 1 ? 3 : -1, i % 3 == 2 ? 3 : -1, i % 3 * 2 - 2, 1);
        for (int k = 0; k < {size}; k++) many[k] = vec4(0, 1, 0, 1) / {size};
        EmitVertex();
    }}"""
    fragment = f"""#version 150
        in vec4 many[{size}]; out vec4 c;
        void main() {{ c = vec4(0); for (int k = 0; k < {size}; k++) c += many[k]; }}"""
    use("points", "triangle_strip", most, body, f"out vec4 many[{size}];", fragment=fragment)
    gl.glViewport(0, 0, 8, 8)
    gl.glDrawArraysInstanced(gl.GL_POINTS, 0, 3, 100)
    assert colors(ctx) == {GREEN, NOTHING}
