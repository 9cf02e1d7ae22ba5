"""A hundred lit, textured rings of 1,000 triangles, each a draw with its own uniforms."""

import sys

import common
import moderngl
import numpy as np

SIZE = 1280, 720
VERTEX = """
#version 330
uniform mat4 model;
in vec3 position, normal;
in vec2 texel;
out vec3 facing;
out vec2 uv;
void main() {
    vec4 p = model * vec4(position, 1);
    gl_Position = vec4(p.x * 0.9, p.y * 1.6, -1.2 * p.z - 2.2, -p.z);
    facing = mat3(model) * normal;
    uv = texel;
}
"""
FRAGMENT = """
#version 330
uniform sampler2D pattern;
uniform vec3 tint;
in vec3 facing;
in vec2 uv;
out vec4 color;
void main() {
    vec3 n = normalize(facing), l = normalize(vec3(1, 2, 3));
    float gleam = pow(max(dot(n, normalize(l + vec3(0, 0, 1))), 0.0), 40.0);
    color = vec4(texture(pattern, uv).rgb * tint * (0.2 + max(dot(n, l), 0.0)) + gleam, 1);
}
"""

ctx = moderngl.create_context(standalone=True, backend="egl")
target = ctx.simple_framebuffer(SIZE)
target.use()
ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
program = ctx.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
pattern = ctx.texture((256, 256), 3, common.checks())
pattern.build_mipmaps()
pattern.use()
*columns, triangles = common.torus(25, 20)
layout = ctx.buffer(np.hstack(columns)), "3f 3f 2f", "position", "normal", "texel"
ring = ctx.vertex_array(program, [layout], ctx.buffer(triangles.astype("u4")))
pixels = np.empty((SIZE[1], SIZE[0], 4), "u1")


def frame(n):
    i, models = np.arange(100), np.tile(np.eye(4, dtype="f4"), (100, 1, 1))
    models[:, 1, 1] = models[:, 2, 2] = np.cos(0.1 * n + i)
    models[:, 1, 2], models[:, 2, 1] = np.sin(0.1 * n + i), -np.sin(0.1 * n + i)
    models[:, 3, :3] = np.column_stack([2.4 * (i % 10) - 11, 1.4 * (i // 10) - 6, i % 3 - 12])
    target.clear(0.1, 0.1, 0.2)
    for k, model in enumerate(models):
        program["model"].write(model)
        program["tint"].value = 1, 1 - k / 200, 0.5 + k / 200
        ring.render()
    target.read_into(pixels, components=4)
    return pixels[::-1]


common.save(frame(7)) if "--once" in sys.argv else common.time_frames(frame)
