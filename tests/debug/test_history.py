import numpy as np
import pytest

import softgl
from benchmarks.debugging import captured, chosen_pixels
from benchmarks.scenes import SCENES
from softgl import debug, gl
from tests.debug.scenes import PLAIN, TRIANGLE, clear, fragment_shader, shaded, triangle


def outcomes(history):
    return [event.outcome for event in history]


@pytest.mark.parametrize("name", ["particles", "wireframe", "msaa", "blur", "display_list"])
def test_histories_end_in_the_picture(name, tmp_path):
    frame, picture = captured(SCENES[name], (160, 90), tmp_path / "frame.sgc")
    assert np.array_equal(frame.pixels(), picture)
    for x, y in chosen_pixels(picture, 4):
        history = frame.pixel(x, y)
        assert history[-1].after == history.color == tuple(picture[y, x])


def test_every_fate_in_order(ctx):
    with debug.capture() as frame:
        clear()
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        triangle(0.0)
        triangle(-0.5, corners=TRIANGLE[::-1])
        triangle(0.5)
        for switch in gl.GL_SCISSOR_TEST, gl.GL_ALPHA_TEST, gl.GL_STENCIL_TEST, gl.GL_BLEND:
            gl.glScissor(0, 0, 2, 2)
            gl.glAlphaFunc(gl.GL_GREATER, 0.75)
            gl.glStencilFunc(gl.GL_EQUAL, 3, 0xFF)
            gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
            gl.glEnable(switch)
            triangle(-0.5, (0, 0, 1, 0.2))
            gl.glDisable(switch)
        gl.glColorMask(0, 0, 0, 0)
        triangle(-0.9)
    history = frame.pixel(32, 40)
    assert outcomes(history) == [
        "cleared", "written", "culled", "failed depth", "scissored", "killed", "failed stencil",
        "blended", "masked",
    ]  # fmt: skip
    assert history[3].detail == "as 0.75 is not LESS against 0.5"
    assert history[6].detail == "as 3 is not EQUAL against 0"
    assert (history[7].before, history[7].after) == ((255, 0, 0, 255), (204, 0, 51, 214))
    assert history.color == tuple(ctx.pixels()[40, 32])
    assert history[1].place.text == "gl.glEnd()"
    assert outcomes(frame.pixel(0, 0)) == ["cleared"]


def test_the_primitives_of_one_draw_meet_each_others_depth_and_stencil(ctx):
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glEnable(gl.GL_STENCIL_TEST)
    gl.glStencilFunc(gl.GL_GREATER, 3, 0xFF)
    gl.glStencilOp(gl.GL_KEEP, gl.GL_INCR, gl.GL_INCR)
    with debug.capture() as frame:
        clear()
        gl.glBegin(gl.GL_TRIANGLES)
        for z in 0.0, 0.5, -0.5, -0.75:
            for corner in TRIANGLE:
                gl.glVertex3f(*corner, z)
        gl.glEnd()
    fragments = frame.pixel(32, 32).fragments
    assert outcomes(fragments) == ["written", "failed depth", "written", "failed stencil"]
    assert [each.primitive for each in fragments] == [0, 1, 2, 3]
    assert [vertex.number for vertex in fragments[2].vertices] == [6, 7, 8]
    depths = frame.pixel(32, 32, image=frame.capture.setups[0].targets.depth.image)
    assert [event.after for event in depths] == [(1.0,), (0.5,), (0.5,), (0.25,), (0.25,)]


def test_hundreds_of_instances_on_one_pixel(ctx):
    softgl.Program.compile(PLAIN, fragment_shader("color = vec4(1.0 / 255.0);")).use()
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
    with debug.capture() as frame:
        softgl.VertexArray(TRIANGLE).draw(instances=300)
    history = frame.pixel(32, 32)
    assert [each.instance for each in history] == list(range(300))
    assert [each.after[0] for each in history] == [min(n, 255) for n in range(1, 301)]


def test_inputs_are_the_rasterizers_and_y_counts_from_the_top(ctx):
    (fragment,) = shaded("color = vec4(uv, gl_FragCoord.y / 64.0, 1);").pixel(20, 50).fragments
    assert fragment.inputs["uv"] == pytest.approx((20.5 / 64, 13.5 / 64), abs=1e-4)
    assert fragment.inputs["gl_FragCoord"] == (None, 13.5, None, None)
    assert fragment.vertices[2].outputs["gl_Position"] == pytest.approx((0, 0.8, 0, 1))


def test_an_edge_of_a_multisampled_window(make_context):
    ctx = make_context(samples=4)
    with debug.capture() as frame:
        clear()
        triangle()
    y, x = np.argwhere(ctx.pixels()[..., 0] == 128)[0]
    history = frame.pixel(x, y)
    assert (history[-1].detail, history.color) == ("to 2 of 4 samples", (128, 0, 0, 128))


def test_a_geometry_shader_draws_to_layers(ctx):
    geometry = """#version 330
    layout(triangles) in; layout(triangle_strip, max_vertices = 6) out;
    out vec2 uv;
    void main() {
        for (int n = 0; n < 6; n++) {
            gl_Layer = n / 3; uv = vec2(n / 3); gl_Position = gl_in[n % 3].gl_Position;
            EmitVertex();
            if (n == 2) EndPrimitive();
        }
    }"""
    program = gl.glCreateProgram()
    stages = gl.GL_VERTEX_SHADER, gl.GL_GEOMETRY_SHADER, gl.GL_FRAGMENT_SHADER
    for stage, text in zip(
        stages, (PLAIN, geometry, fragment_shader("color = vec4(uv, 1, 1);")), strict=True
    ):
        gl.glShaderSource(shader := gl.glCreateShader(stage), text)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    gl.glUseProgram(program)
    gl.glBindTexture(gl.GL_TEXTURE_2D_ARRAY, name := gl.glGenTextures(1))
    gl.glTexImage3D(
        gl.GL_TEXTURE_2D_ARRAY, 0, gl.GL_RGBA8, 64, 64, 2, 0, gl.GL_RGBA, gl.GL_FLOAT, None
    )
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, name, 0)
    with debug.capture() as frame:
        softgl.VertexArray(TRIANGLE).draw()
    for layer, color in enumerate([(0, 0, 255, 255), (255, 255, 255, 255)]):
        (fragment,) = frame.pixel(32, 32, layer=layer)
        assert fragment.after == color == tuple(frame.pixels(layer=layer)[32, 32])
        assert fragment.trace().outputs["color"] == (layer, layer, 1, 1)
    assert frame.costs()[0].primitives == 2


def test_a_pixel_that_is_not_there(ctx):
    frame = shaded("color = vec4(1);")
    with pytest.raises(ValueError, match=r"\(64, 0\) is outside the picture, which is 64 x 64"):
        frame.pixel(64, 0)
    with pytest.raises(ValueError, match="no primitive touched"):
        frame.pixel(0, 0).trace()
