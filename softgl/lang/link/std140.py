"""The layout of uniform blocks. "shared" and "packed" ones are laid out as "std140" is."""

from __future__ import annotations

from collections.abc import Iterator

from softgl.ir.code import BLOCK_WORDS, Uniforms
from softgl.lang.link.results import BlockMember
from softgl.lang.types import BY_NAME, Type

_VEC4 = 16  # bytes


def _round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class BlockLayout:
    """The members of a block whose type is this struct, and its size in bytes."""

    def __init__(self, prefix: str, type: Type) -> None:
        self.members: list[BlockMember] = []
        self.size = 0
        for field in type.fields:
            self._add(prefix + field.name, field.type, field.row_major)
        self.size = _round_up(self.size, _VEC4)

    def _add(self, name: str, type: Type, row_major: bool) -> None:
        element, length = type.without_array, type.length if type.is_array else 0
        if element.fields:
            for prefix in [f"{name}[{n}]" for n in range(length)] or [name]:
                self.size = _round_up(self.size, _VEC4)
                for field in element.fields:
                    self._add(f"{prefix}.{field.name}", field.type, row_major)
            self.size = _round_up(self.size, _VEC4)
            return
        row_major &= element.is_matrix
        if element.is_matrix or length:
            alignment, size = _VEC4, _VEC4 * (element.rows if row_major else element.columns)
        else:
            alignment, size = _VEC4 if element.rows > 2 else 4 * element.rows, 4 * element.rows
        offset = _round_up(self.size, alignment)
        strides = size if length else 0, _VEC4 if element.is_matrix else 0
        self.members.append(BlockMember(name, element.name, length, offset, *strides, row_major))
        self.size = offset + size * (length or 1)

    def storage(self, slot: int, count: int) -> Uniforms:
        """Where the scalars of `count` such blocks are, the first of which has this slot."""
        uniforms = Uniforms(slot)
        for block in range(count):
            for member in self.members:
                start = len(uniforms.words)
                uniforms.words += [block * BLOCK_WORDS + byte // 4 for byte in _offsets(member)]
                if BY_NAME[member.type].base == "bool":
                    uniforms.booleans.update(range(start, len(uniforms.words)))
        return uniforms


def _offsets(member: BlockMember) -> Iterator[int]:
    type = BY_NAME[member.type]
    across, down = (4, _VEC4) if member.row_major else (_VEC4, 4)
    for element in range(member.length or 1):
        for column in range(type.columns):
            for row in range(type.rows):
                yield member.offset + element * member.array_stride + column * across + row * down
