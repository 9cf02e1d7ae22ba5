"""One access of a warp to memory.

Where the lanes' addresses are adjacent or equal, one test of the bounds leads to vector or scalar
instructions. Anything else, and every fault, goes through a loop over the running lanes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_

import numpy as np

from softgl.isa import evaluate
from softgl.isa.instruction import Instruction
from softgl.isa.kernel import WARP, Cause
from softgl.isa.opcodes import OPCODES, Kind
from softgl.isa.program import Space
from softgl.jit.kernel_abi import BUFFER
from softgl.jit.kernel_function import KernelFunction, Ramp
from softgl.lanes import I32, U32, U64, Value, any_lane, concatenate, select, shuffle

_LONGEST_STRIDE = 8  # in units; a load takes them all, and keeps some
_ATOMICS = {
    "ATIADD": "add", "ATIMIN": "min", "ATIMAX": "max", "ATUMIN": "umin", "ATUMAX": "umax",
    "ATAND": "and", "ATOR": "or", "ATXOR": "xor", "ATADD": "fadd", "ATXCHG": "xchg",
    "ATINC": "uinc_wrap", "ATDEC": "udec_wrap", "ATCAS": "cmpxchg",
}  # fmt: skip


class Access:
    """`buffer` is a number if it is known, and `active` the mask of the running lanes."""

    def __init__(
        self,
        function: KernelFunction,
        instruction: Instruction,
        number: Value,
        buffer: int | Value,
        offsets: Ramp | Value,
        active: Value,
    ) -> None:
        self.function, self.number, self.offsets, self.active = function, number, offsets, active
        self.row = OPCODES[instruction.opcode]
        self.unit = np.dtype(f"u{self.row.size}")
        self.count = evaluate.units_accessed(instruction)
        self.bytes = self.count * self.row.size
        self.declared = None
        if isinstance(buffer, int):
            self.declared = function.buffers[buffer if buffer < len(function.buffers) else 0]
            buffer = function.constant(buffer, U32)
        self.buffer = buffer
        # No other thread of the host reaches a block's own memory.
        self.private = bool(self.declared and self.declared.space in (Space.SHARED, Space.LOCAL))

    def _extent(self, buffer: Value) -> tuple[Value, Value]:
        """A buffer's address, and how many of its bytes this access may reach."""
        function, declared = self.function, self.declared
        known = select(buffer < len(function.buffers), buffer, 0)
        record = function.table + known.astype(U64) * BUFFER.itemsize
        address, stride = (function.field(record, BUFFER, name) for name in ("address", "stride"))
        if declared and declared.space == Space.SHARED and declared.size:
            size = function.constant(declared.size, U32)
        else:
            name = "readable" if self.row.kind is Kind.READ else "writable"
            size = function.field(record, BUFFER, name)
        return address + stride * function.worker, size.astype(U64)

    def _runs(self, fits: Callable[[int], bool]) -> tuple[list[Value], int, Value] | None:
        """Each run's address, the units between lanes, and whether all that is true and in range.

        None if the lanes cannot have a stride that `fits`.
        """
        offsets, size, tests = self.offsets, self.row.size, []
        if self.buffer.count > 1:
            return None
        if isinstance(offsets, Value):
            guess = Ramp([shuffle(self.function.spread(offsets), [0])], self.bytes)
            tests.append(~any_lane(offsets != self.function.value(guess, U32)))
            offsets = guess
        if offsets.step % size or not fits(offsets.step // size):
            return None
        base, limit = self._extent(self.buffer)
        reach = max(offsets.step * WARP // len(offsets.firsts), self.bytes)
        starts = [first.view(U32).astype(U64) for first in offsets.firsts]
        tests += [start + reach <= limit for start in starts]
        return [base + start for start in starts], offsets.step // size, reduce(and_, tests)

    def _each_lane(
        self, values: Sequence[Value], results: int, act: Callable[..., Sequence[Value]]
    ) -> list[Value]:
        """Call `act(address, *values)` for each running lane. The others' results are zero."""
        function = self.function
        given = [self.buffer, function.value(self.offsets, U32), *values]
        rows = [function.scratch(4 * WARP) if value.count > 1 else None for value in given]
        outputs = [function.scratch(4 * WARP) for _ in range(results)]
        for row, value in zip(rows, given, strict=True):
            if row is not None:
                function.store(row, value)
        for row in outputs:
            function.store(row, function.spread(function.constant(0, U32)))

        def one(bits: Value) -> list[Value]:
            lane = function.first_lane(bits)
            at = lane.astype(U64) * 4
            buffer, offset, *own = (
                value if row is None else function.load(row + at, value.dtype)
                for row, value in zip(rows, given, strict=True)
            )
            base, limit = self._extent(buffer)
            inside = offset.astype(U64) + self.bytes <= limit
            if self.row.kind is Kind.ATOMIC:
                inside &= offset & 3 == 0
            function.require(inside, Cause.ACCESS, self.number, lane, buffer, offset)
            for row, result in zip(outputs, act(base + offset.astype(U64), *own), strict=False):
                function.store(row + at, result)
            return [bits & bits - 1]

        function.loop([function.bits(self.active)], lambda bits: bits != 0, one)
        return [function.load(row, U32, WARP) for row in outputs]

    def load(self, components: Sequence[int]) -> list[Value]:
        function, offsets = self.function, self.offsets
        units = [min(component, self.count - 1) for component in components]

        def at(address: Value) -> list[Value]:
            return [function.load(address, self.unit, 1, 4 * n).astype(U32) for n in units]

        def slowly() -> list[Value]:
            return self._each_lane([], len(units), at)

        if isinstance(offsets, Value) and offsets.count == self.buffer.count == 1:
            base, limit = self._extent(self.buffer)
            start, bits = offsets.astype(U64), function.bits(self.active)

            def unless_running() -> list[Value]:
                lane = function.first_lane(bits)
                function.require(bits == 0, Cause.ACCESS, self.number, lane, self.buffer, offsets)
                return [function.constant(0, U32)] * len(units)

            inside = function.likely(start + self.bytes <= limit)
            return function.branch(inside, lambda: at(base + start), unless_running)
        runs = self._runs(lambda stride: stride == 0 or self.count <= stride <= _LONGEST_STRIDE)
        if runs is None:
            return slowly()
        addresses, stride, inside = runs
        run = WARP // len(addresses)

        def of_run(address: Value) -> list[Value]:
            if not stride:
                return [function.spread(value, run) for value in at(address)]
            whole = function.load(address, self.unit, run * stride)
            return [shuffle(whole, range(n, run * stride, stride)).astype(U32) for n in units]

        def quickly() -> list[Value]:
            return [concatenate(column) for column in zip(*map(of_run, addresses), strict=True)]

        return function.branch(function.likely(inside), quickly, slowly)

    def store(self, values: Sequence[Value]) -> None:
        function = self.function

        def at(address: Value, *words: Value) -> Sequence[Value]:
            for number, word in enumerate(words):
                function.store(address, word.astype(self.unit), 4 * number)
            return ()

        def slowly() -> Sequence[Value]:
            return self._each_lane(values, 0, at)

        alone = isinstance(self.offsets, Value) and self.offsets.count == 1
        runs = None if alone else self._runs(lambda stride: stride == self.count)
        if runs is None:
            slowly()
            return
        addresses, _, inside = runs
        blends = self.private and self.count == 1
        units = WARP * self.count // len(addresses)

        def quickly() -> Sequence[Value]:
            columns = [function.spread(value).astype(self.unit) for value in values]
            together = concatenate(columns + columns[:1] * (self.count == 3))
            order = [WARP * column + lane for lane in range(WARP) for column in range(self.count)]
            for number, address in enumerate(addresses):
                lanes = order[number * units :][:units]
                part = shuffle(together, lanes)
                if blends:
                    running = shuffle(function.spread(self.active), lanes) < 0
                    part = select(running, part, function.load(address, self.unit, units))
                function.store_volatile(address, part)
            return ()

        if not blends:
            inside &= function.bits(self.active) == -1
        function.branch(function.likely(inside), quickly, slowly)

    def update(self, sources: Sequence[Value], alone: bool, used: bool) -> Value:
        """An atomic. If the launch runs `alone` on one thread, it needs no lock."""
        function, row = self.function, self.row

        def at(address: Value, *own: Value) -> Sequence[Value]:
            if not (alone or self.private):
                return [function.atomic(_ATOMICS[row.name], address, *own)]
            old = function.load(address, U32)
            function.store(address, evaluate.updated(row, old, own))
            return [old]

        return next(iter(self._each_lane(sources, used, at)), function.constant(0, I32))
