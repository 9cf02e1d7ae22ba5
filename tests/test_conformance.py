"""The conformance runner must tell a right result from a wrong one."""

import subprocess
import sys
from pathlib import Path

from conformance import harness

DRAWN = """[require]
GLSL >= 1.10
[vertex shader passthrough]
[fragment shader]
uniform vec4 colour;
void main() { gl_FragColor = colour; }
[test]
uniform vec4 colour 0 1 0 1
draw rect -1 -1 2 2
probe all rgba %s
"""
COMPILED = "// [config]\n// expect_result: %s\n// glsl_version: 1.10\n// [end config]\nint a = 1.0;"


def run(*arguments):
    command = [sys.executable, "-m", "conformance", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])


def test_wrong_cases_fail_and_right_ones_pass(tmp_path):
    (tmp_path / "green.shader_test").write_text(
        "\ufeff" + DRAWN % "0 1 0 1", "utf-8", newline="\r\n"
    )
    (tmp_path / "red.shader_test").write_text(DRAWN % "1 0 0 1")
    (tmp_path / "refused.VERT").write_text(COMPILED % "fail")
    (tmp_path / "accepted.vert").write_text(COMPILED % "pass")
    done = run(tmp_path, "--timeout", 300)
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert failures == ["FAIL accepted.vert", "FAIL red.shader_test"]
    assert "2 of 4" in done.stdout
    assert done.returncode == 1


def test_missing_cases_are_named(tmp_path):
    done = run(tmp_path / "absent.zip")
    assert done.returncode == 2
    assert "absent.zip" in done.stderr


def test_a_sample_is_fixed_and_spread_over_the_groups():
    cases = {f"group{n % 5}/case{n}.vert": "" for n in range(500)}
    sample = harness.select(cases, [], 50)
    assert len(sample) == 50
    assert len({name.split("/")[0] for name in sample}) == 5
    assert sample == harness.select(dict(reversed(cases.items())), [], 50)
