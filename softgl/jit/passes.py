"""Running a formula over a list of lanes in several passes.

A texture look-up is one long chain: level of detail, addresses, loads, filter. A processor cannot
see far enough ahead to overlap such chains, but it overlaps short loops well. So the formula is
emitted once for each pass. A pass stores the values that `Lanes.ahead` assigns to it, later passes
load them, and whatever a pass does not need is dead code.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from softgl.jit.abi import LIST_LANES
from softgl.jit.unit_function import UnitFunction
from softgl.lanes import BOOL, U8, U64, DType, Value


class ListFunction(UnitFunction):
    """A function that works through a list, a batch at a time."""

    def __init__(self, parameters: Sequence[DType]) -> None:
        super().__init__(parameters)
        self.first_lane = self.constant(0, U64)
        self._passes_left = self._passes_done = self._hints = 0
        self._homes: dict[int, Value] = {}  # by the order of the hints, which no pass changes
        self._loaded: dict[str, Value] = {}  # where the values that were loaded came from
        self._shuffled: dict[str, tuple[Value, Sequence[int]]] = {}

    def place(self, row: Value) -> Value:
        """The address of the current batch in a row of 32-bit words."""
        return row + self.first_lane * 4

    def run(self, count: Value, widths: Sequence[int], formula: Callable[[], None]) -> None:
        """One pass over `count` lanes for each width. Only the last makes the formula's stores.

        Hints must not be inside loops, and only passes of one width can share a uniform value.
        """

        def batch(first_lane: Value) -> None:
            self.first_lane, self._hints = first_lane, 0
            formula()

        for self._passes_done, self.width in enumerate(widths):
            self._passes_left = len(widths) - 1 - self._passes_done
            self.each(0, count.astype(U64), self.width, batch)

    def store(self, address: Value, value: Value, offset: int = 0) -> None:
        if not self._passes_left:
            super().store(address, value, offset)

    def ahead(self, value: Value, passes: int = 1) -> Value:
        self._hints += 1
        if (
            value.invariant
            or not self._passes_left <= passes <= self._passes_left + self._passes_done
        ):
            return value
        stored = value.astype(U8) if value.dtype == BOOL else value
        size = stored.count * stored.dtype.itemsize
        lane_bytes = -(-size // self.width)  # whole, so that a home is one scaled index away
        if passes == self._passes_left:
            self._homes[self._hints] = self.scratch(lane_bytes * LIST_LANES)
        home = self._homes[self._hints] + self.first_lane * lane_bytes
        if passes == self._passes_left:
            super().store(home, stored)
            return value
        loaded = self.load(home, stored.dtype, stored.count)
        self._loaded[loaded.data] = home
        return loaded.astype(value.dtype)

    def shuffle(self, value: Value, order: Sequence[int]) -> Value:
        if len(order) == 1 and (home := self._loaded.get(value.data)) is not None:
            return self.load(home, value.dtype, offset=order[0] * value.dtype.itemsize)
        # LLVM's code generator would do two shuffles where one will do.
        source, earlier = self._shuffled.get(value.data, (value, range(value.count)))
        order = [earlier[lane] for lane in order]
        result = super().shuffle(source.view(value.dtype), order)
        if not result.invariant:
            self._shuffled[result.data] = source, order
        return result

    def _lane_pointers(self, address: Value, offsets: Value) -> Callable[[int], str]:
        # Spilled offsets would keep a gather alive in the passes that do not need it.
        if offsets.data not in self._loaded and not self._passes_left:
            return super()._lane_pointers(address, offsets)

        def pointer(lane: int) -> str:
            base = self.shuffle(address, [lane * address.count // offsets.count])
            return self._pointer(base, self.shuffle(offsets, [lane]).astype(U64))

        return pointer
