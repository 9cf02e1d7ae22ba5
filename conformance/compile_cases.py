"""Cases that draw nothing: one shader or assembly program that must be accepted, or refused."""

from __future__ import annotations

import re

from benchmarks import backends
from conformance import programs
from conformance.workers import Failure

# ES cannot link one stage alone, nor can any version a geometry stage, so another is added.
OTHER_STAGE = {
    "vertex": ("fragment", "void main() {}\n"),
    **dict.fromkeys(
        ("geometry", "fragment"), ("vertex", "void main() { gl_Position = vec4(0.0); }\n")
    ),
}


def read_config(text: str) -> dict[str, str]:
    """The `key: value` lines of the [config] comment."""
    block = re.search(r"\[config\](.*?)\[end config\]", text, re.DOTALL)
    if not block:
        raise Failure("the case has no [config] block")
    return {key: value.strip() for key, value in re.findall(r"(\w+)[ \t]*:(.*)", block[1])}


def check_glsl(backend: str, name: str, text: str) -> None:
    """Run a `.vert`, `.geom` or `.frag` case."""
    config = read_config(text)
    stage = {"vert": "vertex", "geom": "geometry"}.get(name.lower()[-4:], "fragment")
    version = round(100 * float(config["glsl_version"][:4]))
    link = config.get("check_link", "").lower() == "true"
    sources = [(stage, text)]
    if link and (version in (100, 300) or stage == "geometry"):
        other, body = OTHER_STAGE[stage]
        sources.append((other, programs.version_line(version) + body))
    with backends.open_context(backend, 1, 1) as gl:
        _expect(programs.build(gl, sources, link=link), config["expect_result"] == "pass")


def check_assembly(backend: str, name: str, text: str) -> None:
    """Run a `.txt` case, with both kinds of line ending; a `# FAIL` comment marks a bad one."""
    stage = "vertex" if "ARBvp" in name else "fragment"
    with backends.open_context(backend, 1, 1) as gl:
        for ending in ("\n", "\r\n"):
            source = re.sub(r"\r?\n", ending, text)
            _expect(programs.load_assembly(gl, stage, source), "# FAIL" not in text)


def _expect(build: programs.Build, valid: bool) -> None:
    if valid and build.refused_by:
        raise Failure(str(build))
    if not valid and not build.refused_by:
        raise Failure("expected an error, but the source was accepted")
