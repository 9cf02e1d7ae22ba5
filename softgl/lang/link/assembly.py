"""Links programs in which a stage is assembly. Its instructions stay; only registers move.

A GLSL or fixed-function stage beside it is linked alone first, and then treated as assembly too.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from softgl.isa import interface
from softgl.isa.assembler import assemble
from softgl.isa.instruction import Dst, File, Instruction, Src, immediate
from softgl.isa.program import Program, Role, Stage, Symbol
from softgl.isa.span import ProgramError
from softgl.isa.spelling import is_assembly
from softgl.isa.symbols import TARGET_NAMES, registers, sampler_kind
from softgl.isa.verifier import verify
from softgl.lang.link import results
from softgl.lang.link.export import named_program
from softgl.lang.link.results import Linked, Request, Source, Variant

Operand = TypeVar("Operand", Src, Dst)

_OWN = "gl_", "sgl_"
_WRITTEN_AS = {"gl_Color": "gl_FrontColor", "gl_SecondaryColor": "gl_FrontSecondaryColor"}
# The parts of a variant that would have to be compiled into each stage.
_LEGACY = {
    "vertex": {"vertex_epilogue": "user clip planes and pixel rectangles"},
    "fragment": {
        "fragment_epilogue": "the alpha test, stipple, and smooth points and lines",
        "clamp_fragment_colors": "colour clamping",
        "coord_replace": "GL_COORD_REPLACE",
    },
}
_LEGACY_COLORS = {"two_sided": "two-sided colours", "flat_colors": "GL_FLAT shading"}


def assembled(source: Source) -> Program:
    """A shader object's assembly text as a program, or a ProgramError."""
    program = assemble(source.text, source.name)
    if (stage := program.stage.name.lower()) != source.stage:
        raise ProgramError(f"this is a {source.stage} shader, and its text is a {stage} program")
    return program


def link_assembly(
    request: Request, variant: Variant, link_glsl: Callable[[Request, Variant], Linked]
) -> Linked:
    """Raises ProgramError, or whatever `link_glsl` does."""
    if any(source.stage == "geometry" for source in request.sources):
        raise ProgramError("a geometry shader needs a program that is all GLSL")
    if request.captured:
        raise ProgramError("transform feedback needs a program that is all GLSL")
    programs, log, builtins = {}, "", set[str]()
    for stage, other in (("vertex", "fragment"), ("fragment", "vertex")):
        sources = tuple(source for source in request.sources if source.stage == stage)
        if any(is_assembly(source.text) for source in sources):
            if len(sources) > 1:
                raise ProgramError(f"assembly must be the only {stage} shader in its program")
            for field, feature in (_LEGACY[stage] | _LEGACY_COLORS).items():
                if getattr(variant, field):
                    raise ProgramError(
                        f"a {stage} shader in assembly cannot be used with {feature}"
                    )
            programs[stage] = program = _with_every_name(assembled(sources[0]))
            builtins |= {symbol.name for symbol in program.symbols if symbol.name.startswith("gl_")}
            if stage == "vertex" and program.usage.outputs >> 4 * interface.CLIP_DISTANCES & 255:
                builtins.add("gl_ClipDistance")
        elif sources or getattr(variant, f"{stage}_stage"):
            alone = variant._replace(**{f"{other}_stage": ""})  # type: ignore[arg-type]
            linked = link_glsl(request._replace(sources=sources), alone)
            programs[stage], log = named_program(linked, stage), linked.log
            builtins |= linked.builtins
    return _join(programs, log, frozenset(builtins))


def _with_role(program: Program, role: Role) -> list[Symbol]:
    return [symbol for symbol in program.symbols if symbol.role == role]


def _slots(symbol: Symbol) -> range:
    return range(symbol.numbers[0], symbol.numbers[0] + registers(symbol))


def _with_every_name(program: Program) -> Program:
    """Constants, samplers and blocks that have no name are called c3, s0, b1 and so on."""
    named = {
        role: {slot: symbol for symbol in _with_role(program, role) for slot in _slots(symbol)}
        for role in (Role.UNIFORM, Role.SAMPLER, Role.BLOCK)
    }
    more: dict[Symbol, None] = {}
    for instruction in program.instructions:
        for src in instruction.srcs:
            if src.file == File.CONSTANT and src.register not in named[Role.UNIFORM]:
                if src.relative:
                    message = "GL needs a name for indexed constants, as in .uniform vec4[8] a = c0"
                    raise ProgramError(message, instruction.span)
                more[Symbol(Role.UNIFORM, f"c{src.register}", "vec4", 0, (src.register,))] = None
    for slot, target, shadow in program.usage.samplers:
        kind = f"sampler{TARGET_NAMES[target]}{'Shadow' * shadow}"
        symbol = named[Role.SAMPLER].get(slot)
        if symbol is None:
            more[Symbol(Role.SAMPLER, f"s{slot}", kind, 0, (slot,))] = None
        elif sampler_kind(symbol.type) != (target, shadow):
            raise ProgramError(f"{symbol.name} is a {symbol.type}, but is read as a {kind}")
    for slot in sorted({*program.usage.blocks} - {*named[Role.BLOCK]}):
        more[Symbol(Role.BLOCK, f"b{slot}", "", 0, (slot, 0))] = None
    return program.replace(symbols=(*program.symbols, *more))


class _Space:
    """The constant slots, sampler slots or block slots that the stages come to share."""

    def __init__(self, programs: Mapping[str, Program], role: Role) -> None:
        self.moves: dict[str, dict[int, int]] = {stage: {} for stage in programs}
        self.size = 0
        self._variables: dict[str, list[Symbol]] = {}
        # The user's come first, so that no variant moves them.
        self.users = self._place(programs, role, False)
        self.user_size = self.size
        self.own = self._place(programs, role, True)

    def _place(self, programs: Mapping[str, Program], role: Role, own: bool) -> list[Symbol]:
        placed = []
        for stage, program in programs.items():
            # An index may run across a whole array of structs, so variables move in one piece.
            variables: dict[str, list[Symbol]] = {}
            for symbol in sorted(_with_role(program, role), key=lambda symbol: symbol.numbers[0]):
                if symbol.name.startswith(_OWN) == own:
                    root = re.split(r"[.\[]", symbol.name)[0]
                    variables.setdefault(f"{stage} {root}" if own else root, []).append(symbol)
            for root, parts in variables.items():
                first, known = parts[0].numbers[0], self._variables.get(root)
                shift = (known[0].numbers[0] if known else self.size) - first
                moved = [p._replace(numbers=(p.numbers[0] + shift, *p.numbers[1:])) for p in parts]
                if known is None:
                    self._variables[root] = moved
                    placed += moved
                    self.size = max(_slots(part).stop for part in moved)
                elif [(*p[:4], p.numbers[0]) for p in known] != [
                    (*p[:4], p.numbers[0]) for p in moved
                ]:
                    raise ProgramError(f"the two stages declare {root} differently")
                if self.size > interface.MAX_CONSTANTS:
                    raise ProgramError(f"the uniforms take over {interface.MAX_CONSTANTS} slots")
                self.moves[stage] |= {slot: slot + shift for part in parts for slot in _slots(part)}
        return placed


def _join(programs: dict[str, Program], log: str, builtins: frozenset[str]) -> Linked:
    constants, samplers, blocks = (
        _Space(programs, role) for role in (Role.UNIFORM, Role.SAMPLER, Role.BLOCK)
    )
    words = [0] * (4 * constants.user_size)
    for _, _, _, _, (slot, *initial) in constants.users:
        words[4 * slot : 4 * slot + len(initial)] = initial
    moved = {}
    for stage, program in programs.items():
        moves = (space.moves[stage] for space in (constants, samplers, blocks))
        moved[stage] = program.replace(
            instructions=(*_completing(program), *_relocated(program, *moves)),
            constants=constants.size * bool(program.constants),
            symbols=(),
        )
    if len(moved) == 2:
        moved["vertex"] = _rewired(
            moved["vertex"], _wires(programs["vertex"], programs["fragment"])
        )
    for program in moved.values():
        verify(program)
    symbols = [symbol for program in programs.values() for symbol in program.symbols]
    read = {use.slot for program in moved.values() for use in program.usage.samplers}
    return Linked(
        vertex=moved.get("vertex"),
        geometry=None,
        fragment=moved.get("fragment"),
        log=log,
        attributes=tuple(
            results.Attribute(name, kind, length, -1 if name.startswith(_OWN) else numbers[0])
            for role, name, kind, length, numbers in symbols
            if role == Role.ATTRIBUTE
        ),
        outputs=tuple(
            results.Output(name, kind, length, *divmod(numbers[0], interface.SECOND_COLOR)[::-1])
            for role, name, kind, length, numbers in symbols
            if role == Role.COLOR
        ),
        uniforms=tuple(
            results.Uniform(*s[1:4], s.numbers[0]) for s in constants.users + samplers.users
        ),
        initial=struct.pack(f"={len(words)}I", *words),
        sampler_slots=samplers.user_size,
        blocks=tuple(_block(block, programs, blocks) for block in blocks.users + blocks.own),
        captured=(),
        varyings=(),
        state=tuple(results.StateUniform(s.name, s.type, s.numbers[0]) for s in constants.own),
        constants=constants.size,
        samplers=tuple(
            results.Sampler(f"{s.name}[{n}]" if s.length else s.name, s.type, slot)
            for s in samplers.users + samplers.own
            for n, slot in enumerate(_slots(s))
            if slot in read
        ),
        builtins=builtins,
    )


def _block(block: Symbol, programs: Mapping[str, Program], space: _Space) -> results.UniformBlock:
    slot, size = block.numbers
    members = {
        name: results.BlockMember(name, kind, length, offset, stride, matrix_stride, bool(by_rows))
        for stage, program in programs.items()
        for _, name, kind, length, (at, offset, stride, matrix_stride, by_rows) in _with_role(
            program, Role.MEMBER
        )
        if space.moves[stage].get(at) == slot
    }
    stages = sorted(stage for stage in programs if slot in space.moves[stage].values())
    return results.UniformBlock(block.name, size, tuple(members.values()), tuple(stages))


def _completing(program: Program) -> Iterator[Instruction]:
    """The device reads all four components of the position, and of each colour that is written."""
    colors = (n for n in range(interface.DEPTH) if program.usage.outputs >> 4 * n & 15)
    for register in [interface.POSITION] if program.stage == Stage.VERTEX else colors:
        yield Instruction("MOV", Dst(File.OUTPUT, register), (immediate(0),))


def _relocated(
    program: Program, constants: dict[int, int], samplers: dict[int, int], blocks: dict[int, int]
) -> Iterator[Instruction]:
    for instruction in program.instructions:
        _, _, srcs, texture, block, _ = instruction
        yield instruction._replace(
            srcs=tuple(
                src._replace(register=constants[src.register]) if src.file == File.CONSTANT else src
                for src in srcs
            ),
            texture=texture and texture._replace(slot=samplers[texture.slot]),
            block=None if block is None else blocks[block],
        )


def _wires(vertex: Program, fragment: Program) -> dict[int, int]:
    """For each varying component that the fragment stage reads, the vertex stage's, or -1."""
    places = range(4 * interface.FIRST_VARYING, 4 * interface.FRAGMENT_INPUTS)
    wires = {place: place for place in places if fragment.usage.inputs >> place & 1}
    given = {symbol.name: symbol for symbol in _with_role(vertex, Role.VARYING)}
    for taken in _with_role(fragment, Role.VARYING):
        match = given.get(_WRITTEN_AS.get(taken.name, taken.name))
        if not taken.name.startswith(_OWN) and (not match or match[2:4] != taken[2:4]):
            declared = f"{taken.type}[{taken.length}]" if taken.length else taken.type
            raise ProgramError(f"the vertex stage has no varying {declared} {taken.name}")
        sources = dict(enumerate(match.numbers if match else ()))
        wires |= {
            place: sources.get(n, -1) for n, place in enumerate(taken.numbers) if place in wires
        }
    return wires


def _rewired(vertex: Program, wires: dict[int, int]) -> Program:
    """Varyings go to spare temporaries, and from there to where the fragment stage has them."""
    spare = vertex.usage.temporaries

    def aside(operand: Operand) -> Operand:
        if operand.file == File.OUTPUT and operand.register >= interface.FIRST_VARYING:
            return operand._replace(file=File.TEMP, register=spare + operand.register)
        return operand

    code = [
        each._replace(dst=each.dst and aside(each.dst), srcs=tuple(map(aside, each.srcs)))
        for each in vertex.instructions
    ]
    for place, source in wires.items():
        register, component = divmod(source, 4)
        src = Src(File.TEMP, spare + register, (component, component, component, component))
        dst = Dst(File.OUTPUT, place // 4, 1 << place % 4)
        code.append(Instruction("MOV", dst, (src if source >= 0 else immediate(0),)))
    return vertex.replace(instructions=tuple(code))
