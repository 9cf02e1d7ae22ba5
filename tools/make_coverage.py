"""Write docs/gl-coverage.md by comparing softgl.gl with gl.xml: `python -m tools.make_coverage`."""

import re
import textwrap
from pathlib import Path

from softgl import gl
from tools import registry

TARGET = Path(__file__).parents[1] / "docs" / "gl-coverage.md"

# Families of the compatibility profile that softgl leaves out, by the pattern of their names.
LEFT_OUT = {
    "Colour-index mode": r"gl(Index.*|ClearIndex)",
    "Feedback mode": r"gl(FeedbackBuffer|PassThrough)",
    "The accumulation buffer": r"gl(Accum|ClearAccum)",
}
EXTENSIONS = (
    "GL_KHR_debug",
    "GL_ARB_get_program_binary",
    "GL_ARB_vertex_program",
    "GL_ARB_fragment_program",
)
INTRODUCTION = """# GL coverage

`python -m tools.make_coverage` writes this page by comparing `softgl.gl` with Khronos's `gl.xml`.
A name that is not implemented is absent from `softgl.gl`. The imaging subset is not part of any GL
version, and is left out too.
"""


def family(name: str) -> str | None:
    return next((title for title, names in LEFT_OUT.items() if re.fullmatch(names, name)), None)


def profiles() -> tuple[list[str], list[str]]:
    """The entry points of the core profile, and those that only the compatibility profile has."""
    every: set[str] = set()
    core: set[str] = set()
    for version in registry.versions():
        every.update(registry.names(version, "command"))
        core.update(registry.names(version, "command", profile="core"))
        core.difference_update(registry.names(version, "command", "remove"))
    return sorted(core), sorted(every - core)


def groups() -> dict[str, list[str]]:
    core, compatibility = profiles()
    return {
        "3.3 core": core,
        "3.3 compatibility only": [name for name in compatibility if not family(name)],
        **{
            name: sorted(registry.names(registry.extension(name), "command")) for name in EXTENSIONS
        },
    }


def missing(names: list[str]) -> list[str]:
    return [name for name in names if not hasattr(gl, name)]


def paragraph(names: list[str]) -> str:
    return textwrap.fill(", ".join(f"`{name}`" for name in names), 100) if names else "None."


def page() -> str:
    wanted = groups()
    table = ["| Entry points | In `gl.xml` | Missing |", "|---|---:|---:|"]
    table += [f"| {title} | {len(all_)} | {len(missing(all_))} |" for title, all_ in wanted.items()]
    absent = sorted({name for names in wanted.values() for name in missing(names)})
    parts = [INTRODUCTION.strip(), "\n".join(table), "## Missing", paragraph(absent), "## Left out"]
    for title in LEFT_OUT:
        names = [name for name in missing(profiles()[1]) if family(name) == title]
        parts += [f"### {title}", paragraph(names)]
    parts.append("## Implemented")
    for title, names in wanted.items():
        parts += [f"### {title}", paragraph([name for name in names if hasattr(gl, name)])]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(page(), encoding="utf-8")
