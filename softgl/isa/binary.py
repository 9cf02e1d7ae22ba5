"""The binary form of a program. docs/isa.md has the layout.

A stored binary must open in every later release: add to the format under a new version, and keep
reading the old ones. Only what an instruction reads is stored, so a program has one encoding.
"""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterable, Iterator

from softgl.isa.instruction import XYZW, Dst, File, Instruction, Relative, Src, Texture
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
from softgl.isa.span import ProgramError
from softgl.isa.structure import positions
from softgl.isa.verifier import verify
from softgl.units.sampling import Target

MAGIC = b"\x89SGB"
VERSION = 1
MAX_BYTES = 1 << 25

_HEADER = struct.Struct("<4sIII")  # magic, version, bytes that follow, and their CRC-32
_BY_CODE = {row.code: row for row in OPCODES.values()}
_WORD = 0xFFFFFFFF


def seal(magic: bytes, version: int, body: bytes) -> bytes:
    """Put a header with a checksum before `body`."""
    return _HEADER.pack(magic, version, len(body), zlib.crc32(body)) + body


def unseal(magic: bytes, newest: int, data: bytes) -> bytes:
    """The body of what `seal` made, or a ProgramError that says what is wrong with it."""
    if data[: len(magic)] != magic:
        raise ProgramError(f"this is not a softgl binary: it does not start with {magic!r}")
    if len(data) < _HEADER.size:
        raise ProgramError("the binary is cut short in its header")
    _, version, size, checksum = _HEADER.unpack_from(data)
    if not 1 <= version <= newest:
        raise ProgramError(
            f"the binary has format version {version}, and this softgl reads up to {newest}; "
            "upgrade softgl"
        )
    if size > MAX_BYTES:
        raise ProgramError(f"the binary claims {size} bytes; the limit is {MAX_BYTES}")
    body = data[_HEADER.size :]
    if len(body) != size:
        raise ProgramError(f"the binary should have {size} bytes after its header, not {len(body)}")
    if zlib.crc32(body) != checksum:
        raise ProgramError("the binary is damaged: its checksum does not match")
    return body


def encode(program: Program) -> bytes:
    """The binary of a program that the verifier accepts."""
    words = [program.stage, program.usage.capability, program.constants]
    varyings = [varying.interpolation | varying.centroid << 2 for varying in program.varyings]
    while varyings and not varyings[-1]:
        varyings.pop()
    words += _counted(varyings) + _counted(program.arrays)
    words += [len(program.table), *(word for entry in program.table for word in entry)]
    words.append(len(program.symbols))
    for role, name, kind, length, numbers in program.symbols:
        words += [role, *_text(name), *_text(kind), length, *_counted(n & _WORD for n in numbers)]
    words.append(len(program.instructions))
    for instruction in program.instructions:
        words += _instruction(instruction)
    words += program.geometry or ()
    if program.stage == Stage.KERNEL:
        words += [*_text(program.name), len(program.declarations)]
        for space, name, kind, initial in program.declarations:
            words += [space, *_text(json.dumps(name)), *_text(kind), *_counted(initial)]
    return seal(MAGIC, VERSION, struct.pack(f"<{len(words)}I", *words))


def _counted(items: Iterable[int]) -> list[int]:
    words = list(items)
    return [len(words), *words]


def _text(text: str) -> list[int]:
    data = text.encode("ascii")
    return _counted(word for (word,) in struct.iter_unpack("<I", data + bytes(-len(data) % 4)))


def _instruction(instruction: Instruction) -> Iterator[int]:
    head = OPCODES[instruction.opcode].code | (instruction.block or 0) << 8
    if texture := instruction.texture:
        yield head | texture.slot << 8 | texture.target << 16 | texture.shadow << 24
        yield int.from_bytes(struct.pack("<3b", *texture.offset), "little")
    else:
        yield head
    if dst := instruction.dst:
        yield from _operand(dst, dst.saturate, dst.mask)
    for number, src in enumerate(instruction.srcs):
        read = positions(instruction, number)
        if src.file == File.IMMEDIATE:
            yield from (src.file, *(src.bits[position] for position in read))
        else:
            swizzle = sum(src.swizzle[position] << 2 * position for position in read)
            yield from _operand(src, src.negate | src.absolute << 1, swizzle)


def _operand(operand: Src | Dst, modifiers: int, components: int) -> Iterator[int]:
    relative = operand.relative
    yield (
        operand.file
        | bool(relative) << 3
        | modifiers << 4
        | components << 8
        | operand.register << 16
    )
    if operand.file == File.ARRAY:
        yield operand.array
    if relative:
        yield relative.component | relative.register << 16


def decode(data: bytes) -> Program:
    """The verified program in a binary, or a ProgramError."""
    body = unseal(MAGIC, VERSION, data)
    try:
        program = _Reader(body).program()
    except (ValueError, LookupError, struct.error) as error:
        raise ProgramError(f"the binary does not hold a program ({error})") from None
    verify(program)
    if encode(program) != data:
        raise ProgramError("the binary has bits set that mean nothing, or the wrong capability")
    return program


class _Reader:
    def __init__(self, body: bytes) -> None:
        self._words = struct.unpack(f"<{len(body) // 4}I", body)
        self._next = 0

    def take(self, count: int) -> tuple[int, ...]:
        self._next += count
        if self._next > len(self._words):
            raise ValueError("it ends too soon")
        return self._words[self._next - count : self._next]

    def word(self) -> int:
        return self.take(1)[0]

    def counted(self) -> tuple[int, ...]:
        return self.take(self.word())

    def text(self) -> str:
        words = self.counted()
        return struct.pack(f"<{len(words)}I", *words).rstrip(b"\0").decode("ascii")

    def program(self) -> Program:
        stage, _, constants = self.take(3)
        varyings = tuple(Varying(Interpolation(word & 3), word > 3) for word in self.counted())
        arrays = self.counted()
        table = tuple((x, y, z, w) for x, y, z, w in (self.take(4) for _ in range(self.word())))
        symbols = tuple(self.symbol() for _ in range(self.word()))
        code = tuple(self.instruction() for _ in range(self.word()))
        program = Program(Stage(stage), code, varyings=varyings, arrays=arrays, table=table,
                          constants=constants, symbols=symbols)  # fmt: skip
        if stage == Stage.GEOMETRY:
            return program.replace(geometry=Geometry(*self.take(3)))
        if stage == Stage.KERNEL:
            name = self.text()
            declarations = tuple(self.declaration() for _ in range(self.word()))
            return program.replace(name=name, declarations=declarations)
        return program

    def declaration(self) -> Declaration:
        space, name = Space(self.word()), self.text()
        if not name.startswith('"'):
            raise ValueError("a name is not in quotes")
        return Declaration(space, json.loads(name), self.text(), self.counted())

    def symbol(self) -> Symbol:
        symbol = Symbol(Role(self.word()), self.text(), self.text(), self.word(), self.counted())
        if symbol.role == Role.VARYING:
            return symbol._replace(numbers=tuple(-1 if n == _WORD else n for n in symbol.numbers))
        return symbol

    def instruction(self) -> Instruction:
        code, slot, target, shadow = self.word().to_bytes(4, "little")
        if code not in _BY_CODE:
            raise ValueError(f"no opcode has the code {code:#04x}")
        row, texture, dst = _BY_CODE[code], None, None
        if row.kind is Kind.TEXTURE:
            offset = struct.unpack("<3bx", self.word().to_bytes(4, "little"))
            texture = Texture(slot, Target(target), bool(shadow), offset)
        if row.result:
            word = self.word()
            dst = Dst(
                File(word & 7), word >> 16, word >> 8 & 15, bool(word & 16), *self.place(word)
            )
        bare = Instruction(row.name, dst, (), texture, slot if row.kind is Kind.LOAD else None)
        return bare._replace(srcs=tuple(self.src(bare, n) for n in range(len(row.operands))))

    def place(self, word: int) -> tuple[Relative | None, int]:
        array = self.word() if word & 7 == File.ARRAY else 0
        index = self.word() if word & 8 else None
        return None if index is None else Relative(index >> 16, index & 3), array

    def src(self, instruction: Instruction, number: int) -> Src:
        word = self.word()
        if word & 7 == File.IMMEDIATE:
            given = {position: self.word() for position in positions(instruction, number)}
            x, y, z, w = (given.get(position, 0) for position in XYZW)
            return Src(File.IMMEDIATE, bits=(x, y, z, w))
        x, y, z, w = (word >> 8 + 2 * position & 3 for position in XYZW)
        modifiers = bool(word & 16), bool(word & 32)
        return Src(File(word & 7), word >> 16, (x, y, z, w), *modifiers, *self.place(word))
