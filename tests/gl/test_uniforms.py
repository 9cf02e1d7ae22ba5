import numpy as np
import pytest
from pyglm import glm

from softgl import gl
from tests.gl.helpers import (
    BLUE,
    GREEN,
    RED,
    colors,
    columns,
    corners,
    feed,
    make_buffer,
    rectangle,
    refused,
    use_program,
)

EVERY_KIND = """#version 330
uniform float f; uniform vec3 v; uniform ivec2 i; uniform uvec4 u; uniform bvec2 b;
uniform mat2x3 m; uniform mat4 big; uniform vec2 pairs[3];
uniform sampler2D flat_one; uniform samplerCube cube;
out vec4 result;
void main() {
    result = big * vec4(v + m * (pairs[i.x] + vec2(b)), f) + vec4(u)
        + texture(flat_one, v.xy) + texture(cube, v);
}
"""
TINTED = """#version 330
uniform vec3 tint = vec3(1, 0, 0);
out vec4 result;
void main() { result = vec4(tint, 1); }
"""
FROM_BLOCK = """#version 330
layout(std140) uniform Paint { vec4 paint; };
out vec4 result;
void main() { result = paint; }
"""


class Uniforms:
    def __init__(self):
        self.program = use_program(fragment=EVERY_KIND)

    def at(self, name):
        return gl.glGetUniformLocation(self.program, name)

    def value(self, name):
        return np.ravel(gl.glGetUniformfv(self.program, self.at(name))).tolist()


@pytest.fixture
def uniforms(ctx):
    return Uniforms()


@pytest.mark.parametrize("warmed", [False, True], ids=["checked", "shortcut"])
@pytest.mark.parametrize(
    ("name", "call", "arguments", "expected"),
    [
        ("f", "glUniform1f", (np.float64(1.5),), [1.5]),
        ("f", "glUniform1f", (-1e60,), [-np.inf]),
        ("v", "glUniform3f", (1, True, 2.5), [1, 1, 2.5]),
        ("v", "glUniform3fv", (1, [1, 2, 3]), [1, 2, 3]),
        ("v", "glUniform3fv", (1, np.arange(6.0)[::2]), [0, 2, 4]),
        ("v", "glUniform3fv", (1, np.arange(5, dtype="f4")), [0, 1, 2]),
        ("v", "glUniform3fv", (1, glm.vec3(1, 2, 3)), [1, 2, 3]),
        ("i", "glUniform2i", (-1, 2), [-1, 2]),
        ("u", "glUniform4ui", (1, 2, 3, -(2**31)), [1, 2, 3, 2**31]),
        ("b", "glUniform2f", (0.5, -0.0), [1, 0]),
        ("b", "glUniform2iv", (1, (0, 7)), [0, 1]),
        ("m", "glUniformMatrix2x3fv", (1, False, range(6)), [0, 1, 2, 3, 4, 5]),
        ("m", "glUniformMatrix2x3fv", (1, True, np.arange(6).reshape(3, 2)), [0, 2, 4, 1, 3, 5]),
        ("m", "glUniformMatrix2x3fv", (1, False, np.arange(6).reshape(3, 2)), [0, 1, 2, 3, 4, 5]),
        ("big", "glUniformMatrix4fv", (1, False, glm.mat4(*range(16))), list(range(16))),
        ("cube", "glUniform1i", (5,), [5]),
    ],
)
def test_what_is_set_is_got(uniforms, warmed, name, call, arguments, expected):
    setter = getattr(gl, call)
    if warmed:
        zeros = (*arguments[:-1], np.zeros(16)) if call.endswith("v") else [0] * len(arguments)
        setter(uniforms.at(name), *zeros)
    setter(uniforms.at(name), *arguments)
    assert uniforms.value(name) == expected


def test_an_array_is_set_from_any_element_up_to_its_end(uniforms):
    gl.glUniform2fv(uniforms.at("pairs[1]"), 9, np.arange(18))
    assert [uniforms.value(f"pairs[{i}]") for i in range(3)] == [[0, 0], [0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("call", "arguments", "code", "message"),
    [
        ("glUniform4f", (9, 9, 9, 9), gl.GL_INVALID_OPERATION, "'v' is of type vec3.*glUniform3f"),
        ("glUniform3i", (9, 9, 9), gl.GL_INVALID_OPERATION, "glUniform3f"),
        ("glUniform3fv", (2, [9] * 6), gl.GL_INVALID_OPERATION, "not an array"),
        ("glUniform3fv", (-1, [9] * 3), gl.GL_INVALID_VALUE, "count is -1"),
        ("glUniform3fv", (1, np.ones(1, "f4")), gl.GL_INVALID_VALUE, "holds 1"),
    ],
)
def test_a_refused_call_keeps_the_value(uniforms, call, arguments, code, message):
    gl.glUniform3fv(uniforms.at("v"), 1, (1, 2, 3))
    with refused(code, message):
        getattr(gl, call)(uniforms.at("v"), *arguments)
    assert uniforms.value("v") == [1, 2, 3]


@pytest.mark.parametrize("bad", [None, "4", (1, 2)])
def test_what_is_not_a_number_is_a_type_error(uniforms, bad):
    gl.glUniform3f(uniforms.at("v"), 1, 2, 3)
    with pytest.raises(TypeError):
        gl.glUniform3f(uniforms.at("v"), 9, 9, bad)
    assert uniforms.value("v") == [1, 2, 3]


def test_location_minus_one_is_ignored_and_other_strays_are_refused(uniforms):
    gl.glUniform1f(-1, 1)
    with refused(gl.GL_INVALID_OPERATION, "location 99"):
        gl.glUniform1f(99, 1)


def test_sampler_mistakes_are_explained(uniforms):
    with refused(gl.GL_INVALID_VALUE, "n for GL_TEXTUREn"):
        gl.glUniform1i(uniforms.at("cube"), gl.GL_TEXTURE1)
    gl.glValidateProgram(uniforms.program)
    assert not gl.glGetProgramiv(uniforms.program, gl.GL_VALIDATE_STATUS)
    with refused(gl.GL_INVALID_OPERATION, "both read texture unit 0"):
        rectangle(RED)


def test_each_draw_and_each_program_keeps_its_own_values(ctx):
    first, second = use_program(fragment=TINTED), use_program(fragment=TINTED)
    tint = gl.glGetUniformLocation(second, "tint")
    for left, color in (-1, (0, 1, 0)), (-0.3, (0, 0, 1)):
        gl.glUniform3f(tint, *color)
        rectangle(RED, left)
    gl.glUseProgram(first)
    rectangle(GREEN, 0.3)
    assert columns(ctx, 3) == [GREEN, BLUE, RED]


def test_switching_between_programs_and_fixed_function(ctx):
    programs = [use_program(fragment=TINTED), use_program(), 0]
    gl.glColor3f(0, 0, 1)
    for stripe, number in enumerate([0, 1, 0, 2, 1, 2]):
        gl.glUseProgram(programs[number])
        rectangle(GREEN, stripe / 3 - 1)
    assert columns(ctx, 6) == [RED, GREEN, RED, BLUE, GREEN, BLUE]


def test_blocks_follow_ranges_bindings_and_writes(ctx):
    program, target = use_program(fragment=FROM_BLOCK), gl.GL_UNIFORM_BUFFER
    with pytest.warns(gl.GLWarning, match="block Paint takes 16 bytes, and binding 0 has 0"):
        rectangle(RED)
    buffer = make_buffer(np.array([RED, GREEN], np.float32) / 255, target)
    gl.glBindBufferBase(target, 0, buffer)
    gl.glBindBufferRange(target, 5, buffer, 16, 16)
    rectangle(RED)
    gl.glUniformBlockBinding(program, 0, 5)
    rectangle(RED, -0.3)
    gl.glBufferSubData(target, 20, np.array([0, 1], np.float32))
    rectangle(RED, 0.3)
    assert columns(ctx, 3) == [RED, GREEN, BLUE]


@pytest.mark.parametrize("size", [16, 20, 4096])
@pytest.mark.parametrize("immediate", [False, True])
def test_each_draw_sees_its_blocks_as_they_were(ctx, size, immediate):
    use_program(
        """#version 330
        layout(location = 0) in vec4 position;
        layout(std140) uniform Place { vec4 shift; };
        void main() { gl_Position = position + shift; }""",
        """#version 330
        layout(std140) uniform Paint { vec4 paint; };
        out vec4 result;
        void main() { result = paint; }""",
    )
    program, buffers = gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM), []
    for binding, name in enumerate(["Place", "Paint"]):
        gl.glUniformBlockBinding(program, gl.glGetUniformBlockIndex(program, name), binding)
        buffers.append(make_buffer(np.zeros(size, np.uint8), gl.GL_UNIFORM_BUFFER))
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, binding, buffers[-1])
    feed(0, corners(right=-0.75))
    paints = [(30 * n, 255 - n, 0, 255) for n in range(8)]
    for n, paint in enumerate(paints):
        for buffer, values in zip(buffers, [(n / 4, 0, 0, 0), np.divide(paint, 255)], strict=True):
            gl.glBindBuffer(gl.GL_UNIFORM_BUFFER, buffer)
            gl.glBufferSubData(gl.GL_UNIFORM_BUFFER, 0, np.array(values, np.float32))
        if immediate:
            gl.glRectf(-1, -1, -0.75, 0)
            gl.glTranslatef(0, 0, 0)
            gl.glRectf(-1, 0, -0.75, 1)
        else:
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
    assert columns(ctx, 8) == paints
    assert colors(ctx) == set(paints)
