import math

import pytest

from softgl import debug, gl
from tests.debug.scenes import clear, shaded, texture, triangle

LOOP = """float total = 0.0;
for (int i = 0; i < turns; i++)
    total += half_of(float(i));
if (uv.x > 0.5)
    color = vec4(total);
else
    color = vec4(0, uv, 1);"""
HELPERS = "uniform int turns; float half_of(float x) { return x / 2.0; }"


def assigned(trace, name):
    return [line.assigned[name] for line in trace.lines if name in line.assigned]


def test_lines_follow_the_path_that_this_fragment_takes(ctx):
    frame = shaded(LOOP, HELPERS, turns=3)
    right, left = frame.pixel(40, 50).trace(), frame.pixel(20, 50).trace()
    assert assigned(right, "total") == [(0,), (0,), (0.5,), (1.5,)]
    assert assigned(right, "i") == [(0,), (1,), (2,), (3,)]
    assert assigned(right, "x") == [(0,), (1,), (2,)]
    assert {8, 10} & {line.number for line in right.lines} == {8}
    assert {8, 10} & {line.number for line in left.lines} == {10}
    assert right.lines[-1].variables["turns"] == (3,)
    assert right.outputs == {"color": (1.5,) * 4}


def test_instructions_give_what_the_device_did(ctx):
    texture(mipmaps=True)
    body = "color = texture(picture, uv * uv * 30.0) + dFdx(uv.x);"
    (fragment,) = shaded(body, "uniform sampler2D picture;").pixel(31, 33).fragments
    trace = fragment.trace()
    assert trace.outputs == fragment.outputs
    assert trace.registers()["o0"] == fragment.outputs["color"] == assigned(trace, "color")[-1]
    assert "o0" not in trace.registers(0)
    assert any(step.instruction.startswith("TEX") for step in trace.instructions)


def test_the_first_nan_is_the_one_that_is_used(ctx):
    body = """float x = uv.x - 2.0;
float guarded = x > 0.0 ? sqrt(x) : 0.0;
float broken = log2(x);
color = vec4(guarded, broken * 2.0, 0, 1);"""
    trace = shaded(body).pixel(32, 32).trace()
    assert trace.first_nan.span.line == 6
    assert math.isnan(assigned(trace, "broken")[0][0])
    assert "the first NaN is at line 6, `float broken = log2(x);`: LG2" in str(trace)
    assert shaded("color = vec4(sqrt(uv), 0, 1);").pixel(32, 32).trace().first_nan is None


def test_a_value_that_needs_a_dropped_input_is_not_made_up(ctx):
    trace = shaded("float unused = uv.y + 1.0;\ncolor = vec4(uv.x);").pixel(32, 32).trace()
    assert assigned(trace, "unused") == [(None,)]
    assert assigned(trace, "color") == [trace.outputs["color"]]


def test_a_discard_ends_the_trace(ctx):
    trace = shaded("if (uv.x > 0.1) discard;\ncolor = vec4(1);").pixel(32, 32).trace()
    assert (trace.lines[-1].number, trace.outputs) == (4, {})
    assert str(trace).endswith("the fragment is discarded")


def test_a_vertex_of_fixed_function(ctx):
    gl.glTranslatef(0.125, 0, 0)
    with debug.capture() as frame:
        clear()
        triangle()
    vertex = frame.pixel(32, 32).fragments[0].vertices[1]
    trace = vertex.trace()
    assert trace.inputs["gl_Vertex"] == pytest.approx((0.8, -0.8, 0, 1))
    assert assigned(trace, "gl_Position") == [pytest.approx((0.925, -0.8, 0, 1))]
    assert trace.outputs == vertex.outputs
