"""Declaring records that Python fills in and kernels read, with one layout for both."""

from __future__ import annotations

import ctypes
import functools
from typing import TYPE_CHECKING, Any

i16: Any = ctypes.c_int16
i32: Any = ctypes.c_int32
i64: Any = ctypes.c_int64
u8: Any = ctypes.c_uint8
u16: Any = ctypes.c_uint16
u32: Any = ctypes.c_uint32
f32: Any = ctypes.c_float
f64: Any = ctypes.c_double


@functools.cache
def pointer(target: Any) -> Any:
    """A field that holds an address: an integer to Python, a typed pointer to a kernel."""
    return type(f"{target.__name__}_pointer", (ctypes.c_int64,), {"target": target})


class _RecordType(type(ctypes.Structure)):  # type: ignore[misc]
    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
        fields = [(field, kind) for field, kind in members.items() if isinstance(kind, type)]
        others = {field: value for field, value in members.items() if not isinstance(value, type)}
        return super().__new__(cls, name, bases, {**others, "_fields_": fields})


if TYPE_CHECKING:
    Record = ctypes.Structure
else:

    class Record(ctypes.Structure, metaclass=_RecordType):
        """A C structure whose fields are attributes of the class: `count = i32`, `at = f32 * 4`."""
