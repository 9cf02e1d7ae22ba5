"""pyglet's display and screens, on glfw's."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import pyglet

from softgl.dropin import panes

base: Any = import_module(f"pyglet.{'canvas' if pyglet.version < '2.1' else 'display'}.base")
Canvas = base.Canvas


class Display(base.Display):  # type: ignore[misc]
    def get_screens(self) -> list[Screen]:
        return [Screen(self, monitor) for monitor in panes.start().get_monitors()]


class Screen(base.Screen):  # type: ignore[misc]
    """It has one mode, which a full-screen window leaves as it is."""

    def __init__(self, display: Display, monitor: Any) -> None:
        glfw = panes.start()
        self.monitor, self._name = monitor, glfw.get_monitor_name(monitor).decode()
        super().__init__(
            display, *glfw.get_monitor_pos(monitor), *glfw.get_video_mode(monitor).size
        )

    def get_matching_configs(self, template: Any) -> list[Any]:
        configs: list[Any] = template.match(Canvas(self.display))
        for config in configs:
            config.screen = self
        return configs

    def get_modes(self) -> list[Any]:
        return []

    def get_mode(self) -> Any:
        mode = base.ScreenMode(self)
        mode.width, mode.height, mode.depth, mode.rate = self.width, self.height, 24, 60
        return mode

    def set_mode(self, mode: Any) -> None:
        if (mode.width, mode.height) != (self.width, self.height):
            raise ValueError("softgl does not change a screen's mode")

    def restore_mode(self) -> None:
        self.set_mode(self.get_mode())

    def get_dpi(self) -> int:
        return 96

    def get_scale(self) -> float:
        return 1.0

    def get_monitor_name(self) -> str:
        return str(self._name)

    get_display_id = get_monitor_name
