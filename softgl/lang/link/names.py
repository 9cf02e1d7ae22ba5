"""The names by which the API knows the parts of a variable."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from softgl.lang.types import Type


class Part(NamedTuple):
    """A scalar, vector, matrix or sampler, or an array of them."""

    name: str
    element: Type
    length: int  # 0 if it is not an array
    offset: int  # in scalars, within the variable

    @property
    def size(self) -> int:
        return self.element.size * (self.length or 1)

    def elements(self) -> Iterator[Part]:
        """Each element as a part of its own."""
        if not self.length:
            yield self
        for n in range(self.length):
            yield Part(f"{self.name}[{n}]", self.element, 0, self.offset + n * self.element.size)


def parts(name: str, type: Type, offset: int = 0) -> Iterator[Part]:
    """A variable's parts, in the order of its scalars. A struct with no name adds no prefix."""
    if type.fields:
        for field in type.fields:
            yield from parts(f"{name}.{field.name}" if name else field.name, field.type, offset)
            offset += field.type.size
    elif type.without_array.fields:
        for n in range(type.length):
            yield from parts(f"{name}[{n}]", type.element, offset + n * type.element.size)
    else:
        yield Part(name, type.without_array, type.length if type.is_array else 0, offset)
