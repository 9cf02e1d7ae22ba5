"""Meshes, textures and GL boilerplate for the benchmark scenes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import numpy as np

Draw = Callable[[int], None]


@dataclass(frozen=True)
class Scene:
    """`build(gl, width, height)` uploads the scene and returns a function that draws frame n."""

    build: Callable[[ModuleType, int, int], Draw]
    width: int = 1280
    height: int = 720


def orbit(frame: int, radius: float, height: float) -> tuple[float, float, float]:
    angle = 0.6 + 0.02 * frame
    return radius * np.sin(angle), height, radius * np.cos(angle)


def grid_indices(rows: int, columns: int) -> np.ndarray:
    corner = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    return (
        np.add(corner, [0, 1, columns + 1, 1, columns + 2, columns + 1]).astype(np.uint32).ravel()
    )


def knot(rings: int, sides: int) -> tuple[np.ndarray, np.ndarray]:
    """A trefoil tube of 2 * rings * sides triangles; vertices are position, normal, uv."""
    u, v = np.meshgrid(np.linspace(0, 1, rings + 1), np.linspace(0, 1, sides + 1), indexing="ij")

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def path(t: np.ndarray) -> np.ndarray:
        reach = 2 + np.cos(3 * t)
        return np.stack([reach * np.cos(2 * t), np.sin(3 * t), reach * np.sin(2 * t)], -1)

    t, around = u * 2 * np.pi, v[..., None] * 2 * np.pi
    tangent = unit(path(t + 1e-4) - path(t - 1e-4))
    side = unit(np.cross(tangent, [0, 1, 0]))
    normal = np.cos(around) * side + np.sin(around) * np.cross(tangent, side)
    vertices = np.concatenate([path(t) + 0.62 * normal, normal, np.stack([u * 12, v * 2], -1)], -1)
    return vertices.reshape(-1, 8).astype(np.float32), grid_indices(rings, sides)


def cube() -> tuple[np.ndarray, np.ndarray]:
    """A cube from -1 to 1; vertices are position, normal, uv."""
    rows = []
    for axis in range(3):
        for sign in (1, -1):
            normal, across, up = np.roll(np.eye(3), -axis, axis=0) * [[sign], [sign], [1]]
            for s, t in ((0, 0), (1, 0), (0, 1), (1, 1)):
                rows.append([*(normal + (2 * s - 1) * across + (2 * t - 1) * up), *normal, s, t])
    indices = np.arange(6)[:, None] * 4 + grid_indices(1, 1)
    return np.array(rows, np.float32), indices.astype(np.uint32).ravel()


def boxes(centres: np.ndarray, extents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many boxes merged into one mesh."""
    vertices, indices = cube()
    merged = np.repeat(vertices[None], len(centres), 0)
    merged[..., :3] = merged[..., :3] * extents[:, None] + centres[:, None]
    offsets = np.arange(len(centres), dtype=np.uint32)[:, None] * len(vertices)
    return merged.reshape(-1, 8), (offsets + indices).ravel()


def pattern(size: int, seed: int) -> np.ndarray:
    """A tileable RGBA picture of soft waves under a chequer."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:size, :size] * (2 * np.pi / size)
    waves = [np.sin(a * x + b * y) + np.sin(c * y) for a, b, c in rng.integers(1, 7, (3, 3))]
    chequer = np.clip(np.sin(4 * x) * np.sin(4 * y) * 6, -1, 1)
    rgb = 150 + 30 * np.stack(waves, -1) + 40 * chequer[..., None]
    return np.dstack([rgb, np.full((size, size), 255)]).astype(np.uint8)


def program(
    gl: ModuleType, vertex: str, fragment: str, geometry: str = "", version: int = 330
) -> Callable[[str], int]:
    """Link and use a GLSL program; returns its uniform look-up, whose `.handle` is its id."""
    handle = gl.glCreateProgram()
    stages = [(gl.GL_VERTEX_SHADER, vertex), (gl.GL_FRAGMENT_SHADER, fragment)]
    for kind, source in stages + [(gl.GL_GEOMETRY_SHADER, geometry)] * bool(geometry):
        shader = gl.glCreateShader(kind)
        gl.glShaderSource(shader, f"#version {version}\n{source}")
        gl.glCompileShader(shader)
        if not gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS):
            raise RuntimeError(gl.glGetShaderInfoLog(shader))
        gl.glAttachShader(handle, shader)
    gl.glLinkProgram(handle)
    if not gl.glGetProgramiv(handle, gl.GL_LINK_STATUS):
        raise RuntimeError(gl.glGetProgramInfoLog(handle))
    gl.glUseProgram(handle)

    def location(name: str) -> int:
        return gl.glGetUniformLocation(handle, name)

    location.handle = handle
    return location


def capture(gl: ModuleType, handle: int, *varyings: str) -> None:
    """Link a program again, for transform feedback of these, interleaved."""
    names = (ctypes.c_char_p * len(varyings))(*map(str.encode, varyings))
    texts = ctypes.cast(names, ctypes.POINTER(ctypes.POINTER(ctypes.c_char)))
    gl.glTransformFeedbackVaryings(handle, len(names), texts, gl.GL_INTERLEAVED_ATTRIBS)
    gl.glLinkProgram(handle)


def attributes(
    gl: ModuleType, rows: np.ndarray, sizes: tuple[int, ...], first: int = 0, divisor: int = 0
) -> None:
    """Upload interleaved float32 rows and point attributes first, first + 1, ... at them."""
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows, gl.GL_STATIC_DRAW)
    for index, size in enumerate(sizes):
        offset = ctypes.c_void_p(4 * sum(sizes[:index]))
        gl.glEnableVertexAttribArray(first + index)
        gl.glVertexAttribPointer(first + index, size, gl.GL_FLOAT, False, 4 * sum(sizes), offset)
        gl.glVertexAttribDivisor(first + index, divisor)


def mesh(gl: ModuleType, vertices: np.ndarray, indices: np.ndarray) -> Callable[[], None]:
    """Upload a position, normal, uv mesh, leaving it bound; returns a function that draws it."""
    array = gl.glGenVertexArrays(1)
    gl.glBindVertexArray(array)
    attributes(gl, vertices, (3, 3, 2))
    gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, gl.glGenBuffers(1))
    gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, indices, gl.GL_STATIC_DRAW)

    def draw() -> None:
        gl.glBindVertexArray(array)
        gl.glDrawElements(gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, None)

    return draw


def texture(gl: ModuleType, pixels: np.ndarray, unit: int = 0, mipmaps: bool = True) -> int:
    handle = gl.glGenTextures(1)
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    gl.glBindTexture(gl.GL_TEXTURE_2D, handle)
    height, width = pixels.shape[:2]
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, width, height, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels
    )
    minify = gl.GL_LINEAR_MIPMAP_LINEAR if mipmaps else gl.GL_LINEAR
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, minify)
    if mipmaps:
        gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
    return handle


def framebuffer(gl: ModuleType, attachment: int, target_texture: int) -> int:
    handle = gl.glGenFramebuffers(1)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, handle)
    gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, gl.GL_TEXTURE_2D, target_texture, 0)
    return handle


def renderbuffers(
    gl: ModuleType, width: int, height: int, layouts: dict[int, int], samples: int = 0
) -> int:
    """A bound framebuffer with a renderbuffer of the given format at each attachment."""
    handle = gl.glGenFramebuffers(1)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, handle)
    for attachment, layout in layouts.items():
        storage = gl.glGenRenderbuffers(1)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
        gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, layout, width, height)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, storage)
    return handle


def empty_texture(gl: ModuleType, layout: int, width: int, height: int, unit: int = 0) -> int:
    """A bound, linearly filtered colour texture to render into."""
    handle = gl.glGenTextures(1)
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    gl.glBindTexture(gl.GL_TEXTURE_2D, handle)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout, width, height, 0, gl.GL_RGBA, gl.GL_FLOAT, None)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    return handle


def photo(width: int, height: int, seed: int, channels: int = 4) -> np.ndarray:
    return np.ascontiguousarray(pattern(max(width, height), seed)[:height, :width, :channels])


def clear(gl: ModuleType) -> None:
    gl.glClearColor(0.08, 0.12, 0.16, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
