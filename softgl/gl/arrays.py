"""Arrays in and out, in every form that PyOpenGL takes, and PyGLM's."""

from __future__ import annotations

import ctypes
import reprlib
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from softgl.gl import enums as gl
from softgl.gl.errors import InvalidOperation, InvalidValue, check_not_negative, enum_name

Array = Any
"""A numpy array of any layout, bytes, a (nested) list, a ctypes array or pointer, or PyGLM's."""

Bytes = NDArray[np.uint8]

DTYPES: dict[int, np.dtype[Any]] = {
    gl.GL_BYTE: np.dtype(np.int8),
    gl.GL_UNSIGNED_BYTE: np.dtype(np.uint8),
    gl.GL_SHORT: np.dtype(np.int16),
    gl.GL_UNSIGNED_SHORT: np.dtype(np.uint16),
    gl.GL_INT: np.dtype(np.int32),
    gl.GL_UNSIGNED_INT: np.dtype(np.uint32),
    gl.GL_HALF_FLOAT: np.dtype(np.float16),
    gl.GL_FLOAT: np.dtype(np.float32),
    gl.GL_DOUBLE: np.dtype(np.float64),
}

_BYTE, _PLAIN = np.dtype(np.uint8), frozenset(DTYPES.values())
_BYREF = type(ctypes.byref(ctypes.c_int()))
_POINTERS = (ctypes._Pointer, ctypes.c_void_p, _BYREF)
_INTEGERS = (int, np.integer)
_RAW = (bytes, bytearray, ctypes.Structure)
_LOWEST_ADDRESS = 1 << 22  # no system puts data below this, so a smaller pointer is an offset
_MEMORY = memoryview((ctypes.c_char * (sys.maxsize >> 1)).from_address(_LOWEST_ADDRESS))


def is_pointer(data: Array) -> bool:
    """Whether this is a bare address, whose extent only the call that takes it knows."""
    return isinstance(data, _POINTERS)


def address(pointer: Array) -> int:
    if type(pointer) is ctypes.c_void_p:
        return pointer.value or 0
    if isinstance(pointer, _BYREF):
        pointer = ctypes.cast(pointer, ctypes.c_void_p)
    return int.from_bytes(pointer, sys.byteorder)


def as_offset(pointer: Array) -> int | None:
    """The byte offset that a `pointer` argument spells, or None if it is an array."""
    if pointer is None:
        return 0
    if type(pointer) is ctypes.c_void_p:
        return pointer.value or 0
    if type(pointer) is np.ndarray:
        return None
    if isinstance(pointer, _INTEGERS):
        return int(pointer)
    return address(pointer) if isinstance(pointer, _POINTERS) else None


def _checked_address(pointer: Array) -> int:
    start = address(pointer)
    if not _LOWEST_ADDRESS <= start < len(_MEMORY):
        raise InvalidValue(f"{start} is not an address; as an offset it needs a buffer to be bound")
    return start


def _at(pointer: Array, size: int | None) -> Bytes:
    if size is None:
        raise InvalidValue("a pointer does not say how much it points at; pass the array itself")
    start = _checked_address(pointer) - _LOWEST_ADDRESS if size else 0
    return np.frombuffer(_MEMORY[start : start + size], _BYTE)


def _is_glm(data: Array) -> bool:
    return type(data).__module__ in ("glm", "pyglm.glm")


def is_untyped(data: Array) -> bool:
    """Whether this is plain memory, as ctypes objects are to PyOpenGL; but doubles are numbers."""
    if isinstance(data, ctypes.Array):
        return not memoryview(data).format.endswith("d")
    return isinstance(data, _RAW) or (isinstance(data, memoryview) and data.format in "Bbc")


def as_numpy(data: Array, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A C-contiguous view (or else a copy) of anything but a pointer.

    With a dtype, numbers are converted to it and plain memory is read as it.
    """
    if isinstance(data, np.ndarray):
        array = data
    elif isinstance(data, list | tuple):
        return _from_list(data, dtype)
    elif is_untyped(data):
        view, size = memoryview(data), np.dtype(dtype or np.uint8).itemsize
        memory = view if view.c_contiguous else view.tobytes()
        return np.frombuffer(memory, dtype or np.uint8, view.nbytes // size)
    elif _is_glm(data):  # in the order of glm.value_ptr, which is not how numpy sees a matrix
        array = np.frombuffer(data.to_bytes(), memoryview(data).format)
    else:
        array = np.asarray(data)
    if array.dtype.kind not in "biufV":
        found = f"an array of {array.dtype}" if array is data else type(data).__name__
        raise TypeError(f"expected an array of numbers, and got {found}")
    if array.dtype.kind == "V" and dtype is not None:
        return np.ascontiguousarray(array).reshape(-1).view(np.uint8).view(dtype)
    if dtype is None:
        dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    return _cast(array, dtype)


def _from_list(data: Array, dtype: DTypeLike | None) -> NDArray[Any]:
    if data and _is_glm(data[0]):
        return np.concatenate([as_numpy(item, dtype) for item in data])
    if dtype is None:
        raise TypeError(
            "a list has no element type here; pass an array, such as np.array(data, np.float32)"
        )
    numbers = np.array(data)
    if numbers.dtype.kind not in "biuf":
        raise TypeError(f"expected numbers, and got {reprlib.repr(data)}")
    return _cast(numbers, dtype)


def _cast(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """As C does it: integers wrap, and floats overflow to infinity without a word."""
    if array.dtype == dtype:
        return np.ascontiguousarray(array)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.ascontiguousarray(array, dtype)


def is_ready(data: Array, dtype: DTypeLike | None) -> bool:
    """Whether `as_numpy` would have nothing to do."""
    return (
        type(data) is np.ndarray
        and (data.dtype in _PLAIN if dtype is None else data.dtype is dtype or data.dtype == dtype)
        and data.flags.c_contiguous
    )


def as_values(data: Array, dtype: DTypeLike, count: int | None = None) -> NDArray[Any]:
    """The first `count` (or all) values, flat and as `dtype`. It may share the caller's memory."""
    if not is_ready(data, dtype):
        if is_pointer(data):
            size = None if count is None else count * np.dtype(dtype).itemsize
            return _at(data, size).view(dtype)
        data = as_numpy(data, dtype)
    values: NDArray[Any] = data.ravel()
    if count is not None and len(values) < count:
        raise InvalidValue(f"the call reads {count} values, but the array holds {len(values)}")
    return values[:count]


def as_bytes(data: Array, size: int | None = None, dtype: DTypeLike | None = None) -> Bytes:
    """The first `size` (or all) bytes. It may share the caller's memory.

    `dtype` is what the call says that the elements are, if it does: numbers are converted to it.
    """
    if not is_ready(data, dtype):
        if is_pointer(data):
            return _at(data, size)
        data = as_numpy(data, dtype)
    raw = np.frombuffer(data, _BYTE)
    if size is None or size == len(raw):
        return raw
    if len(raw) < size:
        raise InvalidValue(f"the call reads {size} bytes, but the array holds {len(raw)}")
    return raw[:size]


def writable_bytes(out: Array, size: int) -> Bytes:
    """The first `size` bytes of the caller's own memory, for a call to fill."""
    if is_pointer(out):
        return _at(out, size)
    view = memoryview(out)
    if view.readonly or not view.c_contiguous:
        raise InvalidOperation("the array to fill must be writable and C-contiguous")
    if view.nbytes < size:
        raise InvalidOperation(f"the call writes {size} bytes, but the array holds {view.nbytes}")
    return np.frombuffer(view, np.uint8, size)


def deliver(values: Any, dtype: DTypeLike, out: Array = None) -> Any:
    """Answer a query as PyOpenGL does: fill `out` if given; one value is returned as a scalar."""
    array = np.asarray(values).astype(dtype)
    if out is None:
        return array.flat[0] if array.size == 1 else array
    if isinstance(out, np.ndarray):
        if out.size < array.size:
            raise InvalidOperation(
                f"the call writes {array.size} values, but the array holds {out.size}"
            )
        out.flat[: array.size] = array.reshape(-1)
    else:
        writable_bytes(out, array.nbytes)[:] = array.reshape(-1).view(np.uint8)
    return array.reshape(-1)[0] if array.size == 1 else out


def as_text(text: Any, length: int = -1) -> str:
    """A string argument. A `length` that is not negative counts its bytes."""
    if isinstance(text, str):
        return text if length < 0 else as_text(text.encode(errors="replace"), length)
    if is_pointer(text) or isinstance(text, ctypes.c_char_p):
        return as_text(ctypes.string_at(_checked_address(text), max(length, -1)))
    raw = bytes(memoryview(text))
    return (raw.partition(b"\0")[0] if length < 0 else raw[:length]).decode(errors="replace")


def as_texts(texts: Any, count: int | None = None, lengths: Array = None) -> list[str]:
    """One string or several, of which the call may give the number and the lengths."""
    if isinstance(texts, str | bytes | bytearray):
        texts = [texts]
    if is_pointer(texts):
        _checked_address(texts)
    if count is None:
        count = len(texts)
    elif count < 0 or (not is_pointer(texts) and count > len(texts)):
        raise InvalidValue(f"count is {count}, which is not how many strings there are")
    sizes = [-1] * count if lengths is None else as_values(lengths, np.int32, count).tolist()
    return [as_text(texts[i], size) for i, size in enumerate(sizes)]


def deliver_text(text: str, capacity: int | None, length: Array, out: Array) -> bytes:
    """Answer with text: returned as bytes, and written as C would where there is an `out`."""
    raw = text.encode(errors="replace")
    if capacity is not None:
        check_not_negative(bufSize=capacity)
        raw = raw[: max(capacity - 1, 0)]
    if out is not None and capacity:
        writable_bytes(out, len(raw) + 1)[:] = np.frombuffer(raw + b"\0", np.uint8)
    if length is not None:
        deliver(len(raw), np.int32, length)
    return raw


def type_name(kind: int) -> str:
    """`GL_FLOAT (float32)`, for messages."""
    return f"{enum_name(kind)} ({DTYPES[kind]})" if kind in DTYPES else enum_name(kind)
