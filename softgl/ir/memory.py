"""Loads and stores: variables as SSA values where possible, and indexing at run time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf, prod
from typing import NamedTuple

from softgl.ir.code import BLOCK_WORDS, IN_RANGE, Uniforms, Variable
from softgl.ir.constants import Bits, as_constant, as_signed
from softgl.ir.graph import Node, Operand, Table, Vector
from softgl.ir.simplify import Simplifier
from softgl.isa.interface import TRUE

# Choosing among this many elements by selects beats a gather or scatter across SIMD lanes.
_MAX_CHOICES = 8
_NOWHERE = 1 << 24  # a row past the end of any array


class Index(NamedTuple):
    """A `code.Step` whose subscript has been evaluated, and is not constant."""

    subscript: Node
    stride: int
    length: int


def row_width(variable: Variable) -> int:
    """How many scalars each row holds, if the variable is an array: every stride is whole rows."""
    return next(width for width in (4, 3, 2, 1) if variable.stride % width == 0)


class Memory:
    """The contents of every variable at the point that the evaluator has reached.

    The variables in `arrays` live in the ISA's arrays. Any other that should have is added to
    `wanted`, and then the graph is wrong and must be made again.
    """

    def __init__(self, make: Simplifier, arrays: frozenset[Variable]) -> None:
        self.contents: dict[Variable, Vector] = {}
        self.arrays = arrays
        self.wanted: set[Variable] = set()
        self.writes: list[Node] = []
        self._make = make
        self._tables: dict[tuple[Bits, ...], Table] = {}
        self._tables_by_id: dict[tuple[int, int], tuple[Table | None, Vector]] = {}

    def get(self, variable: Variable) -> Vector:
        return self.contents.get(variable, variable.initial)

    def load(
        self, storage: Variable | Uniforms, offset: int, indices: Sequence[Index], size: int
    ) -> Vector:
        if isinstance(storage, Uniforms):
            return self._load_uniforms(storage, offset, indices, size)
        if storage in self.arrays:
            width = row_width(storage)
            row = self._row(indices, [index.stride // width for index in indices])
            return self._read(storage, [divmod(offset + n, width) for n in range(size)], row)
        contents = self.get(storage)
        if not indices:
            return contents[offset : offset + size]
        if prod(index.length for index in indices) > _MAX_CHOICES:
            width = row_width(storage)
            if table := self._table(contents, width):
                row = self._row(indices, [index.stride // width for index in indices])
                return self._read(table, [divmod(offset + n, width) for n in range(size)], row)
            self.wanted.add(storage)
            return (indices[0].subscript,) * size
        return self._choose(offset, indices, lambda start: contents[start : start + size])

    def _table(self, contents: Vector, width: int) -> Table | None:
        """The table of these scalars, if they are all constant."""
        key = id(contents), width
        if key not in self._tables_by_id:
            table = None
            if bits := as_constant(contents):
                rows = tuple(bits[start : start + width] for start in range(0, len(bits), width))
                table = self._tables.setdefault(rows, Table(rows))
            self._tables_by_id[key] = table, contents  # kept, so that the id stays theirs
        return self._tables_by_id[key][0]

    def store(
        self, variable: Variable, offset: int, indices: Sequence[Index], value: Vector
    ) -> None:
        if variable in self.arrays:
            self._write(variable, offset, indices, value)
        elif not indices:
            contents = self.get(variable)
            self.contents[variable] = contents[:offset] + value + contents[offset + len(value) :]
        elif prod(index.length for index in indices) > _MAX_CHOICES:
            self.wanted.add(variable)
        else:
            self._store_where(TRUE, variable, offset, indices, value)

    def _store_where(
        self,
        chosen: Operand,
        variable: Variable,
        offset: int,
        indices: Sequence[Index],
        value: Vector,
    ) -> None:
        make = self._make
        if not indices:
            before = self.load(variable, offset, (), len(value))
            self.store(variable, offset, (), make.each("SEL", [chosen] * len(value), value, before))
            return
        (subscript, stride, length), *rest = indices
        for element in range(length):
            here = make.one("AND", chosen, make.one("IEQ", subscript, element))
            self._store_where(here, variable, offset + element * stride, rest, value)

    def _choose(
        self, offset: int, indices: Sequence[Index], load: Callable[[int], Vector]
    ) -> Vector:
        """What `load` gives for the offset that the indices pick, by loading every one."""
        if not indices:
            return load(offset)
        (subscript, stride, length), *rest = indices
        result = self._choose(offset, rest, load)
        for element in range(1, length):
            value = self._choose(offset + element * stride, rest, load)
            reached = self._make.one("IGE", subscript, element)
            result = self._make.each("SEL", [reached] * len(value), value, result)
        return result

    def _load_uniforms(
        self, uniforms: Uniforms, offset: int, indices: Sequence[Index], size: int
    ) -> Vector:
        make, words, samplers = self._make, uniforms.words, uniforms.samplers
        # Samplers, the components of a constant slot and whole blocks cannot be indexed.
        has_sampler = not samplers.keys().isdisjoint(range(offset, offset + size))
        unit = 4 if uniforms.block is None else 1
        chosen, added, strides = [], [], []
        for index in indices:
            stride = words[offset + index.stride] - words[offset]
            if has_sampler or stride % unit or stride >= BLOCK_WORDS:
                chosen.append(index)
            else:
                added.append(index)
                strides.append(stride // 4 if uniforms.block is None else stride * 4)
        place = self._row(added, strides)

        def from_slots(start: int) -> Vector:
            if place:
                places = [divmod(word, 4) for word in words[start : start + size]]
                return self._read(uniforms, places, place)
            return tuple([
                samplers[n] if n in samplers else make.leaf("CONST", (uniforms, words[n]))
                for n in range(start, start + size)
            ])  # fmt: skip

        def from_block(start: int) -> Vector:
            assert uniforms.block is not None
            value = []
            for word in words[start : start + size]:
                element, word = divmod(word, BLOCK_WORDS)
                address = (
                    make.one("IADD", place[0], 16 * (word // 4)) if place else 16 * (word // 4)
                )
                value.append(
                    make.whole("LDU", ((address,),), 4, uniforms.block + element)[word % 4]
                )
            return tuple(value)

        value = self._choose(offset, chosen, from_slots if uniforms.block is None else from_block)
        if not uniforms.booleans:
            return value
        return tuple(
            make.one("INE", scalar, 0) if offset + n in uniforms.booleans else scalar
            for n, scalar in enumerate(value)
        )

    def _row(self, indices: Sequence[Index], strides: Sequence[int]) -> Vector:
        """The sum of the indices, each held within its range, times their strides; or nothing."""
        make = self._make
        total: Operand = 0
        for index, stride in zip(indices, strides, strict=True):
            nearest: Operand = index.subscript
            if index.length != IN_RANGE:
                nearest = make.one("IMIN", make.one("IMAX", nearest, 0), index.length - 1)
            total = make.one("IADD", total, make.one("IMUL", nearest, stride))
        return (total,) if indices else ()

    def _read(
        self, storage: Variable | Uniforms | Table, places: list[tuple[int, int]], index: Vector
    ) -> Vector:
        sources = (index,) if index else ()
        shared = not isinstance(storage, Variable)
        rows = {
            row: self._make.whole("READ", sources, 4, (storage, row), shared=shared)
            for row in dict(places)
        }
        return tuple([rows[row][component] for row, component in places])

    def _write(
        self, variable: Variable, offset: int, indices: Sequence[Index], value: Vector
    ) -> None:
        make, width = self._make, row_width(variable)
        total: Operand = 0
        for subscript, stride, length in indices:
            rows = make.one("IMUL", subscript, stride // width)
            if length < variable.size // width:
                rows = make.one("SEL", make.one("ULT", subscript, length), rows, _NOWHERE)
            total = make.one("IADD", total, rows)
        index = (total,) if indices else ()
        make.block.cost = inf
        make.size += len(value)
        for n, scalar in enumerate(value):
            row, component = divmod(offset + n, width)
            if n == 0 or component == 0:
                bundle = make.bundle("WRITE")
                bundle.sources, bundle.detail = (index,) if index else (), (variable, row)
                make.block.items.append(bundle)
            self.writes.append(make.join(bundle, Node("WRITE", (scalar, *index)), component))


def constant_element(subscript: int, length: int) -> int:
    """The element that a read takes: the nearest one."""
    return min(max(as_signed(subscript), 0), length - 1)
