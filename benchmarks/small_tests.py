"""What a small test suite does: python -m benchmarks.small_tests BACKEND COUNT

Each test makes a 64 x 64 context, draws a lit mesh with shaders that no other test has, and reads
the picture. `benchmarks.startup` times this from outside.
"""

from __future__ import annotations

import sys

import numpy as np

from benchmarks import backends, glsl, kit

SIZE = 64
# Each with a number in it that a test lengthens.
FRAGMENTS = (
    (glsl.BLINN, "0.15"),
    (glsl.TEXTURED, "0.7"),
    (glsl.NORMAL_COLOR, "0.5"),
    (glsl.PBR, "0.04"),
)


def run_test(backend: str, number: int) -> None:
    fragment, constant = FRAGMENTS[number % len(FRAGMENTS)]
    fragment = fragment.replace(constant, f"{constant}0{number}1")
    vertex = glsl.MESH.replace("position + offset", f"position * 0.25{number}1 + offset")
    with backends.open_context(backend, SIZE, SIZE) as gl:
        uniform = kit.program(gl, vertex, fragment)
        gl.glUniformMatrix4fv(uniform("view_projection"), 1, False, np.eye(4, dtype=np.float32))
        kit.texture(gl, kit.pattern(16, number), mipmaps=False)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        kit.mesh(gl, *kit.knot(30, 6))()
        assert backends.read_rgba(gl, SIZE, SIZE).any(), f"test {number} drew nothing"


if __name__ == "__main__":
    for number in range(int(sys.argv[2])):
        run_test(sys.argv[1], number)
