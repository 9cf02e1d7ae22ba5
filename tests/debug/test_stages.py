import pytest

from tests.cli.command import refusal, softgl

SHADER = """uniform sampler2D picture; uniform int turns; varying vec2 uv;
void main() {
    vec4 sum = vec4(0);
    for (int i = 0; i < turns; i++) sum += texture2D(picture, uv * float(i));
    if (sum.a < 0.5) discard;
    gl_FragColor = sqrt(sum);
}"""
KERNEL = "kernel void root(float x<>, out float r<>) { r = sqrt(x); }"


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ("ir", ["loop:", "break", "= TEX.x (", "= SQRT %", "o0.x = %"]),
        ("isa", ["LOOP", "SQRT"]),
        ("r600", ["LOOP_START_DX10", "SAMPLE", "KILLGT", "t: SQRT_IEEE", "EXP_DONE: PIX0"]),
        ("llvm", ["define void @entry", "llvm.sqrt"]),
        ("native", ["entry:", "sqrt"]),
    ],
)
def test_each_stage_is_shown(tmp_path, stage, words):
    (shader := tmp_path / "a.frag").write_text(SHADER)
    (kernel := tmp_path / "a.br").write_text(KERNEL)
    text = softgl("compile", shader, "--emit", stage).out
    assert [word for word in words if word not in text] == []
    (cuda := tmp_path / "a.cu").write_text("__global__ void root(float *x) { *x = sqrtf(*x); }")
    for file in kernel, cuda:
        assert "sqrt" in softgl("compile", file, "--emit", stage).out.lower()


def test_only_the_isa_has_a_binary(tmp_path):
    assert "not --emit ir" in refusal("compile", "a.frag", "--emit", "ir", "-o", tmp_path / "a.sgb")
