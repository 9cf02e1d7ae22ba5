"""The threads that render, and the memory that they work in."""

from __future__ import annotations

import atexit
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from softgl.device.memory import Storage, writable_address
from softgl.device.watchdog import Watchdog
from softgl.raster import layout
from softgl.raster.loader import kernels
from softgl.raster.topology import ASSEMBLIES

_allocate_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_lock_call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
_acquire_lock = _lock_call(("PyThread_acquire_lock", ctypes.pythonapi))
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))


def _python_function(name: str) -> int | None:
    return ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value


class _Pool:
    """The calling thread is worker 0. The others stay in native code, asleep between passes."""

    def __init__(self, count: int) -> None:
        self.kernels = kernels()
        self._memory = Storage(count * (layout.THREAD_REGION + layout.SCRATCH_BYTES))
        pool: Any = layout.Pool(
            threads=count,
            acquire=_python_function("PyThread_acquire_lock_timed"),
            release=_python_function("PyThread_release_lock"),
            arena=self._memory.address,
            assemblies=ctypes.addressof(ASSEMBLIES),
            chunk_task=self.kernels.chunk_task,
            tile_task=self.kernels.tile_task,
        )
        self.state: Any = pool
        self.address = ctypes.addressof(pool)
        scratch = self._memory.address + count * layout.THREAD_REGION
        for number in range(count):
            worker = self.state.workers[number]
            worker.region = number * layout.THREAD_REGION
            worker.scratch = scratch + number * layout.SCRATCH_BYTES
            worker.lock = _allocate_lock()
            _acquire_lock(worker.lock, True)
        self._deputy: ThreadPoolExecutor | None = None
        self._watchdog = Watchdog(self._stop)
        self._threads = [
            threading.Thread(target=self._serve, args=(n,), name=f"softgl-{n}", daemon=True)
            for n in range(1, count)
        ]
        for thread in self._threads:
            thread.start()

    def _serve(self, number: int) -> None:
        self.kernels.serve(self.address, number)

    def _stop(self) -> None:
        self.state.stop[0] = 1

    def attempt(self, kernel: Callable[..., None], *arguments: int) -> bool:
        """Whether it ran to its end on this thread, before Ctrl-C could seem to be ignored."""
        self.state.stop[0] = 0
        with self._watchdog:
            kernel(self.address, *arguments)
        return not self.state.stop[0]

    def call(self, kernel: Callable[..., None], may_not_end: bool, *arguments: int) -> None:
        self.state.stop[0] = 0
        if not may_not_end or threading.current_thread() is not threading.main_thread():
            kernel(self.address, *arguments)
            return
        # Python handles Ctrl-C only between bytecodes, so another thread does worker 0's share.
        self._deputy = self._deputy or ThreadPoolExecutor(1, "softgl-0")
        try:
            self._deputy.submit(kernel, self.address, *arguments).result()
        except BaseException:
            self._stop()
            self._deputy.shutdown()
            self._deputy = None
            raise

    def close(self) -> None:
        self.kernels.dismiss(self.address)
        for thread in self._threads:
            thread.join()
        if self._deputy:
            self._deputy.shutdown()
        for worker in self.state.workers[: self.state.threads]:
            _free_lock(worker.lock)


_lock = threading.Lock()  # one pass at a time
_pool: _Pool | None = None
_chosen_count: int | None = None


def _checked(count: object, source: str) -> int:
    if not (str(count).isdecimal() and int(str(count)) > 0):
        raise ValueError(f"{source} must be a whole number of threads, at least 1, not {count!r}")
    return min(int(str(count)), layout.MAX_THREADS)


def thread_count() -> int:
    """How many threads render, the caller's included."""
    if _chosen_count:
        return _chosen_count
    if setting := os.environ.get("SOFTGL_THREADS"):
        return _checked(setting.strip(), "SOFTGL_THREADS")
    multiprocessing = sys.modules.get("multiprocessing")  # a child has it; it is slow to import
    if multiprocessing and multiprocessing.parent_process():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, layout.MAX_THREADS)


def set_threads(count: int | None) -> None:
    """Render on this many threads (32 at most) from now on; None restores the default."""
    global _chosen_count
    _chosen_count = None if count is None else _checked(count, "set_threads()")
    _close()


def _close() -> None:
    global _pool
    with _lock:
        pool, _pool = _pool, None
        if pool:
            pool.close()


@atexit.register
def _close_if_idle() -> None:
    if not _lock.locked():  # a daemon thread's pass may never end; it goes with the process
        _close()


def _forget_after_fork() -> None:
    global _pool, _lock
    _pool, _lock = None, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)


def _started() -> _Pool:
    global _pool
    _pool = _pool or _Pool(thread_count())
    return _pool


def run_pass(targets: int, draws: bytearray, constants: bytearray, may_not_end: bool) -> None:
    count = len(draws) // ctypes.sizeof(layout.Draw)
    with _lock:
        pool = _started()
        arguments = targets, writable_address(draws), count, writable_address(constants)
        pool.call(pool.kernels.run_pass, may_not_end, *arguments)


def run_capture(*arguments: int, may_not_end: bool) -> None:
    with _lock:
        pool = _started()
        pool.call(pool.kernels.capture, may_not_end, *arguments)


def run_tasks(routine: int, arguments: int, count: int, may_not_end: bool) -> None:
    """Call a routine (abi.TASK) for each of `count` tickets, on all threads."""
    with _lock:
        pool = _started()
        pool.call(pool.kernels.run_tasks, may_not_end, routine, arguments, count)


@functools.cache
def _pool_of_one() -> Any:
    return layout.Pool(threads=1)


def run_alone(routine: int, arguments: int) -> None:
    """As `run_tasks` for one ticket, on this thread: no worker is woken, or can take it."""
    with _lock:
        pool = _pool_of_one()
        pool.stop[0] = 0
        _started().kernels.run_tasks(ctypes.addressof(pool), routine, arguments, 1)


def attempt_tasks(routine: int, arguments: int, count: int) -> bool:
    """As `run_tasks`, for work that may not end but is mostly brief. False if it was cut short."""
    with _lock:
        pool = _started()
        return pool.attempt(pool.kernels.run_tasks, routine, arguments, count)
