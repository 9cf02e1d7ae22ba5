"""Pop-up menus, which are painted over the window's picture."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from OpenGL.error import GLUTError

from softgl.dropin.glut import fonts
from softgl.dropin.glut.state import Callback, Window, as_text, current_window, paste, session
from softgl.kit.pictures import Pixels

_FONT, _ROW, _MARGIN = "GLUT_BITMAP_HELVETICA_12", 20, 8
_PAPER, _INK, _CHOSEN = (224, 224, 224, 255), (0, 0, 0, 255), (160, 190, 235, 255)


class Item(NamedTuple):
    label: str
    value: Any = None
    submenu: Menu | None = None


class Menu:
    def __init__(self, callback: Callback | None) -> None:
        session.menus_made += 1
        self.number, self.callback = session.menus_made, callback
        self.items: list[Item] = []


def _numbered(number: int) -> Menu:
    if number not in session.menus:
        raise GLUTError(f"there is no menu {number}")
    return session.menus[number]


def _current() -> Menu:
    if session.menu is None:
        raise GLUTError("there is no current menu; call glutCreateMenu first")
    return session.menu


def _index(item: int) -> int:
    if not 1 <= item <= len(_current().items):
        raise GLUTError(f"the menu has {len(_current().items)} items, and no item {item}")
    return item - 1


def glutCreateMenu(func: Callback | None) -> int:
    session.menu = menu = Menu(func)
    session.menus[menu.number] = menu
    return menu.number


def glutDestroyMenu(menu: int) -> None:
    doomed = _numbered(menu)
    del session.menus[menu]
    for window in session.windows.values():
        window.menus = {button: kept for button, kept in window.menus.items() if kept is not doomed}
    if session.menu is doomed:
        session.menu = None


def glutGetMenu() -> int:
    return session.menu.number if session.menu else 0


def glutSetMenu(menu: int) -> None:
    session.menu = _numbered(menu)


def glutAddMenuEntry(label: str | bytes, value: Any) -> None:
    _current().items.append(Item(as_text(label), value))


def glutAddSubMenu(label: str | bytes, submenu: int) -> None:
    _current().items.append(Item(as_text(label), submenu=_numbered(submenu)))


def glutChangeToMenuEntry(item: int, label: str | bytes, value: Any) -> None:
    _current().items[_index(item)] = Item(as_text(label), value)


def glutChangeToSubMenu(item: int, label: str | bytes, submenu: int) -> None:
    _current().items[_index(item)] = Item(as_text(label), submenu=_numbered(submenu))


def glutRemoveMenuItem(item: int) -> None:
    del _current().items[_index(item)]


def glutAttachMenu(button: int) -> None:
    current_window().menus[int(button)] = _current()


def glutDetachMenu(button: int) -> None:
    current_window().menus.pop(int(button), None)


class _Panel:
    """One open menu, moved as far as it takes to lie inside the window."""

    def __init__(self, menu: Menu, x: int, y: int, room: tuple[int, int]) -> None:
        self.menu, self.items = menu, list(menu.items)
        labels = [item.label + "  >" * bool(item.submenu) for item in self.items]
        self._inks = [fonts.ink(_FONT, label) for label in labels]
        self.width = max((ink.shape[1] for ink in self._inks), default=0) + 2 * _MARGIN
        self.x = max(min(x, room[0] - self.width), 0)
        self.y = max(min(y, room[1] - _ROW * len(labels)), 0)
        self.row: int | None = None

    def row_at(self, x: int, y: int) -> int | None:
        row = (y - self.y) // _ROW
        return row if 0 <= x - self.x < self.width and 0 <= row < len(self.items) else None

    def draw(self, pixels: Pixels) -> None:
        for row, ink in enumerate(self._inks):
            strip = np.full((_ROW, self.width, 4), _CHOSEN if row == self.row else _PAPER, np.uint8)
            strip[2:, _MARGIN:][: ink.shape[0], : ink.shape[1]][ink] = _INK
            paste(pixels, strip, self.x, self.y + row * _ROW)


class Popup:
    """A menu and its open submenus. Letting go of a button over an entry chooses it."""

    def __init__(self, window: Window, menu: Menu, x: int, y: int) -> None:
        self._window, self._top, self._pointer = window, window.top, (x, y)
        self._panels = [_Panel(menu, x, y, self._top.size)]
        self._set_open(True)

    def _set_open(self, is_open: bool) -> None:
        self._top.popup = self if is_open else None
        self._top.pane.show(self._top.picture)
        self._window.select()
        if status := session.callbacks.get("MenuStatus"):
            status(int(is_open), *self._pointer)
        if state := session.callbacks.get("MenuState"):
            state(int(is_open))

    def draw(self, pixels: Pixels) -> None:
        for panel in self._panels:
            panel.draw(pixels)

    def point_at(self, x: int, y: int) -> None:
        self._pointer, self._panels[-1].row = (x, y), None
        for depth, panel in reversed(list(enumerate(self._panels))):
            if (row := panel.row_at(x, y)) is not None:
                panel.row = row
                del self._panels[depth + 1 :]
                if submenu := panel.items[row].submenu:
                    corner = panel.x + panel.width, panel.y + row * _ROW
                    self._panels.append(_Panel(submenu, *corner, self._top.size))
                break
        self._top.pane.show(self._top.picture)

    def click(self, down: bool) -> None:
        panel = self._panels[-1]
        if down and all(each.row_at(*self._pointer) is None for each in self._panels):
            self._set_open(False)
        elif not down and panel.row is not None:
            self._set_open(False)
            session.menu = panel.menu
            if panel.menu.callback:
                panel.menu.callback(panel.items[panel.row].value)
