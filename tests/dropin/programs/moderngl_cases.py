"""moderngl in the styles that people write it. These pass on llvmpipe too."""

import threading

import moderngl
import numpy as np
import pytest

COVER = """#version 330
out vec2 uv;
void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
}"""


def standalone(**settings):
    return moderngl.create_standalone_context(backend="egl", **settings)


@pytest.fixture
def ctx():
    context = standalone()
    context.simple_framebuffer((8, 8)).use()
    yield context
    assert context.error == "GL_NO_ERROR"
    context.release()


def shade(ctx, declarations, color, **uniforms):
    source = f"#version 330\nin vec2 uv; out vec4 c; {declarations} void main() {{ c = {color}; }}"
    program = ctx.program(vertex_shader=COVER, fragment_shader=source)
    for name, value in uniforms.items():
        program[name].value = value
    ctx.vertex_array(program, []).render(vertices=3)
    return list(ctx.fbo.read((4, 4, 1, 1), 4))


def test_what_it_reports(ctx):
    assert ctx.version_code >= 330
    assert ctx.info["GL_MAX_TEXTURE_SIZE"] >= 8192
    assert ctx.max_samples >= 4
    assert "GL_ARB_timer_query" in ctx.extensions


def test_uniforms_of_each_kind(ctx):
    declared = "uniform mat2x3 m; uniform int i[2]; uniform bool b; uniform uvec2 u;"
    values = {"m": (0, 0, 0, 0, 0, 1), "i": [0, 1], "b": True, "u": (1, 0)}
    assert shade(ctx, declared, "vec4(m[1].z, i[1], !b, u.x)", **values) == [255, 255, 0, 255]


def test_textures_of_each_kind(ctx):
    ctx.texture_cube((1, 1), 1, bytes(range(10, 70, 10))).use(0)
    ctx.texture3d((1, 1, 2), 1, bytes([5, 6]), dtype="u1").use(1)
    flat = ctx.texture((2, 1), 2, np.array([0, 1, 0, 1], "f2"), dtype="f2")
    flat.swizzle, flat.anisotropy = "GGGG", 4
    ctx.sampler(texture=flat, repeat_x=False, border_color=(0, 0, 0, 0)).use(2)
    declared = "uniform samplerCube a; uniform usampler3D b; uniform sampler2D d;"
    color = "texture(a, vec3(0, 1, 0)).r, texelFetch(b, ivec3(0, 0, 1), 0).r / 255.0"
    found = shade(ctx, declared, f"vec4({color}, texture(d, vec2(0.5)).ra)", a=0, b=1, d=2)
    assert found == [30, 6, 255, 255]


def test_a_depth_texture_reads_as_red_in_a_core_context(ctx):
    depth = ctx.depth_texture((1, 1), np.ones(1, "f4"))
    depth.compare_func = ""
    depth.use()
    assert shade(ctx, "uniform sampler2D d;", "texture(d, uv)") == [255, 0, 0, 255]


def test_points_have_coordinates(ctx):
    ctx.enable(moderngl.PROGRAM_POINT_SIZE)
    program = ctx.program(
        vertex_shader="#version 330\nvoid main() {gl_Position = vec4(0,0,0,1); gl_PointSize = 8;}",
        fragment_shader="#version 330\nout vec4 c; void main() { c = vec4(gl_PointCoord, 0, 1); }",
    )
    ctx.vertex_array(program, []).render(moderngl.POINTS, 1)
    assert list(ctx.fbo.read((0, 0, 1, 1))) == [16, 239, 0]


def test_queries_and_scopes(ctx):
    target = ctx.framebuffer(ctx.texture((8, 8), 4))
    with (
        ctx.scope(target, moderngl.BLEND),
        ctx.query(samples=True, time=True, primitives=True) as q,
    ):
        shade(ctx, "", "vec4(1)")
    assert (q.samples, q.primitives) == (64, 1)
    assert set(target.read()) == {255}


def test_buffers(ctx):
    buffer = ctx.buffer(reserve=8, dynamic=True)
    buffer.clear(chunk=b"ab")
    buffer.write_chunks(b"XY", 0, 4, 2)
    other = ctx.buffer(reserve=4)
    other.orphan(8)
    ctx.copy_buffer(other, buffer)
    assert other.read() == b"XbabYbab"


def test_a_compile_error_has_the_log(ctx):
    with pytest.raises(moderngl.Error, match="nothing"):
        shade(ctx, "", "nothing")


def test_contexts_take_turns(ctx):
    other = standalone()
    target = other.simple_framebuffer((1, 1))
    target.clear(0, 1, 0)
    with ctx:
        assert shade(ctx, "", "vec4(1)") == [255] * 4
    with other:
        assert list(target.read()) == [0, 255, 0]
    other.release()
    ctx.__enter__()


def test_a_context_in_each_thread():
    results = {}

    def work(level):
        ctx = standalone()
        ctx.simple_framebuffer((8, 8)).use()
        results[level] = shade(ctx, "uniform float v;", "vec4(v)", v=level / 255)[0]
        ctx.release()

    threads = [threading.Thread(target=work, args=(level,)) for level in (10, 20, 30)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {10: 10, 20: 20, 30: 30}


def test_a_geometry_shader(ctx):
    program = ctx.program(
        vertex_shader="#version 330\nvoid main() {}",
        geometry_shader="""#version 330
            layout(points) in; layout(points, max_vertices = 3) out; out float n;
            void main() { for (int i = 0; i < 3; ++i) { n = i; EmitVertex(); } }""",
        varyings=["n"],
    )
    out = ctx.buffer(reserve=12)
    ctx.vertex_array(program, []).transform(out, moderngl.POINTS, vertices=1)
    assert np.frombuffer(out.read(), "f4").tolist() == [0, 1, 2]
