"""Callbacks, timers and the main loop."""

from __future__ import annotations

import heapq
import threading
import time
from collections.abc import Callable
from typing import Any

from OpenGL import GLUT

from softgl import gl
from softgl.dropin import panes, swaps
from softgl.dropin.glut.state import EXIT, Callback, Session, Window, current_window, session
from softgl.dropin.glut.windows import destroy
from softgl.window.system import has_display, system_glfw

_LONGEST_WAIT = 0.05  # seconds; other threads may post a redisplay, and Ctrl-C must get through
_OF_A_WINDOW = (
    "Display Reshape Keyboard KeyboardUp Special SpecialUp Mouse MouseWheel Motion PassiveMotion "
    "Entry Visibility WindowStatus Close "
    # glutDeviceGet finds none of these devices, so nothing calls the rest.
    "Joystick SpaceballMotion SpaceballRotate SpaceballButton ButtonBox Dials TabletMotion "
    "TabletButton"
)


def _registrar(name: str, owner: Callable[[], Window | Session]) -> Callable[..., None]:
    def register(function: Callback | None, *_poll_interval: int) -> None:
        if function and not callable(function):
            raise TypeError(f"glut{name}Func takes a function or None, not {function!r}")
        owner().callbacks[name] = function or None

    register.__name__ = register.__qualname__ = f"glut{name}Func"
    return register


for _name in _OF_A_WINDOW.split():
    globals()[f"glut{_name}Func"] = _registrar(_name, current_window)
for _name in "Idle", "MenuStatus", "MenuState":
    globals()[f"glut{_name}Func"] = _registrar(_name, lambda: session)
glutWMCloseFunc = _registrar("Close", current_window)


def glutTimerFunc(milliseconds: float, function: Callback, value: Any) -> None:
    session.timers_made += 1
    due = time.monotonic() + milliseconds / 1000
    heapq.heappush(session.timers, (due, session.timers_made, function, value))


def _count_flushes() -> None:
    for window in list(session.windows.values()):
        if window.flushed:
            window.swap()


def _tell_changes(window: Window) -> None:
    if window.size != window.told_size:
        window.told_size, window.damaged = window.size, True
        if not window.call("Reshape", *window.size):
            window.select()
            gl.glViewport(0, 0, *window.size)
    if (visible := window.visible) != window.told_visible:
        window.told_visible, glfw = visible, system_glfw()
        if window.parent is None:
            (glfw.show_window if visible else glfw.hide_window)(window.pane.handle)
        window.call("Visibility", int(visible))
        window.call("WindowStatus", int(GLUT.GLUT_FULLY_RETAINED if visible else GLUT.GLUT_HIDDEN))


def _display(window: Window) -> None:
    before, swaps_before = session.window, window.swaps
    window.damaged = False
    drew = window.call("Display")
    # Without this, a program that forgets to swap would never reach the frame to be saved.
    if drew and window.swaps == swaps_before and (not window.double or swaps.overdue(False)):
        window.swap()
    if before and before.number in session.windows:
        before.select()


def glutMainLoopEvent() -> None:
    if session.windows:
        system_glfw().poll_events()
    while session.events:
        session.events.popleft()()
    for window in list(session.windows.values()):
        _tell_changes(window)
    now, made = time.monotonic(), session.timers_made
    while session.timers and session.timers[0][0] <= now and session.timers[0][1] <= made:
        _, _, function, value = heapq.heappop(session.timers)
        _need_a_window()
        function(value)
    _count_flushes()
    for window in list(session.windows.values()):
        if window.damaged and window.visible:
            _display(window)


glutCheckLoop = glutMainLoopEvent


def _need_a_window() -> None:
    if session.window is None and session.windows:
        next(iter(session.windows.values())).select()


def _other_threads() -> bool:
    here = threading.current_thread()
    return any(t is not here and not t.name.startswith("softgl") for t in threading.enumerate())


def _between_events() -> None:
    visible = [window for window in session.windows.values() if window.visible]
    idle = session.callbacks.get("Idle")
    busy = session.events or any(window.damaged for window in visible)
    at_rest = not (busy or idle or session.timers)
    if any(window.callbacks.get("Display") for window in visible) and swaps.overdue(at_rest):
        busy = True
        for window in visible:
            window.damaged = True
    if idle:
        _need_a_window()
        idle()
        _count_flushes()
    elif busy:
        return
    elif at_rest and not (has_display() and visible) and not _other_threads():
        swaps.note("nothing more can happen in a window that is off screen, so GLUT's loop ends")
        session.leaving = True
    else:
        due = session.timers[0][0] - time.monotonic() if session.timers else _LONGEST_WAIT
        panes.wait_for_events(min(max(due, 0.0), _LONGEST_WAIT))


def glutMainLoop() -> None:
    """As in freeglut, the process then ends, unless GLUT_ACTION_ON_WINDOW_CLOSE says otherwise."""
    current_window()
    session.leaving = False
    while session.windows and not session.leaving:
        glutMainLoopEvent()
        if session.windows and not session.leaving:
            _between_events()
    action = session.on_close
    glutExit()
    if action == EXIT:
        raise SystemExit(0)


def glutLeaveMainLoop() -> None:
    session.leaving = True


def glutExit() -> None:
    for window in list(session.windows.values()):
        destroy(window)
    vars(session).update(vars(Session()))
