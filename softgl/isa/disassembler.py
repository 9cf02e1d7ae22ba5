"""Programs as assembly text, which `assemble` turns back into the same program."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Sequence

import numpy as np

from softgl.isa.data import parse
from softgl.isa.instruction import Dst, File, Instruction, Src
from softgl.isa.interface import FIRST_VARYING
from softgl.isa.opcodes import OPCODES
from softgl.isa.program import Program, Role, Space, Stage, Symbol, Varying
from softgl.isa.spelling import COMPONENT_LETTERS, FILE_LETTERS, SATURATE, TARGETS
from softgl.isa.structure import positions

_COMMENT_LENGTH = 160
_SMALL = 1 << 23  # as a float, a smaller integer is subnormal and a negative one is NaN


def disassemble(program: Program, source: bool = False) -> str:
    """A program's text. With `source`, the lines that it was compiled from appear as comments."""
    usage, heading = program.usage, program.geometry or (program.name,)
    lines = [
        " ".join([f".{program.stage.name.lower()}", *map(str, heading)]).rstrip(),
        f".capability {usage.capability}.0",
    ]
    lines += [*_declarations(program), ""]
    shown = None
    for instruction, text in zip(program.instructions, indented(program), strict=True):
        indent = text[: -len(text.lstrip())]
        if source and (span := instruction.span) and (span.source.name, span.line) != shown:
            shown = span.source.name, span.line
            lines.append(f"{indent}# {span.line}: {' '.join(span.text.split())[:_COMMENT_LENGTH]}")
        lines.append(text)
    counts = (len(program.instructions), usage.temporaries, usage.constants)
    lines += ["", "# instructions: {}, temporaries: {}, constants: {}".format(*counts), ""]
    return "\n".join(lines)


def indented(program: Program) -> Iterator[str]:
    """Each instruction's line."""
    depth = 0
    for instruction in program.instructions:
        depth -= instruction.opcode in ("ELSE", "ENDIF", "ENDLOOP")
        yield "    " * depth + instruction_text(instruction)
        depth += instruction.opcode in ("IF", "ELSE", "LOOP")


def _declarations(program: Program) -> Iterator[str]:
    yield from _kernel_declarations(program)
    for symbol in program.symbols:
        yield _symbol(program.stage, symbol)
    for number, varying in enumerate(program.varyings, FIRST_VARYING):
        if varying != Varying():
            centroid = " centroid" * varying.centroid
            yield f".interpolate v{number} {varying.interpolation.name.lower()}{centroid}"
    if program.constants:
        yield f".constants {program.constants}"
    for number, length in enumerate(program.arrays):
        yield f".array a{number} {length}"
    for number, entry in enumerate(program.table):
        yield f".table t{number} {_literals(entry, 'x')}"


def _kernel_declarations(program: Program) -> Iterator[str]:
    word, buffer = 0, 1
    for space, name, kind, initial in program.declarations:
        if space == Space.STRING:
            yield ".string " + json.dumps(name).replace("#", "\\u0023")
            continue
        places, count = [], 1
        if space == Space.PARAMETER:
            places.append(f"c{word // 4}{_letters([word % 4])}")
            word, count = word + parse(kind).words, len(parse(kind).pointers(name))
        places += [f"buffer {buffer + n}" for n in range(count)]
        buffer += count
        values = f" = {_literals(initial, 'x')}" if initial else ""
        yield f".{space.name.lower()} {kind} {name}{values}  # {', '.join(places)}"


def _symbol(stage: Stage, symbol: Symbol) -> str:
    role, name, kind, length, numbers = symbol
    if role == Role.VARYING:
        letter, places = "ov"[stage], []
        for register, run in itertools.groupby(numbers, lambda number: number // 4):
            letters = "".join(COMPONENT_LETTERS[number % 4] for number in run)
            places += ["_"] * len(letters) if register < 0 else [f"{letter}{register}.{letters}"]
    else:
        places = [f"{'v-ocsbb'[role]}{numbers[0]}", *map(str, numbers[1:])]
        if role == Role.UNIFORM:
            places[1:] = (_literals(numbers[n : n + 4], "x") for n in range(1, len(numbers), 4))
    declared = f"{kind}[{length}] {name}" if length else f"{kind} {name}".strip()
    return f".{role.name.lower()} {declared} = {' '.join(places)}"


def instruction_text(instruction: Instruction) -> str:
    """One instruction, without indentation."""
    name, dst, srcs, texture, block, _ = instruction
    parts = [
        _source(src, positions(instruction, number), OPCODES[name].operands[number])
        for number, src in enumerate(srcs)
    ]
    if dst:
        mask = "" if dst.mask == 15 else _letters(dst.components)
        parts.insert(0, _register(dst) + mask)
        name += SATURATE * dst.saturate
    if texture:
        parts += [f"s{texture.slot}", TARGETS[texture.target], *["SHADOW"] * texture.shadow]
        if any(texture.offset):
            parts.append("OFFSET {{{}, {}, {}}}".format(*texture.offset))
    if block is not None:
        parts.append(f"b{block}")
    return f"{name:<5} {', '.join(parts)}".rstrip()


def _letters(components: Sequence[int]) -> str:
    return "." + "".join(COMPONENT_LETTERS[component] for component in components)


def _register(operand: Src | Dst) -> str:
    letter, place = FILE_LETTERS[operand.file], str(operand.register)
    if relative := operand.relative:
        index = f"r{relative.register}{_letters([relative.component])}"
        place = f"{index} + {place}" if operand.register else index
    if operand.file == File.ARRAY:
        return f"a{operand.array}[{place}]"
    return f"{letter}[{place}]" if relative else letter + place


def _source(src: Src, read: tuple[int, ...], letter: str) -> str:
    if src.file == File.IMMEDIATE:
        words = [src.bits[position] for position in read]
        return _literal(words[0], letter) if len(set(words)) == 1 else _literals(words, letter)
    picked = [src.swizzle[position] for position in read]
    text = _register(src)
    if picked != [0, 1, 2, 3]:
        text += _letters(picked[:1] if len(set(picked)) == 1 else picked)
    return "-" * src.negate + (f"|{text}|" if src.absolute else text)


def _literals(words: Sequence[int], letter: str) -> str:
    return f"{{{', '.join(_literal(word, letter) for word in words)}}}"


def _literal(word: int, letter: str) -> str:
    signed, number = np.uint32(word).view(np.int32), np.uint32(word).view(np.float32)
    if letter == "i" or (letter in "ub" and -_SMALL < signed < _SMALL):
        return str(signed)
    if letter == "x" and word and -_SMALL < signed < _SMALL:
        return f"{signed}i"
    if letter in "ub" or np.isnan(number):
        return f"0x{word:08X}"
    # The shortest digits that read back as the same float32, whatever numpy's print options are.
    return repr(float(np.format_float_scientific(number)))
