"""The CPU that code is compiled for, and the way from LLVM text to an object file."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from softgl.lanes.llvm import ENTRY

# The CPU names that SOFTGL_CPU accepts, and features that tell whether this machine can run them.
_LEVELS = {
    "x86-64": ("sse2",),
    "x86-64-v2": ("sse4.2",),
    "nehalem": ("sse4.2",),
    "sandybridge": ("avx",),
    "x86-64-v3": ("avx2", "fma"),
    "haswell": ("avx2", "fma"),
    "skylake": ("avx2", "fma", "adx"),
    "znver2": ("avx2", "fma", "sse4a"),
    "znver3": ("avx2", "fma", "sse4a", "vaes"),
    "x86-64-v4": ("avx2", "fma", "avx512f", "avx512bw"),
    "skylake-avx512": ("avx2", "fma", "avx512f", "avx512bw"),
    "generic": (),
}

llvm_lock = threading.RLock()  # a target machine serves one thread at a time


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    vector_lanes: int  # 32-bit lanes in one hardware vector
    llvmlite: str


@functools.cache
def target() -> Target:
    """The host, or the CPU that SOFTGL_CPU names."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    host = llvm.get_host_cpu_features()
    if cpu := os.environ.get("SOFTGL_CPU"):
        # LLVM aborts on a name that it does not know, and the CPU on an instruction that it lacks.
        usable = [name for name, needs in _LEVELS.items() if all(map(host.get, needs))]
        if cpu not in usable:
            raise ValueError(f"SOFTGL_CPU is {cpu!r}; this machine can run {', '.join(usable)}")
        features, present = "", set(_LEVELS[cpu])
    else:
        cpu, features = llvm.get_host_cpu_name(), host.flatten()
        present = {feature for feature in host if host[feature]}
    lanes = 16 if "avx512f" in present else 8 if present & {"avx", "avx2"} else 4
    return Target(llvm.get_process_triple(), cpu, features, lanes, llvmlite.__version__)


@functools.cache
def machine() -> Any:
    chosen = target()
    return llvm.Target.from_triple(chosen.triple).create_target_machine(
        chosen.cpu, chosen.features, opt=2, reloc="pic", codemodel="small", jit=True
    )


def tidy(passes: Any) -> None:
    """Enough for code that `lanes` wrote, which is in SSA form and hoisted already."""
    passes.add_aggressive_dce_pass()
    passes.add_simplify_cfg_pass()


def compile_module(
    text: str,
    add_passes: Callable[[Any], None] | None = tidy,
    exported: tuple[str, ...] = (ENTRY,),
    assembly: bool = False,
    unroll: bool = False,
) -> bytes:
    """An object file, or its listing. With no `add_passes`, LLVM's whole optimiser runs."""
    with llvm_lock, llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = target().triple, str(machine().target_data)
        module.verify()
        for symbol in (*module.functions, *module.global_variables):
            if not symbol.is_declaration and symbol.name not in exported:
                symbol.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.slp_vectorization = False
        options.loop_unrolling = unroll
        with options, llvm.create_pass_builder(machine(), options) as builder:
            if add_passes is None:
                passes = builder.getModulePassManager()
            else:
                passes = llvm.create_new_module_pass_manager()
                add_passes(passes)
            passes.run(module, builder)
            # llvmlite's close() does not reach the method that frees a pass manager.
            llvm.newpassmanagers.NewPassManager._dispose(passes)
            passes.detach()
        if assembly:
            return str(machine().emit_assembly(module)).encode()
        return bytes(machine().emit_object(module))


def _renew_lock() -> None:
    llvm_lock._at_fork_reinit()  # type: ignore[attr-defined]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
