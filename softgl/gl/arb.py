"""ARB_vertex_program and ARB_fragment_program: program objects and their parameters."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_bytes, as_values, deliver, writable_bytes
from softgl.gl.classic import table
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidOperation,
    check_enum,
    check_index,
    check_not_negative,
    enum_name,
)
from softgl.gl.state import STRINGS, Group, query, switch
from softgl.lang import arb as language

if TYPE_CHECKING:
    from softgl.gl.context import Context

_STAGES = {gl.GL_VERTEX_PROGRAM_ARB: "vertex", gl.GL_FRAGMENT_PROGRAM_ARB: "fragment"}
_SIZES = {"Env": language.MAX_ENV_PARAMETERS, "Local": language.MAX_LOCAL_PARAMETERS}
_FIRST_ROWS = {
    (target, kind): table.add_array(f"sgl_{stage.title()}{kind}", size)
    for target, stage in _STAGES.items()
    for kind, size in _SIZES.items()
}


class AssemblyProgram:
    def __init__(self, name: int, target: int) -> None:
        self.name, self.target = name, target
        self.text = b""
        self.translation = language.Translation("", language.Counts())
        self.locals = np.zeros((0, 4), np.float32)  # grows as they are set


class Binding:
    """One target's program. Shaders read its parameters from classic GL's table."""

    enabled: bool

    def __init__(self, target: int, rows: NDArray[np.float32]) -> None:
        super().__init__()
        self.program = self.default = AssemblyProgram(0, target)
        self.parameters = {k: rows[_FIRST_ROWS[target, k] :][:size] for k, size in _SIZES.items()}

    def stage_text(self) -> str:
        """The GLSL to draw with, or "" if this kind of program is not enabled."""
        if self.enabled and not self.program.translation.glsl:
            raise InvalidOperation(
                f"{enum_name(self.program.target)} is enabled, but program {self.program.name} "
                "has no text; give it one with glProgramStringARB"
            )
        return self.program.translation.glsl if self.enabled else ""

    def bind(self, ctx: Context, program: AssemblyProgram) -> None:
        if program is not self.program:
            self.parameters["Local"][: len(self.program.locals)] = 0
            self.parameters["Local"][: len(program.locals)] = program.locals
            self.program = program
            ctx.dirty |= dirty.PROGRAM | dirty.TEXTURES


class VertexBinding(Binding, Group, path="arb.vertex", dirty=dirty.PROGRAM):
    enabled: bool = switch(gl.GL_VERTEX_PROGRAM_ARB)


class FragmentBinding(Binding, Group, path="arb.fragment", dirty=dirty.PROGRAM | dirty.TEXTURES):
    enabled: bool = switch(gl.GL_FRAGMENT_PROGRAM_ARB)


class AssemblyState:
    def __init__(self, rows: NDArray[np.float32]) -> None:
        self.vertex = VertexBinding(gl.GL_VERTEX_PROGRAM_ARB, rows)
        self.fragment = FragmentBinding(gl.GL_FRAGMENT_PROGRAM_ARB, rows)
        self.error_position, self.error_text = -1, ""

    def stage_text(self, stage: str) -> str:
        return (self.vertex if stage == "vertex" else self.fragment).stage_text()


query(gl.GL_PROGRAM_ERROR_POSITION_ARB, lambda ctx: ctx.arb.error_position)
STRINGS[gl.GL_PROGRAM_ERROR_STRING_ARB] = lambda ctx: ctx.arb.error_text


def _binding(ctx: Context, target: int) -> Binding:
    binding: Binding = getattr(ctx.arb, _STAGES[check_enum("program target", target, _STAGES)])
    return binding


@entry_point
def glGenProgramsARB(ctx: Context, n: int, programs: Array = None) -> Any:
    return ctx.shared.assembly_programs.generate(n, programs)


@entry_point
def glDeleteProgramsARB(ctx: Context, n: Any, programs: Array = None) -> None:
    for program in ctx.shared.assembly_programs.delete(n, programs):
        binding = _binding(ctx, program.target)
        if binding.program is program:
            binding.bind(ctx, binding.default)


@entry_point
def glIsProgramARB(ctx: Context, program: int) -> bool:
    return program in ctx.shared.assembly_programs.objects


@entry_point
def glBindProgramARB(ctx: Context, target: int, program: int) -> None:
    binding, names = _binding(ctx, target), ctx.shared.assembly_programs
    found = names.realize(program, lambda name: AssemblyProgram(name, target)) if program else None
    if found and found.target != target:
        raise InvalidOperation(f"program {program} is a {_STAGES[found.target]} program")
    binding.bind(ctx, found or binding.default)


@entry_point
def glProgramStringARB(ctx: Context, target: int, format: int, length: int, string: Any) -> None:
    program = _binding(ctx, target).program
    check_enum("program format", format, (gl.GL_PROGRAM_FORMAT_ASCII_ARB,))
    check_not_negative(length=length)
    # A caller with a str has counted its characters, which its comments may make fewer than bytes.
    raw = (
        string[:length].encode(errors="replace")
        if isinstance(string, str)
        else bytes(as_bytes(string, length))
    )
    text = raw.decode(errors="replace")
    try:
        program.translation = language.translate(_STAGES[target], text)
    except language.ArbError as error:
        ctx.arb.error_position = len(text[: error.position].encode())
        ctx.arb.error_text = str(error)
        raise InvalidOperation(f"the program was refused:\n{error}") from None
    program.text = raw
    ctx.arb.error_position, ctx.arb.error_text = -1, ""
    ctx.touch(dirty.PROGRAM | dirty.TEXTURES)


@entry_point
def glGetProgramStringARB(ctx: Context, target: int, pname: int, string: Array = None) -> bytes:
    text = _binding(ctx, target).program.text
    check_enum("program parameter", pname, (gl.GL_PROGRAM_STRING_ARB,))
    if string is not None:
        writable_bytes(string, len(text))[:] = np.frombuffer(text, np.uint8)
    return text


@entry_point
def glGetProgramivARB(ctx: Context, target: int, pname: int, params: Array = None) -> Any:
    program = _binding(ctx, target).program
    counts, vertex = program.translation.counts, target == gl.GL_VERTEX_PROGRAM_ARB
    resources = {
        "INSTRUCTIONS": (counts.instructions, language.MAX_INSTRUCTIONS),
        "TEMPORARIES": (counts.temporaries, language.MAX_TEMPORARIES),
        "PARAMETERS": (counts.parameters, language.MAX_PARAMETERS),
        "ATTRIBS": (counts.attributes, limits.VERTEX_ATTRIBS),
        "ADDRESS_REGISTERS": (counts.address_registers, language.MAX_ADDRESS_REGISTERS * vertex),
    }
    if not vertex:
        resources |= {
            "ALU_INSTRUCTIONS": (
                counts.instructions - counts.texture_instructions,
                language.MAX_INSTRUCTIONS,
            ),
            "TEX_INSTRUCTIONS": (counts.texture_instructions, language.MAX_INSTRUCTIONS),
            "TEX_INDIRECTIONS": (counts.indirections, language.MAX_INSTRUCTIONS),
        }
    values = {
        gl.GL_PROGRAM_LENGTH_ARB: len(program.text),
        gl.GL_PROGRAM_FORMAT_ARB: gl.GL_PROGRAM_FORMAT_ASCII_ARB,
        gl.GL_PROGRAM_BINDING_ARB: program.name,
        gl.GL_PROGRAM_UNDER_NATIVE_LIMITS_ARB: True,
        gl.GL_MAX_PROGRAM_ENV_PARAMETERS_ARB: language.MAX_ENV_PARAMETERS,
        gl.GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB: language.MAX_LOCAL_PARAMETERS,
    }
    for name, (used, most) in resources.items():
        for native in ("", "NATIVE_"):
            values[getattr(gl, f"GL_PROGRAM_{native}{name}_ARB")] = used
            values[getattr(gl, f"GL_MAX_PROGRAM_{native}{name}_ARB")] = most
    return deliver(values[check_enum("program parameter", pname, values)], np.int32, params)


def _set(ctx: Context, kind: str, target: int, index: int, values: NDArray[Any]) -> None:
    binding, row = _binding(ctx, target), check_index("parameter", index, _SIZES[kind])
    with np.errstate(over="ignore"):
        binding.parameters[kind][row] = values
    if kind == "Local":
        program = binding.program
        if row >= len(program.locals):
            program.locals = binding.parameters[kind][: 2 * row + 1].copy()
        program.locals[row] = binding.parameters[kind][row]
        for other in ctx.shared.contexts:
            if (sharer := _binding(other, target)).program is program:
                sharer.parameters[kind][row] = program.locals[row]


def _parameter_calls(kind: str, letter: str) -> list[Callable[..., Any]]:
    dtype = np.dtype(letter)

    def scalars(
        ctx: Context, target: int, index: int, x: float, y: float, z: float, w: float
    ) -> None:
        _set(ctx, kind, target, index, np.array([x, y, z, w], float))

    def vector(ctx: Context, target: int, index: int, params: Array) -> None:
        _set(ctx, kind, target, index, as_values(params, dtype, 4))

    def get(ctx: Context, target: int, index: int, params: Array = None) -> Any:
        rows = _binding(ctx, target).parameters[kind]
        return deliver(rows[check_index("parameter", index, len(rows))], dtype, params)

    return [
        entry_point(scalars, f"glProgram{kind}Parameter4{letter}ARB"),
        entry_point(vector, f"glProgram{kind}Parameter4{letter}vARB"),
        entry_point(get, f"glGetProgram{kind}Parameter{letter}vARB"),
    ]


glProgramEnvParameter4fARB, glProgramEnvParameter4fvARB, glGetProgramEnvParameterfvARB = (
    _parameter_calls("Env", "f")
)
glProgramEnvParameter4dARB, glProgramEnvParameter4dvARB, glGetProgramEnvParameterdvARB = (
    _parameter_calls("Env", "d")
)
glProgramLocalParameter4fARB, glProgramLocalParameter4fvARB, glGetProgramLocalParameterfvARB = (
    _parameter_calls("Local", "f")
)
glProgramLocalParameter4dARB, glProgramLocalParameter4dvARB, glGetProgramLocalParameterdvARB = (
    _parameter_calls("Local", "d")
)
