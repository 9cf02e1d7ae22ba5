"""Run cases in worker processes, and outlive the workers that crash or hang."""

from __future__ import annotations

import faulthandler
import multiprocessing
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

Task = Callable[[str, Any], None]


class Failure(Exception):
    """A case got a wrong result; the message says which."""


def run(
    task: Task, cases: Mapping[str, object], jobs: int, timeout: float
) -> Iterator[tuple[str, str | None]]:
    """Yield each case's name as it ends, with the reason it failed, or None if it passed."""
    pending = deque(cases.items())
    pool = [_Worker(task) for _ in range(min(max(jobs, 1), len(pending)))]
    try:
        while True:
            for worker in pool:
                if pending and worker.name is None:
                    worker.begin(*pending.popleft(), timeout)
            busy = [worker for worker in pool if worker.name is not None]
            if not busy:
                return
            patience = min(worker.deadline for worker in busy) - time.monotonic()
            wait([worker.pipe for worker in busy], max(patience, 0))
            for worker in busy:
                if worker.pipe.poll() or time.monotonic() >= worker.deadline:
                    yield worker.finish()
    finally:
        for worker in pool:
            worker.stop()


class _Worker:
    """A child process that runs one case at a time, and is replaced when it is lost."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.name: str | None = None
        self.deadline = 0.0
        self._start()

    def begin(self, name: str, case: object, timeout: float) -> None:
        if not self.process.is_alive():
            self.stop()
            self._start()
        self.name, self.deadline = name, time.monotonic() + timeout
        with suppress(OSError):  # `finish` reports a worker that has died since
            self.pipe.send((name, case))

    def finish(self) -> tuple[str, str | None]:
        assert self.name is not None
        name, self.name = self.name, None
        if not self.pipe.poll():
            self.stop()
            return name, "timed out"
        try:
            return name, self.pipe.recv()
        except (EOFError, OSError):
            self.stop(grace=1)
            return name, f"the worker died (exit code {self.process.exitcode})"

    def stop(self, grace: float = 0) -> None:
        self.process.join(grace)
        self.process.kill()
        self.process.join()
        self.pipe.close()

    def _start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self.process = spawn.Process(target=_serve, args=(self.task, theirs))
        self.process.start()
        theirs.close()


def _serve(task: Task, pipe: Connection) -> None:
    faulthandler.enable()
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            pipe.send(_attempt(task, *pipe.recv()))


def _attempt(task: Task, name: str, case: object) -> str | None:
    try:
        task(name, case)
    except Failure as failure:
        return "\n".join([str(failure).strip(), *getattr(failure, "__notes__", ())])
    except Exception:  # whatever the backend raises fails this case only
        return traceback.format_exc(limit=-3)
    return None
