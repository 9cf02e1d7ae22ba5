"""The words of assembly text, which the assembler and the disassembler share."""

import re

from softgl.isa.instruction import File

COMPONENT_LETTERS = "xyzw"
FILE_LETTERS = {
    File.TEMP: "r",
    File.INPUT: "v",
    File.OUTPUT: "o",
    File.CONSTANT: "c",
    File.ARRAY: "a",
    File.TABLE: "t",
}
# In the order of Target.
TARGETS = (
    "1D",
    "2D",
    "3D",
    "CUBE",
    "RECT",
    "1D_ARRAY",
    "2D_ARRAY",
    "BUFFER",
    "2D_MS",
    "2D_MS_ARRAY",
)
SATURATE = "_SAT"
_START = re.compile(
    r"\ufeff?(?:\s|#[^\r\n]*+)*+\.(?:vertex|geometry|fragment|kernel)\b", re.IGNORECASE
)


def is_assembly(text: str) -> bool:
    """Whether a text starts as assembly does, which no GLSL can."""
    return bool(_START.match(text))
