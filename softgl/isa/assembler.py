"""Assembly text to programs. docs/isa.md has the syntax."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Iterable
from typing import TypeVar

from softgl.isa import interface
from softgl.isa.data import parse
from softgl.isa.instruction import XYZW, Dst, File, Instruction, Relative, Src, Texture, Words
from softgl.isa.opcodes import OPCODES, Kind
from softgl.isa.program import (
    Declaration,
    Geometry,
    Interpolation,
    Program,
    Role,
    Space,
    Stage,
    Symbol,
    Varying,
)
from softgl.isa.scanner import Line
from softgl.isa.span import ProgramError, SourceFile, Span
from softgl.isa.spelling import COMPONENT_LETTERS, FILE_LETTERS, SATURATE, TARGETS, is_assembly
from softgl.isa.structure import positions
from softgl.isa.symbols import fault
from softgl.isa.verifier import verify
from softgl.units.sampling import Target

MAX_CHARACTERS = 1 << 25

T = TypeVar("T")
_FILES = {letter: file for file, letter in FILE_LETTERS.items()}
_STAGES = [stage.name.lower() for stage in Stage]
_ROLES = [role.name.lower() for role in Role]
_SPACES = [space.name.lower() for space in Space]
_DIRECTIVES = ["capability", "interpolate", "constants", "array", "table", *_ROLES, *_SPACES]


def assemble(text: str, name: str = "<assembly>") -> Program:
    """The verified program that a text describes, or a ProgramError that shows the place."""
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"{name} has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    source = SourceFile(name, tuple(re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))))
    lines = (line for n in range(len(source.lines)) if not (line := Line(source, n + 1)).at_end)
    first = next(lines, None)
    if first is None or not is_assembly(first.text):
        span = first.span() if first else Span(source, 1, 1, 1)
        raise ProgramError("assembly starts with .vertex, .geometry, .fragment or .kernel", span)
    first.expect(r"\.", "a directive")
    assembler = _Assembler(list(Stage)[_choice(first, _STAGES, "stage")])
    if assembler.stage == Stage.GEOMETRY:
        assembler.geometry = Geometry(first.number(), first.number(), first.number())
    if assembler.stage == Stage.KERNEL:
        assembler.name = first.expect(r"\w+", "the kernel's name")[0]
    first.finish()
    for line in lines:
        if line.accept(r"\."):
            assembler.directive(line)
        else:
            assembler.instruction(line)
        line.finish()
    return assembler.program()


def _choice(line: Line, names: Iterable[str], what: str) -> int:
    """The position, among `names`, of the next word in either case."""
    known = list(names)
    word = line.expect(r"\w+", f"a {what}")[0]
    spelt = word.upper() if known[0][-1].isupper() else word.lower()
    if spelt in known:
        return known.index(spelt)
    hint = f"use one of {', '.join(known)}" if len(known) < 16 else "docs/isa.md lists them"
    if close := difflib.get_close_matches(spelt[:32], known, 1):
        hint = f"did you mean {close[0]}?"
    raise line.error(f"there is no {what} '{word}'; {hint}")


def _placed(line: Line, given: list[T], read: tuple[int, ...], filler: T) -> tuple[T, T, T, T]:
    """Spread a swizzle or an immediate over the positions that the instruction reads."""
    if len(given) == 1:
        given = given * 4
    if len(given) not in (4, len(read)):
        counts = " or ".join(map(str, sorted({1, len(read), 4})))
        raise line.error(f"this operand has {len(given)} components; it needs {counts}")
    chosen = dict(zip(XYZW if len(given) == 4 else read, given, strict=True))
    x, y, z, w = (chosen.get(position, filler) for position in XYZW)
    return x, y, z, w


def _components(line: Line) -> list[int]:
    if not (match := line.accept(r"\.(\w*)")):
        return list(XYZW)
    if not re.fullmatch(f"[{COMPONENT_LETTERS}]{{1,4}}", match[1]):
        raise line.error("components are one to four of the letters x, y, z and w")
    return [COMPONENT_LETTERS.index(letter) for letter in match[1]]


def _register(line: Line) -> tuple[File, int, Relative | None, int]:
    match = line.expect(r"[rvocat](\d{1,9}\b)|[ct](?=\s*\[)", "a register such as r0, v4 or c2")
    file = _FILES[match[0][0]]
    if match[1] and file != File.ARRAY:
        return file, int(match[1]), None, 0
    line.expect(r"\[", "'['")
    relative, offset = None, 0
    if index := line.accept(r"r(\d{1,9})\.([xyzw])"):
        relative = Relative(int(index[1]), COMPONENT_LETTERS.index(index[2]))
    if not relative or line.accept(r"\+"):
        offset = line.number()
    line.expect(r"\]", "']'")
    return file, offset, relative, int(match[1] or 0)


def _destination(line: Line, saturate: bool) -> Dst:
    file, register, relative, array = _register(line)
    written = _components(line)
    if written != sorted(set(written)):
        raise line.error("a destination names its components once each, in the order x, y, z, w")
    return Dst(file, register, sum(1 << c for c in written), saturate, relative, array)


def _source(line: Line, read: tuple[int, ...], letter: str) -> Src:
    if line.peek(r"\{|[-+]?(?:\.?\d|inf)"):
        return Src(File.IMMEDIATE, bits=_placed(line, line.literals(letter), read, 0))
    negate, absolute = bool(line.accept("-")), bool(line.accept(r"\|"))
    file, register, relative, array = _register(line)
    swizzle = _placed(line, _components(line), read, 0)
    if absolute:
        line.expect(r"\|", "a closing '|'")
    return Src(file, register, swizzle, negate, absolute, relative, array)


def _texture(line: Line) -> Texture:
    slot = line.numbered("s")
    line.comma("a target such as 2D")
    texture = Texture(slot, Target(_choice(line, TARGETS, "target")))
    while line.accept(","):
        if _choice(line, ("OFFSET", "SHADOW"), "texture option"):
            texture = texture._replace(shadow=True)
            continue
        steps = [(word + 2**31) % 2**32 - 2**31 for word in line.literals("i")]
        if len(steps) > 3:
            raise line.error("an offset has at most three numbers")
        x, y, z = steps + [0] * (3 - len(steps))
        texture = texture._replace(offset=(x, y, z))
    return texture


def _declaration(line: Line, space: Space) -> Declaration:
    if space == Space.STRING:
        quoted = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
        return Declaration(space, json.loads(line.expect(quoted, "a text in quotes")[0]))
    kind = line.expect(r"\S+", "a type such as int, float* or float[16]")[0]
    try:
        parse(kind)
    except ProgramError as error:
        raise line.error(error.message) from None
    name = line.expect(r"\w+", "a name")[0]
    return Declaration(space, name, kind, tuple(line.literals("x") if line.accept("=") else ()))


class _Assembler:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.capability = 3
        self.name = ""
        self.geometry: Geometry | None = None
        self.declarations: list[Declaration] = []
        self.constants = 0
        self.varyings: list[Varying] = []
        self.arrays: list[int] = []
        self.table: list[Words] = []
        self.symbols: list[Symbol] = []
        self.instructions: list[Instruction] = []

    def program(self) -> Program:
        program = Program(
            self.stage,
            tuple(self.instructions),
            varyings=tuple(self.varyings),
            arrays=tuple(self.arrays),
            table=tuple(self.table),
            constants=self.constants,
            symbols=tuple(self.symbols),
            name=self.name,
            geometry=self.geometry,
            declarations=tuple(self.declarations),
        )
        verify(program, self.capability)
        return program

    def instruction(self, line: Line) -> None:
        span = line.span()
        if len(self.instructions) == interface.MAX_INSTRUCTIONS:
            raise ProgramError(f"the limit is {interface.MAX_INSTRUCTIONS} instructions", span)
        saturate = line.accept(rf"(?i:([a-z0-9]+){SATURATE})\b")
        if saturate and saturate[1].upper() in OPCODES and OPCODES[saturate[1].upper()].result:
            row = OPCODES[saturate[1].upper()]
        else:
            line.rewind()
            row = list(OPCODES.values())[_choice(line, OPCODES, "opcode")]
        dst = _destination(line, bool(saturate)) if row.result else None
        texture = None
        if row.kind is Kind.TEXTURE:  # it comes last, but says how much of each source is read
            sampler = line.rest_from(r",\s*(?=s\d)", "a sampler and a target, such as s0, 2D")
            texture = _texture(sampler)
            sampler.finish()
        bare, srcs = Instruction(row.name, dst, (), texture), []
        for number, letter in enumerate(row.operands):
            if dst or number:
                line.comma(f"source {number + 1} of {row.name}'s {len(row.operands)}")
            srcs.append(_source(line, positions(bare, number), letter))
        block = None
        if row.kind is Kind.LOAD:
            line.comma("a uniform block such as b0")
            block = line.numbered("b")
        self.instructions.append(Instruction(row.name, dst, tuple(srcs), texture, block, span))

    def directive(self, line: Line) -> None:
        name = _DIRECTIVES[_choice(line, _DIRECTIVES, "directive")]
        if name == "capability":
            self.capability = int(line.expect(r"([123])\.0\b", "1.0, 2.0 or 3.0")[1])
        elif name == "constants":
            self.constants = line.number(interface.MAX_CONSTANTS)
        elif name == "array":
            self._next(line, "a", len(self.arrays))
            self.arrays.append(line.number(interface.MAX_ARRAY_ELEMENTS))
        elif name == "table":
            self._next(line, "t", len(self.table))
            self.table.append(_placed(line, line.literals("x"), XYZW, 0))
        elif name == "interpolate":
            self._interpolate(line)
        elif name in _SPACES:
            self.declarations.append(_declaration(line, Space(_SPACES.index(name))))
        else:
            self._symbol(line, Role(_ROLES.index(name)))

    def _next(self, line: Line, letter: str, number: int) -> None:
        if line.numbered(letter) != number:
            raise line.error(f"these are declared in order, and {letter}{number} is next")

    def _interpolate(self, line: Line) -> None:
        number = line.numbered("v") - interface.FIRST_VARYING
        if self.stage != Stage.FRAGMENT or not 0 <= number < interface.VARYINGS:
            last = interface.FRAGMENT_INPUTS - 1
            raise line.error(f"only a fragment program's v4 to v{last} are interpolated")
        way = _choice(line, (way.name.lower() for way in Interpolation), "interpolation")
        self.varyings += [Varying()] * (number + 1 - len(self.varyings))
        self.varyings[number] = Varying(Interpolation(way), bool(line.accept("centroid")))

    def _symbol(self, line: Line, role: Role) -> None:
        if self.stage > Stage.FRAGMENT:
            raise line.error("only vertex and fragment programs have symbols")
        kind, length = "", 0
        if role != Role.BLOCK:
            declared = line.expect(r"(\w+)(?:\[(\d{1,9})\])?", "a type such as vec3 or float[4]")
            kind, length = declared[1], int(declared[2] or 0)
        name = line.expect(r"[^\s=]+", "a name")[0]
        line.expect("=", "'=' and a register")
        numbers = [] if role == Role.VARYING else [line.numbered("v-ocsbb"[role])]
        while not line.at_end:
            if role == Role.VARYING:
                letter = "ov"[self.stage]
                place = line.expect(
                    rf"_|{letter}(\d{{1,9}})\.([xyzw]+)", f"{letter}4.xy or the like"
                )
                letters = place[2] or ""
                numbers += [4 * int(place[1]) + COMPONENT_LETTERS.index(c) for c in letters] or [-1]
            elif role == Role.UNIFORM:
                numbers += _placed(line, line.literals("x"), XYZW, 0)
            else:
                numbers.append(line.number())
        self.symbols.append(Symbol(role, name, kind, length, tuple(numbers)))
        if problem := fault(self.stage, self.symbols[-1]):
            raise ProgramError(f"{name}: {problem}", line.span())
