"""Shaders in assembly, shader binaries and program binaries."""

import numpy as np
import pytest

from softgl import gl, isa
from softgl.isa.binary import seal
from softgl.lang import link
from softgl.lang.link.export import named_program
from tests.gl.helpers import refused

VERTEX = """#version 330
struct Light { vec3 tint; float power; };
uniform Light lights[2];
uniform float shared_scale = 0.5;
uniform int which = 1;
layout(location = 0) in vec2 corner;
out vec2 unused, place;
flat out vec3 tint;
void main() {
    unused = -corner;
    place = corner * shared_scale + 0.5;
    tint = lights[which].tint * lights[which].power;
    gl_Position = vec4(corner, 0, 1);
}"""
FRAGMENT = """#version 330
uniform float lift, shared_scale = 0.5;
uniform sampler2D idle, picture;
layout(std140) uniform Extra { float pad, alpha; };
flat in vec3 tint;
in vec2 place;
out vec4 color;
void main() {
    color = vec4(tint * vec3(place, shared_scale) + lift * texture(picture, place).rgb, alpha);
}"""
KINDS = {"vertex": gl.GL_VERTEX_SHADER, "fragment": gl.GL_FRAGMENT_SHADER}
# A program of one fragment shader in format version 1, which every later release must still read.
VERSION_1 = seal(
    b"\x89SGP",
    1,
    b'{"sources": [["fragment", "void main() { gl_FragColor = vec4(0, 1, 0, 1); }"]], '
    b'"attribute_bindings": [], "output_bindings": [], "captured": [], "separate": false}',
)


def from_binary(stage, text):
    linked = link.link(link.Request((link.Source(stage, text),)))
    data = isa.encode(named_program(linked, stage))
    shader = gl.glCreateShader(KINDS[stage])
    gl.glShaderBinary(1, [shader], gl.GL_SHADER_BINARY_FORMAT_SOFTGL, data, len(data))
    return shader


def from_text(stage, text):
    return gl.compileShader(text, KINDS[stage])


def covered(ctx, program):
    gl.glUseProgram(program)
    gl.glRectf(-1, -1, 1, 1)
    return ctx.pixels()


def picture(ctx, program):
    gl.glUseProgram(program)
    gl.glUniform3f(gl.glGetUniformLocation(program, "lights[1].tint"), 1, 0.5, 0.25)
    gl.glUniform1f(gl.glGetUniformLocation(program, "lights[1].power"), 0.75)
    gl.glUniform1f(gl.glGetUniformLocation(program, "lift"), 0.2)
    gl.glUniform1i(gl.glGetUniformLocation(program, "picture"), 2)
    gl.glActiveTexture(gl.GL_TEXTURE2)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, 1, 1, 0, gl.GL_RGBA, gl.GL_FLOAT, [0, 0, 1, 1])
    gl.glUniformBlockBinding(program, gl.glGetUniformBlockIndex(program, "Extra"), 3)
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 3, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_UNIFORM_BUFFER, np.float32([0, 0.6, 0, 0]), gl.GL_STATIC_DRAW)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    return covered(ctx, program)


@pytest.fixture
def expected(ctx):
    program = gl.compileProgram(from_text("vertex", VERTEX), from_text("fragment", FRAGMENT))
    pixels = picture(ctx, program)
    assert pixels[0, -1].tolist() == [190, 95, 75, 153]
    return pixels


@pytest.mark.parametrize(
    ("vertex", "fragment"),
    [(from_binary, from_binary), (from_text, from_binary), (from_binary, from_text)],
)
def test_binaries_draw_what_their_glsl_draws(ctx, expected, vertex, fragment):
    program = gl.compileProgram(vertex("vertex", VERTEX), fragment("fragment", FRAGMENT))
    assert (picture(ctx, program) == expected).all()


def test_a_program_binary_restores_the_program(ctx, expected):
    program = gl.compileProgram(from_text("vertex", VERTEX), from_binary("fragment", FRAGMENT))
    size = gl.glGetProgramiv(program, gl.GL_PROGRAM_BINARY_LENGTH)
    data, kind, length = gl.glGetProgramBinary(program, size)
    assert (kind, length) == (gl.glGetIntegerv(gl.GL_PROGRAM_BINARY_FORMATS), size)
    with refused(gl.GL_INVALID_OPERATION, f"has {size} bytes"):
        gl.glGetProgramBinary(program, size - 1)
    restored = gl.glCreateProgram()
    gl.glProgramBinary(restored, kind, data, length)
    assert (picture(ctx, restored) == expected).all()


def restored(data):
    program = gl.glCreateProgram()
    gl.glProgramBinary(program, gl.GL_PROGRAM_BINARY_FORMAT_SOFTGL, data, len(data))
    return program


def test_a_stored_program_binary_still_loads(ctx):
    assert covered(ctx, restored(VERSION_1))[0, 0].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (VERSION_1[:-1] + b" ", "checksum"),
        (seal(b"\x89SGP", 1, b"[" * 100000), "cannot be used"),
        (
            seal(b"\x89SGP", 1, VERSION_1[16:].replace(b"fragment", b"hull")),
            "'hull' is out of place",
        ),
        (seal(b"\x89SGP", 1, VERSION_1[16:].replace(b"vec4", b"vec5")), "vec5"),
    ],
    ids=["damaged", "nested", "stage", "text"],
)
def test_a_bad_program_binary_fails_the_link(ctx, data, message):
    program = restored(data)
    assert not gl.glGetProgramiv(program, gl.GL_LINK_STATUS)
    assert message in gl.glGetProgramInfoLog(program).decode()


def test_registers_without_names_meet_by_number(ctx):
    program = gl.compileProgram(
        from_text("vertex", ".vertex\nMOV o0, v0\nMOV o7.y, c2.x"),
        from_text("fragment", ".fragment\nMOV o0.xy, v7.xy\nMOV o0.w, c2.y"),
    )
    gl.glUseProgram(program)
    gl.glUniform4f(gl.glGetUniformLocation(program, "c2"), 0.2, 0.4, 0, 0)
    assert covered(ctx, program)[0, 0].tolist() == [0, 51, 0, 102]


def test_assembly_meets_fixed_function(ctx):
    text = "void main() { gl_FragColor = gl_Color.bgra * gl_Fog.density; }"
    program = gl.compileProgram(from_binary("fragment", text))
    gl.glColor3f(1, 0.4, 0)
    gl.glFogf(gl.GL_FOG_DENSITY, 0.8)
    assert covered(ctx, program)[0, 0].tolist() == [0, 82, 204, 204]
    gl.glEnable(gl.GL_ALPHA_TEST)
    gl.glAlphaFunc(gl.GL_LESS, 0.5)
    with refused(gl.GL_INVALID_OPERATION, "cannot be used with the alpha test"):
        gl.glDrawArrays(gl.GL_POINTS, 0, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".fragment\nMOV o0, q", r"0:2\(9\): error: expected a register"),
        (".vertex", "its text is a vertex program"),
        (".fragment\n.varying vec3 place = v4.xyz", "no varying vec3 place"),
        (".fragment\n.uniform int shared_scale = c0", "declare shared_scale differently"),
        (".fragment\n.constants 4\nMOV o0, c[r0.x]", "needs a name for indexed constants"),
        (".fragment\n.sampler sampler3D a = s0\nTEX o0, v0, s0, 2D", "read as a sampler2D"),
    ],
)
def test_assembly_that_does_not_fit_is_refused(ctx, text, message):
    with pytest.raises(gl.GLError, match=message):
        gl.compileProgram(from_text("vertex", VERTEX), from_text("fragment", text))


def test_bad_shader_binaries_are_refused(ctx):
    shader, data = gl.glCreateShader(gl.GL_VERTEX_SHADER), isa.encode(isa.assemble(".fragment"))
    with refused(gl.GL_INVALID_OPERATION, "give it one fragment shader"):
        gl.glShaderBinary(1, [shader], gl.GL_SHADER_BINARY_FORMAT_SOFTGL, data, len(data))
    with refused(gl.GL_INVALID_VALUE, "bytes after its header"):
        gl.glShaderBinary(1, [shader], gl.GL_SHADER_BINARY_FORMAT_SOFTGL, data, len(data) - 4)
    assert not gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS)
