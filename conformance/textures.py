"""The stock textures of the `texture` command, and the `texparameter` command."""

from __future__ import annotations

from dataclasses import dataclass
from types import ModuleType

import numpy as np

from conformance import literals
from conformance.workers import Failure

RGBW = np.array([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)], np.float32)
YMCK = np.array([(1, 1, 0, 1), (1, 0, 1, 1), (0, 1, 1, 1), (0, 0, 0, 1)], np.float32)

TARGETS = {
    "1D": "TEXTURE_1D",
    "2D": "TEXTURE_2D",
    "3D": "TEXTURE_3D",
    "Rect": "TEXTURE_RECTANGLE",
    "1DArray": "TEXTURE_1D_ARRAY",
    "2DArray": "TEXTURE_2D_ARRAY",
}
PARAMETERS = {
    "min": "TEXTURE_MIN_FILTER",
    "mag": "TEXTURE_MAG_FILTER",
    "depth_mode": "DEPTH_TEXTURE_MODE",
}


@dataclass(frozen=True)
class Texture:
    unit: int
    handle: int
    size: tuple[int, ...]  # width first


def create(gl: ModuleType, kind: str, words: list[str]) -> Texture:
    """Make the texture that `texture KIND WORDS...` asks for, bound to its unit."""
    target = kind.removeprefix("shadow") if kind.startswith("shadow") else "2D"
    if words[0] in TARGETS:
        target, *words = words
    unit, *words = words
    gl.glActiveTexture(gl.GL_TEXTURE0 + int(unit))
    handle = gl.glGenTextures(1)
    gl.glBindTexture(literals.enum(gl, TARGETS[target]), handle)

    wrap = "clamp_to_edge"
    settings = {"min": ["nearest"], "mag": ["nearest"]}
    if kind == "rgbw":
        internal = words.pop() if words and words[-1].startswith("GL_") else "GL_RGBA"
        size = _upload(gl, target, 0, _rgbw(target, literals.integers(words)), internal)
    elif kind == "miptree":
        sizes = [_upload(gl, target, i, np.tile(RGBW[i], (8 >> i, 8 >> i, 1))) for i in range(4)]
        size = sizes[0]
        settings["min"] = ["nearest_mipmap_nearest"]
    elif kind == "checkerboard":
        level, width, height = literals.integers(words[:3])
        y, x = np.indices((height, width))
        colors = literals.array("vec4", words[3:11]).reshape(2, 4)
        size = _upload(gl, target, level, colors[(x // (width // 2) + y // (height // 2)) % 2])
        wrap, settings["border_color"] = "clamp_to_border", ["1", "0", "0", "1"]
    elif kind.startswith("shadow"):
        shape = literals.integers(words)[::-1]
        ramp = np.broadcast_to(np.linspace(0, 1, shape[-1]), shape)
        size = _upload(gl, target, 0, ramp[..., np.newaxis], "GL_DEPTH_COMPONENT")
        settings |= {"compare_mode": ["compare_ref_to_texture"], "compare_func": ["greater"]}
    else:
        raise Failure(f"the runner has no texture called {kind}")

    settings |= {f"wrap_{axis}": [wrap] for axis in ("str" if target == "3D" else "st")}
    for name, values in settings.items():
        set_parameter(gl, target, name, values)
    if target == "2D":
        gl.glEnable(gl.GL_TEXTURE_2D)
    return Texture(int(unit), handle, size)


def set_parameter(gl: ModuleType, target: str, name: str, values: list[str]) -> None:
    """Carry out `texparameter TARGET NAME VALUES...` on the active unit."""
    bound = literals.enum(gl, TARGETS[target])
    parameter = literals.enum(gl, PARAMETERS.get(name, f"texture_{name}"))
    if name == "border_color":
        gl.glTexParameterfv(bound, parameter, literals.array("vec4", values))
    elif name == "lod_bias":
        gl.glTexParameterf(bound, parameter, literals.real(values[0]))
    else:
        gl.glTexParameteri(bound, parameter, literals.enum(gl, values[0]))


def _rgbw(target: str, size: list[int]) -> np.ndarray:
    """Red, green, blue and white: by texel, by quadrant or, in an array, by layer."""
    if target == "1D":
        return RGBW
    if target == "3D":
        return np.stack([RGBW, YMCK]).reshape(2, 2, 2, 4)
    grid = np.indices(size[::-1])
    if target == "2D":
        choice = (grid[1] >= size[0] // 2) + 2 * (grid[0] >= size[1] // 2)
    else:
        choice = grid[0] % 4
    return np.asarray(RGBW[choice])


def _upload(
    gl: ModuleType, target: str, level: int, texels: np.ndarray, internal: str = "GL_RGBA"
) -> tuple[int, ...]:
    """Upload texels whose last axis is RGBA or depth; returns their size."""
    size = texels.shape[-2::-1]
    layout = gl.GL_RGBA if texels.shape[-1] == 4 else gl.GL_DEPTH_COMPONENT
    bound, data = literals.enum(gl, TARGETS[target]), np.ascontiguousarray(texels, np.float32)
    define = getattr(gl, f"glTexImage{len(size)}D")
    define(bound, level, literals.enum(gl, internal), *size, 0, layout, gl.GL_FLOAT, data)
    return size
