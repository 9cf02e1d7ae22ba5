"""CUDA C kernels on numpy arrays. docs/compute.md is the manual.

module = cuda.compile(source)
module.matmul[blocks, threads](a, b, c, n)
"""

from softgl.compute.cuda.errors import KernelError
from softgl.compute.cuda.interop import map_buffer
from softgl.compute.cuda.kernel import Kernel
from softgl.compute.cuda.limits import Device, device
from softgl.compute.cuda.module import Module, compile, load
from softgl.lang.diagnostics import CompileError

__all__ = [
    "CompileError", "Device", "Kernel", "KernelError", "Module", "compile", "device", "load",
    "map_buffer",
]  # fmt: skip
