"""Programs and vertex arrays without GL's boilerplate."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from softgl import gl
from softgl.kit.files import read_text

SHADERS = Path(__file__).with_name("shaders")

# For each type of uniform: the end of its glUniform call's name, its components, and their type.
_SETTERS = {
    gl.GL_FLOAT: ("1fv", 1, "f4"),
    gl.GL_INT: ("1iv", 1, "i4"),
    gl.GL_BOOL: ("1iv", 1, "i4"),
    gl.GL_UNSIGNED_INT: ("1uiv", 1, "u4"),
    **{getattr(gl, f"GL_FLOAT_VEC{n}"): (f"{n}fv", n, "f4") for n in (2, 3, 4)},
    **{getattr(gl, f"GL_INT_VEC{n}"): (f"{n}iv", n, "i4") for n in (2, 3, 4)},
    **{getattr(gl, f"GL_FLOAT_MAT{n}"): (f"Matrix{n}fv", n * n, "f4") for n in (2, 3, 4)},
}
_SAMPLERS = {
    gl.GL_SAMPLER_2D: gl.GL_TEXTURE_2D,
    gl.GL_SAMPLER_2D_SHADOW: gl.GL_TEXTURE_2D,
    gl.GL_SAMPLER_3D: gl.GL_TEXTURE_3D,
    gl.GL_SAMPLER_CUBE: gl.GL_TEXTURE_CUBE_MAP,
}


class Uniform(NamedTuple):
    location: int
    type: int
    length: int

    @property
    def components(self) -> int:
        """How many numbers one element takes; 0 for a sampler, or a type that `use` cannot set."""
        return _SETTERS[self.type][1] if self.type in _SETTERS else 0


class Program:
    """A linked program whose uniforms are set by name."""

    def __init__(self, name: int) -> None:
        self.name = name
        self.uniforms: dict[str, Uniform] = {}
        for index in range(int(gl.glGetProgramiv(name, gl.GL_ACTIVE_UNIFORMS))):
            label, length, kind = gl.glGetActiveUniform(name, index)
            uniform = Uniform(int(gl.glGetUniformLocation(name, label)), int(kind), int(length))
            self.uniforms[bytes(label).decode().removesuffix("[0]")] = uniform
        self._units = [label for label, u in self.uniforms.items() if u.type in _SAMPLERS]

    @classmethod
    def compile(
        cls, vertex: str | Path, fragment: str | Path, defines: Sequence[str] = ()
    ) -> Program:
        """From GLSL in strings or at paths. `defines` are macros to put after the first line."""
        stages = (vertex, gl.GL_VERTEX_SHADER), (fragment, gl.GL_FRAGMENT_SHADER)
        macros = "".join(f"#define {macro}\n" for macro in defines) + "#line 2\n" * bool(defines)
        shaders = []
        for source, stage in stages:
            first, _, rest = (source if isinstance(source, str) else read_text(source)).partition(
                "\n"
            )
            shaders.append(gl.compileShader(f"{first}\n{macros}{rest}", stage))
        return cls(int(gl.compileProgram(*shaders, validate=False)))

    def use(self, **values: Any) -> None:
        """Make it current and set uniforms: numbers, arrays, row-major matrices, or textures."""
        gl.glUseProgram(self.name)
        for label, value in values.items():
            if label not in self.uniforms:
                raise ValueError(
                    f"the program uses no uniform {label!r}, only {sorted(self.uniforms)}"
                )
            uniform = self.uniforms[label]
            if uniform.type in _SAMPLERS:
                unit = self._units.index(label)
                gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
                gl.glBindTexture(_SAMPLERS[uniform.type], value)
                gl.glActiveTexture(gl.GL_TEXTURE0)
                gl.glUniform1i(uniform.location, unit)
            else:
                _set_numbers(label, uniform, value)


def _set_numbers(label: str, uniform: Uniform, value: ArrayLike) -> None:
    if not uniform.components:
        raise ValueError(f"set {label!r} with glUniform*: its type is not a common one")
    setter, _, dtype = _SETTERS[uniform.type]
    numbers = np.ascontiguousarray(value, dtype)
    count, rest = divmod(numbers.size, uniform.components)
    if rest or not 0 < count <= uniform.length:
        raise ValueError(
            f"{label!r} takes {uniform.components * uniform.length} numbers, not {numbers.size}"
        )
    transposed = (True,) if setter.startswith("Matrix") else ()
    getattr(gl, f"glUniform{setter}")(uniform.location, count, *transposed, numbers)


class VertexArray:
    """Arrays uploaded as the float attributes 0, 1, 2...; None leaves an attribute unset."""

    def __init__(self, *attributes: ArrayLike | None, faces: ArrayLike | None = None) -> None:
        self._name = int(gl.glGenVertexArrays(1))
        self._buffers: list[int] = []
        self._count, self._indexed = 0, faces is not None
        gl.glBindVertexArray(self._name)
        for location, attribute in enumerate(attributes):
            if attribute is not None:
                rows = np.ascontiguousarray(attribute, np.float32)
                self._upload(gl.GL_ARRAY_BUFFER, rows)
                size = rows.shape[1] if rows.ndim > 1 else 1
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, size, gl.GL_FLOAT, False, 0, None)
                self._count = len(rows)
        if faces is not None:
            indices = np.ascontiguousarray(faces, np.uint32)
            self._upload(gl.GL_ELEMENT_ARRAY_BUFFER, indices)
            self._count = indices.size
        gl.glBindVertexArray(0)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, 0)

    def draw(self, mode: int = gl.GL_TRIANGLES, instances: int = 1) -> None:
        gl.glBindVertexArray(self._name)
        if self._indexed:
            gl.glDrawElementsInstanced(mode, self._count, gl.GL_UNSIGNED_INT, None, instances)
        else:
            gl.glDrawArraysInstanced(mode, 0, self._count, instances)
        gl.glBindVertexArray(0)

    def delete(self) -> None:
        gl.glDeleteVertexArrays(1, [self._name])
        gl.glDeleteBuffers(len(self._buffers), self._buffers)

    def _upload(self, target: int, data: np.ndarray) -> None:
        self._buffers.append(int(gl.glGenBuffers(1)))
        gl.glBindBuffer(target, self._buffers[-1])
        gl.glBufferData(target, data.nbytes, data, gl.GL_STATIC_DRAW)


def fullscreen() -> VertexArray:
    """One triangle that covers the viewport; attribute 0 is its position in clip space."""
    return VertexArray([(-1, -1), (3, -1), (-1, 3)])
