"""Native routines: compiled once, kept on disk, and loaded for as long as they are referred to."""

from __future__ import annotations

import ctypes
import functools
import weakref
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, cast

import llvmlite.binding as llvm

from softgl.jit import cache
from softgl.jit.target import compile_module, llvm_lock, machine, target, tidy
from softgl.lanes import I32, DType
from softgl.lanes.llvm import ENTRY

_EMITTERS = "lanes/*.py", "units/**/*.py", "isa/*.py", "jit/**/*.py"
_ROUTINES_KEPT = 512

P = ParamSpec("P")


def _unload(tracker: Any, jit: Any) -> None:
    # In this order, which the collector would not keep to.
    tracker.close()
    jit.close()


class Routine:
    """Loaded machine code. It is unloaded with this object, so keep it while the code may run."""

    def __init__(self, object_file: bytes, exported: tuple[str, ...] = (ENTRY,)) -> None:
        library = llvm.JITLibraryBuilder().add_object_img(object_file).add_current_process()
        for name in exported:
            library.export_symbol(name)
        with llvm_lock:
            # A JIT of its own is the only way to get all of a routine's memory back.
            jit = llvm.create_lljit_compiler(machine())
            tracker = library.link(jit, "routine")
        weakref.finalize(self, _unload, tracker, jit).atexit = False
        self.addresses: dict[str, int] = {name: tracker[name] for name in exported}
        self.address = self.addresses[exported[0]]

    def callable(self, parameters: tuple[DType, ...], name: str = ENTRY) -> Callable[..., None]:
        """An entry point as a function of Python integers, which releases the GIL."""
        kinds = [ctypes.c_int32 if dtype == I32 else ctypes.c_uint64 for dtype in parameters]
        function: Any = ctypes.CFUNCTYPE(None, *kinds)(self.addresses[name])
        function.routine = self
        return function  # type: ignore[no-any-return]


def load(
    key: Hashable,
    emit: Callable[[], object],
    add_passes: Callable[[Any], None] | None = None,
    exported: tuple[str, ...] = (ENTRY,),
) -> Routine:
    """The routine whose LLVM text is `str(emit())`; `repr(key)` must say all that it depends on."""
    full_key = key, target(), cache.source_digest(*_EMITTERS)
    return Routine(
        cache.fetch("routine", full_key, lambda: compile_module(str(emit()), add_passes, exported)),
        exported,
    )


def routine(emit: Callable[P, object]) -> Callable[P, Routine]:
    """Turn a function that writes LLVM text for some hashable state into one that loads it."""

    @functools.lru_cache(_ROUTINES_KEPT)
    def loaded(*arguments: Any, **named: Any) -> Routine:
        key = emit.__module__, emit.__qualname__, arguments, tuple(named.items())
        return load(key, lambda: emit(*arguments, **named), tidy)

    return cast("Callable[P, Routine]", functools.wraps(emit)(loaded))
