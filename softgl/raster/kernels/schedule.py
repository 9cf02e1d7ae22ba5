"""Sharing work out among the threads, by tickets.

No thread leads: whichever finishes a phase opens the next. So work goes on while the thread that
began it, which is worker 0, is back in Python. The caller comes with the GIL.
"""

from __future__ import annotations

from softgl.raster.kernels.phases import next_pass, next_phase
from softgl.raster.kernels.watch import enter_python, leave_python, may_go_on
from softgl.raster.layout import Draw, Pool
from softgl.raster.simd import (
    Pointer,
    atomic_add,
    atomic_load,
    atomic_swap,
    call,
    cast,
    compare_and_swap,
    inline,
    kernel,
    pause,
    swap_float_mode,
)

_SPINS = 8000  # some 200 microseconds: about the time between two small frames
_SPINS_A_TURN = 256
_CALLERS_NAP_MICROSECONDS = 50_000
_FOREVER = -1
_LOW = 0xFFFFFFFF


@inline
def has_tickets(tickets: int) -> bool:
    return tickets & _LOW < tickets >> 32


@kernel
def wake(pool: Pointer, count: int) -> None:
    for number in range(min(pool.threads, count)):
        worker = pool.workers[number]
        if atomic_load(worker.asleep) and atomic_swap(worker.asleep, 0):
            call(pool.release, worker.lock)


@kernel
def offer(pool: Pointer, count: int, kept: int) -> None:
    """Open a phase. If this thread has `kept` the first ticket, small work stays in its caches."""
    atomic_swap(pool.unfinished, count)
    atomic_swap(pool.tickets, count << 32 | kept)
    wake(pool, count + 1 - kept)


@inline
def withdraw_tickets(pool: Pointer) -> int:
    """Returns how many were left."""
    while True:
        tickets: int = atomic_load(pool.tickets)
        if compare_and_swap(pool.tickets, tickets, (tickets & _LOW) * 0x100000001):
            return (tickets >> 32) - (tickets & _LOW)


@kernel
def do_ticket(pool: Pointer, number: int, ticket: int) -> None:
    """A task is read after its ticket is taken, so it is current."""
    worker = pool.workers[number]
    while True:
        done = 1
        if may_go_on(worker.watch):
            call(pool.task, pool.task_arguments, number, ticket, worker.watch)
        else:
            done += withdraw_tickets(pool)
        if atomic_add(pool.unfinished, -done) != done:
            return
        count = next_phase(pool)
        if not count:
            atomic_swap(pool.idle, 1)
            wake(pool, 1)
            return
        offer(pool, count, 1)
        ticket = 0


@inline
def sleep(pool: Pointer, worker: Pointer, until: Pointer) -> bool:
    """Returns False if the time ran out, as only the caller's does."""
    # Whoever clears `asleep` owes the lock a release, unless it is this thread.
    atomic_swap(worker.asleep, 1)
    needed = has_tickets(atomic_load(pool.tickets)) or atomic_load(until) != 0
    timeout = _CALLERS_NAP_MICROSECONDS if worker.watch.caller else _FOREVER
    woken = not needed and call(pool.acquire, worker.lock, timeout, 0) & 1 != 0
    if not woken and not atomic_swap(worker.asleep, 0):
        call(pool.acquire, worker.lock, _FOREVER, 0)
    return needed or woken


@kernel
def attend(pool: Pointer, number: int, until: Pointer) -> None:
    worker, spins = pool.workers[number], 0
    while not atomic_load(until):
        tickets = atomic_load(pool.tickets)
        if has_tickets(tickets):
            if compare_and_swap(pool.tickets, tickets, tickets + 1):
                do_ticket(pool, number, tickets & _LOW)
            spins = 0
        elif spins < _SPINS:
            pause()
            spins += 1
            if number and not spins % _SPINS_A_TURN:
                call(pool.give_way)  # on a busy machine, that may be the caller
        elif sleep(pool, worker, until):
            spins = 0
        else:
            may_go_on(worker.watch)


@kernel
def take_part(pool: Pointer, has_ticket: int) -> None:
    watch = pool.workers[0].watch
    leave_python(pool, watch)
    if has_ticket:
        do_ticket(pool, 0, 0)
    attend(pool, 0, pool.idle)
    enter_python(pool, watch)


@kernel
def begin(pool: Pointer, count: int, waits: int) -> None:
    if count:
        pool.stop[0] = pool.idle[0] = 0
        offer(pool, count, waits)
        if waits:
            take_part(pool, 1)


def run_job(pool_address: int, draws: int, size: int, constants: int, waits: int) -> None:
    """The first of the draws, which take `size` bytes, is a barrier."""
    pool = cast(Pool, pool_address)
    pool.draws, pool.draw_count, pool.end = cast(Draw, draws), 0, draws + size
    pool.constants, pool.task_arguments = constants, pool_address
    begin(pool, next_pass(pool), waits)


def run_tasks(pool_address: int, task: int, arguments: int, count: int) -> None:
    pool = cast(Pool, pool_address)
    pool.task, pool.task_arguments, pool.chunks = task, arguments, 0
    begin(pool, count, 1)


def finish(pool_address: int) -> None:
    take_part(cast(Pool, pool_address), 0)


def serve(pool_address: int, number: int) -> None:
    pool = cast(Pool, pool_address)
    swap_float_mode(0)
    attend(pool, number, pool.closing)


def dismiss(pool_address: int) -> None:
    pool = cast(Pool, pool_address)
    atomic_swap(pool.closing, 1)
    wake(pool, pool.threads)
