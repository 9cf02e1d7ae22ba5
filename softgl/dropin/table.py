"""The one table of C function pointers: GL, EGL and OSMesa, each made when it is first asked for.

Behind it a refused GL call raises nothing: its error waits for glGetError, as C callers expect.
"""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from softgl import gl
from softgl.dropin import c_forms
from softgl.dropin.callbacks import c_function
from softgl.dropin.signatures import ALIASES, SIGNATURES
from softgl.gl.errors import GLError, GLWarning, NoContext

F = TypeVar("F", bound=Callable[..., Any])

_OTHER_APIS = {"egl": "softgl.dropin.egl", "OSMesa": "softgl.dropin.osmesa"}
# Libraries make these with no context: to see if there is one, and from __del__ at exit.
_HARMLESS = ("glGet", "glIs", "glDelete", "glFinish", "glFlush")

_exported: dict[str, tuple[str, Callable[..., Any]]] = {}
_pointers: dict[str, Any] = {}
_refusals: dict[str, Any] = {}


class UnsupportedCall(NotImplementedError):
    """A program called a function that softgl does not have."""


def export(signature: str, *names: str) -> Callable[[F], F]:
    """Put a function in the table under its name and `names`. See `callbacks.TYPES`."""

    def add(function: F) -> F:
        _exported.update(dict.fromkeys((function.__name__, *names), (signature, function)))
        return function

    return add


def _find(name: str) -> tuple[str, Callable[..., Any]] | None:
    for prefix, module in _OTHER_APIS.items():
        if name.startswith(prefix):
            import_module(module)
    if name not in SIGNATURES:
        return _exported.get(name)
    function = getattr(c_forms, name, None) or getattr(gl, name, None)
    return (SIGNATURES[name], function) if function else None


def has(name: str) -> bool:
    return _find(ALIASES.get(name, name)) is not None


def refused(error: GLError) -> None:
    """The context has recorded the error, if there is a context."""
    if isinstance(error, NoContext) and not (error.call or "").startswith(_HARMLESS):
        warnings.warn(
            "GL calls are ignored in a thread where no softgl context is current. Either the "
            "program has made none yet, or a native library (such as Qt) made it past softgl",
            GLWarning,
            stacklevel=3,
        )


def _address_of(pointer: Any) -> int:
    return ctypes.c_size_t.from_buffer(pointer).value


def address(name: str) -> int:
    """Where C finds the function; 0 if softgl does not have it."""
    name = ALIASES.get(name, name)
    if name not in _pointers:
        found = _find(name)
        if found is None:
            return 0
        _pointers.setdefault(name, c_function(*found, refused))
    return _address_of(_pointers[name])


def unsupported(name: str) -> str:
    return f"softgl is OpenGL 3.3, and does not have {name} (docs/gl-coverage.md lists what it has)"


def address_or_refusal(name: str) -> int:
    """For callers that do not look for null: what softgl lacks raises an error with its name."""

    def refuse() -> None:
        raise UnsupportedCall(unsupported(name))

    if found := address(name):
        return found
    if name not in _refusals:
        _refusals.setdefault(name, c_function("n", refuse, refused))
    return _address_of(_refusals[name])


def proc_address(name: bytes) -> int:
    """For the GetProcAddress functions, which may answer for any name of GL's, as Mesa's do."""
    return (address_or_refusal if name.startswith(b"gl") else address)(name.decode())


class Library:
    """Stands in for a ctypes.CDLL: its attributes are the table's functions, with types unset."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"<softgl's {self._name} library>"

    def __getitem__(self, name: str) -> Any:
        found = address(name)
        if not found:
            raise AttributeError(unsupported(name))
        function = _Untyped(found)
        function.__name__ = name
        return function

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, function := self[name])
        return function


class _Untyped(ctypes._CFuncPtr):  # type: ignore[name-defined, misc]
    _flags_, _restype_ = ctypes._FUNCFLAG_CDECL, ctypes.c_int  # type: ignore[attr-defined]
