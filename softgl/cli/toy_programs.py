"""From a file that holds only a fragment shader to a program that covers the screen."""

from __future__ import annotations

import re
from pathlib import Path

from softgl import gl
from softgl.kit.drawing import Program
from softgl.kit.files import read_text

_INPUTS = """\
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
"""
_MAIN = """
out vec4 softgl_color;
void main() { mainImage(softgl_color, gl_FragCoord.xy); }
"""
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+(\d+).*", re.MULTILINE)


def load_program(path: Path) -> Program:
    """Raises ValueError with the compiler's messages, which then name the file."""
    source = read_text(path)
    code = _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), source)
    version = _VERSION.search(code)
    if not re.search(r"\bmain\s*\(", code):
        if "mainImage" not in code:
            raise ValueError(f"{path}: a shader needs a function main, or Shadertoy's mainImage")
        if version:
            source = source[: version.start()] + source[version.end() :]
        source = f"#version 330\n{_INPUTS}#line 1\n{source}\n{_MAIN}"
        version = _VERSION.search(source)
    program = int(gl.glCreateProgram())
    stages = {gl.GL_FRAGMENT_SHADER: source, gl.GL_VERTEX_SHADER: _vertex_shader(code, version)}
    try:
        for stage, text in stages.items():
            _attach(program, stage, text, path)
        gl.glBindAttribLocation(program, 0, "softgl_corner")
        gl.glLinkProgram(program)
        if not gl.glGetProgramiv(program, gl.GL_LINK_STATUS):
            raise ValueError(f"{path}: {gl.glGetProgramInfoLog(program).decode().strip()}")
    except ValueError:
        gl.glDeleteProgram(program)
        raise
    return Program(program)


def _attach(program: int, stage: int, source: str, path: Path) -> None:
    shader = gl.glCreateShader(stage)
    gl.glAttachShader(program, shader)
    gl.glDeleteShader(shader)  # it lives as long as the program
    gl.glShaderSource(shader, source)
    gl.glCompileShader(shader)
    if not gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS):
        log = gl.glGetShaderInfoLog(shader).decode().strip()
        raise ValueError(
            re.sub(r"(?m)^\d+:(\d+)\((\d+)\)", lambda at: f"{path}:{at[1]}:{at[2]}", log)
        )


def _vertex_shader(fragment_code: str, version: re.Match[str] | None) -> str:
    """In the fragment shader's own version. Each vec2 that it takes in goes from 0 to 1."""
    modern = version is not None and int(version[1]) >= 130
    takes, gives = ("in", "out") if modern else ("attribute", "varying")
    declared = r"(?:^|;)[ \t]*(?:in|varying)\s+(?:\w+p\s+)?vec2\s+(\w+)\s*(?=;)"
    names = dict.fromkeys(re.findall(declared, fragment_code, re.MULTILINE))
    settings = "".join(f"{name} = softgl_corner * 0.5 + 0.5; " for name in names)
    if "gl_TexCoord" in fragment_code:
        settings += "gl_TexCoord[0] = vec4(softgl_corner * 0.5 + 0.5, 0.0, 1.0); "
    return (
        f"{version[0] if version else ''}\n{takes} vec2 softgl_corner;\n"
        + "".join(f"{gives} vec2 {name};\n" for name in names)
        + f"void main() {{ {settings}gl_Position = vec4(softgl_corner, 0.0, 1.0); }}\n"
    )
