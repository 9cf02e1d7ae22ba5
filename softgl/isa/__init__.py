"""softgl's instruction set: every shader becomes a `Program` in it. docs/isa.md is the manual."""

import importlib
from typing import TYPE_CHECKING, Any

from softgl.isa.instruction import (
    XYZW,
    Dst,
    File,
    Instruction,
    Relative,
    Src,
    Texture,
    float_bits,
    immediate,
)
from softgl.isa.program import (
    Interpolation,
    Program,
    Role,
    SamplerUse,
    Stage,
    Symbol,
    Usage,
    Varying,
)
from softgl.isa.span import ProgramError, SourceFile, Span
from softgl.units.sampling import Target

if TYPE_CHECKING:
    from softgl.isa.assembler import assemble
    from softgl.isa.binary import decode, encode
    from softgl.isa.disassembler import disassemble
    from softgl.isa.files import load
    from softgl.isa.running import run
    from softgl.isa.verifier import verify

# Drawing from a warm cache needs none of the tools, so each is imported when it is first used.
_TOOLS = {
    "assemble": "assembler",
    "decode": "binary",
    "disassemble": "disassembler",
    "encode": "binary",
    "load": "files",
    "run": "running",
    "verify": "verifier",
}

__all__ = [
    "XYZW",
    "Dst",
    "File",
    "Instruction",
    "Interpolation",
    "Program",
    "ProgramError",
    "Relative",
    "Role",
    "SamplerUse",
    "SourceFile",
    "Span",
    "Src",
    "Stage",
    "Symbol",
    "Target",
    "Texture",
    "Usage",
    "Varying",
    "assemble",
    "decode",
    "disassemble",
    "encode",
    "float_bits",
    "immediate",
    "load",
    "run",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _TOOLS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_TOOLS[name]}"), name)
