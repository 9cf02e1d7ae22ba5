"""Cuts native work short if it lasts, at less cost to brief work than a hand-over to a thread."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

_TICK_SECONDS = 0.02


class Watchdog:
    """Calls `stop` if one `with` block lasts for a whole tick. Its thread ends when idle."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        self._lock = threading.Lock()
        self._entries = 0
        self._inside = self._awake = False

    def __enter__(self) -> None:
        with self._lock:
            self._entries += 1
            self._inside = True
            if not self._awake:
                self._awake = True
                threading.Thread(target=self._watch, name="softgl-watchdog", daemon=True).start()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside = False

    def _watch(self) -> None:
        seen = 0
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if seen == self._entries:
                    if self._inside:
                        self._stop()
                    self._awake = False
                    return
                seen = self._entries
