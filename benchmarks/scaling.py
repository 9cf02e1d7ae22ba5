"""Time ten times the triangles, pixels and draw calls, and weigh a draw of 20 million triangles."""

from __future__ import annotations

import argparse
import re
from functools import partial
from pathlib import Path

import numpy as np

import softgl
from benchmarks import glsl, kit, scenes
from benchmarks.kit import Scene
from benchmarks.run import median_time, playing
from softgl import gl

SIDE = 3163  # squares along each side of the large grid
GRID = f"""
out vec3 v_normal;
void main() {{
    vec2 p = vec2(gl_VertexID % {SIDE + 1}, gl_VertexID / {SIDE + 1}) / {SIDE}.0 * 2.0 - 1.0;
    v_normal = vec3(p, 1);
    gl_Position = vec4(p, 0, 1);
}}"""
PAIRS = {
    "Triangles: 200,000 to 2 million": [
        Scene(partial(scenes.lit_knot, *shape)) for shape in ((1000, 100), (3125, 320))
    ],
    "Pixels: 1200 x 675 to 3795 x 2135": [
        Scene(scenes.city, *size) for size in ((1200, 675), (3795, 2135))
    ],
    "Draw calls: 2,000 to 20,000": [
        Scene(partial(scenes.draw_calls, count=count)) for count in (2000, 20_000)
    ],
}


def megabytes(field: str) -> float:
    """A figure for this process from Linux."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def large_draw() -> float:
    """How far the resident memory rises during the draw, at the most."""
    with softgl.Context(3840, 2160) as context:
        kit.program(gl, GRID, glsl.NORMAL_COLOR)
        indices = kit.grid_indices(SIDE, SIDE)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, gl.glGenBuffers(1))
        gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, indices, gl.GL_STATIC_DRAW)
        kit.clear(gl)
        gl.glDrawElements(gl.GL_TRIANGLES, 3, gl.GL_UNSIGNED_INT, None)
        gl.glFinish()
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before = megabytes("VmRSS")
        gl.glDrawElements(gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, None)
        gl.glFinish()
        rise = megabytes("VmHWM") - before
        assert np.all(context.pixels()[..., 2] == 255), "the grid must cover every pixel"
    return rise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="timed per scene")
    seconds = parser.parse_args().seconds
    # First, while the threads' working memory is still untouched.
    print(f"A draw of {2 * SIDE**2:,} triangles takes {large_draw():.0f} MB beyond its buffers.\n")
    print("| Ten times the | Before, ms | After, ms | Times as long |\n|---|--:|--:|--:|")
    for name, pair in PAIRS.items():
        times = []
        for scene in pair:
            with playing(scene) as (_, frame):
                times.append(median_time(frame, seconds))
        small, large = times
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
