"""What geometry shaders may say, alone and in a program."""

import pytest

from softgl.lang import link
from softgl.lang.link import LinkError, Request, Source

LAYOUTS = "layout(lines) in; layout(points, max_vertices = 2) out;"
MAIN = "void main() {}"
POSITION_IN = "in gl_PerVertex { vec4 gl_Position; } gl_in[];"
POSITION_OUT = "out gl_PerVertex { vec4 gl_Position; };"


def source(stage, text):
    return Source(stage, text if text.startswith("#version") else f"#version 150\n{text}")


@pytest.mark.parametrize(
    "text",
    [
        "layout(LINES) in; layout(lines) in; layout(Max_Vertices = 0) out; layout(points) out;",
        "in vec4 a[]; in vec4 b[2]; layout(lines) in; float c[a.length() == 2 ? 1 : -1];",
        "layout(triangles_adjacency) in; float c[gl_in.length() == 6 ? 1 : -1];",
        "in int a[]; flat in int b[]; centroid in float c[]; invariant in float d[]; out int e;",
        "in V { float a[2]; } v[]; out V { float a; } w; struct S { int i; }; in S s[]; out S t;",
        "in gl_PerVertex { float gl_ClipDistance[2]; } gl_in[]; layout(lines) in;"
        "float f(int i) { return gl_in[i].gl_ClipDistance[i]; }",
        POSITION_OUT + "void f() { gl_Layer = gl_PrimitiveID = gl_PrimitiveIDIn; }",
        "void f() { gl_Layer = 0; }" + POSITION_OUT + POSITION_IN,
        POSITION_IN + "void f() { gl_PointSize = 1.0; }",
        "out float gl_ClipDistance[2]; invariant gl_Position;",
        "#version 150 compatibility\nflat out vec4 gl_FrontColor;"
        "void f() { gl_TexCoord[1] = gl_in[0].gl_TexCoord[7] + gl_in[0].gl_BackColor; }",
    ],
)
def test_it_compiles(text):
    assert link.check(source("geometry", text)) == (True, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#version 140\n" + MAIN, "needs #version 150"),
        ("layout(lines) in; layout(points) in;", "already lines"),
        ("layout(lines, points) in;", "cannot be added"),
        ("layout(line_strip) in;", "no input primitive"),
        ("layout(lines) out;", "no output primitive"),
        ("layout(max_vertices = 1) in;", "cannot qualify"),
        ("layout(max_vertices = 1) out; layout(max_vertices = 2) out;", "already 1"),
        ("layout(max_vertices = 257) out;", "the limit is 256"),
        ("layout(max_vertices) out;", "max_vertices = N"),
        ("layout(invocations = 2) in;", "GLSL 4.00"),
        ("layout(points) out vec4 a;", "cannot qualify"),
        ("layout(points) in V { float a; } v[];", "cannot qualify"),
        ("void f() { layout(points) in; }", "declare nothing"),
        ("in vec4 a;", "as a[]"),
        ("in vec4[2] a[];", "arrays of arrays"),
        ("in V { float a; };", "name[]"),
        ("in V { float a; } v;", "name[]"),
        ("varying vec4 a[];", "'in' or 'out'"),
        ("in vec4 a[3]; layout(lines) in;", "with lines it needs 2"),
        ("layout(lines) in; in V { float a; } v[3];", "with lines it needs 2"),
        ("in vec4 a[3]; in vec4 b[2];", "must have 3 elements"),
        ("in float a[]; float f() { return a[2]; } layout(lines) in;", "indexed at 2"),
        ("layout(lines) in; vec4 f() { return gl_in[2].gl_Position; }", "outside"),
        ("int f() { return gl_in.length(); }", "length()"),
        ("vec4 f(int i) { return gl_in[i].gl_Position; }", "input layout first"),
        ("void f() { gl_in[0].gl_PointSize = 1.0; }", "an input"),
        ("vec4 f() { return gl_in[0].gl_FrontColor; }", "no member"),
        ("float f() { return gl_in[0].gl_ClipDistance[8]; }", "at most 8"),
        (POSITION_IN + "float f() { return gl_in[0].gl_PointSize; }", "no member"),
        (POSITION_IN + POSITION_IN, "already a block"),
        ("vec4 f() { return gl_in[0].gl_Position; }" + POSITION_IN, "before 'gl_in' is used"),
        ("in gl_PerVertex { vec4 gl_Position; } other[];", "called gl_in"),
        ("in gl_PerVertex { vec3 gl_Position; } gl_in[];", "already declared"),
        ("in gl_PerVertex { vec4 mine; } gl_in[];", "not a member"),
        ("out gl_PerVertex { int gl_Layer; };", "not a member"),
        ("int f() { return gl_VertexID; }", "only in vertex shaders"),
        ("float f() { return dFdx(1.0); }", "only for fragment shaders"),
        ("void f() { discard; }", "fragment"),
    ],
)
def test_it_is_refused(text, message):
    compiled = link.check(source("geometry", text))
    assert not compiled.ok
    assert message in compiled.log


@pytest.mark.parametrize("stage", ["vertex", "fragment"])
@pytest.mark.parametrize(
    "text",
    ["layout(points) in;", "void f() { EmitVertex(); }", "void f() { gl_Layer = 0; }", POSITION_IN],
)
def test_other_stages_have_none_of_it(stage, text):
    assert not link.check(source(stage, text)).ok


def program(vertex, *geometry, fragment=MAIN):
    stages = [
        ("vertex", vertex),
        *(("geometry", each) for each in geometry),
        ("fragment", fragment),
    ]
    return link.link(Request(tuple(source(stage, text) for stage, text in stages if text)))


READS_A = "void main() { gl_PointSize = a[0]; EmitVertex(); }"
WRITES_A = "out float a; void main() { a = 1.0; }"
READS_POSITION = "void main() { gl_Position = gl_in[1].gl_Position; EmitVertex(); }"


@pytest.mark.parametrize(
    ("shaders", "message"),
    [
        (("", LAYOUTS + MAIN), "needs a vertex shader"),
        ((MAIN, LAYOUTS), "no 'void main()'"),
        ((MAIN, "layout(points, max_vertices = 1) out;" + MAIN), "no input primitive"),
        ((MAIN, "layout(points) in; layout(max_vertices = 1) out;" + MAIN), "no output primitive"),
        ((MAIN, "layout(points) in; layout(points) out;" + MAIN), "no max_vertices"),
        ((MAIN, LAYOUTS + MAIN, "layout(points) in;"), "lines in one shader, points in"),
        ((MAIN, LAYOUTS + MAIN, "layout(max_vertices = 3) out;"), "2 in one shader, 3 in"),
        ((WRITES_A, LAYOUTS, "in float a[3];" + READS_A), "with lines it needs 2"),
        ((MAIN, LAYOUTS + MAIN, "vec4 f() { return gl_in[2].gl_Position; }"), "indexed at 2"),
        ((MAIN, LAYOUTS + "in float a[];" + READS_A), "not an output of the vertex shader"),
        ((WRITES_A, LAYOUTS + "in int a[];" + READS_A), "has type int here"),
        (("out float a[2];" + MAIN, LAYOUTS + "in float a[];" + READS_A), "float[2]"),
        ((WRITES_A, LAYOUTS + "invariant in float a[];" + READS_A), "'invariant' in both"),
        (("out V { int a; } v[2];" + MAIN, LAYOUTS + "in V { int a; } v[];" + MAIN), "arrays"),
        ((POSITION_OUT + MAIN, LAYOUTS + READS_POSITION), "does not redeclare"),
        (
            ("out gl_PerVertex { float gl_PointSize; };" + MAIN, LAYOUTS + POSITION_IN + MAIN),
            "differ",
        ),
        (
            (
                "out gl_PerVertex { float gl_ClipDistance[4]; };" + MAIN,
                LAYOUTS + "in gl_PerVertex { float gl_ClipDistance[2]; } gl_in[];" + MAIN,
            ),
            "float[2] here",
        ),
        (("uniform int u;" + MAIN, LAYOUTS + "uniform float u;" + MAIN), "has type float"),
    ],
)
def test_it_does_not_link(shaders, message):
    with pytest.raises(LinkError) as caught:
        program(*shaders)
    assert message in caught.value.log


def test_the_fragment_stage_sees_only_its_outputs():
    fragment = "in float a; void main() { gl_FragDepth = a; }"
    with pytest.raises(LinkError, match="not an output of the geometry shader"):
        program(WRITES_A, LAYOUTS + MAIN, fragment=fragment)


def test_too_many_components_in_all_are_refused():
    geometry = "layout(points) in; layout(points, max_vertices = 256) out; out float a[17];" + MAIN
    fragment = "in float a[17]; uniform int i; void main() { gl_FragDepth = a[i]; }"
    with pytest.raises(LinkError, match="256 vertices of 17 components"):
        program(MAIN, geometry, fragment=fragment)


def test_layouts_and_inputs_may_be_in_different_shaders():
    linked = program(WRITES_A, "in float a[];" + READS_A, "layout(lines) in;", LAYOUTS)
    assert linked.geometry.geometry == (2, 1, 2)


def test_one_stage_may_spell_out_the_whole_of_gl_pervertex():
    block = "in gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[]; } gl_in[];"
    assert program(
        "void main() { gl_Position = vec4(1); }", LAYOUTS + block + READS_POSITION
    ).geometry


def test_what_no_later_stage_reads_is_not_computed():
    vertex = "in float x; out float a; void main() { a = x; }"
    geometry = LAYOUTS + "in float a[]; out float b; void main() { b = a[0]; EmitVertex(); }"
    assert not program(vertex, geometry).vertex.usage.inputs
    fragment = "in float b; void main() { gl_FragDepth = b; }"
    assert program(vertex, geometry, fragment=fragment).vertex.usage.inputs
