"""compileShader and compileProgram: the short way to a program, as in OpenGL.GL.shaders."""

from __future__ import annotations

from typing import Any, Self

from softgl.gl import binaries, introspection, programs, shaders
from softgl.gl import enums as gl
from softgl.gl.errors import GLError


class ShaderCompilationError(GLError, RuntimeError):
    """A shader did not compile. The message is its log."""

    def __str__(self) -> str:
        return self.description


class ShaderLinkError(ShaderCompilationError):
    """A program did not link. The message is its log."""


class ShaderProgram(int):
    """A program's name. As a `with` block it uses the program, and then none."""

    def __enter__(self) -> Self:
        programs.glUseProgram(self)
        return self

    def __exit__(self, *_exception: object) -> None:
        programs.glUseProgram(0)


def compileShader(source: Any, shaderType: int) -> int:
    """Create and compile a shader, or raise with its log."""
    shader = shaders.glCreateShader(shaderType)
    shaders.glShaderSource(shader, source)
    shaders.glCompileShader(shader)
    if not shaders.glGetShaderiv(shader, gl.GL_COMPILE_STATUS):
        log = shaders.glGetShaderInfoLog(shader).decode().rstrip()
        shaders.glDeleteShader(shader)
        stage = shaders.STAGES[shaderType]
        raise ShaderCompilationError(f"the {stage} shader did not compile:\n{log}")
    return shader


def compileProgram(*parts: int, validate: bool = True, retrievable: bool = False) -> ShaderProgram:
    """Link shaders into a program, or raise with its log. The shaders go when the program does.

    `validate` is PyOpenGL's, and makes no difference: softgl validates at each draw.
    """
    program = programs.glCreateProgram()
    for shader in parts:
        programs.glAttachShader(program, shader)
    binaries.glProgramParameteri(program, gl.GL_PROGRAM_BINARY_RETRIEVABLE_HINT, retrievable)
    programs.glLinkProgram(program)
    if not introspection.glGetProgramiv(program, gl.GL_LINK_STATUS):
        log = programs.glGetProgramInfoLog(program).decode().rstrip()
        programs.glDeleteProgram(program)
        raise ShaderLinkError(f"the program did not link:\n{log}")
    for shader in parts:
        shaders.glDeleteShader(shader)
    return ShaderProgram(program)
