"""The largest error of each GLSL transcendental against float64, as docs/numerics.md shows it.

Run it as `python -m benchmarks.accuracy`. Arguments are spread evenly over the float32 bit patterns
of each range, so every binade has its share.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import softgl
from softgl import gl

Array = np.ndarray[Any, Any]

VERTEX = """#version 330
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1); }"""
FRAGMENT = """#version 330
uniform sampler2D arguments;
out float result;
void main() {
    float x = texelFetch(arguments, ivec2(gl_FragCoord.xy), 0).r;
    float y = texelFetch(arguments, ivec2(gl_FragCoord.xy), 0).g;
    result = %s;
}"""
TINY, HUGE = 2.0**-126, 3.4e38


class Case(NamedTuple):
    call: str
    exact: Callable[..., Array]
    ranges: tuple[tuple[float, float], ...]  # of x; a negative start is minus the end
    absolute: bool = False


def both_signs(end: float) -> tuple[tuple[float, float]]:
    return ((-end, end),)


CASES = (
    Case("sin(x)", np.sin, both_signs(100_000), absolute=True),
    Case("cos(x)", np.cos, both_signs(100_000), absolute=True),
    Case("tan(x)", np.tan, both_signs(100)),
    Case("asin(x)", np.arcsin, both_signs(1)),
    Case("acos(x)", np.arccos, both_signs(1)),
    Case("atan(x)", np.arctan, both_signs(1e30)),
    Case("atan(y, x)", lambda x, y: np.arctan2(y, x), both_signs(100)),
    Case("sinh(x)", np.sinh, both_signs(10)),
    Case("cosh(x)", np.cosh, both_signs(10)),
    Case("tanh(x)", np.tanh, both_signs(100)),
    Case("asinh(x)", np.arcsinh, both_signs(1e30)),
    Case("acosh(x)", np.arccosh, ((1.01, 1e30),)),
    Case("atanh(x)", np.arctanh, both_signs(0.999)),
    Case("exp2(x)", np.exp2, both_signs(126)),
    Case("exp(x)", np.exp, both_signs(1)),
    Case("exp(x)", np.exp, both_signs(87)),
    Case("log2(x)", np.log2, ((0.5, 2),), absolute=True),
    Case("log2(x)", np.log2, ((TINY, 0.5), (2, HUGE))),
    Case("log(x)", np.log, ((0.5, 2),), absolute=True),
    Case("log(x)", np.log, ((TINY, 0.5), (2, HUGE))),
    Case("pow(x, y)", np.power, ((0.01, 100),)),
    Case("sqrt(x)", np.sqrt, ((TINY, HUGE),)),
    Case("inversesqrt(x)", lambda x: x**-0.5, ((TINY, HUGE),)),
)


def arguments(ranges: tuple[tuple[float, float], ...], count: int) -> Array:
    """Pairs of x and y; y is within -4..4."""
    parts = []
    for start, end in ranges:
        # Below 2**-30 these functions are their first term.
        bits = np.array([2.0**-30 if start < 0 else start, end], np.float32).view(np.uint32)
        parts.append(np.linspace(*bits, count // len(ranges)).astype(np.uint32).view(np.float32))
        parts[-1][::2] *= np.sign(start)
    y = np.random.default_rng(0).uniform(-4, 4, count).astype(np.float32)
    return np.stack([np.concatenate(parts), y], 1)


def float_texture(layout: int, side: int, pairs: Array | None) -> int:
    texture: int = gl.glGenTextures(1)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout, side, side, 0, gl.GL_RG, gl.GL_FLOAT, pairs)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
    return texture


def largest_error(case: Case, side: int) -> float:
    """Absolute, or in units in the last place, over `side` squared arguments."""
    pairs, results = arguments(case.ranges, side * side), np.empty(side * side, np.float32)
    with softgl.Context(side, side):
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
        target = float_texture(gl.GL_R32F, side, None)
        gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, target, 0)
        float_texture(gl.GL_RG32F, side, pairs)
        vertex = gl.compileShader(VERTEX, gl.GL_VERTEX_SHADER)
        fragment = gl.compileShader(FRAGMENT % case.call, gl.GL_FRAGMENT_SHADER)
        gl.glUseProgram(gl.compileProgram(vertex, fragment))
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        gl.glReadPixels(0, 0, side, side, gl.GL_RED, gl.GL_FLOAT, results)
    exact = case.exact(*pairs.T[: 1 + ("," in case.call)].astype(np.float64))
    unit = 1.0 if case.absolute else np.spacing(np.abs(exact).astype(np.float32))
    return float((np.abs(results - exact) / unit).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=2048, help="its square is the arguments a row")
    side = parser.parse_args().side
    print("| Function | x | Largest error |\n|---|---|---|")
    for case in CASES:
        ranges = ", ".join(f"{start:.3g} to {end:.3g}" for start, end in case.ranges)
        error = largest_error(case, side)
        figure = f"{error:.1e} absolute" if case.absolute else f"{error:.1f} ULP"
        print(f"| `{case.call}` | {ranges} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
