"""Finds two threads that reach one byte of shared memory with no barrier between them.

Two reads do not race, nor two atomics, nor two stores of the same value.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from softgl.isa.interpreter import Array
from softgl.isa.kernel import MAX_THREADS, WARP
from softgl.isa.opcodes import Kind

_CONFLICTS = {
    Kind.READ: (Kind.WRITE, Kind.ATOMIC),
    Kind.WRITE: (Kind.WRITE, Kind.READ, Kind.ATOMIC),
    Kind.ATOMIC: (Kind.WRITE, Kind.READ),
}
_VISIT = np.dtype([("thread", "i2"), ("value", "i2"), ("time", "i8"), ("instruction", "i4")])


class Races:
    """For each byte and kind of access, the lowest and the highest thread since the barrier."""

    def __init__(self, sizes: Mapping[int, int]) -> None:
        self._visits = {
            (number, kind): np.zeros((2, size), _VISIT)
            for number, size in sizes.items()
            for kind in _CONFLICTS
        }
        self._time = 1
        self._barrier = 0  # the time of the latest
        self._warp_barriers = np.zeros(MAX_THREADS // WARP, np.int64)

    def barrier(self) -> None:
        self._barrier, self._time = self._time, self._time + 1

    def warp_barrier(self, warps: Array) -> None:
        self._warp_barriers[warps], self._time = self._time, self._time + 1

    def access(
        self,
        buffer: int,
        places: Array,
        threads: Array,
        instruction: int,
        kind: Kind,
        stored: Array | None,
    ) -> tuple[int, int, int, int] | None:
        """Note a row of bytes for each of some ascending threads.

        A race is given as the thread, the offset, and the other thread and its instruction.
        """
        if (buffer, kind) not in self._visits:
            return None
        now = np.zeros(places.shape, _VISIT)
        now["thread"], now["time"], now["instruction"] = threads[:, None], self._time, instruction
        now["value"] = -1 if stored is None else stored
        now, places = now.ravel(), places.ravel()
        earlier = [self._visits[buffer, other][:, places] for other in _CONFLICTS[kind]]
        lowest, highest = self._visits[buffer, kind]
        for visits, sign in ((lowest, -1), (highest, 1)):
            old = visits[places]
            wins = (old["time"] <= self._barrier) | (sign * (now["thread"] - old["thread"]) >= 0)
            visits[places[wins][::sign]] = now[wins][::sign]
        if kind is Kind.WRITE:  # with another thread of this very store
            earlier.append(self._visits[buffer, kind][:, places])
        for others in np.concatenate(earlier):
            warps = now["thread"] // WARP
            ordered = (others["thread"] // WARP == warps) & (
                others["time"] <= self._warp_barriers[warps]
            )
            harmless = (others["thread"] == now["thread"]) | (
                (now["value"] >= 0) & (others["value"] == now["value"])
            )
            for n in np.flatnonzero((others["time"] > self._barrier) & ~ordered & ~harmless)[:1]:
                other = int(others["thread"][n]), int(others["instruction"][n])
                return int(now["thread"][n]), int(places[n]), *other
        return None
