"""Shares out a kernel that may not end, so that the calling thread stays free to see Ctrl-C.

Handing the launch to another Python thread would cost more than a small kernel takes. Instead the
caller polls, from the kernel's loops and then while it waits for the other threads.
"""

from __future__ import annotations

from softgl.jit import abi
from softgl.jit.kernel_abi import LAUNCH
from softgl.jit.kernel_function import LaunchFunction, offset_of
from softgl.lanes import I32, U32, U64, Value

_SPINS = 200_000  # some 100 microseconds, after which the caller naps


def emit() -> LaunchFunction:
    """A task that needs a ticket for every thread, and takes chunks by a counter of its own."""
    function = LaunchFunction(abi.TASK, 1)
    launch, worker, _, stop = function.arguments
    chunks, zero = function.setting("chunks"), function.constant(0, U32)

    def count(name: str) -> Value:
        return function.atomic("add", launch + offset_of(LAUNCH, name), zero + 1)

    def going() -> Value:
        return function.load_volatile(stop, I32) == 0

    def run(chunk: Value) -> list[Value]:
        function.call(function.setting("routine"), launch, worker, chunk.astype(U64), stop)
        count("finished")
        return [count("taken")]

    def wait(spins: Value) -> list[Value]:
        function.when(spins > _SPINS, lambda: function.poll(nap=True))
        return [spins + 1]

    def as_caller() -> list[Value]:
        function.loop([zero], lambda _: (function.counter("finished") < chunks) & going(), wait)
        return []

    def as_helper() -> list[Value]:
        # Holding this ticket leaves one for the caller.
        function.loop([], lambda: function.counter("watched") == 0, list)
        return []

    function.when(worker == 0, lambda: count("watched"))
    function.loop([count("taken")], lambda chunk: (chunk < chunks) & going(), run)
    function.branch(worker == 0, as_caller, as_helper)
    return function
