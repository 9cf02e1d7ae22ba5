"""Where the linker puts uniforms, attributes, outputs and varyings."""

import subprocess
import sys

import numpy as np
import pytest

from softgl.isa.program import Interpolation, Varying
from softgl.isa.running import run
from softgl.lang.link import LinkError, Variant
from tests.examples import ROOT
from tests.ir.shaders import link, listing, shade


def test_active_uniforms_are_listed_part_by_part():
    linked = link(
        fragment="""
        struct Light { vec3 at; sampler2D map; float sizes[2]; };
        uniform float unused; uniform mat2 m = mat2(1, 2, 3, 4); uniform Light lights[2];
        out vec4 o;
        void main() { o = texture(lights[1].map, m * lights[0].at.xy); }"""
    )
    assert linked.uniforms == (
        ("m", "mat2", 0, 0),
        ("lights[0].at", "vec3", 0, 2),
        ("lights[0].map", "sampler2D", 0, 0),
        ("lights[0].sizes", "float", 2, 3),
        ("lights[1].at", "vec3", 0, 5),
        ("lights[1].map", "sampler2D", 0, 1),
        ("lights[1].sizes", "float", 2, 6),
    )
    assert np.frombuffer(linked.initial, "f").tolist() == [1, 2, 0, 0, 3, 4] + [0] * 26
    assert [sampler.name for sampler in linked.samplers] == ["lights[1].map"]


def test_indices_into_uniforms_are_held_in_range():
    source = """
        struct S { bool b; mat2 m; }; uniform S s[2]; flat in ivec3 i; out vec2 o;
        void main() { o = vec2(s[i.x].b, s[i.x].m[i.y][i.z]); }"""
    values = {"s[0].m": [[1, 2], [3, 4]], "s[1].m": [[5, 6], [7, 8]], "s[1].b": 9}
    got = shade(source, i=[[0, 1, 0], [1, 0, 1], [-7, -1, 5], [99, 2, 2]], **values)
    assert got["o"].tolist() == [[0, 3], [1, 6], [0, 2], [1, 8]]


def test_std140_offsets_are_those_of_the_specification():
    """The example block of ARB_uniform_buffer_object."""
    (block,) = link("""
        struct F { int d; bvec2 e; };
        struct O { uvec3 j; vec2 k; float l[2]; vec2 m; mat3 n[2]; };
        layout(std140) uniform Example {
            float a; vec2 b; vec3 c; F f; float g; float h[2]; mat2x3 i; O o[2];
        };
        void main() {}""").blocks
    offsets = [0, 8, 16, 32, 40, 48, 64, 96, 128, 144, 160, 192, 208, 304, 320, 336, 368, 384]
    assert [member.offset for member in block.members] == offsets
    assert block.members[-1] == ("o[1].n", "mat3", 2, 384, 48, 16, False)
    assert block.size == 480


def test_a_block_is_read_where_its_layout_says():
    source = """
        layout(std140) uniform B { float pad; layout(row_major) mat2x3 m[2]; } b[2];
        flat in ivec2 i; out vec3 o;
        void main() { o = b[1].m[i.x][i.y]; }"""
    words = np.arange(28, dtype="f").tobytes()
    got = shade(source, blocks={1: words}, i=[[0, 0], [1, 1]])
    assert got["o"].tolist() == [[4, 8, 12], [17, 21, 25]]


def test_attributes_go_where_they_are_told_and_the_rest_fill_the_gaps():
    linked = link(
        """layout(location = 2) in vec4 a; in vec4 b, c, unused; in mat3 m;
        void main() { gl_Position = a + b + c + m[0].x + gl_VertexID; }""",
        attribute_bindings=(("a", 9), ("b", 1)),
    )
    locations = {attribute.name: attribute.location for attribute in linked.attributes}
    assert locations == {"a": 2, "b": 1, "c": 0, "m": 3, "gl_VertexID": -1}


def test_outputs_are_bound_and_filled_to_four_components():
    linked = link(
        fragment="out vec2 a; out ivec3 b; void main() { a = vec2(2); b = ivec3(5); }",
        output_bindings=(("a", 3, 0),),
    )
    got = run(linked.fragment, {})
    assert [(output.name, output.location) for output in linked.outputs] == [("a", 3), ("b", 0)]
    assert got["o3"].tolist() == [[2, 2, 0, 1]]
    assert got["o0"].view("i").tolist() == [[5, 5, 5, 1]]


def test_depth_that_is_written_on_one_path_is_kept_on_the_other():
    linked = link(fragment="void main() { if (gl_FragCoord.x > 1.0) gl_FragDepth = 7.0; }")
    assert run(linked.fragment, {"v0": [[0, 0, 0.25], [2, 0, 0.25]]})["o9"][:, 0].tolist() == [
        0.25,
        1,
    ]


def test_varyings_fill_the_fewest_registers_that_interpolation_allows():
    declared = "{0} vec3 a, b; {0} vec2 c; flat {0} int i;"
    linked = link(
        declared.format("out") + "in vec3 p; void main() { a = p; b = -p; c = p.zx; i = 7; }",
        declared.format("in") + "out vec4 o; void main() { o = vec4(a * b + c.xyy, i); }",
    )
    passed = run(linked.vertex, {"v0": [[1, 2, 3]]})
    got = run(linked.fragment, {f"v{n}": passed[f"o{n}"].view("I") for n in (4, 5, 6)})
    assert linked.fragment.varyings == (Varying(), Varying(), Varying(Interpolation.FLAT))
    assert got["o0"].tolist() == [[2, -3, -8, 7]]


FEEDBACK = """out vec2 a[2]; out B { float f; } b;
    void main() { gl_Position = vec4(1, 2, 3, 4); a = vec2[](vec2(0), vec2(5, 6)); b.f = 7; }"""


def test_captured_varyings_outlive_a_fragment_shader_that_ignores_them():
    linked = link(FEEDBACK, "void main() {}", captured=("B.f", "gl_Position", "a[1]"))
    got = run(linked.vertex, {})
    words = [got[f"o{n // 4}"][0, n % 4] for each in linked.captured for n in each.components]
    assert words == [7, 1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("names", "message"), [(("b.f",), "no such output"), (("a", "a[0]"), "more than once")]
)
def test_bad_captures_are_refused(names, message):
    with pytest.raises(LinkError, match=message):
        link(FEEDBACK, captured=names)


def test_a_variant_adds_only_live_state_and_moves_no_uniform():
    source = "uniform vec4 u; void main() { gl_FragColor = u * gl_Color; }"
    variant = Variant(
        vertex_stage="void main() { gl_Position = ftransform(); "
        "gl_FrontColor = gl_LightSource[3].diffuse; gl_TexCoord[0] = gl_Fog.color; }"
    )
    plain, varied = link((), source, "120"), link((), source, "120", variant)
    assert (varied.uniforms, varied.initial) == (plain.uniforms, plain.initial)
    assert varied.state == (
        ("gl_ModelViewProjectionMatrix", "mat4", 1),
        ("gl_LightSource[3].diffuse", "vec4", 5),
    )


def test_an_epilogue_runs_after_a_return_and_before_the_colour_is_copied():
    variant = Variant(
        fragment_epilogue="vec4 sgl_Color; void main() { sgl_Color *= 0.5; }",
        clamp_fragment_colors=True,
        draw_buffers=2,
    )
    source = "void main() { gl_FragColor = vec4(3); return; }"
    assert listing(link((), source, "120", variant).fragment) == ["MOV o0, 0.5", "MOV o1, 0.5"]


def test_two_sided_flat_colours():
    variant = Variant(two_sided=True, flat_colors=True)
    linked = link((), "void main() { gl_FragColor = gl_Color; }", "120", variant)
    assert listing(linked.fragment) == ["SEL o0, v1.x, v4, v5"]
    assert linked.fragment.varyings == (Varying(Interpolation.FLAT),) * 2


def test_a_second_process_links_without_the_compiler(tmp_path, monkeypatch):
    script = """if True:
        import sys
        from softgl.lang.link import Request, Source, check, link
        source = Source("fragment", "void main() { gl_FragColor = sin(gl_FragCoord); }")
        print(check(source).ok, link(Request((source,))).fragment.digest)
        print(any(name.startswith(("softgl.ir", "softgl.lang.parser")) for name in sys.modules))"""
    monkeypatch.setenv("SOFTGL_CACHE_DIR", str(tmp_path))
    cold, warm = (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
        for _ in range(2)
    )
    assert cold[:2] == warm[:2]
    assert (cold[2], warm[2]) == ("True", "False")
