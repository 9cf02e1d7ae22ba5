"""What each version accepts, and what it says about the rest. One row is one shader.

A row is `VERSION STAGE: source`. `@` stands for "void main() {", which is closed for it, and `¶`
for a line end. A refused row ends in `=> part of the message`.
"""

import pytest

from softgl.lang.compiler import CompileError, compile_shader

ACCEPTED = """
110 v: @ gl_Position = ftransform(); gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord1;
110 v: @ gl_FrontColor = gl_LightSource[0].diffuse * gl_FrontMaterial.shininess;
110 v: float f; float f(float x) { return x; } @ f = f(1.0);
110 v: @ float g(float); float x = g(1.0);
110 v: struct A { struct B { float x; } b; }; @ A a = A(B(1.0));
110 v: float a[]; @ a[3] = 1.0;
110 v: float a[]; float a[4]; uniform int i; @ a[i] = 1.0;
110 v: uniform sampler2D s[2]; uniform int i; @ gl_Position = texture2D(s[i], vec2(0));
110 v: @ float uint, flat, layout, centroid, invariant, highp, mat2x3, case;
110 v: @ float x = 1.0f + 1e3 + .5 + 1.E-2; int n = 0x1F + 017;
110 v: @ int x = 1; { int x = x + 1; }
110 v: struct S { int x; }; @ S S = S(1); S.x++;
110 v: @ while (bool b = gl_Vertex.x > 0.0) { if (b) break; }
110 v: @ for (;;) { break; } do { int i; } while (false); ;
110 v: void f(void); void f() {} @ f(void); true ? f() : f();
110 v: float; struct { float x; } s; ; struct T { int i; }; @ int; T;
110 v: @ vec2 v = vec2(mat2(1.0)); float f = float(v); vec3 w = vec3(v, v);
110 v: @ vec4 v; v.wzyx.xy = v.rr; v.zy[1] = 1.0; (v).x++;
110 f: varying vec4 gl_TexCoord[3]; uniform int i; @ gl_FragData[i] = gl_TexCoord[i];
110 f: uniform sampler2DRect s; @ gl_FragColor = texture2DRect(s, gl_FragCoord.xy);
110 f: #extension GL_EXT_texture_array : enable¶uniform sampler2DArray s;
120 v: const float a[] = float[](1, 2, 3); float b[a.length() + int(a[1])];
120 v: const float c = cos(0.0); float a[int(c)];
120 v: uniform vec2 u = vec2(1, 2); @ float x = 1; vec2 v = ivec2(1) * u;
120 v: float[2] f(float[2] a) { return a; } @ bool b = f(float[2](1, 2)) == float[](1., 2.);
120 v: void f(out int i) { i = 1; } @ float x; f(x);
120 v: invariant gl_Position; invariant centroid varying vec2 v;
120 v: @ mat2x3 a; mat4x2 b; mat4x3 c = a * b; vec2 v = vec3(1) * a; mat2 m = mat2(c);
120 v: @ float a[2]; float b[2] = true ? a : a; (a = b)[0]; (1, a)[0];
130 v: @ uint u = 1u << 2; ivec2 v = ivec2(1) >> 1u; u %= 3u; v = ~v & 1; u = 0xFFFFFFFFu;
130 v: @ switch (1) { case 1: int x = 1; default: x = 2; break; case 1 + 1: ; } switch (1) {}
130 v: out int i; flat out vec4 gl_FrontColor; out float gl_ClipDistance[2];
130 v: precision highp float; lowp vec2 f(const in mediump float x) { return vec2(x); }
130 f: flat in ivec2 i; noperspective centroid in float f; out uvec4 o[2];
140 v: uniform B { layout(row_major) mat4 m; uniform float f[2]; }; @ gl_Position = m * gl_Vertex;
140 v: layout(std140, row_major) uniform; layout(packed, SHARED) uniform B { vec4 v; };
150 v: in vec2 a[2]; out B { flat int i; float f[]; } b; @ b.f[2] = 1.0;
150 v: uniform B { vec4 v; } b[2]; @ gl_Position = b[b.length() - 1].v;
150 v: uniform B { vec4 u; }; out B { vec4 v; }; @ int B;
150 v: out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; }; @ gl_Position.x = 1.0;
150 f: layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
330 f: layout(location = 0, index = 1) out vec4 c; @ c = vec4(gl_PrimitiveID);
330 v: layout(location = 0x2) in mat4 m; const int i = floatBitsToInt(1.0);
100 v: attribute vec4 p; invariant varying lowp vec2 v; @ gl_Position = p;
100 v: float sin(int x) { return sin(1.0); }
100 f: uniform sampler2D s; @ precision lowp float; vec4 c = texture2D(s, gl_PointCoord);
300 f: precision lowp float; flat in int i; layout(location = 1) out vec4 c;
"""

REFUSED = """
110 v: @ float x = 1; => write 1.0
110 v: @ float x = 2.0 * 1; => does not convert integers
110 v: @ int x = 5 % 2; => needs #version 130
110 v: @ float x = 1f; => write 1.0
110 v: @ int x = 09; => octal
110 v: @ float colour; color = 1.0; => did you mean 'colour'?
110 v: @ vec2 uv; uv.z; => no component 'z'; use x or y
110 v: @ vec4 v; v.xg; => mixes letters
110 v: @ vec4 v; v.xx = vec2(1); => repeats a component
110 v: @ vec4 v; v.xyzwx; => more than four
110 v: @ float f; f.x; => has no member 'x'
110 v: @ vec3 v = vec4(1); => add .xyz
110 v: @ vec3(1, 2); => needs 3 components
110 v: @ vec2(1, 2, 3); => one too many
110 v: @ mat2(mat3(1)); => needs #version 120
110 v: @ (float) 1; => no casts
110 v: @ lerp(1., 2., 3.); => GLSL has 'mix'
110 v: @ dot(vec2(1), vec3(1)); => there is no dot(vec2, vec3); there is dot(vec2, vec2)
110 v: @ if (1) ; => must be a bool
110 v: @ vec2(1) < vec2(2); => lessThan()
110 v: @ !bvec2(true); => not()
110 v: @ break; => inside a loop
110 v: @ discard; => only for fragment
110 v: @ gl_FragColor = vec4(1); => only in fragment
110 v: @ gl_Vertex.x = 1.0; => it is an input
110 v: @ gl_TexCoord[8] = vec4(1); => at most 8
110 v: @ float a[2], b[2]; a = b; => an array as a value
110 v: @ float a[2]; a[2]; => has 0 to 1
110 v: @ float a[0]; => above 0
110 v: @ float a[2][2]; => arrays of arrays
110 v: @ int n = 2; float a[n]; => constant expression
110 v: @ int i; float i; => already declared in this scope, on line 2
110 v: @ for (int i = 0; ; ) { int i; } => already declared
110 v: @ uniform float u; => inside a function
110 v: @ int class; => reserved word
110 v: @ int gl_x; => reserved
110 v: @ float x = 1.0¶x++; => expected ';' after '1.0'
110 v: const float c = sin(1.0); => constant expression
110 v: const float c; => needs an initializer
110 v: in vec4 p; => needs #version 130
110 v: layout(location = 0) in vec4 p; => 'layout' is not allowed in GLSL 1.10
110 v: uint u; => needs #version 130
110 v: varying bool b; => cannot be passed between stages
110 v: attribute vec2 a[2]; => needs #version 150
110 v: sampler2D s; => must be a uniform
110 v: float a[]; uniform int i; @ a[i]; => needs a declared size
110 v: float a[]; float f() { return a[4]; } float a[4]; => indexed at 4
110 v: float f() {} => never does
110 v: float f() { return; } => declared to return a float
110 v: void f(int a) { int a; } => already declared
110 v: void f(int); int f(int); => already declared to return void
110 v: void f(in int); void f(out int a) {} => other qualifiers
110 v: void f() {} void f() {} => already defined
110 v: void f(out int i) {} @ f(1); => a constant
110 v: void g(); void f() { g(); } void g() { f(); } => g calls f calls g
110 v: int main() { return 1; } => void main()
110 v: struct S { float x, x; }; => already a member
110 v: struct S { int x; }; @ S(1).y; => no member 'y'
110 v: struct S { sampler2D s; }; uniform S a, b; @ a == b; => samplers
110 v: void main() { => no closing '}'
110 v: float é; => U+00E9
110 f: attribute vec4 a; => only vertex shaders
110 f: @ gl_FragColor = vec4(1); gl_FragData[0] = vec4(1); => cannot write both
120 v: void f(float a, int b); void f(int a, float b); @ f(1, 1); => fits both
120 v: float f() { return 1; } => write 1.0
330 v: float sin(int x) { return 0.; } @ sin(1.0); => hides the built-in ones
120 v: float f; void f(); => already declared
120 v: @ int i; i += 1.0; => cannot hold
120 v: @ vec3 v; v *= mat2x3(1); => cannot hold
120 v: @ float a[] = float[3](1, 2); => 3 arguments
120 v: @ float a[2] = {1., 2.}; => use a constructor
120 v: @ vec2(1).length(); => length(v)
120 v: varying invariant vec2 v; => must come before 'varying'
120 v: @ gl_Position = vec4(1); } invariant gl_Position; void f() { => before it is used
120 v: struct A { struct B { float x; } b; }; => inside a struct
130 v: @ 1u + 1; => convert one
130 v: @ 1.0 % 2.0; => mod()
130 v: @ 1 << ivec2(1); => cannot take an int and an ivec2
130 v: @ int i = 0x100000000; => more than 32 bits
130 v: @ switch (1) { case 1: case 1: ; } => already has case 1
130 v: @ switch (1) { case 1u: ; } => must be an int
130 v: @ switch (1) { case 1: } => add 'break;'
130 v: @ switch (1) { case 1: { case 2: ; } } => directly inside a switch
130 v: @ switch (1) { case 1: continue; } => inside a loop
130 v: flat in int i; => cannot qualify a vertex input
130 v: flat varying float f; => goes with 'in' or 'out'
130 v: precision highp vec2; => only float, int and samplers
130 f: in int i; => 'flat'
130 f: out mat2 m; => cannot be a matrix
130 f: uniform sampler2D s[2]; uniform int i; @ texture(s[i], vec2(0)); => index into samplers
130 f: uniform sampler2D s; @ ivec2 o; textureOffset(s, vec2(0), o); => constant expression
130 f: uniform sampler2D s; @ textureOffset(s, vec2(0), ivec2(40)); => from -8 to 7
140 v: uniform B { vec4 v; } b; => needs #version 150
140 v: uniform B { sampler2D s; }; => cannot hold
140 v: uniform B { vec4 v; }; float B; => name of a block
140 v: layout(std140) uniform vec4 v; => outside a block
150 v: in B { vec4 v; }; => no 'in' blocks
150 v: uniform B { vec4 v; } b[2]; uniform int i; @ b[i].v; => constant expression
150 v: out gl_PerVertex { vec4 gl_Position; }; @ gl_PointSize = 1.0; => not among the members
150 f: vec4 p = gl_FragCoord; in vec4 gl_FragCoord; => before it is used
330 v: @ gl_Position = gl_Vertex; => #version 330 compatibility
330 v: uniform gl_FogParameters fog; => not a type
330 v: layout(location = 0) out vec4 v; => needs GLSL 4.10
330 f: layout(binding = 0) uniform sampler2D s; => glUniform1i
330 f: layout(index = 1) out vec4 c; => needs a location
100 f: float x; => add 'precision mediump float;'
100 v: uniform float u; float x = u; => not constant
100 v: float a[]; => without a size
300 v: float[]; => without a size
100 v: float sin(float x) { return x; } => redefining a built-in
100 v: void f(); void f(); => repeating a prototype
300 v: attribute vec4 p; => not allowed in GLSL ES 3.00
300 v: out int i; => 'flat'
300 v: const int i = (1, 2); => constant expression
300 v: float sin(int x) { return 0.; } => overloading a built-in
300 v: uniform sampler3D s; => no precision
300 f: invariant in lowp float f; => an invariant fragment input
"""


def shader_of(row):
    """The text and the stage."""
    version, stage, text = row[:3], row[4], row[7:].replace("¶", "\n")
    text = text.replace("@", "void main() {") + "}" * text.count("@")
    heading = f"#version {version}{' es' * (version == '300')}\n"
    return heading + text, {"v": "vertex", "f": "fragment"}[stage]


@pytest.mark.parametrize("row", ACCEPTED.strip().splitlines())
def test_accepted(row):
    assert compile_shader(*shader_of(row)).log == ""


@pytest.mark.parametrize("row", REFUSED.strip().splitlines())
def test_refused_with_the_reason(row):
    source, reason = row.split(" => ")
    with pytest.raises(CompileError) as caught:
        compile_shader(*shader_of(source))
    assert reason in caught.value.log.splitlines()[0]
