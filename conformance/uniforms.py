"""Set and query a program's uniforms, in the default block and in uniform blocks."""

from __future__ import annotations

from types import ModuleType

import numpy as np

from conformance.workers import Failure

INVALID_INDEX = 0xFFFFFFFF


def shape_of(type_name: str) -> tuple[int, int]:
    """The (columns, rows) of a GLSL type; a vector is one column."""
    if type_name.startswith("mat"):
        return int(type_name[3]), int(type_name[-1])
    return 1, int(type_name[-1]) if "vec" in type_name else 1


def upload(gl: ModuleType, location: int, type_name: str, values: np.ndarray) -> None:
    """Call the glUniform function that suits the type and the dtype of the values."""
    columns, rows = shape_of(type_name)
    if columns > 1:
        size = str(rows) if columns == rows else f"{columns}x{rows}"
        getattr(gl, f"glUniformMatrix{size}fv")(location, 1, gl.GL_FALSE, values)
    else:
        suffix = {"f": "f", "i": "i", "u": "ui"}[values.dtype.kind]
        getattr(gl, f"glUniform{rows}{suffix}v")(location, 1, values)


class Uniforms:
    """The uniforms of the program in use."""

    def __init__(self, gl: ModuleType, program: int, has_blocks: bool) -> None:
        self.gl, self.program = gl, program
        count = gl.glGetProgramiv(program, gl.GL_ACTIVE_UNIFORM_BLOCKS) if has_blocks else 0
        self.buffers = [self._back_block(block) for block in range(count)]

    def assign(self, type_name: str, name: str, values: np.ndarray) -> None:
        """Set a uniform; a matrix is given column by column."""
        columns, rows = shape_of(type_name)
        values = np.resize(values, columns * rows)  # a few cases give too many or too few
        location = self.gl.glGetUniformLocation(self.program, name)
        if location >= 0:
            upload(self.gl, location, type_name, values)
        elif self.buffers:
            self._assign_in_block(name, values.reshape(columns, rows))
        else:
            raise Failure(f"uniform {name} has no location")

    def query(self, name: str, parameter: int) -> int:
        """What glGetActiveUniformsiv says of a uniform."""
        index = int(self.gl.glGetUniformIndices(self.program, [name])[0])
        if index == INVALID_INDEX:
            raise Failure(f"uniform {name} is not active")
        result = np.zeros(1, np.int32)
        indices = np.array([index], np.uint32)
        self.gl.glGetActiveUniformsiv(self.program, 1, indices, parameter, result)
        return int(result[0])

    def _back_block(self, block: int) -> int:
        gl, size = self.gl, np.zeros(1, np.int32)
        gl.glGetActiveUniformBlockiv(self.program, block, gl.GL_UNIFORM_BLOCK_DATA_SIZE, size)
        buffer, zeros = gl.glGenBuffers(1), np.zeros(size[0], np.uint8)
        gl.glBindBuffer(gl.GL_UNIFORM_BUFFER, buffer)
        gl.glBufferData(gl.GL_UNIFORM_BUFFER, zeros.nbytes, zeros, gl.GL_STATIC_DRAW)
        gl.glUniformBlockBinding(self.program, block, block)
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, block, buffer)
        return int(buffer)

    def _assign_in_block(self, name: str, vectors: np.ndarray) -> None:
        gl, element = self.gl, 0
        if name.endswith("]"):
            stem, _, subscript = name[:-1].rpartition("[")
            name, element = f"{stem}[0]", int(subscript)
        block = self.query(name, gl.GL_UNIFORM_BLOCK_INDEX)
        if block < 0:
            raise Failure(f"uniform {name} has no location and is in no block")
        offset = self.query(name, gl.GL_UNIFORM_OFFSET)
        offset += element * self.query(name, gl.GL_UNIFORM_ARRAY_STRIDE)
        stride = self.query(name, gl.GL_UNIFORM_MATRIX_STRIDE)
        if len(vectors) > 1 and self.query(name, gl.GL_UNIFORM_IS_ROW_MAJOR):
            vectors = np.ascontiguousarray(vectors.T)
        gl.glBindBuffer(gl.GL_UNIFORM_BUFFER, self.buffers[block])
        for i, vector in enumerate(vectors):
            gl.glBufferSubData(gl.GL_UNIFORM_BUFFER, offset + i * stride, vector.nbytes, vector)
