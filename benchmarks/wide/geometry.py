"""The usual uses of geometry shaders, in large draws and in small ones."""

from __future__ import annotations

from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from benchmarks.scenes import camera, shadowed, then
from softgl.transforms import look_at, perspective

WORLD = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform vec3 offset;
out vec3 direction;
void main() { gl_Position = vec4(position + offset, 1); direction = normal; }"""
_TOP = "uniform mat4 view_projection; in vec3 direction[]; out vec3 shade;"
SHADE = "in vec3 shade; out vec4 color; void main() { color = vec4(shade, 1); }"

SPRITES = f"""{_TOP}
layout(points) in; layout(triangle_strip, max_vertices = 4) out;
void main() {{
    for (int i = 0; i < 4; i++) {{
        vec2 corner = vec2(i & 1, i >> 1);
        gl_Position = view_projection * gl_in[0].gl_Position + vec4((corner - 0.5) * 0.06, 0, 0);
        shade = abs(direction[0]) * 0.3 + vec3(corner * 0.1, 0);
        EmitVertex();
    }}
}}"""
NORMALS = f"""{_TOP}
layout(triangles) in; layout(line_strip, max_vertices = 6) out;
void main() {{
    for (int i = 0; i < 3; i++) {{
        for (int end = 0; end < 2; end++) {{
            vec4 along = vec4(direction[i] * 0.1 * end, 0);
            gl_Position = view_projection * (gl_in[i].gl_Position + along);
            shade = direction[i] * 0.5 + 0.5;
            EmitVertex();
        }}
        EndPrimitive();
    }}
}}"""
EXPLODED = f"""{_TOP}
layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
void main() {{
    vec3 a = gl_in[0].gl_Position.xyz;
    vec3 n = normalize(cross(gl_in[1].gl_Position.xyz - a, gl_in[2].gl_Position.xyz - a));
    for (int i = 0; i < 3; i++) {{
        gl_Position = view_projection * (gl_in[i].gl_Position + vec4(n * 0.15, 0));
        shade = n * 0.5 + 0.5;
        EmitVertex();
    }}
}}"""
WIRES = f"""{_TOP}
layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
noperspective out vec3 distances;
void main() {{
    vec4 clip[3];
    vec2 p[3];
    for (int i = 0; i < 3; i++) {{
        clip[i] = view_projection * gl_in[i].gl_Position;
        p[i] = vec2(640, 360) * clip[i].xy / clip[i].w;
    }}
    float area = abs(determinant(mat2(p[1] - p[0], p[2] - p[0])));
    for (int i = 0; i < 3; i++) {{
        gl_Position = clip[i];
        distances = vec3(0);
        distances[i] = area / length(p[(i + 1) % 3] - p[(i + 2) % 3]);
        shade = direction[i] * 0.5 + 0.5;
        EmitVertex();
    }}
}}"""
WIRED = """
in vec3 shade;
noperspective in vec3 distances;
out vec4 color;
void main() {
    color = vec4(shade * smoothstep(0.0, 1.5, min(distances.x, min(distances.y, distances.z))), 1);
}"""
STEP = """
layout(points) in; layout(points, max_vertices = 1) out;
uniform float time;
in vec3 direction[];
out vec3 place, heading;
void main() {
    place = gl_in[0].gl_Position.xyz + direction[0] * time;
    heading = direction[0];
    if (heading.y > 0.0) EmitVertex();
}"""
FACES = """
layout(triangles) in; layout(triangle_strip, max_vertices = 18) out;
uniform mat4 faces[6];
out vec3 place;
void main() {
    for (int face = 0; face < 6; face++) {
        for (int i = 0; i < 3; i++) {
            gl_Layer = face;
            place = gl_in[i].gl_Position.xyz;
            gl_Position = faces[face] * gl_in[i].gl_Position;
            EmitVertex();
        }
        EndPrimitive();
    }
}"""
DISTANCE = "in vec3 place; void main() { gl_FragDepth = length(place) / 20.0; }"
SHADOWED = """
in vec3 v_position, v_normal;
uniform samplerCube shadows;
out vec4 color;
void main() {
    float lit = step(length(v_position) - 0.15, texture(shadows, v_position).r * 20.0);
    color = vec4(vec3(0.15 + lit * max(-dot(normalize(v_normal), normalize(v_position)), 0.0)), 1);
}"""


def sprites(gl: ModuleType, width: int, height: int) -> Draw:
    """100,000 points become small quads, which add up."""
    aim = camera(gl, kit.program(gl, WORLD, SHADE, SPRITES), width / height, 9, 2)
    gl.glDisable(gl.GL_DEPTH_TEST)
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
    rows = np.random.default_rng(2).normal(0, [2] * 3 + [0.5] * 3, (100_000, 6))
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, rows.astype(np.float32), (3, 3))
    return then(aim, lambda: gl.glDrawArrays(gl.GL_POINTS, 0, len(rows)))


def knot(geometry: str, fragment: str, rings: int, gl: ModuleType, width: int, height: int) -> Draw:
    aim = camera(gl, kit.program(gl, WORLD, fragment, geometry), width / height, 5, 6)
    return then(aim, kit.mesh(gl, *kit.knot(rings, rings // 10)))


def small_draws(gl: ModuleType, width: int, height: int) -> Draw:
    """1,000 exploded cubes, with a draw each."""
    uniform = kit.program(gl, WORLD, SHADE, EXPLODED)
    aim, offset_at = camera(gl, uniform, width / height, 60, 30), uniform("offset")
    kit.mesh(gl, *kit.cube())
    offsets = np.random.default_rng(3).uniform(-25, 25, (1000, 3)).tolist()

    def draw() -> None:
        for offset in offsets:
            gl.glUniform3f(offset_at, *offset)
            gl.glDrawElements(gl.GL_TRIANGLES, 36, gl.GL_UNSIGNED_INT, None)

    return then(aim, draw)


def cube_shadows(gl: ModuleType, width: int, height: int) -> Draw:
    """A light at the origin draws all six faces of its shadow map in one pass."""
    size, cube = 512, gl.GL_TEXTURE_CUBE_MAP
    texture = gl.glGenTextures(1)
    gl.glBindTexture(cube, texture)
    for face in range(6):
        layout = gl.GL_DEPTH_COMPONENT24, size, size, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT
        gl.glTexImage2D(gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, *layout, None)
    gl.glTexParameteri(cube, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
    gl.glTexParameteri(cube, gl.GL_TEXTURE_MAG_FILTER, gl.GL_NEAREST)
    shadow_map = gl.glGenFramebuffers(1)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, shadow_map)
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, texture, 0)
    gl.glDrawBuffer(gl.GL_NONE)
    casting = kit.program(gl, WORLD, DISTANCE, FACES)
    ahead = np.repeat(np.eye(3), 2, 0) * np.tile([[1], [-1]], (3, 1))
    ups = [(0, -1, 0)] * 2 + [(0, 0, 1), (0, 0, -1)] + [(0, -1, 0)] * 2
    views = [look_at((0, 0, 0), *each) for each in zip(ahead, ups, strict=True)]
    faces = np.float32(perspective(90, 1, 0.1, 20) @ np.array(views))
    gl.glUniformMatrix4fv(casting("faces"), 6, True, faces)
    lighting = kit.program(gl, glsl.MESH, SHADOWED)
    aim = camera(gl, lighting, width / height, 7, 8)
    floor = kit.boxes(np.float32([[0, -2.5, 0]]), np.float32([[9, 0.1, 9]]))
    meshes = kit.mesh(gl, *kit.knot(300, 30)), kit.mesh(gl, *floor)
    passes = (shadow_map, size, casting.handle), (width, height, lighting.handle)
    return shadowed(gl, *passes, aim, meshes)


def simulated(gl: ModuleType, width: int, height: int) -> Draw:
    """50,000 points are moved and thinned out into a buffer, and drawn from it as quads."""
    count, (query,) = 50_000, np.atleast_1d(gl.glGenQueries(1))
    step = kit.program(gl, WORLD, "void main() {}", STEP)
    kit.capture(gl, step.handle, "place", "heading")
    drawing = kit.program(gl, WORLD, SHADE, SPRITES)
    aim, arrays = camera(gl, drawing, width / height, 9, 2), gl.glGenVertexArrays(2)
    rows = np.random.default_rng(2).normal(0, [2] * 3 + [1] * 3, (count, 6)).astype(np.float32)
    for array in arrays:
        gl.glBindVertexArray(array)
        kit.attributes(gl, rows, (3, 3))
    buffer = int(gl.glGetIntegerv(gl.GL_ARRAY_BUFFER_BINDING))

    def frame(n: int) -> None:
        gl.glUseProgram(step.handle)
        gl.glUniform1f(step("time"), 0.02 * (n % 50))
        gl.glBindVertexArray(arrays[0])
        gl.glBindBufferBase(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer)
        gl.glEnable(gl.GL_RASTERIZER_DISCARD)
        gl.glBeginQuery(gl.GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query)
        gl.glBeginTransformFeedback(gl.GL_POINTS)
        gl.glDrawArrays(gl.GL_POINTS, 0, count)
        gl.glEndTransformFeedback()
        gl.glEndQuery(gl.GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN)
        gl.glDisable(gl.GL_RASTERIZER_DISCARD)
        gl.glUseProgram(drawing.handle)
        gl.glBindVertexArray(arrays[1])
        aim(n)
        gl.glDrawArrays(gl.GL_POINTS, 0, int(gl.glGetQueryObjectuiv(query, gl.GL_QUERY_RESULT)))

    return frame


SCENES = {
    "gs_sprites": Scene(sprites),
    "gs_normals": Scene(partial(knot, NORMALS, SHADE, 300)),
    "gs_wireframe": Scene(partial(knot, WIRES, WIRED, 300)),
    "gs_exploded": Scene(partial(knot, EXPLODED, SHADE, 1000)),
    "gs_feedback": Scene(simulated),
    "gs_small_draws": Scene(small_draws),
    "gs_cube_shadows": Scene(cube_shadows),
}
