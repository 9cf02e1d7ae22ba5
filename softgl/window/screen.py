"""The system's side of a window: its frame and its input."""

from __future__ import annotations

from functools import cache

from softgl.kit.frames import Input
from softgl.window.system import open_window, start_glfw, system_glfw


class Screen:
    """One glfw window. Its sizes and positions are in real pixels, except where it says points."""

    def __init__(self, width: int, height: int, title: str) -> None:
        """The size is in points."""
        self._glfw = glfw = start_glfw()
        glfw.default_window_hints()
        glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
        self._handle, present = open_window(width, height, title)
        assert present
        self.present = present

        self._down: set[str] = set()
        self._pressed: set[str] = set()
        self._buttons: set[str] = set()
        self._clicked: set[str] = set()
        self._scroll = 0.0
        self._mouse = self._moved_from = glfw.get_cursor_pos(self._handle)
        glfw.set_cursor_pos_callback(self._handle, self._on_move)
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_scroll_callback(self._handle, self._on_scroll)

    @property
    def size(self) -> tuple[int, int]:
        """(0, 0) while it is minimised."""
        width, height = self._glfw.get_framebuffer_size(self._handle)
        return width, height

    @property
    def scale(self) -> float:
        """Pixels to a point."""
        return float(self._glfw.get_window_content_scale(self._handle)[0])

    @property
    def dismissed(self) -> bool:
        return bool(self._glfw.window_should_close(self._handle))

    def resize(self, width: int, height: int) -> None:
        density = self._density()
        self._glfw.set_window_size(self._handle, round(width / density), round(height / density))

    def retitle(self, title: str) -> None:
        self._glfw.set_window_title(self._handle, title)

    def poll(self) -> Input:
        """What the user has done since the last call. A tap between two calls counts as down."""
        self._glfw.poll_events()
        (x, y), (from_x, from_y), density = self._mouse, self._moved_from, self._density()
        self._moved_from = self._mouse
        given = Input(
            frozenset(self._down | self._pressed),
            frozenset(self._pressed),
            frozenset(self._buttons | self._clicked),
            (x * density, y * density),
            ((x - from_x) * density, (y - from_y) * density),
            self._scroll,
        )
        self._pressed, self._clicked, self._scroll = set(), set(), 0.0
        return given

    def close(self) -> None:
        self._glfw.destroy_window(self._handle)
        self._glfw.poll_events()  # macOS removes a window only when it next handles events

    def _density(self) -> float:
        """Pixels to one of glfw's screen coordinates: 2 with Retina, 1 on X11 and Windows."""
        return float(max(self.size[0], 1) / max(self._glfw.get_window_size(self._handle)[0], 1))

    def _on_move(self, _: object, x: float, y: float) -> None:
        self._mouse = x, y

    def _on_key(self, _: object, key: int, scancode: int, action: int, modifiers: int) -> None:
        glfw, name = self._glfw, key_names().get(key)
        if name is None:
            return
        if action == glfw.RELEASE:
            self._down.discard(name)
        elif action == glfw.PRESS:
            self._down.add(name)
            self._pressed.add(name)
            if name == "escape" or (name == "c" and modifiers & glfw.MOD_CONTROL):
                glfw.set_window_should_close(self._handle, True)

    def _on_button(self, _: object, button: int, action: int, modifiers: int) -> None:
        name = {0: "left", 1: "right", 2: "middle"}.get(button, str(button + 1))
        if action == self._glfw.RELEASE:
            self._buttons.discard(name)
        else:
            self._buttons.add(name)
            self._clicked.add(name)
            self._moved_from = self._mouse  # the way to the click is no part of a drag

    def _on_scroll(self, _: object, across: float, along: float) -> None:
        self._scroll += along


@cache
def key_names() -> dict[int, str]:
    """By glfw's codes: "a", "page_up", "kp_0"."""
    codes = {name: code for name, code in vars(system_glfw()).items() if name.startswith("KEY_")}
    return {code: name[4:].lower() for name, code in codes.items() if name != "KEY_LAST"}
