"""pyglet 2: its GL is the table, and softgl's platform takes the place of its headless one."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from softgl.dropin import hooks, table

_PLATFORM = {
    "pyglet.display.headless": {
        "HeadlessDisplay": "pyglet_display:Display",
        "HeadlessScreen": "pyglet_display:Screen",
        "HeadlessCanvas": "pyglet_display:Canvas",
    },
    "pyglet.gl.headless": {"HeadlessConfig": "pyglet_context:Config"},
    "pyglet.window.headless": {"HeadlessWindow": "pyglet_window:Window"},
}
asked_for_headless: bool | None = None


def replace_libraries(lib: Any) -> None:
    load = lib.load_library

    def load_library(*names: str, **named: Any) -> Any:
        name = (*names, named.get("framework", ""))[0]
        return table.Library(name) if name in ("GL", "EGL", "OpenGL") else load(*names, **named)

    lib.load_library = load_library


def link_to_table(linker: Any) -> None:
    """Windows and macOS look functions up in their own ways."""
    linker.link_GL = linker.link_WGL = linker.link_AGL = import_module("pyglet.gl.lib_glx").link_GL


def choose_platform(module: Any) -> None:
    """A program sets the option after importing pyglet, and before this package loads."""
    global asked_for_headless
    pyglet = sys.modules["pyglet"]
    if not pyglet.version.startswith("2."):
        raise ImportError(f"softgl runs pyglet 2, and this is pyglet {pyglet.version}")
    if asked_for_headless is None:
        asked_for_headless = bool(pyglet.options["headless"])
    pyglet.options["headless"] = True
    hooks.run_original(module)


def replace_platform(module: Any) -> None:
    for name, source in _PLATFORM[module.__name__.replace("canvas", "display")].items():
        adapter, _, kind = source.partition(":")
        setattr(module, name, getattr(import_module(f"{__package__}.{adapter}"), kind))


def without_x11_devices(module: Any) -> None:
    """They belong to pyglet's own X11 windows. Controllers and joysticks do not come this way."""
    module.get_devices = module.get_tablets = lambda display=None: []
