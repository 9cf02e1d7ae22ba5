"""Programs with a beginner's mistake, and what is said of each."""

import contextlib

import numpy as np
import pytest

import softgl
from softgl import debug, gl, glu
from tests.debug.scenes import PLAIN, TRIANGLE, clear, fragment_shader, shaded, texture, triangle

pytestmark = pytest.mark.filterwarnings("ignore::softgl.GLWarning")


def perspective(near=0.1, far=10):
    gl.glMatrixMode(gl.GL_PROJECTION)
    glu.gluPerspective(60, 1, near, far)
    gl.glMatrixMode(gl.GL_MODELVIEW)


def program(body, declarations="", vertex=PLAIN):
    softgl.Program.compile(vertex, fragment_shader(body, declarations)).use()
    softgl.VertexArray(TRIANGLE).draw()


def moved_the_wrong_way():
    perspective()
    gl.glTranslatef(0, 0, 5)
    triangle()


def too_far():
    perspective()
    triangle(z=-20)


def too_near():
    perspective(near=1)
    triangle(z=-0.5)


def clockwise():
    gl.glEnable(gl.GL_CULL_FACE)
    triangle(corners=TRIANGLE[::-1])


def pixel_coordinates():
    triangle(corners=[(10, 10), (50, 10), (30, 50)])


def behind_a_wall():
    gl.glEnable(gl.GL_DEPTH_TEST)
    triangle(z=-0.5)
    triangle(z=0.5, color=(0, 1, 0, 1))


def no_mipmaps():
    texture(mipmaps=False)
    program("color = texture(picture, uv);", "uniform sampler2D picture;")


def matrix_never_set():
    vertex = PLAIN.replace("= position;", "= mvp * position;").replace(
        "void", "uniform mat4 mvp; void"
    )
    program("color = vec4(1);", vertex=vertex)


def colour_never_set():
    program("color = vec4(tint * gain, 1);", "uniform vec3 tint; uniform float gain = 2.0;")


def attribute_never_enabled():
    softgl.Program.compile(PLAIN, fragment_shader("color = vec4(1);")).use()
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_ARRAY_BUFFER, 24, np.float32(TRIANGLE), gl.GL_STATIC_DRAW)
    gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, None)
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)


def array_never_enabled():
    gl.glVertexPointer(2, gl.GL_FLOAT, 0, np.float32(TRIANGLE))
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)


def counted_triangles():
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glVertexPointer(2, gl.GL_FLOAT, 0, np.float32(TRIANGLE))
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 1)


def no_alpha():
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
    triangle(color=(1, 0, 0, 0))


def cleared_too_late():
    triangle()
    clear()


def framebuffer_left_bound():
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, name := gl.glGenRenderbuffers(1))
    gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, 64, 64)
    gl.glFramebufferRenderbuffer(
        gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, name
    )
    triangle()


def old_scissor():
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(0, 60, 4, 4)
    triangle()


def empty_viewport():
    gl.glViewport(0, 0, 0, 0)
    triangle()


def colours_masked():
    gl.glColorMask(False, False, False, False)
    triangle()


def stencil_never_drawn():
    gl.glEnable(gl.GL_STENCIL_TEST)
    gl.glStencilFunc(gl.GL_EQUAL, 1, 0xFF)
    triangle()


def tiny():
    triangle(corners=np.multiply(TRIANGLE, 0.001))


def all_discarded():
    program("if (uv.x < 2.0) discard; color = vec4(1);")


def normalized_zero():
    program("color = vec4(normalize(vec3(uv - uv, 0) * uv.x), 1);")


def wrong_mode():
    with contextlib.suppress(softgl.GLError):
        gl.glBegin(gl.GL_TEXTURE_2D)
    gl.glGetError()


MISTAKES = [
    (moved_the_wrong_way, "behind the camera", "w <= 0"),
    (too_far, "beyond the far plane", "far distance"),
    (too_near, "before the near plane", "z < -w"),
    (clockwise, "wound the wrong way", "glFrontFace"),
    (pixel_coordinates, "off the screen", "(10, 10, 0, 1)"),
    (behind_a_wall, "hidden", "LESS"),
    (no_mipmaps, "black", "is incomplete, so picture reads as opaque black"),
    (matrix_never_set, "collapsed", "uniform mat4 mvp was never set"),
    (colour_never_set, "black", "uniform vec3 tint was never set"),
    (attribute_never_enabled, "no area", "glEnableVertexAttribArray"),
    (array_never_enabled, "never drawn", "glEnableClientState(GL_VERTEX_ARRAY)"),
    (counted_triangles, "no primitives", "1 vertex cannot make one of GL_TRIANGLES"),
    (no_alpha, "transparent", "alpha of 0"),
    (cleared_too_late, "cleared afterwards", "scenes.py"),
    (framebuffer_left_bound, "never shown", "renderbuffer 1"),
    (old_scissor, "scissored", "glScissor(0, 60, 4, 4)"),
    (empty_viewport, "outside the viewport", "glViewport(0, 0, 0, 0)"),
    (colours_masked, "masked", "glColorMask"),
    (stencil_never_drawn, "failed stencil", "stencil test"),
    (tiny, "between the pixels", "too small"),
    (all_discarded, "discarded", "discard"),
    (normalized_zero, "NaN colour", "nan"),
    (wrong_mode, "never drawn", "GL_TEXTURE_2D is not a primitive mode"),
]


@pytest.mark.parametrize(
    ("draw", "ending", "words"), MISTAKES, ids=[m[0].__name__ for m in MISTAKES]
)
def test_a_mistake_is_explained(ctx, draw, ending, words):
    with debug.capture() as frame:
        clear()
        draw()
    (finding,) = frame.explain()
    assert finding.ending == ending
    assert words in str(finding)
    assert len(finding.causes) <= 1


def test_depth_that_is_never_cleared(ctx):
    gl.glEnable(gl.GL_DEPTH_TEST)
    triangle()
    with debug.capture() as frame:
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        triangle()
    (finding,) = frame.explain()
    assert finding.ending == "hidden"
    assert "GL_DEPTH_BUFFER_BIT" in finding.detail


def test_a_block_that_never_ends(ctx):
    with debug.capture() as frame:
        gl.glBegin(gl.GL_TRIANGLES)
        gl.glVertex2f(0, 0)
    gl.glEnd()
    (finding,) = frame.explain()
    assert (finding.call, finding.detail) == ("glBegin(GL_TRIANGLES)", "it has had no glEnd")


def test_fixed_function_skips_an_incomplete_texture_every_frame(ctx):
    texture(mipmaps=False)
    gl.glEnable(gl.GL_TEXTURE_2D)
    triangle()
    with debug.capture() as frame:
        triangle(color=(1, 1, 1, 1))
    (finding,) = frame.explain()
    assert finding.ending == "drawn"
    assert "that unit is skipped" in finding.causes[0]


def test_a_sound_frame_has_no_findings_though_a_uniform_is_left_at_zero(ctx):
    findings = shaded("color = vec4(uv + shift, 0, 1);", "uniform vec2 shift;").explain()
    assert not findings
    assert str(findings) == "Every draw changed the picture."


def test_a_uniform_that_was_set_to_zero_is_not_blamed(ctx):
    (finding,) = shaded("color = vec4(tint, 1);", "uniform vec3 tint;", tint=(0, 0, 0)).explain()
    assert (finding.ending, finding.causes) == ("black", ())
