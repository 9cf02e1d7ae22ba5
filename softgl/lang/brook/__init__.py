"""Brook: kernels over streams, in Cg's spelling. Each kernel becomes a fragment program."""

from softgl.lang.brook.checker import BROOK
from softgl.lang.brook.kernels import Kernel, Parameter, Role
from softgl.lang.brook.parser import BrookParser
from softgl.lang.brook.programs import CompiledKernel, compile_kernel
from softgl.lang.call_graph import CallGraph
from softgl.lang.compiler import compile_dialect
from softgl.lang.diagnostics import CompileError, Log

__all__ = [
    "CompileError", "CompiledKernel", "Kernel", "Parameter", "Role", "compile_kernel",
    "find_kernels",
]  # fmt: skip


def find_kernels(text: str, name: str) -> dict[str, Kernel]:
    """The kernels and reductions that the host can call, checked. Raises CompileError."""
    shader, log = compile_dialect(text, name, BROOK, BrookParser), Log(BROOK)
    graph = CallGraph([shader])
    kernels: dict[str, Kernel] = {}
    for function in shader.functions:
        if kernel := Kernel.of(function, graph):
            if kernel.name in kernels:
                raise log.fatal(function.token, f"there is already a kernel {function.token}")
            kernels[kernel.name] = kernel
    if not kernels:
        raise log.fatal(
            None,
            f"{name} has no kernel with an output stream, such as "
            "kernel void twice(float x<>, out float r<>) { r = 2 * x; }",
        )
    return kernels
