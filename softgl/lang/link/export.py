"""One stage of a link as a program that stands alone, with the names that find its registers."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from softgl.isa.interface import SECOND_COLOR
from softgl.isa.program import Program, Role, Stage, Symbol
from softgl.isa.symbols import registers, sampler_kind
from softgl.lang.link.results import CONVENTIONAL_ATTRIBUTES, Linked


def named_program(linked: Linked, stage: str) -> Program:
    """`linked` has this stage and no other, unless it is geometry, whose program has no names."""
    if linked.geometry:
        return linked.geometry
    program = linked.vertex if stage == "vertex" else linked.fragment
    assert program
    return program.replace(symbols=(*_interface(linked, program.stage), *_uniforms(linked)))


def _interface(linked: Linked, stage: Stage) -> Iterator[Symbol]:
    for name, kind, length, location in linked.attributes:
        if (register := CONVENTIONAL_ATTRIBUTES.get(name, location)) >= 0:
            yield Symbol(Role.ATTRIBUTE, name, kind, length, (register,))
    for name, kind, length, components in linked.varyings:
        # A vertex stage keeps the names that it never writes, as a fragment stage may declare them.
        if max(components) >= 0 or (stage == Stage.VERTEX and not name.startswith("gl_")):
            yield Symbol(Role.VARYING, name, kind, length, components)
    for name, kind, length, location, source in linked.outputs:
        yield Symbol(Role.COLOR, name, kind, length, (SECOND_COLOR if source else location,))


def _uniforms(linked: Linked) -> Iterator[Symbol]:
    for name, kind, length, slot in linked.uniforms:
        symbol = Symbol(
            Role.SAMPLER if sampler_kind(kind) else Role.UNIFORM, name, kind, length, (slot,)
        )
        if symbol.role == Role.UNIFORM:
            words = struct.unpack_from(f"={4 * registers(symbol)}I", linked.initial, 16 * slot)
            symbol = symbol._replace(numbers=(slot, *words) if any(words) else (slot,))
        yield symbol
    for name, kind, slot in linked.state:
        yield Symbol(Role.UNIFORM, name, kind, 0, (slot,))
    for name, kind, slot, _ in linked.samplers:
        if slot >= linked.sampler_slots:
            yield Symbol(Role.SAMPLER, name, kind, 0, (slot,))
    for slot, block in enumerate(linked.blocks):
        yield Symbol(Role.BLOCK, block.name, "", 0, (slot, block.size))
        for name, kind, length, offset, array_stride, matrix_stride, row_major in block.members:
            numbers = slot, offset, array_stride, matrix_stride, int(row_major)
            yield Symbol(Role.MEMBER, name, kind, length, numbers)
