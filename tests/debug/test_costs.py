import numpy as np
import pytest

import softgl
from softgl import debug, gl
from tests.debug.scenes import PLAIN, TRIANGLE, clear, fragment_shader, triangle


def test_counts_of_primitives_and_fragments(ctx):
    whole, far_left = [(-1, -1), (3, -1), (-1, 3)], np.subtract(TRIANGLE, 5).tolist()
    gl.glEnable(gl.GL_CULL_FACE)
    gl.glEnable(gl.GL_DEPTH_TEST)
    with debug.capture() as frame:
        clear()
        triangle(corners=[*whole, *whole, *TRIANGLE[::-1], *far_left])
    (cost,) = frame.costs()
    assert cost[2:12] == (12, 4, 1, 1, 2, 2 * 4096, 4096, 4096, 2.0, cost.instructions)
    vertex, fragment = (len(p.instructions) for p in frame.programs(frame.capture.commands[-1]))
    assert (cost.instructions, cost.lane_use) == (12 * vertex + 4096 * fragment, 1)
    assert cost.milliseconds > 0
    assert str(frame.costs()).split()[:3] == ["draw", "place", "vertices"]


@pytest.mark.parametrize(("turns", "least", "most"), [("20", 0.95, 1), ("20 * (x & 1)", 0.45, 0.6)])
def test_divergence_lowers_lane_use(ctx, turns, least, most):
    body = f"""int x = int(gl_FragCoord.x); color = vec4(0);
    for (int i = 0; i < {turns} + none; i++) color += sin(color + uv.x);"""
    softgl.Program.compile(PLAIN, fragment_shader(body, "uniform int none;")).use()
    with debug.capture() as frame:
        softgl.fullscreen().draw()
    assert least <= frame.costs()[0].lane_use <= most
