"""Kernels: Python functions that numba translates to LLVM, for each set of argument types.

numba's own dispatchers would also link and run LLVM's back end for every function and its callees,
which takes longer than the translation. Here all functions go into one module that nothing runs.
"""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import compiler, untyped_passes
from numba.core.codegen import AOTCPUCodegen
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from softgl.raster.simd.types import primitive

F = TypeVar("F", bound=Callable[..., Any])

_library = AOTCPUCodegen("kernels").create_library("kernels")
_attributes: dict[str, str] = {}
_DEFINITION = re.compile(r"^(define [^@]*@(\w+)\(.*) \{$", re.MULTILINE)

# Passes for features that kernels do without; each would walk every function.
_UNNEEDED = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    untyped_passes.DeadBranchPrune,
)


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [entry for entry in manager.passes if entry[0] not in _UNNEEDED]
        manager.finalize()
        return [manager]


@functools.cache
def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], attribute: str) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model = "numpy"
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(
        *contexts, function, kinds, None, flags, {}, _library, _Pipeline
    )
    _attributes[result.fndesc.mangled_name] = attribute
    return result


def _call(builder: Any, callee: Any, values: Any) -> Any:
    call = cpu_target.target_context.call_internal_no_propagate
    return call(builder, callee.fndesc, callee.signature, values)[1]


def _declare(function: F, attribute: str) -> F:
    def define(*kinds: Any) -> Any:
        callee = _translate(function, tuple(map(types.unliteral, kinds)), attribute)
        return callee.signature.return_type, lambda builder, *values: _call(builder, callee, values)

    define.__name__ = function.__name__
    return primitive(define, literals=False)  # type: ignore[no-any-return]


def kernel(function: F) -> F:
    """A function that allocates nothing and never raises."""
    return _declare(function, "noinline")


def inline(function: F) -> F:
    """A kernel that LLVM copies into its callers, where constant arguments prune its branches."""
    return _declare(function, "alwaysinline")


def link(entry_points: list[Callable[..., None]]) -> str:
    """The LLVM text of these functions of 64-bit integers, and all they call. Once a process."""
    entries = cpu_target.target_context.create_module("entries")
    for function in entry_points:
        count = len(inspect.signature(function).parameters)
        callee = _translate(function, (types.int64,) * count, "alwaysinline")
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * count)
        entry = ir.Function(entries, kind, function.__name__)
        builder = ir.IRBuilder(entry.append_basic_block())
        _call(builder, callee, entry.args)
        builder.ret_void()
    _library.add_ir_module(entries)
    with global_compiler_lock:
        _library.finalize()
    # As text, because llvmlite 0.45 would put these attributes on the result.
    return _DEFINITION.sub(
        lambda line: f"{line[1]} {_attributes.get(line[2], '')} {{", _library.get_llvm_str()
    )
