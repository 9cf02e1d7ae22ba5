"""`python -m softgl.raster.compiler UNIT...` writes each unit's object file to the current folder."""

from __future__ import annotations

import gc
import importlib
import inspect
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numba

from softgl.jit.target import compile_module, optimise
from softgl.raster.loader import UNITS


def unit_text(unit: str) -> str:
    """The LLVM module of a unit. Its entry points take 64-bit integers and return nothing."""
    source = importlib.import_module(f"softgl.raster.kernels.{unit}")
    whole = llvm.parse_assembly("")
    for name in UNITS[unit]:
        function = getattr(source, name)
        signature = numba.void(*[numba.int64] * len(inspect.signature(function).parameters))
        compiled = numba.cfunc(signature, _nrt=False, error_model="numpy")(function)
        # Inlined into its wrapper, the function is seen never to fail, and the error path goes.
        module = llvm.parse_assembly(
            compiled.inspect_llvm().replace("{ noinline }", "{ alwaysinline }")
        )
        module.get_function(compiled.native_name).name = name
        for callee in module.functions:
            if "softgl" in callee.name and f"{len(name)}{name}" not in callee.name:
                callee.add_function_attribute("noinline")  # what is to be inlined already has been
        whole.link_in(module)
    # Unroll loops of a fixed length, and no others. That settles tuple indices, so that the run
    # of the optimiser that follows finds that no function can fail.
    for option in ("-unroll-runtime=false", "-unroll-allow-partial=false", "-unroll-threshold=600"):
        llvm.set_option("", option)
    optimise(whole, None, UNITS[unit], unroll=True)
    return str(whole)


def main() -> None:
    gc.disable()  # the process is short, and numba makes many objects
    for unit in sys.argv[1:]:
        code = compile_module(unit_text(unit), None, UNITS[unit])
        if b"numba_" in code:
            raise RuntimeError(f"a kernel in {unit} can raise, so it needs numba's runtime")
        Path(unit).write_bytes(code)


if __name__ == "__main__":
    main()
