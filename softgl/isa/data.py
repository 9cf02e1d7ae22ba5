"""The types of a kernel's parameters and buffers, laid out as CUDA C lays them out.

`float`, `uchar4`, `int[3][2]`, `float*` and `{x:float,id:int}`; `@16` after a struct aligns it.
"""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from softgl.isa.span import ProgramError

SCALARS = {
    "float": "f4", "int": "i4", "uint": "u4", "short": "i2", "ushort": "u2", "char": "i1",
    "uchar": "u1", "bool": "?",
}  # fmt: skip
MAX_BYTES = 1 << 28
_MAX_NESTING = 64
_NAMED = re.compile(rf"({'|'.join(SCALARS)})([2-4]?)\b|void\b")
_SUFFIX = re.compile(r"\*|(?:\[\d{0,9}\]){1,32}")


class Data(NamedTuple):
    """`kind` is "scalar", "vector", "array", "struct", "pointer" or "void".

    `parts` are a struct's members, or the one type that the others hold or point to.
    """

    kind: str
    dtype: np.dtype[Any]  # a pointer is a buffer's number and an offset
    alignment: int
    parts: tuple[Data, ...] = ()
    length: int = 1  # 0 for an array whose size the launch gives

    @property
    def words(self) -> int:
        """As a parameter, each number and each pointer takes one word of the constants."""
        if self.kind in ("scalar", "pointer"):
            return 1
        return self.length * sum(part.words for part in self.parts)

    def pointers(self, name: str) -> list[str]:
        """The name of each pointer in a value of this type."""
        if self.kind == "pointer":
            return [name]
        if self.kind == "struct":
            members = zip(self.dtype.names or (), self.parts, strict=True)
            return [each for member, part in members for each in part.pointers(f"{name}.{member}")]
        inner = self.parts[0].pointers("") if self.parts else []
        return [f"{name}[{n}]{each}" for n in range(self.length if inner else 0) for each in inner]


@functools.lru_cache(1024)
def parse(text: str) -> Data:
    """The type that a text spells, or a ProgramError."""
    data, end = _type(text, 0, 0)
    if end < len(text):
        raise ProgramError(f"{text[:80]!r} is not a type")
    return data


def _type(text: str, at: int, depth: int) -> tuple[Data, int]:
    if depth < _MAX_NESTING and text.startswith("{", at):
        data, at = _struct(text, at, depth)
    elif match := _NAMED.match(text, at):
        data, at = _named(match[1], int(match[2] or 1)), match.end()
    else:
        raise ProgramError(f"{text[:80]!r} is not a type")
    while depth < _MAX_NESTING and (match := _SUFFIX.match(text, at)):
        at, depth = match.end(), depth + 1
        if match[0] == "*":
            data = Data("pointer", np.dtype(("u4", 2)), 8, (data,))
        for length in reversed(re.findall(r"\[(\d*)\]", match[0])):
            data = _repeated("array", data, int(length or 0), data.alignment)
    return data, at


def _named(name: str | None, count: int) -> Data:
    if name is None:
        return Data("void", np.dtype("u1"), 1)
    dtype = np.dtype(SCALARS[name])
    scalar = Data("scalar", dtype, dtype.itemsize)
    alignment = dtype.itemsize * (1 if count == 3 else count)
    return scalar if count == 1 else _repeated("vector", scalar, count, alignment)


def _repeated(kind: str, part: Data, length: int, alignment: int) -> Data:
    _check_size(part.dtype.itemsize * length)
    dtype = np.dtype((part.dtype.base, (length, *part.dtype.shape)))
    return Data(kind, dtype, alignment, (part,), length)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ProgramError(f"this type has {size:,} bytes; the limit is {MAX_BYTES:,}")


def _struct(text: str, at: int, depth: int) -> tuple[Data, int]:
    members: dict[str, Data] = {}
    offsets, size = [], 0
    while (name := re.compile(r"[{,](\w+):").match(text, at)) and name[1] not in members:
        member, at = _type(text, name.end(), depth + 1)
        members[name[1]] = member
        offsets.append(size + -size % member.alignment)
        size = offsets[-1] + member.dtype.itemsize
        _check_size(size)
    end = re.compile(r"\{?\}(?:@(128|64|32|16|8|4|2|1))?").match(text, at)
    if not end:
        raise ProgramError(f"{text[:80]!r} is not a type")
    alignment = max([int(end[1] or 1), *(member.alignment for member in members.values())])
    formats = [member.dtype for member in members.values()]
    itemsize = max(size + -size % alignment, 1)
    dtype = np.dtype(
        {"names": list(members), "formats": formats, "offsets": offsets, "itemsize": itemsize}
    )
    return Data("struct", dtype, alignment, tuple(members.values())), end.end()
