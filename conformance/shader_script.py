"""Run a `.shader_test` file: build its programs, then carry out its [test] section."""

from __future__ import annotations

import re
from dataclasses import dataclass
from types import ModuleType

from benchmarks import backends
from conformance import programs, vertices
from conformance.commands import Commands
from conformance.uniforms import Uniforms
from conformance.workers import Failure

DEFAULT_SIZE = (250, 250)
SHADER_SECTIONS = "vertex shader", "geometry shader", "fragment shader"
PASSTHROUGH = """\
#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }
"""


@dataclass(frozen=True)
class Section:
    title: str
    body: str
    first_line: int


def split(text: str) -> list[Section]:
    """The sections of a file, each opened by a `[title]` at the start of a line."""
    preamble, *parts = re.split(r"^\[([a-z][a-z ]+)\].*\n?", text, flags=re.MULTILINE)
    sections, line = [], preamble.count("\n") + 1
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        sections.append(Section(title, body, line + 1))
        line += 1 + body.count("\n")
    return sections


def check(backend: str, text: str) -> None:
    """Run a case. Every case is within the target, so no requirement causes a skip."""
    sections = split(text)
    by_title = {section.title: section for section in sections}
    require = by_title["require"].body
    asked = re.search(r"^SIZE (\d+) (\d+)", require, re.MULTILINE)
    size = (int(asked[1]), int(asked[2])) if asked else DEFAULT_SIZE
    sources = _glsl_sources(sections, require)
    script = by_title.get("test", Section("test", "", 0))

    with backends.open_context(backend, *size) as gl:
        _load_assembly(gl, sections)
        commands = Commands(gl, size)
        if sources:
            build = programs.build(gl, sources, vertices.ATTRIBUTES)
            if re.search(r"^\s*link error", script.body, re.MULTILINE):
                if build.refused_by != "link":
                    raise Failure(f"expected a link error, but {build}")
                return
            if build.refused_by:
                raise Failure(str(build))
            gl.glUseProgram(build.program)
            has_blocks = any(re.search(r"\buniform\s+\w+\s*\{", code) for _, code in sources)
            commands.uniforms = Uniforms(gl, build.program, has_blocks)
            commands.generic = gl.glGetAttribLocation(build.program, "piglit_vertex") >= 0
            if "vertex data" in by_title:
                vertices.load_table(gl, build.program, by_title["vertex data"].body)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)  # no pixels of an earlier case
        _play(commands, script)


def _glsl_sources(sections: list[Section], require: str) -> list[tuple[str, str]]:
    """Each shader's stage and source; one with no #version gets the required version."""
    required = re.search(r"^\s*GLSL\s*(?:ES)?\s*>=\s*(\d)\.(\d\d)", require, re.MULTILINE)
    directive = programs.version_line(int(required[1] + required[2])) if required else ""
    sources = []
    for section in sections:
        if section.title in (*SHADER_SECTIONS, "vertex shader passthrough"):
            code = PASSTHROUGH if section.title.endswith("passthrough") else section.body
            stage = section.title.split()[0]
            sources.append((stage, code if "#version " in code else directive + code))
    return sources


def _load_assembly(gl: ModuleType, sections: list[Section]) -> None:
    for section in sections:
        if section.title in ("vertex program", "fragment program"):
            build = programs.load_assembly(gl, section.title.split()[0], section.body)
            if build.refused_by:
                raise Failure(str(build))


def _play(commands: Commands, script: Section) -> None:
    for number, line in enumerate(script.body.split("\n"), script.first_line):
        if words := re.findall(r"[^\s(),;]+", re.split(r"#|//|/\*", line)[0]):
            try:
                commands.run(words)
            except Exception as error:
                error.add_note(f"at line {number}: {line.strip()}")
                raise
