"""Builtins for the calls that a classic GL program makes for every vertex and every object.

Each stub stands in front of a Python function that can do the whole job. At first it only calls
that function, so importing GL needs no LLVM and a first triangle compiles nothing. Once a program
has made enough calls, the same objects are switched to machine code (`stub_code`), which does the
usual case on the thread's `Registers` and leaves everything else to Python.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p, py_object
from typing import Any, TypeVar, cast

from softgl.units import matrices

F = TypeVar("F", bound=Callable[..., Any])

# `Registers.rows` points at rows of four floats: those that a vertex can hold, then matrices.
VERTEX_ROWS = 42
MODELVIEW, PROJECTION, MODELVIEW_PROJECTION, NORMAL_MATRIX, FIRST_FREE_ROW = 42, 46, 50, 54, 57
STACK_DEPTH = 32
MODES = 14  # of glBegin
# Up to this many strips are quicker to draw one by one than to list for a single draw.
FEW_BLOCKS = 24
NO_MODE = -2  # not -1, which is what a failed conversion to an integer gives

# What each call makes of the current matrix, and how many numbers it takes.
MATRIX_CHANGES: dict[str, tuple[Callable[..., matrices.Matrix], int]] = {
    "identity": (lambda _matrix: matrices.IDENTITY, 0),
    "load": (lambda _matrix, *values: values, 16),
    "multiply": (lambda matrix, *values: matrices.multiply(matrix, values), 16),
    "translate": (matrices.translated, 3),
    "rotate": (matrices.rotated, 4),
    "scale": (matrices.scaled, 3),
}
KINDS = (
    *("attribute", "material", "begin", "end", "emit", "geometry", "snapshot", "push", "pop"),
    *("rectangle", "element"),
    *MATRIX_CHANGES,
)
PYTHON_SYMBOLS = (
    *("PyFloat_Type", "PyTuple_Type", "PyList_Type", "PyLong_Type", "_Py_NoneStruct"),
    *("Py_IncRef", "Py_DecRef", "PyLong_AsDouble", "PyDict_GetItemWithError"),
    *("PyFloat_AsDouble", "PyLong_AsLongLong", "PySequence_Tuple", "PyBytes_FromStringAndSize"),
    *("PyObject_GetBuffer", "PyBuffer_Release", "PyErr_Occurred", "PyErr_Clear"),
    *("PyObject_Vectorcall", "PyThreadState_Get", "PyThreadState_GetID"),
    *("PyObject_GetAttr", "PyList_Append"),
)
# Loading the machine code takes about as long as this many calls in Python.
_CALLS_BEFORE_LOADING = 500
_METH_FASTCALL_WITH_KEYWORDS = 0x82


class Registers(ctypes.Structure):
    """What the stubs read and write. Whoever sets an address keeps its memory in `self`."""

    _fields_ = (
        ("thread", c_int64),
        ("rows", c_int64),  # address
        ("settable", c_int64),  # bit n: row n is part of each vertex
        ("inside", c_int64),  # 1 between glBegin and glEnd; 2 if Python must see the glEnd
        ("mode", c_int64),  # a glBegin of this mode continues the run
        ("groups", c_int64 * MODES),  # vertices a primitive; 0 where primitives share vertices
        ("vertices", c_int64),  # address
        ("first", c_int64),  # the run's first vertex
        ("used", c_int64),
        ("capacity", c_int64),
        ("width", c_int64),  # how many rows make a vertex
        ("layout", c_int64 * VERTEX_ROWS),  # which they are
        ("ends", c_int64),  # address of an int64 for each block of the run: `used` at its glEnd
        ("blocks", c_int64),
        ("most_blocks", c_int64),
        # For glArrayElement: the address of an `ElementArray` for each array, the position's last.
        ("arrays", c_int64),
        ("array_count", c_int64),
        ("array_rows", c_int64),  # a bit for each
        ("elements", c_int64),  # how many they all have, or 0 if only Python may read them
        ("matrix", c_int64),  # the current matrix's first row, or 0 if only Python may change it
        ("stack", c_int64),  # address of the matrices pushed under it
        ("depth", c_int64),  # address of an int64 that counts them
        # A template is a tuple: the bytes of a draw's record and its user uniforms, and the plan
        # of its snapshot. With one, a stub can queue the same draw with other matrices and colours.
        ("run_templates", c_int64),  # address of one for each mode, or nulls
        ("templates", c_int64),  # a dict of them by geometry; both are null in a list
        ("kept", c_int64),  # a list of what the queued draws need to stay alive
        ("records", c_int64),  # address of the queue
        ("record_end", c_int64),  # how many bytes of it are in use
        ("constants", c_int64),  # address of the queued draws' constants
        ("constant_end", c_int64),
        ("queue_bytes", c_int64),  # the size of each of those two
        ("record_bytes", c_int64),
        ("constants_at", c_int64),  # where in a record these are: two int64s, and two int32s
        ("streams_at", c_int64),
        ("first_at", c_int64),
        ("count_at", c_int64),
    )


class ElementArray(ctypes.Structure):
    """An array of `size` floats an element, and the row that they go to."""

    _fields_ = tuple((name, c_int64) for name in ("address", "stride", "size", "row"))


class Spelling(ctypes.Structure):
    """What one stub knows about itself. An integer n stands for (n * scale + offset) / divisor."""

    _fields_ = (
        ("links", c_int64),
        ("fallback", c_int64),
        ("row", c_int64),
        ("rows", c_int64),  # if not 0, a first argument, less `first_index`, is added to `row`
        ("first_index", c_int64),
        ("least", c_int64),  # values
        ("most", c_int64),
        ("takes_numbers", c_int64),
        ("takes_array", c_int64),
        ("mask", c_int64),  # all the bits of the integer type, or 0 for floats
        ("bias", c_int64),  # half its range, if it is signed
        ("scale", c_double),
        ("offset", c_double),
        ("divisor", c_double),
        ("choices", c_int64),  # for a material: a dict with a mask of rows for each face and name
        ("geometry", c_int64),  # the class of geometry, and the name of its last record
        ("last_record", c_int64),
        ("largest", c_double),  # if not 0, its value must be from 0 to this
    )


class Links(ctypes.Structure):
    """The process's addresses, which cached code cannot hold."""

    _fields_ = tuple((name, c_uint64) for name in ("registers", *PYTHON_SYMBOLS))


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("code", c_void_p), ("flags", c_int), ("doc", c_char_p))


class _Self(bytes):
    """A builtin's `self`: a `Spelling`, which is called in place of machine code until it loads."""

    fallback: Callable[..., Any]
    kind: str

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        global _calls
        _calls += 1
        if _calls == _CALLS_BEFORE_LOADING:
            load()
        return self.fallback(*arguments, **named)


def _python_function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_links = Links(0, *(ctypes.cast(ctypes.pythonapi[name], c_void_p).value for name in PYTHON_SYMBOLS))
_new_builtin = _python_function("PyCFunction_NewEx", py_object, c_void_p, py_object, py_object)
_thread_state = _python_function("PyThreadState_Get", c_void_p)
_thread_id = _python_function("PyThreadState_GetID", c_int64, c_void_p)
keep_forever = _python_function("Py_IncRef", None, py_object)
_methods: list[tuple[str, _MethodDef]] = []
_addresses: dict[str, int] = {}
_calls = 0
armed: Registers | None = None

# A builtin reads these until the interpreter's very end, after modules have been torn down.
keep_forever((_links, _methods))


def stub(kind: str, fallback: F, **spelling: float) -> F:
    """A builtin with `fallback`'s name, for the machine code `kind` and these `Spelling` fields."""
    own = _Self(Spelling(ctypes.addressof(_links), id(fallback), **spelling))
    own.fallback, own.kind = fallback, kind
    code = _addresses.get(kind, _links.PyObject_Vectorcall)  # whose signature is a builtin's
    name, doc = fallback.__name__.encode(), (fallback.__doc__ or "").encode()
    method = _MethodDef(name, code, _METH_FASTCALL_WITH_KEYWORDS, doc)
    _methods.append((kind, method))
    return cast(F, _new_builtin(ctypes.addressof(method), own, fallback.__module__))


def twin(builtin: Any, wrap: Callable[[Any], F]) -> F:
    """A stub like `builtin`, in front of what `wrap` makes of its fallback."""
    own = builtin.__self__
    spelling = Spelling.from_buffer_copy(own)
    fields = {name: getattr(spelling, name) for name, *_ in Spelling._fields_[2:]}
    return stub(own.kind, wrap(own.fallback), **fields)


def load() -> None:
    """Switch every stub to machine code, which relies on the GIL."""
    if _addresses or not getattr(sys, "_is_gil_enabled", lambda: True)():
        return
    from softgl.jit import native

    def emit() -> object:
        from softgl.jit.stub_code import module

        return module()

    routine = native.load(("stubs", sys.version), emit, exported=KINDS)
    keep_forever(routine)
    _addresses.update(routine.addresses)
    for kind, method in _methods:
        method.code = _addresses[kind]


def arm(registers: Registers) -> None:
    """Let the stubs work on `registers`, when this thread calls them."""
    global armed
    registers.thread = _thread_id(_thread_state())
    _links.registers, armed = ctypes.addressof(registers), registers


def disarm() -> None:
    """Send every call to Python, until the next `arm`."""
    global armed
    _links.registers, armed = 0, None
