"""OpenGL 3.3 in Python, with no GPU, driver or system library."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from softgl import gl as gl
    from softgl.gl.context import Context as Context
    from softgl.gl.entry import current_context as current_context
    from softgl.gl.errors import GLError as GLError
    from softgl.gl.errors import GLWarning as GLWarning

# Short names load on first use, so that `import softgl` costs nothing: "module" or "module:name".
_SHORT_NAMES = {
    "Context": "softgl.gl.context:Context",
    "GLError": "softgl.gl.errors:GLError",
    "GLWarning": "softgl.gl.errors:GLWarning",
    "current_context": "softgl.gl.entry:current_context",
    "gl": "softgl.gl",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_SHORT_NAMES})


def _load(name: str) -> Any:
    if name not in _SHORT_NAMES:
        raise AttributeError(f"module 'softgl' has no attribute {name!r}")
    module, _, attribute = _SHORT_NAMES[name].partition(":")
    loaded = import_module(module)
    globals()[name] = getattr(loaded, attribute) if attribute else loaded
    return globals()[name]


if not TYPE_CHECKING:  # a __getattr__ would make every misspelt name pass a type check
    __getattr__ = _load
