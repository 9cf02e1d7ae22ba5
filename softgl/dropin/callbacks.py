"""Python functions that C can call, and whose exceptions reach the program.

ctypes would print an exception and carry on. Here it is raised in the Python code that called into
C, as soon as that code runs again.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NoReturn

from softgl.dropin.sizes import values_of
from softgl.gl.errors import GLError
from softgl.jit.stubs import keep_forever

TYPES: dict[str, Any] = {
    "-": None,
    "b": ctypes.c_byte,
    "B": ctypes.c_ubyte,
    "h": ctypes.c_short,
    "H": ctypes.c_ushort,
    "i": ctypes.c_int,
    "I": ctypes.c_uint,
    "q": ctypes.c_int64,
    "Q": ctypes.c_uint64,
    "n": ctypes.c_ssize_t,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "s": ctypes.c_char_p,
    "S": ctypes.POINTER(ctypes.c_char_p),
    "a": ctypes.POINTER(ctypes.c_int),
    "A": ctypes.POINTER(ctypes.c_ssize_t),
    **dict.fromkeys("vp<", ctypes.c_size_t),
}
"""A signature is a word for the result and one for each argument. These are their first letters.

Numbers are as in `struct`, and - is void. `s` is a string, `S` an array of them, and `a` and `A`
arrays of ints and of handles. `v` arrives as a c_void_p, and so does `p` unless it is null.
`<4*a1` arrives as a copy of that many bytes, where a1 is the second argument.
"""

_FILE = "<softgl callback>"
_CALLBACK = """
def callback({parameters}):
    try:
        {body}
    except GLError as error:
        try:
            refused(error)
        except BaseException as failure:
            raise_later(failure, waiting())
    except BaseException as failure:
        raise_later(failure, waiting())
    return 0
"""
_CONVERSIONS = {"v": "pointer({0})", "p": "pointer({0}) if {0} else None", "<": "read({0}, {1})"}
_MEMORY = ctypes.cast(1, ctypes.POINTER(ctypes.c_char))  # slicing it is thrice string_at's speed
_strings: dict[bytes, ctypes.Array[ctypes.c_char]] = {}


def _read(address: int, size: int) -> Any:
    """A null pointer stays one, for the call to refuse."""
    return _MEMORY[address - 1 : address - 1 + size] if address else ctypes.c_void_p()


def lasting(text: bytes) -> int:
    """The address of a C string that lives as long as the process."""
    if text not in _strings:
        _strings[text] = ctypes.create_string_buffer(text)
    return ctypes.addressof(_strings[text])


def attributes(pairs: Any, end: int) -> dict[int, int]:
    """An array of names and values that stops at `end`, or a null pointer."""
    found, i = {}, 0
    while pairs and pairs[i] != end:
        found[pairs[i]], i = pairs[i + 1], i + 2
    return found


def raise_later(error: BaseException, frame: FrameType | None) -> None:
    """Raise the error at the next instruction of `frame`, which is waiting for C to return."""
    if frame is None:  # a native thread's own call
        sys.excepthook(type(error), error, error.__traceback__)
    elif not isinstance(frame.f_trace, _Raiser):
        frame.f_trace, frame.f_trace_opcodes = _Raiser(error, frame), True
        sys.settrace(lambda *_event: None)


class _Raiser:
    """A trace function. When one raises, Python ends all tracing and then drops it."""

    def __init__(self, error: BaseException, frame: FrameType) -> None:
        self._error, self._frame = error, frame
        self._before = sys.gettrace(), frame.f_trace, frame.f_trace_opcodes

    def __call__(self, *_event: object) -> NoReturn:
        error = self._error
        del self  # or the traceback would keep it
        raise error

    def __del__(self) -> None:
        """Give a debugger or a coverage tool its place back."""
        tracer, self._frame.f_trace, self._frame.f_trace_opcodes = self._before
        sys.settrace(tracer)


def _catch_interrupts() -> None:
    """Ctrl-C can strike as a callback starts, before its `try`."""
    previous = sys.unraisablehook

    def hook(lost: sys.UnraisableHookArgs) -> None:
        start = lost.exc_traceback
        if start and lost.exc_value and start.tb_frame.f_code.co_filename == _FILE:
            raise_later(lost.exc_value, _waiting())
        else:
            previous(lost)

    sys.unraisablehook = hook


_catch_interrupts()


def _waiting() -> FrameType | None:
    """The frame that called into C, as seen from a callback or its hook."""
    frame = sys._getframe(1).f_back
    return frame.f_back if frame and frame.f_code.co_filename == _FILE else frame


@cache
def _compiled(parameters: str, body: str) -> CodeType:
    scope: dict[str, Any] = {}
    exec(compile(_CALLBACK.format(parameters=parameters, body=body), _FILE, "exec"), scope)
    code: CodeType = scope["callback"].__code__
    return code


def _spell_out(callback: FunctionType, signature: str) -> FunctionType:
    """Give a callback code for its own arguments: *args and a loop would double its cost.

    That waits for the first call, because a library may ask for a thousand functions at once.
    """
    result, *words = signature.split()
    names = [f"a{i}" for i in range(len(words))]
    arguments = ", ".join(
        _CONVERSIONS.get(word[0], "{0}").format(name, word[1:])
        for name, word in zip(names, words, strict=True)
    )
    body = f"function({arguments})" if result == "-" else f"return int(function({arguments}))"
    callback.__code__ = _compiled(", ".join(names), body)
    return callback


_SCOPE = {
    "__name__": __name__,
    "GLError": GLError,
    "pointer": ctypes.c_void_p,
    "raise_later": raise_later,
    "read": _read,
    "spell_out": _spell_out,
    "values_of": values_of,
    "waiting": _waiting,
}


@cache
def _prototype(signature: str) -> Any:
    return ctypes.CFUNCTYPE(*(TYPES[word[0]] for word in signature.split()))


def c_function(
    signature: str, function: Callable[..., Any], refused: Callable[[GLError], None]
) -> Any:
    """A ctypes function pointer. A GLError goes to `refused`, and the result is then 0."""
    scope = {**_SCOPE, "function": function, "refused": refused, "signature": signature}
    first = _compiled("*arguments", "return spell_out(own, signature)(*arguments)")
    scope["own"] = callback = FunctionType(first, scope)
    pointer = _prototype(signature)(callback)
    keep_forever(pointer)  # libraries call GL from __del__, after modules have been torn down
    return pointer
