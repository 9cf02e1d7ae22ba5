"""What every library's buffer swap comes down to, and the count behind `softgl run --frames`."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

from softgl.gl.context import Context
from softgl.kit.pictures import Pixels, format_of, save_picture

_REFRESH = 1 / 60
_PATIENCE = 2.0  # seconds


class _Count:
    def __init__(self, frames: int, path: Path | None) -> None:
        self.frames, self.path, self.done = frames, path, 0
        self.picture: Pixels | None = None
        self.last, self.process = time.monotonic(), os.getpid()

    def add(self, picture: Callable[[], Pixels]) -> None:
        if self.done == self.frames or os.getpid() != self.process:
            return self._insist()
        self.done, self.last = self.done + 1, time.monotonic()
        if self.path:
            self.picture = picture()
        if self.done == self.frames:
            self._save()
            if threading.current_thread() is not threading.main_thread():
                _exit_now(0)
            raise SystemExit(0)
        return None

    def _insist(self) -> None:
        """The program has caught SystemExit and carried on."""
        if os.getpid() == self.process and sys.exception() is None:
            _exit_now(0)

    def _save(self) -> None:
        if self.path and self.picture is not None:
            self.picture[..., 3] = 255  # a window is opaque
            save_picture(self.picture, self.path)

    def ended(self) -> None:
        if self.path and self.done < self.frames and os.getpid() == self.process:
            self._save()
            outcome = "shows the last" if self.done else "was not written"
            reached = f"{self.done} of {self.frames} frames"
            note(f"the program ended after {reached}; {self.path} {outcome}")


_count: _Count | None = None


def _exit_now(status: int) -> NoReturn:
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


def stop_after(frames: int, path: Path | None) -> None:
    """End the program at that swap, and save what its window then shows."""
    global _count
    if path:
        format_of(path)  # both fail now, not after the last frame
        path.parent.stat()
    _count = _Count(frames, path and path.absolute())
    atexit.register(_count.ended)


def counting() -> bool:
    return _count is not None


def overdue(at_rest: bool) -> bool:
    """Whether a program that draws only on demand must be asked to, for the count to go on.

    It is `at_rest` if it has no timer or the like that might draw later.
    """
    return _count is not None and (at_rest or time.monotonic() - _count.last > _PATIENCE)


def swapped(context: Context, picture: Callable[[], Pixels] | None = None) -> None:
    """A frame is complete. `picture` gives it, if it is more than the context's own pixels."""
    context.end_frame()
    context.flush()
    if _count:
        _count.add(picture or context.pixels)


def fit(context: Context, width: int, height: int) -> None:
    """Follow a window's size. As in any GL, the viewport is the program's to change."""
    if width > 0 and height > 0 and (width, height) != (context.width, context.height):
        boxes = context.viewport.box, context.scissor.box
        context.resize(width, height)
        context.viewport.box, context.scissor.box = boxes


class Pace:
    """Waits as for a screen's refresh, because many programs move things by a step a frame."""

    def __init__(self, interval: int = 1) -> None:
        self.interval, self._due = interval, 0.0

    def wait(self) -> None:
        if not counting():
            now = time.monotonic()
            self._due = max(self._due + abs(self.interval) * _REFRESH, now)
            time.sleep(self._due - now)


def note(text: str) -> None:
    print(f"softgl: {text}", file=sys.stderr)


@cache
def note_off_screen() -> None:
    """Once, at a window's first frame: a program that seems to hang is waiting to be closed."""
    if not counting():
        note(
            "there is no display, so the window is off screen; "
            "`softgl run --frames N -o out.png` stops the program and saves what it shows"
        )
