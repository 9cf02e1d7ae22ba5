"""Declaring records that Python fills in and kernels read, with one layout for both."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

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


def record(declaration: type) -> Any:
    """Make a C structure of a class whose attributes are types: `count = i32`, `at = f32 * 4`."""
    fields = [(name, kind) for name, kind in vars(declaration).items() if isinstance(kind, type)]
    members = {"_fields_": fields, "__doc__": declaration.__doc__}
    return type(declaration.__name__, (ctypes.Structure,), members)
