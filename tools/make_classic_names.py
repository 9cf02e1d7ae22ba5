"""Write softgl/gl/classic/__init__.pyi, for editors: `python -m tools.make_classic_names`."""

import inspect
from pathlib import Path

from softgl.gl import classic
from softgl.gl.entry import IMPLEMENTATIONS

TARGET = Path(__file__).parents[1] / "softgl" / "gl" / "classic" / "__init__.pyi"
HEADER = """# Written by tools/make_classic_names.py: do not edit.
# fmt: off
# ruff: noqa: E501
from typing import Any

from softgl.gl.arrays import Array
from softgl.gl.classic.geometry import Geometry
from softgl.gl.classic.geometry import GLGeometrySOFTGL as GLGeometrySOFTGL

"""


def _declaration(name: str) -> str:
    signature = inspect.signature(IMPLEMENTATIONS[name])
    without_context = signature.replace(parameters=list(signature.parameters.values())[1:])
    return f"def {name}{without_context}: ...\n".replace("'", "")


def source() -> str:
    names = sorted(name for name in classic.__all__ if name in IMPLEMENTATIONS)
    return HEADER + "".join(map(_declaration, names))


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
