import ctypes

import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import (
    GREEN,
    PLAIN_FRAGMENT,
    PLAIN_VERTEX,
    colors,
    rectangle,
    refused,
    use_program,
)

VERTEX, FRAGMENT = gl.GL_VERTEX_SHADER, gl.GL_FRAGMENT_SHADER
RICH = """#version 330
struct Lamp { vec3 place; float power[2]; };
uniform Lamp lamps[2];
uniform usampler2DArray ids;
layout(std140, row_major) uniform Scene { float time; mat2x3 turns[2]; };
in mat2 twist;
in ivec3 cell;
out vec4 shade;
void main() {
    gl_Position = vec4(lamps[1].place * lamps[1].power[1] + turns[1] * twist[1], time);
    shade = vec4(texelFetch(ids, cell, 0));
}
"""


def test_compile_program_is_the_short_way(ctx):
    parts = gl.compileShader(PLAIN_VERTEX, VERTEX), gl.compileShader([PLAIN_FRAGMENT], FRAGMENT)
    with gl.compileProgram(*parts):
        rectangle(GREEN)
    assert (colors(ctx), gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM)) == ({GREEN}, 0)


def test_the_short_way_raises_with_the_log(ctx):
    with pytest.raises(RuntimeError, match=r"(?s)vertex shader did not compile.*oops"):
        gl.compileShader("void main() { oops; }", VERTEX)
    with pytest.raises(gl.GLError, match=r"(?s)did not link.*main"):
        gl.compileProgram(gl.compileShader("void helper() { gl_Position = vec4(0); }", VERTEX))


def test_failures_set_a_status_and_a_log_and_using_the_program_explains(ctx):
    shader, program = gl.glCreateShader(VERTEX), gl.glCreateProgram()
    gl.glShaderSource(shader, b"void main() { oops; }")
    gl.glCompileShader(shader)
    log = gl.glGetShaderInfoLog(shader)
    assert not gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS)
    assert gl.glGetShaderiv(shader, gl.GL_INFO_LOG_LENGTH) == len(log) + 1
    gl.glAttachShader(program, shader)
    with refused(gl.GL_INVALID_OPERATION, "glLinkProgram"):
        gl.glUseProgram(program)
    gl.glLinkProgram(program)
    assert not gl.glGetProgramiv(program, gl.GL_LINK_STATUS)
    with refused(gl.GL_INVALID_OPERATION, "oops"):
        gl.glUseProgram(program)


def test_source_takes_and_gives_c_strings(ctx):
    shader, out, length = gl.glCreateShader(VERTEX), ctypes.create_string_buffer(4), ctypes.c_int()
    gl.glShaderSource(shader, 2, (ctypes.c_char_p * 2)(b"abXX", b"cde"), [2, -1])
    gl.glGetShaderSource(shader, 4, length, out)
    assert (gl.glGetShaderSource(shader), out.value, length.value) == (b"abcde", b"abc", 3)


def test_a_failed_relink_goes_on_drawing_with_the_old_program(ctx):
    program = use_program()
    gl.glAttachShader(program, gl.glCreateShader(VERTEX))
    gl.glLinkProgram(program)
    rectangle(GREEN)
    assert not gl.glGetProgramiv(program, gl.GL_LINK_STATUS)
    assert colors(ctx) == {GREEN}


def test_deletion_waits_until_nothing_uses_the_object(ctx):
    program = use_program()
    shader = gl.glGetAttachedShaders(program)[0]
    gl.glDeleteShader(shader)
    gl.glDeleteProgram(program)
    assert gl.glGetShaderiv(shader, gl.GL_DELETE_STATUS)
    rectangle(GREEN)
    gl.glUseProgram(0)
    assert not gl.glIsProgram(program)
    assert not gl.glIsShader(shader)
    assert colors(ctx) == {GREEN}
    with refused(gl.GL_INVALID_VALUE, "has been deleted"):
        gl.glUseProgram(program)


def test_shaders_and_programs_are_not_mixed_up(ctx):
    with refused(gl.GL_INVALID_OPERATION, "names a shader"):
        gl.glLinkProgram(gl.glCreateShader(VERTEX))


def test_bindings_take_effect_at_the_next_link(ctx):
    program = use_program(RICH)
    gl.glBindAttribLocation(program, 9, "twist")
    gl.glBindFragDataLocation(program, 3, b"result")
    assert gl.glGetFragDataLocation(program, "result") == 0
    gl.glLinkProgram(program)
    assert gl.glGetAttribLocation(program, "twist") == 9
    assert gl.glGetFragDataLocation(program, "result") == 3
    assert gl.glGetAttribLocation(program, "absent") == -1


def listing(program, count, describe):
    rows = (describe(program, i) for i in range(gl.glGetProgramiv(program, count)))
    return {name: (size, kind) for name, size, kind in rows}


def test_active_variables_are_listed(ctx):
    program = use_program(RICH)
    assert listing(program, gl.GL_ACTIVE_ATTRIBUTES, gl.glGetActiveAttrib) == {
        b"twist": (1, gl.GL_FLOAT_MAT2),
        b"cell": (1, gl.GL_INT_VEC3),
    }
    uniforms = listing(program, gl.GL_ACTIVE_UNIFORMS, gl.glGetActiveUniform)
    assert uniforms[b"lamps[1].power[0]"] == (2, gl.GL_FLOAT)
    assert uniforms[b"ids"] == (1, gl.GL_UNSIGNED_INT_SAMPLER_2D_ARRAY)
    assert uniforms[b"turns[0]"] == (2, gl.GL_FLOAT_MAT2x3)


def test_locations(ctx):
    program = use_program(RICH)
    endings = "", "[0]", "[1]", "[2]", "[01]", "[-1]"
    found = [gl.glGetUniformLocation(program, f"lamps[1].power{end}") for end in endings]
    assert found == [found[0], found[0], found[0] + 1, -1, -1, -1]
    for name in "lamps", "time", "ids[0]":
        assert gl.glGetUniformLocation(program, name) == -1


def test_blocks_report_their_std140_layout(ctx):
    program = use_program(RICH)
    block = gl.glGetUniformBlockIndex(program, "Scene")
    indices = gl.glGetUniformIndices(program, ["time", "turns", "ids"])

    def ask(pname):
        return gl.glGetActiveUniformsiv(program, 3, indices, pname, np.zeros(3, "i4")).tolist()

    assert ask(gl.GL_UNIFORM_OFFSET) == [0, 16, -1]
    assert ask(gl.GL_UNIFORM_ARRAY_STRIDE) == [0, 48, -1]
    assert ask(gl.GL_UNIFORM_IS_ROW_MAJOR) == [0, 1, 0]
    assert gl.glGetActiveUniformBlockiv(program, block, gl.GL_UNIFORM_BLOCK_DATA_SIZE) == 112
    assert gl.glGetActiveUniformBlockName(program, block) == b"Scene"
    assert gl.glGetUniformBlockIndex(program, "Absent") == gl.GL_INVALID_INDEX
