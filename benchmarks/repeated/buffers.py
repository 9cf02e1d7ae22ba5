"""Ways to give each object its vertices, its indices or its uniform block."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from itertools import cycle
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from benchmarks.scenes import camera, then
from benchmarks.wide import calls, shaders
from benchmarks.wide.habits import OBJECTS, placed, upload

Object = Callable[[], None]
Mesh = tuple[np.ndarray, np.ndarray]

CUBE = kit.boxes(np.zeros((1, 3)), np.full((1, 3), 0.12))
_vertices, _indices = kit.knot(24, 6)
KNOT = _vertices * np.float32([0.1] * 3 + [1] * 5), _indices
RING = 3 * OBJECTS  # cubes


def fill(gl: ModuleType, target: int, data: np.ndarray) -> None:
    gl.glBufferData(target, data.nbytes, data, gl.GL_STREAM_DRAW)


def write_mapped(gl: ModuleType, target: int, offset: int, data: np.ndarray, bits: int) -> None:
    address = gl.glMapBufferRange(target, offset, data.nbytes, gl.GL_MAP_WRITE_BIT | bits)
    ctypes.memmove(address, data.ctypes.data, data.nbytes)
    gl.glUnmapBuffer(target)


def fresh(mesh: Mesh, gl: ModuleType) -> Object:
    """A vertex array and two buffers are made, drawn and deleted."""

    def draw() -> None:
        kit.mesh(gl, *mesh)()
        queries = gl.GL_ARRAY_BUFFER_BINDING, gl.GL_ELEMENT_ARRAY_BUFFER_BINDING
        gl.glDeleteBuffers(2, [int(gl.glGetIntegerv(each)) for each in queries])
        gl.glDeleteVertexArrays(1, [int(gl.glGetIntegerv(gl.GL_VERTEX_ARRAY_BINDING))])

    return draw


def refilled(mesh: Mesh, gl: ModuleType) -> Object:
    model = kit.mesh(gl, *mesh)

    def draw() -> None:
        fill(gl, gl.GL_ARRAY_BUFFER, mesh[0])
        fill(gl, gl.GL_ELEMENT_ARRAY_BUFFER, mesh[1])
        model()

    return draw


def resized(mesh: Mesh, orphans: bool, gl: ModuleType) -> Object:
    """Batches of many lengths go through one buffer, which is just as long or else far longer."""
    kit.mesh(gl, *mesh)
    corners = mesh[0][mesh[1]]
    batches = cycle([corners[: len(corners) * n // 36 * 3].copy() for n in range(3, 13)])

    def draw() -> None:
        batch = next(batches)
        if orphans:
            gl.glBufferData(gl.GL_ARRAY_BUFFER, 1 << 17, None, gl.GL_STREAM_DRAW)
            gl.glBufferSubData(gl.GL_ARRAY_BUFFER, 0, batch.nbytes, batch)
        else:
            fill(gl, gl.GL_ARRAY_BUFFER, batch)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, len(batch))

    return draw


def mapped(gl: ModuleType) -> Object:
    cube = kit.mesh(gl, *CUBE)

    def draw() -> None:
        write_mapped(gl, gl.GL_ARRAY_BUFFER, 0, CUBE[0], gl.GL_MAP_INVALIDATE_BUFFER_BIT)
        cube()

    return draw


def ring(maps: bool, gl: ModuleType) -> Object:
    """Each cube goes to the next place in a large buffer that is never orphaned."""
    vertices, places = CUBE[0], cycle(range(RING))
    kit.mesh(gl, np.tile(vertices, (RING, 1)), CUBE[1])

    def draw() -> None:
        offset = next(places) * vertices.nbytes
        if maps:
            write_mapped(gl, gl.GL_ARRAY_BUFFER, offset, vertices, gl.GL_MAP_UNSYNCHRONIZED_BIT)
        else:
            gl.glBufferSubData(gl.GL_ARRAY_BUFFER, offset, vertices.nbytes, vertices)
        gl.glDrawElementsBaseVertex(gl.GL_TRIANGLES, 36, gl.GL_UNSIGNED_INT, None, offset // 32)

    return draw


def faces(indexed: bool, gl: ModuleType) -> Object:
    """A cube's six faces are the six draws of one call."""
    kit.mesh(gl, *CUBE)
    if indexed:
        counts, offsets = np.full(6, 6, np.int32), (ctypes.c_void_p * 6)(*range(0, 144, 24))
        kind = gl.GL_UNSIGNED_INT
        return partial(gl.glMultiDrawElements, gl.GL_TRIANGLES, counts, kind, offsets, 6)
    firsts, counts = np.arange(0, 24, 4, dtype=np.int32), np.full(6, 4, np.int32)
    return partial(gl.glMultiDrawArrays, gl.GL_TRIANGLE_STRIP, firsts, counts, 6)


def own_block(gl: ModuleType, name: int, matrix: np.ndarray) -> None:
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, name)
    gl.glBufferSubData(gl.GL_UNIFORM_BUFFER, 0, 64, matrix)


def mapped_block(gl: ModuleType, _name: int, matrix: np.ndarray) -> None:
    write_mapped(gl, gl.GL_UNIFORM_BUFFER, 0, matrix, 0)


def blocks(send: Callable[..., None], gl: ModuleType, width: int, height: int) -> Draw:
    uniform = kit.program(gl, shaders.MODEL_BLOCK, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.4, 0.7, 0.3)
    cube, matrices = calls.small_cube(gl), [each.T.copy() for each in calls.placements()[:OBJECTS]]
    objects = [(upload(gl, gl.GL_UNIFORM_BUFFER, matrix), matrix) for matrix in matrices]
    gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, objects[0][0])

    def draw() -> None:
        for name, matrix in objects:
            send(gl, name, matrix)
            cube()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


DRIFT = """
layout(location = 0) in vec4 before;
out vec4 place;
void main() { gl_Position = place = vec4(-before.y, before.x, before.zw); }"""


def fed_back(count: int, steps: int, gl: ModuleType, _width: int, _height: int) -> Draw:
    """Points are moved from one buffer to another, some steps a frame, and a thousand are shown."""
    uniform = kit.program(gl, DRIFT, "out vec4 color; void main() { color = vec4(1); }")
    kit.capture(gl, uniform.handle, "place")
    points = np.float32(np.random.default_rng(1).uniform((-1, -1, 0, 1), (1, 1, 0, 1), (count, 4)))
    names = [upload(gl, gl.GL_ARRAY_BUFFER, points) for _ in range(2)]
    gl.glEnableVertexAttribArray(0)

    def frame(_n: int) -> None:
        kit.clear(gl)
        gl.glEnable(gl.GL_RASTERIZER_DISCARD)
        for step in range(steps):
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, names[step % 2])
            gl.glVertexAttribPointer(0, 4, gl.GL_FLOAT, False, 0, None)
            gl.glBindBufferBase(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, names[1 - step % 2])
            gl.glBeginTransformFeedback(gl.GL_POINTS)
            gl.glDrawArrays(gl.GL_POINTS, 0, count)
            gl.glEndTransformFeedback()
        gl.glDisable(gl.GL_RASTERIZER_DISCARD)
        gl.glDrawArrays(gl.GL_POINTS, 0, 1000)

    return frame


_OBJECTS = {
    "fresh_cubes": partial(fresh, CUBE),
    "fresh_knots": partial(fresh, KNOT),
    "refilled_cubes": partial(refilled, CUBE),
    "refilled_knots": partial(refilled, KNOT),
    "resized_cubes": partial(resized, CUBE, False),
    "resized_knots": partial(resized, KNOT, False),
    "batches": partial(resized, KNOT, True),
    "mapped": mapped,
    "ring": partial(ring, False),
    "mapped_ring": partial(ring, True),
    "multi_arrays": partial(faces, False),
    "multi_elements": partial(faces, True),
}
SCENES = {name: Scene(partial(placed, make), 640, 480) for name, make in _OBJECTS.items()} | {
    "own_blocks": Scene(partial(blocks, own_block), 640, 480),
    "mapped_blocks": Scene(partial(blocks, mapped_block), 640, 480),
    "feedback_1k": Scene(partial(fed_back, 1000, 48), 640, 480),
    "feedback_250k": Scene(partial(fed_back, 250_000, 4), 640, 480),
}
