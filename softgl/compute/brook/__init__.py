"""Brook: kernels over streams, which are numpy arrays. See docs/brook.md."""

from softgl.compute.brook.iterators import Iter as iter
from softgl.compute.brook.module import Module, compile
from softgl.lang.diagnostics import CompileError

__all__ = ["CompileError", "Module", "compile", "iter"]
