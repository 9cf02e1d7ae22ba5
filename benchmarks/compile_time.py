"""Time from a long shader's source to its first pixel: never seen before, then from the cache.

Each measurement is a new process that has already drawn with a trivial shader. Run it as
`python -m benchmarks.compile_time [LINES ...]`.
"""

from __future__ import annotations

import argparse
import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor

import softgl
from softgl import gl

VERTEX = """#version 330
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1); }"""
HEADING = """#version 330
uniform vec3 eye;
uniform sampler2D image;
out vec4 color;
"""
LAYER = """
// Layer {n}: a lit, rippled sphere over what lies beneath.
vec3 layer{n}(vec3 p, vec3 beneath) {{
    vec3 centre = vec3({0:.6f}, {1:.6f}, {2:.6f});
    vec3 normal = normalize(p - centre);
    float gap = length(p - centre) - {3:.6f};
    for (int octave = 1; octave < 3; octave++) {{
        gap += 0.05 * sin(p.x * float(octave) + {4:.6f});
    }}
    if (gap > 0.5) {{
        return beneath;
    }}
    vec3 halfway = normalize(normalize(eye - p) + vec3(0.0, 1.0, 0.0));
    float diffuse = max(dot(normal, centre.zxy), 0.0);
    float specular = pow(max(dot(normal, halfway), 0.0), 8.0 + {5:.6f});
    vec3 base = texture(image, normal.xy * 0.5 + 0.5).rgb;
    vec3 lit = base * diffuse + specular;
    return mix(lit, beneath, smoothstep(0.0, 0.5, gap));
}}
"""


def shader(lines: int, rng: random.Random) -> str:
    """A fragment shader of about this many lines, all of which reach its output."""
    layers = range(lines // (LAYER.count("\n") + 1))
    functions = [LAYER.format(*(rng.random() for _ in range(6)), n=n) for n in layers]
    calls = [f"    sum = layer{n}(gl_FragCoord.xyz / 8.0, sum);\n" for n in layers]
    main = ["void main() {\n    vec3 sum = eye;\n", *calls, "    color = vec4(sum, 1);\n}\n"]
    return "".join([HEADING, *functions, *main])


def first_pixel(context: softgl.Context, fragment: str) -> None:
    shaders = (VERTEX, gl.GL_VERTEX_SHADER), (fragment, gl.GL_FRAGMENT_SHADER)
    gl.glUseProgram(gl.compileProgram(*(gl.compileShader(*shader) for shader in shaders)))
    gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
    context.pixels()


def measure(fragment: str) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    with softgl.Context(8, 8) as context:
        gl.glBindTexture(gl.GL_TEXTURE_2D, gl.glGenTextures(1))
        white = b"\xff" * 4
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, 1, 1, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, white
        )
        first_pixel(context, HEADING + "void main() { color = texture(image, eye.xy); }")
        clock, processor = time.perf_counter(), time.process_time()
        first_pixel(context, fragment)
        return time.perf_counter() - clock, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", type=int, default=[500, 5000])
    sizes = parser.parse_args().lines
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        pool.submit(measure, shader(0, random.Random(0))).result()  # fills the rest of the cache
        for lines in sizes:
            fragment = shader(lines, random.Random())  # new constants, so that no cache has it
            for state in ("cold", "cached"):
                clock, processor = pool.submit(measure, fragment).result()
                print(
                    f"{lines:6} lines, {state:6}: {1e3 * clock:7.0f} ms ({1e3 * processor:.0f} CPU)"
                )


if __name__ == "__main__":
    main()
