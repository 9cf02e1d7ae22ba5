"""Brook: kernels over streams, which are numpy arrays. See docs/brook.md."""

from softgl.compute.brook.iterators import Iter
from softgl.compute.brook.module import Module, compile, load
from softgl.lang.diagnostics import CompileError

iter = Iter

__all__ = ["CompileError", "Iter", "Module", "compile", "iter", "load"]
