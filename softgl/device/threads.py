"""The threads that render, and the memory that they work in."""

from __future__ import annotations

import atexit
import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Any

from softgl.device.memory import Storage, writable_address
from softgl.raster import layout
from softgl.raster.loader import kernels
from softgl.raster.topology import ASSEMBLIES

_allocate_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_lock_call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
_acquire_lock = _lock_call(("PyThread_acquire_lock", ctypes.pythonapi))
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))


def _python_function(name: str) -> int | None:
    return ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value


def _give_way() -> int | None:
    if sys.platform == "win32":
        return ctypes.cast(ctypes.windll.kernel32.SwitchToThread, ctypes.c_void_p).value
    return _python_function("sched_yield")  # there, it finds all of the process's names


class _Pool:
    """Whichever thread waits for work is worker 0. The others stay in native code."""

    def __init__(self, count: int) -> None:
        self.kernels, self.count = kernels(), count
        self.behind: object = None  # keeps alive a job that no thread has yet waited for
        self.author = 0  # of that job
        sizes = layout.VERTEX_REGION, layout.RECORD_REGION, layout.SPOT_DEPTH_REGION
        records, spot_depths, scratch = accumulate(count * size for size in sizes)
        self._memory = Storage(scratch + count * layout.SCRATCH_BYTES)
        self._state: Any
        self._state = layout.Pool(
            idle=(1,),
            threads=count,
            chunk_task=self.kernels.chunk_task,
            tile_task=self.kernels.tile_task,
            arena=self._memory.address,
            spot_depths=self._memory.address + spot_depths,
            assemblies=ctypes.addressof(ASSEMBLIES),
            acquire=_python_function("PyThread_acquire_lock_timed"),
            release=_python_function("PyThread_release_lock"),
            save_thread=_python_function("PyEval_SaveThread"),
            restore_thread=_python_function("PyEval_RestoreThread"),
            check_signals=_python_function("PyErr_CheckSignals"),
            give_way=_give_way(),
        )
        self.address = ctypes.addressof(self._state)
        self.idle, self.stop = self._state.idle, self._state.stop
        for number, worker in enumerate(self._state.workers[:count]):
            worker.vertices_start = number * layout.VERTEX_REGION
            worker.records_start = records + number * layout.RECORD_REGION
            worker.scratch = self._memory.address + scratch + number * layout.SCRATCH_BYTES
            worker.watch.look_up, worker.watch.pool = self.kernels.look_up, self.address
            worker.lock = _allocate_lock()
            _acquire_lock(worker.lock, True)
        self._threads: list[threading.Thread] = []
        with suppress(RuntimeError):  # where the system allows no more, the others do their share
            for n in range(1, count):
                thread = threading.Thread(None, self._serve, f"softgl-{n}", (n,), daemon=True)
                thread.start()
                self._threads.append(thread)

    def _serve(self, number: int) -> None:
        self.kernels.serve(self.address, number)

    def run_job(self, draws: bytearray, constants: bytearray, owners: object, author: int) -> None:
        arguments = writable_address(draws), len(draws), writable_address(constants)
        if author and self._threads and threading.current_thread() is threading.main_thread():
            self.behind, self.author = (draws, constants, owners), author
        self.kernels.run_job(self.address, *arguments, not self.behind)

    def run_tasks(self, routine: int, arguments: int, count: int) -> None:
        self.kernels.run_tasks(self.address, routine, arguments, count)

    def finish(self) -> None:
        if self.behind:
            self.kernels.finish(self.address)
            self.behind = None

    def close(self) -> None:
        self.finish()
        self.kernels.dismiss(self.address)
        for thread in self._threads:
            thread.join()
        for worker in self._state.workers[: self.count]:
            _free_lock(worker.lock)


_lock = threading.RLock()  # one job at a time
_is_busy = False  # whoever has the lock is using the pool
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
    with _lock:
        _close()


def _close() -> None:
    global _pool
    if _pool and not _is_busy:
        wait()
        pool, _pool = _pool, None
        pool.close()


@atexit.register
def _close_at_exit() -> None:
    """A later handler may still read the picture, so a job is dropped only after an exception."""
    global _chosen_count
    if _lock.acquire(blocking=False):  # a daemon thread's job may never end
        try:
            _chosen_count = 1
            if _pool and hasattr(sys, "last_value"):
                abandon(_pool.author)
            _close()
        finally:
            _lock.release()


def _in_turn(work: Callable[..., None], *arguments: object) -> None:
    """Call a method of the pool, once its last job has ended."""
    global _pool, _is_busy
    with _lock:
        if _is_busy:  # this is a signal handler or a finalizer, inside its own thread's wait
            spare = _Pool(1)
            try:
                work(spare, *arguments)
            finally:
                spare.close()
            return
        try:
            _is_busy = True
            pool = _pool = _pool or _Pool(thread_count())
            pool.finish()
            work(pool, *arguments)
        finally:
            _is_busy = False


def wait() -> None:
    """Help to finish the job that was left running, if there is one."""
    if _pool and _pool.behind:
        _in_turn(_Pool.finish)


def abandon(author: int) -> None:
    """Stop the job that was left running, if it is this author's."""
    pool = _pool
    if pool and pool.behind and pool.author == author:
        pool.stop[0] = True
        wait()


def has_idle_workers() -> bool:
    pool = _pool
    return pool is not None and pool.count > 1 and bool(pool.idle[0])


def run_job(draws: bytearray, constants: bytearray, owners: object = None, author: int = 0) -> None:
    """Run passes, each of which starts with a barrier. `owners` keep all that they use alive.

    Given an `author`, the job may be left running. Only the main thread's are, so that Ctrl-C
    never cuts another thread's work short.
    """
    _in_turn(_Pool.run_job, draws, constants, owners, author)


def run_tasks(routine: int, arguments: int, count: int) -> None:
    """Call a routine (abi.TASK) for each of `count` tickets, on all threads."""
    _in_turn(_Pool.run_tasks, routine, arguments, count)


def _forget_after_fork() -> None:
    global _pool, _lock, _is_busy
    _pool, _lock, _is_busy = None, threading.RLock(), False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=wait, after_in_child=_forget_after_fork)
