"""Two galaxies collide. CUDA kernels move the stars in the vertex buffer that GL draws."""

from pathlib import Path

import numpy as np

import softgl
from softgl import gl
from softgl.compute import cuda

kernels = cuda.compile(Path(__file__).with_suffix(".cu"))
THREADS, STEP = 128, 0.01

VERTEX = """#version 330
layout(location = 0) in vec4 body;
uniform mat4 camera;
uniform float height;
out vec3 light;
void main() {
    gl_Position = camera * vec4(body.xyz, 1.0);
    gl_PointSize = clamp(0.07 * height / gl_Position.w, 2.0, 32.0);
    light = gl_VertexID % 2 == 0 ? vec3(0.8, 0.45, 0.2) : vec3(0.25, 0.45, 0.9);
}"""
FRAGMENT = """#version 330
in vec3 light;
out vec4 color;
void main() { color = vec4(light * max(1.0 - 2.0 * distance(gl_PointCoord, vec2(0.5)), 0.0), 1.0); }
"""


def galaxies(count):
    """Bodies and velocities: even ones orbit the first body, and odd ones the second."""
    radius, angle = np.random.RandomState(1).uniform((0.15, 0), (0.9, 2 * np.pi), (count, 2)).T
    side, turning = np.resize([1, -1], count)[:, None], np.arange(count)[:, None] >= 2
    outward = np.stack([np.cos(angle), 0.4 * side[:, 0] * np.cos(angle), np.sin(angle)], 1)
    places = side * (1.3, 0, 0) + turning * radius[:, None] * outward
    onward = np.cross(outward, np.hstack([-0.4 * side, np.ones((count, 1)), 0 * side]))
    velocities = side * (-0.1, 0, 0.3) + turning * onward * 0.9 / np.sqrt(radius[:, None])
    masses = np.where(turning, 0.2 / count, 1)
    return np.hstack([places, masses], dtype="f", casting="unsafe"), velocities.astype("f")


def advance(buffer, velocities, dt):
    count, blocks = len(velocities), -(-len(velocities) // THREADS)
    with cuda.map_buffer(buffer, np.float32) as bodies:
        kernels.accelerate[blocks, THREADS](bodies, velocities, count, dt)
        kernels.move[blocks, THREADS](bodies, velocities, count, dt)


def upload(bodies):
    buffer = gl.glGenBuffers(1)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, bodies.nbytes, bodies, gl.GL_DYNAMIC_DRAW)
    return buffer


if __name__ == "__main__":
    show = softgl.Show("N-body")
    stars = softgl.Program.compile(VERTEX, FRAGMENT)
    bodies, velocities = galaxies(4096)
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    buffer = upload(bodies)
    gl.glVertexAttribPointer(0, 4, gl.GL_FLOAT, False, 0, None)
    gl.glEnableVertexAttribArray(0)
    for switch in gl.GL_PROGRAM_POINT_SIZE, gl.GL_POINT_SPRITE, gl.GL_BLEND:
        gl.glEnable(switch)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
    gl.glClearColor(0.01, 0.01, 0.03, 1)
    for frame in show:
        advance(buffer, velocities, STEP)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        stars.use(camera=frame.orbit(distance=5, pitch=50).matrix, height=frame.height)
        gl.glDrawArrays(gl.GL_POINTS, 0, len(bodies))
