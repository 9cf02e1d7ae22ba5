"""vispy: the libraries that it loads are the table, and its windows are glfw's."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import sys
from contextlib import ExitStack
from typing import Any

from softgl.dropin import hooks, panes, swaps, table

_NATIVE = "PyQt4", "PyQt5", "PyQt6", "PySide", "PySide2", "PySide6", "SDL2", "wx", "tkinter"


def load_table(module: Any) -> None:
    """The module calls ctypes itself, and uses the library before its last line."""
    with ExitStack() as undo:

        def replace(owner: Any, name: str, value: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        replace(ctypes.util, "find_library", lambda name: name)
        replace(ctypes, "CDLL", table.Library)
        replace(ctypes.cdll, "LoadLibrary", table.Library)
        if sys.platform == "win32":  # where it would otherwise take opengl32
            os.environ["VISPY_GL_LIB"] = "GL"
        hooks.run_original(module)


def prefer_glfw(backends: Any) -> None:
    """Left to choose, vispy would take Qt, whose contexts are the system's."""
    others = [backend for backend in backends.CORE_BACKENDS if backend[0] not in _NATIVE]
    backends.CORE_BACKENDS[:] = sorted(others, key=lambda backend: backend[0] != "Glfw")


def adapt_glfw(backend: Any) -> None:
    if backend.available:
        _start_as_qt_does(backend)
        _keep_drawing(backend)


def _start_as_qt_does(backend: Any) -> None:
    """Most programs are written for Qt, which sends no event until a canvas is shown."""
    plain = backend.CanvasBackend
    create, set_visible, draw = plain.__init__, plain._vispy_set_visible, plain._on_draw

    def create_quietly(self: Any, canvas: Any, **named: Any) -> None:
        self._started = self._drawn = False
        with canvas.events.initialize.blocker(), canvas.events.resize.blocker():
            create(self, canvas, **named)
        self._needs_draw = bool(named["show"])

    def start(self: Any) -> None:
        self._vispy_canvas.set_current()
        if not self._started:
            self._started = True
            self._vispy_canvas.events.initialize()
        self._on_resize(self._id, *self._vispy_get_size())

    def show_and_start(self: Any, visible: bool) -> None:
        set_visible(self, visible)
        if visible and self._id and not self._started:
            start(self)

    def start_and_draw(self: Any, _id: object = None) -> None:
        if self._vispy_canvas and self._id and not self._drawn:
            self._drawn = True
            start(self)
        draw(self)

    plain.__init__, plain._vispy_set_visible = create_quietly, show_and_start
    plain._on_draw = start_and_draw


def _keep_drawing(backend: Any) -> None:
    """vispy's loop spins, and draws only on demand."""

    def run(self: Any) -> None:
        windows = backend._get_glfw_windows()
        while any(each._id and not backend.glfw.window_should_close(each._id) for each in windows):
            self._vispy_process_events()
            if not any(each._needs_draw for each in windows):
                at_rest = all(timer._next_time == float("inf") for timer in self._timers)
                if swaps.overdue(at_rest):
                    for each in windows:
                        each._vispy_update()
                else:
                    panes.wait_for_events(0.002)
        self._vispy_quit()

    backend.ApplicationBackend._vispy_run = run
