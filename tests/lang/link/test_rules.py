"""What links, and what is said about the rest. One row is one program.

A row is `VERSION: vertex shaders | fragment shaders`, with `&` between the shaders of a stage. `@`
stands for "void main() {", which is closed for it, and `P` for writing the position. A refused row
ends in `=> part of the message`.
"""

import pytest

from softgl.lang.link import LinkError, Request, Source, Variant
from softgl.lang.link.linker import link_or_log
from tests.ir.shaders import link

ACCEPTED = """
110: |
110: float a[]; void f(); @ P a[1] = 1.0; f(); & float a[4]; void f() {} |
110: const float c = 1.0; @ P & const float c = 1.0; |
110: @ P | varying vec4 unused; @
110: @ P | varying vec4 v; vec4 uncalled() { return v; } @
120: uniform vec4 u[]; @ P u[1]; | uniform vec4 u[3]; @ gl_FragColor = u[2];
130: out vec4 v; @ P | in vec4 v; @ gl_FragColor = v;
130: smooth out vec4 v; @ P v = vec4(1); | centroid in vec4 v; @ gl_FragColor = v;
140: @ | @
150: out B { vec4 v; } b; @ b.v = vec4(1); | in B { vec4 v; }; @ gl_FragColor = v;
150: uniform A { vec4 v; } b; @ | uniform B { vec3 v; } b; @
330: layout(location = 1) in vec4 a; layout(location = 1) in vec4 b; @ gl_Position = a + b; |
100: uniform highp float u; @ | uniform lowp float u; @ gl_FragColor = vec4(u);
"""

REFUSED = """
110: @ | => does not write gl_Position
110: float a; @ P & int a; | => has type int here, but in another shader float
110: float a[2]; @ P & float a[]; void f() { a[2] = 1.0; } | => float[] with an element [2]
110: float a = 1.0; @ P & float a = 2.0; | => different initializer
110: uniform float u; float a = u; @ P & uniform float u; float a = u; | => must be equal constants
110: uniform float a; @ P & float a; | => is a global here, but in another shader a uniform
110: uniform float u; @ P | uniform int u; @ => has type int here
110: struct S { int a; }; uniform S u; @ P | struct S { int b; }; uniform S u; @ => other members
110: varying vec2 uvs; @ P | varying vec2 uv; @ gl_FragColor.xy = uv; => did you mean 'uvs'?
110: varying vec4 v; @ P | varying vec4 v; @ gl_FragColor = v; => never writes it
110: varying vec3 v; @ P | varying vec4 v; @ => has type vec4 here, but in the vertex shader vec3
110: | void f(); @ f(); gl_FragColor.x = 1.0; & void f() { gl_FragData[0].x = 1.0; } => write both
110: | uniform sampler2D s[33]; @ texture2D(s[0], vec2(0)); => 33 samplers
110: uniform vec4 u[5000]; @ gl_Position = u[0]; | => 20000 uniform components
120: invariant varying vec4 v; @ P | varying vec4 v; @ => 'invariant' in both stages
120: centroid varying vec4 v; @ P & varying vec4 v; | => is 'centroid' in one shader
130: flat out vec4 v; @ P | in vec4 v; @ => is smooth here, but in the vertex shader flat
130: @ P gl_FrontColor.x = 1; | flat in vec4 gl_Color; @ gl_Color; => same interpolation qualifier
130: void f(); @ P gl_ClipVertex.x = 1; & void f() { gl_ClipDistance[0] = 1; } | => use one
150: out vec4 v[33]; @ v[0].x = 1; | => 132 components; the limit is 128
150: in mat4 m[5]; @ gl_Position = m[0][0]; | => the last is 15
150: out B { vec4 a; }; @ | in B { vec4 b; }; @ => members differ
150: out B { vec4 a; } b[2]; @ | in B { vec4 a; } b; @ => not arrays of one size
150: @ | in B { vec4 a; }; @ gl_FragColor = a; => has no 'out' block 'B'
150: uniform B { mat4 m; }; @ | layout(row_major) uniform B { mat4 m; }; @ => 'row_major'
150: uniform B { vec4 v; }; @ | uniform vec4 v; @ => in the block 'B'
150: uniform B { vec4 v[4097]; }; @ | => takes 65552 bytes
150: | layout(origin_upper_left) in vec4 gl_FragCoord; & @ gl_FragCoord; => redeclared the same way
330: | layout(location = 1) out vec4 a, b; @ a = b = vec4(1); => share location 1
330: | layout(location = 1, index = 1) out vec4 a; @ a = vec4(1); => the last is 0
100: uniform highp float u; @ u; | uniform lowp float u; @ u; => another precision
100: @ | invariant gl_FragCoord; @ => only if gl_Position is
300 es: layout(location = 1) in vec4 a; layout(location = 1) in vec4 b; @ | @ => share location 1
"""


def link_row(row):
    version, _, program = row.partition(":")

    def shaders(stage):
        texts = [text.replace(" P ", " gl_Position = vec4(0); ") for text in stage.split("&")]
        return [t.replace("@", "void main() {") + "}" * t.count("@") for t in texts if t.strip()]

    vertex, fragment = f"{program} ".split("|")
    return link(shaders(vertex), shaders(fragment), version)


@pytest.mark.parametrize("row", ACCEPTED.strip().splitlines())
def test_links(row):
    assert "error" not in link_row(row).log


@pytest.mark.parametrize("row", REFUSED.strip().splitlines())
def test_is_refused(row):
    program, message = row.split(" => ")
    with pytest.raises(LinkError) as error:
        link_row(program)
    assert message in error.value.log


def test_es_and_desktop_do_not_mix():
    sources = Source("vertex", "#version 100\nvoid main() {}"), Source("fragment", "void main() {}")
    assert "GLSL ES 1.00 cannot be linked with GLSL 1.10" in link_or_log(
        Request(sources), Variant()
    )


def test_a_message_points_at_the_declaration():
    with pytest.raises(LinkError) as error:
        link("out vec3 v; void main() {}", "\nin vec4 v; void main() {}")
    assert error.value.log.splitlines() == [
        "0:3(9): error: 'v' has type vec4 here, but in the vertex shader vec3",
        "  in vec4 v; void main() {}",
        "          ^",
    ]
