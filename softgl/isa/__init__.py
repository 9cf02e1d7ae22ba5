"""softgl's instruction set: every shader becomes a `Program` in it. docs/isa.md is the manual."""

from softgl.isa.instruction import (
    XYZW,
    Dst,
    File,
    Instruction,
    Relative,
    Src,
    Texture,
    float_bits,
    floats,
    immediate,
)
from softgl.isa.program import Interpolation, Program, SamplerUse, Stage, Usage, Varying
from softgl.isa.span import ProgramError, SourceFile, Span
from softgl.units.sampling import Target

__all__ = [
    "XYZW",
    "Dst",
    "File",
    "Instruction",
    "Interpolation",
    "Program",
    "ProgramError",
    "Relative",
    "SamplerUse",
    "SourceFile",
    "Span",
    "Src",
    "Stage",
    "Target",
    "Texture",
    "Usage",
    "Varying",
    "float_bits",
    "floats",
    "immediate",
]
