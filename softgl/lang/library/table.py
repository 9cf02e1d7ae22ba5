"""How a built-in function is declared: its signatures, where it exists, and its body."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from softgl.ir.builder import Builder
from softgl.ir.code import Value
from softgl.lang.library.terms import Term
from softgl.lang.types import BY_NAME, Type
from softgl.lang.versions import ALWAYS, Since

Body = TypeVar("Body", bound=Callable[..., Term])

MATRICES = Since(120, 300)
INTEGERS = Since(130, 300)


class Builtin(NamedTuple):
    """One overload.

    `emit(builder, *arguments)` gives the result's scalars, and after them those of the `outputs`.
    """

    parameters: tuple[Type, ...]
    result: Type
    emit: Callable[..., Value]
    since: Since
    stage: str | None = None  # the only one that has it
    outputs: tuple[int, ...] = ()  # the positions of the `out` parameters
    constant_arguments: tuple[int, ...] = ()  # the positions that need constant expressions
    foldable: bool = True  # whether a call on constants is a constant expression


# Overloads are made when a name is first called, as most shaders call few of the thousands.
Table = dict[str, list[Callable[[], Iterable[Builtin]]]]
TABLE: Table = {}

# In a signature, a family stands for each of its members in turn, all families in step.
_SHAPES = [(columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4)]
_VECTORS = {f"{prefix}vec": [f"{prefix}vec{n}" for n in (2, 3, 4)] for prefix in ("", *"iub")}
_FAMILIES = {
    **_VECTORS,
    "floats": ["float", *_VECTORS["vec"]],
    "ints": ["int", *_VECTORS["ivec"]],
    "uints": ["uint", *_VECTORS["uvec"]],
    "bools": ["bool", *_VECTORS["bvec"]],
    "square": ["mat2", "mat3", "mat4"],
    "mat": [f"mat{columns}x{rows}" for columns, rows in _SHAPES],
    "transposed": [f"mat{rows}x{columns}" for columns, rows in _SHAPES],
    "column": [f"vec{rows}" for _, rows in _SHAPES],
    "row": [f"vec{columns}" for columns, _ in _SHAPES],
}


def builtin(
    *signatures: str,
    since: Since = ALWAYS,
    stage: str | None = None,
    foldable: bool = True,
    table: Table = TABLE,
) -> Callable[[Body], Body]:
    """Declare overloads, such as "floats mod(floats, float)", of the decorated body."""

    def declare(body: Body) -> Body:
        for signature in signatures:
            result, name, *parameters = re.findall(r"(?:out )?\w+", signature)
            expand = partial(_expand, body, [result, *parameters], since, stage, foldable)
            table.setdefault(name, []).append(expand)
        return body

    return declare


def _expand(
    body: Callable[..., Term], words: list[str], since: Since, stage: str | None, foldable: bool
) -> Iterator[Builtin]:
    outputs = tuple(n for n, word in enumerate(words[1:]) if word.startswith("out "))
    names = [word.removeprefix("out ") for word in words]
    for member in range(max(len(_FAMILIES.get(name, [name])) for name in names)):
        result, *parameters = (
            BY_NAME[_FAMILIES[name][member] if name in _FAMILIES else name] for name in names
        )
        emit = partial(_emit, body, parameters, outputs)
        yield Builtin(
            tuple(parameters), result, emit, since, stage, outputs, (), foldable and not outputs
        )


def _emit(
    body: Callable[..., Term],
    parameters: list[Type],
    outputs: tuple[int, ...],
    builder: Builder,
    *arguments: Value,
) -> Value:
    terms = [
        Term(builder, type, argument)
        for position, (type, argument) in enumerate(zip(parameters, arguments, strict=True))
        if position not in outputs
    ]
    return body(*terms).value
