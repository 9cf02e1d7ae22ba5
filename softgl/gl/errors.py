"""What a refused call raises, and the helpers that word it."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Any

from softgl.gl import enums as gl

_MOST_CHOICES_LISTED = 12


class GLError(Exception):
    """A refused call. `err` is the code that glGetError gives, and `call` the function's name."""

    err: int = gl.GL_INVALID_OPERATION
    call: str | None = None

    @property
    def description(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        prefix = f"{self.call}: " if self.call else ""
        return f"{prefix}{self.description} ({enum_name(self.err)})"


class InvalidEnum(GLError):
    err = gl.GL_INVALID_ENUM


class InvalidValue(GLError):
    err = gl.GL_INVALID_VALUE


class InvalidOperation(GLError):
    err = gl.GL_INVALID_OPERATION


class InvalidFramebufferOperation(GLError):
    err = gl.GL_INVALID_FRAMEBUFFER_OPERATION


class StackOverflow(GLError):
    err = gl.GL_STACK_OVERFLOW


class StackUnderflow(GLError):
    err = gl.GL_STACK_UNDERFLOW


class OutOfMemory(GLError):
    err = gl.GL_OUT_OF_MEMORY


class NoContext(GLError, RuntimeError):
    """A GL call was made in a thread that has no current context."""


class GLWarning(UserWarning):
    """Something that GL allows, and that is almost never what was meant."""


@cache
def _names_by_value() -> dict[int, str]:
    """The oldest name of each value. Bit masks would hide the enums that share their values."""
    pairs = reversed([item for item in vars(gl).items() if item[0].startswith("GL_")])
    return {value: name for name, value in pairs if not name.endswith(("_BIT", "_BITS"))}


def enum_name(value: Any) -> str:
    """`GL_TEXTURE_2D` for 0x0DE1. Small values have many names, so they stay numbers."""
    if not hasattr(value, "__index__"):
        return repr(value)
    if value < 0x100:
        return str(value)
    return _names_by_value().get(value) or f"0x{value:04X}"


def bad_enum(what: str, value: Any, choices: Collection[int] = ()) -> InvalidEnum:
    """The error for a value that is not a `what` ("depth function"), with the values that are."""
    message = f"{enum_name(value)} is not a valid {what}"
    if 0 < len(choices) <= _MOST_CHOICES_LISTED:
        small = {0: "GL_NONE (GL_ZERO)", 1: "GL_ONE"}
        message += "; use " + ", ".join(small.get(each) or enum_name(each) for each in choices)
    return InvalidEnum(message)


def check_enum(what: str, value: int, choices: Collection[int]) -> int:
    """Refuse a value that is not among the choices; otherwise return it as a plain int."""
    if value not in choices:
        raise bad_enum(what, value, choices)
    return int(value)


class Choices(dict[int, int]):
    """`choices[value]` is `check_enum`, for calls that are made very often."""

    def __init__(self, what: str, *values: int) -> None:
        super().__init__(zip(values, values, strict=True))
        self._what = what

    def __missing__(self, value: int) -> int:
        raise bad_enum(self._what, value, self)


def check_index(what: str, index: int, limit: int) -> int:
    """Refuse an index outside 0 to limit - 1; otherwise return it as a plain int."""
    if not 0 <= index < limit:
        raise InvalidValue(f"{what} {index} is out of range: it must be from 0 to {limit - 1}")
    return int(index)


def check_not_negative(**values: float) -> None:
    for name, value in values.items():
        if value < 0:
            raise InvalidValue(f"{name} is {value}, and cannot be negative")
