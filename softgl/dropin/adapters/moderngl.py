"""moderngl: its contexts come from softgl, in place of the glcontext package's."""

from __future__ import annotations

from typing import Any

from softgl.dropin import contexts, table
from softgl.gl.context import Context
from softgl.gl.entry import current_context


class Backend:
    """What moderngl needs of a context. `mode` is "standalone", "share" or "detect"."""

    def __init__(self, mode: str = "detect", glversion: int = 330, **_system: Any) -> None:
        version = glversion // 100, glversion // 10 % 10
        contexts.check_version(*version)
        self.standalone = mode != "detect"
        self._before: list[Context | None] = []
        found = None if mode == "standalone" else current_context()
        if found is None and mode != "standalone":
            raise RuntimeError(
                "moderngl found no current softgl context: open a window first (with glfw, "
                "pygame, pyglet or GLUT), or pass standalone=True"
            )
        if found is None or mode == "share":
            found = contexts.create(share=found, core=True)
        self._context = found
        contexts.make_current(found)

    def load_opengl_function(self, name: str) -> int:
        return table.address_or_refusal(name)

    load = load_opengl_function

    def __enter__(self) -> None:
        self._before.append(current_context())
        contexts.make_current(self._context)

    def __exit__(self, *_exception: object) -> None:
        before = self._before.pop() if self._before else None
        contexts.make_current(before if before and not before.closed else None)

    def release(self) -> None:
        if self.standalone:
            self._context.close()


def replace_backends(glcontext: Any) -> None:
    glcontext.default_backend = lambda: Backend
    glcontext.get_backend_by_name = lambda _name: Backend


def replace_native_backend(backend: Any) -> None:
    backend.create_context = Backend


def replace_loader(_moderngl: Any) -> None:
    _moderngl.DefaultLoader = Backend
