"""Programs in a capture, and the names by which a person knows their registers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from softgl import isa
from softgl.debug.records import Code
from softgl.isa import File, Program, Role, Span, Stage, Symbol, interface
from softgl.isa.interpreter import Array
from softgl.isa.running import named_places
from softgl.isa.symbols import fault, registers
from softgl.lang.link.export import named_program
from softgl.lang.link.results import CONVENTIONAL_ATTRIBUTES, Linked

Numbers = tuple[Any, ...]
Places = dict[str, tuple[list[int], Any]]  # by name: each scalar's component, and their dtype


def _fixed(register: int, components: Iterable[int] = range(4), dtype: Any = np.float32) -> Any:
    return [4 * register + component for component in components], dtype


_BUILT_IN: dict[tuple[Stage, str], Places] = {
    (Stage.VERTEX, "v"): {
        **{name: _fixed(register) for name, register in CONVENTIONAL_ATTRIBUTES.items()},
        "gl_VertexID": _fixed(interface.VERTEX_IDS, [0], np.int32),
        "gl_InstanceID": _fixed(interface.VERTEX_IDS, [1], np.int32),
    },
    (Stage.VERTEX, "o"): {
        "gl_Position": _fixed(interface.POSITION),
        "gl_PointSize": _fixed(interface.POINT_AND_EDGE, [0]),
    },
    (Stage.FRAGMENT, "v"): {
        "gl_FragCoord": _fixed(interface.FRAG_COORD),
        "gl_FrontFacing": _fixed(interface.PRIMITIVE, [0], bool),
        "gl_PointCoord": _fixed(interface.PRIMITIVE, [2, 3]),
    },
    (Stage.FRAGMENT, "o"): {
        "gl_FragColor": _fixed(0),
        **{f"gl_FragData[{n}]": _fixed(n) for n in range(1, interface.COLORS)},
        "gl_FragDepth": _fixed(interface.DEPTH, [0]),
    },
}


def symbols_of(linked: Linked, stage: Stage) -> tuple[Symbol, ...]:
    """Those of a link's names that one stage can have."""
    like = "vertex" if stage == Stage.VERTEX else "fragment"
    symbols = named_program(linked._replace(geometry=None), like).symbols
    if linked.geometry and stage != Stage.FRAGMENT:  # the varyings are those after that stage
        roles = Role.UNIFORM, *[Role.ATTRIBUTE] * (stage == Stage.VERTEX)
        symbols = tuple(symbol for symbol in symbols if symbol.role in roles)
    return tuple(symbol for symbol in symbols if not fault(stage, symbol))


def stored(program: Program, symbols: tuple[Symbol, ...]) -> Code:
    spans = [instruction.span for instruction in program.instructions]
    sources = {id(span.source): span.source for span in spans if span}
    numbers = {key: number for number, key in enumerate(sources)}
    return Code(
        isa.encode(program),
        symbols,
        tuple(sources.values()),
        tuple((numbers[id(s.source)], s.line, s.column, s.length) if s else None for s in spans),
    )


def restored(code: Code) -> Program:
    """Verified, with its spans. It lacks its symbols, so that it has the same machine code."""
    program = isa.decode(code.binary)
    spans = (Span(code.sources[s[0]], s[1], s[2], s[3]) if s else None for s in code.spans)
    pairs = zip(program.instructions, spans, strict=True)
    return program.replace(instructions=tuple(each._replace(span=span) for each, span in pairs))


def places(program: Program, file: str) -> Places:
    """The names in register file "v", "o" or "c"; GL's own stand in where the program has none."""
    own = {name: (at, dtype) for name, (f, at, dtype) in named_places(program).items() if f == file}
    taken = {place // 4 for at, _ in own.values() for place in at}
    built_in = _BUILT_IN.get((program.stage, file), {})
    return {name: pair for name, pair in built_in.items() if pair[0][0] // 4 not in taken} | own


def typed(words: Array, dtype: Any) -> Numbers:
    words = np.ascontiguousarray(words, np.uint32)
    return tuple((words != 0 if dtype is bool else words.view(dtype)).tolist())


def named(program: Program, file: str, words: Array, present: int) -> dict[str, Numbers]:
    """The values in a register file. A scalar whose bit is not in `present` is None."""
    words, values = words.ravel(), {}
    for name, (at, dtype) in places(program, file).items():
        known = [0 <= place < len(words) and present >> place & 1 for place in at]
        if any(known):
            numbers = typed(words.take(at, mode="clip"), dtype)
            values[name] = tuple(n if k else None for n, k in zip(numbers, known, strict=True))
    return values


def uniforms_read(program: Program) -> set[str]:
    """The names in the default block that some instruction reads."""
    sources = [s for each in program.instructions for s in each.srcs if s.file == File.CONSTANT]
    slots = {source.register for source in sources}
    return {
        symbol.name
        for symbol in program.symbols
        if symbol.role == Role.UNIFORM
        and any(symbol.numbers[0] + n in slots for n in range(registers(symbol)))
    }


def uniforms(program: Program, constants: bytes) -> dict[str, Numbers]:
    """The values of those."""
    read = uniforms_read(program)
    values = named(program, "c", np.frombuffer(constants, np.uint32), -1)
    return {name: value for name, value in values.items() if name in read}
