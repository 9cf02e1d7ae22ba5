"""What the optimiser makes of GLSL: the instructions, and the bits that they compute."""

import numpy as np
import pytest

from softgl.isa.running import run
from softgl.lang.link import LinkError, Variant
from softgl.lang.link.export import named_program
from tests.ir.shaders import link, listing, opcodes, shade

HEAD = "in vec4 v; uniform vec4 u; uniform int n; uniform sampler2D s; out vec4 o;\n"


def compiled(body, functions="", capability=2):
    source = f"{HEAD}{functions} void main() {{ {body} }}"
    return link(fragment=source, variant=Variant(capability=capability)).fragment


def test_a_transform_is_four_instructions():
    source = "in vec4 p; uniform mat4 m; void main() { gl_Position = m * p; }"
    assert listing(link(source).vertex) == [
        "MUL r0, c0, v0.x",
        "MAD r0, c1, v0.y, r0",
        "MAD r0, c2, v0.z, r0",
        "MAD o0, c3, v0.w, r0",
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("vec4 a = v.wzyx, b = a.wzyx; o = b;", ["MOV o0, v4"]),
        ("o = clamp(v * u - abs(u), 0.0, 1.0);", ["MAD_SAT o0, v4, c0, -|c0|"]),
        ("o = vec4(sqrt(4.0) * float(7 / 2));", ["MOV o0, 6.0"]),
        ("o = vec4(sin(v).x);", ["SIN o0.x, v4.x", "MOV o0.yzw, o0.x"]),
        ("o = sin(v) * sin(v);", ["SIN r0, v4", "MUL o0, r0, r0"]),
        ("o = v / 4.0;", ["MUL o0, v4, 0.25"]),
        ("o = v / u;", ["RCP r0, c0", "MUL o0, v4, r0"]),
        ("o = v / v.w;", ["RCP r0.w, v4.w", "MUL o0, v4, r0.w"]),
        ("o = u * v.x * v.y;", ["MUL r0.w, v4.x, v4.y", "MUL o0, c0, r0.w"]),
        ("o = pow(v, vec4(4));", ["MUL r0, v4, v4", "MUL o0, r0, r0"]),
        ("if (v.x < 0.0) o = v; else o = u;", ["FLT r0.w, v4.x, 0.0", "SEL o0, r0.w, v4, c0"]),
        ("o = v; for (int i = 0; i < 2; i++) o *= u;", ["MUL r0, v4, c0", "MUL o0, r0, c0"]),
        ("o = v; for (int i = 0; i < n; i++) texture(s, v.xy);", ["MOV o0, v4"]),
    ],
)
def test_listing(body, expected):
    assert listing(compiled(body)) == expected


def test_a_loop_keeps_its_variables_in_place():
    code = opcodes(compiled("o = v; for (int i = 0; i < n; i++) o = o * o + u;"))
    body = code[code.index("LOOP") + 1 : code.index("ENDLOOP")]
    assert body == ["IGE", "IF", "BRK", "ENDIF", "MAD", "IADD"]


def test_an_early_return_becomes_a_branch():
    function = "vec4 f() { if (v.x > 0.0) return texture(s, v.xy); return exp(v); }"
    code = opcodes(compiled("o = f();", function))
    assert "ELSE" in code
    assert "LOOP" not in code


def test_a_long_run_of_returns_does_not_nest():
    returns = "".join(f"if (v.x == {n}.0) return v * {n}.0;" for n in range(150))
    source = f"{HEAD} vec4 f() {{ {returns} return vec4(-1); }} void main() {{ o = f(); }}"
    got = shade(source, v=[[n] * 4 for n in (3, 149, 150)])
    assert got["o"][:, 0].tolist() == [9, 149**2, -1]


@pytest.mark.parametrize("length", [3, 20])
def test_a_write_out_of_range_spares_the_neighbours(length):
    source = f"""flat in int i; out vec3 o;
        struct S {{ float before, a[{length}], after; }};
        void main() {{ S s; s.before = 1.0; s.a[0] = 2.0; s.after = 3.0; s.a[i] = 9.0;
                       o = vec3(s.before, s.a[0], s.after); }}"""
    assert shade(source, i=[-1, 0, length])["o"].tolist() == [[1, 2, 3], [1, 9, 3], [1, 2, 3]]


def test_indexed_constants_become_a_table():
    numbers = ", ".join(f"{n}.0" for n in range(20))
    program = compiled(f"const float a[] = float[]({numbers}); o = vec4(a[n]);")
    assert [row[0] for row in program.table] == [*np.arange(20, dtype="f").view("I")]
    assert program.arrays == ()


def test_varyings_that_nothing_reads_are_not_computed():
    vertex = "in vec4 p; out vec4 a, b; void main() { gl_Position = p; a = sin(p); b = cos(p); }"
    linked = link(vertex, "in vec4 a, b; out vec4 o; void main() { o = b.yyww; }")
    assert listing(linked.vertex) == ["COS o4.xy, v0.yw", "MOV o0, v0"]


@pytest.mark.parametrize(
    "expression", ["floor(v / D.0)", "vec4(ivec4(v / D.0))", "floor(v / u)", "floor(v / v.w)"]
)
@pytest.mark.parametrize("divisor", [3, 7, 41, 47, 255])
def test_whole_quotients_survive_reciprocals(expression, divisor):
    multiples = np.arange(1, 257).reshape(-1, 4)
    multiples[:, 3] = 1
    source = f"{HEAD} void main() {{ o = {expression.replace('D', str(divisor))} + 0.0 * u; }}"
    got = shade(source, v=multiples * divisor, u=[divisor] * 4)
    assert (got["o"] == multiples).all()


def test_equal_products_cancel():
    values = np.random.default_rng(0).random((64, 1)).repeat(4, axis=1)
    got = shade(f"{HEAD} void main() {{ o = vec4(v.x * v.y - v.z * v.w); }}", v=values)
    assert not got["o"].any()


def test_a_position_has_the_same_bits_whatever_else_the_shader_does():
    head = "layout(location = 0) in vec4 p; uniform mat4 m; uniform float k; out vec4 x;"
    position = "vec4 q = p * k; vec4 r = q + p.yzwx / 3.0; gl_Position = m * (r / r.w + q * p);"
    others = [
        ("", ""),
        ("x = k * p + p.yzwx / 3.0 + p * (k * p);", "x += q + r;"),
        ("if (p.x > 0.5) x = sin(p * k);", "for (int i = 0; i < int(k); i++) x *= q;"),
    ]
    random = np.random.default_rng(1).random
    values = {"p": random((64, 4)), "m": random((4, 4)), "k": 1.7}
    positions = set()
    for before, after in others:
        linked = link(f"{head} void main() {{ {before} {position} {after} }}")
        positions.add(run(named_program(linked, "vertex"), values)["o0"].tobytes())
    assert len(positions) == 1


def test_capability_1_unrolls_and_flattens():
    body = """
        o = vec4(0);
        for (int i = 0; i < 40; i++) { if (o.x > v.x && v.y > 0.0) break; o += 1.0; }
        if (v.z < 0.0) discard;"""
    program = compiled(body, capability=1)
    got = run(program, {"v4": [[2.5, 1, 0], [2.5, 0, 0], [0, 0, -1]]})
    assert program.usage.capability == 1
    assert got["o0"][:2, 0].tolist() == [3, 40]
    assert got["alive"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while (o.x < v.x) o += 1.0;", "cannot be unrolled"),
        ("o = vec4(n >> 1);", "ISHR needs capability 2.0"),
    ],
)
def test_capability_1_names_the_line_that_it_cannot_do(line, message):
    with pytest.raises(LinkError, match=rf"0:4\(\d+\): error: .*{message}"):
        compiled(f"o = v;\n{line}\n", capability=1)


def test_nested_loops_do_not_unroll_without_end():
    loops = "".join(f"for (int i{n} = 0; i{n} < 3; i{n}++) " for n in range(20))
    assert len(compiled(f"{loops} o += sin(o + v);").instructions) < 1000


def test_a_shader_past_the_size_limit_is_refused():
    with pytest.raises(LinkError, match="more than 250,000 scalar operations"):
        compiled("float a[60000], b[60000];" + "a = b;" * 40)
