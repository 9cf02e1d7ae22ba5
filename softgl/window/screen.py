"""The system's side of a window: glfw for its frame and input, the system's GL to show pixels."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from softgl import gl
from softgl.kit.frames import Input
from softgl.kit.pictures import Pixels


class NoDisplayError(OSError):
    """A window cannot be opened here."""

    def __init__(self, reason: object) -> None:
        self.reason = str(reason)
        super().__init__(
            f"cannot open a window ({reason}). To render to a file instead, draw in a "
            "softgl.Context(width, height) and call its save('out.png'), or loop over "
            "softgl.record('out.gif', frames, fps)"
        )


class Screen:
    """One glfw window. Its sizes and positions are in real pixels, except where it says points."""

    def __init__(self, width: int, height: int, title: str) -> None:
        """The size is in points."""
        self._glfw = glfw = _start_glfw()
        glfw.default_window_hints()
        glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
        for unused in glfw.ALPHA_BITS, glfw.DEPTH_BITS, glfw.STENCIL_BITS:
            glfw.window_hint(unused, 0)
        self._handle = _attempt(glfw, glfw.create_window, width, height, title, None, None)
        glfw.make_context_current(self._handle)
        glfw.swap_interval(0)
        integer, real = ctypes.c_int, ctypes.c_float
        self._viewport = self._system_gl("glViewport", *[integer] * 4)
        self._raster_pos = self._system_gl("glRasterPos2f", real, real)
        self._draw_pixels = self._system_gl("glDrawPixels", *[integer] * 4, ctypes.c_void_p)
        self._system_gl("glPixelZoom", real, real)(1, -1)  # rows arrive top first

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

    def present(self, pixels: Pixels) -> None:
        """One upload. OpenGL 1.1 is enough for it, so every system's GL will do."""
        self._glfw.make_context_current(self._handle)
        self._viewport(0, 0, *self.size)
        self._raster_pos(-1, 1)
        height, width, _ = pixels.shape
        self._draw_pixels(width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        self._glfw.swap_buffers(self._handle)

    def close(self) -> None:
        self._glfw.destroy_window(self._handle)
        self._glfw.poll_events()  # macOS removes a window only when it next handles events

    def _system_gl(self, name: str, *parameters: Any) -> Any:
        convention = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
        return convention(None, *parameters)(self._glfw.get_proc_address(name))

    def _density(self) -> float:
        """Pixels to one of glfw's screen coordinates: 2 with Retina, 1 on X11 and Windows."""
        return float(max(self.size[0], 1) / max(self._glfw.get_window_size(self._handle)[0], 1))

    def _on_move(self, _: object, x: float, y: float) -> None:
        self._mouse = x, y

    def _on_key(self, _: object, key: int, scancode: int, action: int, modifiers: int) -> None:
        glfw, name = self._glfw, _key_names(self._glfw).get(key)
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


def _start_glfw() -> Any:
    try:
        import glfw
    except ImportError as error:
        raise NoDisplayError(error) from None
    _attempt(glfw, glfw.init)
    return glfw


def _attempt(glfw: Any, call: Any, *arguments: object) -> Any:
    """Call glfw, and turn its failure into ours. It would otherwise warn and carry on."""
    reasons: list[bytes] = []
    before = glfw.set_error_callback(lambda _, reason: reasons.append(reason))
    try:
        result = call(*arguments)
    finally:
        glfw.set_error_callback(before)
    if not result:
        raise NoDisplayError(b"; ".join(reasons).decode(errors="replace"))
    return result


@cache
def _key_names(glfw: Any) -> dict[int, str]:
    codes = {name: code for name, code in vars(glfw).items() if name.startswith("KEY_")}
    return {code: name[4:].lower() for name, code in codes.items() if name != "KEY_LAST"}
